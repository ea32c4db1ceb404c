//! OpenCL devices, through whichever loader is installed.

use super::driver::{BlockLimits, Driver, Failure, Function, Grid, Handle, Offset, Word};
use crate::cpu::with_standard_floats;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{self as cl, Device};
use opencl3::error_codes::{self as codes, ClError};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::Platform;
use opencl3::types::{CL_BLOCKING, cl_device_fp_config, cl_mem};
use samebits_ir::{Program, print};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

const BUILD_OPTIONS: &str = "-cl-fp32-correctly-rounded-divide-sqrt -w";

/// PoCL compiles through files, and its errors do not say when those are at fault.
const POCL_CACHE: &str = "PoCL's cache (POCL_CACHE_DIR, or else ~/.cache/pocl) may be read-only or \
                          damaged; delete it, or name another folder";

/// What IEEE 754 requires of `f32` and OpenCL leaves optional.
const REQUIRED: [(cl_device_fp_config, &str); 4] = [
    (cl::CL_FP_DENORM, "subnormal numbers"),
    (cl::CL_FP_INF_NAN, "infinities and NaN"),
    (cl::CL_FP_ROUND_TO_NEAREST, "rounding to nearest"),
    (cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, "correctly rounded division and square root"),
];

impl From<ClError> for Failure {
    fn from(error: ClError) -> Self {
        match error.0 {
            codes::CL_MEM_OBJECT_ALLOCATION_FAILURE
            | codes::CL_OUT_OF_HOST_MEMORY
            | codes::CL_INVALID_BUFFER_SIZE => Self::OutOfMemory,
            _ => Self::Other(error.to_string()),
        }
    }
}

/// The devices of all platforms, in the order that numbers them, or why there is none.
pub fn list() -> Result<Vec<Device>, Failure> {
    // Some loaders and drivers crash when two threads make their first calls at once.
    static FIRST_CALL: Mutex<()> = Mutex::new(());
    let _alone = FIRST_CALL.lock().unwrap_or_else(PoisonError::into_inner);
    // A driver that runs on the CPU may start its threads here, and they inherit the mode.
    with_standard_floats(list_platforms)
}

fn list_platforms() -> Result<Vec<Device>, Failure> {
    let platforms = opencl3::platform::get_platforms().map_err(|error| match error.0 {
        codes::DLOPEN_RUNTIME_LOAD_FAILED => {
            Failure::Other("no OpenCL loader (libOpenCL) is installed".into())
        }
        codes::CL_PLATFORM_NOT_FOUND_KHR => Failure::Other("no OpenCL driver is installed".into()),
        _ => error.into(),
    })?;
    // One broken platform must not hide the others.
    let ids = platforms.iter().flat_map(|p| p.get_devices(cl::CL_DEVICE_TYPE_ALL));
    let devices: Vec<_> = ids.flatten().map(Device::new).collect();
    if devices.is_empty() && platforms.iter().any(is_pocl) {
        return Err(Failure::Other(format!("the driver lists no device: {POCL_CACHE}")));
    }
    Ok(devices)
}

fn is_pocl(platform: &Platform) -> bool {
    platform.name().is_ok_and(|name| name == "Portable Computing Language")
}

/// Whether this is a GPU with memory of its own, and so likely to beat the CPU.
pub fn is_discrete_gpu(device: &Device) -> bool {
    device.dev_type().is_ok_and(|kind| kind & cl::CL_DEVICE_TYPE_GPU != 0)
        && device.host_unified_memory().is_ok_and(|unified| !unified)
}

/// What a device with these `f32` capabilities lacks.
fn missing(capabilities: cl_device_fp_config) -> Vec<&'static str> {
    let absent = REQUIRED.iter().filter(|(flag, _)| capabilities & flag == 0);
    absent.map(|&(_, what)| what).collect()
}

pub struct OpenCl {
    queue: Arc<CommandQueue>,
    context: Context,
    device: Device,
    description: String,
    has_f64: bool,
    has_long_atomics: bool,
    is_nvidia: bool,
    local_bytes: usize,
    block_limits: BlockLimits,
}

impl OpenCl {
    pub fn open(device: Device) -> Result<Self, Failure> {
        let description = device.name()?.trim().to_string();
        let missing = missing(device.single_fp_config()?).join(", ");
        if !missing.is_empty() {
            return Err(Failure::Other(format!("in f32, {description} lacks {missing}")));
        }
        if !device.endian_little()? {
            return Err(Failure::Other(format!("{description} is big-endian")));
        }
        let extensions = device.extensions()?;
        let has = |wanted| extensions.split(' ').any(|name| name == wanted);
        let (has_f64, is_nvidia) = (has("cl_khr_fp64"), has("cl_nv_compiler_options"));
        let has_long_atomics = print::opencl::LONG_ATOMICS.into_iter().all(has);
        let context = Context::from_device(&device)?;
        let queue = Arc::new(CommandQueue::create_default(&context, 0)?);
        // A driver keeps a little for itself, and one that runs on a CPU has megabytes.
        let local_bytes = device.local_mem_size()?.min(64 << 10).saturating_sub(1 << 10) as usize;
        let threads = device.max_work_group_size()?.min(device.max_work_item_sizes()?[0]).min(1024);
        // A driver may keep some for itself.
        let reserved = 5 << 10;
        let block_limits = BlockLimits {
            threads,
            shared_bytes: (device.local_mem_size()?.min(256 << 10) as usize)
                .saturating_sub(reserved),
            multiprocessors: device.max_compute_units()? as usize,
            has_warps: false,
        };
        Ok(Self {
            queue,
            context,
            device,
            description,
            has_f64,
            has_long_atomics,
            is_nvidia,
            local_bytes,
            block_limits,
        })
    }

    /// Fails with the compiler's log.
    fn build(&self, program: &Program) -> Result<Kernel, String> {
        let source = print::opencl::print(program);
        let options = match print::register_budget(program).filter(|_| self.is_nvidia) {
            Some(each) => format!("{BUILD_OPTIONS} -cl-nv-maxrregcount={each}"),
            None => BUILD_OPTIONS.into(),
        };
        let built = opencl3::program::Program::create_and_build_from_source(
            &self.context,
            &source,
            &options,
        )?;
        Ok(Kernel::create(&built, &program.entry())?)
    }
}

/// A view of an allocation that leaves its reference count alone.
fn borrow(memory: Handle) -> ManuallyDrop<Buffer<u8>> {
    ManuallyDrop::new(Buffer::new(memory as cl_mem))
}

impl Driver for OpenCl {
    fn description(&self) -> String {
        self.description.clone()
    }

    fn has_f64(&self) -> bool {
        self.has_f64
    }

    fn has_own_memory(&self) -> bool {
        is_discrete_gpu(&self.device)
    }

    fn shared_bytes(&self) -> usize {
        self.local_bytes
    }

    fn block_limits(&self) -> BlockLimits {
        self.block_limits
    }

    fn compile(&self, program: &Program) -> Result<Box<dyn Function>, Failure> {
        if program.uses_long_atomics() && !self.has_long_atomics {
            let cause = "the device lacks 64-bit atomic operations; a CPU gives the same bits";
            return Err(Failure::compiling(program, cause));
        }
        let kernel = self.build(program).map_err(|log| {
            let log = log.trim_end();
            match self.device.platform().is_ok_and(|id| is_pocl(&Platform::new(id))) {
                true => Failure::compiling(program, format!("{log}; {POCL_CACHE}")),
                false => Failure::compiling(program, log),
            }
        })?;
        let along_first_axis = self.device.max_work_item_sizes()?[0];
        let max_block = kernel.get_work_group_size(self.device.id())?.min(along_first_axis);
        Ok(Box::new(Built { kernel: Mutex::new(kernel), queue: self.queue.clone(), max_block }))
    }

    fn synchronize(&self) -> Result<(), Failure> {
        Ok(self.queue.finish()?)
    }

    fn free_memory(&self) -> Result<usize, Failure> {
        Ok((self.device.global_mem_size()? / 2).min(self.device.max_mem_alloc_size()?) as usize)
    }

    fn allocate(&self, bytes: usize) -> Result<Handle, Failure> {
        // NVIDIA's driver accepts any size here, and fails later launches instead.
        if bytes as u64 > self.device.max_mem_alloc_size()? {
            return Err(Failure::OutOfMemory);
        }
        // SAFETY: no host pointer is involved.
        let buffer = unsafe {
            Buffer::<u8>::create(&self.context, CL_MEM_READ_WRITE, bytes, ptr::null_mut())
        }?;
        Ok(ManuallyDrop::new(buffer).get() as Handle)
    }

    unsafe fn free(&self, memory: Handle) {
        // OpenCL keeps the memory until the commands that use it are done.
        drop(ManuallyDrop::into_inner(borrow(memory)));
    }

    unsafe fn clear(&self, memory: Handle, bytes: usize) -> Result<(), Failure> {
        // SAFETY: passed on to the caller.
        let filled =
            unsafe { self.queue.enqueue_fill_buffer(&mut borrow(memory), &[0], 0, bytes, &[]) }?;
        // Memory is claimed at its first use, so this is where a lack of it shows.
        filled.wait().map_err(|error| match filled.command_execution_status() {
            Ok(status) if status.0 < 0 => ClError(status.0).into(),
            _ => error.into(),
        })
    }

    unsafe fn write(&self, memory: Handle, bytes: &[u8]) -> Result<(), Failure> {
        // SAFETY: passed on to the caller. The call blocks until `bytes` is copied.
        unsafe {
            self.queue.enqueue_write_buffer(&mut borrow(memory), CL_BLOCKING, 0, bytes, &[])
        }?;
        Ok(())
    }

    unsafe fn read(&self, memory: Handle, bytes: &mut [u8]) -> Result<(), Failure> {
        // SAFETY: passed on to the caller. The call blocks until `bytes` is filled.
        unsafe { self.queue.enqueue_read_buffer(&borrow(memory), CL_BLOCKING, 0, bytes, &[]) }?;
        Ok(())
    }

    unsafe fn copy(&self, to: Offset, from: Offset, bytes: usize) -> Result<(), Failure> {
        let (source, mut target) = (borrow(from.0), borrow(to.0));
        // SAFETY: passed on to the caller.
        unsafe { self.queue.enqueue_copy_buffer(&source, &mut target, from.1, to.1, bytes, &[]) }?;
        Ok(())
    }
}

impl Drop for OpenCl {
    fn drop(&mut self) {
        // A driver that is still compiling or running when the process exits can crash it.
        let _ = self.queue.finish();
    }
}

struct Built {
    /// Locked from setting the arguments until the launch is queued.
    kernel: Mutex<Kernel>,
    queue: Arc<CommandQueue>,
    max_block: usize,
}

impl Function for Built {
    fn max_block(&self) -> usize {
        self.max_block
    }

    unsafe fn launch(&self, grid: Grid, values: &mut [Word]) -> Result<(), Failure> {
        let kernel = self.kernel.lock().unwrap_or_else(PoisonError::into_inner);
        let [along, across, layers] = grid.blocks;
        let global = [along * grid.threads_per_block, across, layers];
        let local = [grid.threads_per_block, 1, 1];
        // SAFETY: passed on to the caller. Both sizes have the three dimensions that are named.
        unsafe {
            for (number, value) in (0..).zip(values) {
                match value {
                    Word::Short(value) => kernel.set_arg(number, value),
                    Word::Long(value) => kernel.set_arg(number, value),
                }?;
            }
            let (global, local) = (global.as_ptr(), local.as_ptr());
            self.queue.enqueue_nd_range_kernel(kernel.get(), 3, ptr::null(), global, local, &[])?;
        }
        Ok(self.queue.flush()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_each_capability_that_is_missing() {
        let minimum = cl::CL_FP_INF_NAN | cl::CL_FP_ROUND_TO_NEAREST;
        let lacking = ["subnormal numbers", "correctly rounded division and square root"];
        assert_eq!(missing(minimum), lacking);
        assert_eq!(missing(!0), [""; 0]);
    }
}
