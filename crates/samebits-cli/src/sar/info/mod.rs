//! `samebits sar info`.

#![expect(clippy::disallowed_methods, reason = "these angles are only printed")]

mod cphd;

use super::job::DataOptions;
use crate::text::{counted, lengths, resolution, rounded, scaled};
use cphd::Cphd;
use samebits_sar::{Collection, Grid, GridRequest, Pulse, Recording, Resolution, Window};
use serde_json::{Value, json};
use std::f64::consts::{PI, TAU};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Info {
    /// A CPHD file, GOTCHA .mat files, or arrays in .npz or .mat; several files are one aperture
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    data: DataOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> anyhow::Result<String> {
        let (recording, _) = self.data.open(&self.files)?;
        let lines: Vec<_> = if self.json {
            json(recording.collection(), Some(&recording)).lines().map(harmless).collect()
        } else {
            let cphd = Cphd::new(&recording);
            let facts = Facts::new(recording.collection(), cphd.as_ref());
            let rows = cphd.map_or_else(|| facts.rows(), |cphd| cphd.rows(&facts));
            rows.iter().map(|(label, value)| format!("{label:<13} {}", harmless(value))).collect()
        };
        Ok(lines.join("\n"))
    }
}

/// What `--json` prints. The recording of a CPHD file adds to what its collection tells.
pub fn json(collection: &Collection, recording: Option<&Recording>) -> String {
    let cphd = recording.and_then(Cphd::new);
    let mut json = Facts::new(collection, cphd.as_ref()).json();
    if let (Value::Object(all), Some(Value::Object(more))) = (&mut json, cphd.map(|c| c.json())) {
        all.extend(more);
    }
    format!("{json:#}")
}

/// A label and its value.
type Row = (&'static str, String);

/// Angles and ranges are those of the transmitter, seen from the middle of the default grid.
/// For CPHD they are seen from the scene centre, during its dwell.
struct Facts<'a> {
    collection: &'a Collection,
    band_hz: [f64; 2],
    bistatic: bool,
    range_m: f64,
    look_deg: f64,
    elevation_deg: f64,
    aperture_deg: f64,
    resolution: Resolution,
    grid: samebits_sar::Result<Grid>,
}

impl<'a> Facts<'a> {
    fn new(collection: &'a Collection, cphd: Option<&Cphd>) -> Self {
        let grid = GridRequest::default().resolve(collection);
        let centre = grid.as_ref().ok().filter(|_| cphd.is_none()).map_or([0.0; 3], Grid::centre);
        let sight = |pulse: &Pulse| [0, 1, 2].map(|axis| pulse.tx[axis] - centre[axis]);
        let azimuth = |pulse: &Pulse| sight(pulse)[1].atan2(sight(pulse)[0]);
        let turn =
            |pair: &[Pulse]| (azimuth(&pair[1]) - azimuth(&pair[0]) + PI).rem_euclid(TAU) - PI;
        let top = |pulse: &Pulse| pulse.f0 + pulse.df * (collection.samples() - 1) as f64;
        let all = collection.pulses();
        let pulses = cphd.map_or(all, |cphd| &all[cphd.overview.dwell.clone()]);
        let middle = &pulses[pulses.len() / 2];
        let [x, y, z] = sight(middle);
        let mut facts = Self {
            collection,
            band_hz: [
                pulses.iter().map(|pulse| pulse.f0).fold(f64::INFINITY, f64::min),
                pulses.iter().map(top).fold(0.0, f64::max),
            ],
            bistatic: pulses.iter().any(|pulse| pulse.tx != pulse.rx),
            range_m: x.hypot(y).hypot(z),
            look_deg: azimuth(middle).to_degrees(),
            elevation_deg: z.atan2(x.hypot(y)).to_degrees(),
            aperture_deg: pulses.windows(2).map(turn).sum::<f64>().abs().to_degrees(),
            resolution: collection.resolution(centre, Window::default()),
            grid,
        };
        if let Some(Cphd { overview, acquisition, .. }) = cphd {
            facts.band_hz = overview.band_hz;
            facts.range_m = overview.range_m;
            // One radar moves on while its echo is in flight, and is still monostatic.
            facts.bistatic = acquisition.bistatic;
        }
        facts
    }

    fn json(&self) -> Value {
        let swath = self.collection.middle().swath();
        json!({
            "samebits": env!("CARGO_PKG_VERSION"),
            "pulses": self.collection.pulses().len(),
            "samples": self.collection.samples(),
            "sign": self.collection.sign().value(),
            "bistatic": self.bistatic,
            "band_hz": self.band_hz,
            "range_m": self.range_m,
            "look_deg": self.look_deg,
            "elevation_deg": self.elevation_deg,
            "aperture_deg": self.aperture_deg,
            "swath_m": [swath.start, swath.end],
            "range_resolution_m": self.resolution.range,
            "cross_range_resolution_m": self.resolution.cross_range,
            "default_grid": grid_json(&self.grid),
        })
    }

    fn rows(&self) -> Vec<Row> {
        let geometry = format!(
            "range {} m, elevation {:.2}°, azimuth {:.2}°, aperture {:.2}°",
            rounded(self.range_m, 5),
            self.elevation_deg,
            self.look_deg,
            self.aperture_deg
        );
        vec![
            self.pulses(),
            self.radar(),
            self.band(),
            ("Geometry", geometry),
            self.swath(),
            self.resolution(),
            ("Default grid", describe(&self.grid)),
        ]
    }

    fn pulses(&self) -> Row {
        let samples = counted(self.collection.samples(), "sample");
        ("Pulses", format!("{} of {samples}", self.collection.pulses().len()))
    }

    fn radar(&self) -> Row {
        let kind = if self.bistatic { "bistatic" } else { "monostatic" };
        ("Radar", format!("{kind}, phase sign {:+}", self.collection.sign().value()))
    }

    fn band(&self) -> Row {
        let [low, high] = self.band_hz;
        ("Band", format!("{} to {} ({})", hertz(low), hertz(high), hertz(high - low)))
    }

    fn swath(&self) -> Row {
        let swath = self.collection.middle().swath();
        ("Swath", format!("{} m of range without ambiguity", rounded(swath.end - swath.start, 4)))
    }

    fn resolution(&self) -> Row {
        let (widths, window) = (resolution(self.resolution), Window::default());
        ("Resolution", format!("{widths} (ground range x cross-range, {window} window)"))
    }
}

fn hertz(value: f64) -> String {
    scaled(value, 5, "Hz")
}

/// The memory that the image takes as complex pixels.
fn bytes(grid: &Grid) -> u64 {
    grid.size().iter().map(|&side| side as u64).product::<u64>() * size_of::<[f32; 2]>() as u64
}

fn grid_json(grid: &samebits_sar::Result<Grid>) -> Value {
    json!(grid.as_ref().ok().map(|grid| json!({
        "extent": grid.extent(),
        "size": grid.size(),
        "spacing": grid.spacing(),
        "bytes": bytes(grid),
    })))
}

fn describe(grid: &samebits_sar::Result<Grid>) -> String {
    let grid = match grid {
        Ok(grid) => grid,
        Err(why) => return format!("none: {why}"),
    };
    let ([nx, ny], extent) = (grid.size(), grid.extent().map(|metres| rounded(metres, 9)));
    format!(
        "--extent {} --size {nx},{ny} (pixels of {}, {})",
        extent.join(","),
        lengths(grid.spacing()),
        scaled(bytes(grid) as f64, 3, "B")
    )
}

/// Spells out, as JSON would, the characters by which a file's text could steer a terminal.
fn harmless(line: &str) -> String {
    let reorders = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spell = |c: char| match c.is_control() || reorders(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.into(),
    };
    line.chars().map(spell).collect()
}
