//! Numbers, pairs and integers of the kinds that trouble most functions.

use super::{landmarks, specials};
use crate::Format;
use crate::double_word::scaled;
use fastrand::Rng;
use std::f64::consts::{FRAC_PI_4, SQRT_2, TAU};

pub struct Numbers<'a> {
    pub rng: &'a mut Rng,
    pub format: Format,
}

impl Numbers<'_> {
    pub fn sign(&mut self) -> f64 {
        if self.rng.bool() { 1.0 } else { -1.0 }
    }

    /// With all its digits random, even near zero.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        let coarse = low + (high - low) * self.rng.f64();
        self.format.round(coarse + (high - low) * f64::EPSILON * self.rng.f64()).min(high)
    }

    /// Positive, and equally likely in each of these binades.
    fn in_binades(&mut self, lowest: i64, highest: i64) -> f64 {
        self.format.round(scaled(1.0 + self.rng.f64(), self.rng.i64(lowest..=highest)))
    }

    /// Half the time within a few steps of `x`, and otherwise at any distance up to a tenth of it.
    pub fn near(&mut self, x: f64) -> f64 {
        let reach = if self.rng.bool() { 3 } else { 1 << self.rng.i64(2..self.format.digits - 3) };
        self.format.step(x, self.rng.i64(-reach..=reach))
    }

    pub fn any(&mut self) -> f64 {
        let Format { digits, lowest, highest } = self.format;
        let magnitude = match self.rng.u8(..32) {
            0..6 => self.in_binades(-4, 5),
            6..10 => self.in_binades(0, 10),
            10..15 => self.in_binades(-digits - 4, digits + 4),
            15..19 => self.in_binades(lowest, highest),
            19 => self.in_binades(lowest + 1 - digits, lowest),
            20 => self.in_binades(highest - 2, highest),
            21 => {
                let all = specials::magnitudes(self.format);
                return all[self.rng.usize(..all.len())] * self.sign();
            }
            kind => {
                let landmark = self.landmark(kind - 22);
                self.near(landmark)
            }
        };
        magnitude * self.sign()
    }

    fn landmark(&mut self, kind: u8) -> f64 {
        let Format { digits, lowest, highest } = self.format;
        match kind {
            0 | 1 => 1.0,
            2 => scaled(1.0, self.rng.i64(lowest + 1 - digits..=highest)),
            3 => scaled(if self.rng.bool() { 1.0 } else { SQRT_2 }, self.rng.i64(-digits..=digits)),
            4 | 5 => self.in_binades(0, 9).floor() / 4.0,
            6 => self.in_binades(0, digits).floor() / 2.0,
            7 | 8 => self.in_binades(0, digits - 8).floor() * FRAC_PI_4,
            _ => {
                let all = landmarks::closest_to_right_angles(self.format);
                all[self.rng.usize(..all.len())]
            }
        }
    }

    /// The parts of a complex number, or the arguments of `atan2` or `hypot`.
    pub fn pair(&mut self) -> [f64; 2] {
        let x = self.any();
        let [a, b] = match self.rng.u8(..8) {
            0 | 1 => [x, self.any()],
            2 | 3 => [x, x * self.uniform(0.0, 1.0)],
            4 => [x, self.near(x)],
            5 => [x, x * self.in_binades(-2 * self.format.digits - 4, 0)],
            // On the unit circle, at any angle or close to an axis.
            kind => {
                let cos = match kind {
                    6 => self.format.round(self.uniform(0.0, TAU).cos()),
                    _ => self.near(1.0).min(1.0),
                };
                [cos, self.near(((1.0 - cos) * (1.0 + cos)).sqrt())]
            }
        };
        let [a, b] = [a, b].map(|part| self.format.round(part) * self.sign());
        if self.rng.bool() { [a, b] } else { [b, a] }
    }

    pub fn integer(&mut self) -> f64 {
        let magnitude = match self.rng.u8(..8) {
            0..3 => self.rng.u32(..=12),
            3..5 => self.rng.u32(..=300),
            5 | 6 => self.rng.u32(..) >> self.rng.u32(1..24),
            _ => (1 << self.rng.u32(2..32)) + self.rng.u32(..3) - 1,
        };
        (f64::from(magnitude) * self.sign()).clamp(i32::MIN.into(), i32::MAX.into())
    }

    /// The binary logarithm of a result to aim at: moderate, anything, or at an end of the range.
    pub fn log2_of_result(&mut self) -> f64 {
        let Format { digits, lowest, highest } = self.format;
        let [bottom, top] = [lowest - digits, highest + 1].map(|exponent| exponent as f64);
        match self.rng.u8(..8) {
            0 | 1 => self.uniform(-8.0, 8.0),
            2..5 => self.uniform(bottom, top),
            5 => self.uniform(bottom - 2.0, lowest as f64 + 2.0),
            6 => self.uniform(top - 2.0, top + 1.0),
            _ => {
                let end = [bottom, lowest as f64, top][self.rng.usize(..3)];
                self.near(end)
            }
        }
    }
}
