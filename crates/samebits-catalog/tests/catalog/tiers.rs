//! What the tiers promise besides their accuracy.

use crate::machine::devices;
use samebits_catalog::{Array, Dtype, Function, Parameter, Precision, Tier};

/// Numbers across the typical range.
fn typical(parameter: &Parameter, precision: Precision) -> Array {
    let [low, high] = parameter.typical.map(f64::from);
    let reals = (1..=66).map(|k| low + (high - low) * f64::from(k) / 67.0);
    let (singles, doubles): (Vec<_>, Vec<_>) = reals.clone().map(|x| (x as f32, x)).unzip();
    match parameter.kind.dtype(precision) {
        Dtype::F32 => Array::F32(singles.into_iter().step_by(2).collect()),
        Dtype::F64 => Array::F64(doubles.into_iter().step_by(2).collect()),
        Dtype::C32 => Array::C32(bytemuck::pod_collect_to_vec(&singles)),
        Dtype::C64 => Array::C64(bytemuck::pod_collect_to_vec(&doubles)),
        Dtype::I32 => Array::I32(reals.step_by(2).map(|x| x as i32).collect()),
    }
}

#[test]
fn a_cpu_runs_rough_for_native() {
    for function in Function::all() {
        for precision in [Precision::Single, Precision::Double] {
            let arguments: Vec<_> =
                function.parameters.iter().map(|p| typical(p, precision)).collect();
            let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
            for device in devices().iter().filter(|device| device.is_cpu()) {
                let [native, rough] = [Tier::Native, Tier::Rough].map(|tier| {
                    let results = function.evaluate(device, tier, &inputs).unwrap();
                    results.iter().map(|array| array.bytes().to_vec()).collect::<Vec<_>>()
                });
                assert!(native == rough, "{} in {precision} on {device}", function.name);
            }
        }
    }
}
