//! All that is compiled for each kernel: a loop over whole vectors for each level that has one, and
//! `call`.

use crate::cpu::{CpuMachine, Host, Level, Vector, with_standard_floats};
use crate::signature::{Binding, Bindings, Kernel, Output, Parameters, Position, run_element};
use crate::{Index, Uniform};
use std::hint::black_box;

#[cfg(target_arch = "aarch64")]
use crate::cpu::Neon;
#[cfg(target_arch = "x86_64")]
use crate::cpu::{Avx2, Avx512, Scalar};

pub(crate) type CpuBinding = Binding<*mut u8, u32>;

/// Consecutive whole vectors within one row.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub row: u32,
    pub first_column: u32,
    pub columns: u32,
    /// Where the first lane's records are, counted from each binding's address.
    pub first_record: u32,
    pub vectors: u32,
}

/// A kernel compiled for one level.
#[derive(Clone, Copy)]
pub(crate) struct Vectorized {
    pub lanes: usize,
    pub run: unsafe fn(&[CpuBinding], Span),
}

/// `None` for a level that is interpreted. Panics if this processor lacks the level.
pub(crate) fn vectorized<K: Kernel>(level: Level) -> Option<Vectorized> {
    fn on<K: Kernel, B: CpuMachine>() -> Option<Vectorized> {
        Some(Vectorized { lanes: B::LANES, run: run_span::<K, B> })
    }
    assert_eq!(level.check(), Ok(()));
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => on::<K, Vector<Avx2>>(),
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => on::<K, Vector<Avx512>>(),
        #[cfg(target_arch = "aarch64")]
        Level::Neon => on::<K, Vector<Neon>>(),
        _ => None,
    }
}

/// # Safety
/// `bindings` must suit `K` and cover `span`, as [`run_element`] requires.
#[inline(never)]
unsafe fn run_span<K: Kernel, B: CpuMachine>(bindings: &[CpuBinding], span: Span) {
    B::enter(
        #[inline(always)]
        move || {
            let bindings = Bindings::<K, B>::new(
                #[inline(always)]
                |slot| bindings[slot],
            );
            for vector in 0..span.vectors {
                let done = vector * B::LANES as u32;
                let index = Index {
                    row: Uniform(span.row),
                    first_column: Uniform(span.first_column + done),
                    columns: Uniform(span.columns),
                };
                let record = span.first_record + done;
                // SAFETY: passed on to the caller.
                unsafe { run_element::<K, B>(&bindings, Position { index, record }) };
            }
        },
    )
}

type Arguments<'a, K> = <<K as Kernel>::Parameters as Parameters>::Plain<'a>;
type Returned<K> = <<K as Kernel>::Output as Output>::Plain;

/// Runs `K` once on plain values, with the processor's own fused multiply-add if it has one.
#[inline]
pub fn call<K: Kernel>(mut arguments: Arguments<'_, K>) -> Returned<K> {
    let mut returned = K::Output::zeroed();
    with_standard_floats(|| {
        // Hiding the values keeps the arithmetic between the two changes of mode.
        let (arguments, returned) = (black_box(&mut arguments), black_box(&mut returned));
        #[cfg(target_arch = "x86_64")]
        if Level::Avx2.check().is_ok() {
            return call_on::<K, Scalar<Avx2>>(arguments, returned);
        }
        call_on::<K, Host>(arguments, returned)
    });
    returned
}

#[inline(always)]
fn call_on<K: Kernel, B: CpuMachine>(arguments: &mut Arguments<'_, K>, returned: &mut Returned<K>) {
    B::enter(
        #[inline(always)]
        || {
            let mut place = [0, 1];
            let bindings = Bindings::<K, B> {
                inputs: K::Parameters::bind_plain(arguments, &mut place),
                outputs: K::Output::bind_plain(returned),
            };
            let [first_column, columns] = place.map(Uniform);
            let index = Index { row: Uniform(0), first_column, columns };
            // SAFETY: each binding points at one value of its parameter's or output's own type.
            unsafe { run_element::<K, B>(&bindings, Position { index, record: 0 }) };
        },
    )
}
