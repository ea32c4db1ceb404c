//! Exact arithmetic on big integers, as a reference that shares nothing with the library.

use crate::support::{Number, two_to};
use num_bigint::{BigInt, Sign};
use std::ops::{Add, Mul, Neg, Sub};

/// `digits * 2^exponent`.
#[derive(Clone, Debug)]
pub struct Exact {
    digits: BigInt,
    exponent: i64,
}

/// The bits that a quotient keeps.
const PRECISION: i64 = 192;

pub fn exact(value: impl Into<f64>) -> Exact {
    let value: f64 = value.into();
    assert!(value.is_finite(), "{value} has no exact value");
    let field = (value.to_bits() >> 52 & 0x7ff) as i64;
    let digits = (value.to_bits() & ((1 << 52) - 1)) as i64 + (i64::from(field > 0) << 52);
    let exponent = if digits == 0 { 0 } else { field.max(1) - 1075 };
    Exact { digits: BigInt::from(if value < 0.0 { -digits } else { digits }), exponent }
}

impl Exact {
    pub fn is_zero(&self) -> bool {
        self.digits.sign() == Sign::NoSign
    }

    /// The number of whole units of `2^exponent`, rounded down.
    fn units(&self, exponent: i64) -> BigInt {
        match self.exponent - exponent {
            shift @ 0.. => &self.digits << shift,
            shift => &self.digits >> -shift,
        }
    }

    /// The exponent of a unit in the last place of `T`.
    fn last_place<T: Number>(&self) -> i64 {
        let place = self.exponent + self.digits.bits() as i64 - T::DIGITS;
        if self.is_zero() { T::LOWEST } else { place.max(T::LOWEST) }
    }

    /// The nearest `T`; halves go to the even one.
    pub fn round<T: Number>(&self) -> T {
        if self.digits.sign() == Sign::Minus {
            return -(-self.clone()).round::<T>();
        }
        let place = self.last_place::<T>();
        let halves = u64::try_from(self.units(place - 1)).unwrap();
        let beyond_half =
            self.digits.trailing_zeros().unwrap_or(0) as i64 + self.exponent < place - 1;
        let up = halves & 1 == 1 && (beyond_half || halves & 2 == 2);
        T::of((halves / 2 + u64::from(up)) as f64 * two_to(place))
    }

    /// How far `found` is from this, in units of this number's last place.
    pub fn ulps<T: Number>(&self, found: T) -> f64 {
        let error = exact(found) - self.clone();
        let exponent = error.exponent - self.last_place::<T>();
        Exact { exponent, ..error }.round::<f64>().abs()
    }

    /// The quotient, to more than `PRECISION` bits.
    pub fn over(&self, divisor: &Exact) -> Exact {
        let extra = PRECISION + divisor.digits.bits() as i64;
        let exponent = self.exponent - extra - divisor.exponent;
        Exact { digits: (&self.digits << extra) / &divisor.digits, exponent }
    }
}

impl Add for Exact {
    type Output = Exact;

    fn add(self, other: Exact) -> Exact {
        let exponent = self.exponent.min(other.exponent);
        Exact { digits: self.units(exponent) + other.units(exponent), exponent }
    }
}

impl Sub for Exact {
    type Output = Exact;

    fn sub(self, other: Exact) -> Exact {
        self.add(-other)
    }
}

impl Mul for Exact {
    type Output = Exact;

    fn mul(self, other: Exact) -> Exact {
        Exact { digits: self.digits * other.digits, exponent: self.exponent + other.exponent }
    }
}

impl Neg for Exact {
    type Output = Exact;

    fn neg(self) -> Exact {
        Exact { digits: -self.digits, ..self }
    }
}

/// `a * b + c`, rounded once.
pub fn fused<T: Number>(a: T, b: T, c: T) -> T {
    let ordinary = |x: T| x.wide().is_finite() && x.wide() != 0.0;
    match (ordinary(a) && ordinary(b), c.wide().is_finite()) {
        (true, true) => (exact(a) * exact(b) + exact(c)).round(),
        (true, false) => c,
        (false, _) => a * b + c,
    }
}

#[test]
fn the_reference_agrees_with_the_hardware() {
    for [a, b, _] in crate::support::triples::<f64>() {
        if a.is_finite() && b.is_finite() {
            assert_eq!((exact(a) * exact(b)).round::<f64>(), a * b, "{a} * {b}");
            assert_eq!((exact(a) + exact(b)).round::<f64>(), a + b, "{a} + {b}");
            assert_eq!(exact(a).round::<f32>(), a as f32, "{a}");
        }
    }
    assert_eq!(exact(1.0).ulps(1.0f32.step(3)), 3.0);
}
