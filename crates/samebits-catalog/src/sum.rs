//! The sum of an array whose type is known only at run time.

use crate::{Array, Dtype, Error, Input, Result};
use samebits::reduce::{self, Number};
use samebits::{Axis, Device, Source};

/// The sum of real or complex numbers, as an array of one element. See [`reduce::sum`].
pub fn sum(device: &Device, input: Input<'_>) -> Result<Array> {
    Ok(match input {
        Input::F32(x) => Array::F32(total(device, x)?),
        Input::F64(x) => Array::F64(total(device, x)?),
        Input::C32(x) => Array::C32(total(device, x)?),
        Input::C64(x) => Array::C64(total(device, x)?),
        Input::I32(_) => {
            let (expected, found) = (Dtype::F64, Dtype::I32);
            return Err(Error::Dtype { function: "sum", argument: "x", expected, found });
        }
    })
}

fn total<E: Number>(device: &Device, x: Source<'_, E>) -> Result<Vec<E::Sum>> {
    let len = match x {
        Source::Slice(slice) => slice.len(),
        Source::Buffer(buffer) => buffer.len(),
        _ => 1,
    };
    let mut sum = Vec::new();
    reduce::sum(device, x, Axis::flat(len), &mut sum)?;
    Ok(sum)
}
