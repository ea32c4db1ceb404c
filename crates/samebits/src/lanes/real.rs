//! Floating-point lanes.

use super::operand::{mixed_operator, operator};
use super::{Element, Int, Integer, Mask, Operand, int::IntegerType};
use crate::backend::{Backend, FloatRegister, Register, inlined};

/// `f32` or `f64`. It is sealed, and its hidden items are not part of the public interface.
pub trait Float: FloatType {}

impl Float for f32 {}
impl Float for f64 {}

/// The sealed half of [`Float`].
pub trait FloatType: Element + PartialOrd + std::fmt::Debug {
    type Register<B: Backend>: FloatRegister<B, Scalar = Self>;
    type Word: super::word::Word;
    /// The unsigned integer of the same width.
    type Bits: Integer;
    const SINGLE: bool;
    const FRACTION_BITS: u32;
    const EXPONENT_BIAS: u64;
    const SIGN_BIT: u64;

    fn nearest(value: f64) -> Self;
    fn bits<B: Backend>(x: Self::Register<B>) -> BitsRegister<Self, B>;
    fn of_bits<B: Backend>(x: BitsRegister<Self, B>) -> Self::Register<B>;
    fn single<B: Backend>(x: Self::Register<B>) -> B::F32;
    fn double<B: Backend>(x: Self::Register<B>) -> B::F64;
    fn of_single<B: Backend>(x: B::F32) -> Self::Register<B>;
    fn of_double<B: Backend>(x: B::F64) -> Self::Register<B>;
}

type BitsRegister<T, B> = <<T as FloatType>::Bits as IntegerType>::Register<B>;

impl FloatType for f32 {
    type Register<B: Backend> = B::F32;
    type Word = f32;
    type Bits = u32;
    const SINGLE: bool = true;
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BIAS: u64 = 127;
    const SIGN_BIT: u64 = 1 << 31;

    inlined! {
        fn nearest(value: f64) -> f32 = value as f32;
        fn bits<B: Backend>(x: B::F32) -> B::W32 = B::f32_bits(x);
        fn of_bits<B: Backend>(x: B::W32) -> B::F32 = B::bits_f32(x);
        fn single<B: Backend>(x: B::F32) -> B::F32 = x;
        fn double<B: Backend>(x: B::F32) -> B::F64 = B::widen(x);
        fn of_single<B: Backend>(x: B::F32) -> B::F32 = x;
        fn of_double<B: Backend>(x: B::F64) -> B::F32 = B::narrow(x);
    }
}

impl FloatType for f64 {
    type Register<B: Backend> = B::F64;
    type Word = f64;
    type Bits = u64;
    const SINGLE: bool = false;
    const FRACTION_BITS: u32 = 52;
    const EXPONENT_BIAS: u64 = 1023;
    const SIGN_BIT: u64 = 1 << 63;

    inlined! {
        fn nearest(value: f64) -> f64 = value;
        fn bits<B: Backend>(x: B::F64) -> B::W64 = B::f64_bits(x);
        fn of_bits<B: Backend>(x: B::W64) -> B::F64 = B::bits_f64(x);
        fn single<B: Backend>(x: B::F64) -> B::F32 = B::narrow(x);
        fn double<B: Backend>(x: B::F64) -> B::F64 = x;
        fn of_single<B: Backend>(x: B::F32) -> B::F64 = B::widen(x);
        fn of_double<B: Backend>(x: B::F64) -> B::F64 = x;
    }
}

/// One floating-point number for each lane.
///
/// Every operation is rounded to nearest, subnormals included, and none is fused or reordered.
/// Constants are written as `f64` and rounded to `T`: `1.0 - x`, or `Real::from(0.5)`.
#[derive(Clone, Copy)]
#[must_use = "this is a new value; nothing was changed in place"]
pub struct Real<T: Float, B: Backend>(pub(crate) T::Register<B>);

/// Single-precision lanes.
pub type F32<B> = Real<f32, B>;
/// Double-precision lanes.
pub type F64<B> = Real<f64, B>;

impl<T: Float, B: Backend> From<f64> for Real<T, B> {
    inlined! { fn from(value: f64) -> Self = Self::splat(T::nearest(value)); }
}

macro_rules! arithmetic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident),*) => {$(
        operator!(
            [T: Float, B: Backend] $Op $op $Assign $assign,
            |a: Real<T, B>, b: Real<T, B>| Real(Register::$op(a.0, b.0))
        );
        mixed_operator!([T: Float, B: Backend] $Op $op $Assign $assign, Real<T, B>, f64);
    )*};
}
arithmetic!(
    Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign, Div div DivAssign div_assign
);

impl<T: Float, B: Backend> std::ops::Neg for Real<T, B> {
    type Output = Self;

    inlined! { fn neg(self) -> Self = Real(FloatRegister::neg(self.0)); }
}

impl<T: Float, B: Backend> Real<T, B> {
    inlined! {
        /// `value` in every lane.
        pub fn splat(value: T) -> Self = Real(Register::splat(value));

        /// `self * factor + term`, rounded once on every device.
        pub fn mul_add(self, factor: impl Operand<Self, B>, term: impl Operand<Self, B>) -> Self =
            Real(self.0.fma(factor.lanes().0, term.lanes().0));
        /// The correctly rounded square root.
        pub fn sqrt(self) -> Self = Real(self.0.sqrt());
        /// The magnitude.
        pub fn abs(self) -> Self = Real(self.0.abs());
        /// The whole number at or below.
        pub fn floor(self) -> Self = Real(self.0.floor());
        /// The whole number at or above.
        pub fn ceil(self) -> Self = Real(self.0.ceil());
        /// The whole part.
        pub fn trunc(self) -> Self = Real(self.0.trunc());
        /// The nearest whole number; halves go to the even one.
        pub fn round_ties_even(self) -> Self = Real(self.0.round_ties_even());

        /// `self == other`; false if either is NaN.
        pub fn eq(self, other: impl Operand<Self, B>) -> Mask<B> = Mask(self.0.eq(other.lanes().0));
        /// `self != other`; true if either is NaN.
        pub fn ne(self, other: impl Operand<Self, B>) -> Mask<B> = !self.eq(other);
        /// `self < other`; false if either is NaN.
        pub fn lt(self, other: impl Operand<Self, B>) -> Mask<B> = Mask(self.0.lt(other.lanes().0));
        /// `self <= other`; false if either is NaN.
        pub fn le(self, other: impl Operand<Self, B>) -> Mask<B> = Mask(self.0.le(other.lanes().0));
        /// `self > other`; false if either is NaN.
        pub fn gt(self, other: impl Operand<Self, B>) -> Mask<B> = other.lanes().lt(self);
        /// `self >= other`; false if either is NaN.
        pub fn ge(self, other: impl Operand<Self, B>) -> Mask<B> = other.lanes().le(self);
        /// Whether this is NaN.
        pub fn is_nan(self) -> Mask<B> = self.ne(self);
        /// Whether this is neither infinite nor NaN.
        pub fn is_finite(self) -> Mask<B> = self.abs().lt(f64::INFINITY);

        /// The bit pattern. Every NaN gives the pattern of the positive quiet NaN.
        pub fn to_bits(self) -> Int<T::Bits, B> = self.canonical().raw_bits();
        /// The number with this bit pattern.
        pub fn from_bits(bits: Int<T::Bits, B>) -> Self = Real(T::of_bits::<B>(bits.0));

        /// Replaces every NaN by the positive quiet one.
        pub(crate) fn canonical(self) -> Self = Real(self.0.canonicalize());
        /// The bit pattern, which for NaN differs between devices and must not reach a result.
        pub(crate) fn raw_bits(self) -> Int<T::Bits, B> = Int(T::bits::<B>(self.0));
    }

    inlined! {
        /// One instruction on x86. NaN stays NaN.
        pub(crate) fn at_most(self, limit: impl Operand<Self, B>) -> Self =
            Real(self.0.at_most(limit.lanes().0));
        /// One instruction on x86. NaN stays NaN.
        pub(crate) fn at_least(self, limit: impl Operand<Self, B>) -> Self =
            Real(self.0.at_least(limit.lanes().0));
    }

    /// The smaller number. A NaN loses to any number, and -0 is smaller than +0.
    #[inline(always)]
    pub fn min(self, other: impl Operand<Self, B>) -> Self {
        let other = other.lanes();
        let tie = Self::from_bits(self.raw_bits() | other.raw_bits());
        let smaller: Self = (other.lt(self) | self.is_nan()).select(other, self);
        self.eq(other).select(tie, smaller)
    }

    /// The larger number. A NaN loses to any number, and +0 is larger than -0.
    #[inline(always)]
    pub fn max(self, other: impl Operand<Self, B>) -> Self {
        let other = other.lanes();
        let tie = Self::from_bits(self.raw_bits() & other.raw_bits());
        let larger: Self = (other.gt(self) | self.is_nan()).select(other, self);
        self.eq(other).select(tie, larger)
    }

    /// `low` if this is below it, else `high` if this is above it. NaN stays NaN.
    #[inline(always)]
    pub fn clamp(self, low: impl Operand<Self, B>, high: impl Operand<Self, B>) -> Self {
        let low = low.lanes();
        self.lt(low).select(low, self.at_most(high))
    }

    /// This magnitude with the sign of `sign`. A NaN counts as positive.
    #[inline(always)]
    pub fn copysign(self, sign: impl Operand<Self, B>) -> Self {
        self.abs().flip_sign(sign.lanes().to_bits())
    }

    /// Negates the lanes in which the top bit of `bits` is set.
    #[inline(always)]
    pub(crate) fn flip_sign(self, bits: Int<T::Bits, B>) -> Self {
        Self::from_bits(self.raw_bits() ^ (bits & Int::wrap(T::SIGN_BIT)))
    }
}
