//! Backprojection of range profiles that the caller made.

mod band;
mod input;
mod kernels;

pub use input::{PhaseReference, ProfileOptions, Profiles};

use super::former::place;
use super::pace::Pace;
use super::plan::Plan;
use super::split::{Budget, Split, Supply};
use crate::error::{no_room, require};
use crate::model::collection::{MAX_HERTZ, MAX_METRES, MAX_SAMPLE, all_fit};
use crate::{Collection, Error, Grid, Pulse, Result, Sign};
use band::Band;
use num_complex::Complex32;
use samebits::{Buffer, Device};
use std::ops::{ControlFlow, Range};
use std::time::Instant;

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
    /// As [`Plan::for_profiles`] takes it, and mirrored along each axis that runs backwards.
    collection: Collection,
    plan: Plan,
    bins: usize,
    /// The first bin that is given, counted from the one at `r0`.
    start: f64,
    phase_reference: PhaseReference,
    forced: Option<Split>,
}

/// Takes each band of the image in turn, with the number of its first pixel.
type Sink<'a> = &'a mut dyn FnMut(Buffer<Complex32>, usize) -> samebits::Result<()>;
type Progress<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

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
        let grid = Grid::with_any_spacing([0, 1, 2, 3].map(|k| end(k) * signs[k / 2]), size, 0.0)?;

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
            Ok(Pulse { df, tx: mirror(pulse.tx), rx: mirror(pulse.rx), ..*pulse })
        });
        let collection = Collection::new(mirrored.collect::<Result<_>>()?, 1, Sign::Negative)?;
        let (plan, start) =
            (Plan::for_profiles(&collection, &grid), first_bin as f64 - (total / 2) as f64);
        Ok(Self { collection, plan, bins, start, phase_reference, forced: None })
    }

    /// For tests, as on [`Former`](crate::Former).
    #[doc(hidden)]
    pub fn __with_split(self, band_rows: usize, batch_pulses: usize) -> Self {
        Self { forced: Some(Split { band_rows, batch_pulses }), ..self }
    }

    /// Roughly the arithmetic in an image, for [`samebits::DeviceRequest::operations`].
    #[doc(hidden)]
    pub fn operations(&self) -> f64 {
        25.0 * self.pixels() as f64 * self.collection.pulses().len() as f64
    }

    /// The image, as `ny` rows of `nx` pixels that start at `[x0, y0]`. The device needs `f64`.
    ///
    /// `progress` is told the share of the work that is done. `Break` gives [`Error::Cancelled`].
    pub fn form<'a>(
        &self,
        device: &Device,
        profiles: impl Into<Profiles<'a>>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Vec<Complex32>> {
        let len = self.pixels();
        let mut image = bytemuck::try_zeroed_vec(len).map_err(|()| no_room::<Complex32>(len))?;
        let mut keep = |rows: Buffer<_>, first| rows.read(&mut image[first..first + rows.len()]);
        self.run(device, profiles.into(), &mut keep, &mut progress)?;
        Ok(image)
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
        let mut image = device.zeros(len)?;
        let mut keep = |rows: Buffer<_>, first: usize| {
            place::launch(device, len, &mut image, &rows, first as u32).run()
        };
        self.run(device, profiles.into(), &mut keep, &mut progress)?;
        Ok(image)
    }

    fn pixels(&self) -> usize {
        self.plan.tiling.grid.size().iter().product()
    }

    fn split(&self, device: &Device) -> Result<Split> {
        // `Split` counts four numbers for a pixel, and a band here has five.
        let free = device.free_memory()?.map(|bytes| bytes / 5 * 4);
        let budget = Budget { bytes: usize::MAX, spent: 0, device: free };
        // A profile, and pieces of twice its size.
        let pulse_bytes = 3 * size_of::<Complex32>() * (self.bins + 32);
        Split::new(
            device,
            &self.collection,
            &self.plan,
            (pulse_bytes, <_>::default()),
            budget,
            Supply::Host,
        )
    }

    fn run(
        &self,
        device: &Device,
        profiles: Profiles<'_>,
        sink: Sink<'_>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (count, bins) = (self.collection.pulses().len(), self.bins);
        let len = match profiles {
            Profiles::Host(values) => values.len(),
            Profiles::Device(buffer) => buffer.len(),
        };
        require!(
            len == count * bins,
            Data,
            "`profiles` has {len} values, but {count} pulses of {bins} bins need {}",
            count * bins
        );
        let mut report = |share| {
            device.synchronize()?;
            progress(share).continue_value().ok_or(Error::Cancelled)
        };
        let Split { band_rows, batch_pulses } =
            self.forced.map_or_else(|| self.split(device), Ok)?;
        let ([width, height], mut uploaded) = (self.plan.tiling.grid.size(), device.buffer());
        let mut pace = Pace::new(batch_pulses, width * band_rows, device.is_cpu());
        for top in (0..height).step_by(band_rows) {
            let rows = top..height.min(top + band_rows);
            let (mut band, mut rest) = (Band::new(device, self, &rows)?, 0..count);
            while !rest.is_empty() {
                let (pulses, first) = (pace.batch(&rest), rest.start);
                rest.start = pulses.end;
                // A GPU still works on the batch before.
                if let (Profiles::Host(values), 0) = (profiles, top) {
                    self.check(values, pulses.clone())?;
                }
                report((top as f64 + (rows.len() * first) as f64 / count as f64) / height as f64)?;
                let start = Instant::now();
                match profiles {
                    Profiles::Device(buffer) => band.add(pulses, buffer, first * bins)?,
                    Profiles::Host(values) => {
                        uploaded.write(&values[first * bins..pulses.end * bins])?;
                        band.add(pulses, &uploaded, 0)?;
                    }
                }
                pace.record(rest.start - first, start.elapsed());
            }
            sink(band.finish(rows.len())?, top * width)?;
        }
        report(1.0)
    }

    fn check(&self, values: &[Complex32], pulses: Range<usize>) -> Result<()> {
        for pulse in pulses {
            let profile = &values[pulse * self.bins..][..self.bins];
            if !all_fit(profile) {
                let bin = profile.chunks(1).take_while(|value| all_fit(value)).count();
                return Err(Error::Data(format!(
                    "pulse {pulse}: bin {bin} of `profiles` is {:e}, not a number within {MAX_SAMPLE:e}",
                    profile[bin]
                )));
            }
        }
        Ok(())
    }
}
