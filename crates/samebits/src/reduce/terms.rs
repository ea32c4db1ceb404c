//! The kernels that turn arrays into the terms of a sum.

use crate::launch::Untyped;
use crate::{
    Backend, Complex, Device, Element, F64, Float, Int, Integer, Real, Source, U32, kernel,
};

/// The half of [`Number`](super::Number) that is sealed. Its kernels are compiled by their callers.
pub trait Terms: Element {
    const IS_INTEGER: bool = false;

    /// An integer's nearest `f64`.
    fn reals<'a>(_: &'a Device, _: Source<'a, Self>) -> Untyped<'a> {
        unreachable!("it is no integer")
    }

    /// Products of the type of a sum. An integer's come with words that tell of overflow.
    fn products<'a>(
        device: &'a Device,
        factors: [Source<'a, Self>; 2],
        conjugate: bool,
    ) -> Untyped<'a>;
}

#[kernel]
fn dot<T: Float, B: Backend>(a: Real<T, B>, b: Real<T, B>) -> Real<T, B> {
    a * b
}

/// Nothing is fused, so that a number times its conjugate is real.
#[kernel]
fn complex_dot<T: Float, B: Backend>(
    a: Complex<T, B>,
    b: Complex<T, B>,
    sign: Real<T, B>,
) -> Complex<T, B> {
    let a_im = a.im * sign;
    Complex::new(a.re * b.re - a_im * b.im, a.re * b.im + a_im * b.re)
}

/// `L` is the integer of 64 bits that has `T`'s sign.
#[kernel]
fn integer_dot<T: Integer, L: Integer, B: Backend>(
    a: Int<T, B>,
    b: Int<T, B>,
) -> (Int<L, B>, U32<B>) {
    let (a, b) = (a.cast::<L>(), b.cast::<L>());
    let low = a * b;
    if T::WIDTH == 32 {
        return (low, 0.into());
    }
    let extension = if T::SIGNED { low >> 63 } else { Int::wrap(0) };
    (low, a.mul_hi(b).eq(extension).select(0, 1))
}

#[kernel]
fn integer_to_real<T: Integer, B: Backend>(x: Int<T, B>) -> F64<B> {
    x.to_f64()
}

impl<T: Float> Terms for num_complex::Complex<T> {
    fn products<'a>(
        device: &'a Device,
        [a, b]: [Source<'a, Self>; 2],
        conjugate: bool,
    ) -> Untyped<'a> {
        let sign = Source::Value(T::nearest(if conjugate { -1.0 } else { 1.0 }));
        complex_dot::<T>::launch(device, a, b, sign).untyped()
    }
}

macro_rules! reals {
    ($($t:ty)*) => {$(
        impl Terms for $t {
            #[inline]
            fn products<'a>(device: &'a Device, [a, b]: [Source<'a, Self>; 2], _: bool) -> Untyped<'a> {
                dot::<$t>::launch(device, a, b).untyped()
            }
        }
    )*};
}
reals!(f32 f64);

macro_rules! integers {
    ($($t:ty: $Long:ty),*) => {$(
        impl Terms for $t {
            const IS_INTEGER: bool = true;

            #[inline]
            fn reals<'a>(device: &'a Device, x: Source<'a, Self>) -> Untyped<'a> {
                integer_to_real::<$t>::launch(device, x).untyped()
            }

            #[inline]
            fn products<'a>(device: &'a Device, [a, b]: [Source<'a, Self>; 2], _: bool) -> Untyped<'a> {
                integer_dot::<$t, $Long>::launch(device, a, b).untyped()
            }
        }
    )*};
}
integers!(i32: i64, i64: i64, u32: u64, u64: u64);
