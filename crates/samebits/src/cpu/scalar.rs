//! The back end with one lane.

use super::common::{CpuMachine, counts_and_addresses, hidden_nan, outline};
use super::instruction_set::InstructionSet;
use crate::backend::{
    Carried, FloatRegister, IntRegister, Machine, MaskRegister, Register, Value, inlined,
};
use fearless_simd::prelude::{SimdBase, SimdFloat};
use std::marker::PhantomData;

/// One lane, compiled for the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Scalar<S>(PhantomData<S>);

impl<S: InstructionSet> CpuMachine for Scalar<S> {
    const LANES: usize = 1;
}

impl<S: InstructionSet> Machine for Scalar<S> {
    type F32 = f32;
    type F64 = f64;
    type W32 = u32;
    type W64 = u64;
    type Mask = bool;
    type Places = u32;
    counts_and_addresses!();

    #[inline(always)]
    fn enter<R>(body: impl FnOnce() -> R) -> R {
        S::get().vectorize(body)
    }

    inlined! {
        fn narrow(x: f64) -> f32 = x as f32;
        fn widen(x: f32) -> f64 = x.into();
        fn low_word(x: u64) -> u32 = x as u32;
        fn zero_extend(x: u32) -> u64 = x.into();
        fn f32_bits(x: f32) -> u32 = x.to_bits();
        fn f64_bits(x: f64) -> u64 = x.to_bits();
        fn bits_f32(x: u32) -> f32 = f32::from_bits(x);
        fn bits_f64(x: u64) -> f64 = f64::from_bits(x);
        fn i32_to_f32(x: u32) -> f32 = x.cast_signed() as f32;
        fn f32_to_i32(x: f32) -> u32 = (x as i32).cast_unsigned();
        fn ascending(first: u32) -> u32 = first;
        fn no_places() -> u32 = 0;
        fn locate(index: u32, _: usize, places: &mut u32) -> () = *places = index;

        fn rare<V: Value<Self>>(mask: bool, usual: V, unusual: impl Fn() -> V) -> V =
            if mask { outline::<Self, V>(unusual) } else { usual };
    }

    #[inline(always)]
    fn repeat_while<V: Value<Self>>(
        mut state: V,
        active: impl Fn(V) -> bool,
        step: impl Fn(V) -> V,
    ) -> V {
        for _ in 0..u32::MAX {
            if !active(state) {
                break;
            }
            state = step(state);
        }
        state
    }
}

/// On Arm, LLVM turns `if x > 0 { x } else { 0 }` into `fmaxnm`, which lets a signalling NaN through.
#[inline(always)]
fn hidden(mask: bool) -> bool {
    mask != (cfg!(target_arch = "aarch64") && super::common::hidden::<u32>(&0) != 0)
}

macro_rules! carried {
    ($($t:ty)*) => {$(
        impl<S: InstructionSet> Carried<Scalar<S>> for $t {
            inlined! {
                fn select(mask: bool, yes: $t, no: $t) -> $t = if hidden(mask) { yes } else { no };
            }
        }
    )*};
}
carried!(bool f32 f64 u32 u64);

impl<S: InstructionSet> MaskRegister<Scalar<S>> for bool {
    inlined! {
        fn splat(value: bool) -> bool = value;
        fn and(self, other: bool) -> bool = self & other;
        fn or(self, other: bool) -> bool = self | other;
        fn xor(self, other: bool) -> bool = self ^ other;
        fn not(self) -> bool = !self;
    }
}

macro_rules! register {
    ($t:ty, $add:path, $sub:path, $mul:path) => {
        impl<S: InstructionSet> Register<Scalar<S>> for $t {
            type Scalar = $t;

            inlined! {
                fn splat(value: $t) -> $t = value;
                fn add(self, other: $t) -> $t = $add(self, other);
                fn sub(self, other: $t) -> $t = $sub(self, other);
                fn mul(self, other: $t) -> $t = $mul(self, other);
                fn div(self, other: $t) -> $t = self / other;
                fn eq(self, other: $t) -> bool = self == other;
                fn lt(self, other: $t) -> bool = self < other;
            }

            #[inline(always)]
            unsafe fn broadcast<const W: usize>(address: *mut u8, field: usize) -> [$t; W] {
                // SAFETY: passed on to the caller.
                unsafe { address.cast::<$t>().add(field).cast::<[$t; W]>().read_unaligned() }
            }

            #[inline(always)]
            unsafe fn load<const W: usize>(address: *mut u8, _: usize, field: usize) -> [$t; W] {
                // SAFETY: passed on to the caller.
                unsafe { Register::<Scalar<S>>::broadcast(address, field) }
            }

            #[inline(always)]
            unsafe fn gather<const W: usize>(
                address: *mut u8,
                index: u32,
                width: usize,
                field: usize,
            ) -> [$t; W] {
                // SAFETY: passed on to the caller.
                unsafe { Register::<Scalar<S>>::broadcast(address, index as usize * width + field) }
            }

            #[inline(always)]
            unsafe fn store<const W: usize>(to: *mut u8, _: usize, field: usize, values: [$t; W]) {
                // SAFETY: passed on to the caller.
                unsafe { to.cast::<$t>().add(field).cast::<[$t; W]>().write_unaligned(values) }
            }
        }
    };
}

macro_rules! floats {
    ($($t:ident $Vector:ident),*) => {$(
        register!($t, std::ops::Add::add, std::ops::Sub::sub, std::ops::Mul::mul);

        impl<S: InstructionSet> FloatRegister<Scalar<S>> for $t {
            #[inline(always)]
            #[expect(clippy::disallowed_methods, reason = "it is the processor's own instruction")]
            fn fma(self, factor: $t, term: $t) -> $t {
                // The standard library's emulation can round twice.
                #[inline(never)]
                fn emulated<S: InstructionSet>(a: $t, b: $t, c: $t) -> $t {
                    S::$Vector::splat(S::get(), a).mul_add_precise(b, c)[0]
                }
                if !S::FUSES {
                    return emulated::<S>(self, factor, term);
                }
                let sum = self.mul_add(factor, term);
                // LLVM would merge a later negation into `fnmadd`, whose zero can have the other sign.
                #[cfg(target_arch = "aarch64")]
                let sum = {
                    let mut sum = sum;
                    // SAFETY: it has no instruction.
                    unsafe {
                        std::arch::asm!("/* {:v} */", inout(vreg) sum, options(pure, nomem, nostack));
                    }
                    sum
                };
                sum
            }

            inlined! {
                fn le(self, other: $t) -> bool = self <= other;
                fn neg(self) -> $t = -self;
                fn abs(self) -> $t = $t::abs(self);
                fn sqrt(self) -> $t = $t::sqrt(self);
                fn floor(self) -> $t = $t::floor(self);
                fn ceil(self) -> $t = $t::ceil(self);
                fn trunc(self) -> $t = $t::trunc(self);
                fn round_ties_even(self) -> $t = $t::round_ties_even(self);
                fn canonicalize(self) -> $t =
                    Carried::<Scalar<S>>::select(!self.is_nan(), self, hidden_nan());
            }
        }
    )*};
}
floats!(f32 f32s, f64 f64s);

macro_rules! words {
    ($($t:ident)*) => {$(
        register!($t, $t::wrapping_add, $t::wrapping_sub, $t::wrapping_mul);

        impl<S: InstructionSet> IntRegister<Scalar<S>> for $t {
            inlined! {
                fn and(self, other: $t) -> $t = self & other;
                fn or(self, other: $t) -> $t = self | other;
                fn xor(self, other: $t) -> $t = self ^ other;
                fn min(self, other: $t) -> $t = Ord::min(self, other);
                fn lt_signed(self, other: $t) -> bool = self.cast_signed() < other.cast_signed();
                fn shl(self, by: u32) -> $t = self << by;
                fn shr(self, by: u32) -> $t = self >> by;
                fn shr_signed(self, by: u32) -> $t = (self.cast_signed() >> by).cast_unsigned();
                fn shl_all(self, by: u32) -> $t = self << by;
                fn shr_all(self, by: u32) -> $t = self >> by;
                fn shr_signed_all(self, by: u32) -> $t = (self.cast_signed() >> by).cast_unsigned();
            }
        }
    )*};
}
words!(u32 u64);
