//! Reduces or scatters a kernel's results without storing them. `samebits/_kernel/fused.py` has given
//! the arrays the kernel's types, and keeps the outputs apart from them.

use super::chunks::TINY;
use super::ndarray::{number_descr, view};
use super::plan::{Operands, Plan};
use super::view::{Piece, View, Walk};
use super::{Few, host};
use crate::devices::Choice;
use crate::dlpack::{CudaArray, finish};
use crate::error::{Error, Result};
use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use samebits::__private::{Number, ScalarType};
use samebits::{Axis, Device, MAX_LEN};

/// A call's `device=` and `threads=`.
type Options = (Option<String>, Option<i64>);

/// The memory of a call, which its caller keeps alive.
struct Call {
    inputs: Few<View>,
    /// They are dense.
    outputs: Few<View>,
    shape: super::view::Shape,
    device: Device,
    on_cuda: bool,
}

fn misfit() -> Error {
    Error::runtime("samebits has a bug: a fused launch cannot take its arrays")
}

impl Call {
    fn new(
        plan: &Plan,
        arguments: &Bound<'_, PyTuple>,
        outputs: &[Bound<'_, PyAny>],
        (device, threads): Options,
    ) -> Result<Self> {
        let (py, first) = (arguments.py(), outputs.first().ok_or_else(misfit)?);
        let gpu = first.cast::<CudaArray>().ok().map(Bound::get);
        let memory = |array: &Bound<'_, PyAny>, number: Option<Number>| match gpu {
            Some(gpu) => {
                let array = array.cast::<CudaArray>().ok()?.get();
                let suits = array.ordinal == gpu.ordinal && number.is_none_or(|n| array.suits(n));
                suits.then(|| array.view.clone())
            }
            None => {
                let array = array.cast::<PyUntypedArray>().ok()?;
                let suits = number.is_none_or(|n| array.dtype().is_equiv_to(&number_descr(py, n)));
                (suits && array.is_aligned()).then(|| view(array))
            }
        };
        let input = |(at, number, is_table): (usize, _, bool)| {
            memory(&arguments.get_item(at).ok()?, Some(number))
                .filter(|x| !is_table || x.is_dense())
        };
        let inputs: Few<_> = plan.inputs().map(input).collect::<Option<_>>().ok_or_else(misfit)?;
        let is_apart = |out: &View| out.is_dense() && !inputs.iter().any(|x| x.meets(out));
        let outputs = outputs.iter().map(|out| memory(out, None).filter(is_apart));
        let outputs = outputs.collect::<Option<_>>().ok_or_else(misfit)?;
        let shape = plan.shape_of(&inputs, std::iter::empty())?;
        let is_tiny = shape.iter().product::<usize>() < TINY && !plan.has_loops();
        let device = match gpu {
            Some(gpu) => gpu.device(py)?,
            None => host::open(py, Choice::new(device.as_deref(), threads)?, is_tiny)?,
        };
        Ok(Self { inputs, outputs, shape, device, on_cuda: gpu.is_some() })
    }

    fn operands<'a>(&'a self, inputs: &'a [View], walk: &'a Walk) -> Operands<'a> {
        Operands { inputs, outputs: &[], walk, on_cuda: self.on_cuda, first: 0 }
    }

    fn cuda(&self) -> Option<&Device> {
        self.on_cuda.then_some(&self.device)
    }
}

/// The type and the number of a result's scalars.
fn scalars(number: Number) -> Result<(ScalarType, usize)> {
    Ok(match number {
        Number::F32 => (ScalarType::F32, 1),
        Number::F64 => (ScalarType::F64, 1),
        Number::C32 => (ScalarType::F32, 2),
        Number::C64 => (ScalarType::F64, 2),
        Number::I32 => (ScalarType::I32, 1),
        Number::U32 => (ScalarType::U32, 1),
        Number::I64 => (ScalarType::I64, 1),
        Number::U64 => (ScalarType::U64, 1),
        _ => return Err(misfit()),
    })
}

/// Reduces along the middle of `(outer, len, inner)`, which is the shape with its axes in this `order`.
///
/// One line that no launch holds is cut into blocks of `MAX_LEN`, each with a result. Its arrays must
/// then be dense, and have the whole shape.
#[pyfunction]
pub fn reduce_results(
    plan: &Plan,
    arguments: &Bound<'_, PyTuple>,
    statistic: (String, f64),
    order: Vec<usize>,
    axis: [usize; 3],
    outputs: Vec<Bound<'_, PyAny>>,
    options: Options,
) -> Result<()> {
    let ((name, ddof), [outer, len, inner]) = (statistic, axis);
    let call = Call::new(plan, arguments, &outputs, options)?;
    let results = plan.results.iter().copied().map(scalars).collect::<Result<Few<_>>>()?;
    let mut walk = Walk::in_order(&call.shape, &order).ok_or_else(misfit)?;
    let (total, mut inputs) = (walk.len(), call.inputs.clone());
    if total == 0 || Some(total) != outer.checked_mul(len).and_then(|n| n.checked_mul(inner)) {
        return Err(misfit());
    }
    let is_cut = len > MAX_LEN;
    if is_cut && total != len {
        return Err(misfit());
    }
    if is_cut {
        for (input, _) in inputs.iter_mut().zip(plan.inputs()).filter(|(_, (.., table))| !table) {
            if !input.is_dense() || input.len() != total {
                return Err(misfit());
            }
            *input = input.flat();
        }
        walk = Walk::row_major(&[total]);
    }
    let lines = if is_cut { total.div_ceil(MAX_LEN) } else { outer * inner };
    let operands = call.operands(&inputs, &walk);
    let reduce = |piece @ Piece { first, len: count }| {
        let axis = match is_cut {
            true => Axis::flat(count),
            false => Axis { outer: count / (len * inner), len, inner },
        };
        let lend = |output: &View| {
            let each = output.len() / lines;
            let part = output.flat().part(first / len.min(MAX_LEN) * each, axis.lines() * each);
            // SAFETY: the output is dense and apart, and `finish` waits while it lives.
            unsafe { part.ok_or_else(misfit)?.lend_whole(call.cuda()) }
        };
        let mut outputs = call.outputs.iter().map(lend).collect::<Result<Few<_>>>()?;
        // SAFETY: the arrays have been checked against the plan, whose results these are.
        unsafe {
            plan.bind(&call.device, &operands, piece, |launch| {
                launch.reduce((&name, ddof), &results, axis, &mut outputs)
            })
        }
    };
    finish(arguments.py(), &call.device, || walk.pieces(MAX_LEN).try_for_each(reduce))
}

/// Adds the kernel's second result to the element of `target` that its first names.
#[pyfunction]
pub fn scatter_results(
    plan: &Plan,
    arguments: &Bound<'_, PyTuple>,
    target: Bound<'_, PyAny>,
    options: Options,
) -> Result<()> {
    let call = Call::new(plan, arguments, &[target], options)?;
    let (&[index, value], [target]) = (&plan.results[..], &call.outputs[..]) else {
        return Err(misfit());
    };
    let walk = Walk::row_major(&call.shape);
    if target.size != value.size() || walk.len() == 0 {
        return Err(misfit());
    }
    let (operands, piece) =
        (call.operands(&call.inputs, &walk), Piece { first: 0, len: walk.len() });
    let ((index, _), value) = (scalars(index)?, scalars(value)?);
    // SAFETY: the arrays have been checked against the plan, and `finish` waits while they live.
    finish(arguments.py(), &call.device, || unsafe {
        let mut target = target.lend_whole(call.cuda())?;
        plan.bind(&call.device, &operands, piece, |launch| launch.add_at(index, value, &mut target))
    })
}

/// The shape of a kernel's results. Its arguments' types and memory do not matter.
#[pyfunction]
pub fn results_shape<'py>(
    plan: &Plan,
    shapes: Vec<Vec<usize>>,
    py: Python<'py>,
) -> Result<Bound<'py, PyTuple>> {
    let view =
        |shape: Vec<usize>| View { shape: shape.into(), ..View::line(std::ptr::null(), 0, 0) };
    let inputs: Few<_> = shapes.into_iter().map(view).collect();
    Ok(PyTuple::new(py, plan.shape_of(&inputs, std::iter::empty())?)?)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_LEN", MAX_LEN)?;
    module.add_function(wrap_pyfunction!(results_shape, module)?)?;
    module.add_function(wrap_pyfunction!(reduce_results, module)?)?;
    module.add_function(wrap_pyfunction!(scatter_results, module)?)
}
