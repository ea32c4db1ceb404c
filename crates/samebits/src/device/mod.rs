//! Devices, and the memory on them.

mod blocks;
mod buffer;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod driver;
mod gpu;
mod memory;
pub(crate) mod opencl;
mod opened;
mod pages;
mod pinned;
mod programs;
mod schedule;
mod scratch;
mod slot;
mod storage;
mod vectors;

pub use buffer::Buffer;
pub use opened::Device;
pub(crate) use slot::{Access, Place, Shape, Slot};
pub(crate) use storage::{Storage, zeroed_vec};
#[allow(unused_imports)]
pub(crate) use {blocks::Blocks, driver::BlockLimits, scratch::Scratch};
