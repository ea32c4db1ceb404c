//! The start of every call of a Python kernel, which in Python would be a third of a tiny call's time.

use crate::call;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

/// The base of `Kernel`. A call that is like an earlier one goes straight to its launch, and any
/// other to the method `_call`.
///
/// The attribute `_shortcuts` has a key of the arguments' classes and the keywords' names. That gives
/// which attributes of which arguments make a second key, and for each such key a check and a launch.
#[pyclass(subclass, frozen, module = "samebits._native")]
pub struct Shortcuts;

#[pymethods]
impl Shortcuts {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let callee = match find(this, args, kwargs)? {
            Some(launch) => launch,
            None => this.getattr(intern!(this.py(), "_call"))?,
        };
        call::python(&callee, args, kwargs)
    }
}

fn find<'py>(
    kernel: &Bound<'py, PyAny>,
    args: &Bound<'py, PyTuple>,
    kwargs: Option<&Bound<'py, PyDict>>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = kernel.py();
    // Within a trace, a kernel is inlined.
    if !kernel.getattr(intern!(py, "_thread"))?.getattr(intern!(py, "block"))?.is_none() {
        return Ok(None);
    }
    let mut key = PyTuple::new(py, args.iter_borrowed().map(|argument| argument.get_type()))?;
    if let Some(kwargs) = kwargs {
        key = key.add(kwargs.keys().to_tuple())?.cast_into()?;
    }
    let shortcuts = kernel.getattr(intern!(py, "_shortcuts"))?.cast_into::<PyDict>()?;
    let Some(found) = shortcuts.get_item(key)? else { return Ok(None) };
    let (probes, launches): (Bound<'py, PyTuple>, Bound<'py, PyDict>) = found.extract()?;
    let key = PyList::empty(py);
    for probe in probes.iter_borrowed() {
        let (position, name): (usize, Bound<'py, PyString>) = probe.extract()?;
        key.append(args.get_borrowed_item(position)?.getattr(name)?)?;
    }
    let Some(found) = launches.get_item(key.to_tuple())? else { return Ok(None) };
    let (check, launch): (Bound<'py, PyAny>, Bound<'py, PyAny>) = found.extract()?;
    Ok(call::python(&check, &PyTuple::empty(py), None)?.is_truthy()?.then_some(launch))
}
