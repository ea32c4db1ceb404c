//! Samples by the formula of [`Pulse`], in `f64`.

use super::scatterer::{self, Scatterer};
use crate::error::{Result, collect, require};
use crate::geometry::vector::{LanePoint, lane_distance};
use crate::radar::collection::Collection;
use crate::radar::pulse::Pulse;
use num_complex::Complex32;
use samebits::MAX_LEN;
use samebits::prelude::*;

#[derive(Clone, Copy, Record)]
struct Sweep<B: Backend> {
    tx: LanePoint<B>,
    rx: LanePoint<B>,
    reference_path: F64<B>,
    /// The turns in a metre of path at the first sample, and their step.
    first: F64<B>,
    step: F64<B>,
}

/// The samples of each pulse in turn.
pub fn signal(
    device: &Device,
    collection: &Collection,
    scatterers: &[Scatterer],
) -> Result<Vec<Complex32>> {
    let (count, samples) = (collection.pulses().len(), collection.samples());
    require!(
        count * samples <= MAX_LEN,
        Data,
        "a simulation of {count} pulses of {samples} samples is too large: the limit is {MAX_LEN} \
         samples in all"
    );
    scatterer::check(scatterers)?;
    let per_hertz = f64::from(collection.sign().value()) / collection.wave_speed();
    let sweep = |&Pulse { f0, df, tx, rx, r0, .. }: &Pulse| PlainSweep {
        tx,
        rx,
        reference_path: 2.0 * r0,
        first: f0 * per_hertz,
        step: df * per_hertz,
    };
    let sweeps = collect(collection.pulses().iter().map(sweep))?;
    let positions: Vec<_> = scatterers.iter().map(|s| s.position).collect();
    let amplitudes: Vec<_> = scatterers.iter().map(|s| s.amplitude).collect();
    Ok(sample::launch(device, [count, samples], &sweeps, &positions, &amplitudes).collect()?)
}

#[kernel]
fn sample<B: Backend>(
    at: Index<B>,
    sweeps: Table<Sweep<B>>,
    positions: Table<LanePoint<B>>,
    amplitudes: Table<C64<B>>,
) -> C32<B> {
    let Sweep { tx, rx, reference_path, first, step } = sweeps.at(at.row());
    let turns_per_metre = at.column().to_f64().mul_add(step, first);
    let sum = positions.len().fold(C64::new(0.0, 0.0), |sum, scatterer| {
        let position = positions.at(scatterer);
        let path = lane_distance(tx, position) + lane_distance(rx, position) - reference_path;
        amplitudes.at(scatterer).mul_add((path * turns_per_metre).phasor(), sum)
    });
    sum.cast()
}
