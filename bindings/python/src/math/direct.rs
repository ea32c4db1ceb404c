//! The usual call on a GPU's arrays, which need no copy. On a few elements its every step counts, so it
//! asks Python only for what the array's library must do.

use super::ndarray::{is_plain, number_descr};
use super::{Callable, Few};
use crate::call;
use crate::dlpack::CudaArray;
use crate::error::Result;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyTuple};
use samebits_catalog::Tier;

type Object<'py> = Bound<'py, PyAny>;

/// The library of a call's arrays, as `samebits/_libraries.py` has it, and one of them.
#[derive(Default)]
struct Home<'py>(Option<(Object<'py>, Object<'py>)>);

impl<'py> Home<'py> {
    /// The array's memory, if it is ready and of the same library as the others.
    fn admit(&mut self, array: &Object<'py>) -> Result<Option<Bound<'py, CudaArray>>> {
        static READY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let ready = READY.import(array.py(), "samebits._libraries", "ready_on_gpu")?;
        let found = call::python(ready, &PyTuple::new(array.py(), [array])?, None)?;
        let (library, view): (Object<'py>, Option<Bound<'py, CudaArray>>) = found.extract()?;
        let (home, _) = self.0.get_or_insert_with(|| (library.clone(), array.clone()));
        Ok(view.filter(|_| home.is(&library)))
    }
}

/// The results, or `None` if the call must go through `samebits/_foreign.py`.
pub fn call<'py, C: Callable>(
    this: &Bound<'py, C>,
    args: &Bound<'py, PyTuple>,
    outs: &[Option<Object<'py>>],
    tier: Tier,
) -> Result<Option<Few<Object<'py>>>> {
    let (py, mut home, mut given, mut targets) =
        (this.py(), Home::default(), Few::new(), Few::new());
    for argument in args {
        if is_plain(&argument) {
            given.push(argument);
            continue;
        }
        let Some(view) = home.admit(&argument)? else { return Ok(None) };
        given.push(view.into_any());
    }
    for out in outs {
        match out.as_ref().map(|out| home.admit(out)).transpose()? {
            Some(None) => return Ok(None),
            view => targets.push(view.flatten()),
        }
    }
    let given = PyTuple::new(py, given)?;
    let planned = C::plan(this, &given, tier)?;
    let (plan, Some((library, like))) = (&planned.plan, home.0) else { return Ok(None) };
    if !planned.arrays.is_empty() || !plan.stores_its_results() {
        return Ok(None);
    }
    let (inputs, shape) = (plan.given(&given)?, plan.shape(&given, targets.to_vec())?);
    if !plan.is_ready(&inputs, targets.iter().map(Option::as_ref)) {
        return Ok(None);
    }
    let ask = |name: &Bound<'py, PyString>, arguments: &[&Object<'py>]| {
        call::python(&library.getattr(name)?, &PyTuple::new(py, arguments)?, None)
    };
    let (mut results, mut outputs) = (Few::new(), Vec::new());
    for ((out, target), &number) in outs.iter().zip(targets).zip(&plan.results) {
        let (result, view) = match out.clone().zip(target) {
            Some((out, view)) => {
                ask(intern!(py, "prepare_to_write"), &[&out]).map(|_| (out, view))?
            }
            None => {
                let new = ask(intern!(py, "empty"), &[&shape, &number_descr(py, number), &like])?;
                let view = ask(intern!(py, "view"), &[&new])?.cast_into().map_err(PyErr::from)?;
                (new, view)
            }
        };
        results.push(result);
        outputs.push(view);
    }
    plan.launch(&given, outputs, 0)?;
    Ok(Some(results))
}
