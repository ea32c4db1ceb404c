//! The phase history of point scatterers.

use super::collection::MAX_METRES;
use super::vector::lane_distance;
use super::{Collection, PhaseHistory, Pulse};
use crate::error::{collect, require};
use crate::{Result, SPEED_OF_LIGHT};
use num_complex::Complex64;
use samebits::MAX_LEN;
use samebits::prelude::*;

/// A point that reflects equally in all directions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatterer {
    /// In metres.
    pub position: [f64; 3],
    /// The value that it images to.
    pub amplitude: Complex64,
}

impl Scatterer {
    /// A scatterer of this amplitude at this position.
    pub fn new(position: [f64; 3], amplitude: Complex64) -> Self {
        Self { position, amplitude }
    }
}

/// What `collection` would measure of `scatterers`, without noise.
pub fn simulate(
    device: &Device,
    collection: Collection,
    scatterers: &[Scatterer],
) -> Result<PhaseHistory> {
    let (count, samples) = (collection.pulses().len(), collection.samples());
    require!(
        count * samples <= MAX_LEN,
        Data,
        "a simulation of {count} pulses of {samples} samples is too large: the limit is {MAX_LEN} \
         samples in all"
    );
    check(scatterers)?;
    let per_hertz = f64::from(collection.sign().value()) / SPEED_OF_LIGHT;
    let record = |p: &Pulse| [p.tx, p.rx, [2.0 * p.r0, p.f0 * per_hertz, p.df * per_hertz]];
    let pulses = collect(collection.pulses().iter().map(record))?;
    let positions: Vec<_> = scatterers.iter().map(|s| s.position).collect();
    let amplitudes: Vec<_> = scatterers.iter().map(|s| s.amplitude).collect();
    let signal =
        echo::launch(device, [count, samples], &pulses, &positions, &amplitudes).collect()?;
    PhaseHistory::new(collection, signal)
}

pub(super) fn check(scatterers: &[Scatterer]) -> Result<()> {
    for (number, Scatterer { position, amplitude }) in scatterers.iter().enumerate() {
        require!(
            position.iter().all(|metres| metres.abs() <= MAX_METRES) && amplitude.is_finite(),
            Data,
            "scatterer {number} has position {position:?} and amplitude {amplitude}; \
             both must be finite, and the position within {MAX_METRES:e} m"
        );
    }
    Ok(())
}

#[kernel]
fn echo<B: Backend>(
    at: Index<B>,
    pulses: Table<[[F64<B>; 3]; 3]>,
    positions: Table<[F64<B>; 3]>,
    amplitudes: Table<C64<B>>,
) -> C32<B> {
    let [tx, rx, [reference, first, step]] = pulses.at(at.row());
    let turns_per_metre = at.column().to_f64().mul_add(step, first);
    let sum = positions.len().fold(C64::new(0.0, 0.0), |sum, scatterer| {
        let position = positions.at(scatterer);
        let path = lane_distance(tx, position) + lane_distance(rx, position) - reference;
        amplitudes.at(scatterer).mul_add((path * turns_per_metre).phasor(), sum)
    });
    sum.cast()
}
