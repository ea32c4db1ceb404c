//! Backprojection of range profiles that the caller made.

use crate::error::{Result, require};
use num_complex::Complex32;
use samebits::{Buffer, Device};
use samebits_focus::grid::pixels::PixelGrid;
use samebits_focus::pipeline::{Imager, Partition};
use samebits_focus::radar::collection::{Collection, Sign};
use samebits_focus::radar::pulse::{MAX_HERTZ, MAX_METRES, Pulse};
use samebits_focus::radar::signal::Signal;
use samebits_focus::{GivenProfiles, PhaseReference};
use std::ops::ControlFlow;

/// The range profile of each pulse in turn: the `fftshift`ed inverse FFT of its samples.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Profiles<'a> {
    /// In main memory. A value that is not finite, or beyond 1e36, is an error.
    Host(&'a [Complex32]),
    /// Already on the device, and so not checked.
    Device(&'a Buffer<Complex32>),
}

impl<'a> From<&'a [Complex32]> for Profiles<'a> {
    fn from(values: &'a [Complex32]) -> Self {
        Self::Host(values)
    }
}

impl<'a> From<&'a Vec<Complex32>> for Profiles<'a> {
    fn from(values: &'a Vec<Complex32>) -> Self {
        Self::Host(values)
    }
}

impl<'a> From<&'a Buffer<Complex32>> for Profiles<'a> {
    fn from(buffer: &'a Buffer<Complex32>) -> Self {
        Self::Device(buffer)
    }
}

/// Which part of each profile is given, and what its phase counts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileOptions {
    /// The first bin that is given, counted from 0.
    pub first_bin: usize,
    /// The length of the inverse FFT, if only a range gate of it is given.
    pub total_bins: Option<usize>,
    /// Where the phase is zero.
    pub phase_reference: PhaseReference,
}

/// Sums range profiles into pixels on the plane z = 0, with no window and no normalisation.
///
/// With `L` the total number of bins and `R` half the two-way path to a pixel:
///
/// ```text
/// bin   = (R - r0) * 2 * df * L / c + floor(L / 2) - first_bin
/// pixel = sum over pulses of profile(bin) * exp(+j 4 pi f0 R / c)
/// ```
///
/// A profile is linear between its bins, and zero before the first and after the last. The image is
/// within 75 dB of that formula, and has the same bits on every device.
///
/// ```
/// use samebits::{Device, num_complex::Complex32};
/// use samebits_sar::{Backprojection, ProfileOptions, Pulse};
/// use std::ops::ControlFlow;
///
/// let antenna = [0.0, -800.0, 600.0];
/// let pulses = [Pulse::new(9.6e9, 1e6, antenna, antenna)];
/// let job = Backprojection::new(&pulses, 4, [0.0; 4], [1, 1], ProfileOptions::default())?;
/// let profile = [0.0, 0.0, 5.0, 0.0].map(Complex32::from);
/// let image = job.form(&Device::open("cpu")?, &profile[..], |_| ControlFlow::Continue(()))?;
/// assert!((image[0].norm() - 5.0).abs() < 1e-3);
/// # Ok::<(), samebits_sar::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Backprojection {
    /// Each pulse has one sample, whose step is the profiles' whole band. Both are mirrored along each
    /// axis that runs backwards.
    collection: Collection,
    grid: PixelGrid,
    given: GivenProfiles,
    partition: Option<Partition>,
}

impl Backprojection {
    /// The most bins that may be given for a pulse.
    pub const MAX_BINS: usize = 1 << 22;

    /// Plans for profiles that have `bins` values each.
    ///
    /// `extent` is `[x0, x1, y0, y1]`, the centres of the first and last pixels, which may run either
    /// way. `size` is `[nx, ny]`. An axis with one pixel has it at the first of its two ends.
    pub fn new(
        pulses: &[Pulse],
        bins: usize,
        extent: [f64; 4],
        size: [usize; 2],
        options: ProfileOptions,
    ) -> Result<Self> {
        let ProfileOptions { first_bin, total_bins, phase_reference } = options;
        let total = total_bins.unwrap_or(bins);
        require!(
            (1..=Self::MAX_BINS).contains(&bins),
            Data,
            "`profiles` has {bins} bins a pulse, but must have from 1 to {}",
            Self::MAX_BINS
        );
        require!(
            bins <= total && first_bin <= total - bins,
            Data,
            "`first_bin` is {first_bin} and `total_bins` is {total}, so {bins} bins do not fit"
        );
        require!(
            extent.iter().all(|metres| metres.abs() <= MAX_METRES),
            Grid,
            "the extent {extent:?} is not within {MAX_METRES:e} m"
        );
        let end = |k: usize| extent[if size[k / 2] == 1 { k & !1 } else { k }];
        let signs =
            [end(0) <= end(1), end(2) <= end(3), true].map(|up| if up { 1.0 } else { -1.0 });
        let grid =
            PixelGrid::with_any_spacing([0, 1, 2, 3].map(|k| end(k) * signs[k / 2]), size, 0.0)?;

        let mirror = |point: [f64; 3]| [0, 1, 2].map(|axis| point[axis] * signs[axis]);
        let mirrored = pulses.iter().enumerate().map(|(number, pulse)| {
            pulse.check(number)?;
            let df = pulse.df * total as f64;
            require!(
                df <= MAX_HERTZ,
                Data,
                "pulse {number}: `df` is {:?}, so {total} bins span more than {MAX_HERTZ:e} Hz",
                pulse.df
            );
            Ok(Pulse::new(pulse.f0, df, mirror(pulse.tx), mirror(pulse.rx)).with_r0(pulse.r0))
        });
        let collection = Collection::new(mirrored.collect::<Result<_>>()?, 1, Sign::Negative)?;
        let given = GivenProfiles {
            bins,
            first_bin: first_bin as f64 - (total / 2) as f64,
            phase_reference,
        };
        Ok(Self { collection, grid, given, partition: None })
    }

    /// For tests, as on [`Former`](crate::Former).
    #[doc(hidden)]
    pub fn __with_split(self, slab_rows: usize, batch_pulses: usize) -> Self {
        Self { partition: Some(Partition { slab_rows, batch_pulses }), ..self }
    }

    /// Roughly the arithmetic in an image, for [`samebits::DeviceRequest::operations`].
    #[doc(hidden)]
    pub fn operations(&self) -> f64 {
        25.0 * self.pixels() as f64 * self.collection.pulses().len() as f64
    }

    /// The image, as `ny` rows of `nx` pixels that start at `[x0, y0]`. The device needs `f64`.
    ///
    /// `progress` is told the share of the work that is done. `Break` gives [`Cancelled`](crate::Error::Cancelled).
    pub fn form<'a>(
        &self,
        device: &Device,
        profiles: impl Into<Profiles<'a>>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Vec<Complex32>> {
        let mut imager = self.imager(device)?;
        imager.to_vec(profiles.into().signal(), imager.all_rows(), Some(&mut progress))
    }

    /// The same, left on the device.
    pub fn form_to_buffer<'a>(
        &self,
        device: &Device,
        profiles: impl Into<Profiles<'a>>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Buffer<Complex32>> {
        let (len, limit) = (self.pixels(), samebits::MAX_LEN);
        require!(len <= limit, Grid, "{len} pixels cannot stay on a device: the limit is {limit}");
        let (mut imager, mut image) = (self.imager(device)?, device.zeros(len)?);
        imager.to_buffer(profiles.into().signal(), &mut image, &mut progress)?;
        Ok(image)
    }

    fn pixels(&self) -> usize {
        self.grid.size().iter().product()
    }

    fn imager(&self, device: &Device) -> Result<Imager> {
        let mut imager = Imager::for_profiles(device, &self.collection, &self.grid, self.given)?;
        imager.partition = self.partition;
        Ok(imager)
    }
}

impl<'a> Profiles<'a> {
    fn signal(self) -> Signal<'a> {
        match self {
            Self::Host(values) => Signal::Host(values),
            Self::Device(buffer) => Signal::Device(buffer),
        }
    }
}
