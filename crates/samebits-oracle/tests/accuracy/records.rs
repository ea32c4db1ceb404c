//! The file of the sweeps' results.

use crate::support::{assert_none, cpu, judge};
use samebits_catalog::{Precision, Tier};
use samebits_oracle::record::{self, Record};
use std::path::Path;

/// So a function that has changed since its sweep most likely fails here.
#[test]
fn the_recorded_worst_inputs_have_their_recorded_errors_and_are_within_the_bounds() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(record::FILE);
    let mut complaints = Vec::new();
    for record in record::read(&path).unwrap().iter().filter(|r| r.tier != Tier::Native) {
        let Some(judge) = judge(&record.function, record.precision) else { continue };
        let (subject, tier) = (judge.subject, record.tier);
        let case = subject.parse(&record.input).unwrap();
        let worst = judge.judge(tier, case, subject.evaluate(&cpu()[0], tier, &[case]).unwrap()[0]);
        complaints.extend(judge.complaint(tier, &worst));
        if (worst.error - record.error).abs() > 1e-5 {
            let (now, then) = (worst.error, record.error);
            complaints
                .push(format!("{tier} {subject} is off by {now}, not {then}: sweep it again"));
        }
    }
    assert_none(complaints);
}

fn record(function: &str, tier: Tier, error: f64) -> Record {
    let is_native = tier == Tier::Native;
    Record {
        function: function.into(),
        precision: Precision::Single,
        tier,
        error,
        input: "-0.0, 1e-45".into(),
        inputs: 1 << 32,
        devices: "cpu:avx2, cuda:0".into(),
        absolute: is_native.then_some(0.25),
        oddities: if is_native { "inf gives NaN".into() } else { String::new() },
    }
}

#[test]
fn a_new_sweep_replaces_only_its_own_records() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("records.tsv");
    let (native, other) =
        (record("pow", Tier::Native, 9.0), record("atan2", Tier::Fast, f64::INFINITY));
    let old = [record("pow", Tier::Precise, 0.5), record("pow", Tier::Fast, 2.0)];
    record::merge(&path, &[&old[..], &[native.clone(), other.clone()]].concat()).unwrap();
    let new = record("pow", Tier::Precise, 0.75);
    record::merge(&path, std::slice::from_ref(&new)).unwrap();
    assert_eq!(record::read(&path).unwrap(), [other, new, native]);
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("records.tsv");
    std::fs::write(&path, "pow\tf32\tprecise\n").unwrap();
    let error = format!("{:#}", record::merge(&path, &[]).unwrap_err());
    assert!(error.starts_with("line 1 of ") && error.ends_with("it has only 3 fields"), "{error}");
}
