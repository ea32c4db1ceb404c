//! Backprojection from range profiles.

use crate::device::samebits_device;
use crate::math::samebits_complexf;
use crate::pointer::{self, Growing};
use crate::radar::{read_pulses, reporter, samebits_progress, samebits_pulses};
use crate::status::{guarded, samebits_status};
use bytemuck::Zeroable;
use num_complex::Complex32;
use samebits_sar::{Backprojection, PhaseReference, ProfileOptions};
use std::ffi::{c_int, c_void};

/// The range at which a profile's carrier has zero phase.
pub type samebits_phase_reference = c_int;
/// The phase is 4 pi f0 R / c.
pub const SAMEBITS_PHASE_REFERENCE_ABSOLUTE: samebits_phase_reference = 0;
/// The phase is 4 pi f0 (R - r0) / c.
pub const SAMEBITS_PHASE_REFERENCE_R0: samebits_phase_reference = 1;
const PHASES: [(c_int, PhaseReference); 2] = [
    (SAMEBITS_PHASE_REFERENCE_ABSOLUTE, PhaseReference::Absolute),
    (SAMEBITS_PHASE_REFERENCE_R0, PhaseReference::R0),
];

/// The options of `samebits_backproject_profiles`.
#[repr(C)]
#[derive(Zeroable)]
pub struct samebits_profile_options {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The first bin that is given, counted from 0.
    pub first_bin: usize,
    /// The length of the inverse FFT, if only a range gate of it is given.
    pub total_bins: usize,
    pub phase_reference: samebits_phase_reference,
    /// Must be 0.
    pub reserved: c_int,
    pub progress: samebits_progress,
    /// Passed to `progress`.
    pub context: *mut c_void,
}

impl Growing for samebits_profile_options {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, context) + size_of::<usize>();
}

/// Sums range profiles into pixels on the plane z = 0. With L the total number of bins and R half
/// the two-way path to a pixel:
///
/// ```text
/// bin   = (R - r0) * 2 * df * L / c + floor(L / 2) - first_bin
/// pixel = sum over pulses of profile(bin) * exp(+j 4 pi f0 R / c)
/// ```
///
/// `profiles` has `bins` values for each pulse in turn. A profile is linear between them, and zero
/// outside. `extent` is x0, x1, y0, y1: the centres of the first and last pixels, which may run
/// either way. `image` gets `ny` rows of `nx` pixels, and is untouched after a failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn samebits_backproject_profiles(
    device: *const samebits_device,
    pulses: *const samebits_pulses,
    bins: usize,
    profiles: *const samebits_complexf,
    extent: *const f64,
    nx: usize,
    ny: usize,
    options: *const samebits_profile_options,
    image: *mut samebits_complexf,
) -> samebits_status {
    // SAFETY: the header's contract. No input is in use any more when the image is written.
    guarded(|| unsafe {
        let (given, mut options) =
            (pointer::growing("options", options)?, ProfileOptions::default());
        options.phase_reference =
            pointer::choice("phase_reference", given.phase_reference, &PHASES)?;
        options.first_bin = given.first_bin;
        options.total_bins = Some(given.total_bins).filter(|&total| total > 0);
        pointer::reserved(given.reserved)?;

        let (pulses, extent) = (read_pulses(pulses)?, *pointer::one("extent", extent.cast())?);
        let job = Backprojection::new(&pulses, bins, extent, [nx, ny], options)?;
        let profiles =
            pointer::slice("profiles", profiles.cast::<Complex32>(), pulses.len() * bins)?;
        pointer::check("image", image, nx * ny)?;
        let device = samebits_device::or_default(device)?.for_job(job.operations())?;
        let pixels = job.form(device, profiles, reporter(given.progress, given.context))?;
        image.cast::<Complex32>().copy_from_nonoverlapping(pixels.as_ptr(), pixels.len());
        Ok(())
    })
}
