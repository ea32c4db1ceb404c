//! Runs the kernels in order, and keeps their buffers between images.

use super::backproject::{carry, finish};
use super::band::{self, Adder, Band, Pieces};
use super::fft::{Batch, Fft};
use super::former::Signal;
use super::plan::Plan;
use super::profiles;
use crate::{Collection, Grid, Quality, Result, Settings, Window};
use num_complex::Complex32;
use samebits::prelude::*;
use std::ops::Range;

/// How much is done at once. These bound the memory, and change no bit.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// About the most pixels in a band of the image, unless one row of tiles has more.
    pub band_pixels: usize,
    /// The most pulses in a batch; a power of two.
    pub batch_pulses: usize,
    /// The most bytes for a batch, unless one pulse needs more.
    pub batch_bytes: usize,
}

impl Split {
    /// A CPU wants a tile's share of a batch in its cache, and a GPU wants few launches.
    pub fn for_device(device: &Device) -> Self {
        let batch_pulses = if device.is_cpu() { 64 } else { 1024 };
        Self { band_pixels: 1 << 24, batch_pulses, batch_bytes: 1 << 29 }
    }
}

/// A step that has just been launched.
pub enum Step {
    Compression,
    /// With the share of all the work that is launched so far.
    Backprojection(f64),
    Readout,
}

pub type Observer<'a> = &'a mut dyn FnMut(Step) -> Result<()>;

/// A pipeline of any quality.
pub trait Form: Send {
    /// Fills `pixels`. The signal has the collection's length.
    fn form(
        &mut self,
        signal: Signal<'_>,
        pixels: &mut [Complex32],
        observe: Observer<'_>,
    ) -> Result<()>;
}

pub fn new(
    device: &Device,
    collection: &Collection,
    grid: Grid,
    settings: Settings,
    split: Split,
) -> Result<Box<dyn Form>> {
    let job = Job {
        device: device.clone(),
        collection: collection.clone(),
        plan: Plan::new(collection, &grid, settings.quality),
        grid,
        split,
    };
    let (ranging, window) = (job.plan.ranging, settings.window);
    Ok(match settings.quality {
        Quality::Draft => Box::new(Pipeline::new(job, window, band::draft(device, ranging))?),
        Quality::Standard => Box::new(Pipeline::new(job, window, band::standard(device, ranging))?),
        Quality::High => Box::new(Pipeline::new(job, window, band::high(device, ranging))?),
    })
}

struct Job {
    device: Device,
    collection: Collection,
    grid: Grid,
    plan: Plan,
    split: Split,
}

impl Job {
    /// A positive sign is imaged as the conjugate of the conjugate signal's image.
    fn imaginary_gain(&self) -> f32 {
        -f32::from(self.collection.sign().value())
    }
}

/// Profiles have pieces of `TERMS` terms.
struct Pipeline<const TERMS: usize> {
    job: Job,
    fft: Fft,
    gains: Buffer<[f32; 2]>,
    uploaded: Buffer<Complex32>,
    pieces: Pieces<TERMS>,
    add: Adder<TERMS>,
    /// The last band, if it was finished and so has its sums at zero.
    band: Option<Band>,
    strips: Buffer<Complex32>,
    rows: Buffer<Complex32>,
}

impl<const TERMS: usize> Form for Pipeline<TERMS> {
    fn form(
        &mut self,
        signal: Signal<'_>,
        pixels: &mut [Complex32],
        observe: Observer<'_>,
    ) -> Result<()> {
        let (tiling, [width, height]) = (self.job.plan.tiling.clone(), self.job.grid.size());
        let most_rows = (self.job.split.band_pixels / width).max(1);
        let band_height = height.div_ceil(height.div_ceil(most_rows)).next_multiple_of(tiling.side);
        for (first, pixels) in
            (0..).step_by(band_height).zip(pixels.chunks_mut(band_height * width))
        {
            let pixel_rows = first..first + pixels.len() / width;
            let rows = tiling.rows_for(&pixel_rows);
            let Job { device, collection, plan, .. } = &self.job;
            let kept = self.band.take().filter(|band| band.rows == rows);
            let mut band = kept.map_or_else(|| Band::new(device, collection, plan, rows), Ok)?;
            let shares = [pixel_rows.start, pixel_rows.end].map(|row| row as f64 / height as f64);
            self.sum_pulses(signal, &mut band, shares, observe)?;

            let (device, gain) = (&self.job.device, self.job.imaginary_gain());
            finish::launch(device, &mut band.sums, &mut band.totals, gain)
                .write_flat(&mut self.strips)?;
            tiling.untile(device, &self.strips, pixel_rows.len(), &mut self.rows)?;
            self.rows.read(pixels)?;
            self.band = Some(band);
            observe(Step::Readout)?;
        }
        Ok(())
    }
}

impl<const TERMS: usize> Pipeline<TERMS> {
    fn new(job: Job, window: Window, add: Adder<TERMS>) -> Result<Self> {
        let Job { device, collection, plan, .. } = &job;
        let weights = profiles::weights(window, collection.samples(), plan.bins, TERMS);
        let gain = |weight: f64| [weight as f32, weight as f32 * job.imaginary_gain()];
        let gains = window.weights(collection.pulses().len()).into_iter().map(gain);
        Ok(Self {
            fft: Fft::new(device, &weights, plan.oversampling)?,
            gains: device.upload(&gains.collect::<Vec<_>>())?,
            uploaded: device.buffer(),
            pieces: device.buffer(),
            add,
            band: None,
            strips: device.buffer(),
            rows: device.buffer(),
            job,
        })
    }

    /// The band is the share of all the work from `before` to `after`.
    fn sum_pulses(
        &mut self,
        signal: Signal<'_>,
        band: &mut Band,
        [before, after]: [f64; 2],
        observe: Observer<'_>,
    ) -> Result<()> {
        let (count, plan) = (self.job.collection.pulses().len(), self.job.plan.clone());
        let batch = self.batch_len(band);
        for first in (0..count).step_by(batch) {
            let pulses = first..count.min(first + batch);
            self.compress(signal, &pulses, band)?;
            observe(Step::Compression)?;

            (self.add)(band, pulses.clone(), &self.pieces)?;
            if pulses.end % plan.block == 0 && pulses.end < count {
                carry::launch(&self.job.device, &mut band.sums, &mut band.totals).run()?;
            }
            let left = (count - pulses.end) as f64 / count as f64;
            observe(Step::Backprojection(after - left * (after - before)))?;
        }
        Ok(())
    }

    /// A power of two that divides the plan's block.
    fn batch_len(&self, band: &Band) -> usize {
        let Job { plan, split, .. } = &self.job;
        let complex_numbers = 2 * plan.bins + TERMS * band.gates.row_len + 11 * band.centres.len();
        let affordable = split.batch_bytes / (complex_numbers * size_of::<Complex32>());
        (1 << affordable.max(1).ilog2()).min(split.batch_pulses).min(plan.block)
    }

    fn compress(&mut self, signal: Signal<'_>, pulses: &Range<usize>, band: &Band) -> Result<()> {
        let Job { device, collection, .. } = &self.job;
        let samples = pulses.start * collection.samples()..pulses.end * collection.samples();
        let (signal, first_sample) = match signal {
            Signal::Device(buffer) => (buffer, samples.start),
            Signal::Stream(_) => unreachable!(),
            Signal::Host(signal) => {
                collection.check_samples(pulses.start, &signal[samples.clone()])?;
                self.uploaded.write(&signal[samples])?;
                (&self.uploaded, 0)
            }
        };
        let (count, first_pulse) = (pulses.len(), pulses.start);
        self.fft.run(Batch { count, signal, first_sample, gains: &self.gains, first_pulse })?;
        Ok(band.gates.cut(device, &self.fft, pulses, &mut self.pieces)?)
    }
}
