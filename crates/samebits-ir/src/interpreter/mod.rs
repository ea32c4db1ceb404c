//! Runs a program without compiling it, with the instructions that every processor of the
//! architecture has.
//!
//! Each statement becomes a closure that runs over a batch of up to 512 elements of one row, so the
//! cost of finding it is shared. A uniform value is computed once for the batch.

mod arithmetic;
mod compile;
mod control;
mod frame;
mod memory;

use crate::passes;
use crate::program::Program;
use frame::{BATCH, Frame, Line, Step, Stop};
use std::cell::Cell;
use std::ops::Range;

/// A program that is ready to run, on any number of threads at once.
pub struct Interpreter {
    steps: Vec<Step>,
    parameters: usize,
    /// The size of its registers.
    lines: usize,
}

impl Interpreter {
    /// # Panics
    /// If the program uses what only a GPU has: approximations or shared memory.
    pub fn new(program: &Program) -> Self {
        let (steps, bytes) = compile::compile(&passes::for_cpu(program), &program.parameters);
        let lines = bytes.div_ceil(size_of::<Line>());
        Self { steps, parameters: program.parameters.len(), lines }
    }

    /// Runs these `elements` of a launch with rows of `columns`. `arguments` has the bits of each of
    /// the program's parameters.
    ///
    /// # Safety
    /// The program's operands must have the types that their operations take. Its loads and stores
    /// must lie in memory that these elements may read and write.
    pub unsafe fn run(&self, arguments: &[u64], columns: usize, elements: Range<usize>) {
        // SAFETY: passed on to the caller.
        unsafe { self.run_until(arguments, columns, elements, &|| false) }
    }

    /// The same, but loops ask `stop` now and then. Once it says yes, nothing more is stored.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    pub unsafe fn run_until(
        &self,
        arguments: &[u64],
        columns: usize,
        mut elements: Range<usize>,
        stop: &dyn Fn() -> bool,
    ) {
        thread_local!(static REGISTERS: Cell<Vec<Line>> = const { Cell::new(Vec::new()) });
        assert_eq!(arguments.len(), self.parameters, "one argument for each parameter");
        // A thread that is ending may have lost its own, and `stop` may run another program.
        let mut registers = REGISTERS.try_with(Cell::take).unwrap_or_default();
        registers.resize(self.lines.max(registers.len()), Line::ZERO);
        let stop = &Stop::new(stop);
        while !elements.is_empty() {
            let (row, column) = (elements.start / columns, elements.start % columns);
            let len = elements.len().min(columns - column).min(BATCH);
            let place = [row as u32, column as u32, columns as u32];
            // SAFETY: the registers are those that the steps were compiled for, and the caller
            // vouches for the rest.
            let frame = unsafe { Frame::new(&mut registers, arguments, stop, place, len) };
            self.steps.iter().take_while(|_| !stop.has_come()).for_each(|step| step(&frame));
            elements.start += len;
        }
        let _ = REGISTERS.try_with(|kept| kept.set(registers));
    }
}
