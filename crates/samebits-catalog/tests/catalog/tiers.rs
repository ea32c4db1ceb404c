//! What the tiers promise besides their accuracy.

use crate::machine::devices;
use samebits::{Native, Rough, math};
use samebits_catalog::{Array, Function, Kind, Parameter, Tier};

/// Single-precision numbers across the typical range.
fn typical(parameter: &Parameter) -> Array {
    let [low, high] = parameter.typical.map(|end| end as f32);
    let reals: Vec<_> = (1..=66).map(|k| low + (high - low) * k as f32 / 67.0).collect();
    match parameter.kind {
        Kind::Real => Array::F32(reals.into_iter().step_by(2).collect()),
        Kind::Complex => Array::C32(bytemuck::pod_collect_to_vec(&reals)),
        _ => Array::I32(reals.into_iter().step_by(2).map(|x| x as i32).collect()),
    }
}

#[test]
fn a_cpu_runs_rough_for_native() {
    for function in Function::all() {
        let arguments: Vec<_> = function.parameters.iter().map(typical).collect();
        let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
        for device in devices().iter().filter(|device| device.is_cpu()) {
            let [native, rough] = [Tier::Native, Tier::Rough].map(|tier| {
                let results = function.evaluate(device, tier, &inputs).unwrap();
                results.iter().map(|array| array.bytes().to_vec()).collect::<Vec<_>>()
            });
            assert!(native == rough, "{} on {device}", function.name);
        }
    }
}

/// The catalog does not compile these, but kernels can name them.
#[test]
fn every_device_runs_rough_for_native_f64() {
    let x = [0.3, 1.7, 40.0];
    for device in devices().iter().filter(|device| device.has_f64()) {
        let native = math::exp::<f64, Native>::launch(device, &x).collect().unwrap();
        assert_eq!(native, x.map(math::exp::<f64, Rough>::call), "{device}");
    }
}
