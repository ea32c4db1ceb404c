//! Conversions between lane types. Each gives what Rust's `as` gives.

use super::{F32, F64, Float, I32, I64, Int, Integer, Real, U32, U64, Uniform};
use crate::backend::{Backend, inlined};

/// Adding this to a small whole `f64` leaves the number, in two's complement, in the low bits.
const WHOLE_IN_LOW_BITS: f64 = (3u64 << 51) as f64;
const TWO_POW_31: f64 = (1u64 << 31) as f64;
const TWO_POW_32: f64 = 2.0 * TWO_POW_31;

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
            let bounded: U32<B> = self.ge(TWO_POW_32).select(u32::MAX, inside);
            self.gt(0.0).select(bounded, 0)
        };

        /// The whole part, saturating. NaN gives zero.
        pub fn to_i64(self) -> I64<B> = {
            let magnitude = self.abs().to_u64();
            let negative = -magnitude.min(1 << 63);
            self.lt(0.0).select::<U64<B>>(negative, magnitude.min(i64::MAX as u64)).cast()
        };

        /// The whole part, saturating. NaN gives zero.
        pub fn to_u64(self) -> U64<B> = {
            let high = (self * (1.0 / TWO_POW_32)).trunc();
            let inside = U64::from_words([(self - high * TWO_POW_32).to_u32(), high.to_u32()]);
            self.ge(TWO_POW_32 * TWO_POW_32).select(u64::MAX, inside)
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

impl<T: Integer, B: Backend> Int<T, B> {
    /// The nearest `f32`.
    #[inline(always)]
    pub fn to_f32(self) -> F32<B> {
        if const { T::WIDTH == 64 } {
            let magnitude = self.abs().cast::<u64>().long_to_f32();
            self.is_negative().select(-magnitude, magnitude)
        } else if const { T::SIGNED } {
            Real(B::i32_to_f32(self.cast::<i32>().0))
        } else {
            // Both halves convert exactly, so only their sum rounds.
            let x = self.cast::<u32>();
            (x >> 16).cast::<i32>().to_f32() * 65536.0 + (x & 0xffff).cast::<i32>().to_f32()
        }
    }

    /// The nearest `f64`, which for 32 bits is the same number.
    #[inline(always)]
    pub fn to_f64(self) -> F64<B> {
        if const { T::WIDTH == 64 } {
            let (high, low) = ((self >> 32).cast::<u64>(), self.cast::<u64>() & 0xffff_ffff);
            high.short_to_f64() * TWO_POW_32 + low.short_to_f64()
        } else {
            self.cast::<u64>().short_to_f64()
        }
    }

    /// The nearest number of either precision.
    #[inline(always)]
    pub fn to_real<F: Float>(self) -> Real<F, B> {
        if const { F::SINGLE } { self.to_f32().cast() } else { self.to_f64().cast() }
    }
}

impl<B: Backend> U64<B> {
    /// For a signed number of up to 51 bits.
    #[inline(always)]
    fn short_to_f64(self) -> F64<B> {
        F64::from_bits(self + WHOLE_IN_LOW_BITS.to_bits()) - WHOLE_IN_LOW_BITS
    }

    /// Converts the top 31 or 32 bits, of which the last also stands for all below it.
    #[inline(always)]
    fn long_to_f32(self) -> F32<B> {
        let shift = (self.words()[1].to_f32().raw_bits() >> 23).max(126) - 126;
        let top = self >> shift;
        let sticky: U32<B> = (top << shift).eq(self).select(0, 1);
        (top.cast::<u32>() | sticky).to_f32() * F32::from_bits((shift + 127) << 23)
    }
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
