//! What CUDA and OpenCL share: memory, and turning slots into a launch.

use super::pages;
use super::programs::{Programs, Trace};
use crate::emit::BLOCK;
use crate::ir::{self, Parameter, Part, Program};
use crate::launch::{Access, Kernel, Place, Shape, Slot};
use crate::{Error, Result};
use std::any::TypeId;
use std::sync::Arc;

/// A driver's own account of a failure.
pub(super) enum Failure {
    OutOfMemory,
    Other(String),
}

/// A device pointer or a `cl_mem`. Either is passed to a kernel as its eight bytes.
pub(super) type Handle = u64;

/// A GPU's programming interface. All work goes to one queue, and runs in order.
pub(super) trait Driver: Send + Sync {
    fn description(&self) -> String;
    fn has_f64(&self) -> bool;
    fn has_own_memory(&self) -> bool;
    /// Whether a [`Handle`] is an address that other CUDA libraries can use.
    fn is_cuda(&self) -> bool {
        false
    }
    /// The most memory that a block's threads should share.
    fn shared_bytes(&self) -> usize;
    fn compile(&self, program: &Program) -> Result<Box<dyn Function>, Failure>;
    fn synchronize(&self) -> Result<(), Failure>;
    fn free_memory(&self) -> Result<usize, Failure>;
    /// `bytes` is not zero.
    fn allocate(&self, bytes: usize) -> Result<Handle, Failure>;

    /// # Safety
    /// `memory` must come from `allocate`, and is not used again. Queued work may still use it.
    unsafe fn free(&self, memory: Handle);
    /// # Safety
    /// `memory` must hold at least `bytes`, which is not zero.
    unsafe fn clear(&self, memory: Handle, bytes: usize) -> Result<(), Failure>;
    /// # Safety
    /// `memory` must hold at least `bytes`, which is not empty.
    unsafe fn write(&self, memory: Handle, bytes: &[u8]) -> Result<(), Failure>;
    /// # Safety
    /// `memory` must hold at least `bytes`, which is not empty.
    unsafe fn read(&self, memory: Handle, bytes: &mut [u8]) -> Result<(), Failure>;
}

/// A compiled kernel.
pub(super) trait Function: Send + Sync {
    fn max_block(&self) -> usize;
    /// The elements that each thread takes from a row of this length.
    fn rounds(&self, _columns: usize) -> usize {
        1
    }

    /// # Safety
    /// `values` must be the program's parameters, and its addresses must cover what it touches.
    unsafe fn launch(&self, grid: Grid, values: &mut [Word]) -> Result<(), Failure>;
}

/// A parameter's value.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Short(u32),
    Long(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub blocks: [usize; 3],
    pub threads_per_block: usize,
}

impl Grid {
    fn new(shape: Shape, max_block: usize) -> Self {
        const WARP: usize = 32;
        const MAX_BLOCKS_ACROSS: usize = 65_535;
        let threads_per_block = shape.columns.next_multiple_of(WARP).min(BLOCK).min(max_block);
        let layers = shape.rows.div_ceil(MAX_BLOCKS_ACROSS);
        let along = shape.columns.div_ceil(threads_per_block);
        Self { blocks: [along, shape.rows.div_ceil(layers), layers], threads_per_block }
    }
}

pub(super) struct Gpu {
    programs: Programs,
    pub driver: Arc<dyn Driver>,
    pub name: Arc<str>,
}

impl Gpu {
    pub fn new(name: &str, driver: impl Driver + 'static) -> Self {
        Self { programs: Programs::default(), driver: Arc::new(driver), name: name.into() }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.driver.synchronize().map_err(|failure| failure.on(&self.name))
    }

    pub fn free_memory(&self) -> Result<usize> {
        self.driver.free_memory().map_err(|failure| failure.on(&self.name))
    }

    pub fn zeros(&self, bytes: usize) -> Result<Memory> {
        let memory = self.allocate(bytes)?;
        // SAFETY: that many bytes were just allocated.
        unsafe { self.driver.clear(memory.handle, bytes) }.map_err(|f| f.of(&self.name, bytes))?;
        Ok(memory)
    }

    fn allocate(&self, bytes: usize) -> Result<Memory> {
        let handle = self.driver.allocate(bytes).map_err(|f| f.of(&self.name, bytes))?;
        Ok(self.memory(handle, bytes, true))
    }

    /// # Safety
    /// `handle` must hold `bytes` for as long as the result, or work on it, lasts.
    pub unsafe fn borrow(&self, handle: Handle, bytes: usize) -> Memory {
        self.memory(handle, bytes, false)
    }

    fn memory(&self, handle: Handle, bytes: usize, owned: bool) -> Memory {
        Memory { handle, bytes, owned, driver: self.driver.clone(), device: self.name.clone() }
    }

    /// # Safety
    /// As for [`Device::run`](super::Device::run).
    pub unsafe fn run<K: Kernel>(
        &self,
        shape: Shape,
        slots: &mut [Slot<'_>],
        native: bool,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.launch((TypeId::of::<K>(), ir::trace_with::<K>), shape, slots, native) }
    }

    /// # Safety
    /// As for [`run`](Self::run), with `kernel` that of its `K`.
    unsafe fn launch(
        &self,
        kernel: Trace,
        shape: Shape,
        slots: &mut [Slot<'_>],
        native: bool,
    ) -> Result<()> {
        slots.iter().try_for_each(|slot| self.check_alignment(slot))?;
        let traced = self.programs.choose(self, kernel, shape, slots, native)?;
        let function = traced.function(self)?;
        let copies = slots.iter().map(|slot| self.copy_in(slot)).collect::<Result<Vec<_>>>()?;
        let value = |parameter: &Parameter| match (parameter.part, &slots[parameter.slot]) {
            (Part::Count, slot) => Word::Short(slot.count()),
            (Part::Field(offset), Slot::Shared(record)) => match parameter.ty.bytes() {
                4 => Word::Short(bytemuck::pod_read_unaligned(&record[offset..offset + 4])),
                _ => Word::Long(bytemuck::pod_read_unaligned(&record[offset..offset + 8])),
            },
            (_, slot) => {
                let memory = copies[parameter.slot].as_ref().or(resident(slot));
                Word::Long(memory.expect("an array is resident or copied").handle)
            }
        };
        let size = [shape.rows, shape.columns].map(|n| Word::Short(n as u32));
        let mut values: Vec<_> =
            size.into_iter().chain(traced.program.parameters.iter().map(value)).collect();
        let columns = shape.columns.div_ceil(function.rounds(shape.columns));
        let grid = Grid::new(Shape { columns, ..shape }, function.max_block());
        // SAFETY: the values follow the program's parameters, and the caller vouches for the sizes.
        unsafe { function.launch(grid, &mut values) }.map_err(|failure| {
            // OpenCL claims memory at its first use, which for these is the launch.
            let unused = slots.iter().zip(&copies).filter(|(slot, _)| is_output(slot));
            match unused.flat_map(|(_, copy)| copy).map(|copy| copy.bytes).sum() {
                0 => failure.on(&self.name),
                bytes => failure.of(&self.name, bytes),
            }
        })?;

        for (slot, copy) in slots.iter_mut().zip(&copies) {
            let is_output = is_output(slot);
            if let (Slot::Each { place: Place::HostMut(bytes), .. }, Some(copy)) = (slot, copy) {
                // An array that is updated must survive a kernel that fails.
                if is_output {
                    pages::touch(bytes);
                }
                copy.read(bytes)?;
            }
        }
        Ok(())
    }

    /// Borrowed memory is aligned for its own elements, but `write_flat` stores several at once.
    fn check_alignment(&self, slot: &Slot<'_>) -> Result<()> {
        match (slot, resident(slot).and_then(Memory::cuda_address)) {
            (Slot::Each { size, .. }, Some(address)) => check_address(&self.name, address, *size),
            _ => Ok(()),
        }
    }

    /// Device memory for an array that is in host memory.
    fn copy_in(&self, slot: &Slot<'_>) -> Result<Option<Memory>> {
        let bytes = match slot {
            Slot::Each { place, .. } | Slot::Table { place, .. } => place.host_bytes(),
            Slot::EmptyTable(zeros) => Some(&zeros[..]),
            _ => None,
        };
        let Some(bytes) = bytes else { return Ok(None) };
        let mut memory = self.allocate(bytes.len())?;
        if !is_output(slot) {
            memory.write(bytes)?;
        }
        Ok(Some(memory))
    }
}

/// Refuses a CUDA address at which a kernel cannot access records of `size` bytes. The fault would
/// end the context for every library in the process.
pub(super) fn check_address(device: &str, address: u64, size: usize) -> Result<()> {
    const WIDEST_ACCESS: usize = 16;
    let alignment = 1 << (size | WIDEST_ACCESS).trailing_zeros();
    match address.is_multiple_of(alignment) {
        true => Ok(()),
        false => {
            let cause = format!("{address:#x} is not aligned to {alignment} bytes");
            Err(Failure::Other(cause).on(device))
        }
    }
}

fn is_output(slot: &Slot<'_>) -> bool {
    matches!(slot, Slot::Each { access: Access::Write, .. })
}

fn resident<'a>(slot: &'a Slot<'_>) -> Option<&'a Memory> {
    match slot {
        Slot::Each { place, .. } | Slot::Table { place, .. } => place.storage()?.gpu_memory(),
        _ => None,
    }
}

/// An allocation on a GPU.
pub(super) struct Memory {
    handle: Handle,
    bytes: usize,
    owned: bool,
    driver: Arc<dyn Driver>,
    device: Arc<str>,
}

impl Memory {
    pub fn cuda_address(&self) -> Option<u64> {
        self.driver.is_cuda().then_some(self.handle)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        assert!(bytes.len() <= self.bytes);
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the length was just checked.
        unsafe { self.driver.write(self.handle, bytes) }.map_err(|f| f.of(&self.device, self.bytes))
    }

    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        assert!(bytes.len() <= self.bytes);
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the length was just checked.
        unsafe { self.driver.read(self.handle, bytes) }.map_err(|f| f.on(&self.device))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: this is the handle's only owner.
            unsafe { self.driver.free(self.handle) };
        }
    }
}

impl Failure {
    pub fn compiling(program: &Program, cause: impl std::fmt::Display) -> Self {
        Self::Other(format!("compiling `{}`: {cause}", program.name))
    }

    pub fn on(self, device: &str) -> Error {
        Error::Driver { device: device.into(), message: self.to_string() }
    }

    /// The error of an attempt to use `bytes` of new memory.
    fn of(self, device: &str, bytes: usize) -> Error {
        match self {
            Self::OutOfMemory => Error::OutOfMemory { device: device.into(), bytes: bytes as u128 },
            other => other.on(device),
        }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::OutOfMemory => f.write_str("it is out of memory"),
            Self::Other(message) => f.write_str(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_cover_their_shape_within_the_limits_of_drivers() {
        let most = crate::MAX_LEN;
        for (rows, columns) in [(1, 1), (1, most), (most, 1), (65_535, 257), (65_536, 33)] {
            for max_block in [1, 100, 1024] {
                let grid = Grid::new(Shape { rows, columns }, max_block);
                let [along, across, layers] = grid.blocks;
                assert!(grid.threads_per_block <= max_block.min(BLOCK));
                assert!(along * grid.threads_per_block >= columns && across * layers >= rows);
                assert!(across.max(layers) <= 65_535, "{rows} rows");
            }
        }
    }
}
