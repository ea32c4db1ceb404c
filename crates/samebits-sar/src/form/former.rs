//! The public face of image formation.

use super::pipeline::{self, Form, Observer, Step};
use super::split::{Budget, Split};
use crate::error::{no_room, require};
use crate::{Collection, Error, Factoring, Grid, Image, Result, Settings, Source};
use num_complex::Complex32;
use samebits::MAX_LEN;
use samebits::prelude::*;
use std::ops::{ControlFlow, Range};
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
    budget: Budget,
    forced: Option<Split>,
    pipeline: Box<dyn Form>,
}

impl std::fmt::Debug for Former {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Former").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// Takes each band of an image's rows in turn.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&Buffer<Complex32>) -> Result<()>;

impl Former {
    /// [`form_rows`](Self::form_rows) starts at a multiple of this.
    pub const ROW_STEP: usize = 4 * pipeline::ROW_STEP;

    /// Plans the work. The device needs `f64`.
    pub fn new(
        device: &Device,
        collection: &Collection,
        grid: &Grid,
        settings: Settings,
    ) -> Result<Self> {
        require!(
            grid.placement.as_ref().is_none_or(|on| {
                collection.earth().is_some_and(|earth| earth.frame == on.earth.frame)
            }),
            Grid,
            "the grid was made for a collection with another scene centre"
        );
        Ok(Self {
            device: device.clone(),
            collection: collection.clone(),
            grid: grid.clone(),
            settings,
            budget: Budget { bytes: usize::MAX, spent: 0, device: device.free_memory()? },
            forced: None,
            pipeline: pipeline::new(device, collection, grid, settings)?,
        })
    }

    /// Forms images in pieces that keep the signal, the work and the result within this many bytes
    /// of main memory. No bit depends on it. By default only a GPU's free memory is a limit.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.budget.bytes = bytes;
        self
    }

    /// For tests. As unit tests they would compile every kernel a second time.
    #[doc(hidden)]
    pub fn __with_split(self, band_rows: usize, batch_pulses: usize) -> Self {
        Self { forced: Some(Split { band_rows, batch_pulses }), ..self }
    }

    /// The image of `signal`.
    pub fn form<'a>(&mut self, signal: impl Into<Signal<'a>>) -> Result<Image> {
        self.image(signal.into(), &mut |_| Ok(()))
    }

    /// The same, reporting the share of the work that is done. `Break` gives [`Error::Cancelled`].
    pub fn form_with_progress<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Image> {
        self.image(signal.into(), &mut reporter(self.device.clone(), progress))
    }

    /// The same, into a buffer on the former's device that has an element for each pixel, and at
    /// most 2^31. The rows follow one another, and the device has finished them on return.
    pub fn form_into<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        image: &mut Buffer<Complex32>,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<()> {
        self.fill(signal.into(), image, &mut reporter(self.device.clone(), progress))
    }

    /// [`form`](Self::form), waiting for the device after each stage in order to time it.
    #[doc(hidden)]
    pub fn form_timed<'a>(&mut self, signal: impl Into<Signal<'a>>) -> Result<(Image, Stages)> {
        let device = self.device.clone();
        let (mut stages, mut start) = (Stages::default(), Instant::now());
        let image = self.image(signal.into(), &mut |step| {
            device.synchronize()?;
            *match step {
                Step::Fetch(_) | Step::Compression => &mut stages.compression,
                Step::Backprojection => &mut stages.backprojection,
                Step::Readout(..) => &mut stages.readout,
            } += std::mem::replace(&mut start, Instant::now()).elapsed();
            Ok(())
        })?;
        Ok((image, stages))
    }

    /// Some rows of the image, with the bits that they have in the whole, so that several machines
    /// can share the work. [`image_of`](Self::image_of) or [`writer`](Self::writer) joins them.
    ///
    /// `rows` must start at a multiple of [`ROW_STEP`](Self::ROW_STEP), and end at one or with the
    /// grid. Unlike a whole image, they are no error if every pulse that they need is skipped.
    pub fn form_rows<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        rows: Range<usize>,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Vec<Complex32>> {
        let (ny, step) = (self.grid.size()[1], Self::ROW_STEP);
        let is_edge = |row: usize| row == ny || (row < ny && row.is_multiple_of(step));
        require!(
            !rows.is_empty() && is_edge(rows.start) && is_edge(rows.end),
            Grid,
            "rows {rows:?} are not a piece of the grid's {ny}, which are cut at multiples of {step}"
        );
        self.pixels(signal.into(), rows, &mut reporter(self.device.clone(), progress))
    }

    /// The image that has these pixels, which are all the rows in turn.
    pub fn image_of(&self, pixels: Vec<Complex32>) -> Result<Image> {
        let ([nx, ny], len) = (self.grid.size(), pixels.len());
        require!(len == nx * ny, Grid, "{len} pixels do not fill a grid of {nx} x {ny}");
        let (collection, grid) = (self.collection.clone(), self.grid.clone());
        Ok(Image { collection, grid, settings: self.settings, factoring: self.factoring(), pixels })
    }

    /// How many pulses of a stream the last image left out, because their samples were not finite.
    pub fn skipped(&self) -> usize {
        self.skipped_pulses().count()
    }

    /// Their numbers in the collection.
    pub fn skipped_pulses(&self) -> impl Iterator<Item = usize> {
        let lost = self.pipeline.intake().lost.iter().enumerate();
        lost.filter_map(|(number, &lost)| lost.then_some(number))
    }

    /// How far the plan factorizes, and why no farther.
    pub fn factoring(&self) -> Factoring {
        self.pipeline.factoring()
    }

    pub(crate) fn subject(&self) -> (&Collection, &Grid, Settings) {
        (&self.collection, &self.grid, self.settings)
    }

    /// Hands the image to `sink`, which holds `spent` bytes of the budget.
    pub(crate) fn stream(
        &mut self,
        signal: Signal<'_>,
        spent: usize,
        sink: Sink<'_>,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<()> {
        let split = self.split(signal, spent, 0)?;
        let observe = &mut reporter(self.device.clone(), progress);
        self.run(signal, self.all_rows(), split, sink, observe)?;
        self.pipeline.intake().check()
    }

    fn all_rows(&self) -> Range<usize> {
        0..self.grid.size()[1]
    }

    /// The result takes `spent` bytes of main memory, and `resident` of a GPU's.
    fn split(&self, signal: Signal<'_>, mut spent: usize, resident: usize) -> Result<Split> {
        match signal {
            Signal::Host(samples) => {
                self.collection.check_signal_len(samples.len())?;
                spent += size_of_val(samples);
            }
            Signal::Device(buffer) => self.collection.check_signal_len(buffer.len())?,
            Signal::Stream(_) => {}
        }
        let device = self.budget.device.map(|free| free.saturating_sub(resident));
        let budget = Budget { spent, device, ..self.budget };
        self.forced.map_or_else(|| self.pipeline.split(signal, budget), Ok)
    }

    fn fill(
        &mut self,
        signal: Signal<'_>,
        image: &mut Buffer<Complex32>,
        observe: Observer<'_>,
    ) -> Result<()> {
        let ([nx, ny], len) = (self.grid.size(), image.len());
        require!(
            len == nx * ny && len <= MAX_LEN,
            Grid,
            "a grid of {nx} x {ny} pixels cannot go in a buffer of {len}, which must have one \
             element for each, and at most {MAX_LEN}"
        );
        let (device, bytes) = (self.device.clone(), len * size_of::<Complex32>());
        let split = self.split(signal, if device.has_own_memory() { 0 } else { bytes }, bytes)?;
        let mut done = 0;
        let mut keep = |rows: &Buffer<Complex32>| {
            place::launch(&device, len, &mut *image, rows, done as u32).run()?;
            done += rows.len();
            Ok(())
        };
        self.run(signal, self.all_rows(), split, &mut keep, observe)?;
        self.pipeline.intake().check()
    }

    fn image(&mut self, signal: Signal<'_>, observe: Observer<'_>) -> Result<Image> {
        let pixels = self.pixels(signal, self.all_rows(), observe)?;
        self.pipeline.intake().check()?;
        self.image_of(pixels)
    }

    fn pixels(
        &mut self,
        signal: Signal<'_>,
        rows: Range<usize>,
        observe: Observer<'_>,
    ) -> Result<Vec<Complex32>> {
        let len = self.grid.size()[0] * rows.len();
        let split = self.split(signal, len * size_of::<Complex32>(), 0)?;
        let mut pixels = bytemuck::try_zeroed_vec(len).map_err(|()| no_room::<Complex32>(len))?;
        let mut done = 0;
        let mut keep = |rows: &Buffer<Complex32>| {
            done += rows.len();
            Ok(rows.read(&mut pixels[done - rows.len()..done])?)
        };
        self.run(signal, rows, split, &mut keep, observe)?;
        Ok(pixels)
    }

    fn run(
        &mut self,
        signal: Signal<'_>,
        rows: Range<usize>,
        split: Split,
        sink: Sink<'_>,
        observe: Observer<'_>,
    ) -> Result<()> {
        self.pipeline.form(signal, rows, split, &mut |step| {
            if let Step::Readout(rows, _) = step {
                sink(rows)?;
            }
            observe(step)
        })
    }
}

/// Copies a band's `rows` into the image, from its pixel `first` on.
#[kernel]
pub(super) fn place<B: Backend>(
    at: Index<B>,
    pixel: &mut C32<B>,
    rows: Table<C32<B>>,
    first: U32<B>,
) {
    // Before the band, this wraps around to beyond it.
    let offset = at.column() - first;
    *pixel = offset.lt(U32::from(rows.len())).select(rows.get(offset), *pixel);
}

fn reporter(
    device: Device,
    mut progress: impl FnMut(f64) -> ControlFlow<()>,
) -> impl FnMut(Step<'_>) -> Result<()> {
    move |step| {
        let (Step::Fetch(share) | Step::Readout(_, share)) = step else { return Ok(()) };
        device.synchronize()?;
        progress(share).continue_value().ok_or(Error::Cancelled)
    }
}
