//! What `sar info` adds for CPHD.

use super::{Facts, Row, describe, grid_json, hertz};
use crate::text::{counted, rounded};
use samebits_sar::{Acquisition, Axes, ChannelOverview, Grid, GridRequest, Overview, Recording};
use serde_json::{Map, Value, json};

pub struct Cphd<'a> {
    pub overview: Overview,
    pub acquisition: &'a Acquisition,
    skipped: usize,
    grids: [(Axes, samebits_sar::Result<Grid>); 3],
}

impl<'a> Cphd<'a> {
    pub fn new(recording: &'a Recording) -> Option<Self> {
        let collection = recording.collection();
        let grid = |axes| (axes, GridRequest::default().axes(axes).resolve(collection));
        Some(Self {
            overview: recording.overview()?,
            acquisition: collection.acquisition()?,
            skipped: recording.skipped(),
            grids: [Axes::Data, Axes::Utm, Axes::Sicd].map(grid),
        })
    }

    pub fn json(&self) -> Value {
        let Self { overview, acquisition, .. } = self;
        let channel = |channel: &ChannelOverview| {
            json!({
                "identifier": channel.identifier,
                "polarization": channel.polarization,
                "pulses": channel.pulses,
                "samples": channel.samples,
            })
        };
        let grids = self.grids.iter().map(|(axes, grid)| (axes.to_string(), grid_json(grid)));
        json!({
            "version": overview.version,
            "format": overview.format.to_string().to_uppercase(),
            "collector": acquisition.collector,
            "illuminator": acquisition.illuminator,
            "collection": acquisition.name,
            "classification": acquisition.classification,
            "start": acquisition.start,
            "mode": acquisition.mode,
            "channel": acquisition.channel,
            "channels": Value::from_iter(overview.channels.iter().map(channel)),
            "corrections": acquisition.corrections,
            "skipped": self.skipped,
            "duration_s": overview.duration_s,
            "prf_hz": overview.prf_hz,
            "dwell_pulses": overview.dwell.len(),
            "grazing_deg": overview.grazing_deg,
            "azimuth_from_north_deg": overview.azimuth_from_north_deg,
            "squint_deg": overview.squint_deg,
            "side": overview.side.to_string(),
            "bistatic_deg": overview.bistatic_deg,
            "centre": overview.centre,
            "corners": overview.corners,
            "default_grids": Map::from_iter(grids),
        })
    }

    pub fn rows(&self, facts: &Facts) -> Vec<Row> {
        let Self { overview, acquisition, .. } = self;
        let Acquisition { collector, name, classification, .. } = acquisition;
        let format = overview.format.to_string().to_uppercase();
        let lit_by = acquisition.illuminator.as_ref().map(|name| format!(", lit by {name}"));
        let mut rows = vec![
            ("File", format!("CPHD {}, {format} samples", overview.version)),
            ("Collector", format!("{collector}{}", lit_by.unwrap_or_default())),
            ("Collection", format!("{name} ({classification})")),
            ("Start", acquisition.start.clone()),
            ("Mode", acquisition.mode.clone()),
        ];
        rows.extend(list("Corrections", acquisition.corrections.clone()));
        rows.extend(list("Channels", overview.channels.iter().map(|each| self.channel(each))));
        let (label, mut pulses) = facts.pulses();
        if self.skipped > 0 {
            pulses += &format!(", and {} skipped", self.skipped);
        }
        rows.extend([(label, pulses), ("Timing", self.timing()), facts.radar(), facts.band()]);
        rows.extend(list("Geometry", self.geometry(facts.aperture_deg)));
        let [latitude, longitude, height] = overview.centre;
        let centre = format!("{}, height {} m", place([latitude, longitude]), fixed(height, 1));
        rows.push(("Scene centre", centre));
        rows.extend(list("Corners", overview.corners.map(place)));
        rows.extend([facts.swath(), facts.resolution()]);
        let grids =
            self.grids.iter().map(|(axes, grid)| format!("--grid {axes} {}", describe(grid)));
        rows.extend(list("Default grids", grids));
        rows
    }

    fn channel(&self, channel: &ChannelOverview) -> String {
        let ChannelOverview { identifier, polarization: [sent, received], .. } = channel;
        let chosen = self.overview.channels.len() > 1 && *identifier == self.acquisition.channel;
        format!(
            "{identifier}: polarization {sent}:{received}, {} of {}{}",
            counted(channel.pulses, "pulse"),
            counted(channel.samples, "sample"),
            if chosen { " (described below)" } else { "" }
        )
    }

    fn timing(&self) -> String {
        let Overview { duration_s, prf_hz, dwell, .. } = &self.overview;
        let rate =
            prf_hz.map(|prf| format!(" at a mean PRF of {}", hertz(prf))).unwrap_or_default();
        let dwell = counted(dwell.len(), "pulse");
        format!("{} s{rate}, with {dwell} on the scene centre", rounded(*duration_s, 4))
    }

    fn geometry(&self, aperture_deg: f64) -> [String; 2] {
        let Overview { range_m, grazing_deg, squint_deg, side, .. } = self.overview;
        let azimuth_deg = self.overview.azimuth_from_north_deg;
        let [grazing, azimuth, squint, aperture, between] =
            [grazing_deg, azimuth_deg, squint_deg, aperture_deg, self.overview.bistatic_deg]
                .map(|degrees| fixed(degrees, 2));
        let bistatic = self.acquisition.bistatic.then(|| format!(", bistatic angle {between}°"));
        [
            format!(
                "range {} m, grazing {grazing}°, azimuth {azimuth}° from north",
                rounded(range_m, 6)
            ),
            format!(
                "looking {side}, squint {squint}°, aperture {aperture}°{}",
                bistatic.unwrap_or_default()
            ),
        ]
    }
}

/// Rows of which only the first has a label.
fn list(
    label: &'static str,
    values: impl IntoIterator<Item = String>,
) -> impl Iterator<Item = Row> {
    std::iter::once(label).chain(std::iter::repeat("")).zip(values)
}

fn place([latitude, longitude]: [f64; 2]) -> String {
    format!("latitude {}°, longitude {}°", fixed(latitude, 6), fixed(longitude, 6))
}

/// With this many decimals, and no sign on a zero.
fn fixed(value: f64, decimals: usize) -> String {
    let rounded: f64 = format!("{value:.decimals$}").parse().unwrap_or(value);
    format!("{:.decimals$}", rounded + 0.0)
}
