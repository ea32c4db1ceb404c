//! A function's true values together with its bounds.

use crate::truth::{self, Formula};
use crate::{Case, Found, Measure, Subject, Truth, require_mpfr};
use anyhow::Result;
use samebits_catalog::Tier;

/// Judges the results of one function in one precision.
pub struct Judge {
    /// What is judged.
    pub subject: Subject,
    /// The tiers that a sweep takes. At first they are all of [`Subject::tiers`].
    pub tiers: Vec<Tier>,
    formula: Formula,
}

/// The largest error among some inputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// In the unit of the tier's [`Measure`].
    pub error: f64,
    /// The input.
    pub case: Case,
    /// What the function gave for it.
    pub found: Found,
}

impl Worst {
    /// The one with the larger error, or this one if they are equal.
    pub fn or(self, other: Self) -> Self {
        if other.error > self.error { other } else { self }
    }
}

impl Judge {
    /// Fails if MPFR is missing, or nothing here can compute the function.
    pub fn new(subject: Subject) -> Result<Self> {
        require_mpfr()?;
        Ok(Self { subject, tiers: subject.tiers(), formula: truth::formula(subject)? })
    }

    /// What the function should give.
    pub fn truth(&self, case: &Case) -> Truth {
        (self.formula)(case)
    }

    /// Measures one result.
    pub fn judge(&self, tier: Tier, case: Case, found: Found) -> Worst {
        let error = Measure::new(self.subject, tier).error(&case, &self.truth(&case), &found);
        Worst { error, case, found }
    }

    /// What went wrong, if the error exceeds the tier's bound.
    pub fn complaint(&self, tier: Tier, &Worst { error, case, found }: &Worst) -> Option<String> {
        let (subject, measure) = (self.subject, Measure::new(self.subject, tier));
        (error > measure.bound).then(|| {
            format!(
                "{tier} {subject}({}) gave {}, not {}: an error of {}, against a bound of {}",
                subject.show(&case),
                subject.show_found(&found),
                self.truth(&case).show(subject),
                measure.show(format_args!("{:?}", error as f32)),
                measure.show(measure.bound),
            )
        })
    }
}
