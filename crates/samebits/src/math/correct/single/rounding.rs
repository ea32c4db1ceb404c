//! From an estimate to the nearest `f32`.

use crate::math::correct::{Pair, round_to_odd};
use crate::math::exponent::{min_normal, two_to};
use crate::{Backend, F32, F64, Mask, kernel};

/// The bound on every estimate's error.
pub const MARGIN: f64 = two_to(-40);

/// Rounds the value of `estimate` and of `accurate`. It must not be subnormal in `f32`, unless it
/// is far from a tie there, as `sin(x)` is by being close to `x`.
#[kernel(inline)]
pub fn round<B: Backend>(estimate: F64<B>, accurate: impl Fn() -> Pair<B> + Copy) -> F32<B> {
    is_near_tie(estimate)
        .rare(estimate.to_f32(), move || round_within(estimate, estimate.abs() * MARGIN, accurate))
}

/// The same for a value of any size.
#[kernel(inline)]
pub fn round_any<B: Backend>(estimate: F64<B>, accurate: impl Fn() -> Pair<B> + Copy) -> F32<B> {
    let rounded = estimate.to_f32();
    (is_near_tie(estimate) | rounded.abs().le(min_normal::<f32>()))
        .rare(rounded, move || round_within(estimate, estimate.abs() * MARGIN, accurate))
}

/// The same for an estimate whose absolute error is at most `error`.
#[inline(always)]
pub fn round_within<B: Backend>(
    estimate: F64<B>,
    error: F64<B>,
    accurate: impl Fn() -> Pair<B>,
) -> F32<B> {
    let in_doubt = (estimate - error).to_f32().lt((estimate + error).to_f32());
    in_doubt.rare(
        estimate.to_f32(),
        #[inline(always)]
        move || narrow(accurate()),
    )
}

/// The nearest `f32`.
#[kernel(helper)]
#[inline(never)]
fn narrow<B: Backend>(value: Pair<B>) -> F32<B> {
    round_to_odd(value.normal()).to_f32()
}

/// Whether the 29 bits that a normal `f32` lacks are within [`MARGIN`] of a half.
#[inline(always)]
fn is_near_tie<B: Backend>(estimate: F64<B>) -> Mask<B> {
    const ULPS: u32 = (MARGIN * two_to(53)) as u32;
    ((estimate.raw_bits().cast::<u32>() + ((1 << 28) + ULPS)) & ((1 << 29) - 2 * ULPS)).eq(0)
}
