//! Checks that an OpenCL driver computes what it claims to, before anything is trusted to it.

use crate::{Backend, Device, Float, Real, Result, kernel};

const OPERATIONS: [&str; 6] = [
    "a product added without fusing",
    "a fused multiply-add",
    "a product",
    "a division",
    "a square root",
    "a sum in the order written",
];

#[kernel]
fn probe<T: Float, B: Backend>([a, b, c]: [Real<T, B>; 3]) -> [Real<T, B>; 6] {
    [a * b + c, a.mul_add(b, c), a * b, a / b, a.sqrt(), (a + b) - b]
}

/// The first operation that `device` gets wrong, if any.
pub(super) fn first_fault(device: &Device) -> Result<Option<String>> {
    let fault = fault_in::<f32>(device, f32::MIN_POSITIVE.into())?;
    match fault.is_none() && device.has_f64() {
        true => fault_in::<f64>(device, f64::MIN_POSITIVE),
        false => Ok(fault),
    }
}

/// Operands near `scale`. With the smallest normal number, some operands and results are subnormal.
#[kernel]
fn operands<T: Float, B: Backend>(step: Real<T, B>, scale: Real<T, B>) -> [Real<T, B>; 3] {
    let (a, b) = ((1.0 + step * 0.013) * scale * 0.7, 0.3 + step * 0.0071);
    // Cancelling the rounded product leaves zero unless the product was fused.
    [a, b, -(a * b)]
}

fn fault_in<T: Float>(device: &Device, smallest_normal: f64) -> Result<Option<String>> {
    let cases: Vec<[T; 3]> = [1.0, smallest_normal]
        .into_iter()
        .flat_map(|scale| (0..128).map(move |step| (f64::from(step), scale)))
        .map(|(step, scale)| operands::<T>::call(T::nearest(step), T::nearest(scale)))
        .collect();
    let found = probe::<T>::launch(device, &cases).collect()?;
    Ok(cases.iter().zip(found).find_map(|(&case, found)| {
        let expected = probe::<T>::call(case);
        let same = |k: usize| bytemuck::bytes_of(&expected[k]) == bytemuck::bytes_of(&found[k]);
        let wrong = (0..OPERATIONS.len()).find(|&k| !same(k))?;
        Some(format!(
            "{} failed the self-test: {} of {case:?} in {} gave {:?}, not {:?}",
            device.description(),
            OPERATIONS[wrong],
            std::any::type_name::<T>(),
            found[wrong],
            expected[wrong],
        ))
    }))
}
