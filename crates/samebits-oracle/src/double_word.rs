//! True values, kept beyond the precision and the range of `f64`.

use crate::Format;

/// `(high + low) * 2^exponent`. `|high|` is in `[1, 2)`, or else zero, infinite or NaN. `low` has
/// its sign, and is less than its ULP.
#[derive(Clone, Copy, Debug)]
pub struct DoubleWord {
    high: f64,
    low: f64,
    exponent: i64,
}

/// `x * 2^power`, for any power.
pub fn scaled(x: f64, power: i64) -> f64 {
    let two_to = |power: i64| f64::from_bits(((power + 1023) as u64) << 52);
    if power.abs() <= 1022 {
        return x * two_to(power);
    }
    let power = power.clamp(-3000, 3000);
    x * two_to(power / 3) * two_to(power / 3) * two_to(power - power / 3 * 2)
}

impl From<f64> for DoubleWord {
    fn from(x: f64) -> Self {
        if x == 0.0 || !x.is_finite() {
            return Self { high: x, low: 0.0, exponent: 0 };
        }
        let lift = if x.is_normal() { 0 } else { 64 };
        let exponent = (scaled(x, lift).abs().to_bits() >> 52) as i64 - 1023 - lift;
        Self { high: scaled(x, -exponent), low: 0.0, exponent }
    }
}

impl DoubleWord {
    /// `sign * digits * 2^(exponent - 128)`, where the top bit of `digits` is set.
    pub fn from_digits(sign: f64, digits: u128, exponent: i64) -> Self {
        let [high, low] = [digits >> 75, digits << 53 >> 75].map(|part| sign * part as u64 as f64);
        Self { high: scaled(high, -52), low: scaled(low, -105), exponent: exponent - 1 }
    }

    pub fn is_zero(self) -> bool {
        self.high == 0.0
    }

    pub fn is_finite(self) -> bool {
        self.high.is_finite()
    }

    pub fn is_nan(self) -> bool {
        self.high.is_nan()
    }

    pub fn is_negative(self) -> bool {
        self.high.is_sign_negative()
    }

    /// The `e` with `2^e <= |self| < 2^(e + 1)`. Hugely negative for a zero.
    pub fn exponent(self) -> i64 {
        if self.is_zero() { i64::MIN / 2 } else { self.exponent }
    }

    /// The value in units of `2^unit`.
    pub fn in_units(self, unit: i64) -> f64 {
        scaled(self.high, self.exponent - unit)
    }

    /// How far `value * 2^unit` is from this, in units of `2^unit`.
    pub fn distance(self, value: f64, unit: i64) -> f64 {
        (value - self.in_units(unit) - scaled(self.low, self.exponent - unit)).abs()
    }

    /// The magnitude, to the nearest 53 bits.
    pub fn magnitude(self) -> Self {
        let rounded = Self::from((self.high + self.low).abs());
        Self { exponent: rounded.exponent + self.exponent, ..rounded }
    }

    /// The nearest number of the format.
    pub fn rounded(self, format: Format) -> f64 {
        let place = format.last_place(self.exponent);
        let units = self.in_units(place).abs();
        let beyond_half = units.fract() - 0.5 + scaled(self.low.abs(), self.exponent - place);
        let up = beyond_half > 0.0 || beyond_half == 0.0 && units.trunc() % 2.0 == 1.0;
        format.round(scaled(units.trunc() + f64::from(up), place)).copysign(self.high)
    }
}
