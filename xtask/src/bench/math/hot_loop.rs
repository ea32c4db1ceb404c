//! A loop that keeps a GPU busy with one function. `cuda_peer.py` has the same loop in CUDA C++.

use samebits::Result;
use samebits::prelude::*;
use samebits_catalog as catalog;

/// Evaluations in each thread.
pub const STEPS: u32 = 1024;
/// Each step reflects an argument about the middle of its range, and draws it in this much.
pub const SHRINK: f64 = 0.9999;
/// Multiplying the threads' numbers by these scatters the first and second argument evenly.
pub const SCATTER: [u32; 2] = [0x9e37_79b9, 0xc13f_a9a9];

/// Fills a buffer with one sum for each of a number of threads, given the arguments' ranges.
pub type HotLoop<T> = fn(&Device, usize, [[T; 2]; 2], &mut Buffer<T>) -> Result<()>;

/// A number strictly between `low` and `high` for each element.
#[kernel]
pub fn scattered<T: Float, B: Backend>(
    at: Index<B>,
    scatter: U32<B>,
    [low, high]: [Real<T, B>; 2],
) -> Real<T, B> {
    let place = (((at.element() + 1) * scatter) >> 9).to_real::<T>() + 0.5;
    (place / f64::from(1 << 23)).mul_add(high - low, low)
}

/// A precision, and the tier to compile for it in place of `Correct`, which a function may lack in `f64`.
pub trait Looped: Float {
    type Best<InDouble: Tier>: Tier;
}

impl Looped for f32 {
    type Best<InDouble: Tier> = Correct;
}

impl Looped for f64 {
    type Best<InDouble: Tier> = InDouble;
}

trait Timed: 'static {
    type BestInDouble: Tier;
    fn of<T: Float, Q: Tier, B: Backend>(arguments: [Real<T, B>; 2]) -> Real<T, B>;
}

#[kernel]
fn sums<F: Timed, T: Float, Q: Tier, B: Backend>(
    at: Index<B>,
    steps: Uniform<B>,
    ranges: [[Real<T, B>; 2]; 2],
) -> Real<T, B> {
    let zero = Real::from(0.0);
    // Only GPUs run this, and compiling it for the CPUs as well would take minutes.
    if const { !B::TRACES } {
        return zero;
    }
    let shifts = ranges.map(|[low, high]| (low + high) * (0.5 + 0.5 * SHRINK));
    let mut state = (zero, [0, 1].map(|k| scattered(at, SCATTER[k].into(), ranges[k])));
    steps.repeat::<4, _>(&mut state, |(sum, arguments), _| {
        *sum += F::of::<T, Q, B>(*arguments);
        *arguments = [0, 1].map(|k| arguments[k].mul_add(-SHRINK, shifts[k]));
    });
    state.0
}

fn in_tier<F: Timed, T: Looped>(tier: catalog::Tier) -> HotLoop<T> {
    fn launch<F: Timed, T: Float, Q: Tier>(
        device: &Device,
        threads: usize,
        ranges: [[T; 2]; 2],
        into: &mut Buffer<T>,
    ) -> Result<()> {
        sums::<F, T, Q>::launch(device, threads, STEPS, ranges).write(into)
    }
    match tier {
        catalog::Tier::Correct => launch::<F, T, T::Best<F::BestInDouble>>,
        catalog::Tier::Precise => launch::<F, T, Precise>,
        catalog::Tier::Fast => launch::<F, T, Fast>,
        catalog::Tier::Native if const { size_of::<T>() == 4 } => launch::<F, T, Native>,
        catalog::Tier::Rough | catalog::Tier::Native => launch::<F, T, Rough>,
    }
}

macro_rules! timed {
    ($($Type:ident $name:ident($($argument:literal),*) $Best:ident),*) => {
        /// The functions that the speed targets are about.
        pub const NAMES: [&str; 10] = [$(stringify!($name)),*];

        $(enum $Type {}

        impl Timed for $Type {
            type BestInDouble = $Best;
            fn of<T: Float, Q: Tier, B: Backend>(arguments: [Real<T, B>; 2]) -> Real<T, B> {
                Q::$name($(arguments[$argument]),*)
            }
        })*

        /// The loop of one of [`NAMES`], unless this build leaves the function out.
        pub fn find<T: Looped>(name: &str, tier: catalog::Tier) -> Option<HotLoop<T>> {
            $(if const { catalog::__wanted(stringify!($name)) } && name == stringify!($name) {
                return Some(in_tier::<$Type, T>(tier));
            })*
            None
        }
    };
}
timed!(
    Sin sin(0) Correct, Cos cos(0) Correct, Tan tan(0) Correct, Acos acos(0) Precise,
    Atan2 atan2(0, 1) Precise, Exp exp(0) Correct, Expm1 expm1(0) Precise, Log log(0) Correct,
    Pow pow(0, 1) Precise, Erf erf(0) Precise
);
