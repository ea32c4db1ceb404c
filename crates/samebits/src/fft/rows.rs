//! The unscaled transform of complex rows of one length.

use super::chain::Chain;
use super::lengths::MAX_LEN;
use super::plan::{Plan, check_size};
use super::recipe::{Kind, Recipe};
use crate::device::{Place, zeroed_vec};
use crate::{Axis, Buffer, Device, Error, Float, Result};
use num_complex::Complex;
use std::marker::PhantomData;

/// The transform of complex rows of one length, on one device. `T` is `f32` or `f64`.
///
/// A batch is any whole number of rows, end to end. A row's bits depend on nothing but that row.
/// Neither direction scales, so one after the other they multiply by the length.
///
/// Unlike a [`Planner`](super::Planner), it takes a known amount of memory:
/// [`table_bytes`](super::table_bytes), and during a transform [`bytes_per_row`](super::bytes_per_row).
pub struct Fft<T: Float> {
    device: Device,
    plan: Plan,
    precision: PhantomData<T>,
}

impl<T: Float> Fft<T> {
    /// Plans for rows of `len`, which is from 1 to [`MAX_LEN`].
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        if !(1..=MAX_LEN).contains(&len) {
            return Err(Error::FftLength { len, limit: MAX_LEN });
        }
        let plan = Plan::new(device, size_of::<T>(), Recipe::new(Kind::Fft, len))?;
        Ok(Self { device: device.clone(), plan, precision: PhantomData })
    }

    /// The length of a row.
    #[expect(clippy::len_without_is_empty, reason = "a row is never empty")]
    pub fn len(&self) -> usize {
        self.plan.recipe.len
    }

    /// `out[k] = sum over n of row[n] exp(-2 pi i n k / len)` for each row.
    ///
    /// `out` is given the length of `rows`. It is left as it was if an argument is refused.
    pub fn forward(&self, rows: &Buffer<Complex<T>>, out: &mut Buffer<Complex<T>>) -> Result<()> {
        self.on_buffers(Kind::Fft, rows, out)
    }

    /// As [`forward`](Self::forward), with `exp(+2 pi i n k / len)`. It does not divide by `len`.
    pub fn inverse(&self, rows: &Buffer<Complex<T>>, out: &mut Buffer<Complex<T>>) -> Result<()> {
        self.on_buffers(Kind::Ifft, rows, out)
    }

    /// [`forward`](Self::forward) from and to host memory.
    pub fn forward_slice(&self, rows: &[Complex<T>]) -> Result<Vec<Complex<T>>> {
        self.on_slice(Kind::Fft, rows)
    }

    /// [`inverse`](Self::inverse) from and to host memory.
    pub fn inverse_slice(&self, rows: &[Complex<T>]) -> Result<Vec<Complex<T>>> {
        self.on_slice(Kind::Ifft, rows)
    }

    /// The rows that `len` elements make.
    fn check(&self, len: usize) -> Result<Axis> {
        let row = self.len();
        if !len.is_multiple_of(row) {
            return Err(Error::PartialRow { len, row });
        }
        let axis = Axis { outer: len / row, len: row, inner: 1 };
        check_size(&self.plan.recipe, axis, "rows").map(|()| axis)
    }

    fn chain(&self, kind: Kind, axis: Axis) -> Result<Chain<'_>> {
        Chain::new(&self.device, &[(&self.plan, self.plan.job(kind, axis, 1.0))])
    }

    fn on_buffers(
        &self,
        kind: Kind,
        from: &Buffer<Complex<T>>,
        to: &mut Buffer<Complex<T>>,
    ) -> Result<()> {
        let axis = self.check(from.len())?;
        self.device.check_owner("fft", "rows", &from.storage)?;
        self.device.check_owner("fft", "out", &to.storage)?;
        if from.is_empty() {
            return to.set_len(0);
        }
        let chain = self.chain(kind, axis)?;
        to.set_len(from.len())?;
        // SAFETY: both buffers are the device's, and hold the rows.
        unsafe { chain.run(Place::Buffer(&from.storage), Place::BufferMut(&mut to.storage)) }
    }

    fn on_slice(&self, kind: Kind, from: &[Complex<T>]) -> Result<Vec<Complex<T>>> {
        let (axis, mut out) = (self.check(from.len())?, zeroed_vec(from.len())?);
        if !from.is_empty() {
            let to = Place::HostMut(bytemuck::cast_slice_mut(&mut out));
            // SAFETY: both slices hold the rows.
            unsafe { self.chain(kind, axis)?.run(Place::Host(bytemuck::cast_slice(from)), to) }?;
        }
        Ok(out)
    }
}

impl<T: Float> std::fmt::Debug for Fft<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Fft(rows of {} on {})", self.len(), self.device.name())
    }
}
