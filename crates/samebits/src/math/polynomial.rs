//! Polynomials and constants with their own numbers for each precision.
//!
//! Numbers for `f32` are written as `f64`, and are exactly representable in it.

use super::double_word::DoubleWord;
use crate::backend::inlined;
use crate::{Backend, Float, Real, Tier};

/// A constant as a sum of floats, largest first.
pub struct Parts {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

impl Parts {
    inlined! {
        pub fn of<T: Float>(&self) -> &'static [f64] = if T::SINGLE { self.single } else { self.double };
        pub fn double_word<Q: Tier, T: Float, B: Backend>(&self) -> DoubleWord<Q, T, B> =
            DoubleWord::new(self.of::<T>()[0].into(), self.of::<T>()[1].into());
    }
}

/// Coefficients, lowest power first, and the low words of the first few.
#[derive(Clone, Copy)]
pub struct Terms(pub &'static [f64], pub &'static [f64]);

pub struct Polynomial {
    pub single: Terms,
    pub double: Terms,
}

/// A polynomial for each tier.
pub struct Tiered {
    pub precise: Polynomial,
    pub fast: Polynomial,
    pub rough: Polynomial,
}

impl Tiered {
    #[inline(always)]
    pub fn of<Q: Tier>(&self) -> &Polynomial {
        match (Q::PRECISE, Q::ROUGH) {
            (true, _) => &self.precise,
            (_, true) => &self.rough,
            _ => &self.fast,
        }
    }
}

/// From this many terms on, a CPU would wait for each step of Horner's rule.
const LONG: usize = 9;
/// From this many on, it would wait in `f64` even for pairs.
const VERY_LONG: usize = 11;

impl Polynomial {
    /// For a tier that takes another way.
    pub const UNUSED: Self = Self { single: Terms(&[], &[]), double: Terms(&[], &[]) };

    inlined! {
        pub fn terms<T: Float>(&self) -> Terms = if T::SINGLE { self.single } else { self.double };
        pub fn at<T: Float, B: Backend>(&self, x: Real<T, B>) -> Real<T, B> =
            evaluate(self.terms::<T>().0, x);
    }

    /// The value in two words: the terms that have a low word are added in two.
    #[inline(always)]
    pub fn double_word<Q: Tier, T: Float, B: Backend>(
        &self,
        x: DoubleWord<Q, T, B>,
    ) -> DoubleWord<Q, T, B> {
        let Terms(high, low) = self.terms::<T>();
        let mut sum = DoubleWord::from(evaluate(&high[low.len()..], x.high));
        for step in 0..low.len() {
            let k = low.len() - 1 - step;
            sum = sum * x + DoubleWord::new(high[k].into(), low[k].into());
        }
        sum
    }

    /// [`double_word`](Self::double_word) in half the steps, for terms that fall so fast that each
    /// partial sum of Horner's rule is within a factor of two of its coefficient.
    #[inline(always)]
    pub fn falling<Q: Tier, T: Float, B: Backend>(
        &self,
        x: DoubleWord<Q, T, B>,
    ) -> DoubleWord<Q, T, B> {
        let Terms(high, low) = self.terms::<T>();
        let mut sum = DoubleWord::<Q, T, B>::from(evaluate(&high[low.len()..], x.high));
        for step in 0..low.len() {
            let k = low.len() - 1 - step;
            let lost = sum.high.mul_add(x.low, low[k]);
            let lost = if step == 0 { lost } else { sum.low.mul_add(x.high, lost) };
            sum = DoubleWord::fused(sum.high, x.high, high[k].into()).plus_small(lost);
        }
        sum
    }
}

/// Horner's rule. A long polynomial takes all but its first two terms in pairs, by the same rule
/// in `x^2`, which halves the chain of dependent steps. A very long one takes them in fours.
#[inline(always)]
pub fn evaluate<T: Float, B: Backend>(coefficients: &[f64], x: Real<T, B>) -> Real<T, B> {
    let mut left = coefficients.len() - 1;
    let mut sum = Real::from(coefficients[left]);
    if coefficients.len() >= LONG {
        let square = x * x;
        if left % 2 == 1 {
            left -= 1;
            sum = sum.mul_add(x, coefficients[left]);
        }
        if !T::SINGLE && coefficients.len() >= VERY_LONG {
            let fourth = square * square;
            if left.is_multiple_of(4) {
                left -= 2;
                sum = sum.mul_add(square, x.mul_add(coefficients[left + 1], coefficients[left]));
            }
            while left > 2 {
                left -= 4;
                let low = x.mul_add(coefficients[left + 1], coefficients[left]);
                let high = x.mul_add(coefficients[left + 3], coefficients[left + 2]);
                sum = sum.mul_add(fourth, high.mul_add(square, low));
            }
        }
        while left > 2 {
            left -= 2;
            sum = sum.mul_add(square, x.mul_add(coefficients[left + 1], coefficients[left]));
        }
    }
    while left > 0 {
        left -= 1;
        sum = sum.mul_add(x, coefficients[left]);
    }
    sum
}
