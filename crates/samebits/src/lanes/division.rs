//! Quotients and remainders of integers, which every pair of operands has.
//!
//! A divisor of zero acts as one, and `MIN / -1` wraps to `MIN`. So `a == q * b + r` wherever `b` is not
//! zero, for each of the three ways to round.

use super::operand::{mixed_operator, operator};
use super::{I32, I64, Int, Integer, Mask, Operand, U32, U64, Uniform};
use crate::backend::{Backend, Register, inlined};

impl<T: Integer, B: Backend> Int<T, B> {
    inlined! {
        /// The quotient, rounded down, as Python's `//`.
        pub fn div_floor(self, divisor: impl Operand<Self, B>) -> Self = self.floored(divisor.lanes())[0];
        /// The remainder that has the divisor's sign, as Python's `%`.
        pub fn rem_floor(self, divisor: impl Operand<Self, B>) -> Self = self.floored(divisor.lanes())[1];
        /// The quotient whose remainder is not negative.
        pub fn div_euclid(self, divisor: impl Operand<Self, B>) -> Self = self.euclidean(divisor.lanes())[0];
        /// The remainder that is not negative.
        pub fn rem_euclid(self, divisor: impl Operand<Self, B>) -> Self = self.euclidean(divisor.lanes())[1];
    }

    /// The quotient, rounded towards zero, and its remainder.
    #[inline(always)]
    fn truncated(self, divisor: Self) -> [Self; 2] {
        let divisor: Self = divisor.eq(Self::wrap(0)).select(Self::wrap(1), divisor);
        let mut quotient = Int(Register::div(self.abs().0, divisor.abs().0));
        if T::SIGNED {
            quotient = (self ^ divisor).is_negative().select(-quotient, quotient);
        }
        [quotient, self - quotient * divisor]
    }

    #[inline(always)]
    fn floored(self, divisor: Self) -> [Self; 2] {
        let [quotient, remainder] = self.truncated(divisor);
        let too_high = remainder.ne(Self::wrap(0)) & (remainder ^ divisor).is_negative();
        too_high.select([quotient - Self::wrap(1), remainder + divisor], [quotient, remainder])
    }

    #[inline(always)]
    fn euclidean(self, divisor: Self) -> [Self; 2] {
        let [quotient, remainder] = self.truncated(divisor);
        let sign: Self = divisor.is_negative().select(Self::wrap(u64::MAX), Self::wrap(1));
        let moved = [quotient - sign, remainder + divisor.abs()];
        remainder.is_negative().select(moved, [quotient, remainder])
    }

    inlined! {
        pub(super) fn is_negative(self) -> Mask<B> =
            if T::SIGNED { self.lt(Self::wrap(0)) } else { false.into() };
        /// The magnitude. That of `MIN` wraps to `MIN`.
        pub fn abs(self) -> Self = if T::SIGNED { self.is_negative().select(-self, self) } else { self };
    }
}

macro_rules! division {
    ($($Op:ident $op:ident $Assign:ident $assign:ident = $part:literal;)*) => {$(
        operator!(
            [T: Integer, B: Backend] $Op $op $Assign $assign,
            |a: Int<T, B>, b: Int<T, B>| a.truncated(b)[$part]
        );
        mixed_operator!([B: Backend] $Op $op $Assign $assign, U32<B>, u32);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, I32<B>, i32);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, U64<B>, u64);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, I64<B>, i64);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, U32<B>, Uniform<B>);
    )*};
}
division! {
    Div div DivAssign div_assign = 0;
    Rem rem RemAssign rem_assign = 1;
}
