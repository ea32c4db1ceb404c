//! The one table of bounds, and how an error is measured against each.

use crate::double_word::{DoubleWord, scaled};
use crate::truth::{Part, Rule, Truth};
use crate::{Case, Format, Found, Subject};
use samebits_catalog::{ErrorMetric, Precision, Tier};

/// What an error is counted in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Any error is infinite.
    Exact,
    /// The last place of the scale, and at least the smallest subnormal number.
    Ulp,
    /// `2^-bits` of the scale, or of the smallest normal number if that is larger.
    Fraction {
        /// 14 or 26.
        bits: i64,
    },
    /// 1e-5 of the same, but never more than 1e-5 radians.
    Angle,
}

/// What one function promises in one precision and tier.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// The largest error allowed.
    pub bound: f64,
    /// The unit of the bound and of errors.
    pub unit: Unit,
    /// Whether the error is a distance in the complex plane, measured against the modulus.
    pub of_modulus: bool,
    subject: Subject,
    tier: Tier,
}

impl Measure {
    /// The native tier is given the rough tier's measure.
    pub fn new(subject: Subject, tier: Tier) -> Self {
        use ErrorMetric::*;
        let (metric, single) = (subject.function.metric, subject.precision == Precision::Single);
        let (bound, unit) = match (metric, tier) {
            (Exact, _) => (0.0, Unit::Exact),
            (_, Tier::Correct) => (0.5, Unit::Ulp),
            (_, Tier::Rough | Tier::Native) => match subject.function.name {
                "atan2" if single => (3.2, Unit::Angle),
                _ => (1.0, Unit::Fraction { bits: if single { 14 } else { 26 } }),
            },
            (Envelope | Integral | Complex | Power, _) => (4.0, Unit::Ulp),
            (OrderEnvelope, _) => (32.0, Unit::Ulp),
            (_, Tier::Precise) => (1.0, Unit::Ulp),
            (_, Tier::Fast) => (3.5, Unit::Ulp),
        };
        let of_modulus = metric == Power || metric == Complex && tier != Tier::Precise;
        Self { bound, unit, of_modulus, subject, tier }
    }

    /// An error or a bound, with its unit.
    pub fn show(&self, error: impl std::fmt::Display) -> String {
        match self.unit {
            Unit::Exact => error.to_string(),
            Unit::Ulp => format!("{error} ULP"),
            Unit::Fraction { bits } => format!("{error} x 2^-{bits}"),
            Unit::Angle => format!("{error}e-5"),
        }
    }

    /// The error of `found`. It is infinite if a rule for special values is broken.
    pub fn error(&self, case: &Case, truth: &Truth, found: &Found) -> f64 {
        if !self.covers(case, truth) {
            return 0.0;
        }
        let error = match *truth {
            Truth::Unspecified => 0.0,
            Truth::Infinite => demand(found.iter().any(|x| x.is_infinite())),
            Truth::NotFinite => demand(found.iter().any(|x| !x.is_finite())),
            Truth::Zero => demand(*found == [0.0; 2]),
            Truth::Parts { parts, scale } if self.of_modulus && truth.is_finite() => {
                let [re, im] = [0, 1].map(|k| self.distance(parts[k].value, found[k], scale));
                let exponent = case[2].hypot(case[3]);
                match self.subject.function.metric {
                    ErrorMetric::Power if exponent == 0.0 => demand(*found == [1.0, 0.0]),
                    ErrorMetric::Power => re.hypot(im) / exponent.max(1.0),
                    _ => re.hypot(im),
                }
            }
            Truth::Parts { parts, scale } => {
                let is_complex = self.subject.function.metric == ErrorMetric::Complex;
                let error = |k: usize| {
                    let enveloped = !is_complex && !scale.is_zero();
                    let scale = if enveloped { scale } else { parts[k].value };
                    self.error_of_part(parts[k], found[k], scale)
                };
                (0..self.subject.parts()).map(error).fold(0.0, f64::max)
            }
        };
        if error.is_nan() { f64::INFINITY } else { error }
    }

    /// Only the precise tier promises Annex G, and only its product avoids needless overflow.
    fn covers(&self, case: &Case, truth: &Truth) -> bool {
        if !self.of_modulus || self.tier == Tier::Precise {
            return true;
        }
        let overflows = matches!(truth, Truth::Parts { scale, .. }
            if scale.exponent() > self.subject.format().highest);
        let finite = case.iter().all(|x| x.is_finite()) && truth.is_finite();
        finite && !(overflows && self.subject.function.name == "cmul")
    }

    fn error_of_part(&self, Part { value, rule }: Part, found: f64, scale: DoubleWord) -> f64 {
        let rounded = || value.rounded(self.subject.format());
        let wrong_sign = found.is_sign_negative() != value.is_negative();
        let is_exact = self.unit == Unit::Exact || !value.is_finite();
        match if is_exact && rule != Rule::EitherSign { Rule::Exactly } else { rule } {
            _ if value.is_nan() || found.is_nan() => demand(value.is_nan() && found.is_nan()),
            Rule::EitherSign => demand(found.abs() == rounded().abs()),
            Rule::Exactly => demand(found == rounded() && !wrong_sign),
            // The largest error then marks the input that is hardest to round.
            _ if self.tier == Tier::Correct => {
                demand(found == rounded() && !wrong_sign)
                    + self.distance(value, found, value).min(0.5)
            }
            Rule::Near if found == 0.0 && wrong_sign => f64::INFINITY,
            Rule::Near | Rule::NearAnyZero => self.distance(value, found, scale),
        }
    }

    /// An infinity stands for every number from `2^(highest + 1)` up.
    fn distance(&self, truth: DoubleWord, found: f64, scale: DoubleWord) -> f64 {
        let format @ Format { lowest, highest, .. } = self.subject.format();
        let place = format.last_place(scale.exponent());
        let ulps = match found.is_infinite() {
            true if truth.exponent() > highest && truth.is_negative() == (found < 0.0) => 0.0,
            true => truth.distance(scaled(found.signum(), highest + 1 - place), place),
            false => truth.distance(scaled(found, -place), place),
        };
        let height = || scale.in_units(place).abs().max(scaled(1.0, lowest - place));
        match self.unit {
            Unit::Exact | Unit::Ulp => ulps,
            Unit::Fraction { bits } => scaled(ulps / height(), bits),
            Unit::Angle => 1e5 * ulps / height().min(scaled(1.0, -place)),
        }
    }
}

fn demand(met: bool) -> f64 {
    if met { 0.0 } else { f64::INFINITY }
}
