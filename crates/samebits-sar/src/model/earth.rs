//! What a collection on the Earth knows beyond its pulses' positions and frequencies.

use super::acquisition::Acquisition;
use super::dwell::Dwell;
use super::frame::Frame;
use super::surface::Surface;
use super::vector::Point;
use samebits_geo::Geodetic;
use std::ops::Range;

/// A pulse's times, velocities and further signal terms, with CPHD's name for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector {
    /// `TxTime` and `RcvTime`.
    pub times: [f64; 2],
    /// When the pulse passed its reference point: `t_ref`. It rises from pulse to pulse.
    pub time: f64,
    /// `TxVel` and `RcvVel`, in the local frame.
    pub velocities: [Point; 2],
    /// `SRPPos`, in the local frame.
    pub reference: Point,
    /// `aFDOP`.
    pub doppler: f64,
    /// `aFRR1` and `aFRR2`.
    pub rate_terms: [f64; 2],
    /// `FX1` and `FX2`.
    pub band: [f64; 2],
    /// `TDTropoSRP`.
    pub troposphere: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Earth {
    /// East, north and up at the scene centre. Pulses and pixels have their positions in it.
    pub frame: Frame,
    /// Its origin is the scene centre.
    pub surface: Surface,
    /// The image area on that surface: `[x0, x1, y0, y1]`.
    pub area: [f64; 4],
    pub dwell: Dwell,
    /// The troposphere's refractivity at the ellipsoid.
    pub refractivity: f64,
    /// The mean time between pulses, those that were skipped among them.
    pub interval: f64,
    /// One for each pulse.
    pub vectors: Vec<Vector>,
    pub acquisition: Acquisition,
}

impl Earth {
    /// The local frame of a scene with this centre.
    pub fn frame_at(ecf: Point) -> Frame {
        Frame { origin: ecf, axes: Geodetic::from_ecf(ecf).axes() }
    }

    pub fn geodetic(&self, point: Point) -> Geodetic {
        Geodetic::from_ecf(self.frame.outer(point))
    }

    /// The first and last times of the dwell at `point`, half a pulse interval wider at each end so
    /// that rounding drops no pulse.
    pub fn nominal_dwell(&self, point: Point) -> [f64; 2] {
        let [x, y, _] = self.surface.coordinates(self.frame.outer(point));
        let [centre, length] = self.dwell.at([x, y]);
        let half = 0.5 * (length + self.interval);
        [centre - half, centre + half]
    }

    /// The times that the pulses span, widened in the same way.
    pub fn span(&self) -> [f64; 2] {
        let (first, last) = (self.vectors[0].time, self.vectors[self.vectors.len() - 1].time);
        [first - 0.5 * self.interval, last + 0.5 * self.interval]
    }

    /// The times over which `point` is imaged and windowed.
    pub fn dwell_at(&self, point: Point) -> [f64; 2] {
        let [first, last] = self.span();
        self.nominal_dwell(point).map(|time| time.max(first).min(last))
    }

    /// The pulses from `start` up to, but not at, `end`.
    pub fn pulses_within(&self, [start, end]: [f64; 2]) -> Range<usize> {
        let before = |time: f64| self.vectors.partition_point(|vector| vector.time < time);
        before(start)..before(end).max(before(start))
    }
}
