//! The public face of image formation. The methods that write files are in `io/output/image_writer.rs`.

use crate::error::{Result, require};
use crate::grid::pixels::Grid;
use crate::image::Image;
use num_complex::Complex32;
use samebits::{Buffer, Device, MAX_LEN};
use samebits_focus::Factoring;
use samebits_focus::pipeline::{Imager, Partition, Progress, Stages};
use samebits_focus::radar::collection::Collection;
use samebits_focus::radar::signal::Signal;
use samebits_focus::settings::Settings;
use std::ops::{ControlFlow, Range};

const _: () = assert!(Former::ROW_STEP.is_multiple_of(Imager::ROW_STEP), "no tile is cut");

/// Forms images of one geometry on one grid. It plans once, and keeps its memory between images.
pub struct Former {
    collection: Collection,
    grid: Grid,
    settings: Settings,
    imager: Imager,
}

impl std::fmt::Debug for Former {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Former").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Former {
    /// [`form_rows`](Self::form_rows) starts at a multiple of this.
    pub const ROW_STEP: usize = 256;

    /// Plans the work. The device needs `f64`.
    pub fn new(
        device: &Device,
        collection: &Collection,
        grid: &Grid,
        settings: Settings,
    ) -> Result<Self> {
        require!(
            grid.placement().is_none_or(|on| {
                collection.georeference().is_some_and(|earth| earth.frame == on.earth.frame)
            }),
            Grid,
            "the grid was made for a collection with another scene centre"
        );
        let imager = Imager::new(device, collection, grid, settings)?;
        Ok(Self { collection: collection.clone(), grid: grid.clone(), settings, imager })
    }

    /// Forms images in pieces that keep the signal, the work and the result within this many bytes
    /// of main memory. No bit depends on it. By default only a GPU's free memory is a limit.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.imager.memory = bytes;
        self
    }

    /// For tests.
    #[doc(hidden)]
    pub fn __with_split(mut self, slab_rows: usize, batch_pulses: usize) -> Self {
        self.imager.partition = Some(Partition { slab_rows, batch_pulses });
        self
    }

    /// The image of `signal`.
    pub fn form<'a>(&mut self, signal: impl Into<Signal<'a>>) -> Result<Image> {
        self.image(signal.into(), None)
    }

    /// The same, reporting the share of the work that is done. `Break` gives [`Cancelled`](crate::Error::Cancelled).
    pub fn form_with_progress<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Image> {
        self.image(signal.into(), Some(&mut progress))
    }

    /// The same, into a buffer on the former's device that has an element for each pixel, and at
    /// most 2^31. The rows follow one another, and the device has finished them on return.
    pub fn form_into<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        image: &mut Buffer<Complex32>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<()> {
        let ([nx, ny], len) = (self.grid.size(), image.len());
        require!(
            len == nx * ny && len <= MAX_LEN,
            Grid,
            "a grid of {nx} x {ny} pixels cannot go in a buffer of {len}, which must have one \
             element for each, and at most {MAX_LEN}"
        );
        self.imager.to_buffer(signal.into(), image, &mut progress)?;
        self.imager.check_skipped()
    }

    /// [`form`](Self::form), waiting for the device after each stage in order to time it.
    #[doc(hidden)]
    pub fn form_timed<'a>(&mut self, signal: impl Into<Signal<'a>>) -> Result<(Image, Stages)> {
        let (pixels, stages) = self.imager.timed(signal.into())?;
        Ok((self.image_of(pixels)?, stages))
    }

    /// Some rows of the image, with the bits that they have in the whole, so that several machines
    /// can share the work. [`image_of`](Self::image_of) or [`writer`](Self::writer) joins them.
    ///
    /// `rows` must start at a multiple of [`ROW_STEP`](Self::ROW_STEP), and end at one or with the
    /// grid. Unlike a whole image, they are zero, and no error, if every pulse that they need is skipped.
    pub fn form_rows<'a>(
        &mut self,
        signal: impl Into<Signal<'a>>,
        rows: Range<usize>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Vec<Complex32>> {
        let (ny, step) = (self.grid.size()[1], Self::ROW_STEP);
        let is_edge = |row: usize| row == ny || (row < ny && row.is_multiple_of(step));
        require!(
            !rows.is_empty() && is_edge(rows.start) && is_edge(rows.end),
            Grid,
            "rows {rows:?} are not a piece of the grid's {ny}, which are cut at multiples of {step}"
        );
        self.imager.to_vec(signal.into(), rows, Some(&mut progress))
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
        let skipped = self.imager.skipped().iter().enumerate();
        skipped.filter_map(|(number, &skipped)| skipped.then_some(number))
    }

    /// How far the plan factorizes, and why no farther.
    pub fn factoring(&self) -> Factoring {
        self.imager.factoring
    }

    fn image(&mut self, signal: Signal<'_>, progress: Option<Progress<'_>>) -> Result<Image> {
        let pixels = self.imager.to_vec(signal, self.imager.all_rows(), progress)?;
        self.imager.check_skipped()?;
        self.image_of(pixels)
    }

    /// Whether the last image read any pulse of a stream that it did not leave out.
    pub(crate) fn any_usable(&self) -> bool {
        self.imager.any_usable()
    }

    pub(crate) fn subject(&self) -> (&Collection, &Grid, Settings) {
        (&self.collection, &self.grid, self.settings)
    }

    /// Hands the image to `sink`, which holds `spent` bytes of the budget.
    pub(crate) fn stream(
        &mut self,
        signal: Signal<'_>,
        spent: usize,
        sink: &mut dyn FnMut(&Buffer<Complex32>) -> Result<()>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<()> {
        self.imager.to_sink(signal, spent, sink, &mut progress)?;
        self.imager.check_skipped()
    }
}
