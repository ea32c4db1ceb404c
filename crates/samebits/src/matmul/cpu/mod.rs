//! Products on a CPU.

mod chains;
mod lines;
mod method;
mod piece;
mod schedule;
mod tiles;

pub use schedule::multiply;
