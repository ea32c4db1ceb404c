//! A reduction from its checks to its results, as passes that each shorten the lines.

use super::cpu::{self, Tiling};
use super::gpu;
use super::number::RecordType;
use super::plan::{Input, Integers, Nodes, Output, Plan, Report, Statistic};
use super::steps::SLACK;
use super::tiles::Tile;
use crate::cpu::{Level, with_standard_floats};
use crate::device::{Scratch, Slot, zeroed_vec};
use crate::lanes::record::ScalarType;
use crate::launch::{IntoSlots, Slots, Untyped};
use crate::{Axis, Device, Error, MAX_LEN, Result};
use std::hint::black_box;

/// The values to reduce.
pub enum Leaves<'a> {
    /// An array of numbers.
    Array(&'a Device, Slot<'a>),
    Kernel(Untyped<'a>),
}

/// What to compute.
#[derive(Clone, Copy)]
pub struct Request {
    pub statistic: Statistic,
    /// `None` makes all elements one line.
    pub axis: Option<Axis>,
    /// What a variance's divisor lacks of the line's length.
    pub ddof: f64,
}

/// Writes the results of each line to `target`.
///
/// # Safety
/// A kernel must have the arguments that it takes, and results of these `types`.
pub unsafe fn reduce<'a, O>(
    leaves: Leaves<'_>,
    types: Vec<RecordType>,
    request: Request,
    (device, target): (&'a Device, impl IntoSlots<'a, O>),
) -> Result<()> {
    let mut job = Job::new(leaves, types, request)?;
    let (mut slots, len) = (Slots::new(device, job.plan.statistic.name()), job.results());
    target.check(&slots, len)?;
    // SAFETY: passed on to the caller.
    unsafe { job.prepare() }?;
    target.add_to(&mut slots, len)?;
    // SAFETY: as above.
    unsafe { job.finish(slots.into_vec()) }
}

/// Refuses an array that is not all of `axis`, or is another device's.
pub fn check_array(
    device: &Device,
    name: &'static str,
    array: &Slot<'_>,
    axis: Axis,
) -> Result<()> {
    check_axis(name, "x", array.shape().map_or(0, |shape| shape.len()), axis)?;
    let storage = array.place().and_then(|place| place.storage());
    storage.map_or(Ok(()), |storage| device.check_owner(name, "x", storage))
}

pub fn check_axis(
    kernel: &'static str,
    argument: &'static str,
    len: usize,
    axis: Axis,
) -> Result<()> {
    if len != axis.elements() {
        return Err(Error::LengthMismatch { kernel, argument, len, expected: axis.elements() });
    }
    match len > MAX_LEN {
        true => Err(Error::TooLong { kernel, argument, len, limit: MAX_LEN }),
        false => Ok(()),
    }
}

/// How a device cuts the lines in one pass.
#[derive(Clone, Copy)]
pub enum Cut {
    Cpu { level: Level, rows: usize },
    Gpu(Tile),
}

impl Cut {
    fn new(device: &Device, plan: &Plan, axis: Axis, input: &Input<'_>) -> Result<Self> {
        Ok(match (device.level(), device.block_limits()) {
            (Some(level), _) => {
                Self::Cpu { level, rows: Tiling::new(plan, axis).part(device.threads()) }
            }
            (_, limits) => Self::Gpu(gpu::tile(limits.expect("it is a GPU"), plan, axis, input)?),
        })
    }

    /// The elements in each part of a line.
    fn rows(self) -> usize {
        match self {
            Self::Cpu { rows, .. } => rows,
            Self::Gpu(tile) => tile.rows(),
        }
    }

    /// # Safety
    /// As for [`gpu::pass`].
    unsafe fn pass(
        self,
        device: &Device,
        (plan, axis): (&Plan, Axis),
        input: Input<'_>,
        output: Output<'_>,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Self::Cpu { level, rows } => {
                    cpu::pass(device, level, plan, (axis, rows), input, output)
                }
                Self::Gpu(tile) => gpu::pass(device, plan, (axis, tile), input, output),
            }
        }
    }

    /// A node for each part of each line.
    ///
    /// # Safety
    /// As for [`gpu::pass`].
    pub unsafe fn nodes(
        self,
        device: &Device,
        (plan, axis): (&Plan, Axis),
        input: Input<'_>,
    ) -> Result<Nodes<Scratch<u64>>> {
        let below = if let Input::Nodes(nodes) = &input { nodes.span } else { 1 };
        let pitch = axis.lines() * axis.len.div_ceil(self.rows()) + SLACK;
        let (mut words, span) = (device.scratch(plan.planes * pitch)?, below * self.rows());
        let output = Output::Nodes(Nodes { words: &mut words, pitch, span });
        // SAFETY: passed on to the caller.
        unsafe { self.pass(device, (plan, axis), input, output) }?;
        Ok(Nodes { words, pitch, span })
    }
}

/// A reduction that is under way.
struct Job<'a> {
    device: &'a Device,
    plan: Plan,
    /// Of what the next pass reads.
    axis: Axis,
    /// The first pass takes them.
    leaves: Option<Input<'a>>,
    /// The latest pass made them.
    nodes: Option<Nodes<Scratch<u64>>>,
    /// The bits of the trees' scale, as an `f32` and as an `f64`.
    scale: [u64; 2],
}

impl<'a> Job<'a> {
    fn new(leaves: Leaves<'a>, types: Vec<RecordType>, request: Request) -> Result<Self> {
        let Request { mut statistic, axis, ddof } = request;
        let name = statistic.name();
        let (device, axis, leaves) = match leaves {
            Leaves::Array(device, array) => {
                let axis = axis.expect("an array comes with its axis");
                check_array(device, name, &array, axis)?;
                (device, axis, Input::Array(array))
            }
            Leaves::Kernel(kernel) => {
                let shape = kernel.check()?;
                let axis = axis.unwrap_or(Axis::flat(shape.len()));
                check_axis(name, kernel.code.name, shape.len(), axis)?;
                (kernel.device(), axis, Input::Kernel(kernel, shape))
            }
        };
        if axis.lines() > MAX_LEN {
            let (len, limit) = (axis.lines(), MAX_LEN);
            return Err(Error::TooLong { kernel: name, argument: "output", len, limit });
        }
        match (statistic, axis.len) {
            (Statistic::Extreme { .. }, 0) => {
                return Err(Error::EmptyReduction { statistic: name });
            }
            // Without a neighbour, -0 keeps its sign.
            (Statistic::CompensatedSum, 1) => statistic = Statistic::Sum(Integers::Kept),
            _ => {}
        }
        let scale = with_standard_floats(|| {
            let len = black_box(axis.len as f64);
            let divisor = if ddof > len { 0.0 } else { len - ddof };
            let scale = if statistic == Statistic::Mean { len } else { len / divisor };
            black_box([(scale as f32).to_bits().into(), scale.to_bits()])
        });
        let plan = Plan::new(statistic, types)?;
        Ok(Self { device, plan, axis, leaves: Some(leaves), nodes: None, scale })
    }

    /// The elements in each target.
    fn results(&self) -> usize {
        match self.plan.statistic {
            Statistic::Extreme { report: Report::Position, .. } => {
                self.axis.lines() * self.plan.fields.len()
            }
            _ => self.axis.lines(),
        }
    }

    /// Calls `pass` with what the next pass reads.
    fn next<R>(&mut self, pass: impl FnOnce(&Self, Input<'_>) -> R) -> R {
        match self.leaves.take() {
            Some(leaves) => pass(self, leaves),
            None => pass(self, self.borrowed_nodes()),
        }
    }

    fn borrowed_nodes(&self) -> Input<'_> {
        let Nodes { words, pitch, span } = self.nodes.as_ref().expect("a pass has been made");
        Input::Nodes(Nodes { words, pitch: *pitch, span: *span })
    }

    fn cut(&self) -> Result<Cut> {
        let cut = |input: &Input<'_>| Cut::new(self.device, &self.plan, self.axis, input);
        self.leaves.as_ref().map_or_else(|| cut(&self.borrowed_nodes()), cut)
    }

    /// Makes all passes but the last, and finds any overflow.
    ///
    /// # Safety
    /// As for [`reduce`].
    unsafe fn prepare(&mut self) -> Result<()> {
        let (device, checked) = (self.device, self.plan.is_checked());
        if self.axis.lines() == 0 {
            return Ok(());
        }
        if self.axis.len == 0 {
            // Nodes of zeros give a sum of 0, and a mean of 0 / 0.
            let pitch = self.axis.lines() + SLACK;
            let mut words = device.scratch(self.plan.planes * pitch)?;
            words.write(&zeroed_vec(self.plan.planes * pitch)?)?;
            (self.leaves, self.nodes) = (None, Some(Nodes { words, pitch, span: 1 }));
            self.axis.len = 1;
        }
        let cut = loop {
            let cut = self.cut()?;
            // A check would run a kernel twice.
            if cut.rows() >= self.axis.len && !(checked && self.leaves.is_some()) {
                break cut;
            }
            // SAFETY: passed on to the caller.
            let nodes =
                self.next(|job, input| unsafe { cut.nodes(device, (&job.plan, job.axis), input) });
            self.nodes = Some(nodes?);
            self.axis.len = self.axis.len.div_ceil(cut.rows());
        };
        if !checked {
            return Ok(());
        }
        let mut overflows = device.scratch(self.plan.fields.len())?;
        overflows.write(&vec![0; self.plan.fields.len()])?;
        let output = Output::Overflows(&mut overflows);
        // SAFETY: the nodes and the words are the plan's.
        unsafe { cut.pass(device, (&self.plan, self.axis), self.borrowed_nodes(), output) }?;
        let overflows = self.plan.fields.iter().zip(overflows.to_vec()?);
        match overflows.filter(|&(_, word)| word != 0).find_map(|(field, _)| field.limit) {
            Some(limit) => Err(overflow(self.plan.statistic, limit)),
            None => Ok(()),
        }
    }

    /// # Safety
    /// As for [`reduce`].
    unsafe fn finish(mut self, outputs: Vec<Slot<'_>>) -> Result<()> {
        if self.axis.lines() == 0 {
            return Ok(());
        }
        let bytes = outputs.iter().map(|slot| match slot {
            Slot::Each { size, len, .. } => size * len,
            _ => 0,
        });
        assert!(bytes.eq(self.plan.outputs.iter().map(|size| size * self.axis.lines())));
        let (cut, output) = (self.cut()?, Output::Results(outputs, self.scale));
        // SAFETY: the outputs' sizes were just checked, and the caller vouches for the rest.
        self.next(|job, input| unsafe {
            cut.pass(job.device, (&job.plan, job.axis), input, output)
        })
    }
}

pub fn overflow(statistic: Statistic, limit: ScalarType) -> Error {
    let integer = match limit {
        ScalarType::I32 => "i32",
        ScalarType::U32 => "u32",
        ScalarType::I64 => "i64",
        _ => "u64",
    };
    Error::Overflow { statistic: statistic.name(), integer }
}
