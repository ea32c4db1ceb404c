//! The back end with as many lanes as a vector has 32-bit words. 64-bit values take two vectors.

use super::common::{CpuMachine, counts_and_addresses, hidden_nan, outline};
use super::instruction_set::{InstructionSet, Spilled};
use super::live::LiveLanes;
use super::records;
use crate::backend::{
    Carried, FloatRegister, IntRegister, Machine, MaskRegister, Register, Value, inlined,
};
use fearless_simd::prelude::*;
use std::marker::PhantomData;

/// Vectors of the instruction set `S`, which fuses multiply-adds.
#[derive(Clone, Copy)]
pub struct Vector<S>(PhantomData<S>);

#[derive(Clone, Copy)]
pub struct Singles<S: Simd>([S::f32s; 1]);
#[derive(Clone, Copy)]
pub struct Doubles<S: Simd>([S::f64s; 2]);
#[derive(Clone, Copy)]
pub struct Words<S: Simd>([S::u32s; 1]);
#[derive(Clone, Copy)]
pub struct LongWords<S: Simd>([S::u64s; 2]);

/// A mask in both lane widths. The optimiser drops whichever form goes unused.
#[derive(Clone, Copy)]
pub struct Masks<S: Simd> {
    narrow: [S::mask32s; 1],
    wide: [S::mask64s; 2],
}

impl<S: Simd> Masks<S> {
    inlined! {
        fn narrow(narrow: [S::mask32s; 1]) -> Self = {
            let (low, high) = narrow[0].widen();
            Self { narrow, wide: [low, high] }
        };
        fn wide(wide: [S::mask64s; 2]) -> Self = Self { narrow: [wide[0].narrow(wide[1])], wide };
    }
}

/// The array of `$part` for each vector `$k` of a narrow or a wide register.
macro_rules! parts {
    (narrow, |$k:ident| $part:expr) => { [parts!(@ 0, $k, $part)] };
    (wide, |$k:ident| $part:expr) => { [parts!(@ 0, $k, $part), parts!(@ 1, $k, $part)] };
    (@ $number:literal, $k:ident, $part:expr) => {{
        let $k: usize = $number;
        $part
    }};
}

impl<S: InstructionSet> CpuMachine for Vector<S> {
    const LANES: usize = S::f32s::LEN;
}

impl<S: InstructionSet> Machine for Vector<S> {
    type F32 = Singles<S>;
    type F64 = Doubles<S>;
    type W32 = Words<S>;
    type W64 = LongWords<S>;
    type Mask = Masks<S>;
    type Places = Spilled;
    counts_and_addresses!();

    #[inline(always)]
    fn enter<R>(body: impl FnOnce() -> R) -> R {
        S::get().vectorize(body)
    }

    inlined! {
        fn narrow(x: Doubles<S>) -> Singles<S> = Singles([x.0[0].narrow(x.0[1])]);
        fn widen(x: Singles<S>) -> Doubles<S> = Doubles(x.0[0].widen().into());
        fn low_word(x: LongWords<S>) -> Words<S> = Words([x.0[0].narrow(x.0[1])]);
        fn zero_extend(x: Words<S>) -> LongWords<S> = LongWords(x.0[0].widen().into());
        fn f32_bits(x: Singles<S>) -> Words<S> = Words([x.0[0].bitcast()]);
        fn f64_bits(x: Doubles<S>) -> LongWords<S> = LongWords(parts!(wide, |k| x.0[k].bitcast()));
        fn bits_f32(x: Words<S>) -> Singles<S> = Singles([x.0[0].bitcast()]);
        fn bits_f64(x: LongWords<S>) -> Doubles<S> = Doubles(parts!(wide, |k| x.0[k].bitcast()));
        fn i32_to_f32(x: Words<S>) -> Singles<S> = Singles([x.0[0].bitcast::<S::i32s>().to_float()]);
        fn f32_to_i32(x: Singles<S>) -> Words<S> = Words([x.0[0].to_int::<S::i32s>().bitcast()]);
        fn ascending(first: u32) -> Words<S> =
            Words([S::u32s::from_fn(S::get(), #[inline(always)] |lane| lane as u32) + first]);
    }

    /// Multiplies the even lanes and the odd ones where they are, as halves of 64-bit lanes.
    #[inline(always)]
    fn mul_wide(Words([a]): Words<S>, Words([b]): Words<S>) -> [Words<S>; 2] {
        let (x, y): (S::u64s, S::u64s) = (a.bitcast(), b.bitcast());
        let low = S::u64s::splat(S::get(), u32::MAX.into());
        let (even, odd) = ((x & low) * (y & low), (x >> 32) * (y >> 32));
        [Words([a * b]), Words([((even >> 32) | (odd & !low)).bitcast()])]
    }

    inlined! { fn no_places() -> Spilled = Spilled([0; 16]); }

    #[inline(always)]
    fn locate(index: Words<S>, size: usize, places: &mut Spilled) {
        S::spill(index.0[0] * (size / unit(size)) as u32, places);
    }

    #[inline(always)]
    fn recall(places: &Spilled) -> Spilled {
        let mut copy = Self::no_places();
        for lane in 0..Self::LANES {
            // SAFETY: reads through a reference. Being volatile, the read stays a load, which is
            // cheaper than the extraction from a vector that the optimiser would make of it.
            copy.0[lane] = unsafe { std::ptr::read_volatile(&places.0[lane]) };
        }
        copy
    }

    #[inline(always)]
    fn repeat_while<V: Value<Self>>(
        mut state: V,
        active: impl Fn(V) -> Masks<S>,
        step: impl Fn(V) -> V,
    ) -> V {
        let live = LiveLanes::enter();
        for _ in 0..u32::MAX {
            live.keep(u64::MAX);
            let mask = active(state);
            if !live.keep(mask.narrow[0].to_bitmask()) {
                break;
            }
            state = step(state).zip(state, &crate::backend::Select(mask));
        }
        state
    }

    #[inline(always)]
    fn rare<V: Value<Self>>(mask: Masks<S>, usual: V, unusual: impl Fn() -> V) -> V {
        if mask.narrow[0].any_true() {
            // With nothing left to do after the call, the usual path keeps its values in registers.
            outline::<Self, V>(
                #[inline(always)]
                move || {
                    let live = LiveLanes::enter();
                    live.keep(mask.narrow[0].to_bitmask());
                    unusual().zip(usual, &crate::backend::Select(mask))
                },
            )
        } else {
            usual
        }
    }
}

impl<S: InstructionSet> Carried<Vector<S>> for Masks<S> {
    inlined! {
        fn select(mask: Self, yes: Self, no: Self) -> Self = mask.and(yes).or(mask.not().and(no));
    }
}

macro_rules! mask_logic {
    ($($name:ident $op:tt),*) => {
        inlined! {$(
            fn $name(self, other: Self) -> Self = Self {
                narrow: parts!(narrow, |k| self.narrow[k] $op other.narrow[k]),
                wide: parts!(wide, |k| self.wide[k] $op other.wide[k]),
            };
        )*}
    };
}

impl<S: InstructionSet> MaskRegister<Vector<S>> for Masks<S> {
    mask_logic!(and &, or |, xor ^);

    inlined! {
        fn splat(value: bool) -> Self = Self::narrow([SimdMask::splat(S::get(), value)]);
        fn not(self) -> Self = self.xor(Self::splat(true));
    }
}

/// The bytes in which the places of records of this size are counted. An x86 address scales an
/// index by at most eight, so the vector does the rest.
#[inline(always)]
fn unit(record_size: usize) -> usize {
    if record_size.is_multiple_of(8) { 8 } else { record_size }
}

macro_rules! register {
    ($Register:ident, $form:ident, $Vector:ident, $t:ty, |$a:ident, $b:ident| $quotient:expr) => {
        impl<S: InstructionSet> Carried<Vector<S>> for $Register<S> {
            inlined! {
                fn select(mask: Masks<S>, yes: Self, no: Self) -> Self =
                    Self(parts!($form, |k| mask.$form[k].select(yes.0[k], no.0[k])));
            }
        }

        impl<S: InstructionSet> $Register<S> {
            /// Turns the fields of each vector into the vectors of each field.
            #[inline(always)]
            fn fields<const W: usize>(vectors: &[[S::$Vector; W]]) -> [Self; W] {
                let mut fields = [Self::splat(0 as $t); W];
                for (number, field) in fields.iter_mut().enumerate() {
                    field.0 = parts!($form, |k| vectors[k][number]);
                }
                fields
            }
        }

        impl<S: InstructionSet> Register<Vector<S>> for $Register<S> {
            type Scalar = $t;

            inlined! {
                fn splat(value: $t) -> Self =
                    Self(parts!($form, |_k| S::$Vector::splat(S::get(), value)));
                fn add(self, other: Self) -> Self = Self(parts!($form, |k| self.0[k] + other.0[k]));
                fn sub(self, other: Self) -> Self = Self(parts!($form, |k| self.0[k] - other.0[k]));
                fn mul(self, other: Self) -> Self = Self(parts!($form, |k| self.0[k] * other.0[k]));
                fn div(self, other: Self) -> Self = Self(parts!($form, |k| {
                    let ($a, $b) = (self.0[k], other.0[k]);
                    $quotient
                }));
                fn eq(self, other: Self) -> Masks<S> =
                    Masks::$form(parts!($form, |k| self.0[k].simd_eq(other.0[k])));
                fn lt(self, other: Self) -> Masks<S> =
                    Masks::$form(parts!($form, |k| self.0[k].simd_lt(other.0[k])));
            }

            #[inline(always)]
            unsafe fn broadcast<const W: usize>(address: *mut u8, field: usize) -> [Self; W] {
                let mut fields = [Self::splat(0 as $t); W];
                for (number, value) in fields.iter_mut().enumerate() {
                    let scalar = address.cast::<$t>().wrapping_add(field + number);
                    // SAFETY: passed on to the caller.
                    *value = Self::splat(unsafe { scalar.read_unaligned() });
                }
                fields
            }

            #[inline(always)]
            unsafe fn load<const W: usize>(from: *mut u8, width: usize, field: usize) -> [Self; W] {
                // SAFETY: passed on to the caller.
                Self::fields(&parts!($form, |k| unsafe {
                    let first = from.cast::<$t>().add(k * S::$Vector::LEN * width + field);
                    records::load::<S, S::$Vector, W>(first, width)
                }))
            }

            #[inline(always)]
            unsafe fn gather<const W: usize>(
                from: *mut u8,
                places: Spilled,
                width: usize,
                field: usize,
            ) -> [Self; W] {
                let unit = unit(width * size_of::<$t>());
                // SAFETY: passed on to the caller.
                Self::fields(&parts!($form, |k| unsafe {
                    records::gather::<S, S::$Vector, W>(
                        #[inline(always)]
                        |lane| {
                            from.add(places.0[k * S::$Vector::LEN + lane] as usize * unit)
                                .cast::<$t>()
                                .add(field)
                        },
                    )
                }))
            }

            #[inline(always)]
            unsafe fn store<const W: usize>(
                to: *mut u8,
                width: usize,
                field: usize,
                values: [Self; W],
            ) {
                for k in 0..values[0].0.len() {
                    let mut vectors = [values[0].0[k]; W];
                    for number in 1..W {
                        vectors[number] = values[number].0[k];
                    }
                    // SAFETY: passed on to the caller.
                    unsafe {
                        let first = to.cast::<$t>().add(k * S::$Vector::LEN * width + field);
                        records::store::<S, S::$Vector, W>(first, width, vectors);
                    }
                }
            }
        }
    };
}

macro_rules! floats {
    ($($Register:ident, $form:ident, $Vector:ident, $t:ty;)*) => {$(
        register!($Register, $form, $Vector, $t, |a, b| a / b);

        impl<S: InstructionSet> FloatRegister<Vector<S>> for $Register<S> {
            inlined! {
                fn fma(self, factor: Self, term: Self) -> Self =
                    Self(parts!($form, |k| self.0[k].mul_add_precise(factor.0[k], term.0[k])));
                fn canonicalize(self) -> Self =
                    Self::select(self.eq(self), self, Self::splat(hidden_nan()));
                fn le(self, other: Self) -> Masks<S> =
                    Masks::$form(parts!($form, |k| self.0[k].simd_le(other.0[k])));
                fn neg(self) -> Self = Self(parts!($form, |k| -self.0[k]));
                fn abs(self) -> Self = Self(parts!($form, |k| self.0[k].abs()));
                fn sqrt(self) -> Self = Self(parts!($form, |k| self.0[k].sqrt()));
                fn floor(self) -> Self = Self(parts!($form, |k| self.0[k].floor()));
                fn ceil(self) -> Self = Self(parts!($form, |k| self.0[k].ceil()));
                fn trunc(self) -> Self = Self(parts!($form, |k| self.0[k].trunc()));
                fn round_ties_even(self) -> Self =
                    Self(parts!($form, |k| self.0[k].round_ties_even()));
            }

            // These give their second operand for a tie or a NaN, as the compare and select do. The
            // optimiser does not find them by itself on AVX2.
            #[cfg(target_arch = "x86_64")]
            inlined! {
                fn at_most(self, limit: Self) -> Self =
                    Self(parts!($form, |k| limit.0[k].min(self.0[k])));
                fn at_least(self, limit: Self) -> Self =
                    Self(parts!($form, |k| limit.0[k].max(self.0[k])));
            }
        }
    )*};
}
floats! {
    Singles, narrow, f32s, f32;
    Doubles, wide, f64s, f64;
}

macro_rules! words {
    ($($Register:ident, $form:ident, $Vector:ident, $t:ty, $amounts:path;)*) => {$(
        register!($Register, $form, $Vector, $t, |a, b| {
            S::$Vector::from_fn(S::get(), #[inline(always)] |lane| a[lane] / b[lane])
        });

        impl<S: InstructionSet> IntRegister<Vector<S>> for $Register<S> {
            inlined! {
                fn and(self, other: Self) -> Self = Self(parts!($form, |k| self.0[k] & other.0[k]));
                fn or(self, other: Self) -> Self = Self(parts!($form, |k| self.0[k] | other.0[k]));
                fn xor(self, other: Self) -> Self = Self(parts!($form, |k| self.0[k] ^ other.0[k]));
                fn min(self, other: Self) -> Self =
                    Self(parts!($form, |k| self.0[k].min(other.0[k])));
                fn lt_signed(self, other: Self) -> Masks<S> = Masks::$form(parts!($form, |k| {
                    self.0[k].cast_signed().simd_lt(other.0[k].cast_signed())
                }));
                fn shl(self, by: Words<S>) -> Self =
                    Self(parts!($form, |k| self.0[k] << $amounts(by).0[k]));
                fn shr(self, by: Words<S>) -> Self =
                    Self(parts!($form, |k| self.0[k] >> $amounts(by).0[k]));
                fn shr_signed(self, by: Words<S>) -> Self = Self(parts!($form, |k| {
                    (self.0[k].cast_signed() >> $amounts(by).0[k].cast_signed()).cast_unsigned()
                }));
                fn shl_all(self, by: u32) -> Self = Self(parts!($form, |k| self.0[k] << by));
                fn shr_all(self, by: u32) -> Self = Self(parts!($form, |k| self.0[k] >> by));
                fn shr_signed_all(self, by: u32) -> Self =
                    Self(parts!($form, |k| (self.0[k].cast_signed() >> by).cast_unsigned()));
            }
        }
    )*};
}
words! {
    Words, narrow, u32s, u32, std::convert::identity;
    LongWords, wide, u64s, u64, Vector::<S>::zero_extend;
}
