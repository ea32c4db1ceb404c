//! The compiled part of the Python package. Importing it must not import NumPy, which the command
//! does not need.

mod algorithms;
mod call;
mod devices;
mod dlpack;
mod dubins;
mod error;
mod formula;
mod llvm;
mod math;
mod process;
mod sar;
mod sas;
mod shortcuts;

use error::Result;
use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the `samebits` command, whose name is the first word, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<OsString>) -> Result<u8> {
    call::detached(py, || Ok(samebits_cli::run(words)))
}

// The table of devices counts on the GIL to be consistent across a fork.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(call::with_standard_floats, module)?)?;
    process::watch(module)?;
    devices::register(module)?;
    module.add_class::<dlpack::CudaArray>()?;
    math::register(module)?;
    algorithms::register(module)?;
    formula::register(module)?;
    module.add_class::<shortcuts::Shortcuts>()?;
    sas::register(module)?;
    sar::register(module)?;
    dubins::register(module)?;
    Ok(())
}
