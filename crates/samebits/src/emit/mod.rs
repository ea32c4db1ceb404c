//! Prints a traced program as source for a GPU driver.
//!
//! A thread's column is its place along the grid's first axis, and its row is counted through the
//! other two, since drivers allow few blocks along those.

mod loops;
pub(crate) mod opencl;
pub(crate) mod ptx;
mod rounds;

pub(crate) use rounds::Rounds;

use crate::ir::{Program, Statement};

/// The most threads in a block.
pub(crate) const BLOCK: usize = 256;

/// The registers to give each thread on NVIDIA's GPUs, where their compiler chooses badly: it gives
/// a loop that carries a large state too few to keep several loads in flight.
pub(crate) fn register_budget(program: &Program) -> Option<usize> {
    const LARGE_STATE_BYTES: usize = 32 * 4;
    let carried = |statement: &Statement| match *statement {
        Statement::Assign(var, _) => program.type_of(var).bytes(),
        _ => 0,
    };
    let mut blocks = program.statements.split(|statement| matches!(statement, Statement::End));
    blocks.any(|block| block.iter().map(carried).sum::<usize>() >= LARGE_STATE_BYTES).then_some(128)
}

/// Writes both sources into the folder that `SAMEBITS_DUMP` names, if it is set.
pub(crate) fn dump(program: &Program) -> Result<(), String> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let Some(folder) = std::env::var_os("SAMEBITS_DUMP") else { return Ok(()) };
    let ptx = ptx::emit(program).text;
    // One generic kernel has many programs.
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&ptx) as u32;
    let stem = std::path::Path::new(&folder).join(format!("{}-{hash:08x}", program.entry()));
    [("ptx", ptx), ("cl", opencl::emit(program))].into_iter().try_for_each(|(extension, source)| {
        let path = stem.with_extension(extension);
        std::fs::write(&path, source).map_err(|e| format!("SAMEBITS_DUMP: {}: {e}", path.display()))
    })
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
