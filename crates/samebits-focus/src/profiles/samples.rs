//! A batch of pulses on the device, as they were given.

use num_complex::Complex32;
use samebits::prelude::*;
use samebits::{Argument, Host};
use std::ops::Range;

#[derive(Clone)]
pub struct SampleBatch<'a> {
    /// Their numbers in the collection.
    pub pulses: Range<usize>,
    pub per_pulse: usize,
    /// It holds the samples of each in turn, from `first_sample` on.
    pub buffer: &'a Buffer<Complex32>,
    pub first_sample: usize,
}

#[derive(Clone, Copy, Arguments)]
pub struct Samples<B: Backend> {
    pub values: Table<C32<B>>,
    pub first_sample: Uniform<B>,
    pub per_pulse: Uniform<B>,
    pub first_pulse: Uniform<B>,
}

impl<'a> SampleBatch<'a> {
    pub fn argument(&self) -> impl Argument<'a, Samples<Host>> + use<'a> {
        SamplesArgs {
            values: self.buffer,
            first_sample: self.first_sample as u32,
            per_pulse: self.per_pulse as u32,
            first_pulse: self.pulses.start as u32,
        }
    }
}

impl<B: Backend> Samples<B> {
    /// Those of a pulse, which is counted within the batch.
    #[kernel(inline)]
    pub fn of(self, pulse: Uniform<B>) -> Table<C32<B>> {
        self.values.slice(self.first_sample + pulse * self.per_pulse, self.per_pulse)
    }
}
