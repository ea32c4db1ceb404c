//! A host that flushes subnormals, or rounds another way, changes no result and keeps its mode.

#![allow(unsafe_code, reason = "only assembly reaches the control register")]

use crate::reductions::identity;
use crate::support::{assert_same, devices};
use samebits::prelude::*;
use std::arch::asm;
use std::hint::black_box;

#[cfg(target_arch = "x86_64")]
mod register {
    use super::asm;

    /// Flush to zero, denormals are zero, and round towards zero.
    pub const HOSTILE: u64 = 0x1f80 | 0x8040 | 0x6000;

    pub fn read() -> u64 {
        let mut bits = 0u32;
        // SAFETY: writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits) };
        u64::from(bits & 0xffc0)
    }

    pub fn write(bits: u64) {
        // SAFETY: reads the low four bytes of `bits`. The tests compute nothing in this mode.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use super::asm;

    /// Flush to zero, and round towards zero.
    pub const HOSTILE: u64 = 1 << 24 | 3 << 22;

    pub fn read() -> u64 {
        let bits: u64;
        // SAFETY: only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits) };
        bits
    }

    pub fn write(bits: u64) {
        // SAFETY: the tests compute nothing in this mode.
        unsafe { asm!("msr fpcr, {}", in(reg) bits) };
    }
}

#[kernel]
fn shrink<B: Backend>(x: F32<B>) -> [F32<B>; 3] {
    [x * 0.3, x + black_box(1e-40), x + F32::from(2e-40).sqrt()]
}

/// Runs `body` in a pool whose threads are all in the hostile mode, and must stay in it.
fn hostile<R: Send>(body: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.broadcast(|_| {
        register::write(register::HOSTILE);
        assert_eq!(black_box(black_box(f32::MIN_POSITIVE) * 0.5).to_bits(), 0);
    });
    let result = pool.install(body);
    assert_eq!(pool.broadcast(|_| register::read()), [register::HOSTILE; 3]);
    result
}

fn subnormals() -> (Vec<f32>, Vec<[f32; 3]>) {
    let x: Vec<_> = (0..50_001).map(|k| f32::from_bits(331 * k)).collect();
    let truth = x.iter().map(|x| [x * 0.3, x + 1e-40, x + 2e-40f32.sqrt()]).collect();
    (x, truth)
}

#[test]
fn launches() {
    let (x, truth) = subnormals();
    for usual in devices() {
        let sum = identity::<f32>::launch(usual, &x[..100]).sum().unwrap();
        for request in
            [Device::request(), Device::request().threads(1), Device::request().threads(2)]
        {
            let found = hostile(|| {
                let device = request.name(usual.name()).open().unwrap();
                let sum = identity::<f32>::launch(&device, &x[..100]).sum().unwrap();
                (shrink::launch(&device, &x).collect().unwrap(), sum)
            });
            assert_same(&found.0, &truth, usual);
            assert_same(&[found.1], &[sum], usual);
        }
    }
}

#[test]
fn calls() {
    let (x, truth) = subnormals();
    let found: Vec<_> = hostile(|| x.iter().map(|&x| shrink::call(x)).collect());
    assert_same(&found, &truth, "call");
}

#[test]
fn a_kernel_that_panics_restores_the_mode() {
    #[kernel]
    fn fail<B: Backend>(_: F32<B>) {
        std::panic::resume_unwind(Box::new(()));
    }

    assert!(hostile(|| std::panic::catch_unwind(|| fail::call(1.0)).is_err()));
}
