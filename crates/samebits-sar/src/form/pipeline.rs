//! Runs the kernels in order, and keeps their buffers between images.

use super::anchors::anchor;
use super::backproject::{by_distance, by_series, carry, finish};
use super::fft::{Batch, Fft};
use super::former::Signal;
use super::plan::{Plan, Ranging};
use super::profiles::{self, Gates};
use super::tiles::STRIP;
use crate::{Collection, Grid, Quality, Result, Settings};
use num_complex::Complex32;
use samebits::prelude::*;
use std::marker::PhantomData;
use std::ops::Range;

/// How much is done at once. These bound the memory, and change no bit.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The most pixels in a band of the image, unless one row of tiles has more.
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
    Ok(match settings.quality {
        Quality::Draft => Box::new(Pipeline::<2, Rough>::new(job, settings)?),
        Quality::Standard => Box::new(Pipeline::<4, Rough>::new(job, settings)?),
        Quality::High => Box::new(Pipeline::<4, Precise>::new(job, settings)?),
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

/// Whole rows of tiles, and their sums.
struct Band {
    rows: Range<usize>,
    centres: Buffer<[f64; 3]>,
    gates: Gates,
    sums: Buffer<[Complex32; STRIP]>,
    totals: Buffer<[Complex32; STRIP]>,
}

impl Band {
    fn new(job: &Job, rows: Range<usize>) -> Result<Self> {
        let Job { device, collection, plan, .. } = job;
        let centres = device.upload(&plan.tiling.each_centre(rows.clone()))?;
        let strips = centres.len() * plan.tiling.strips();
        Ok(Self {
            gates: Gates::new(device, collection, plan, plan.tiling.centres(rows.clone()))?,
            sums: device.zeros(strips)?,
            totals: device.zeros(strips)?,
            centres,
            rows,
        })
    }
}

type Anchors<const MONOMIALS: usize> = Buffer<[[f32; 2]; MONOMIALS]>;

/// Profiles have pieces of `TERMS` terms, and phasors are of the tier `Q`.
struct Pipeline<const TERMS: usize, Q> {
    job: Job,
    fft: Fft,
    gains: Buffer<[f32; 2]>,
    uploaded: Buffer<Complex32>,
    pieces: Buffer<[Complex32; TERMS]>,
    quadratic: Anchors<6>,
    cubic: Anchors<10>,
    origins: Buffer<u32>,
    /// The last band, if it was finished and so has its sums at zero.
    band: Option<Band>,
    strips: Buffer<Complex32>,
    rows: Buffer<Complex32>,
    tier: PhantomData<fn() -> Q>,
}

impl<const TERMS: usize, Q: Tier> Form for Pipeline<TERMS, Q> {
    fn form(
        &mut self,
        signal: Signal<'_>,
        pixels: &mut [Complex32],
        observe: Observer<'_>,
    ) -> Result<()> {
        let (tiling, width) = (self.job.plan.tiling, self.job.grid.size()[0]);
        let [across, down] = tiling.counts;
        let most_rows = self.job.split.band_pixels / (across * tiling.side * tiling.side);
        let band_rows = down.div_ceil(down.div_ceil(most_rows.max(1)));
        for (number, pixels) in pixels.chunks_mut(band_rows * tiling.side * width).enumerate() {
            let rows = number * band_rows..down.min((number + 1) * band_rows);
            let kept = self.band.take().filter(|band| band.rows == rows);
            let mut band = kept.map_or_else(|| Band::new(&self.job, rows), Ok)?;
            self.sum_pulses(signal, &mut band, observe)?;

            let (device, gain) = (&self.job.device, self.job.imaginary_gain());
            finish::launch(device, &mut band.sums, &mut band.totals, gain)
                .write_flat(&mut self.strips)?;
            tiling.untile(device, &self.strips, pixels.len() / width, &mut self.rows)?;
            self.rows.read(pixels)?;
            self.band = Some(band);
            observe(Step::Readout)?;
        }
        Ok(())
    }
}

impl<const TERMS: usize, Q: Tier> Pipeline<TERMS, Q> {
    fn new(job: Job, settings: Settings) -> Result<Self> {
        let Job { device, collection, plan, .. } = &job;
        let weights = profiles::weights(settings.window, collection.samples(), plan.bins, TERMS);
        let gain = |weight: f64| [weight as f32, weight as f32 * job.imaginary_gain()];
        let gains = settings.window.weights(collection.pulses().len()).into_iter().map(gain);
        Ok(Self {
            fft: Fft::new(device, &weights, plan.oversampling)?,
            gains: device.upload(&gains.collect::<Vec<_>>())?,
            uploaded: device.buffer(),
            pieces: device.buffer(),
            quadratic: device.buffer(),
            cubic: device.buffer(),
            origins: device.buffer(),
            band: None,
            strips: device.buffer(),
            rows: device.buffer(),
            tier: PhantomData,
            job,
        })
    }

    fn sum_pulses(
        &mut self,
        signal: Signal<'_>,
        band: &mut Band,
        observe: Observer<'_>,
    ) -> Result<()> {
        let (count, plan) = (self.job.collection.pulses().len(), self.job.plan);
        let batch = self.batch_len(band);
        for first in (0..count).step_by(batch) {
            let pulses = first..count.min(first + batch);
            self.compress(signal, &pulses, band)?;
            observe(Step::Compression)?;

            self.backproject(&pulses, band)?;
            if pulses.end % plan.block == 0 && pulses.end < count {
                carry::launch(&self.job.device, &mut band.sums, &mut band.totals).run()?;
            }
            let rows =
                band.rows.start as f64 + (band.rows.len() * pulses.end) as f64 / count as f64;
            observe(Step::Backprojection(rows / plan.tiling.counts[1] as f64))?;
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

    fn backproject(&mut self, pulses: &Range<usize>, band: &mut Band) -> samebits::Result<()> {
        let Self { job, pieces, origins, .. } = self;
        let tiling = job.plan.tiling;
        match job.plan.ranging {
            Ranging::Quadratic => {
                Self::by_series(job, pulses, band, pieces, (&mut self.quadratic, origins))
            }
            Ranging::Cubic => {
                Self::by_series(job, pulses, band, pieces, (&mut self.cubic, origins))
            }
            Ranging::Exact => by_distance::<TERMS, Q>::launch(
                &job.device,
                [band.centres.len(), tiling.strips()],
                &mut band.sums,
                tiling.layout(),
                pulses.len() as u32,
                &*pieces,
                band.gates.row_len as u32,
                &band.gates.geometry,
                pulses.start as u32,
                &band.centres,
                tiling.steps(),
            )
            .run(),
        }
    }

    fn by_series<const MONOMIALS: usize>(
        job: &Job,
        pulses: &Range<usize>,
        band: &mut Band,
        pieces: &Buffer<[Complex32; TERMS]>,
        (series, origins): (&mut Anchors<MONOMIALS>, &mut Buffer<u32>),
    ) -> samebits::Result<()> {
        let (tiling, tiles) = (job.plan.tiling, band.centres.len());
        anchor::<MONOMIALS>::launch(
            &job.device,
            [tiles, pulses.len()],
            &band.gates.geometry,
            pulses.start as u32,
            &band.centres,
            tiling.steps(),
            tiling.radius(),
        )
        .write((&mut *series, &mut *origins))?;
        by_series::<TERMS, MONOMIALS, Q>::launch(
            &job.device,
            [tiles, tiling.strips()],
            &mut band.sums,
            tiling.layout(),
            pulses.len() as u32,
            pieces,
            band.gates.row_len as u32,
            &*series,
            &*origins,
        )
        .run()
    }
}
