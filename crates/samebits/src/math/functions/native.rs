//! The `f32` functions that a GPU's approximate instructions give. Only a tracer comes here.

use crate::backend::inlined;
use crate::math::consts::{LN_2, LOG2_E, LOG10_2, TAU};
use crate::{Backend, Complex, F32, Float, Real};
use samebits_ir::Approximation::{self, Cos, Exp2, Log2, Reciprocal, Rsqrt, Sin, Sqrt};

fn approximate<T: Float, B: Backend>(function: Approximation, x: Real<T, B>) -> Real<T, B> {
    let value: F32<B> = Real(B::approximate(function, x.to_f32().0));
    value.cast()
}

/// The instructions lose accuracy beyond half a turn, and whole turns drop out exactly.
fn radians<T: Float, B: Backend>(turns: Real<T, B>) -> Real<T, B> {
    TAU * (turns - turns.round_ties_even())
}

macro_rules! bodies {
    ($($name:ident($($parameter:ident),*) -> $Result:ty = $body:expr;)*) => {
        inlined! {$(
            pub fn $name<T: Float, B: Backend>($($parameter: Real<T, B>),*) -> $Result = $body;
        )*}
    };
}

bodies! {
    sin(x) -> Real<T, B> = approximate(Sin, x);
    cos(x) -> Real<T, B> = approximate(Cos, x);
    sincos(x) -> (Real<T, B>, Real<T, B>) = (sin(x), cos(x));
    tan(x) -> Real<T, B> = sin(x) * approximate(Reciprocal, cos(x));
    sinpi(x) -> Real<T, B> = sin(radians(0.5 * x));
    cospi(x) -> Real<T, B> = cos(radians(0.5 * x));
    phasor(turns) -> Complex<T, B> = Complex::new(cos(radians(turns)), sin(radians(turns)));
    exp2(x) -> Real<T, B> = approximate(Exp2, x);
    exp(x) -> Real<T, B> = exp2(LOG2_E * x);
    log2(x) -> Real<T, B> = approximate(Log2, x);
    log(x) -> Real<T, B> = LN_2 * log2(x);
    log10(x) -> Real<T, B> = LOG10_2 * log2(x);
    powr(x, y) -> Real<T, B> = exp2(y * log2(x));
    sqrt(x) -> Real<T, B> = approximate(Sqrt, x);
    rsqrt(x) -> Real<T, B> = approximate(Rsqrt, x);
}
