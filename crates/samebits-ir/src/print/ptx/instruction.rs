//! One operation or transfer as PTX instructions.

use crate::atomic::{Atomic, Update};
use crate::op::{Approximation, Binary, Memory, Op, Type, Unary, Var};
use crate::print::{LOWERED, list};
use crate::program::{Program, Transfer};

pub fn storage(ty: Type) -> &'static str {
    match (ty, ty.bytes()) {
        (Type::Mask, _) => "pred",
        (_, 4) => "b32",
        _ => "b64",
    }
}

fn arithmetic(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "f32",
        Type::F64 => "f64",
        Type::W32 => "u32",
        Type::W64 | Type::Address(_) => "u64",
        Type::Mask => "pred",
    }
}

/// The instruction's suffix, its registers and its address.
pub fn transferred(program: &Program, transfer: &Transfer) -> (String, String, String) {
    let ty = match program.narrow(transfer.address) {
        Some(1) => "u8",
        Some(_) => "u16",
        None => storage(program.type_of(transfer.values[0])),
    };
    let values = list(transfer.values.iter().map(|var| format!("%{var}")));
    let place = format!("[%{}+{}]", transfer.address, transfer.offset);
    let space = match program.type_of(transfer.address) {
        Type::Address(Memory::Shared) => "shared",
        Type::Address(Memory::Writable) => "global",
        _ => "global.nc",
    };
    match transfer.values.len() {
        1 => (format!(".{space}.{ty}"), values, place),
        width => (format!(".{space}.v{width}.{ty}"), format!("{{{values}}}"), place),
    }
}

pub fn atomic(program: &Program, &Update { op, address, value, found }: &Update) -> String {
    let ty = program.type_of(value);
    let is_shared = program.type_of(address) == Type::Address(Memory::Shared);
    let space = if is_shared { "shared" } else { "global" };
    let name = if op == Atomic::Add { "add" } else { "max" };
    match found {
        Some(found) => {
            format!("atom.{space}.cas.{} %{found}, [%{address}], 0, %{value};", storage(ty))
        }
        None => format!("red.{space}.{name}.{} [%{address}], %{value};", arithmetic(ty)),
    }
}

pub fn define(program: &Program, var: Var) -> String {
    let ty = program.type_of(var);
    let (bits, number) = (storage(ty), arithmetic(ty));
    match program.op(var) {
        Op::Literal(value) if ty == Type::Mask => format!("setp.eq.u32 %{var}, {value}, 1;"),
        Op::Literal(value) => format!("mov.{bits} %{var}, {value:#x};"),
        Op::Parameter(k) if matches!(ty, Type::Address(_)) => {
            format!("ld.param.b64 %{var}, [p{k}];\ncvta.to.global.u64 %{var}, %{var};")
        }
        Op::Parameter(k) => format!("ld.param.{bits} %{var}, [p{k}];"),
        Op::Constants(k) => format!("mov.u64 %{var}, constants{k};"),
        Op::Shared => format!("mov.u32 %{var}, staged;"),
        Op::Row => format!("mov.b32 %{var}, %row;"),
        Op::Column => format!("mov.b32 %{var}, %column;"),
        Op::Columns => format!("mov.b32 %{var}, %columns;"),
        Op::Element => format!("mad.lo.u32 %{var}, %row, %columns, %column;"),
        Op::Counter { .. } | Op::Result => unreachable!("other statements define these"),
        Op::Unary(op, a) => format!("{} %{var}, %{a};", unary(op, ty, program.type_of(a))),
        Op::Binary(Binary::Mul, a, b) if ty == Type::W64 => match [a, b].map(|x| short(program, x))
        {
            [Some(a), Some(b)] => format!("mul.wide.u32 %{var}, {a}, {b};"),
            _ => format!("mul.lo.u64 %{var}, %{a}, %{b};"),
        },
        Op::Binary(op, a, b) => format!("{} %{var}, %{a}, %{b};", binary(op, program.type_of(a))),
        Op::Fma(a, b, c) => format!("fma.rn.{number} %{var}, %{a}, %{b}, %{c};"),
        Op::Select { mask, yes, no } if ty == Type::Mask => format!(
            "and.pred %test, %{mask}, %{yes};\nnot.pred %other, %{mask};\n\
             and.pred %other, %other, %{no};\nor.pred %{var}, %test, %other;"
        ),
        Op::Select { mask, yes, no } => format!("selp.{bits} %{var}, %{yes}, %{no}, %{mask};"),
        Op::Advance { address, records, size } => {
            let part = if ty.bytes() == 8 { "wide" } else { "lo" };
            format!("mad.{part}.u32 %{var}, %{records}, {size}, %{address};")
        }
    }
}

/// A `W64` as an operand of 32 bits, if it is known to fit.
fn short(program: &Program, var: Var) -> Option<String> {
    match program.op(var) {
        Op::Literal(value) => u32::try_from(value).ok().map(|value| format!("{value:#x}")),
        Op::Unary(Unary::Convert, word) => Some(format!("%{word}")),
        _ => None,
    }
}

fn unary(op: Unary, to: Type, from: Type) -> String {
    let number = arithmetic(to);
    match op {
        Unary::Copy | Unary::Bitcast => format!("mov.{}", storage(to)),
        Unary::Neg => format!("neg.{number}"),
        Unary::Abs => format!("abs.{number}"),
        Unary::Sqrt => format!("sqrt.rn.{number}"),
        Unary::Floor => format!("cvt.rmi.{number}.{number}"),
        Unary::Ceil => format!("cvt.rpi.{number}.{number}"),
        Unary::Trunc => format!("cvt.rzi.{number}.{number}"),
        Unary::Round => format!("cvt.rni.{number}.{number}"),
        Unary::Not => "not.pred".into(),
        Unary::Canonicalize => unreachable!("{LOWERED}"),
        Unary::Approximate(function) => {
            let name = match function {
                Approximation::Sin => "sin",
                Approximation::Cos => "cos",
                Approximation::Exp2 => "ex2",
                Approximation::Log2 => "lg2",
                Approximation::Sqrt => "sqrt",
                Approximation::Rsqrt => "rsqrt",
                Approximation::Reciprocal => "rcp",
            };
            format!("{name}.approx.f32")
        }
        Unary::Convert => match (to, from) {
            (Type::F32, Type::F64) => "cvt.rn.f32.f64".into(),
            (Type::F32, Type::W32) => "cvt.rn.f32.s32".into(),
            (Type::W32, Type::F32) => "cvt.rzi.s32.f32".into(),
            _ => format!("cvt.{number}.{}", arithmetic(from)),
        },
    }
}

fn binary(op: Binary, operands: Type) -> String {
    let (bits, number) = (storage(operands), arithmetic(operands));
    let width = 8 * operands.bytes();
    let rounded = if operands.is_float() { ".rn" } else { "" };
    match op {
        Binary::Add => format!("add{rounded}.{number}"),
        Binary::Sub => format!("sub{rounded}.{number}"),
        Binary::Mul if operands.is_float() => format!("mul.rn.{number}"),
        Binary::Mul => format!("mul.lo.{number}"),
        Binary::Div => format!("div{rounded}.{number}"),
        Binary::And => format!("and.{bits}"),
        Binary::Or => format!("or.{bits}"),
        Binary::Xor => format!("xor.{bits}"),
        Binary::Min => format!("min.{number}"),
        Binary::Max => format!("max.{number}"),
        Binary::Shl => format!("shl.{bits}"),
        Binary::Shr => format!("shr.{number}"),
        Binary::ShrSigned => format!("shr.s{width}"),
        Binary::Eq => format!("setp.eq.{number}"),
        Binary::Lt => format!("setp.lt.{number}"),
        Binary::Le => format!("setp.le.{number}"),
        Binary::LtSigned => format!("setp.lt.s{width}"),
    }
}
