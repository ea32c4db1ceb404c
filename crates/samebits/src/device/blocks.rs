//! Launches of programs in which the threads of a GPU's block work together.

use super::driver::{BlockLimits, Failure, Grid};
use super::opened::Device;
use super::programs::passing;
use super::slot::{Place, Shape, Slot};
use crate::trace::{Block, trace_blocks};
use crate::{Error, MAX_LEN, Result};
use samebits_ir::BlockSize;
use std::hash::{Hash, Hasher};

/// The blocks of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    /// The program's name in messages.
    pub name: &'static str,
    pub count: usize,
    /// In each block.
    pub threads: usize,
    /// How many blocks a multiprocessor's registers should hold. Zero leaves that to the compiler.
    pub resident: usize,
}

/// All the bytes that a key would hash. They tell it from any other key of its type.
struct KeyBytes(Vec<u8>);

impl Hasher for KeyBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes themselves are the key")
    }
}

impl Device {
    /// What a block may use, or `None` on a CPU.
    pub(crate) fn block_limits(&self) -> Option<BlockLimits> {
        self.gpu().map(|gpu| gpu.driver.block_limits())
    }

    /// Runs the program that `body` writes, on a GPU. It is traced and compiled only the first time.
    ///
    /// # Safety
    /// `body` must depend on nothing but `key`, the kinds of the slots, the device and all of `blocks`
    /// but their count. Its program must keep within its arrays, with aligned accesses and no races.
    pub(crate) unsafe fn run_blocks(
        &self,
        blocks: Blocks,
        key: &impl Hash,
        slots: &mut [Slot<'_>],
        body: &dyn Fn(&Block),
    ) -> Result<()> {
        let mut bytes = KeyBytes(Vec::with_capacity(256));
        (blocks.name, key).hash(&mut bytes);
        // SAFETY: passed on to the caller.
        unsafe { self.run_keyed(blocks, bytes, slots, body) }
    }

    /// # Safety
    /// As for [`run_blocks`](Self::run_blocks).
    unsafe fn run_keyed(
        &self,
        Blocks { name, count, threads, resident }: Blocks,
        mut key: KeyBytes,
        slots: &mut [Slot<'_>],
        body: &dyn Fn(&Block),
    ) -> Result<()> {
        let gpu = self.as_gpu().expect("only a GPU has blocks");
        if count >= MAX_LEN {
            let (argument, limit) = ("blocks", MAX_LEN - 1);
            return Err(Error::TooLong { kernel: name, argument, len: count, limit });
        }
        for slot in slots.iter() {
            if let Some(storage) = slot.place().and_then(Place::storage) {
                self.check_owner(name, "array", storage)?;
            }
            gpu.check_alignment(slot)?;
        }
        if count == 0 {
            return Ok(());
        }
        let size = BlockSize { threads, resident };
        let passing: Vec<_> = slots.iter().map(passing).collect();
        (size, &passing, self.approximations).hash(&mut key);
        let compiled = gpu.for_blocks.get(key.0, |_| {
            let program = trace_blocks(name, size, &passing, self.approximations, body)?;
            let (bytes, limits) = (program.shared_bytes(), gpu.connection.driver.block_limits());
            if threads > limits.threads || bytes > limits.shared_bytes {
                let cause =
                    format!("it has no blocks of {threads} threads that share {bytes} bytes");
                return Err(Failure::compiling(&program, cause).on(self.name()));
            }
            gpu.compile(name, &program, None)
        })?;
        let grid = Grid { blocks: [count, 1, 1], threads_per_block: threads };
        // SAFETY: passed on to the caller.
        unsafe { gpu.launch(&compiled, Shape { rows: count, columns: threads }, grid, slots) }
    }
}
