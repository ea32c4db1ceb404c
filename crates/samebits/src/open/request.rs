//! From a device's name to the opened device.

use super::self_test;
use crate::cpu::{Level, with_standard_floats};
use crate::device::driver::Failure;
use crate::device::{cuda, opencl};
use crate::{Device, Error, Result};

const MAX_THREADS: usize = 1024;

/// Whether a GPU's driver would start before so many CPU threads, or one a core, had finished.
pub fn repays_a_gpu(operations: f64, threads: Option<usize>) -> bool {
    /// About what one CPU thread gets through while a GPU's driver starts.
    const OPERATIONS_PER_GPU_START: f64 = 1e10;
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let starts = operations / OPERATIONS_PER_GPU_START;
    // Counting the cores reads files, so small jobs are told apart first.
    starts >= 1.0 && starts >= threads.unwrap_or_else(cores) as f64
}

impl Device {
    /// The device that `SAMEBITS_DEVICE` names, or else the fastest one.
    pub fn auto() -> Result<Self> {
        Self::request().open()
    }

    /// The device of this name: `auto`, `cpu`, `cpu:scalar`, `cpu:sse2`, `cpu:avx2`, `cpu:avx512`,
    /// `cpu:neon`, `cuda[:N]` or `opencl[:N]`. A missing device is an error.
    pub fn open(name: &str) -> Result<Self> {
        Self::request().name(name).open()
    }

    /// Chooses a device with more options.
    pub fn request() -> DeviceRequest {
        DeviceRequest::default()
    }
}

/// The options for opening a [`Device`].
///
/// ```
/// let device = samebits::Device::request().name("cpu").threads(2).open()?;
/// assert_eq!(device.description(), "2 threads");
/// # Ok::<(), samebits::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceRequest {
    name: Option<String>,
    threads: Option<usize>,
    operations: Option<f64>,
    needs_f64: bool,
}

#[derive(Clone, Copy)]
enum Name {
    Auto,
    Cpu(Level),
    Cuda(usize),
    OpenCl(usize),
}

impl DeviceRequest {
    /// The device's name, as for [`Device::open`]. The default is `SAMEBITS_DEVICE`, or else `auto`.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The number of threads of a `cpu` device. The default is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Tells `auto` roughly how many arithmetic operations the job has. If the CPU would finish
    /// them before a GPU has started, it is chosen.
    pub fn operations(self, operations: f64) -> Self {
        Self { operations: Some(operations), ..self }
    }

    /// Tells `auto` to pass over devices that lack `f64`.
    pub fn needs_f64(self) -> Self {
        Self { needs_f64: true, ..self }
    }

    /// Opens the device.
    pub fn open(&self) -> Result<Device> {
        if let Some(threads) = self.threads.filter(|n| !(1..=MAX_THREADS).contains(n)) {
            return Err(Error::ThreadCount { threads, limit: MAX_THREADS });
        }
        let name = self.chosen_name();
        match parse(&name).ok_or(Error::UnknownDevice { name })? {
            Name::Auto => self.fastest(),
            Name::Cpu(level) => open_cpu(level, self.threads),
            Name::Cuda(number) => open_cuda(number),
            Name::OpenCl(number) => open_opencl(number),
        }
    }

    /// The name that was given, or else the default.
    #[doc(hidden)]
    pub fn chosen_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| {
            let variable = std::env::var_os("SAMEBITS_DEVICE").filter(|name| !name.is_empty());
            variable.map_or("auto".into(), |name| name.to_string_lossy().into_owned())
        })
    }

    fn fastest(&self) -> Result<Device> {
        let gpu = match self.operations {
            Some(operations) if !repays_a_gpu(operations, self.threads) => None,
            _ => self.first_gpu(),
        };
        gpu.map_or_else(|| open_cpu(Level::best(), self.threads), Ok)
    }

    fn first_gpu(&self) -> Option<Device> {
        let cuda = (0..cuda::count().unwrap_or(0)).find_map(|number| open_cuda(number).ok());
        cuda.or_else(|| {
            let listed = opencl::list().unwrap_or_default();
            (0..listed.len())
                .filter(|&number| opencl::is_discrete_gpu(&listed[number]))
                .filter_map(|number| open_opencl(number).ok())
                .find(|device| device.has_f64() || !self.needs_f64)
        })
    }
}

fn parse(name: &str) -> Option<Name> {
    let name = name.trim().to_ascii_lowercase();
    let (kind, detail) = match name.split_once(':') {
        Some((kind, detail)) => (kind, Some(detail)),
        None => (name.as_str(), None),
    };
    let number = || detail.map_or(Some(0), |number| number.parse().ok());
    match (kind, detail) {
        ("auto", None) => Some(Name::Auto),
        ("cpu", None) => Some(Name::Cpu(Level::best())),
        ("cpu", Some(level)) => Level::ALL.into_iter().find(|l| l.name() == level).map(Name::Cpu),
        ("cuda", _) => number().map(Name::Cuda),
        ("opencl", _) => number().map(Name::OpenCl),
        _ => None,
    }
}

fn unavailable(name: &str, reason: impl ToString) -> Error {
    Error::Unavailable { name: name.into(), reason: reason.to_string() }
}

fn check_number(number: usize, count: usize) -> Result<(), Failure> {
    match count {
        _ if number < count => Ok(()),
        0 => Err(Failure::Other("the driver lists no device".into())),
        _ => Err(Failure::Other(format!("the last one is number {}", count - 1))),
    }
}

pub(super) fn open_cpu(level: Level, threads: Option<usize>) -> Result<Device> {
    let name = format!("cpu:{}", level.name());
    level.check().map_err(|reason| unavailable(&name, reason))?;
    Device::on_cpu(&name, level, threads).map_err(|reason| unavailable(&name, reason))
}

pub(super) fn open_cuda(number: usize) -> Result<Device> {
    let name = format!("cuda:{number}");
    let open = || {
        check_number(number, cuda::count()?)?;
        cuda::Cuda::open(number)
    };
    Ok(Device::on_gpu(&name, open().map_err(|reason| unavailable(&name, reason))?))
}

pub(super) fn open_opencl(number: usize) -> Result<Device> {
    let name = format!("opencl:{number}");
    let open = || {
        let listed = opencl::list()?;
        check_number(number, listed.len())?;
        opencl::OpenCl::open(listed[number])
    };
    // A driver that runs on the CPU starts its threads here, and they inherit the mode.
    let driver = with_standard_floats(open).map_err(|reason| unavailable(&name, reason))?;
    let device = Device::on_gpu(&name, driver);
    match self_test::first_fault(&device) {
        Ok(None) => Ok(device),
        Ok(Some(fault)) => Err(unavailable(&name, fault)),
        Err(error) => Err(unavailable(&name, format!("its self-test did not run: {error}"))),
    }
}
