//! Every CUDA and OpenCL device gives the committed bits, and needs no `f64` for `f32` functions.
//!
//! One test has both jobs, so that each kernel is compiled once. It has a program to itself because
//! it sets an environment variable.

use num_complex::Complex32;
use rayon::prelude::*;
use samebits::Device;
use samebits_catalog::verify::{Hashes, verify};
use samebits_catalog::{Array, Function, Kind, Parameter, Precision, Tier};
use std::io::Write;
use std::path::PathBuf;

/// Enough for whole blocks of threads, since PoCL compiles again for each size of block.
const LEN: usize = 1024;

fn run_in_single_precision(device: &Device, function: &Function) {
    let one = |parameter: &Parameter| match parameter.kind {
        Kind::Real => Array::F32(vec![1.0; LEN]),
        Kind::Complex => Array::C32(vec![Complex32::ONE; LEN]),
        _ => Array::I32(vec![1; LEN]),
    };
    let arguments: Vec<_> = function.parameters.iter().map(one).collect();
    let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
    for tier in [Tier::Precise, Tier::Fast, Tier::Rough, Tier::Native] {
        function.evaluate(device, tier, &inputs).unwrap();
    }
}

#[test]
fn every_gpu_gives_the_committed_bits_and_single_precision_uses_no_f64() {
    let dump = tempfile::tempdir().unwrap();
    // SAFETY: this is the program's only test, and it has started no thread yet.
    unsafe { std::env::set_var("SAMEBITS_DUMP", dump.path()) };
    let programs = || std::fs::read_dir(&dump).unwrap().map(|entry| entry.unwrap().path());
    let functions: Vec<_> = Function::all().collect();
    let checks = functions
        .iter()
        .flat_map(|f| {
            [Precision::Single, Precision::Double]
                .map(|p| 3 + usize::from(f.has_body(Tier::Correct, p)))
        })
        .sum::<usize>();

    // A missing driver is listed too. Other tests fail if a required device is among those.
    for info in samebits::devices().iter().filter(|info| !info.name.starts_with("cpu")) {
        if !info.usable {
            // The test harness would capture `eprintln!`.
            writeln!(std::io::stderr(), "skipped: {}: {}", info.name, info.detail).unwrap();
            continue;
        }
        let device = Device::open(&info.name).unwrap();
        programs().for_each(|path| std::fs::remove_file(path).unwrap());
        functions.par_iter().for_each(|function| run_in_single_precision(&device, function));
        assert!(programs().count() >= functions.len());
        let wide = |path: &PathBuf| std::fs::read_to_string(path).unwrap().contains("cl_khr_fp64");
        let with_f64: Vec<_> = programs().filter(wide).collect();
        assert!(with_f64.is_empty(), "these use f64: {with_f64:#?}");

        let summary = verify(&device, &functions, &Hashes::committed(), || {});
        let summary = summary.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(summary.passed + summary.skipped, checks);
        assert_eq!(summary.skipped == 0, device.has_f64());
    }
}
