//! Electrons that oscillate about fixed ions, in one periodic dimension.
//!
//! Lengths are in cells, and times in inverse plasma frequencies. Each step moves the electrons and
//! deposits their charge in one kernel, and then solves for the field.

mod common;

use samebits::prelude::*;
use samebits::random::Stream;

const CELLS: u32 = 64;
const PER_CELL: u32 = 500;
/// In half of a period.
const STEPS: usize = 32;
const TIME_STEP: f64 = std::f64::consts::PI / STEPS as f64;
const DISPLACEMENT: f64 = 0.5;
const THERMAL_SPEED: f64 = 0.01;

#[derive(Clone, Copy, Record)]
struct Electron<B: Backend> {
    position: F32<B>,
    velocity: F32<B>,
}

#[kernel]
fn start<B: Backend>(at: Index<B>, seed: U64<B>) -> Electron<B> {
    let rest = at.element().to_f32() / f64::from(PER_CELL);
    Electron {
        position: rest + DISPLACEMENT * (rest * (2.0 / f64::from(CELLS))).sinpi(),
        velocity: THERMAL_SPEED * Stream::new(seed, 0).normal::<f32>(at.element().cast::<u64>()),
    }
}

/// The two nodes around a position, and the share of each.
#[kernel(helper)]
fn cloud<B: Backend>(position: F32<B>) -> ([U32<B>; 2], [F32<B>; 2]) {
    let (left, beyond) = (position.floor().to_i32(), position - position.floor());
    ([left, left + 1].map(|node| node.rem_euclid(CELLS as i32).cast()), [1.0 - beyond, beyond])
}

/// Moves an electron, and gives its contributions to the density.
#[kernel]
fn push<B: Backend>(
    electron: &mut Electron<B>,
    field: Table<F32<B>>,
    time: F32<B>,
) -> ([U32<B>; 2], [F32<B>; 2]) {
    let (nodes, shares) = cloud(electron.position);
    electron.velocity -= time * (shares[0] * field.get(nodes[0]) + shares[1] * field.get(nodes[1]));
    electron.position += time * electron.velocity;
    let (nodes, shares) = cloud(electron.position);
    (nodes, shares.map(|share| share / f64::from(PER_CELL)))
}

/// Gauss's law: each node's charge gives a sawtooth of mean zero.
#[kernel]
fn solve<B: Backend>(at: Index<B>, density: Table<F32<B>>) -> F32<B> {
    density.len().fold(F32::from(0.0), |field, node| {
        let distance = (at.element() + CELLS - node) % CELLS;
        let sawtooth = 0.5 - distance.to_f32() / f64::from(CELLS);
        field + (1.0 - density.at(node)) * distance.eq(0).select::<F32<B>>(0.0, sawtooth)
    })
}

fn simulate(device: &Device) -> samebits::Result<Vec<f32>> {
    let (mut electrons, mut field) = (device.buffer(), device.zeros(CELLS as usize)?);
    start::launch(device, (CELLS * PER_CELL) as usize, 2026).write(&mut electrons)?;
    // The first step takes no time, and so finds the field of the start.
    for time in [0.0].into_iter().chain([TIME_STEP as f32; STEPS]) {
        let mut density = device.zeros(CELLS as usize)?;
        push::launch(device, &mut electrons, &field, time).add_at(&mut density)?;
        solve::launch(device, CELLS as usize, &density).write(&mut field)?;
    }
    field.to_vec()
}

fn summary(field: &[f32]) -> String {
    format!("after half a period, the field of {DISPLACEMENT} is {:.4}", field[CELLS as usize / 4])
}

fn main() -> samebits::Result<()> {
    common::on_every_device(simulate, summary).map(drop)
}

#[test]
fn half_a_period_reverses_the_field() {
    let field = common::on_every_device(simulate, summary).unwrap();
    assert!((f64::from(field[CELLS as usize / 4]) + DISPLACEMENT).abs() < 0.02 * DISPLACEMENT);
}
