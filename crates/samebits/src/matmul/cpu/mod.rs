//! Products on a CPU.

mod chains;
mod piece;
mod schedule;
mod tiles;

pub use schedule::multiply;
