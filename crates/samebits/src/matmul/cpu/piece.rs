//! The work that each of a CPU's methods takes.

use crate::cpu::CpuMachine;
use crate::lanes::record;
use crate::matmul::product::Strides;
use crate::{Float, Real};

/// One section's sums for a rectangle of one product. Its strides count reals.
#[derive(Clone, Copy)]
pub struct Piece<T> {
    /// The first term of the first row.
    pub a: *const T,
    pub a_strides: Strides,
    /// The first term of the first column.
    pub b: *const T,
    pub b_strides: Strides,
    /// Where the sums go. What is there is not read.
    pub sums: *mut T,
    /// From one row of sums to the next.
    pub stride: usize,
    /// None of these is zero, and all count elements.
    pub rows: usize,
    pub columns: usize,
    pub k: usize,
    /// The reals in an element.
    pub width: usize,
}

impl<T> Piece<T> {
    /// At most `len` of its terms, from `first` on.
    #[inline]
    pub fn terms(&self, first: usize, len: usize) -> Self {
        let a = self.a.wrapping_add(first * self.a_strides.inner);
        let b = self.b.wrapping_add(first * self.b_strides.inner);
        Self { a, b, k: len.min(self.k - first), ..*self }
    }

    /// At most `len` of its rows, from `first` on.
    #[inline]
    pub fn rows(&self, first: usize, len: usize) -> Self {
        let a = self.a.wrapping_add(first * self.a_strides.outer);
        let sums = self.sums.wrapping_add(first * self.stride);
        Self { a, sums, rows: len.min(self.rows - first), ..*self }
    }

    /// At most `len` of its columns, from `first` on.
    #[inline]
    pub fn columns(&self, first: usize, len: usize) -> Self {
        let b = self.b.wrapping_add(first * self.b_strides.outer);
        let sums = self.sums.wrapping_add(first * self.width);
        Self { b, sums, columns: len.min(self.columns - first), ..*self }
    }
}

/// An element of `WIDTH` reals in each lane.
pub type Elements<T, B, const WIDTH: usize> = [Real<T, B>; WIDTH];

/// Adds a run's sums to their section's, which start at +0.
///
/// # Safety
/// An element for each lane must be writable at `section`, and readable unless this run is the first.
#[inline(always)]
pub unsafe fn add_run<T: Float, B: CpuMachine, const WIDTH: usize>(
    section: *mut T,
    run: Elements<T, B, WIDTH>,
    is_first: bool,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut sums = if is_first { [Real::from(0.0); WIDTH] } else { load(section) };
        for part in 0..WIDTH {
            sums[part] += run[part];
        }
        record::store::<Elements<T, B, WIDTH>>(section.cast(), sums);
    }
}

/// # Safety
/// An element for each lane must be readable at `place`.
#[inline(always)]
pub unsafe fn load<T: Float, B: CpuMachine, const WIDTH: usize>(
    place: *const T,
) -> Elements<T, B, WIDTH> {
    // SAFETY: passed on to the caller.
    unsafe { record::load(place.cast::<u8>().cast_mut()) }
}

/// The element at `place`, in every lane.
///
/// # Safety
/// It must be readable.
#[inline(always)]
pub unsafe fn broadcast<T: Float, B: CpuMachine, const WIDTH: usize>(
    place: *const T,
) -> Elements<T, B, WIDTH> {
    // SAFETY: passed on to the caller.
    unsafe { record::broadcast(place.cast::<u8>().cast_mut()) }
}
