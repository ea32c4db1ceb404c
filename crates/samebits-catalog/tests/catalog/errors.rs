//! Mistakes in a call are refused, and named.

use samebits::Device;
use samebits_catalog::{Array, Error, Function, Tier};

fn refusal(name: &str, arguments: &[Array]) -> Error {
    let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
    let device = Device::open("cpu").unwrap();
    Function::named(name).unwrap().evaluate(&device, Tier::Precise, &inputs).unwrap_err()
}

#[test]
fn an_unknown_function() {
    let message = Function::named("sine").unwrap_err().to_string();
    assert!(
        message.starts_with("`sine` is not a function") && message.contains(" exp "),
        "{message}"
    );
    assert_eq!(Function::named("EXP").unwrap().name, "exp");
}

#[test]
fn a_wrong_number_of_arguments_or_outputs() {
    let x = Array::F32(vec![1.0]);
    let message = refusal("pow", std::slice::from_ref(&x)).to_string();
    assert_eq!(message, "`pow` has 2 arguments, but was given 1");

    let (device, mut y) = (Device::open("cpu").unwrap(), x.clone());
    let sincos = Function::named("sincos").unwrap();
    let error = sincos.evaluate_into(&device, Tier::Fast, &[x.input()], &mut [y.output()]);
    assert_eq!(error.unwrap_err().to_string(), "`sincos` has 2 outputs, but was given 1");
}

#[test]
fn a_wrong_dtype() {
    let (single, double) = (|| Array::F32(vec![1.0]), || Array::F64(vec![1.0]));
    for (name, arguments, message) in [
        ("pow", vec![single(), double()], "`pow` needs float32 for `y`, but was given float64"),
        ("pown", vec![double(), double()], "`pown` needs int32 for `n`, but was given float64"),
        ("exp", vec![Array::I32(vec![1])], "`exp` needs float64 for `x`, but was given int32"),
        ("cexp", vec![single()], "`cexp` needs complex64 for `z`, but was given float32"),
    ] {
        assert_eq!(refusal(name, &arguments).to_string(), message);
    }
}

#[test]
fn arrays_of_different_lengths() {
    let error = refusal("pow", &[Array::F64(vec![1.0; 3]), Array::F64(vec![1.0; 2])]);
    assert_eq!(error.to_string(), "kernel `pow` runs over 3 elements, but `y` has 2");
}

#[test]
fn a_missing_tier_is_never_replaced() {
    let device = Device::open("cpu").unwrap();
    let refusal = |name, x: Array| {
        let results = Function::named(name).unwrap().evaluate(&device, Tier::Correct, &[x.input()]);
        results.unwrap_err().to_string()
    };
    assert_eq!(
        refusal("j0", Array::F32(vec![1.0])),
        "`j0` has no `correct` tier in f32; use `precise`"
    );
    assert_eq!(
        refusal("erf", Array::F64(vec![])),
        "`erf` has no `correct` tier in f64; use `precise`, or f32 arguments"
    );
}
