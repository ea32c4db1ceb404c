//! Integer lanes.

use super::operand::{mixed_operator, operator};
use super::{Element, Mask, Operand, Uniform};
use crate::backend::{Backend, CountOp, IntRegister, Register, inlined};

/// `u32`, `i32`, `u64` or `i64`.
pub trait Integer: IntegerType {}

/// The sealed half of [`Integer`].
pub trait IntegerType: Element + Into<i128> {
    type Register<B: Backend>: IntRegister<B>;
    type Word: super::word::Word;
    const WIDTH: u32;
    const SIGNED: bool;

    /// The low bits of `value` in every lane.
    fn register<B: Backend>(value: u64) -> Self::Register<B>;
    fn low_word<B: Backend>(x: Self::Register<B>) -> B::W32;
    fn zero_extend<B: Backend>(x: Self::Register<B>) -> B::W64;
    fn of_w32<B: Backend>(x: B::W32) -> Self::Register<B>;
    fn of_w64<B: Backend>(x: B::W64) -> Self::Register<B>;
}

/// One integer for each lane. Arithmetic wraps, and shifts use the amount modulo the width.
///
/// `/` and `%` round towards zero. A divisor of zero acts as one.
#[derive(Clone, Copy)]
pub struct Int<T: Integer, B: Backend>(pub(crate) T::Register<B>);

/// Unsigned 32-bit lanes, which also index tables.
pub type U32<B> = Int<u32, B>;
/// Signed 32-bit lanes.
pub type I32<B> = Int<i32, B>;
/// Unsigned 64-bit lanes.
pub type U64<B> = Int<u64, B>;
/// Signed 64-bit lanes.
pub type I64<B> = Int<i64, B>;

macro_rules! integers {
    ($($t:ty: $Word:ident $unsigned:ty, $low:path, $extend:path, $of_w32:path, $of_w64:path;)*) => {$(
        impl Integer for $t {}

        impl IntegerType for $t {
            type Register<B: Backend> = B::$Word;
            type Word = $unsigned;
            const WIDTH: u32 = <$t>::BITS;
            const SIGNED: bool = <$t>::MIN != 0;

            inlined! {
                fn register<B: Backend>(value: u64) -> B::$Word = Register::splat(value as _);
                fn low_word<B: Backend>(x: B::$Word) -> B::W32 = $low(x);
                fn zero_extend<B: Backend>(x: B::$Word) -> B::W64 = $extend(x);
                fn of_w32<B: Backend>(x: B::W32) -> B::$Word = $of_w32(x);
                fn of_w64<B: Backend>(x: B::W64) -> B::$Word = $of_w64(x);
            }
        }

        impl<B: Backend> From<$t> for Int<$t, B> {
            inlined! { fn from(value: $t) -> Self = Self::wrap(value as u64); }
        }
    )*};
}
use std::convert::identity;
integers! {
    u32: W32 u32, identity, B::zero_extend, identity, B::low_word;
    i32: W32 u32, identity, B::zero_extend, identity, B::low_word;
    u64: W64 u64, B::low_word, identity, B::zero_extend, identity;
    i64: W64 u64, B::low_word, identity, B::zero_extend, identity;
}

impl<B: Backend> From<Uniform<B>> for U32<B> {
    inlined! { fn from(value: Uniform<B>) -> Self = Int(B::spread(value.0)); }
}

macro_rules! arithmetic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident = $apply:path;)*) => {$(
        operator!(
            [T: Integer, B: Backend] $Op $op $Assign $assign,
            |a: Int<T, B>, b: Int<T, B>| Int($apply(a.0, b.0))
        );
        mixed_operator!([B: Backend] $Op $op $Assign $assign, U32<B>, u32);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, I32<B>, i32);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, U64<B>, u64);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, I64<B>, i64);
        mixed_operator!([B: Backend] $Op $op $Assign $assign, U32<B>, Uniform<B>);
    )*};
}
arithmetic! {
    Add add AddAssign add_assign = Register::add;
    Sub sub SubAssign sub_assign = Register::sub;
    Mul mul MulAssign mul_assign = Register::mul;
    BitAnd bitand BitAndAssign bitand_assign = IntRegister::and;
    BitOr bitor BitOrAssign bitor_assign = IntRegister::or;
    BitXor bitxor BitXorAssign bitxor_assign = IntRegister::xor;
}

macro_rules! shifts {
    ($($Amount:ty, |$by:ident| $amount:expr, $left:ident $right:ident $signed:ident;)*) => {$(
        operator!(
            [T: Integer, B: Backend] Shl shl ShlAssign shl_assign,
            |a: Int<T, B>, $by: $Amount| Int(IntRegister::$left(a.0, $amount))
        );
        operator!(
            [T: Integer, B: Backend] Shr shr ShrAssign shr_assign,
            |a: Int<T, B>, $by: $Amount| Int(match T::SIGNED {
                true => IntRegister::$signed(a.0, $amount),
                false => IntRegister::$right(a.0, $amount),
            })
        );
    )*};
}
shifts! {
    u32, |by| B::count(by % T::WIDTH), shl_all shr_all shr_signed_all;
    Uniform<B>, |by| B::combine(CountOp::And, by.0, B::count(T::WIDTH - 1)),
        shl_all shr_all shr_signed_all;
    U32<B>, |by| (by & (T::WIDTH - 1)).0, shl shr shr_signed;
}

impl<T: Integer, B: Backend> std::ops::Not for Int<T, B> {
    type Output = Self;

    inlined! { fn not(self) -> Self = self ^ Self::wrap(u64::MAX); }
}

impl<T: Integer, B: Backend> std::ops::Neg for Int<T, B> {
    type Output = Self;

    inlined! { fn neg(self) -> Self = Self::wrap(0) - self; }
}

impl<T: Integer, B: Backend> Int<T, B> {
    inlined! {
        /// The low bits of `value`, for code that is generic over the width.
        pub(crate) fn wrap(value: u64) -> Self = Int(T::register::<B>(value));

        /// `self == other`.
        pub fn eq(self, other: impl Operand<Self, B>) -> Mask<B> = Mask(self.0.eq(other.lanes().0));
        /// `self != other`.
        pub fn ne(self, other: impl Operand<Self, B>) -> Mask<B> = !self.eq(other);
        /// `self < other`.
        pub fn lt(self, other: impl Operand<Self, B>) -> Mask<B> = Mask(match T::SIGNED {
            true => self.0.lt_signed(other.lanes().0),
            false => self.0.lt(other.lanes().0),
        });
        /// `self <= other`.
        pub fn le(self, other: impl Operand<Self, B>) -> Mask<B> = !self.gt(other);
        /// `self > other`.
        pub fn gt(self, other: impl Operand<Self, B>) -> Mask<B> = other.lanes().lt(self);
        /// `self >= other`.
        pub fn ge(self, other: impl Operand<Self, B>) -> Mask<B> = !self.lt(other);
    }

    /// The smaller number.
    #[must_use = "this is a new value; nothing was changed in place"]
    #[inline(always)]
    pub fn min(self, other: impl Operand<Self, B>) -> Self {
        let other = other.lanes();
        match T::SIGNED {
            true => other.lt(self).select(other, self),
            false => Int(self.0.min(other.0)),
        }
    }

    /// The larger number.
    #[must_use = "this is a new value; nothing was changed in place"]
    #[inline(always)]
    pub fn max(self, other: impl Operand<Self, B>) -> Self {
        let other = other.lanes();
        other.gt(self).select(other, self)
    }
}

impl<T: Integer, B: Backend> Int<T, B> {
    inlined! {
        /// The bits, turned towards the top by `amount` modulo the width.
        pub fn rotate_left(self, amount: impl Operand<U32<B>, B>) -> Self = {
            let amount = amount.lanes();
            (self << amount) | Int(self.0.shr((-amount & (T::WIDTH - 1)).0))
        };
        /// The bits, turned towards the bottom by `amount` modulo the width.
        pub fn rotate_right(self, amount: impl Operand<U32<B>, B>) -> Self =
            self.rotate_left(-amount.lanes());
    }

    /// The high half of the whole product, of which `*` gives the low half.
    #[inline(always)]
    pub fn mul_hi(self, other: impl Operand<Self, B>) -> Self {
        let other = other.lanes();
        let mut high: Self = match T::WIDTH {
            32 => self.cast::<u32>().mul_wide(other.cast())[1].cast(),
            _ => self.cast::<u64>().high_product(other.cast()).cast(),
        };
        if T::SIGNED {
            // A negative factor's bits stand for 2^WIDTH more than it.
            high -= ((self >> (T::WIDTH - 1)) & other) + ((other >> (T::WIDTH - 1)) & self);
        }
        high
    }
}

impl<B: Backend> U32<B> {
    inlined! {
        /// The low and the high word of the whole product.
        pub(crate) fn mul_wide(self, other: Self) -> [Self; 2] = {
            let [low, high] = B::mul_wide(self.0, other.0);
            [Int(low), Int(high)]
        };
    }
}

impl<B: Backend> U64<B> {
    inlined! {
        /// The low and the high word.
        pub(crate) fn words(self) -> [U32<B>; 2] = [self.cast(), (self >> 32).cast()];
        pub(crate) fn from_words(words: [U32<B>; 2]) -> Self =
            words[0].cast::<u64>() | (words[1].cast::<u64>() << 32);
    }

    /// Long multiplication, in digits of 32 bits.
    #[inline(always)]
    fn high_product(self, other: Self) -> Self {
        const DIGIT: u64 = u32::MAX as u64;
        let ([a0, a1], [b0, b1]) = ([self & DIGIT, self >> 32], [other & DIGIT, other >> 32]);
        let middle = a1 * b0 + ((a0 * b0) >> 32);
        a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & DIGIT)) >> 32)
    }
}
