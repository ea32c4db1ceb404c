//! Prints a traced program as source for a GPU driver.
//!
//! A thread's column is its place along the grid's first axis, and its row is counted through the
//! other two, since drivers allow few blocks along those.

pub(crate) mod opencl;
pub(crate) mod ptx;

/// The most threads in a block.
pub(crate) const BLOCK: usize = 256;

/// Constant data as a list of 32-bit literals.
fn words(bytes: &[u8]) -> String {
    let word = |bytes| format!("{:#x}", bytemuck::pod_read_unaligned::<u32>(bytes));
    list(bytes.chunks_exact(4).map(word))
}

fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
