//! Measures the native tier, which has no bound, on a GPU.

use crate::double_word::scaled;
use crate::inputs::Inputs;
use crate::{Case, Found, Judge, Subject, Worst};
use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use samebits::Device;
use samebits_catalog::Tier;

/// How a GPU's own instructions did over a function's typical range.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The largest error of any part, in ULP of that part.
    pub ulps: Worst,
    /// The largest absolute error of any part.
    pub absolute: f64,
    /// The special inputs at which the rough tier would have to do better, in words.
    pub oddities: Vec<String>,
}

/// Whether the function has a native body of its own in this precision.
pub fn applies(subject: Subject) -> bool {
    subject.function.has_body(Tier::Native, subject.precision)
}

/// Draws `count` inputs from the typical range.
pub fn survey(judge: &Judge, device: &Device, count: usize) -> Result<Survey> {
    let (subject, format) = (judge.subject, judge.subject.format());
    let (inputs, mut rng) = (Inputs::new(subject)?, Rng::with_seed(0));
    let cases: Vec<_> = (0..count).map(|_| inputs.typical(&mut rng)).collect();
    let results = subject.evaluate(device, Tier::Native, &cases)?;
    let errors = |(&case, found): (&Case, Found)| {
        let (mut error, mut absolute) = (0.0, 0.0);
        for (value, found) in judge.truth(&case).values().zip(found) {
            let place = format.last_place(value.exponent());
            let distance = if found.is_nan() { f64::INFINITY } else { value.distance(found, 0) };
            (error, absolute) = (scaled(distance, -place).max(error), distance.max(absolute));
        }
        (Worst { error, case, found }, absolute)
    };
    let larger = |a: (Worst, f64), b: (Worst, f64)| (a.0.or(b.0), a.1.max(b.1));
    let (ulps, absolute) =
        cases.par_iter().zip(results).map(errors).reduce(Default::default, larger);
    Ok(Survey { ulps, absolute, oddities: oddities(judge, device)? })
}

/// Tries zeros, a subnormal number, infinities and NaN as the first argument, and 2 as any other.
fn oddities(judge: &Judge, device: &Device) -> Result<Vec<String>> {
    let subject = judge.subject;
    let subnormal = subject.format().least_normal() / 4.0;
    let cases = [0.0, -0.0, subnormal, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let cases = cases.map(|x| subject.case(&[x, 2.0]));
    let results = subject.evaluate(device, Tier::Native, &cases)?;
    let odd = cases.iter().zip(results).filter_map(|(case, found)| {
        let broken = judge.complaint(Tier::Rough, &judge.judge(Tier::Rough, *case, found));
        broken.map(|_| format!("{} gives {}", subject.show(case), subject.show_found(&found)))
    });
    Ok(odd.collect())
}
