//! The judge itself: it must pass what is right, and catch what is wrong.

use crate::support::{BOTH, case, cpu, judge, judges, numbers};
use samebits::Device;
use samebits_catalog::Precision::{self, Double, Single};
use samebits_catalog::Tier::{self, Correct, Fast, Precise, Rough};
use samebits_oracle::strided::{self, Stride};
use samebits_oracle::{Measure, sample};

const WRONG: f64 = f64::INFINITY;

#[track_caller]
fn assert_error(name: &str, precision: Precision, tier: Tier, row: &str, expected: f64) {
    let Some(judge) = judge(name, precision) else { return };
    let (input, results) = row.split_once('>').unwrap();
    let mut found = [0.0; 2];
    found
        .iter_mut()
        .zip(numbers(results))
        .for_each(|(part, y)| *part = judge.subject.format().round(y));
    let worst = judge.judge(tier, case(judge.subject, input), found);
    let error = worst.error;
    assert!(
        error == expected || (error - expected).abs() < 1e-3,
        "{name}: {row} is off by {error}"
    );
    let bound = Measure::new(judge.subject, tier).bound;
    assert_eq!(judge.complaint(tier, &worst).is_some(), error > bound);
}

#[test]
fn the_correct_tier_is_allowed_only_the_nearest_number_and_the_even_one_at_a_tie() {
    assert_error("pow", Single, Correct, "4097 2 > 16785408", 0.5);
    assert_error("pow", Single, Correct, "4097 2 > 16785410", WRONG);
    assert_error("exp2", Single, Correct, "-150 > 0x1p-149", WRONG);
    // The sine's first 53 bits are those of a tie.
    assert_error("sincos", Single, Correct, "27897511000000 > -0.99405044 0.10892096", 0.5);
    // This is 1 + 2^-53 + 2^-107.
    assert_error("exp", Double, Correct, "0x1p-53 > 0x1.0000000000001p0", 0.5);
    assert_error("exp", Double, Correct, "0x1p-53 > 1", WRONG);
}

#[test]
fn every_function_fails_if_its_results_are_moved_past_the_bound() {
    for judge in judges() {
        let (subject, format) = (judge.subject, judge.subject.format());
        let case = match subject.function.name {
            "cpown" => subject.case(&[0.6, 0.3, 1.0]),
            "acosh" => subject.case(&[1.6]),
            _ => subject.case(&[2.0, 1.0, 1.0, 3.0].map(|x| x * 0.3)),
        };
        let right = judge.truth(&case).rounded(subject).unwrap();
        for tier in subject.tiers() {
            let steps = match tier {
                Rough => 4 << (format.digits - if format.digits == 24 { 14 } else { 26 }),
                _ => 2 * Measure::new(subject, tier).bound as i64 + 2,
            };
            assert_eq!(judge.complaint(tier, &judge.judge(tier, case, right)), None);
            for wrong in [right.map(|y| format.step(y, steps)), [f64::NAN; 2]] {
                let complaint = judge.complaint(tier, &judge.judge(tier, case, wrong));
                assert!(
                    complaint.is_some(),
                    "{tier} {subject} passed with {wrong:?} for {right:?}"
                );
            }
        }
    }
}

#[test]
fn a_ulp_is_that_of_the_true_value() {
    assert_error("exp2", Single, Precise, "1 > 0x1.000004p1", 2.0);
    assert_error("exp2", Double, Precise, "1 > 0x1.fffffffffffffp0", 0.5);
    assert_error("cos", Double, Precise, "1e-300 > 0x1.0000000000001p0", 2.0);
    assert_error("exp2", Double, Precise, "-1073 > 0x5p-1074", 3.0);
    assert_error("exp2", Single, Precise, "-150 > 0", 0.5);
    assert_error("exp", Double, Precise, "-1e300 > 0x1p-1074", 1.0);
}

#[test]
fn an_infinity_stands_for_all_that_overflows() {
    assert_error("exp2", Single, Precise, "128 > inf", 0.0);
    assert_error("exp", Double, Precise, "1e300 > inf", 0.0);
    assert_error("exp2", Single, Precise, "129 > 0x1.fffffep127", 4_194_304.25);
    assert_error("pow", Double, Precise, "0x1.ffffffffffffdp1023 1 > inf", 3.0);
    assert_error("pow", Single, Precise, "2 128 > -inf", 16_777_216.0);
}

#[test]
fn special_values_must_be_exact_even_in_the_rough_tier() {
    for precision in BOTH {
        let wrong = |name, row| assert_error(name, precision, Rough, row, WRONG);
        wrong("sin", "-0 > 0");
        wrong("sin", "inf > 0");
        wrong("exp", "-1e4 > -0");
        wrong("exp", "0 > 1.0000002");
        wrong("log", "1 > 1e-45");
        wrong("log", "0 > -3.4e38");
        wrong("atan2", "0 -1 > 3.141592");
        wrong("pow", "1 3 > 0.9999999");
        wrong("fmin", "0 -0 > 0");
    }
}

#[test]
fn the_rough_tier_is_relative_down_to_the_smallest_normal_number() {
    assert_error("exp2", Single, Rough, "3 > 0x1.0008p3", 2.0);
    assert_error("exp2", Double, Rough, "3 > 0x1.0000002p3", 0.5);
    assert_error("exp2", Single, Rough, "-139 > 0", 2.0);
    assert_error("atan2", Single, Rough, "1 -1 > 2.35623455", 4.006);
    assert_error("atan2", Single, Rough, "0x1p-40 1 > 0x1.0004p-40", 6.1035);
}

#[test]
fn envelopes_apply_only_where_a_function_oscillates() {
    // At the first zero the amplitude is just over 1/2.
    assert_error("j0", Double, Precise, "2.404825557695773 > 0x1p-50", 8.55);
    assert_error("j1", Single, Precise, "0x1p-40 > 0x1.00001p-41", 16.0);
    assert_error("lgamma", Double, Precise, "-2.4570247382208006 > 0", 0.253);
    assert_error("lgamma", Single, Precise, "0x1.000002p0 > -6.88096e-08", 19.756);
}

#[test]
fn complex_results_are_judged_by_parts_only_in_the_precise_tier() {
    let small_part_doubled = "1 0x1p-30 1 0 > 1 0x1p-29";
    assert_error("cmul", Single, Precise, small_part_doubled, 8_388_608.0);
    assert_error("cmul", Single, Fast, small_part_doubled, 1.0 / 128.0);
    assert_error("cdiv", Single, Fast, "1 0 1 0 > 0x1.000006p0 0x1p-21", 5.0);
    assert_error("cpown", Single, Precise, "1 0 -10 > 1 0x5p-22", 1.0);
    assert_error("cpown", Single, Precise, "3 4 0 > 1 1e-40", WRONG);
    assert_error("csqrt", Double, Precise, "4 -0 > 2 0", WRONG);
    for (tier, error) in [(Precise, WRONG), (Fast, 0.0)] {
        assert_error("cdiv", Double, tier, "1 1 0 0 > nan nan", error);
        assert_error("cmul", Double, tier, "1e300 1e300 1e300 1e300 > nan inf", error);
    }
    assert_error("cdiv", Double, Fast, "1e300 1e300 1e300 1e300 > nan nan", WRONG);
}

/// The quick loop must find the error that MPFR finds when it is given every input.
#[test]
fn the_strided_sweep_finds_the_largest_error() {
    let stride = Stride::thinned(16);
    for name in ["sincos", "exp", "lgamma", "j1", "phasor"] {
        let Some(judge) = judge(name, Single) else { continue };
        let cases: Vec<_> = stride.values().map(|x| judge.subject.case(&[x.into()])).collect();
        let slow = sample::check(&judge, &cpu(), &cases).unwrap();
        for (quick, slow) in strided::sweep(&judge, &cpu(), stride).unwrap().iter().zip(slow) {
            let close = (quick.worst.error - slow.worst.error).abs() < 1e-3;
            assert!(close || slow.worst.error <= 0.5, "{name}: {quick:?} and {slow:?}");
        }
    }
}

#[test]
fn the_hash_in_a_kernel_is_the_hash_on_the_host() {
    let devices = [cpu()[0].clone(), Device::open("cpu:scalar").unwrap()];
    for name in ["sincos", "phasor", "isnan"] {
        let Some(judge) = judge(name, Single) else { continue };
        for finding in strided::sweep(&judge, &devices, Stride::thinned(16)).unwrap() {
            assert_eq!(finding.difference, None);
        }
    }
}
