//! A math function or a kernel on arrays in main memory.
//!
//! Arrays of the kernel's own types are read and written where they lie, in any layout. NumPy's
//! iterator converts any others a chunk at a time, and untangles an `out` that overlaps them.

use super::Few;
use super::chunks::{self, COPIED, Order, TINY, Target};
use super::ndarray::{
    Array, Descr, Value, address, as_array, converted, copy, empty, empty_like, number_descr, view,
};
use super::plan::{Operands, Plan, Planned};
use super::view::{Piece, View, Walk};
use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use numpy::PyUntypedArray;
use numpy::npyffi::PY_ARRAY_API;
use numpy::prelude::*;
use pyo3::prelude::*;
use samebits::Device;

type Object<'py> = Bound<'py, PyAny>;

/// The device for a call on these arrays. `auto` never takes a GPU, whose bus is slower than the
/// functions are on a CPU. A tiny call starts no threads, which each forked worker would do anew.
pub fn device<'a, 'py: 'a>(
    py: Python<'_>,
    choice: Choice,
    arrays: impl Iterator<Item = &'a Array<'py>>,
) -> Result<Device> {
    let most = arrays.fold(1, |most, array| array.len().saturating_mul(most));
    open(py, choice, most < TINY)
}

pub fn open(py: Python<'_>, choice: Choice, is_tiny: bool) -> Result<Device> {
    if is_tiny { choice.serial_by_default() } else { choice }.open(py, 0.0)
}

/// Gives each result: its `out`, a new array, or a scalar if no argument has dimensions.
pub fn evaluate<'py>(
    py: Python<'py>,
    Planned { plan, mut arrays }: Planned<'py>,
    outs: &[Option<Object<'py>>],
    choice: Choice,
) -> Result<Few<Object<'py>>> {
    let output = |(out, &number): (&Option<Object<'py>>, _)| {
        let descr = number_descr(py, number);
        Ok((out.as_ref().map(|out| check_out(plan.name(), out, &descr)).transpose()?, descr))
    };
    let outputs = outs.iter().zip(&plan.results).map(output).collect::<Result<Few<_>>>()?;
    if let Some(results) = evaluate_tiny(py, &plan, &arrays, &outputs, &choice)? {
        return Ok(results);
    }
    let given: Few<_> = outputs.iter().filter_map(|(out, _)| out.as_ref()).collect();
    let written: Few<_> = given.iter().copied().map(view).collect();
    check_apart(plan.name(), &given, &written)?;
    let is_written = |input: &View| written.iter().any(|out| out.meets(input));
    for (array, (.., is_table)) in arrays.iter_mut().zip(plan.inputs()) {
        if is_table && is_written(&view(array)) {
            *array = copy(array, &array.dtype())?;
        }
    }
    let inputs: Few<_> = arrays.iter().map(view).collect();
    let shape = plan.shape_of(&inputs, written.iter())?;
    let walk = match plan.has_index() {
        true => Walk::row_major(&shape),
        false => Walk::following(&shape, plan.arrays(&inputs).chain(&written)),
    };
    let is_tiny = walk.len() < TINY && !plan.has_loops();
    let device = &open(py, choice, is_tiny)?;
    let job = Job { plan: &plan, device, inputs: &inputs, quick: is_tiny && device.is_cpu() };
    if shape.is_empty() && given.is_empty() {
        return job.scalars(py);
    }

    // A GPU is sent all the bytes that an array spans.
    let suits = |view: &View| device.is_cpu() || walk.fills(view);
    let holds = |array: &Array<'py>, descr: &Descr<'py>| {
        array.dtype().is_equiv_to(descr) && array.is_aligned()
    };
    let is_apart = |(at, out): (usize, &View)| {
        out.is_one_to_one() && !inputs.iter().chain(&written[..at]).any(|other| other.meets(out))
    };
    let is_direct = plan.stores_its_results()
        && (arrays.iter().zip(plan.inputs())).all(|(x, (_, n, _))| holds(x, &number_descr(py, n)))
        && outputs.iter().all(|(out, descr)| out.as_ref().is_none_or(|out| holds(out, descr)))
        && plan.arrays(&inputs).chain(&written).all(suits)
        && written.iter().enumerate().all(is_apart);
    if !is_direct {
        return job.in_chunks(py, &arrays, &outputs, &shape);
    }
    let result = |(out, descr): &(Option<Array<'py>>, Descr<'py>)| match out {
        Some(out) => Ok(out.clone()),
        None => empty(&shape, &walk.strides(descr.itemsize()), descr),
    };
    let results = outputs.iter().map(result).collect::<PyResult<Few<_>>>()?;
    // SAFETY: the arrays are alive and of the plan's types, and the outputs are apart.
    unsafe { job.run(py, &results.iter().map(view).collect::<Few<_>>(), &walk) }?;
    Ok(results.into_iter().map(Bound::into_any).collect())
}

/// The usual call on a few elements, whose arrays have one shape, or else `None`. Copying those that are
/// strided or of another type is quicker than looking at their layouts.
fn evaluate_tiny<'py>(
    py: Python<'py>,
    plan: &Plan,
    arrays: &[Array<'py>],
    outputs: &[Target<'py>],
    choice: &Choice,
) -> Result<Option<Few<Object<'py>>>> {
    let len = arrays.first().map_or(1, |first| first.len());
    if len >= TINY || plan.has_index() || plan.has_loops() {
        return Ok(None);
    }
    let device = &open(py, choice.clone(), true)?;
    let job = Job { plan, device, inputs: &[], quick: device.is_cpu() };
    let first = match arrays.first() {
        None if outputs.iter().all(|(out, _)| out.is_none()) => return job.scalars(py).map(Some),
        // Results follow the order of a matrix's memory.
        Some(first)
            if plan.stores_its_results() && (first.ndim() == 1 || first.is_c_contiguous()) =>
        {
            first
        }
        _ => return Ok(None),
    };
    let line = |array: &Array<'py>, descr: &Descr<'py>| {
        let fits = array.dtype().is(descr) && array.shape() == first.shape();
        let is_ready = fits && array.is_c_contiguous() && array.is_aligned();
        is_ready.then(|| View::line(address(array), descr.itemsize(), len))
    };
    let (mut views, mut copies, mut results) = (Few::new(), Few::new(), Few::new());
    for (array, (_, number, is_table)) in arrays.iter().zip(plan.inputs()) {
        if is_table || array.shape() != first.shape() {
            return Ok(None);
        }
        let descr = number_descr(py, number);
        views.push(match line(array, &descr) {
            Some(view) => view,
            None => {
                copies.push(converted(array, &descr)?);
                View::line(address(&copies[copies.len() - 1]), number.size(), len)
            }
        });
    }
    for (out, descr) in outputs {
        let result = out.clone().map_or_else(|| empty_like(first, descr), Ok)?;
        match line(&result, descr) {
            Some(view) if out.is_none() || !views.iter().any(|x| view.meets(x)) => views.push(view),
            _ => return Ok(None),
        }
        results.push(result.into_any());
    }
    let (inputs, outputs) = views.split_at(arrays.len());
    let job = Job { inputs, ..job };
    // SAFETY: the arrays are alive and of the plan's types, and the outputs are apart.
    unsafe { job.run(py, outputs, &Walk::row_major(&[len])) }?;
    Ok(Some(results))
}

struct Job<'a> {
    plan: &'a Plan,
    device: &'a Device,
    inputs: &'a [View],
    /// Whether to keep the GIL.
    quick: bool,
}

impl Job<'_> {
    /// # Safety
    /// As for [`Plan::run`].
    unsafe fn run(&self, py: Python<'_>, outputs: &[View], walk: &Walk) -> Result<()> {
        let operands = Operands { inputs: self.inputs, outputs, walk, on_cuda: false, first: 0 };
        let mut pieces = walk.pieces(self.plan.longest());
        // SAFETY: passed on to the caller. A launch on host memory waits for its results.
        let run = |piece| unsafe { self.plan.run(self.device, &operands, piece) };
        if self.quick {
            return pieces.try_for_each(run);
        }
        call::detached(py, || {
            let mut check = call::signal_checks();
            pieces.try_for_each(|piece| {
                check()?;
                run(piece)
            })
        })
    }

    fn scalars<'py>(&self, py: Python<'py>) -> Result<Few<Object<'py>>> {
        let mut values = Few::from_elem(Value::default(), self.plan.results.len());
        let outputs: Few<_> = (values.iter_mut().zip(self.plan.stored()))
            .map(|(value, n)| View::line(value.bytes_mut(n.size()).as_mut_ptr(), n.size(), 1))
            .collect();
        // SAFETY: the only inputs are tables, which are of the plan's types. The outputs are new.
        unsafe { self.run(py, &outputs, &Walk::row_major(&[])) }?;
        let scalar = |(value, &number): (&Value, _)| Ok(value.scalar(&number_descr(py, number))?);
        values.iter().zip(&self.plan.results).map(scalar).collect()
    }

    fn in_chunks<'py>(
        &self,
        py: Python<'py>,
        arrays: &[Array<'py>],
        outputs: &[Target<'py>],
        shape: &[usize],
    ) -> Result<Few<Object<'py>>> {
        let plan = self.plan;
        let mut sources: Few<_> = (arrays.iter().zip(plan.inputs()))
            .filter(|(_, (.., is_table))| !is_table)
            .map(|(array, (_, number, _))| (array.clone(), number_descr(py, number)))
            .collect();
        if sources.is_empty() || plan.has_index() {
            // The iterator takes its shape from arrays.
            let spread = py.import("numpy")?.call_method1("broadcast_to", (false, shape))?;
            sources.push((as_array(&spread)?, numpy::dtype::<bool>(py)));
        }
        let (order, mut first) = (if plan.has_index() { Order::RowMajor } else { Order::Any }, 0);
        let mut run = |inputs: &[&[u8]], outputs: &mut [&mut [u8]]| {
            let len = outputs[0].len() / plan.results[0].size();
            first += len;
            self.run_chunk(inputs, outputs, Piece { first: first - len, len })
        };
        chunks::for_each(&sources, outputs, order, self.quick, plan.longest(), &mut run)
    }

    /// Takes one chunk of each array, which has these elements of the call.
    fn run_chunk(&self, chunks: &[&[u8]], outputs: &mut [&mut [u8]], of_call: Piece) -> Result<()> {
        let (plan, Piece { first, len }) = (self.plan, of_call);
        let line = |bytes: &[u8]| View::line(bytes.as_ptr(), bytes.len() / len, len);
        let mut chunks = chunks.iter();
        let input = |(whole, (.., is_table)): (&View, (_, _, bool))| match is_table {
            true => whole.clone(),
            false => line(chunks.next().expect("each array has a chunk")),
        };
        let inputs: Few<_> = self.inputs.iter().zip(plan.inputs()).map(input).collect();
        let walk = &Walk::row_major(&[len]);
        let run = |outputs: &[View], piece| {
            let operands = Operands { inputs: &inputs, outputs, walk, on_cuda: false, first };
            // SAFETY: the chunks are of the plan's types, and each output is borrowed by itself.
            unsafe { plan.run(self.device, &operands, piece) }
        };
        if plan.stores_its_results() {
            let line =
                |bytes: &mut &mut [u8]| View::line(bytes.as_mut_ptr(), bytes.len() / len, len);
            return run(&outputs.iter_mut().map(line).collect::<Few<_>>(), Piece { first: 0, len });
        }
        // The kernel gives an `i32` where NumPy has a byte.
        let mut words = vec![0i32; len.min(COPIED)];
        for (piece, truths) in walk.pieces(COPIED).zip(outputs[0].chunks_mut(COPIED)) {
            let start = words.as_mut_ptr().wrapping_sub(piece.first);
            run(&[View::line(start.cast(), size_of::<i32>(), len)], piece)?;
            truths.iter_mut().zip(&words).for_each(|(truth, &word)| *truth = word as u8);
        }
        Ok(())
    }
}

fn check_out<'py>(name: &str, out: &Object<'py>, wanted: &Descr<'py>) -> Result<Array<'py>> {
    let py = out.py();
    let Ok(array) = out.cast::<PyUntypedArray>() else {
        let given = out.get_type().name()?;
        return Err(Error::kind(format!("`out` of {name} must be an array, not {given}")));
    };
    let found = array.dtype();
    if (found.kind(), found.itemsize()) != (wanted.kind(), wanted.itemsize()) {
        return Err(Error::kind(format!("`out` of {name} is {found}, but must be {wanted}")));
    }
    let mut axes = array.shape().iter().zip(array.strides());
    if !array.is_empty() && axes.any(|(&extent, &stride)| extent > 1 && stride == 0) {
        return Err(Error::value(format!("the elements of `out` of {name} share their memory")));
    }
    // SAFETY: The array is alive, and the name ends in NUL.
    let status = unsafe {
        PY_ARRAY_API.PyArray_FailUnlessWriteable(py, array.as_array_ptr(), c"`out`".as_ptr())
    };
    if status < 0 { Err(PyErr::fetch(py).into()) } else { Ok(array.clone()) }
}

/// Two arrays may interleave, as the parts of a complex array do.
fn check_apart(name: &str, outs: &[&Array<'_>], views: &[View]) -> Result<()> {
    for (a, b) in (0..outs.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let shares =
            || outs[a].py().import("numpy")?.call_method1("shares_memory", (outs[a], outs[b]));
        if views[a].meets(&views[b]) && shares()?.is_truthy()? {
            return Err(Error::value(format!("the arrays in `out` of {name} overlap")));
        }
    }
    Ok(())
}
