//! Heat that spreads through a block, which is insulated above and below and periodic at its sides.

mod common;

use samebits::prelude::*;

const SHAPE: [usize; 3] = [16, 24, 64];
const STEPS: usize = 100;
/// The diffusivity times the time step, over the square of a cell's width.
const RATE: f64 = 0.125;

/// Half a wave from top to bottom, and a whole one along each side.
#[kernel]
fn start<B: Backend>(at: Index3<B>) -> F32<B> {
    let down = (at.plane().to_f32() + 0.5) / at.planes().to_f32();
    let across =
        at.row().to_f32() / at.rows().to_f32() + at.column().to_f32() / at.columns().to_f32();
    down.cospi() * (2.0 * across).cospi()
}

#[kernel]
fn step<B: Backend>(at: Index3<B>, temperature: Table<F32<B>>) -> F32<B> {
    let near = temperature.neighbours(at, [Boundary::Reflect, Boundary::Wrap, Boundary::Wrap]);
    let vertical = near.get([-1, 0, 0]) + near.get([1, 0, 0]);
    let level =
        near.get([0, -1, 0]) + near.get([0, 1, 0]) + near.get([0, 0, -1]) + near.get([0, 0, 1]);
    (1.0 - 6.0 * RATE) * near.get([0, 0, 0]) + RATE * (vertical + level)
}

fn simulate(device: &Device) -> samebits::Result<Vec<f32>> {
    let (mut now, mut next) = (device.buffer(), device.buffer());
    start::launch(device, SHAPE).write(&mut now)?;
    for _ in 0..STEPS {
        step::launch(device, SHAPE, &now).write(&mut next)?;
        std::mem::swap(&mut now, &mut next);
    }
    now.to_vec()
}

fn summary(temperature: &[f32]) -> String {
    format!("the corner has cooled to {:.6}", temperature[0])
}

fn main() -> samebits::Result<()> {
    common::on_every_device(simulate, summary).map(drop)
}

/// The start is an eigenvector of a step.
#[test]
#[allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]
fn the_wave_keeps_its_shape_and_decays_at_its_rate() {
    let [planes, rows, columns] = SHAPE.map(|len| len as f64);
    let angles = [2.0 * planes, rows, columns].map(|period| std::f64::consts::TAU / period);
    let loss: f64 = angles.iter().map(|angle| 2.0 * RATE * (1.0 - angle.cos())).sum();
    let before = start::launch(&Device::open("cpu").unwrap(), SHAPE).collect().unwrap();
    for (before, after) in
        before.into_iter().zip(common::on_every_device(simulate, summary).unwrap())
    {
        assert!(
            (f64::from(after) - f64::from(before) * (1.0 - loss).powi(STEPS as i32)).abs() < 1e-6
        );
    }
}
