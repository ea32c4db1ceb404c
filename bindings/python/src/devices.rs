//! From `device=` and `threads=` to a device, which is opened once for each process.

use crate::call;
use crate::error::{Error, Result};
use crate::process::{self, Process};
use pyo3::prelude::*;
use samebits::Device;
use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

/// A loop over `threads=` must not leave thousands of idle threads behind.
const POOLS_KEPT: usize = 4;

/// What the user asked for. Unlike a `Device` it survives a fork, so objects should keep this.
#[derive(Clone, PartialEq, Eq)]
pub struct Choice {
    name: Cow<'static, str>,
    threads: Option<usize>,
}

impl Choice {
    /// Takes the keyword arguments of these names.
    pub fn new(device: Option<&str>, threads: Option<i64>) -> Result<Self> {
        let tidy = |name: &str| name.trim().to_ascii_lowercase().into();
        let name = match device {
            Some(name) => tidy(name),
            None => (std::env::var_os("SAMEBITS_DEVICE").filter(|name| !name.is_empty()))
                .map_or("auto".into(), |name| tidy(&name.to_string_lossy())),
        };
        let count = |threads: i64| {
            let refuse = |_| Error::value(format!("{threads} is not a number of threads"));
            usize::try_from(threads).map_err(refuse)
        };
        let threads = threads.map(count).transpose()?;
        Ok(Self { name, threads })
    }

    /// The same, with one thread unless the user gave a number.
    pub fn serial_by_default(self) -> Self {
        Self { threads: self.threads.or(Some(1)), ..self }
    }

    /// The device for a job of about this many arithmetic operations. `auto` takes the CPU if that
    /// would finish before a GPU has started, and never takes a device that lacks `f64`.
    pub fn open(&self, py: Python<'_>, operations: f64) -> Result<Device> {
        let gpu_pays = || samebits::__private::repays_a_gpu(operations, self.threads);
        if self.name == "auto" && !(gpu_pays() && process::start_drivers().is_ok()) {
            return cached(py, "cpu", self.threads);
        }
        cached(py, &self.name, self.threads)
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

struct Entry {
    process: Process,
    name: String,
    threads: Option<usize>,
    device: Device,
}

/// Its lock is held only with the GIL, so no fork finds it taken. The entries of a parent process
/// stay for ever, since dropping them could wait for threads that are gone.
fn with_entries<R>(_: Python<'_>, body: impl FnOnce(&mut Vec<Entry>) -> R) -> R {
    static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    body(&mut ENTRIES.lock().unwrap_or_else(PoisonError::into_inner))
}

fn cached(py: Python<'_>, name: &str, threads: Option<usize>) -> Result<Device> {
    let process = Process::current();
    let wanted = |e: &&Entry| e.process == process && e.threads == threads && e.name == name;
    let found = with_entries(py, |entries| entries.iter().find(wanted).map(|e| e.device.clone()));
    if let Some(device) = found {
        return Ok(device);
    }
    let opened = open(py, name, threads)?;
    Ok(with_entries(py, |entries| {
        // All names of a GPU share its buffers and compiled kernels.
        let same_gpu = |e: &&Entry| !e.device.is_cpu() && e.device.name() == opened.name();
        let earlier = entries.iter().filter(|e| e.process == process).find(same_gpu);
        let device = earlier.map_or(&opened, |entry| &entry.device).clone();
        entries.push(Entry { process, name: name.into(), threads, device: device.clone() });

        let is_pool = |e: &Entry| e.process == process && e.device.is_cpu() && e.threads > Some(1);
        let pools: Vec<_> = (0..entries.len()).filter(|&at| is_pool(&entries[at])).collect();
        if pools.len() > POOLS_KEPT {
            entries.remove(pools[0]);
        }
        device
    }))
}

fn open(py: Python<'_>, name: &str, threads: Option<usize>) -> Result<Device> {
    if ["cuda", "opencl"].iter().any(|driver| name.starts_with(driver)) {
        process::start_drivers()?;
    }
    let request = Device::request().name(name).needs_f64();
    let request = match threads.or_else(|| Process::current().is_forked().then(cores)) {
        Some(threads) => request.threads(threads),
        None => request,
    };
    call::detached(py, || Ok(request.open()?))
}

/// The name, usability, support for `f64` and description of every device.
#[pyfunction]
fn devices(py: Python<'_>) -> Result<Vec<(String, bool, bool, String)>> {
    process::start_drivers()?;
    let row = |info: samebits::DeviceInfo| (info.name, info.usable, info.has_f64, info.detail);
    call::detached(py, || Ok(samebits::devices().into_iter().map(row).collect()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(devices, module)?)
}
