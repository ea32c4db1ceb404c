//! The core's algorithms on dense arrays, which `samebits/_algorithms` has checked and allocated.
//!
//! Each function takes NumPy's name of a type, and the `device=` and `threads=` of the call.

/// Evaluates `$body` with `$E` as the one of these types that NumPy calls `$name`.
macro_rules! with_type {
    ($name:expr, $E:ident in reals, $body:expr) => {
        with_type!($name, $E in ["float32" f32, "float64" f64], $body)
    };
    ($name:expr, $E:ident in integers, $body:expr) => {
        with_type!($name, $E in ["int32" i32, "int64" i64, "uint32" u32, "uint64" u64], $body)
    };
    ($name:expr, $E:ident in inexact, $body:expr) => {
        with_type!($name, $E in [
            "float32" f32, "float64" f64,
            "complex64" num_complex::Complex32, "complex128" num_complex::Complex64
        ], $body)
    };
    ($name:expr, $E:ident in $others:ident or integers, $body:expr) => {
        match $name.contains("int") {
            true => with_type!($name, $E in integers, $body),
            false => with_type!($name, $E in $others, $body),
        }
    };
    ($name:expr, $E:ident in [$($known:literal $T:ty),*], $body:expr) => {
        match $name {
            $($known => {
                type $E = $T;
                $body
            })*
            other => Err(crate::error::Error::kind(format!("{other} is not taken here"))),
        }
    };
}

mod dense;
mod fft;
mod matmul;
mod random;
mod reduce;
mod scatter;

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fft::fft, module)?)?;
    module.add_function(wrap_pyfunction!(fft::fft_shape, module)?)?;
    module.add_function(wrap_pyfunction!(matmul::matmul, module)?)?;
    module.add_function(wrap_pyfunction!(random::draw, module)?)?;
    module.add_function(wrap_pyfunction!(reduce::reduce, module)?)?;
    module.add_function(wrap_pyfunction!(scatter::add_at, module)?)?;
    module.add_function(wrap_pyfunction!(scatter::bincount, module)?)?;
    module.add_function(wrap_pyfunction!(scatter::count_bins, module)?)
}
