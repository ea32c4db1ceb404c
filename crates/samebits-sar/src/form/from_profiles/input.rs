//! The profiles, and how to read them.

use crate::choice::choice;
use num_complex::Complex32;
use samebits::Buffer;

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

choice! {
    /// The range at which a profile's carrier has zero phase.
    #[non_exhaustive]
    pub enum PhaseReference {
        /// Zero: the phase is `4 pi f0 R / c`.
        #[default]
        Absolute,
        /// The pulse's `r0`: the phase is `4 pi f0 (R - r0) / c`.
        R0,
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
