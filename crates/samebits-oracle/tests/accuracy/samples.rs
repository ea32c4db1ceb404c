//! A seeded sample of both sweeps, for every function, precision and tier.

use crate::support::{assert_none, complaints, cpu, has_mpfr, judges};
use samebits_oracle::strided::{self, Stride};
use samebits_oracle::{Format, closest_to_right_angles, sample};

#[test]
fn random_and_adversarial_inputs_are_within_the_bounds() {
    assert_none(
        judges().flat_map(|judge| complaints(&judge, sample::sweep(&judge, &cpu(), 20_000, 1))),
    );
}

#[test]
fn an_even_share_of_all_f32_inputs_is_within_the_bounds() {
    let unary = judges().filter(|judge| strided::applies(judge.subject));
    let stride = Stride::thinned(12);
    assert_none(unary.flat_map(|judge| complaints(&judge, strided::sweep(&judge, &cpu(), stride))));
}

#[test]
fn the_hardest_angles_to_reduce_are_within_the_bounds() {
    let names = ["sin", "cos", "sincos", "tan", "cis", "sinc"];
    let periodic = judges().filter(|judge| names.contains(&judge.subject.function.name));
    assert_none(periodic.flat_map(|judge| {
        let angles = closest_to_right_angles(judge.subject.format()).iter();
        let cases: Vec<_> = angles.map(|&x| judge.subject.case(&[x])).collect();
        complaints(&judge, sample::check(&judge, &cpu(), &cases))
    }));
}

#[test]
fn the_hardest_angles_include_the_known_worst_case() {
    if has_mpfr() {
        let worst = crate::support::number("0x16ac5b262ca1ffp797");
        assert!(closest_to_right_angles(Format::DOUBLE).contains(&worst));
    }
}
