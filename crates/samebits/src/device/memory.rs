//! A GPU's memory.

use super::driver::{Connection, Failure, Handle};
use crate::Result;
use std::sync::Arc;

/// An allocation on a GPU.
pub struct Memory {
    pub handle: Handle,
    pub bytes: usize,
    owned: bool,
    gpu: Arc<Connection>,
}

impl Memory {
    /// `bytes` is not zero.
    pub fn allocate(gpu: &Arc<Connection>, bytes: usize) -> Result<Self> {
        let handle = gpu.driver.allocate(bytes).map_err(|f| f.of(&gpu.name, bytes))?;
        Ok(Self { handle, bytes, owned: true, gpu: gpu.clone() })
    }

    pub fn zeros(gpu: &Arc<Connection>, bytes: usize) -> Result<Self> {
        let memory = Self::allocate(gpu, bytes)?;
        // SAFETY: that many bytes were just allocated.
        unsafe { gpu.driver.clear(memory.handle, bytes) }.map_err(|f| f.of(&gpu.name, bytes))?;
        Ok(memory)
    }

    /// # Safety
    /// `handle` must hold `bytes` for as long as the result, or work on it, lasts.
    pub unsafe fn borrow(gpu: &Arc<Connection>, handle: Handle, bytes: usize) -> Self {
        Self { handle, bytes, owned: false, gpu: gpu.clone() }
    }

    pub fn cuda_address(&self) -> Option<u64> {
        self.gpu.driver.is_cuda().then_some(self.handle)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        assert!(bytes.len() <= self.bytes);
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the length was just checked.
        unsafe { self.gpu.driver.write(self.handle, bytes) }
            .map_err(|f| f.of(&self.gpu.name, self.bytes))
    }

    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        assert!(bytes.len() <= self.bytes);
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the length was just checked.
        unsafe { self.gpu.driver.read(self.handle, bytes) }.map_err(|f| f.on(&self.gpu.name))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: this is the handle's only owner.
            unsafe { self.gpu.driver.free(self.handle) };
        }
    }
}

/// Refuses a CUDA address at which a kernel cannot access records of `size` bytes. The fault would
/// end the context for every library in the process.
pub fn check_address(device: &str, address: u64, size: usize) -> Result<()> {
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
