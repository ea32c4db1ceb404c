//! Numbers in two words, for the steps of a function that one word cannot hold.

use super::exponent::crude_half_inverse;
use super::polynomial::Parts;
use crate::backend::{Pairwise, Value, inlined};
use crate::lanes::operand::{mixed_operator, operator};
use crate::{Backend, Compensated, Float, Real, Tier};
use std::marker::PhantomData;

/// `high + low`, to about twice the precision. The rough tier computes `high` alone.
///
/// No operation moves bits from `low` into `high`. Products and quotients need `low` to be within a
/// few ULP of `high`, so call [`normal`](Self::normal) after cancellation. An infinite `high`, given
/// or by overflow, makes `low` NaN.
#[derive(Clone, Copy)]
pub struct DoubleWord<Q: Tier, T: Float, B: Backend> {
    pub high: Real<T, B>,
    pub low: Real<T, B>,
    tier: PhantomData<Q>,
}

impl<Q: Tier, T: Float, B: Backend> DoubleWord<Q, T, B> {
    inlined! {
        /// The rough tier drops `low`. Adding -0 changes nothing, so compilers leave that out.
        pub fn new(high: Real<T, B>, low: Real<T, B>) -> Self =
            Self { high, low: if Q::ROUGH { Real::from(-0.0) } else { low }, tier: PhantomData };

        /// `a + b`, exactly.
        pub fn sum(a: Real<T, B>, b: Real<T, B>) -> Self = {
            let Compensated { sum, error } = Compensated::exact_sum(a, b);
            Self::new(sum, error)
        };
        /// `large + small`, exactly, if `large` is zero or has at least the exponent of `small`.
        pub fn ordered_sum(large: Real<T, B>, small: Real<T, B>) -> Self = {
            let sum = large + small;
            Self::new(sum, (large - sum) + small)
        };
        /// `a * b`, exactly.
        pub fn product(a: Real<T, B>, b: Real<T, B>) -> Self = {
            let Compensated { sum, error } = Compensated::exact_product(a, b);
            Self::new(sum, error)
        };
        /// `a * b + c`, if the result is within a factor of two of `c`, or `c` is zero.
        pub fn fused(a: Real<T, B>, b: Real<T, B>, c: Real<T, B>) -> Self = {
            let high = a.mul_add(b, c);
            Self::new(high, a.mul_add(b, c - high))
        };

        /// The nearest single word.
        pub fn round(self) -> Real<T, B> = if Q::ROUGH { self.high } else { self.high + self.low };
        /// The same number, with `low` below half an ULP of `high`.
        pub fn normal(self) -> Self = if Q::ROUGH { self } else { Self::ordered_sum(self.high, self.low) };
        /// Adds a term that is too small to need a word of its own.
        pub fn plus_small(self, term: Real<T, B>) -> Self = match Q::ROUGH {
            true => Self::from(self.high + term),
            false => Self::new(self.high, self.low + term),
        };
        /// Multiplies by a power of two, or its negative.
        pub fn scaled(self, factor: Real<T, B>) -> Self = Self::new(self.high * factor, self.low * factor);
    }

    /// `self / divisor` in one word, in fewer steps than `/` and [`round`](Self::round). The
    /// divisor's reciprocal must be a normal number.
    #[inline(always)]
    pub fn rounded_quotient(self, divisor: Self) -> Real<T, B> {
        let inverse = 1.0 / divisor.high;
        let high = self.high * inverse;
        if Q::ROUGH {
            return high;
        }
        let excess = high.mul_add(divisor.high, -self.high) + high.mul_add(divisor.low, -self.low);
        // The signs keep a quotient of -0.
        (-excess).mul_add(inverse, high)
    }

    /// The square root. Its low word is good to 6%.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.high.sqrt();
        Self::new(root, ((-root).mul_add(root, self.high) + self.low) * crude_half_inverse(root))
    }

    /// `self + n * constant`, for an `n` of few bits. A product that is not zero is the larger term.
    #[inline(always)]
    pub fn plus_multiple(self, n: Real<T, B>, constant: &Parts) -> Self {
        let parts = constant.of::<T>();
        let high = n.mul_add(parts[0], self.high);
        Self::new(high, (n.mul_add(parts[0], -high) + self.high) + n.mul_add(parts[1], self.low))
    }
}

impl<Q: Tier, T: Float, B: Backend> From<Real<T, B>> for DoubleWord<Q, T, B> {
    inlined! { fn from(high: Real<T, B>) -> Self = Self::new(high, Real::from(-0.0)); }
}

impl<Q: Tier, T: Float, B: Backend> From<f64> for DoubleWord<Q, T, B> {
    inlined! { fn from(value: f64) -> Self = Real::from(value).into(); }
}

impl<Q: Tier, T: Float, B: Backend> std::ops::Neg for DoubleWord<Q, T, B> {
    type Output = Self;

    inlined! { fn neg(self) -> Self = Self::new(-self.high, -self.low); }
}

macro_rules! arithmetic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident |$a:ident, $b:ident: $B:ty| $body:expr;)*) => {$(
        operator!(
            [Q: Tier, T: Float, B: Backend] $Op $op $Assign $assign,
            |$a: DoubleWord<Q, T, B>, $b: $B| $body
        );
    )*};
}
arithmetic! {
    Add add AddAssign add_assign |a, b: DoubleWord<Q, T, B>| {
        let sum = DoubleWord::<Q, T, B>::sum(a.high, b.high);
        DoubleWord::new(sum.high, sum.low + (a.low + b.low))
    };
    Sub sub SubAssign sub_assign |a, b: DoubleWord<Q, T, B>| a + -b;
    Mul mul MulAssign mul_assign |a, b: DoubleWord<Q, T, B>| {
        let product = a * b.high;
        DoubleWord::new(product.high, a.high.mul_add(b.low, product.low))
    };
    Mul mul MulAssign mul_assign |a, b: Real<T, B>| {
        let product = DoubleWord::<Q, T, B>::product(a.high, b);
        DoubleWord::new(product.high, a.low.mul_add(b, product.low))
    };
    // The divisor's reciprocal must be a normal number. The signs keep a quotient of -0.
    Div div DivAssign div_assign |a, b: DoubleWord<Q, T, B>| match Q::ROUGH {
        true => DoubleWord::from(a.high / b.high),
        false => {
            let inverse = 1.0 / b.high;
            let high = a.high * inverse;
            let excess = high.mul_add(b.low, high.mul_add(b.high, -a.high));
            DoubleWord::new(high, (a.low - excess) * inverse)
        }
    };
}
mixed_operator!([Q: Tier, T: Float, B: Backend] Add add AddAssign add_assign, DoubleWord<Q, T, B>, f64);
mixed_operator!([Q: Tier, T: Float, B: Backend] Sub sub SubAssign sub_assign, DoubleWord<Q, T, B>, f64);
mixed_operator!([Q: Tier, T: Float, B: Backend] Div div DivAssign div_assign, DoubleWord<Q, T, B>, f64);

impl<Q: Tier, T: Float, B: Backend> Value<B> for DoubleWord<Q, T, B> {
    #[inline(always)]
    fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self {
        let high = self.high.zip(other.high, op);
        if Q::ROUGH { high.into() } else { Self::new(high, self.low.zip(other.low, op)) }
    }
}
