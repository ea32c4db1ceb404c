//! Products on a GPU.

mod chains;
mod combine;
mod plan;
mod problem;
mod schedule;
mod tiles;

pub use schedule::multiply;
