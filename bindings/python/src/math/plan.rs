//! What a call of a math function or a kernel will launch, and how each argument gets there.

use super::Few;
use super::chunks::{IN_PLACE, TINY};
use super::launcher::Launcher;
use super::ndarray::{Array, Value};
use super::view::{Piece, Shape, View, Walk, broadcast};
use crate::call;
use crate::error::Result;
use pyo3::prelude::*;
use samebits::__private::{Code, Number, Untyped};
use samebits::Device;
use samebits_catalog::{Function, Tier};

pub enum Callee {
    /// With the name by which it was called.
    Function(&'static str, &'static Function, &'static Code),
    Kernel(Py<Launcher>, Tier),
}

/// How an argument reaches the kernel.
pub enum Feed {
    /// It is the same for all elements.
    Value(Value, Number),
    /// It broadcasts, and is converted to this type.
    Array(Number),
    /// It is passed whole.
    Table(Number),
    /// It is a shape, which broadcasts. The kernel gets the number of each launch's first element.
    Index(Shape),
}

/// A kernel, and the arguments that are the same for all elements.
#[pyclass(frozen, module = "samebits._native")]
pub struct Plan {
    pub callee: Callee,
    pub feeds: Few<Feed>,
    /// As the caller gets them.
    pub results: Few<Number>,
}

/// A plan, and those of its arrays and tables that are in main memory.
pub struct Planned<'py> {
    pub plan: Plan,
    pub arrays: Few<Array<'py>>,
}

/// The memory of a launch. Each element has the size that the plan gives it.
pub struct Operands<'a> {
    /// The arrays, which broadcast to the walk's shape, and the tables, which are dense.
    pub inputs: &'a [View],
    pub outputs: &'a [View],
    pub walk: &'a Walk,
    /// Whether they are in the device's memory, rather than in main memory.
    pub on_cuda: bool,
    /// The number that a kernel's index gives to the walk's first element.
    pub first: usize,
}

impl Plan {
    pub fn name(&self) -> &str {
        match &self.callee {
            Callee::Function(name, ..) => name,
            Callee::Kernel(launcher, _) => &launcher.get().formula().name,
        }
    }

    /// What messages call an argument.
    pub fn label(&self, position: usize) -> String {
        match &self.callee {
            Callee::Function(name, row, _) => {
                format!("`{}` of {name}", row.parameters[position].name)
            }
            Callee::Kernel(launcher, _) => launcher.get().formula().inputs[position].label.clone(),
        }
    }

    /// The position of each array and table, its type, and whether it is a table.
    pub fn inputs(&self) -> impl Iterator<Item = (usize, Number, bool)> + Clone {
        self.feeds.iter().enumerate().filter_map(|(position, feed)| match *feed {
            Feed::Array(number) => Some((position, number, false)),
            Feed::Table(number) => Some((position, number, true)),
            _ => None,
        })
    }

    /// Those of `inputs` that broadcast.
    pub fn arrays<'a, T>(&self, inputs: &'a [T]) -> impl Iterator<Item = &'a T> + Clone {
        inputs.iter().zip(self.inputs()).filter(|(_, (.., is_table))| !is_table).map(|(x, _)| x)
    }

    /// The results as the kernel writes them. A math function gives a truth value as an `i32`.
    pub fn stored(&self) -> impl Iterator<Item = Number> {
        self.results.iter().map(|&number| match (&self.callee, number) {
            (Callee::Function(..), Number::Bool) => Number::I32,
            _ => number,
        })
    }

    pub fn stores_its_results(&self) -> bool {
        self.stored().eq(self.results.iter().copied())
    }

    /// Whether the elements must be taken in row-major order.
    pub fn has_index(&self) -> bool {
        self.feeds.iter().any(|feed| matches!(feed, Feed::Index(_)))
    }

    /// Whether even a few elements may take long.
    pub fn has_loops(&self) -> bool {
        matches!(&self.callee, Callee::Kernel(launcher, _) if launcher.get().formula().has_loops())
    }

    /// The shape of the results.
    pub fn shape_of<'a>(
        &'a self,
        inputs: &'a [View],
        outs: impl Iterator<Item = &'a View> + Clone,
    ) -> Result<Shape> {
        let given = self.feeds.iter().filter_map(|feed| match feed {
            Feed::Index(shape) => Some(&shape[..]),
            _ => None,
        });
        let arrays = self.arrays(inputs).map(|view| &view.shape[..]);
        broadcast(self.name(), arrays.chain(given), outs.map(|view| &view.shape[..]))
    }

    /// The most elements of host arrays in a launch. Ctrl-C waits for that of a math function, and
    /// `jn` alone takes time in proportion to an argument.
    pub fn longest(&self) -> usize {
        const ORDERS_A_CHUNK: usize = 1 << 28;
        match (&self.callee, self.feeds.first()) {
            (Callee::Function("jn", ..), Some(Feed::Value(order, _))) => {
                let order = order.integer().unsigned_abs() as usize;
                (ORDERS_A_CHUNK / order.max(1)).clamp(1 << 14, IN_PLACE)
            }
            (Callee::Function("jn", ..), _) => 1 << 20,
            _ => IN_PLACE,
        }
    }

    /// Computes a piece of the walk.
    ///
    /// # Safety
    /// The operands must be this plan's, and their memory must last until the device has finished. No
    /// element of an output may share its memory with another of any operand.
    pub unsafe fn run(&self, device: &Device, operands: &Operands<'_>, piece: Piece) -> Result<()> {
        let cuda = operands.on_cuda.then_some(device);
        let mut outputs = Few::new();
        for view in operands.outputs {
            // SAFETY: passed on to the caller.
            outputs.push(unsafe { operands.walk.lend(view, piece, cuda) }?);
        }
        // SAFETY: passed on to the caller.
        unsafe { self.bind(device, operands, piece, |launch| launch.write(&mut outputs)) }
    }

    /// Gives `finish` the launch of a piece, which has its arguments but no outputs.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    pub unsafe fn bind<T>(
        &self,
        device: &Device,
        &Operands { inputs, walk, on_cuda, first, .. }: &Operands<'_>,
        piece: Piece,
        finish: impl FnOnce(Untyped<'_>) -> samebits::Result<T>,
    ) -> Result<T> {
        let cuda = on_cuda.then_some(device);
        let mut lent = Few::new();
        for (view, (.., is_table)) in inputs.iter().zip(self.inputs()) {
            // SAFETY: passed on to the caller.
            lent.push(unsafe {
                if is_table { view.lend_whole(cuda) } else { walk.lend(view, piece, cuda) }
            }?);
        }
        let launch = |device: &Device, code: &Code| {
            let (mut launch, mut lent) = (Untyped::new(device, code, piece.len), lent.iter());
            let mut next = || lent.next().expect("each array is given");
            for feed in &self.feeds {
                match feed {
                    Feed::Value(value, number) => launch.value(value.bytes(number.size())),
                    Feed::Array(_) => launch.array(next()),
                    Feed::Table(_) => launch.table(next()),
                    Feed::Index(_) => launch.value(&((first + piece.first) as u64).to_le_bytes()),
                }
            }
            Ok(finish(launch)?)
        };
        match &self.callee {
            Callee::Function(.., code) => launch(device, code),
            Callee::Kernel(launcher, tier) => {
                let code = launcher.get().code(*tier);
                let is_brief = !device.is_cpu() || (piece.len < TINY && !self.has_loops());
                match is_brief {
                    true => call::with_deferred(launch(device, code)),
                    false => call::interruptible(device, |device| launch(device, code)),
                }
            }
        }
    }
}
