//! Inputs that other libraries get wrong, on every device and at each position of an array.

use crate::machine::devices;
use crate::support::{BOTH, assert_none, case, complaints, cpu, judge, numbers, same, subject};
use samebits::Device;
use samebits_catalog::Precision::{self, Double, Single};
use samebits_catalog::Tier;
use samebits_oracle::{Case, Judge, Measure, sample};

/// Two of the widest vectors, and a partial one.
const LENGTH: usize = 35;

fn capable(precision: Precision) -> Vec<Device> {
    devices().iter().filter(|device| device.has_f64() || precision == Single).cloned().collect()
}

/// Judges `hard` at each position among ordinary inputs, and requires the same bits everywhere.
fn check_everywhere(judge: &Judge, hard: Case) {
    let (subject, devices) = (judge.subject, capable(judge.subject.precision));
    let ordinary = subject.case(&[1.25, 0.75, 2.0, -0.5]);
    let [alone, beside] = [hard, ordinary].map(|case| {
        assert_none(complaints(judge, sample::check(judge, &devices, &[case])));
        move |tier| subject.evaluate(&cpu()[0], tier, &[case]).unwrap()[0]
    });
    for (tier, device) in
        subject.tiers().into_iter().flat_map(|t| devices.iter().map(move |d| (t, d)))
    {
        let (alone, beside) = (alone(tier), beside(tier));
        for position in 0..LENGTH {
            let (mut cases, mut expected) = ([ordinary; LENGTH], [beside; LENGTH]);
            (cases[position], expected[position]) = (hard, alone);
            let found = subject.evaluate(device, tier, &cases).unwrap();
            let agree =
                found.as_flattened().iter().zip(expected.as_flattened()).all(|(&a, &b)| same(a, b));
            assert!(agree, "{tier} {subject}({hard:?}) at {position} on {device} gave {found:?}");
        }
    }
}

/// `right` is the correctly rounded result, from a source other than the judge.
fn check(name: &str, precision: Precision, input: &str, right: &str) {
    let Some(judge) = judge(name, precision) else { return };
    let (subject, hard) = (judge.subject, case(judge.subject, input));
    let truth = judge.truth(&hard).rounded(subject).unwrap();
    for (truth, right) in truth.into_iter().zip(numbers(right)) {
        assert_eq!(truth, subject.format().round(right), "the truth of {subject}({input})");
    }
    check_everywhere(&judge, hard);
}

#[test]
fn sines_of_large_angles() {
    check("sin", Double, "0x1.3a49646a9cc3cp+46", "-0x1.fa18b11094982p-37");
    check("sin", Single, "1e8", "0.93163903");
}

#[test]
fn sinh_where_the_exponential_overflows() {
    check("sinh", Single, "0x1.63a626p+6", "2.0562288e38");
    check("sinh", Double, "-710.25", "-1.4342530302495124e308");
}

#[test]
fn subnormal_arguments() {
    check("log", Double, "1e-310", "-713.8013788281542");
    check("expm1", Double, "5e-324", "5e-324");
}

#[test]
fn powers_of_numbers_near_one_and_of_infinity() {
    check("pow", Double, "0x1.000002c5e2e99p+0 0x1.c9eee35374af6p+31", "0x1.ffffe0bc9e399p+915");
    for precision in BOTH {
        check("pow", precision, "-inf inf", "inf");
    }
}

#[test]
fn tgamma_where_the_result_is_subnormal() {
    check("tgamma", Single, "-35.5", "5.0848e-41");
    check("tgamma", Double, "-171.5", "1.9316265431712e-310");
    for (precision, first, last) in [(Single, 33.0, 43.0), (Double, 169.0, 185.0)] {
        let Some(judge) = judge("tgamma", precision) else { return };
        let x = (0..1000).map(|k| -first - (last - first) * (f64::from(k) + 0.3) / 1000.0);
        let cases: Vec<_> = x.map(|x| judge.subject.case(&[x])).collect();
        assert_none(complaints(&judge, sample::check(&judge, &capable(precision), &cases)));
    }
}

#[test]
fn rough_atan2_has_no_step_across_the_diagonals() {
    for precision in BOTH {
        let Some(judge) = judge("atan2", precision) else { return };
        let (subject, format) = (judge.subject, judge.subject.format());
        // In radians, at the smallest of the angles.
        let bound = match precision {
            Single => Measure::new(subject, Tier::Rough).bound * 1e-5,
            Double => 1.0 / f64::from(1 << 26),
        } * std::f64::consts::FRAC_PI_4;
        for size in [1.0, 3.7, 1e-30, 1e30].map(|size| format.round(size)) {
            for [y, x] in [[size, size], [size, -size], [-size, size], [-size, -size]] {
                let cases = [-1, 0, 1].map(|steps| subject.case(&[format.step(y, steps), x]));
                for device in capable(precision) {
                    let angles = subject.evaluate(&device, Tier::Rough, &cases).unwrap();
                    let steps = [(0, 1), (1, 2), (0, 2)].map(|(a, b)| angles[a][0] - angles[b][0]);
                    assert!(steps.iter().all(|step| step.abs() <= bound), "{steps:?} at {y}, {x}");
                }
            }
        }
        check_everywhere(&judge, subject.case(&[format.step(1.0, 1), 1.0]));
    }
}

#[test]
fn quotients_whose_squares_leave_the_range() {
    check("cdiv", Single, "2e19 0 2e19 0", "1 0");
    check("cdiv", Single, "1e-20 0 1e-20 0", "1 0");
    check("cdiv", Single, "0 0.3 0 0.3", "1 0");
    check("cdiv", Double, "1 0 1e300 1e300", "5e-301 -5e-301");
}

#[test]
fn division_by_zero_and_by_infinity() {
    for precision in BOTH {
        let Some(judge) = judge("cdiv", precision) else { return };
        let cases = ["1 1 0 0", "1 1 inf 0"].map(|input| case(judge.subject, input));
        let found = judge.subject.evaluate(&cpu()[0], Tier::Precise, &cases).unwrap();
        assert!(
            found[0].iter().any(|part| part.is_infinite()) && found[1] == [0.0; 2],
            "{found:?}"
        );
        cases.into_iter().for_each(|case| check_everywhere(&judge, case));
    }
}

#[test]
fn complex_roots_on_the_cut_and_at_the_ends_of_the_range() {
    for precision in BOTH {
        check("csqrt", precision, "-1 -0", "0 -1");
    }
    check("csqrt", Single, "3.4e38 0", "1.8439089e19 0");
    check("csqrt", Single, "0 1.4e-45", "2.646978e-23 2.646978e-23");
}

#[test]
fn a_complex_logarithm_whose_square_overflows() {
    check("clog", Single, "1e20 0", "46.051702 0");
}

/// The right values are mpmath's.
#[test]
fn the_sine_integral_and_a_bessel_function_between_their_series() {
    check("si", Single, "4.869", "1.5758116");
    check("si", Double, "4.869", "1.575811564727006");
    check("jn", Single, "3 678.7", "0.01884924");
    check("jn", Double, "3 678.7", "0.01884953552569607");
}

#[test]
fn a_square_whose_real_part_cancels_exactly() {
    for precision in BOTH {
        let Some(subject) = subject("cpown", precision) else { return };
        let cases = ["-1001.2 -1001.2 2", "0.3 -0.3 6", "0.7 0.7 -2"].map(|z| case(subject, z));
        for device in capable(precision) {
            let powers = subject.evaluate(&device, Tier::Precise, &cases).unwrap();
            assert!(powers.iter().all(|&[re, im]| re == 0.0 && im != 0.0), "{powers:?}");
        }
    }
}

#[test]
fn powers_of_ten_that_the_format_holds_are_exact() {
    for (precision, most) in [(Single, 10), (Double, 22)] {
        let Some(subject) = subject("exp10", precision) else { return };
        let cases: Vec<_> = (0..=most).map(|n| subject.case(&[n.into()])).collect();
        for (n, [power, _]) in
            (0..).zip(subject.evaluate(&cpu()[0], Tier::Precise, &cases).unwrap())
        {
            assert_eq!(power, 10u128.pow(n) as f64);
        }
    }
}

/// One lane takes dozens of steps, and the others none.
#[test]
fn remainders_of_the_largest_quotients() {
    check("fmod", Single, "0x1.fffffep127 0x1.6p-146", "1.401298464324817e-44");
    check("remainder", Double, "0x1.fffffffffffffp1023 0x1.6p-1071", "2e-323");
}
