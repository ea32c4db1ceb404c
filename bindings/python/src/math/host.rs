//! A math function on arrays in main memory.

use super::Few;
use super::chunks::{self, COPIED, IN_PLACE, Order, Source, TINY};
use super::ndarray::{Array, Descr, Value, as_array, descr};
use super::operand::Operand;
use super::plan::Plan;
use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use numpy::PyUntypedArray;
use numpy::npyffi::PY_ARRAY_API;
use numpy::prelude::*;
use pyo3::prelude::*;
use samebits::{Device, Sink};
use samebits_catalog::{Input, Kind, Output, Tier};

type Object<'py> = Bound<'py, PyAny>;

/// The device for a call on these arrays. `auto` never takes a GPU, whose bus is slower than the
/// functions are on a CPU. A tiny call starts no threads, which each forked worker would do anew.
pub fn device<'a, 'py: 'a>(
    py: Python<'_>,
    choice: Choice,
    arrays: impl Iterator<Item = &'a Array<'py>>,
) -> Result<Device> {
    let most = arrays.fold(1, |most, array| array.len().saturating_mul(most));
    if most < TINY { choice.serial_by_default() } else { choice }.open(py, 0.0)
}

/// Gives each result: its `out`, a new array, or a scalar if no argument has dimensions.
pub fn evaluate<'py>(
    py: Python<'py>,
    plan: &Plan,
    operands: &[Operand<'py>],
    outs: &[Option<Object<'py>>],
    device: &Device,
    tier: Tier,
) -> Result<Few<Object<'py>>> {
    let job = Job { plan, device, tier };
    let arrays = operands.iter().zip(plan.input_dtypes());
    let inputs: Few<_> =
        arrays.filter_map(|(o, dtype)| Some((o.array()?.clone(), descr(py, dtype)))).collect();
    if !inputs.is_empty() {
        return job.on_arrays(py, &inputs, outs);
    }
    if outs.iter().all(Option::is_none) {
        return job.on_values(py);
    }
    // A launch takes its length from an array, so the first value is spread over `out`.
    let mut plan = plan.clone();
    let first = descr(py, plan.input_dtypes().next().expect("every function has an argument"));
    let value = plan.values[0].take().expect("no argument is an array").scalar(&first)?;
    Job { plan: &plan, ..job }.on_arrays(py, &[(as_array(&value)?, first)], outs)
}

struct Job<'a> {
    plan: &'a Plan,
    device: &'a Device,
    tier: Tier,
}

impl Job<'_> {
    fn on_values<'py>(&self, py: Python<'py>) -> Result<Few<Object<'py>>> {
        let descrs: Few<_> = self.plan.result_descrs(py).collect();
        let mut values: Few<_> = descrs.iter().map(|_| Value::default()).collect();
        let mut outputs: Few<_> = values
            .iter_mut()
            .zip(&descrs)
            .map(|(v, descr)| v.bytes_mut(descr.itemsize()))
            .collect();
        let mut run = || self.run(&[], &mut outputs);
        if self.device.is_cpu() { run() } else { call::detached(py, run) }?;
        drop(outputs);
        values.iter().zip(&descrs).map(|(value, descr)| Ok(value.scalar(descr)?)).collect()
    }

    fn on_arrays<'py>(
        &self,
        py: Python<'py>,
        inputs: &[Source<'py>],
        outs: &[Option<Object<'py>>],
    ) -> Result<Few<Object<'py>>> {
        let output = |(out, descr): (&Option<Object<'py>>, Descr<'py>)| {
            Ok((out.as_ref().map(|out| self.check_out(out, &descr)).transpose()?, descr))
        };
        let outputs = outs.iter().zip(self.plan.result_descrs(py)).map(output);
        let outputs = outputs.collect::<Result<Few<_>>>()?;
        if let [Some(first), Some(second)] = outs
            && py.import("numpy")?.call_method1("shares_memory", (first, second))?.is_truthy()?
        {
            return Err(Error::value(format!("the arrays in `out` of {} overlap", self.plan.name)));
        }
        let mut run = |inputs: &[&[u8]], outputs: &mut [&mut [u8]]| self.run(inputs, outputs);
        let (quick, longest) = (self.device.is_cpu(), self.longest_chunk());
        chunks::for_each(inputs, &outputs, Order::Any, quick, longest, &mut run)
    }

    /// Ctrl-C waits for a chunk, and `jn` alone takes time in proportion to an argument.
    fn longest_chunk(&self) -> usize {
        const ORDERS_A_CHUNK: usize = 1 << 28;
        match (self.plan.name, self.plan.values[0]) {
            ("jn", Some(order)) => {
                let order = order.integer().unsigned_abs() as usize;
                (ORDERS_A_CHUNK / order.max(1)).clamp(1 << 14, IN_PLACE)
            }
            ("jn", None) => 1 << 20,
            _ => IN_PLACE,
        }
    }

    fn check_out<'py>(&self, out: &Object<'py>, wanted: &Descr<'py>) -> Result<Array<'py>> {
        let (py, name) = (out.py(), self.plan.name);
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
            return Err(Error::value(format!(
                "the elements of `out` of {name} share their memory"
            )));
        }
        // SAFETY: The array is alive, and the name ends in NUL.
        let status = unsafe {
            PY_ARRAY_API.PyArray_FailUnlessWriteable(py, array.as_array_ptr(), c"`out`".as_ptr())
        };
        if status < 0 { Err(PyErr::fetch(py).into()) } else { Ok(array.clone()) }
    }

    /// Takes one chunk of each array.
    fn run(&self, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()> {
        if let ([Kind::Truth], [truths]) = (self.plan.function.results, &mut *outputs) {
            return self.run_test(inputs, truths);
        }
        let output = |(bytes, dtype)| Output::slice(dtype, bytes).expect("a chunk is aligned");
        let outputs = outputs.iter_mut().map(|bytes| &mut **bytes).zip(self.plan.output_dtypes());
        self.launch(inputs.iter().copied(), &mut outputs.map(output).collect::<Few<_>>())
    }

    /// The kernel gives an `i32` where NumPy has a byte.
    fn run_test(&self, inputs: &[&[u8]], truths: &mut [u8]) -> Result<()> {
        let (len, mut words) = (truths.len(), Vec::new());
        for (start, truths) in (0..).step_by(COPIED).zip(truths.chunks_mut(COPIED)) {
            let parts = inputs.iter().map(|bytes| {
                let size = bytes.len() / len;
                &bytes[start * size..][..truths.len() * size]
            });
            self.launch(parts, &mut [Output::I32(Sink::Vec(&mut words))])?;
            truths.iter_mut().zip(&words).for_each(|(truth, &word)| *truth = word as u8);
        }
        Ok(())
    }

    fn launch<'a>(
        &self,
        mut chunks: impl Iterator<Item = &'a [u8]>,
        outputs: &mut [Output<'_>],
    ) -> Result<()> {
        let inputs = self.plan.arguments(|dtype| {
            let chunk = chunks.next().and_then(|bytes| Input::slice(dtype, bytes));
            chunk.expect("each array has an aligned chunk")
        });
        Ok(self.plan.function.evaluate_into(self.device, self.tier, &inputs, outputs)?)
    }
}
