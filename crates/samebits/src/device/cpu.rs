//! Launches on this processor: compiled for its level, beforehand or by LLVM, or else interpreted.

use super::interrupt::Interrupt;
use super::programs::{Form, Programs, passing};
use super::runner::{Engine, Runner};
use super::schedule::Threads;
use super::slot::{Shape, Slot};
use super::vectors::Vectors;
use crate::Result;
use crate::code::Code;
use crate::cpu::Level;
use crate::routine::Routine;
use crate::trace::{Approximations, Passing};
use std::ops::Range;
use std::sync::Arc;

/// The fewest elements that a thread takes at a time, which are whole vectors in any form.
const UNIT: usize = 32;

pub struct Cpu {
    level: Level,
    threads: Threads,
    programs: Programs<Arc<Routine>>,
}

impl Cpu {
    /// `level` must have passed [`Level::check`].
    pub fn new(level: Level, threads: Option<usize>) -> Result<Self, rayon::ThreadPoolBuildError> {
        Ok(Self { level, threads: Threads::new(threads)?, programs: Programs::default() })
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// # Safety
    /// `slots` must be those of the kernel's parameters and outputs, in host memory, and fit `shape`.
    pub unsafe fn run(
        &self,
        kernel: &Code,
        shape: Shape,
        slots: &mut [Slot<'_>],
        threads: &Threads,
        interrupt: Option<&Interrupt>,
    ) -> Result<()> {
        let is_dense = !slots.iter().any(|slot| matches!(slot, Slot::Strided { .. }));
        if let Some(vectorized) = kernel.vectorized(self.level).filter(|_| is_dense) {
            // SAFETY: passed on to the caller. Each vector is run once, and all before this returns.
            let vectors = unsafe { Vectors::new(vectorized, shape, slots) };
            threads.run(vectors.count(), &|range| vectors.run(range), None);
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        let runner = unsafe { self.runner(kernel, shape, slots, &[], interrupt) }?;
        let per_row = shape.columns.div_ceil(UNIT);
        let element = |unit: usize| unit / per_row * shape.columns + unit % per_row * UNIT;
        // SAFETY: each element is run once, and all before this returns.
        let run = |units: Range<usize>| unsafe {
            runner.run(element(units.start)..element(units.end), &[]);
        };
        threads.run(shape.rows * per_row, &run, interrupt);
        Ok(())
    }

    /// # Safety
    /// As for [`run`](Self::run), with outputs whose records have the bytes of `results` after `slots`.
    pub unsafe fn runner<'a>(
        &self,
        kernel: &Code,
        shape: Shape,
        slots: &'a mut [Slot<'_>],
        results: &[usize],
        interrupt: Option<&'a Interrupt>,
    ) -> Result<Runner<'a>> {
        let engine = self.engine(kernel, slots, results.len())?;
        // SAFETY: passed on to the caller.
        Ok(unsafe { Runner::new(engine, shape, slots, results, interrupt) })
    }

    fn engine(&self, kernel: &Code, slots: &[Slot<'_>], results: usize) -> Result<Engine> {
        if let Some(vectorized) = kernel.vectorized(self.level) {
            return Ok(Engine::Vectorized(vectorized));
        }
        let results = std::iter::repeat_n(Passing::Writable, results);
        let passing = slots.iter().map(passing).chain(results);
        let interpreted = || {
            let forms = passing.clone().map(Form::dense).collect();
            let prepare = |program: &_| Arc::new(Routine::interpreted(program));
            Ok(self.programs.get(kernel, forms, Approximations::Never, prepare)?.prepared.clone())
        };
        kernel.routine(self.level, passing.clone()).unwrap_or_else(interpreted).map(Engine::Routine)
    }
}
