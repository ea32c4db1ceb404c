//! Simplifications of one operation that keep its bits.

use crate::op::{Binary, Op, Type, Unary, Var};
use crate::program::Program;

/// The same value as a literal or a copy, or else as it was.
pub fn fold(program: &Program, ty: Type, op: Op) -> Op {
    let literal = constant(program, ty, op).map(|bits| Op::Literal(bits & ones(ty)));
    let copy = || same_as(program, ty, op).map(|var| Op::Unary(Unary::Copy, var));
    literal.or_else(copy).unwrap_or(op)
}

fn ones(ty: Type) -> u64 {
    if ty == Type::Mask { 1 } else { u64::MAX >> (64 - 8 * ty.bytes()) }
}

fn constant(program: &Program, ty: Type, op: Op) -> Option<u64> {
    match op {
        Op::Unary(op, a) => {
            let (bits, sign) = (program.literal(a)?, ones(ty) ^ ones(ty) >> 1);
            match op {
                Unary::Bitcast => Some(bits),
                Unary::Canonicalize if ty.is_nan(bits) => Some(ty.canonical_nan()),
                Unary::Canonicalize => Some(bits),
                Unary::Convert if !ty.is_float() && !program.type_of(a).is_float() => Some(bits),
                Unary::Not => Some(!bits),
                Unary::Neg if ty.is_float() => Some(bits ^ sign),
                Unary::Abs => Some(bits & !sign),
                _ => None,
            }
        }
        Op::Binary(op, a, b) => {
            let (x, y) = (program.literal(a)?, program.literal(b)?);
            match program.type_of(a) {
                Type::F32 => {
                    let [x, y] = [x, y].map(|bits| f32::from_bits(bits as u32).into());
                    // For these operations, rounding to `f64` first changes nothing.
                    real(op, x, y, |result| (result as f32).to_bits().into())
                }
                Type::F64 => real(op, f64::from_bits(x), f64::from_bits(y), f64::to_bits),
                _ => integer(op, x, y),
            }
        }
        _ => None,
    }
}

/// Tinycc would fold these in extended precision, and so round twice.
fn real(op: Binary, x: f64, y: f64, bits: fn(f64) -> u64) -> Option<u64> {
    let result = match op {
        Binary::Add => x + y,
        Binary::Sub => x - y,
        Binary::Mul => x * y,
        Binary::Div => x / y,
        Binary::Eq => return Some((x == y).into()),
        Binary::Lt => return Some((x < y).into()),
        Binary::Le => return Some((x <= y).into()),
        _ => return None,
    };
    // The text must not depend on this processor's choice of NaN.
    Some(bits(if result.is_nan() { f64::NAN } else { result }))
}

fn integer(op: Binary, x: u64, y: u64) -> Option<u64> {
    Some(match op {
        Binary::Add => x.wrapping_add(y),
        Binary::Sub => x.wrapping_sub(y),
        Binary::Mul => x.wrapping_mul(y),
        Binary::Div => x.checked_div(y)?,
        Binary::And => x & y,
        Binary::Or => x | y,
        Binary::Xor => x ^ y,
        Binary::Min => x.min(y),
        Binary::Max => x.max(y),
        Binary::Shl => x << y,
        Binary::Shr => x >> y,
        Binary::Eq => (x == y).into(),
        Binary::Lt => (x < y).into(),
        _ => return None,
    })
}

fn same_as(program: &Program, ty: Type, op: Op) -> Option<Var> {
    match op {
        Op::Unary(Unary::Copy, a) => Some(a),
        Op::Select { yes, no, .. } if yes == no => Some(yes),
        Op::Select { mask, yes, no } => Some(if program.literal(mask)? == 1 { yes } else { no }),
        Op::Unary(op @ (Unary::Bitcast | Unary::Neg | Unary::Not), a) => match program.op(a) {
            Op::Unary(inner, source) if inner == op => Some(source),
            _ => None,
        },
        Op::Binary(Binary::Min, a, last) if never_passes(program, a, last) => Some(a),
        Op::Binary(op, a, b) if !ty.is_float() => {
            let (neutral, commutes) = match op {
                Binary::Add | Binary::Or | Binary::Xor => (0, true),
                Binary::Sub | Binary::Shl | Binary::Shr | Binary::ShrSigned => (0, false),
                Binary::Mul => (1, true),
                Binary::Div => (1, false),
                Binary::And | Binary::Min => (ones(ty), true),
                _ => return None,
            };
            let is_neutral = |var| program.literal(var) == Some(neutral);
            let decides = |&var: &Var| {
                matches!(op, Binary::And | Binary::Or | Binary::Min)
                    && program.literal(var) == Some(neutral ^ ones(ty))
            };
            let other = is_neutral(b).then_some(a).or((commutes && is_neutral(a)).then_some(b));
            other.or([a, b].into_iter().find(decides))
        }
        _ => None,
    }
}

/// Whether `index` is a counter that stays within a table whose last record is `last`, which is
/// `max(len, 1) - 1`. NVIDIA's assembler would keep the clamp.
fn never_passes(program: &Program, index: Var, last: Var) -> bool {
    let Op::Counter { count } = program.op(index) else { return false };
    let with_one = |var, wanted| match program.op(var) {
        Op::Binary(op, a, one) if op == wanted && program.literal(one) == Some(1) => Some(a),
        _ => None,
    };
    match (program.literal(count), program.literal(last)) {
        (Some(count), Some(last)) => count <= last + 1,
        _ => with_one(last, Binary::Sub).and_then(|len| with_one(len, Binary::Max)) == Some(count),
    }
}
