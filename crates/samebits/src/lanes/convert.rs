//! Conversions between lane types. Each gives what Rust's `as` gives.

use super::{F32, F64, Float, I32, Int, Integer, Real, U32, U64, Uniform};
use crate::backend::{Backend, inlined};

/// Adding this to a small whole `f64` leaves the number, in two's complement, in the low bits.
const WHOLE_IN_LOW_BITS: f64 = (3u64 << 51) as f64;
const TWO_POW_31: f64 = (1u64 << 31) as f64;

impl<T: Float, B: Backend> Real<T, B> {
    inlined! {
        /// The nearest `f32`.
        pub fn to_f32(self) -> F32<B> = Real(T::single::<B>(self.0));
        /// The same number as an `f64`.
        pub fn to_f64(self) -> F64<B> = Real(T::double::<B>(self.0));
        /// The nearest number of another precision.
        pub fn cast<U: Float>(self) -> Real<U, B> = Real(match T::SINGLE {
            true => U::of_single::<B>(self.to_f32().0),
            false => U::of_double::<B>(self.to_f64().0),
        });

        /// The whole part, saturating. NaN gives zero.
        pub fn to_i32(self) -> I32<B> = {
            let inside: I32<B> = self.ge(TWO_POW_31).select(i32::MAX, self.low_word().cast());
            let bounded: I32<B> = self.le(-TWO_POW_31).select(i32::MIN, inside);
            self.is_nan().select(0, bounded)
        };

        /// The whole part, saturating. NaN gives zero.
        pub fn to_u32(self) -> U32<B> = {
            let upper_half = (self - TWO_POW_31).low_word() ^ (1 << 31);
            let inside: U32<B> = self.ge(TWO_POW_31).select(upper_half, self.low_word());
            let bounded: U32<B> = self.ge(2.0 * TWO_POW_31).select(u32::MAX, inside);
            self.gt(0.0).select(bounded, 0)
        };

        /// The whole part where it fits an `i32`; elsewhere, a value that differs between devices.
        fn low_word(self) -> U32<B> = match T::SINGLE {
            true => Int(B::f32_to_i32(self.to_f32().0)),
            false => (self.to_f64().trunc() + WHOLE_IN_LOW_BITS).raw_bits().cast(),
        };
    }
}

impl<T: Integer, B: Backend> Int<T, B> {
    /// The same number in another integer type, wrapping if it does not fit.
    #[inline(always)]
    pub fn cast<U: Integer>(self) -> Int<U, B> {
        if U::WIDTH == 32 {
            return Int(U::of_w32::<B>(T::low_word::<B>(self.0)));
        }
        let mut wide: U64<B> = Int(T::zero_extend::<B>(self.0));
        if T::SIGNED && T::WIDTH == 32 {
            wide = (wide ^ (1 << 31)) - (1 << 31);
        }
        Int(U::of_w64::<B>(wide.0))
    }
}

macro_rules! to_real {
    ($($t:ty: |$x:ident| $single:expr;)*) => {$(
        impl<B: Backend> Int<$t, B> {
            inlined! {
                /// The nearest `f32`.
                pub fn to_f32(self) -> F32<B> = {
                    let $x = self;
                    $single
                };
                /// The same number as an `f64`.
                pub fn to_f64(self) -> F64<B> =
                    F64::from_bits(self.cast::<u64>() + WHOLE_IN_LOW_BITS.to_bits())
                        - WHOLE_IN_LOW_BITS;
                /// The nearest number of either precision.
                pub fn to_real<T: Float>(self) -> Real<T, B> = match T::SINGLE {
                    true => self.to_f32().cast(),
                    false => self.to_f64().cast(),
                };
            }
        }
    )*};
}
to_real! {
    i32: |x| Real(B::i32_to_f32(x.0));
    // Both halves convert exactly, so only their sum rounds.
    u32: |x| (x >> 16).cast::<i32>().to_f32() * 65536.0 + (x & 0xffff).cast::<i32>().to_f32();
}

impl<B: Backend> Uniform<B> {
    inlined! {
        /// The nearest `f32`.
        pub fn to_f32(self) -> F32<B> = U32::from(self).to_f32();
        /// The same number as an `f64`.
        pub fn to_f64(self) -> F64<B> = U32::from(self).to_f64();
        /// The nearest number of either precision.
        pub fn to_real<T: Float>(self) -> Real<T, B> = U32::from(self).to_real();
    }
}
