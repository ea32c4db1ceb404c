//! What both kinds of imaging take: pulses, and a callback.

use crate::pointer::{self, Growing};
use crate::status::{Failure, Result};
use bytemuck::Zeroable;
use samebits_sar::{Collection, Pulse};
use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;

/// Where each pulse was sent and received, and at which frequencies it was sampled.
#[repr(C)]
#[derive(Zeroable)]
pub struct samebits_pulses {
    /// `sizeof` this struct.
    pub struct_size: usize,
    /// The number of pulses. Each array below has that many values or positions.
    pub count: usize,
    /// The frequency of the first sample, in hertz.
    pub f0: *const f64,
    /// The step between samples, in hertz.
    pub df: *const f64,
    /// The transmitter's x, y and z, in metres.
    pub tx: *const f64,
    /// The receiver's. NULL puts it at the transmitter.
    pub rx: *const f64,
    /// Half the two-way path that has zero phase, in metres. NULL takes the path via the origin.
    pub r0: *const f64,
}

impl Growing for samebits_pulses {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, r0) + size_of::<usize>();
}

/// Safe under the header's contract.
pub(crate) unsafe fn read_pulses(pulses: *const samebits_pulses) -> Result<Vec<Pulse>> {
    pointer::check("pulses", pulses, 1)?;
    // SAFETY: passed on to the caller.
    let samebits_pulses { count, f0, df, tx, rx, r0, .. } =
        unsafe { pointer::growing("pulses", pulses) }?;
    if !(1..=Collection::MAX_PULSES).contains(&count) {
        let most = Collection::MAX_PULSES;
        return Err(Failure::argument(format!(
            "there are {count} pulses, but there must be from 1 to {most}"
        )));
    }
    // SAFETY: passed on to the caller.
    let (f0, df, tx, rx, r0) = unsafe {
        (
            pointer::slice("f0", f0, count)?,
            pointer::slice("df", df, count)?,
            pointer::slice("tx", tx.cast::<[f64; 3]>(), count)?,
            pointer::optional("rx", rx.cast(), count)?,
            pointer::optional("r0", r0, count)?,
        )
    };
    let pulse = |k: usize| {
        let pulse = Pulse::new(f0[k], df[k], tx[k], rx.unwrap_or(tx)[k]);
        r0.map_or(pulse, |r0| pulse.with_r0(r0[k]))
    };
    Ok((0..count).map(pulse).collect())
}

/// Is told the share of the work that is done, from 0 to 1, on the thread that made the call. It
/// returns 0 to go on, or else to cancel, and must not throw or `longjmp`.
pub type samebits_progress =
    Option<unsafe extern "C" fn(share: f64, context: *mut c_void) -> c_int>;

/// Safe if `progress` can be called with `context`.
pub(crate) unsafe fn reporter(
    progress: samebits_progress,
    context: *mut c_void,
) -> impl FnMut(f64) -> ControlFlow<()> {
    // SAFETY: passed on to the caller.
    move |share| match progress.map_or(0, |progress| unsafe { progress(share, context) }) {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}
