//! The work that both of a CPU's methods take.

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

/// Adds a run's sums to their section's, which start at +0.
///
/// # Safety
/// A real for each lane must be writable at `section`, and readable unless this run is the first.
#[inline(always)]
pub unsafe fn add_run<T: Float, B: CpuMachine>(section: *mut T, run: Real<T, B>, is_first: bool) {
    // SAFETY: passed on to the caller.
    unsafe {
        let before = if is_first { Real::from(0.0) } else { record::load(section.cast::<u8>()) };
        record::store::<Real<T, B>>(section.cast::<u8>(), before + run);
    }
}

/// The real at `place`, in every lane.
///
/// # Safety
/// It must be readable.
#[inline(always)]
pub unsafe fn broadcast<T: Float, B: CpuMachine>(place: *const T) -> Real<T, B> {
    // SAFETY: passed on to the caller.
    unsafe { record::broadcast(place.cast::<u8>().cast_mut()) }
}
