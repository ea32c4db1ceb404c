//! Products on a GPU.

mod chains;
mod combine;
mod plan;
mod problem;
mod schedule;
#[cfg(test)]
mod tests;
mod tiles;

pub use schedule::multiply;
