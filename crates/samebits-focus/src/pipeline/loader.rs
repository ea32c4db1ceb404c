//! Brings a batch of pulses to the device, wherever the signal is.

use crate::error::Result;
use crate::plan::memory::{Bytes, COMPLEX, Footprint};
use crate::profiles::samples::SampleBatch;
use crate::radar::signal::{Signal, SignalShape, all_usable};
use num_complex::Complex32;
use samebits::prelude::*;
use std::ops::Range;

pub struct PulseLoader {
    pub shape: SignalShape,
    /// The last batch of a stream.
    read: Vec<Complex32>,
    uploaded: Buffer<Complex32>,
    /// Which pulses of a stream have been found unusable, and replaced by zeros.
    pub skipped: Vec<bool>,
    /// Whether any has been found usable.
    pub any_usable: bool,
}

impl PulseLoader {
    pub fn new(device: &Device, shape: SignalShape) -> Self {
        let skipped = vec![false; shape.pulses];
        Self { shape, read: Vec::new(), uploaded: device.buffer(), skipped, any_usable: false }
    }

    pub fn footprint(&self) -> Footprint {
        let batch = Bytes { pulse: COMPLEX * self.shape.samples, ..Bytes::default() };
        Footprint { host: batch, device: batch }
    }

    /// Forgets the last image's skipped pulses.
    pub fn start(&mut self) {
        self.skipped.fill(false);
        self.any_usable = false;
    }

    /// Reads and checks a batch, and queues its upload, while a GPU still works on the batch before.
    pub fn load<'a>(
        &'a mut self,
        signal: Signal<'a>,
        pulses: Range<usize>,
    ) -> Result<SampleBatch<'a>> {
        let per_pulse = self.shape.samples;
        let samples = pulses.start * per_pulse..pulses.end * per_pulse;
        match signal {
            Signal::Device(buffer) => {
                return Ok(SampleBatch { pulses, per_pulse, buffer, first_sample: samples.start });
            }
            Signal::Host(signal) => {
                self.shape.check_values(pulses.start, &signal[samples.clone()])?;
                self.uploaded.write(&signal[samples])?;
            }
            Signal::Stream(source) => {
                self.read.resize(samples.len(), Complex32::ZERO);
                source.read(pulses.clone(), &mut self.read)?;
                for (skipped, samples) in
                    self.skipped[pulses.clone()].iter_mut().zip(self.read.chunks_mut(per_pulse))
                {
                    *skipped = !all_usable(samples);
                    self.any_usable |= !*skipped;
                    if *skipped {
                        samples.fill(Complex32::ZERO);
                    }
                }
                self.uploaded.write(&self.read)?;
            }
        }
        Ok(SampleBatch { pulses, per_pulse, buffer: &self.uploaded, first_sample: 0 })
    }
}
