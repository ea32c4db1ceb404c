//! What each function should give, by MPFR and by the standards' rules for special values.

mod complex;
mod complex_trigonometry;
pub(crate) mod exact;
mod real;
mod special;

use crate::double_word::DoubleWord;
use crate::{Case, Found, Subject, envelope};
use anyhow::{Context, Result};
use samebits_catalog::{ErrorMetric, Precision};

pub(crate) use real::half_turns;

/// What a function should give for one input.
#[derive(Clone, Copy, Debug)]
pub enum Truth {
    /// A value for each number of the result.
    Parts {
        /// The values.
        parts: [Part; 2],
        /// A complex result's modulus, the envelope where it is above a real result, or else zero.
        scale: DoubleWord,
    },
    /// A complex infinity: either part is infinite.
    Infinite,
    /// Either part is infinite or NaN.
    NotFinite,
    /// Both parts are zeros.
    Zero,
    /// Nothing is promised.
    Unspecified,
}

/// One number of a result.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub value: DoubleWord,
    pub rule: Rule,
}

/// How a result must relate to the true value. NaN must always be met with NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Within the bound, and with the right sign if it is a zero.
    Near,
    /// Within the bound.
    NearAnyZero,
    /// Correctly rounded, in every tier.
    Exactly,
    /// The same, but for its sign.
    EitherSign,
}

impl Rule {
    fn of(self, value: impl Into<DoubleWord>) -> Part {
        Part { value: value.into(), rule: self }
    }
}

impl Truth {
    /// Whether it is a definite and finite value.
    pub fn is_finite(&self) -> bool {
        matches!(self, Self::Parts { parts, .. } if parts.iter().all(|part| part.value.is_finite()))
    }

    /// The correctly rounded result, if there is a definite one.
    pub fn rounded(&self, subject: Subject) -> Option<Found> {
        let Self::Parts { parts, .. } = self else { return None };
        Some(parts.map(|part| part.value.rounded(subject.format())))
    }

    pub(crate) fn values(self) -> impl Iterator<Item = DoubleWord> {
        let parts = if let Self::Parts { parts, .. } = self { Some(parts) } else { None };
        parts.into_iter().flatten().map(|part| part.value)
    }

    pub(crate) fn show(&self, subject: Subject) -> String {
        match self.rounded(subject) {
            Some(rounded) => subject.show_found(&rounded),
            None => format!("{self:?}"),
        }
    }

    fn of(parts: [Part; 2]) -> Self {
        Self::Parts { parts, scale: 0.0.into() }
    }
}

pub(crate) type Formula = Box<dyn Fn(&Case) -> Truth + Send + Sync>;

pub(crate) fn formula(subject: Subject) -> Result<Formula> {
    let (function, format) = (subject.function, subject.format());
    // Some 25 bits beyond the format, so that errors are right to six decimals.
    let bits = if subject.precision == Precision::Single { 53 } else { 80 };
    if let Some(exact) = exact::formula(function.name) {
        return Ok(Box::new(move |case| {
            Truth::of(exact(case, format).map(|x| Rule::Exactly.of(format.round(x))))
        }));
    }
    if let Some(complex) = complex::formula(function.name) {
        return Ok(Box::new(move |case| complex(case, bits)));
    }
    let values = real::formula(subject, bits)
        .with_context(|| format!("the oracle has no formula for `{}`", function.name))?;
    let envelope = envelope::of(function)?;
    let slots = subject.slots().count();
    Ok(Box::new(move |case| {
        let values = values(case);
        let height = envelope.map_or(0.0, |envelope| envelope(case));
        let parts = values.map(|value| rule(subject, &case[..slots], value, height).of(value));
        let above = height > values[0].in_units(0).abs();
        Truth::Parts { parts, scale: DoubleWord::from(if above { height } else { 0.0 }) }
    }))
}

/// Annex F names every true zero, and nearly every result for a zero or infinite argument.
fn rule(subject: Subject, arguments: &[f64], value: DoubleWord, envelope: f64) -> Rule {
    let (name, metric) = (subject.function.name, subject.function.metric);
    let is_standard =
        matches!(metric, ErrorMetric::Value | ErrorMetric::LogGamma) && name != "sinc";
    let infinite = arguments.iter().any(|x| x.is_infinite());
    let named = match name {
        "acos" | "erfc" => infinite,
        "pow" | "powr" if arguments[0] == 1.0 => true,
        _ => infinite || arguments.contains(&0.0),
    };
    match value.is_zero() {
        // An oscillation dies away from both sides.
        true if infinite && !is_standard => Rule::EitherSign,
        true => Rule::Exactly,
        false if named && is_standard => Rule::Exactly,
        false if envelope > 0.0 => Rule::NearAnyZero,
        false => Rule::Near,
    }
}
