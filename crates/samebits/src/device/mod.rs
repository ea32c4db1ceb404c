//! Devices, and the memory on them.

mod buffer;
mod cuda;
#[cfg(test)]
mod faults;
mod gpu;
mod opencl;
mod pages;
mod pinned;
mod programs;
mod request;
mod self_test;
mod survey;

pub use buffer::Buffer;
pub(crate) use buffer::{Storage, zeroed_vec};
pub use request::{DeviceRequest, repays_a_gpu};
pub use survey::{DeviceInfo, devices};

use crate::Result;
use crate::cpu::Cpu;
use crate::launch::{Kernel, Shape, Slot};
use gpu::Gpu;
use std::sync::Arc;

/// Somewhere to run kernels: a CPU's vector units and threads, or a GPU.
///
/// Clones share the device, its buffers and its compiled kernels, and may be used from any thread.
#[derive(Clone)]
pub struct Device {
    opened: Arc<Opened>,
    native: bool,
}

struct Opened {
    name: String,
    engine: Engine,
}

enum Engine {
    Cpu(Cpu),
    Gpu(Gpu),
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

    fn new(name: String, engine: Engine) -> Self {
        Self { opened: Arc::new(Opened { name, engine }), native: false }
    }

    /// The same device, with the same buffers, on which every tier is [`Native`](crate::Native)
    /// wherever a GPU has an instruction for the `f32` function. **Its bits differ between GPUs**,
    /// and have no error bound. On a CPU nothing changes.
    #[must_use]
    pub fn with_native_math(&self) -> Self {
        Self { opened: self.opened.clone(), native: true }
    }

    /// The full name, such as `cpu:avx2` or `cuda:0`.
    pub fn name(&self) -> &str {
        &self.opened.name
    }

    /// What the device is: its model, or its number of threads.
    pub fn description(&self) -> String {
        match &self.opened.engine {
            Engine::Cpu(cpu) if cpu.threads() == 1 => "1 thread".into(),
            Engine::Cpu(cpu) => format!("{} threads", cpu.threads()),
            Engine::Gpu(gpu) => gpu.driver.description(),
        }
    }

    /// Whether this is one of the `cpu` devices, whose buffers are ordinary memory.
    pub fn is_cpu(&self) -> bool {
        self.gpu().is_none()
    }

    /// Whether kernels may use `f64`.
    pub fn has_f64(&self) -> bool {
        self.gpu().is_none_or(|gpu| gpu.driver.has_f64())
    }

    /// Whether buffers take none of the main memory, as on a discrete GPU.
    pub fn has_own_memory(&self) -> bool {
        self.gpu().is_some_and(|gpu| gpu.driver.has_own_memory())
    }

    /// About how many bytes a GPU's buffers could still take, or `None` on a CPU.
    ///
    /// OpenCL does not tell what is free, so there it is half of the device's memory, or its largest
    /// buffer if that is less.
    pub fn free_memory(&self) -> Result<Option<usize>> {
        self.gpu().map(Gpu::free_memory).transpose()
    }

    /// Waits for every launch so far. Reads wait by themselves, so only timing needs this, and
    /// another library that uses a [`Buffer::cuda_address`] on a stream of its own.
    pub fn synchronize(&self) -> Result<()> {
        self.gpu().map_or(Ok(()), Gpu::synchronize)
    }

    fn gpu(&self) -> Option<&Gpu> {
        match &self.opened.engine {
            Engine::Cpu(_) => None,
            Engine::Gpu(gpu) => Some(gpu),
        }
    }

    pub(crate) fn shares_memory_with(&self, other: &Device) -> bool {
        Arc::ptr_eq(&self.opened, &other.opened) || (self.is_cpu() && other.is_cpu())
    }

    /// # Safety
    /// `slots` must be those of `K`'s parameters and outputs, fit `shape`, and be in host memory or
    /// this device's. `shape` is not empty, and at most [`MAX_LEN`](crate::MAX_LEN) elements.
    pub(crate) unsafe fn run<K: Kernel>(&self, shape: Shape, slots: &mut [Slot<'_>]) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match &self.opened.engine {
                Engine::Cpu(cpu) => cpu.run::<K>(shape, slots),
                Engine::Gpu(gpu) => gpu.run::<K>(shape, slots, self.native)?,
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.name(), self.description())
    }
}
