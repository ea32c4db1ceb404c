//! The two floating-point formats. The judge holds the numbers of both as `f64`.

use crate::double_word::scaled;
use samebits_catalog::Precision;

/// The limits of `f32` or `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The bits of the significand.
    pub digits: i64,
    /// The exponent of the smallest normal number.
    pub lowest: i64,
    /// The exponent of the largest number.
    pub highest: i64,
}

impl Format {
    /// `f32`.
    pub const SINGLE: Self = Self { digits: 24, lowest: -126, highest: 127 };
    /// `f64`.
    pub const DOUBLE: Self = Self { digits: 53, lowest: -1022, highest: 1023 };

    /// The format of this precision.
    pub fn of(precision: Precision) -> Self {
        match precision {
            Precision::Single => Self::SINGLE,
            Precision::Double => Self::DOUBLE,
        }
    }

    /// The nearest number of this format.
    pub fn round(self, x: f64) -> f64 {
        if self == Self::SINGLE && !x.is_nan() { f64::from(x as f32) } else { x }
    }

    /// The exponent of a ULP of the numbers that have this exponent.
    pub fn last_place(self, exponent: i64) -> i64 {
        exponent.max(self.lowest) + 1 - self.digits
    }

    /// The smallest subnormal number.
    pub fn tiniest(self) -> f64 {
        scaled(1.0, self.lowest + 1 - self.digits)
    }

    /// The smallest normal number.
    pub fn least_normal(self) -> f64 {
        scaled(1.0, self.lowest)
    }

    /// The largest finite number.
    pub fn largest(self) -> f64 {
        self.step(f64::INFINITY, -1)
    }

    /// The number that is `steps` further from zero than `x`, stopping at zero and at infinity.
    pub fn step(self, x: f64, steps: i64) -> f64 {
        let moved = |bits: u64, end: u64| bits.saturating_add_signed(steps).min(end);
        let magnitude = if self == Self::SINGLE {
            let bits = moved((x.abs() as f32).to_bits().into(), f32::INFINITY.to_bits().into());
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(moved(x.abs().to_bits(), f64::INFINITY.to_bits()))
        };
        magnitude.copysign(x)
    }

    /// The shortest decimal that reads back as `x`.
    pub fn show(self, x: f64) -> String {
        if self == Self::SINGLE { format!("{:?}", x as f32) } else { format!("{x:?}") }
    }
}

/// Like `as`, but a NaN keeps its sign and its payload, and stays signalling.
pub(crate) fn narrow(x: f64) -> f32 {
    let bits = x.to_bits();
    match x.is_nan() {
        true => f32::from_bits((bits >> 32) as u32 & 0xff80_0000 | (bits >> 29) as u32 & 0x7f_ffff),
        false => x as f32,
    }
}
