//! Launches on other libraries' CUDA arrays, which `samebits/_cuda.py` has given the kernel's types.
//!
//! Each call waits for its kernel. So the results are ready on every stream, and the arrays may be
//! freed at once.

use super::Few;
use super::ndarray::{Descr, number_descr};
use super::plan::{Callee, Operands, Plan};
use super::view::{Walk, broadcast};
use crate::dlpack::{CudaArray, finish};
use crate::error::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use samebits::prelude::*;

type Given<'py> = Bound<'py, CudaArray>;

/// `arguments` are those that the plan was made for, with a `CudaArray` for each one on the GPU.
#[pymethods]
impl Plan {
    /// The position, label and dtype of each array, and whether it is a table.
    #[getter(inputs)]
    fn listed_inputs<'py>(&self, py: Python<'py>) -> Vec<(usize, String, Descr<'py>, bool)> {
        let row = |(at, number, is_table)| (at, self.label(at), number_descr(py, number), is_table);
        self.inputs().map(row).collect()
    }

    #[getter(results)]
    fn result_descrs<'py>(&self, py: Python<'py>) -> Vec<Descr<'py>> {
        self.results.iter().map(|&number| number_descr(py, number)).collect()
    }

    /// The dtypes in which the kernel writes its results.
    #[getter(stored)]
    fn stored_descrs<'py>(&self, py: Python<'py>) -> Vec<Descr<'py>> {
        self.stored().map(|number| number_descr(py, number)).collect()
    }

    /// Whether integers that a conversion would change are refused.
    #[getter]
    fn keeps_integers(&self) -> bool {
        matches!(self.callee, Callee::Function(..))
    }

    /// The shape of the results.
    pub(super) fn shape<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        outs: Vec<Option<Given<'py>>>,
    ) -> Result<Bound<'py, PyTuple>> {
        let views: Few<_> = self.given(arguments)?.iter().map(|x| x.get().view.clone()).collect();
        let shape = self.shape_of(&views, outs.iter().flatten().map(|out| &out.get().view))?;
        Ok(PyTuple::new(arguments.py(), shape)?)
    }

    /// Fills `outputs` and waits for them. A kernel's index gives their first element this number.
    #[pyo3(signature = (arguments, outputs, first=0))]
    pub(super) fn launch(
        &self,
        arguments: &Bound<'_, PyTuple>,
        outputs: Vec<Given<'_>>,
        first: usize,
    ) -> Result<()> {
        let (py, inputs) = (arguments.py(), self.given(arguments)?);
        let views = |arrays: &[Given<'_>]| -> Few<_> {
            arrays.iter().map(|x| x.get().view.clone()).collect()
        };
        let [input_views, views] = [&inputs[..], &outputs].map(views);
        let is_ready =
            outputs.len() == self.results.len() && self.is_ready(&inputs, outputs.iter().map(Some));
        if !is_ready {
            return Err(Error::runtime("samebits has a bug: a launch cannot take its arrays"));
        }
        let shapes = self.arrays(&input_views).map(|view| &view.shape[..]);
        let shape = broadcast(self.name(), shapes, views.iter().map(|view| &view.shape[..]))?;
        let walk = &match self.has_index() {
            true => Walk::row_major(&shape),
            false => Walk::following(&shape, self.arrays(&input_views).chain(&views)),
        };
        let device = outputs[0].get().device(py)?;
        let operands =
            Operands { inputs: &input_views, outputs: &views, walk, on_cuda: true, first };
        // SAFETY: the arrays have been checked, and `finish` waits while they live.
        let run = |piece| unsafe { self.run(&device, &operands, piece) };
        finish(py, &device, || walk.pieces(samebits::MAX_LEN).try_for_each(run))
    }
}

impl Plan {
    /// Its arrays and tables.
    pub(super) fn given<'py>(&self, arguments: &Bound<'py, PyTuple>) -> Result<Few<Given<'py>>> {
        let given = |(at, ..): (usize, _, _)| {
            Ok(arguments.get_item(at)?.cast_into().map_err(PyErr::from)?)
        };
        self.inputs().map(given).collect()
    }

    /// Whether the arrays are on one device, of the kernel's types, and apart from the outputs.
    pub(super) fn is_ready<'a, 'py: 'a>(
        &self,
        inputs: &[Given<'py>],
        outs: impl Iterator<Item = Option<&'a Given<'py>>>,
    ) -> bool {
        let mut seen: Few<&CudaArray> = inputs.iter().map(Bound::get).collect();
        let suits = |(x, (_, number, is_table)): (&&CudaArray, (_, _, bool))| {
            x.suits(number) && (!is_table || x.view.is_dense())
        };
        if !seen.iter().zip(self.inputs()).all(suits) {
            return false;
        }
        for (out, number) in outs.zip(self.stored()) {
            let Some(out) = out.map(Bound::get) else { continue };
            if !out.takes(number) || seen.iter().any(|other| other.view.meets(&out.view)) {
                return false;
            }
            seen.push(out);
        }
        seen.iter().all(|array| array.ordinal == seen[0].ordinal)
    }
}

#[kernel]
fn widen<B: Backend>(x: F32<B>) -> F64<B> {
    x.to_f64()
}

/// Copies a dense array of single precision into a new one of double. CuPy's own conversion would
/// flush subnormal numbers to zero.
#[pyfunction]
pub fn cuda_widen(py: Python<'_>, single: &CudaArray, double: &CudaArray) -> Result<()> {
    let device = single.device(py)?;
    let parts = single.len() * single.size / size_of::<f32>();
    finish(py, &device, || {
        for start in (0..parts).step_by(samebits::MAX_LEN) {
            let count = samebits::MAX_LEN.min(parts - start);
            // SAFETY: `finish` waits while the arrays live, and a new array overlaps no other.
            let (from, mut to): (Buffer<f32>, Buffer<f64>) = unsafe {
                (single.borrow(&device, start, count)?, double.borrow(&device, start, count)?)
            };
            widen::launch(&device, &from).write(&mut to)?;
        }
        Ok(())
    })
}
