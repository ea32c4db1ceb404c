//! What an engineer checks first in a file.

use super::samples::SampleFormat;
use super::scene::corners;
use crate::aspect::{self, Bearing, Side};
use samebits_focus::geometry::vector::bounds;
use samebits_focus::radar::collection::Collection;
use std::ops::Range;

/// A CPHD file at a glance. See also [`Collection::acquisition`](crate::Collection::acquisition).
///
/// The geometry is that of the scene centre, in the middle of its dwell. For a bistatic pair the
/// range is half the path, the direction is midway, and the squint and side are the receiver's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overview {
    /// The version of the standard, as the file gives it.
    pub version: String,
    /// The type of the samples.
    pub format: SampleFormat,
    /// All of the file's channels. What follows is of the one that was opened.
    pub channels: Vec<ChannelOverview>,
    /// The lowest and highest frequencies that hold signal.
    pub band_hz: [f64; 2],
    /// From the first pulse to the last.
    pub duration_s: f64,
    /// The mean pulse rate, if there are several pulses.
    pub prf_hz: Option<f64>,
    /// The pulses that image the scene centre.
    pub dwell: Range<usize>,
    /// The scene centre: degrees north, degrees east, and metres above the WGS 84 ellipsoid.
    pub centre: [f64; 3],
    /// The latitudes and longitudes of the image area's corners, in the standard's order.
    pub corners: [[f64; 2]; 4],
    /// The slant range.
    pub range_m: f64,
    /// The radar's angle above the horizon.
    pub grazing_deg: f64,
    /// The direction of the radar, clockwise from north.
    pub azimuth_from_north_deg: f64,
    /// How far ahead of broadside the radar looks, in the slant plane.
    pub squint_deg: f64,
    /// Which way it looks.
    pub side: Side,
    /// The angle between the transmitter and the receiver.
    pub bistatic_deg: f64,
}

/// One of a CPHD file's channels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChannelOverview {
    /// Its name in [`ReadOptions`](crate::ReadOptions).
    pub identifier: String,
    /// Transmitted and received.
    pub polarization: [String; 2],
    /// How many are stored, those that cannot be used among them.
    pub pulses: usize,
    /// In each pulse.
    pub samples: usize,
}

impl Overview {
    /// `collection` is that of the channel that was opened.
    pub(super) fn new(
        collection: &Collection,
        version: String,
        format: SampleFormat,
        channels: Vec<ChannelOverview>,
    ) -> Option<Self> {
        let (earth, dwell) = (collection.georeference()?, collection.lit([0.0; 3]));
        let (frame, pulses, middle) =
            (earth.frame, collection.pulses(), dwell.start + dwell.len() / 2);
        let (pulse, place) = (pulses[middle], earth.geodetic([0.0; 3]));
        let states = [(pulse.tx, 0), (pulse.rx, 1)].map(|(antenna, k)| {
            [frame.outer(antenna), frame.outer_direction(pulse.motion.velocities[k])]
        });
        let [tx, rx] = states.map(|state| Bearing::new(frame.origin, state));
        let bistatic = collection.acquisition()?.bistatic;
        let mean = [0, 1].map(|k| aspect::midpoint(states[0][k], states[1][k]));
        let platform = if bistatic { states[1] } else { mean };
        Some(Self {
            version,
            format,
            channels,
            band_hz: bounds(pulses.iter().flat_map(|pulse| pulse.band)),
            duration_s: collection.time(pulses.len() - 1) - collection.time(0),
            prf_hz: (pulses.len() > 1).then(|| 1.0 / collection.interval()),
            dwell,
            centre: [place.latitude, place.longitude, place.height],
            corners: corners(earth),
            range_m: pulse.range([0.0; 3]),
            grazing_deg: tx.bisector(rx).grazing(),
            azimuth_from_north_deg: tx.bisector(rx).azimuth(),
            squint_deg: 90.0 - aspect::cone_angle(frame.origin, platform),
            side: aspect::side(frame.origin, platform),
            bistatic_deg: if bistatic { tx.angle_to(rx) } else { 0.0 },
        })
    }
}
