//! Devices, and the memory on them.

mod blocks;
mod buffer;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod driver;
mod gpu;
mod interrupt;
mod layout;
mod memory;
pub(crate) mod opencl;
mod opened;
mod pages;
mod pinned;
mod programs;
mod runner;
mod schedule;
mod scratch;
mod slices;
mod slot;
mod storage;
mod vectors;

pub(crate) use blocks::Blocks;
pub use buffer::Buffer;
pub(crate) use driver::BlockLimits;
pub use interrupt::Interrupt;
pub(crate) use layout::Layout;
pub use opened::Device;
pub(crate) use pages::touch;
pub(crate) use programs::Form;
pub(crate) use runner::Runner;
pub(crate) use scratch::Scratch;
pub(crate) use slices::Part;
pub use slices::{BufferSlice, BufferSliceMut};
pub(crate) use slot::{Access, Place, Shape, Slot};
pub(crate) use storage::{Storage, zeroed_vec};
