//! Loops of the core's own, compiled for each level.

use super::common::CpuMachine;
use super::instruction_set::Level;
use super::{Host, Vector};

/// Work that any CPU back end can do.
pub trait OnLevel {
    /// It must be `#[inline(always)]`, to take on the level's target features.
    fn run<B: CpuMachine>(self);
}

impl Level {
    /// A level that interprets kernels does this with one lane. Panics if this processor lacks it.
    pub(crate) fn run(self, work: impl OnLevel) {
        #[inline(never)]
        fn on<B: CpuMachine>(work: impl OnLevel) {
            B::enter(
                #[inline(always)]
                move || work.run::<B>(),
            );
        }
        assert!(self.check().is_ok());
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => on::<Vector<super::Avx2>>(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => on::<Vector<super::Avx512>>(work),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => on::<Vector<super::Neon>>(work),
            _ => on::<Host>(work),
        }
    }
}
