//! CPHD's signal model: the path and range rate of an echo, relative to the reference point's.
//!
//! A scatterer's phase at frequency `f` is `f path / c + rate (f - fc) (aFRR1 + (f - fc) aFRR2)`
//! turns, times the sign, where `fc` is the middle of the vector's band.

use super::earth::Earth;
use super::troposphere::{self, Globe, Site};
use super::vector::{distance, lane_dot};
use super::{Pulse, earth::Vector};
use crate::SPEED_OF_LIGHT;
use samebits::prelude::*;

/// A pulse as [`echo`] sees it. The rows are:
///
/// - the transmitter's and the receiver's positions, and then their velocities;
/// - the reference point's path and range rate, and `1 + aFDOP`;
/// - the heights of both antennas, and nothing;
/// - the troposphere's path at the reference point, its ratio to the model's, and nothing.
pub type Flight<B> = [[F64<B>; 3]; 7];

/// The signal model of one collection, ready for kernels.
pub struct Model {
    pub globe: [[f64; 3]; 3],
    /// How many ways through the troposphere an echo has: none, one for both legs, or two.
    pub legs: u32,
}

impl Model {
    pub fn new(earth: &Earth, pulses: &[Pulse]) -> Self {
        let apart = pulses.iter().any(|pulse| distance(pulse.tx, pulse.rx) > 1e-4 * pulse.r0);
        let in_air = earth.refractivity > 0.0 && earth.vectors.iter().any(|v| v.troposphere != 0.0);
        Self {
            globe: troposphere::globe(&earth.frame, earth.refractivity),
            legs: u32::from(in_air) * (1 + u32::from(apart)),
        }
    }

    /// The file gives the troposphere's delay at the reference point, by a model that it does not
    /// name. Ours only scales that delay to other points, so the two never disagree there.
    pub fn flight(&self, earth: &Earth, pulse: &Pulse, vector: &Vector) -> [[f64; 3]; 7] {
        /// A ratio to less than this would be meaningless.
        const LEAST_METRES: f64 = 1e-4;
        let height = |antenna| if self.legs > 0 { earth.geodetic(antenna).height } else { 0.0 };
        let mut flight = [
            pulse.tx,
            pulse.rx,
            vector.velocities[0],
            vector.velocities[1],
            [2.0 * pulse.r0, 0.0, 1.0 + vector.doppler],
            [height(pulse.tx), height(pulse.rx), 0.0],
            [0.0; 3],
        ];
        let [rate, modelled] = at_reference::call(flight, vector.reference, self.globe, self.legs);
        flight[4][1] = rate;
        if modelled > LEAST_METRES {
            let metres = vector.troposphere * SPEED_OF_LIGHT;
            flight[6] = [metres, metres / modelled, 0.0];
        }
        flight
    }
}

/// The mean range rate, and the path that the troposphere's model adds.
#[kernel]
fn at_reference<B: Backend>(
    flight: Flight<B>,
    point: [F64<B>; 3],
    globe: Globe<B>,
    legs: Uniform<B>,
) -> [F64<B>; 2] {
    let ways = Ways::new(flight, troposphere::site(point, globe), legs);
    [0.5 * (ways.rates[0] + ways.rates[1]), ways.air]
}

/// The echo's path in metres and its range rate, less those of the reference point.
#[kernel(inline)]
pub fn echo<B: Backend>(flight: Flight<B>, site: Site<B>, legs: Uniform<B>) -> [F64<B>; 2] {
    let [.., [reference, reference_rate, doppler], _, [reference_air, air_ratio, _]] = flight;
    let Ways { ranges, rates, air } = Ways::new(flight, site, legs);
    let path = (ranges[0] + ranges[1] - reference) + air.mul_add(air_ratio, -reference_air);
    // The receiver moves on while a later echo catches up with it.
    let stretch = doppler / rates[1].mul_add(-1.0 / SPEED_OF_LIGHT, 1.0);
    [path * stretch, (rates[0] + rates[1]).mul_add(0.5, -reference_rate)]
}

/// The same for one echo, outside any kernel.
#[kernel]
pub fn one_echo<B: Backend>(flight: Flight<B>, site: Site<B>, legs: Uniform<B>) -> [F64<B>; 2] {
    echo(flight, site, legs)
}

/// Out from the transmitter, and back to the receiver.
struct Ways<B: Backend> {
    ranges: [F64<B>; 2],
    rates: [F64<B>; 2],
    air: F64<B>,
}

impl<B: Backend> Ways<B> {
    #[kernel(inline)]
    fn new(flight: Flight<B>, site: Site<B>, legs: Uniform<B>) -> Self {
        let ([point, up, _], zeros) = (site, [F64::from(0.0); 2]);
        let (mut ranges, mut rates, mut sines) = (zeros, zeros, zeros);
        for k in 0..2 {
            let antenna = flight[k];
            let sight = [antenna[0] - point[0], antenna[1] - point[1], antenna[2] - point[2]];
            ranges[k] = lane_dot(sight, sight).sqrt();
            let inverse = 1.0 / ranges[k].max(f64::MIN_POSITIVE);
            rates[k] = lane_dot(sight, flight[2 + k]) * inverse;
            sines[k] = lane_dot(sight, up) * inverse;
        }
        let shared = U32::from(legs).eq(1);
        let air = legs.fold(zeros[0], |air, leg| {
            let share: F64<B> = shared.select(0.5, U32::from(leg).to_f64());
            let mix = |[out, back]: [F64<B>; 2]| (back - out).mul_add(share, out);
            air + troposphere::path(site, mix(sines), mix([flight[5][0], flight[5][1]]))
        });
        Self { ranges, rates, air: shared.select(air + air, air) }
    }
}
