//! Functions whose result is exact or correctly rounded, and so the same in every tier.

use crate::backend::inlined;
use crate::math::exponent::{digits, is_unusual, two_to};
use crate::{Backend, Complex, Float, Int, Mask, Real, Tier};

macro_rules! bodies {
    ($($name:ident($($parameter:ident),*: $Lanes:ident) -> $Result:ty = $body:expr;)*) => {
        inlined! {$(
            pub fn $name<Q: Tier, T: Float, B: Backend>($($parameter: $Lanes<T, B>),*) -> $Result = $body;
        )*}
    };
}

bodies! {
    sqrt(x: Real) -> Real<T, B> = x.sqrt();
    square(x: Real) -> Real<T, B> = x * x;
    trunc(x: Real) -> Real<T, B> = x.trunc();
    floor(x: Real) -> Real<T, B> = x.floor();
    ceil(x: Real) -> Real<T, B> = x.ceil();
    // Adding a half itself would carry the number just below it up to 1.
    round(x: Real) -> Real<T, B> =
        (x.abs() + (0.5 - two_to(-digits::<T>() - 1))).trunc().flip_sign(x.raw_bits());
    rint(x: Real) -> Real<T, B> = x.round_ties_even();
    abs(x: Real) -> Real<T, B> = x.abs();
    copysign(x, y: Real) -> Real<T, B> = x.copysign(y);
    fmin(x, y: Real) -> Real<T, B> = x.min(y);
    fmax(x, y: Real) -> Real<T, B> = x.max(y);
    clamp(x, low, high: Real) -> Real<T, B> = x.clamp(low, high);

    isnan(x: Real) -> Mask<B> = x.is_nan();
    isinf(x: Real) -> Mask<B> = x.abs().eq(f64::INFINITY);
    isfinite(x: Real) -> Mask<B> = x.is_finite();
    isnormal(x: Real) -> Mask<B> = !is_unusual(x.abs());
    signbit(x: Real) -> Mask<B> = x.to_bits().ge(Int::wrap(T::SIGN_BIT));

    cadd(z, w: Complex) -> Complex<T, B> = z + w;
    csub(z, w: Complex) -> Complex<T, B> = z - w;
    conj(z: Complex) -> Complex<T, B> = z.conj();
}
