//! Judges, devices and notation for the tests.

use crate::machine::skipped;
use samebits::Device;
use samebits_catalog::{Function, Precision};
use samebits_oracle::sample::Finding;
use samebits_oracle::{Case, Judge, Subject, require_mpfr};
use std::sync::LazyLock;

pub const BOTH: [Precision; 2] = [Precision::Single, Precision::Double];

/// The fastest CPU device, alone in a list.
pub fn cpu() -> [Device; 1] {
    [Device::open("cpu").unwrap()]
}

pub fn has_mpfr() -> bool {
    static PRESENT: LazyLock<bool> = LazyLock::new(|| {
        let Err(error) = require_mpfr() else { return true };
        assert!(std::env::var_os("SAMEBITS_TEST_REQUIRE_MPFR").is_none(), "{error}");
        skipped(&format!("the accuracy of the math functions: {error}"));
        false
    });
    *PRESENT
}

/// `None` if `SAMEBITS_ONLY` has left the function out of this build.
pub fn subject(name: &str, precision: Precision) -> Option<Subject> {
    match Function::named(name) {
        Ok(function) => Some(Subject { function, precision }),
        Err(_) if option_env!("SAMEBITS_ONLY").is_some() => None,
        Err(error) => panic!("{error}"),
    }
}

/// `None` also if MPFR is missing.
pub fn judge(name: &str, precision: Precision) -> Option<Judge> {
    subject(name, precision).filter(|_| has_mpfr()).map(|subject| Judge::new(subject).unwrap())
}

/// One for each function and precision.
pub fn judges() -> impl Iterator<Item = Judge> {
    let subjects = Function::all().flat_map(Subject::both);
    subjects.filter(|_| has_mpfr()).map(|subject| Judge::new(subject).unwrap())
}

pub fn complaints(judge: &Judge, findings: anyhow::Result<Vec<Finding>>) -> Vec<String> {
    findings.unwrap().iter().flat_map(|finding| finding.complaints(judge)).collect()
}

/// Fails with all of them, so that one fault does not hide the next.
#[track_caller]
pub fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints: Vec<_> = complaints.into_iter().collect();
    assert!(complaints.is_empty(), "\n{}\n", complaints.join("\n"));
}

/// A decimal, C's hexadecimal notation, or a name that published vectors use.
pub fn number(word: &str) -> f64 {
    let magnitude = match word.trim_start_matches(['+', '-']) {
        "plus_infty" => f64::INFINITY,
        "minus_infty" => return f64::NEG_INFINITY,
        "snan" => f64::from_bits(0x7ff4 << 48),
        "pi" => std::f64::consts::PI,
        "pi/2" => std::f64::consts::FRAC_PI_2,
        "pi/4" => std::f64::consts::FRAC_PI_4,
        "3pi/4" => 3.0 * std::f64::consts::FRAC_PI_4,
        text => match text.strip_prefix("0x") {
            Some(digits) => hexadecimal(digits),
            None => text.parse().unwrap_or_else(|_| panic!("`{word}` is not a number")),
        },
    };
    if word.starts_with('-') { -magnitude } else { magnitude }
}

fn hexadecimal(text: &str) -> f64 {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).unwrap() as f64;
    let exponent = exponent.parse::<i32>().unwrap() - 4 * fraction.len() as i32;
    let two_to = |power: i32| f64::from_bits(((power + 1023) as u64) << 52);
    digits * two_to(exponent / 2) * two_to(exponent - exponent / 2)
}

/// Numbers that are separated by spaces or commas.
pub fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', ',', '\t']).filter(|word| !word.is_empty()).map(number).collect()
}

pub fn case(subject: Subject, text: &str) -> Case {
    assert_eq!(numbers(text).len(), subject.slots().count(), "{subject}({text})");
    subject.case(&numbers(text))
}

/// Equal with the same sign, or both NaN.
pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}
