//! Calls of the math functions and of Python's kernels, on any library's arrays.

mod chunks;
mod cuda;
mod direct;
mod function;
mod fused;
mod host;
mod iterator;
mod launcher;
mod ndarray;
mod operand;
mod plan;
mod sum;
mod view;

pub use chunks::TINY;
pub use ndarray::{address, number_descr};
pub use view::{View, Walk};

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use plan::{Plan, Planned};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use samebits_catalog::Tier;
use strum::VariantNames;

/// One for each argument, result or axis. Allocating such lists would be much of a tiny call's time.
pub type Few<T> = smallvec::SmallVec<[T; 4]>;

/// A math function or a kernel.
trait Callable: pyo3::PyClass<Frozen = pyo3::pyclass::boolean_struct::True> + Sync {
    fn name(&self) -> &str;
    /// The number of its results.
    fn results(&self) -> usize;
    fn check_count(&self, args: &Bound<'_, PyTuple>) -> Result<()>;
    fn plan<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        tier: Tier,
    ) -> Result<Planned<'py>>;
}

/// The keyword arguments of these names.
struct Options<'a> {
    tier: Option<&'a str>,
    device: Option<&'a str>,
    threads: Option<i64>,
}

fn invoke<'py, C: Callable>(
    this: &Bound<'py, C>,
    args: &Bound<'py, PyTuple>,
    out: Option<&Bound<'py, PyAny>>,
    Options { tier, device, threads }: Options<'_>,
) -> Result<Bound<'py, PyAny>> {
    call::guarded(|| {
        let (py, callable) = (this.py(), this.get());
        let (parsed_tier, choice) = (parse_tier(tier)?, Choice::new(device, threads)?);
        callable.check_count(args)?;
        let outs = outs(callable.name(), callable.results(), out)?;
        let mut arrays = args.iter().chain(outs.iter().flatten().cloned());
        let results = match device {
            _ if arrays.all(|array| ndarray::is_plain(&array)) => {
                Some(host::evaluate(py, C::plan(this, args, parsed_tier)?, &outs, choice)?)
            }
            None | Some("cuda") => direct::call(this, args, &outs, parsed_tier)?,
            Some(_) => None,
        };
        let Some(mut results) = results else {
            let arguments = (this.as_any(), args, &outs[..], tier, device, threads);
            return Ok(foreign("call", &arguments.into_pyobject(py)?)?);
        };
        Ok(match results.len() {
            1 => results.remove(0),
            _ => PyTuple::new(py, results)?.into_any(),
        })
    })
}

/// What `out=` gives for each of `count` results.
fn outs<'py>(
    name: &str,
    count: usize,
    out: Option<&Bound<'py, PyAny>>,
) -> Result<Few<Option<Bound<'py, PyAny>>>> {
    match out.map(|out| (out, out.cast::<PyTuple>())) {
        None => Ok((0..count).map(|_| None).collect()),
        Some((_, Ok(tuple))) if tuple.len() == count => {
            Ok(tuple.iter().map(|out| (!out.is_none()).then_some(out)).collect())
        }
        Some((out, Err(_))) if count == 1 => Ok([Some(out.clone())].into_iter().collect()),
        _ => {
            let wanted = match count {
                1 => "one array".into(),
                2 => "a tuple of two arrays".into(),
                _ => format!("a tuple of {count} arrays"),
            };
            Err(Error::kind(format!("{name} needs {wanted} for `out`")))
        }
    }
}

fn parse_tier(name: Option<&str>) -> Result<Tier> {
    let Some(name) = name else { return Ok(Tier::default()) };
    let tiers = || Tier::VARIANTS.join(", ");
    name.parse().map_err(|_| Error::value(format!("`{name}` is not a tier; use {}", tiers())))
}

/// Calls the Python code for subclasses, and for the arrays of other libraries.
fn foreign<'py>(name: &str, args: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let py = args.py();
    let module = MODULE.get_or_try_init(py, || py.import("samebits._entry").map(Bound::unbind))?;
    call::python(&module.bind(py).getattr(name)?, args, None)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    function::register(module)?;
    fused::register(module)?;
    module.add_class::<launcher::Launcher>()?;
    module.add_class::<Plan>()?;
    module.add_function(wrap_pyfunction!(sum::sum, module)?)?;
    module.add_function(wrap_pyfunction!(cuda::cuda_widen, module)?)
}
