//! From the arguments, without their types, to a job on a device.

use super::digits::is_real;
use super::job::{Array, Job, NAME, Terms};
use super::{cpu, gpu};
use crate::device::Place;
use crate::lanes::record::ScalarType;
use crate::launch::Untyped;
use crate::{Device, Error, MAX_LEN, Result};

/// What is added to.
pub struct Target<'a> {
    /// It is mutable, and holds `len` numbers.
    pub place: Place<'a>,
    pub len: usize,
    /// The type of their scalars.
    pub scalar: ScalarType,
    /// The scalars in a number: two if it is complex, and otherwise one.
    pub parts: usize,
    /// The numbers in a row.
    pub width: usize,
}

/// An array with its length, or one value for all.
pub type Operand<'a> = (Array<'a>, Option<usize>);

/// # Safety
/// The indices must be of type `index`, and the values of the target's type.
pub unsafe fn add_arrays(
    device: &Device,
    target: Target<'_>,
    (index, (indices, count)): (ScalarType, Operand<'_>),
    (values, len): Operand<'_>,
) -> Result<()> {
    let (count, argument) = (count.unwrap_or(1), "values");
    let expected = count.saturating_mul(target.width);
    if let Some(len) = len.filter(|&len| len != expected) {
        return Err(Error::LengthMismatch { kernel: NAME, argument, len, expected });
    }
    indices.check_owner(device, "indices")?;
    values.check_owner(device, argument)?;
    // SAFETY: the arrays' lengths were just checked.
    unsafe { add(device, target, index, count, Terms::Arrays(indices, values)) }
}

/// # Safety
/// The kernel must take its arguments, and have two results: `each` indices of type `index`, and as many
/// of the target's rows, which are not empty.
pub unsafe fn add_results(
    launch: Untyped<'_>,
    target: Target<'_>,
    index: ScalarType,
    each: usize,
) -> Result<()> {
    let count = launch.check()?.len() * each;
    // SAFETY: passed on to the caller.
    unsafe { add(launch.device(), target, index, count, Terms::Kernel(launch, each)) }
}

/// # Safety
/// The terms must have `count` indices of type `index`, each with a row of the target's type.
unsafe fn add(
    device: &Device,
    Target { place, len, scalar, parts, width }: Target<'_>,
    index: ScalarType,
    count: usize,
    terms: Terms<'_>,
) -> Result<()> {
    assert!(!is_real(index), "indices are integers");
    if !len.is_multiple_of(width) {
        return Err(Error::PartialRow { len, row: width });
    }
    let (rows, width) = (len.checked_div(width).unwrap_or(0), width.saturating_mul(parts));
    let job = Job { index, value: scalar, count, rows, width, wraps: true };
    job.check_size()?;
    if let Some(storage) = place.storage() {
        device.check_owner(NAME, "target", storage)?;
    }
    if scalar == ScalarType::F64 && !device.has_f64() {
        return Err(Error::NeedsF64 { kernel: NAME, device: device.name().into() });
    }
    if job.terms() == 0 {
        return Ok(());
    }
    // SAFETY: the checks match the target to the job and the device.
    unsafe {
        match place {
            place if !device.is_cpu() => gpu::add(device, job, terms, place),
            Place::HostMut(bytes) => cpu::add(device, job, terms, bytes),
            Place::BufferMut(storage) => {
                cpu::add(device, job, terms, storage.host_bytes_mut().expect("it is a CPU's"))
            }
            _ => unreachable!("a target is mutable"),
        }
    }
}

/// One more than the greatest index, or `min_len` if that is more.
pub fn bins(
    device: &Device,
    index: ScalarType,
    (indices, count): Operand<'_>,
    min_len: usize,
) -> Result<usize> {
    let count = count.unwrap_or(1);
    let job = Job { index, value: ScalarType::U32, count, rows: MAX_LEN, width: 1, wraps: false };
    Job { rows: min_len, ..job }.check_size()?;
    indices.check_owner(device, "indices")?;
    let named = match count {
        0 => 0,
        _ if device.is_cpu() => cpu::rows_named(job, indices)?,
        _ => gpu::rows_named(device, job, indices)?,
    };
    Ok(named.max(min_len))
}
