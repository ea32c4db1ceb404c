//! Judges random and adversarial inputs by MPFR, and compares devices on them.

use crate::inputs::{Inputs, specials};
use crate::subject::{first_difference, found_at};
use crate::{Case, Judge, Measure, Subject, Worst, rounding};
use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use samebits::Device;
use samebits_catalog::{Array, Tier};

/// The most inputs in one launch.
const BATCH: usize = 1 << 20;
/// The fewest batches, each of which climbs from the worst inputs of those before.
const ROUNDS: usize = 4;
/// The inputs that are drawn from one seed.
const BLOCK: usize = 256;

/// What a sweep found for one tier.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The tier.
    pub tier: Tier,
    /// The largest error on the first device.
    pub worst: Worst,
    /// The first input at which another device gave other bits, in words.
    pub difference: Option<String>,
}

impl Finding {
    /// Adds what was found on other inputs.
    pub fn add(&mut self, other: Self) {
        self.worst = self.worst.or(other.worst);
        self.difference = self.difference.take().or(other.difference);
    }

    /// Everything that is wrong, in words.
    pub fn complaints(&self, judge: &Judge) -> impl Iterator<Item = String> + use<> {
        judge.complaint(self.tier, &self.worst).into_iter().chain(self.difference.clone())
    }
}

/// Judges all combinations of special values, and `count` drawn inputs. The result depends on the
/// seed, but not on the number of threads.
pub fn sweep(judge: &Judge, devices: &[Device], count: usize, seed: u64) -> Result<Vec<Finding>> {
    let inputs = Inputs::new(judge.subject)?;
    let mut findings = check(judge, devices, &specials(judge.subject))?;
    let (mut seeds, batch) = (Rng::with_seed(seed), count.div_ceil(ROUNDS).clamp(1, BATCH));
    for start in (0..count).step_by(batch) {
        let mut cases = vec![Case::default(); batch.min(count - start)];
        let rngs: Vec<_> = cases.chunks(BLOCK).map(|_| seeds.fork()).collect();
        cases.par_chunks_mut(BLOCK).zip(rngs).for_each(|(cases, mut rng)| {
            cases.fill_with(|| match findings.get(rng.usize(..32)) {
                Some(finding) if start > 0 => inputs.near(&finding.worst.case, &mut rng),
                _ if judge.tiers.contains(&Tier::Correct) && rng.u8(..8) == 0 => {
                    inputs.near_tie(&mut rng)
                }
                _ => inputs.draw(&mut rng),
            });
        });
        let more = check(judge, devices, &cases)?;
        findings.iter_mut().zip(more).for_each(|(finding, more)| finding.add(more));
    }
    Ok(findings)
}

/// Judges the first device on these cases, and requires the same bits of the others.
pub fn check(judge: &Judge, devices: &[Device], cases: &[Case]) -> Result<Vec<Finding>> {
    let subject = judge.subject;
    let (tiers, arguments) = (&judge.tiers, subject.arguments(cases));
    let results = tiers.iter().map(|&tier| subject.run(&devices[0], tier, &arguments));
    let results = results.collect::<Result<Vec<_>>>()?;
    let compare = |(&tier, ours): (&Tier, &Vec<Array>)| {
        difference(subject, tier, devices, &arguments, ours, |index| cases[index])
    };
    let (differences, worst) = rayon::join(
        || tiers.iter().zip(&results).map(compare).collect::<Result<Vec<_>>>(),
        || largest_errors(judge, cases, &results),
    );
    let findings = tiers.iter().zip(worst).zip(differences?);
    Ok(findings.map(|((&tier, worst), difference)| Finding { tier, worst, difference }).collect())
}

fn largest_errors(judge: &Judge, cases: &[Case], results: &[Vec<Array>]) -> [Worst; 4] {
    let measures: Vec<_> =
        judge.tiers.iter().map(|&tier| Measure::new(judge.subject, tier)).collect();
    let errors = cases.par_iter().enumerate().with_max_len(BLOCK).map(|(index, &case)| {
        if judge.tiers == [Tier::Correct]
            && let Some(reference) = rounding::binary_reference(judge.subject, &case)
            && rounding::confirms(reference, found_at(&results[0], index)[0] as f32)
        {
            return Default::default();
        }
        let (truth, mut errors) = (judge.truth(&case), [Worst::default(); 4]);
        for ((worst, measure), results) in errors.iter_mut().zip(&measures).zip(results) {
            let found = found_at(results, index);
            *worst = Worst { error: measure.error(&case, &truth, &found), case, found };
        }
        errors
    });
    errors.reduce(Default::default, |a, b| std::array::from_fn(|k| a[k].or(b[k])))
}

/// Describes the first input at which another device does not give `ours`, the first one's results.
pub(crate) fn difference(
    subject: Subject,
    tier: Tier,
    devices: &[Device],
    arguments: &[Array],
    ours: &[Array],
    case: impl Fn(usize) -> Case,
) -> Result<Option<String>> {
    for device in &devices[1..] {
        let theirs = subject.run(device, tier, arguments)?;
        if let Some(index) = first_difference(ours, &theirs) {
            let [ours, theirs] =
                [ours, &theirs].map(|all| subject.show_found(&found_at(all, index)));
            let (input, first, other) =
                (subject.show(&case(index)), devices[0].name(), device.name());
            return Ok(Some(format!(
                "{tier} {subject}({input}) gave {ours} on {first}, but other bits on {other}: {theirs}"
            )));
        }
    }
    Ok(None)
}
