//! The steps that compute one value from others.

use super::frame::{CHUNK, Chunk, Frame, Register, Step, chunk};
use crate::op::{Binary, Type, Unary};
use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8, i32x8};

#[cfg(target_arch = "aarch64")]
use fearless_simd::Neon as Baseline;
#[cfg(target_arch = "x86_64")]
use fearless_simd::Sse2 as Baseline;

/// For what the optimiser would not vectorise, or would round twice.
#[inline(always)]
fn vector<T, V: SimdFrom<T, Baseline>>(chunk: T) -> V {
    // SAFETY: every processor of the architecture has these instructions.
    chunk.simd_into(unsafe { Baseline::assume_supported() })
}

/// An operation on whole chunks.
fn chunks<A: Pod, B: Pod, C: Pod, R: Pod>(
    out: Register,
    operands: [Register; 3],
    operation: impl Fn(Chunk<A>, Chunk<B>, Chunk<C>) -> Chunk<R> + Send + Sync + 'static,
) -> Step {
    Box::new(move |frame| frame.map(out, operands, &operation))
}

fn chunks1<A: Pod, R: Pod>(
    out: Register,
    a: Register,
    operation: impl Fn(Chunk<A>) -> Chunk<R> + Send + Sync + 'static,
) -> Step {
    chunks::<A, (), (), R>(out, [a, Register::NONE, Register::NONE], move |a, _, _| operation(a))
}

fn lanes1<A: Pod, R: Pod>(
    out: Register,
    a: Register,
    operation: impl Fn(A) -> R + Send + Sync + 'static,
) -> Step {
    chunks1(out, a, move |a: Chunk<A>| chunk(|k| operation(a[k])))
}

fn lanes2<A: Pod, B: Pod, R: Pod>(
    out: Register,
    [a, b]: [Register; 2],
    operation: impl Fn(A, B) -> R + Send + Sync + 'static,
) -> Step {
    chunks::<A, B, (), R>(out, [a, b, Register::NONE], move |a, b, _| {
        chunk(|k| operation(a[k], b[k]))
    })
}

/// SSE2 shifts only all lanes by one amount.
fn shift<T: Pod>(
    out: Register,
    [a, by]: [Register; 2],
    operation: impl Fn(T, u32) -> T + Send + Sync + 'static,
) -> Step {
    if !by.uniform {
        return lanes2(out, [a, by], operation);
    }
    chunks::<T, u32, (), T>(out, [a, by, Register::NONE], move |a, by, _| {
        chunk(|k| operation(a[k], by[0]))
    })
}

#[inline(always)]
fn mask(set: bool) -> u32 {
    u32::from(set).wrapping_neg()
}

/// The low bits of `bits` in every lane.
#[inline(always)]
pub fn splat(frame: &Frame<'_>, out: Register, bits: u64) {
    match out.width {
        4 => frame.fill(out, || chunk(|_| bits as u32)),
        _ => frame.fill(out, || chunk(|_| bits)),
    }
}

pub fn uniform(out: Register, bits: impl Fn(&Frame<'_>) -> u64 + Send + Sync + 'static) -> Step {
    Box::new(move |frame| splat(frame, out, bits(frame)))
}

/// `first`, `first + 1` and so on.
pub fn ascending(out: Register, first: fn(&Frame<'_>) -> u32) -> Step {
    Box::new(move |frame| {
        let first = first(frame);
        let mut next = chunk(|k| first.wrapping_add(k as u32));
        frame.fill(out, || {
            let after = chunk(|k| next[k].wrapping_add(CHUNK as u32));
            std::mem::replace(&mut next, after)
        });
    })
}

pub fn copy(out: Register, a: Register) -> Step {
    if out.width == 4 { lanes1(out, a, |a: u32| a) } else { lanes1(out, a, |a: u64| a) }
}

/// Takes the mask, the value if it is set, and the value if it is not. It chooses between bits, so
/// that no optimiser takes one NaN for another.
pub fn select(out: Register, operands: [Register; 3]) -> Step {
    match out.width {
        4 => chunks::<u32, u32, u32, u32>(out, operands, |mask, yes, no| {
            chunk(|k| yes[k] & mask[k] | no[k] & !mask[k])
        }),
        _ => chunks::<i32, i64, i64, i64>(out, operands, |mask, yes, no| {
            chunk(|k| yes[k] & i64::from(mask[k]) | no[k] & !i64::from(mask[k]))
        }),
    }
}

pub fn advance(out: Register, operands: [Register; 2], size: usize) -> Step {
    lanes2(out, operands, move |address: u64, records: u32| {
        address.wrapping_add(u64::from(records).wrapping_mul(size as u64))
    })
}

pub fn fma(out: Register, operands: [Register; 3]) -> Step {
    macro_rules! fused {
        ($t:ty, $Vector:ident) => {
            chunks::<$t, $t, $t, $t>(out, operands, |a, b, c| {
                let of = vector::<Chunk<$t>, $Vector<Baseline>>;
                of(a).mul_add_precise(of(b), of(c)).into()
            })
        };
    }
    if out.width == 4 { fused!(f32, f32x8) } else { fused!(f64, f64x8) }
}

/// A real's bits, or `nan` for any NaN. The optimiser cannot see what a step has captured.
pub fn canonical_f32(nan: u64) -> impl Fn(f32) -> u32 + Copy {
    move |x| if x.is_nan() { nan as u32 } else { x.to_bits() }
}

pub fn canonical_f64(nan: u64) -> impl Fn(f64) -> u64 + Copy {
    move |x| if x.is_nan() { nan } else { x.to_bits() }
}

pub fn unary(op: Unary, [to, from]: [Type; 2], out: Register, a: Register) -> Step {
    macro_rules! real {
        ($t:ty, $Vector:ident) => {{
            let of = vector::<Chunk<$t>, $Vector<Baseline>>;
            match op {
                Unary::Neg => lanes1(out, a, |a: $t| -a),
                Unary::Abs => lanes1(out, a, <$t>::abs),
                Unary::Sqrt => lanes1(out, a, <$t>::sqrt),
                Unary::Floor => chunks1(out, a, move |a| of(a).floor().into()),
                Unary::Ceil => chunks1(out, a, move |a| of(a).ceil().into()),
                Unary::Trunc => chunks1(out, a, move |a| of(a).trunc().into()),
                Unary::Round => chunks1(out, a, move |a| of(a).round_ties_even().into()),
                _ => panic!("a CPU has no {op:?} of {from:?}"),
            }
        }};
    }
    match (op, to, from) {
        (Unary::Canonicalize, Type::F32, _) => lanes1(out, a, canonical_f32(to.canonical_nan())),
        (Unary::Canonicalize, ..) => lanes1(out, a, canonical_f64(to.canonical_nan())),
        (Unary::Not, ..) => lanes1(out, a, |a: u32| !a),
        (Unary::Convert, Type::F32, Type::F64) => lanes1(out, a, |a: f64| a as f32),
        (Unary::Convert, Type::F64, Type::F32) => lanes1(out, a, |a: f32| f64::from(a)),
        (Unary::Convert, Type::W32, Type::W64) => lanes1(out, a, |a: u64| a as u32),
        (Unary::Convert, Type::W64, Type::W32) => lanes1(out, a, |a: u32| u64::from(a)),
        (Unary::Convert, Type::F32, Type::W32) => lanes1(out, a, |a: i32| a as f32),
        (Unary::Convert, Type::W32, Type::F32) => chunks1(out, a, |a: Chunk<f32>| {
            vector::<_, f32x8<Baseline>>(a).to_int::<i32x8<Baseline>>().into()
        }),
        (_, Type::F32, _) => real!(f32, f32x8),
        _ => real!(f64, f64x8),
    }
}

pub fn binary(op: Binary, ty: Type, out: Register, operands: [Register; 2]) -> Step {
    macro_rules! real {
        ($t:ty) => {
            match op {
                Binary::Add => lanes2(out, operands, |a: $t, b: $t| a + b),
                Binary::Sub => lanes2(out, operands, |a: $t, b: $t| a - b),
                Binary::Mul => lanes2(out, operands, |a: $t, b: $t| a * b),
                Binary::Div => lanes2(out, operands, |a: $t, b: $t| a / b),
                Binary::Eq => lanes2(out, operands, |a: $t, b: $t| mask(a == b)),
                Binary::Lt => lanes2(out, operands, |a: $t, b: $t| mask(a < b)),
                Binary::Le => lanes2(out, operands, |a: $t, b: $t| mask(a <= b)),
                _ => panic!("there is no {op:?} of {ty:?}"),
            }
        };
    }
    macro_rules! word {
        ($t:ty, $Signed:ty) => {
            match op {
                Binary::Add => lanes2(out, operands, <$t>::wrapping_add),
                Binary::Sub => lanes2(out, operands, <$t>::wrapping_sub),
                Binary::Mul => lanes2(out, operands, <$t>::wrapping_mul),
                // Lanes past the batch's end may hold zero.
                Binary::Div => lanes2(out, operands, |a: $t, b: $t| a / b.max(1)),
                Binary::And => lanes2(out, operands, |a: $t, b: $t| a & b),
                Binary::Or => lanes2(out, operands, |a: $t, b: $t| a | b),
                Binary::Xor => lanes2(out, operands, |a: $t, b: $t| a ^ b),
                Binary::Min => lanes2(out, operands, <$t>::min),
                Binary::Max => lanes2(out, operands, <$t>::max),
                Binary::Shl => shift(out, operands, <$t>::wrapping_shl),
                Binary::Shr => shift(out, operands, <$t>::wrapping_shr),
                Binary::ShrSigned => shift(out, operands, <$Signed>::wrapping_shr),
                Binary::Eq => lanes2(out, operands, |a: $t, b: $t| mask(a == b)),
                Binary::Lt => lanes2(out, operands, |a: $t, b: $t| mask(a < b)),
                Binary::LtSigned => lanes2(out, operands, |a: $Signed, b: $Signed| mask(a < b)),
                Binary::Le => panic!("there is no {op:?} of {ty:?}"),
            }
        };
    }
    match ty {
        Type::F32 => real!(f32),
        Type::F64 => real!(f64),
        Type::W32 | Type::Mask => word!(u32, i32),
        Type::W64 | Type::Address(_) => word!(u64, i64),
    }
}
