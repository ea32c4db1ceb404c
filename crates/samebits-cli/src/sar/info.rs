//! `samebits sar info`.

#![expect(clippy::disallowed_methods, reason = "these angles are only printed")]

use crate::text::{counted, lengths, resolution, rounded, scaled};
use samebits_sar::{Autofocus, Collection, Grid, GridRequest, Pulse, Resolution, Window};
use serde_json::json;
use std::f64::consts::{PI, TAU};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Info {
    /// GOTCHA .mat files, or arrays in .npz or .mat; several files are one aperture
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> anyhow::Result<String> {
        let history = samebits_sar::read(&self.files, Autofocus::None)?;
        let facts = Facts::new(history.collection());
        Ok(if self.json { format!("{:#}", facts.json()) } else { facts.table() })
    }
}

/// Angles and ranges are those of the transmitter, seen from the middle of the default grid.
struct Facts<'a> {
    collection: &'a Collection,
    band_hz: [f64; 2],
    bistatic: bool,
    range_m: f64,
    azimuth_deg: f64,
    elevation_deg: f64,
    aperture_deg: f64,
    resolution: Resolution,
    grid: samebits_sar::Result<Grid>,
}

impl<'a> Facts<'a> {
    fn new(collection: &'a Collection) -> Self {
        let grid = GridRequest::default().resolve(collection);
        let centre = grid.as_ref().map_or([0.0; 3], Grid::centre);
        let sight = |pulse: &Pulse| [0, 1, 2].map(|axis| pulse.tx[axis] - centre[axis]);
        let azimuth = |pulse: &Pulse| sight(pulse)[1].atan2(sight(pulse)[0]);
        let turn =
            |pair: &[Pulse]| (azimuth(&pair[1]) - azimuth(&pair[0]) + PI).rem_euclid(TAU) - PI;
        let top = |pulse: &Pulse| pulse.f0 + pulse.df * (collection.samples() - 1) as f64;
        let (pulses, [x, y, z]) = (collection.pulses(), sight(collection.middle()));
        Self {
            collection,
            band_hz: [
                pulses.iter().map(|pulse| pulse.f0).fold(f64::INFINITY, f64::min),
                pulses.iter().map(top).fold(0.0, f64::max),
            ],
            bistatic: pulses.iter().any(|pulse| pulse.tx != pulse.rx),
            range_m: x.hypot(y).hypot(z),
            azimuth_deg: azimuth(collection.middle()).to_degrees(),
            elevation_deg: z.atan2(x.hypot(y)).to_degrees(),
            aperture_deg: pulses.windows(2).map(turn).sum::<f64>().abs().to_degrees(),
            resolution: collection.resolution(centre, Window::default()),
            grid,
        }
    }

    fn json(&self) -> serde_json::Value {
        let swath = self.collection.middle().swath();
        json!({
            "pulses": self.collection.pulses().len(),
            "samples": self.collection.samples(),
            "sign": self.collection.sign().value(),
            "bistatic": self.bistatic,
            "band_hz": self.band_hz,
            "range_m": self.range_m,
            "azimuth_deg": self.azimuth_deg,
            "elevation_deg": self.elevation_deg,
            "aperture_deg": self.aperture_deg,
            "swath_m": [swath.start, swath.end],
            "range_resolution_m": self.resolution.range,
            "cross_range_resolution_m": self.resolution.cross_range,
            "default_grid": self.grid.as_ref().ok().map(|grid| json!({
                "extent": grid.extent(),
                "size": grid.size(),
                "spacing": grid.spacing(),
            })),
        })
    }

    fn table(&self) -> String {
        let (collection, [low, high]) = (self.collection, self.band_hz);
        let hertz = |value| scaled(value, 5, "Hz");
        let swath = collection.middle().swath();
        let rows = [
            (
                "Pulses",
                format!(
                    "{} of {}",
                    collection.pulses().len(),
                    counted(collection.samples(), "sample")
                ),
            ),
            (
                "Radar",
                format!(
                    "{}, phase sign {:+}",
                    if self.bistatic { "bistatic" } else { "monostatic" },
                    collection.sign().value()
                ),
            ),
            ("Band", format!("{} to {} ({})", hertz(low), hertz(high), hertz(high - low))),
            (
                "Geometry",
                format!(
                    "range {} m, elevation {:.2}°, azimuth {:.2}°, aperture {:.2}°",
                    rounded(self.range_m, 5),
                    self.elevation_deg,
                    self.azimuth_deg,
                    self.aperture_deg
                ),
            ),
            (
                "Swath",
                format!("{} m of range without ambiguity", rounded(swath.end - swath.start, 4)),
            ),
            (
                "Resolution",
                format!(
                    "{} (ground range x cross-range, {} window)",
                    resolution(self.resolution),
                    Window::default()
                ),
            ),
            (
                "Default grid",
                self.grid.as_ref().map_or_else(|why| format!("none: {why}"), describe),
            ),
        ];
        rows.map(|(name, value)| format!("{name:<13} {value}")).join("\n")
    }
}

fn describe(grid: &Grid) -> String {
    let ([nx, ny], extent) = (grid.size(), grid.extent().map(|metres| rounded(metres, 9)));
    let bytes = scaled((nx * ny * size_of::<[f32; 2]>()) as f64, 3, "B");
    format!(
        "--extent {} --size {nx},{ny} (pixels of {}, {bytes})",
        extent.join(","),
        lengths(grid.spacing())
    )
}
