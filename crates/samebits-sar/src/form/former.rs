//! The public face of image formation.

use super::pipeline::{self, Form, Observer, Split, Step};
use crate::error::no_room;
use crate::{Collection, Error, Grid, Image, Result, Settings, Source};
use num_complex::Complex32;
use samebits::{Buffer, Device};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The samples of each pulse in turn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Signal<'a> {
    /// In main memory. A sample that is not finite, or beyond 1e36, is an error.
    Host(&'a [Complex32]),
    /// Already on the former's device, and so not checked.
    Device(&'a Buffer<Complex32>),
    /// Read a few pulses at a time.
    Stream(&'a dyn Source),
}

impl<'a> From<&'a [Complex32]> for Signal<'a> {
    fn from(samples: &'a [Complex32]) -> Self {
        Self::Host(samples)
    }
}

impl<'a> From<&'a Vec<Complex32>> for Signal<'a> {
    fn from(samples: &'a Vec<Complex32>) -> Self {
        Self::Host(samples)
    }
}

impl<'a> From<&'a Buffer<Complex32>> for Signal<'a> {
    fn from(buffer: &'a Buffer<Complex32>) -> Self {
        Self::Device(buffer)
    }
}

/// Where the time for one image went.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stages {
    /// Uploading, weighting and transforming the pulses.
    pub compression: Duration,
    /// Adding them to the pixels.
    pub backprojection: Duration,
    /// Putting the pixels in order and downloading them.
    pub readout: Duration,
}

/// Forms images of one geometry on one grid. It plans once, and keeps its memory between images.
pub struct Former {
    device: Device,
    collection: Collection,
    grid: Grid,
    settings: Settings,
    pipeline: Box<dyn Form>,
}

impl Former {
    /// Plans the work. The device needs `f64`.
    pub fn new(
        device: &Device,
        collection: &Collection,
        grid: &Grid,
        settings: Settings,
    ) -> Result<Self> {
        Self::with_split(device, collection, grid.clone(), settings, Split::for_device(device))
    }

    fn with_split(
        device: &Device,
        collection: &Collection,
        grid: Grid,
        settings: Settings,
        split: Split,
    ) -> Result<Self> {
        let pipeline = pipeline::new(device, collection, grid.clone(), settings, split)?;
        Ok(Self {
            device: device.clone(),
            collection: collection.clone(),
            grid,
            settings,
            pipeline,
        })
    }

    /// The image of `signal`.
    pub fn form<'a>(&mut self, signal: impl Into<Signal<'a>>) -> Result<Image> {
        self.run(signal.into(), &mut |_| Ok(()))
    }

    /// The same, reporting the share of the work that is done. `Break` gives [`Error::Cancelled`].
    pub fn form_with_progress<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Image> {
        let device = self.device.clone();
        self.run(signal.into(), &mut |step| {
            let Step::Backprojection(share) = step else { return Ok(()) };
            device.synchronize()?;
            progress(share).continue_value().ok_or(Error::Cancelled)
        })
    }

    /// The same, waiting for the device after each stage in order to time it.
    pub fn form_timed<'a>(&mut self, signal: impl Into<Signal<'a>>) -> Result<(Image, Stages)> {
        let device = self.device.clone();
        let (mut stages, mut start) = (Stages::default(), Instant::now());
        let image = self.run(signal.into(), &mut |step| {
            device.synchronize()?;
            *match step {
                Step::Compression => &mut stages.compression,
                Step::Backprojection(_) => &mut stages.backprojection,
                Step::Readout => &mut stages.readout,
            } += std::mem::replace(&mut start, Instant::now()).elapsed();
            Ok(())
        })?;
        Ok((image, stages))
    }

    fn run(&mut self, signal: Signal<'_>, observe: Observer<'_>) -> Result<Image> {
        self.collection.check_signal_len(match signal {
            Signal::Host(samples) => samples.len(),
            Signal::Device(buffer) => buffer.len(),
            Signal::Stream(_) => 0,
        })?;
        let len = self.grid.size().iter().product();
        let mut pixels = bytemuck::try_zeroed_vec(len).map_err(|()| no_room::<Complex32>(len))?;
        self.pipeline.form(signal, &mut pixels, observe)?;
        Ok(Image {
            collection: self.collection.clone(),
            grid: self.grid.clone(),
            settings: self.settings,
            pixels,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Quality, Scenario, Window};

    #[test]
    fn bands_and_batches_change_no_bit() -> Result<()> {
        let device = Device::open("cpu")?;
        let mut random = fastrand::Rng::with_seed(2);
        // The last is near enough to need exact distances. All overhang the swath.
        for (range_m, look_deg) in [(10e3, 60.0), (10e3, 150.0), (30.0, 60.0)] {
            let scenario =
                Scenario { pulses: 300, samples: 40, range_m, look_deg, ..<_>::default() };
            let collection = scenario.collection()?;
            let noise = |_| Complex32::new(random.f32() - 0.5, random.f32() - 0.5);
            let signal: Vec<_> = (0..300 * 40).map(noise).collect();
            let grid = Grid::new([-4.0, 4.0, -9.0, 9.0], [70, 150], 0.0)?;
            for quality in [Quality::Draft, Quality::High] {
                let settings = Settings::new(Window::Taylor, quality);
                let whole = Former::new(&device, &collection, &grid, settings)?.form(&signal)?;
                for (band_pixels, batch_pulses) in [(1, 1024), (10_000, 1), (1 << 24, 8)] {
                    let split = Split { band_pixels, batch_pulses, batch_bytes: 1 << 29 };
                    let mut former =
                        Former::with_split(&device, &collection, grid.clone(), settings, split)?;
                    let bits =
                        |image: &Image| bytemuck::cast_slice::<_, u8>(image.pixels()).to_vec();
                    assert!(bits(&former.form(&signal)?) == bits(&whole), "{quality} {split:?}");
                }
            }
        }
        Ok(())
    }
}
