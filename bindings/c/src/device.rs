//! Listing and opening devices.

use crate::pointer;
use crate::status::{Failure, Result, c_text, guarded, samebits_status};
use samebits::{Device, DeviceRequest};
use std::ffi::{CString, c_char, c_int};
use std::process;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::available_parallelism;

/// A CPU's vector units and threads, or a GPU. Threads may share one.
///
/// Where a function takes a device, NULL is the one that `SAMEBITS_DEVICE` names, or else `auto`.
pub struct samebits_device {
    /// For `auto`, what may start a GPU.
    auto: Option<DeviceRequest>,
    /// Zero for one a core.
    threads: usize,
    /// The device that was named, or the CPU for `auto`.
    first: Device,
    name: CString,
    /// The GPU that `auto` has started.
    started: OnceLock<Device>,
    /// The process that has its threads and its driver.
    process: u32,
    /// What stands in for it in a forked child.
    reopened: OnceLock<Box<samebits_device>>,
}

/// Notes the first process that asks, and tells whether that was an ancestor of this one.
fn an_ancestor_was(first: &AtomicU32) -> bool {
    let this = process::id();
    first.compare_exchange(0, this, Relaxed, Relaxed).is_err_and(|first| first != this)
}

/// Must come before any use of the shared threads. Tells whether an ancestor may have kept them.
fn is_forked() -> bool {
    static FIRST: AtomicU32 = AtomicU32::new(0);
    an_ancestor_was(&FIRST)
}

/// Must come before any use of a GPU's driver. Fails where that could hang.
fn start_drivers() -> Result {
    static FIRST: AtomicU32 = AtomicU32::new(0);
    let cause = "GPU drivers do not survive a fork, and the parent of this process may have started \
                 them; use the device `cpu`";
    if an_ancestor_was(&FIRST) { Err(Failure::device(cause.into())) } else { Ok(()) }
}

/// What is in `cell`, which `make` fills first if it is empty.
fn kept<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl samebits_device {
    fn open(name: Option<&str>, threads: usize) -> Result<Self> {
        let request = name.into_iter().fold(Device::request(), DeviceRequest::name);
        let kind = request.chosen_name().trim().to_ascii_lowercase();
        if ["cuda", "opencl"].iter().any(|driver| kind.starts_with(driver)) {
            start_drivers()?;
        }
        let request = match (threads, is_forked()) {
            (0, false) => request,
            (0, true) => request.threads(available_parallelism().map_or(1, usize::from)),
            _ => request.threads(threads),
        };
        let first = request.clone().operations(0.0).open()?;
        let auto = (kind == "auto").then_some(request);
        let (name, process) = (c_text(first.name()), process::id());
        let (started, reopened) = Default::default();
        Ok(Self { auto, threads, first, name, started, process, reopened })
    }

    /// Safe if `device` is null, or open for as long as the result is used.
    pub(crate) unsafe fn or_default<'a>(device: *const Self) -> Result<&'a Self> {
        static DEFAULT: OnceLock<samebits_device> = OnceLock::new();
        let device = match device.is_null() {
            true => kept(&DEFAULT, || Self::open(None, 0))?,
            // SAFETY: passed on to the caller.
            false => unsafe { pointer::one("device", device) }?,
        };
        device.in_this_process()
    }

    /// A fork leaves all other threads behind, and a job would wait for them for ever.
    fn in_this_process(&self) -> Result<&Self> {
        if self.process == process::id() {
            return Ok(self);
        }
        let name = self.first.name();
        if !self.first.is_cpu() {
            let cause =
                format!("{name} was opened before a fork, and the child can use only `cpu`");
            return Err(Failure::device(cause));
        }
        let reopen = || Self::open(Some(name), self.threads).map(Box::new);
        kept(&self.reopened, reopen)?.in_this_process()
    }

    /// For a job with too little work for each byte to repay a trip to a GPU.
    pub(crate) fn for_arrays(&self) -> &Device {
        &self.first
    }

    /// For a job that needs `f64` and about this many operations.
    pub(crate) fn for_job(&self, operations: f64) -> Result<&Device> {
        if let Some(request) = &self.auto
            && self.started.get().is_none()
            && start_drivers().is_ok()
        {
            let fastest = request.clone().needs_f64().operations(operations).open()?;
            if !fastest.is_cpu() {
                self.started.get_or_init(|| fastest);
            }
        }
        Ok(self.started.get().unwrap_or(&self.first))
    }
}

/// Opens `auto`, `cpu`, `cpu:scalar`, `cpu:sse2`, `cpu:avx2`, `cpu:avx512`, `cpu:neon`, `cuda[:N]`
/// or `opencl[:N]`; NULL gives the default. A CPU gets `threads` threads, or for 0 one a core.
///
/// `auto` runs the array functions on the CPU, and starts a GPU for the first job that repays it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn samebits_device_open(
    name: *const c_char,
    threads: usize,
    device: *mut *mut samebits_device,
) -> samebits_status {
    let open = || {
        // SAFETY: the header's contract.
        let name = unsafe { pointer::text(name) }.map(|name| name.to_string_lossy());
        samebits_device::open(name.as_deref(), threads)
    };
    // SAFETY: the header's contract.
    guarded(|| unsafe { pointer::create("device", device, open) })
}

/// Closes a device that no thread is using. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn samebits_device_close(device: *mut samebits_device) {
    // SAFETY: the header's contract.
    unsafe {
        // Closing a parent's device could wait for threads that a fork left behind.
        if device.as_ref().is_some_and(|device| device.process == process::id()) {
            pointer::destroy(device)
        }
    }
}

/// The full name, such as `cpu:avx2`, of the device that runs the array functions. It lasts as long
/// as the device. It is NULL if the device cannot be used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn samebits_device_name(device: *const samebits_device) -> *const c_char {
    let mut name = std::ptr::null();
    guarded(|| {
        // SAFETY: the header's contract.
        name = unsafe { samebits_device::or_default(device) }?.name.as_ptr();
        Ok(())
    });
    name
}

/// A device that was found, or looked for in vain.
#[repr(C)]
pub struct samebits_device_info {
    /// What `samebits_device_open` calls it.
    pub name: *const c_char,
    /// What it is if it is usable, and otherwise why it is not.
    pub detail: *const c_char,
    /// 1 if it opens, or else 0.
    pub usable: c_int,
    /// 1 if it also has double precision, or else 0.
    pub has_f64: c_int,
}

// SAFETY: its texts are never changed or freed.
unsafe impl Send for samebits_device_info {}
// SAFETY: the same.
unsafe impl Sync for samebits_device_info {}

/// Each device in turn from index 0, and NULL after the last. The first call opens them all, so in a
/// forked child that cannot use GPUs it gives NULL, and `samebits_message` says why.
#[unsafe(no_mangle)]
pub extern "C" fn samebits_device_at(index: usize) -> *const samebits_device_info {
    static LIST: OnceLock<Vec<samebits_device_info>> = OnceLock::new();
    let describe = |info: samebits::DeviceInfo| samebits_device_info {
        name: c_text(&info.name).into_raw(),
        detail: c_text(&info.detail).into_raw(),
        usable: info.usable.into(),
        has_f64: info.has_f64.into(),
    };
    let mut found = None;
    guarded(|| {
        let list = kept(&LIST, || {
            start_drivers()?;
            // Describing a CPU starts the shared threads.
            is_forked();
            Ok(samebits::devices().into_iter().map(describe).collect())
        })?;
        found = list.get(index);
        Ok(())
    });
    found.map_or(std::ptr::null(), std::ptr::from_ref)
}
