//! Roots of unity. They are computed on the host, so a device needs no `f64` for an `f32` transform.

use crate::{Backend, C64, Complex, Device, F64, Result, kernel, with_standard_floats};
use num_complex::Complex64;

/// The roots that are computed in one launch.
const BATCH: usize = 1 << 12;

/// Gives `take` each `k` below `count`, and `exp(2 pi i power(k) / order)`.
///
/// The angle is reduced to an eighth of a turn in integers, so exactly.
pub fn each_root(
    cpu: &Device,
    (count, order): (usize, u64),
    power: impl Fn(u64) -> u64,
    mut take: impl FnMut(usize, Complex64),
) -> Result<()> {
    let reduce = |k: usize| {
        let quarters = 4 * (power(k as u64) % order);
        let quadrant = (quarters + order / 2) / order;
        (quadrant as u8, (quarters as i64 - (quadrant * order) as i64) as f64)
    };
    for first in (0..count).step_by(BATCH) {
        let (quadrants, rests): (Vec<_>, Vec<_>) =
            (first..count.min(first + BATCH)).map(reduce).unzip();
        let reduced = half_turns::launch(cpu, &rests, 2.0 * order as f64).collect()?;
        with_standard_floats(|| {
            for (k, (quadrant, root)) in (first..).zip(quadrants.into_iter().zip(reduced)) {
                take(k, turn(root, quadrant));
            }
        });
    }
    Ok(())
}

/// Subtracting from zero leaves no zero negative.
fn turn(Complex64 { re: cos, im: sin }: Complex64, quadrants: u8) -> Complex64 {
    match quadrants % 4 {
        0 => Complex64::new(cos, sin),
        1 => Complex64::new(0.0 - sin, cos),
        2 => Complex64::new(-cos, 0.0 - sin),
        _ => Complex64::new(sin, -cos),
    }
}

#[kernel]
fn half_turns<B: Backend>(numerator: F64<B>, denominator: F64<B>) -> C64<B> {
    let angle = numerator / denominator;
    Complex::new(angle.cospi(), angle.sinpi())
}
