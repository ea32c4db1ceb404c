//! Prints a program as source for a compiler.
//!
//! The GPU printers take what [`passes::for_gpu`](crate::passes::for_gpu) gives. A thread's column
//! is its place along the grid's first axis, and its row is counted through the other two, since
//! drivers allow few blocks along those. With a [`BlockSize`], the row is the block's place along the
//! first axis.

pub mod c;
pub mod llvm;
pub mod opencl;
pub mod ptx;

use crate::program::{Block, BlockSize, Program, Statement, walk};

/// In each of NVIDIA's multiprocessors.
const REGISTERS: usize = 1 << 16;

const LOWERED: &str = "`for_gpu` leaves none of these";

/// The registers to give each thread on NVIDIA's GPUs, where their compiler chooses badly: it gives
/// a loop that carries a large state too few to keep several loads in flight.
pub fn register_budget(program: &Program) -> Option<usize> {
    const LARGE_STATE_BYTES: usize = 32 * 4;
    if let Some(BlockSize { threads, resident }) = program.block_size {
        return REGISTERS.checked_div(threads * resident).map(|each| each.min(255));
    }
    let state_bytes = |block: &Block| -> usize {
        block.carried.iter().map(|carried| program.type_of(carried.var).bytes()).sum()
    };
    let is_large = |statement: &Statement| matches!(statement, Statement::Block(block) if state_bytes(block) >= LARGE_STATE_BYTES);
    walk(&program.body).any(is_large).then_some(128)
}

/// Constant data as a list of 32-bit literals.
fn words(bytes: &[u8]) -> String {
    let word = |bytes| format!("{:#x}", bytemuck::pod_read_unaligned::<u32>(bytes));
    list(bytes.chunks_exact(4).map(word))
}

fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
