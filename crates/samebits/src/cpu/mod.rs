//! The back ends that kernels are compiled for: vectors for launches, and one lane for `call`.

mod common;
mod dispatch;
mod edges;
mod float_mode;
mod instruction_set;
mod live;
mod records;
mod scalar;
mod vector;

pub(crate) use common::{CpuMachine, prefetch};
pub(crate) use dispatch::OnLevel;
pub use float_mode::with_standard_floats;
pub(crate) use instruction_set::Level;
#[cfg(target_arch = "aarch64")]
pub(crate) use instruction_set::Neon;
#[cfg(target_arch = "x86_64")]
pub(crate) use instruction_set::{Avx2, Avx512};
pub(crate) use live::LiveLanes;
pub(crate) use scalar::Scalar;
pub(crate) use vector::Vector;

/// The back end that stands for all in the type of an [`Argument`](crate::Argument).
pub type Host = Scalar<instruction_set::Baseline>;
