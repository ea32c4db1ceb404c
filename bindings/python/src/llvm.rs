//! Lends the core the LLVM of llvmlite, through `samebits/_llvm.py`.

use crate::call;
use pyo3::prelude::*;
use samebits::__private::{Compiler, MachineCode};

pub struct Llvmlite;

// SAFETY: `_llvm.compile` compiles for these features alone, with no option that changes a result.
unsafe impl Compiler for Llvmlite {
    fn compile(
        &self,
        module: &str,
        entry: &str,
        features: &str,
    ) -> samebits::Result<Option<MachineCode>> {
        let compiled = Python::try_attach(|py| {
            let compile = py.import("samebits._llvm")?.getattr("compile")?;
            let found =
                call::python(&compile, &(module, entry, features).into_pyobject(py)?, None)?;
            found.extract::<Option<(usize, Py<PyAny>)>>()
        });
        let compiled = compiled.transpose().map_err(|error| call::defer(error.into()))?.flatten();
        Ok(compiled.map(|(address, owner)| MachineCode { address, owner: Box::new(owner) }))
    }
}
