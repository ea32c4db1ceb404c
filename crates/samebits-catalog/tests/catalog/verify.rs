//! Every CPU level gives the committed bits, and a fault in the hashes is named.

use crate::machine::devices;
use samebits::Device;
use samebits_catalog::verify::{Algorithm, Error, Hashes, verify, verify_algorithm};
use samebits_catalog::{Function, Precision, Tier};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[test]
fn every_cpu_level_gives_the_committed_bits() {
    let functions: Vec<_> = Function::all().collect();
    let checks = functions
        .iter()
        .flat_map(|f| {
            [Precision::Single, Precision::Double]
                .map(|p| 3 + usize::from(f.has_body(Tier::Correct, p)))
        })
        .sum::<usize>();
    for device in devices().iter().filter(|device| device.is_cpu()) {
        let done = AtomicUsize::new(0);
        let progress = || _ = done.fetch_add(1, Relaxed);
        let summary = verify(device, &functions, &Hashes::committed(), progress);
        let summary = summary.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!((summary.passed, summary.skipped), (checks, 0));
        assert_eq!(done.into_inner(), functions.len());
    }
}

/// Verifies `exp` and `log` against their own hashes, after an edit to the words of each line.
fn with_edited(edit: impl Fn(&mut Vec<&str>)) -> Error {
    let (device, mut hashes) = (Device::open("cpu").unwrap(), Hashes::default());
    let functions = ["exp", "log"].map(|name| Function::named(name).unwrap());
    functions.iter().for_each(|function| hashes.record(&device, function).unwrap());
    let line = |line: &str| {
        let mut words = line.split_whitespace().collect();
        edit(&mut words);
        words.join(" ") + "\n"
    };
    let edited: String = hashes.to_string().lines().map(line).collect();
    edited.parse().and_then(|hashes| verify(&device, &functions, &hashes, || {})).unwrap_err()
}

#[test]
fn the_first_wrong_hash_is_named() {
    let error = with_edited(|words| match words[..2] {
        ["exp", "f64"] => words[3] = "0",
        ["log", "f32"] => words[2] = "0",
        _ => {}
    });
    let Error::Differs { first, count: 2 } = &error else { panic!("{error}") };
    assert_eq!(
        (first.function, first.tier, first.precision),
        ("exp", Tier::Fast, Precision::Double)
    );
    assert!(first.example.is_none() && error.to_string().contains("first in exp, fast, f64"));
}

#[test]
fn a_missing_or_malformed_hash_is_a_failure() {
    let missing =
        with_edited(|words| words.truncate(if words[..2] == ["log", "f64"] { 0 } else { 6 }));
    assert_eq!(missing.to_string(), "there is no reference hash for log in f64");
    let malformed = with_edited(|words| words.truncate(2));
    assert_eq!(malformed.to_string(), "`exp f32` is not a function, a precision and its hashes");
}

#[test]
fn every_device_gives_the_algorithms_committed_bits() {
    for (device, algorithm) in devices().iter().flat_map(|d| Algorithm::all().map(move |a| (d, a)))
    {
        let skipped = verify_algorithm(device, algorithm, &Hashes::committed());
        assert_eq!(skipped.unwrap_or_else(|error| panic!("{error}")) == 0, device.has_f64());
    }
}

#[test]
fn an_algorithm_that_differs_is_named() {
    let (device, hashes) = (Device::open("cpu").unwrap(), "sum f32 0".parse().unwrap());
    let error = verify_algorithm(&device, Algorithm::all().next().unwrap(), &hashes).unwrap_err();
    assert!(error.to_string().ends_with("differs from the reference bits in sum, f32"), "{error}");
}
