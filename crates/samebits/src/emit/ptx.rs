//! PTX for the CUDA driver.
//!
//! Every float operation names its rounding (`.rn`), which forbids the assembler to fuse it, and
//! none has `.ftz`, so subnormals are kept.

use super::loops::Loop;
use super::{BLOCK, Rounds, list, register_budget, words};
use crate::backend::Approximation;
use crate::ir::{Binary, Memory, Op, Program, Statement, Transfer, Type, Unary, Var};

/// In each multiprocessor.
const REGISTERS: usize = 1 << 16;

/// A program's text, and how its launches must divide a row.
pub(crate) struct Ptx {
    pub text: String,
    pub rounds: Rounds,
}

pub(crate) fn emit(program: &Program) -> Ptx {
    let mut lines = vec![".version 6.0\n.target sm_50\n.address_size 64".to_string()];
    for (number, bytes) in program.constants.iter().enumerate() {
        let (len, words) = (bytes.len() / 4, words(bytes));
        lines.push(format!(".global .align 16 .b32 constants{number}[{len}] = {{{words}}};"));
    }
    if program.shared_bytes > 0 {
        // The launch gives its size, since an array of fixed size cannot pass 48 KiB.
        lines.push(".extern .shared .align 16 .b8 staged[];".into());
    }
    let parameters: String = (program.parameters.iter().enumerate())
        .map(|(number, parameter)| format!(", .param .{} p{number}", storage(parameter.ty)))
        .collect();
    lines.push(format!(
        ".visible .entry {}(.param .b32 rows, .param .b32 columns{parameters})\n\
         .maxntid {BLOCK}, 1, 1\n{}{{",
        program.entry(),
        register_budget(program).map_or(String::new(), |each| format!(
            ".minnctapersm {}\n",
            REGISTERS / (each * BLOCK)
        ))
    ));
    for (number, &ty) in program.types.iter().enumerate() {
        lines.push(format!(".reg .{} %{};", storage(ty), Var(number as u32)));
    }
    let rounds = Rounds::of(program);
    lines.extend([prologue(&rounds), rounds.open()]);

    // Each open block's label, and for a loop also where its body starts.
    let mut blocks: Vec<(usize, Option<(Loop, usize)>)> = Vec::new();
    for (label, statement) in program.statements.iter().enumerate() {
        let innermost = blocks.last().and_then(|(_, open)| open.as_ref());
        let line = match *statement {
            Statement::Define(var, _) if innermost.is_some_and(|(open, _)| open.keeps(var)) => {
                continue;
            }
            Statement::Define(var, op) => define(program, var, op),
            Statement::Assign(var, value) => define(program, var, Op::Unary(Unary::Copy, value)),
            Statement::Load(ref transfer) => {
                let (form, values, place) = transferred(program, transfer);
                format!("ld{form} {values}, {place};")
            }
            Statement::Store(ref transfer) => {
                let (form, values, place) = transferred(program, transfer);
                format!("st{form} {place}, {values};")
            }
            Statement::Barrier => "bar.sync 0;".into(),
            Statement::If(mask) => {
                blocks.push((label, None));
                format!("@!%{mask} bra end{label};")
            }
            Statement::Loop { counter, count } => {
                blocks
                    .push((label, Some((Loop::new(program, label, counter, count), lines.len()))));
                continue;
            }
            Statement::Leave(mask) => {
                format!("@%{mask} bra end{};", blocks.last().expect("only a loop is left").0)
            }
            Statement::End => match blocks.pop().expect("every end closes a block") {
                (_, Some((open, first))) => open.around(&lines.split_off(first).join("\n")),
                (label, None) => format!("end{label}:"),
            },
        };
        lines.push(line);
    }
    lines.extend([rounds.close(), "ret;\n}\n".into()]);
    Ptx { text: lines.join("\n"), rounds }
}

/// Finds the thread's row and first column, and ends the threads that lie outside the launch.
fn prologue(rounds: &Rounds) -> String {
    let widen = rounds.widen();
    format!(
        "\
.reg .b32 %row, %column, %rows, %columns, %a, %b, %c, %whole;
.reg .pred %test, %other;
ld.param.b32 %rows, [rows];
ld.param.b32 %columns, [columns];
mov.b32 %a, %ctaid.z;
mov.b32 %b, %nctaid.y;
mov.b32 %c, %ctaid.y;
mad.lo.u32 %row, %a, %b, %c;
mov.b32 %a, %ctaid.x;
mov.b32 %b, %ntid.x;
{widen}mov.b32 %c, %tid.x;
mad.lo.u32 %column, %a, %b, %c;
setp.ge.u32 %test, %row, %rows;
setp.ge.or.u32 %test, %column, %columns, %test;
@%test ret;"
    )
}

fn storage(ty: Type) -> &'static str {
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
fn transferred(program: &Program, transfer: &Transfer) -> (String, String, String) {
    let ty = storage(program.type_of(transfer.values[0]));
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

fn define(program: &Program, var: Var, op: Op) -> String {
    let ty = program.type_of(var);
    let (bits, number) = (storage(ty), arithmetic(ty));
    match op {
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
        Op::Unary(op, a) => format!("{} %{var}, %{a};", unary(op, ty, program.type_of(a))),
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

#[cfg(test)]
mod tests {
    use crate::ir::{Passing, trace};
    use crate::prelude::*;
    use std::io::Write;
    use std::process::Command;

    #[kernel(helper)]
    fn reals<T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
        let whole = x.floor() + x.ceil() - x.trunc() * x.round_ties_even();
        (x.le(y) ^ x.lt(y)).select(whole / y.abs().sqrt(), x.sin().min(-y))
    }

    #[kernel(helper)]
    fn words<T: crate::Integer, B: Backend>(x: Int<T, B>, by: U32<B>) -> Int<T, B> {
        let mask = x.eq(-x).select::<Mask<B>>(x.lt(!x), Mask::from(true));
        mask.select(((x * x + x) << by).min(x), ((x >> by) & x) | x)
    }

    #[kernel]
    fn everything<B: Backend>(
        at: Index<B>,
        count: Uniform<B>,
        [x, y, _]: [F32<B>; 3],
        shared: F64<B>,
        total: &mut C64<B>,
        table: Table<[F32<B>; 4]>,
    ) -> (C32<B>, U64<B>) {
        let n = at.element() / count.max(2) + x.to_u32();
        let [a, b, c, d] = table.get(words(n, n) + words(n.cast::<i32>(), n).cast());
        let long = words(n.cast::<u64>(), n) / words(n.cast::<i64>(), n).cast::<u64>();
        *total = total.pown(n.cast::<i32>()) + reals(shared, y.to_f64());
        let sum = count.fold(reals(a, b), |sum, _| sum * c + d);
        (Complex::new(sum, total.re.to_f32()), long)
    }

    fn ptx() -> String {
        use Passing::*;
        let passing = [ByValue, ByValue, ReadOnly, ByValue, Writable, ReadOnly, Writable, Writable];
        super::emit(&trace::<everything>(&passing).unwrap()).text
    }

    #[test]
    fn every_float_operation_names_its_rounding() {
        let ptx = ptx();
        let words: Vec<_> = ptx.split_whitespace().collect();
        for ty in ["f32", "f64"] {
            for operation in ["add", "sub", "mul", "div", "sqrt", "fma"] {
                let rounded = format!("{operation}.rn.{ty}");
                assert!(words.contains(&rounded.as_str()), "{rounded} is not covered");
                let mut forms =
                    words.iter().filter(|w| w.starts_with(operation) && w.ends_with(ty));
                assert_eq!(forms.find(|form| **form != rounded), None);
            }
        }
        assert!(!ptx.contains(".ftz") && !ptx.contains(".approx") && !ptx.contains("mad.f"));
    }

    #[kernel]
    fn streaming<B: Backend>(x: F32<B>, z: &mut C32<B>) -> F32<B> {
        *z *= x;
        Native::tan(x) + Native::powr(x, x) + Native::sqrt(x) + Native::rsqrt(x)
    }

    #[test]
    fn every_operation_assembles() {
        use Passing::*;
        let streaming = trace::<streaming>(&[ReadOnly, Writable, Writable]).unwrap();
        let streaming = super::emit(&streaming).text;
        // It reads 12 bytes from two arrays, and so takes a second round.
        assert_eq!(streaming.matches("prefetch").count(), 2);
        assemble(&streaming);
        assemble(&ptx());
    }

    fn assemble(ptx: &str) {
        let Some(ptxas) = std::env::var_os("SAMEBITS_PTXAS") else {
            // Unlike `eprintln!`, this is not captured.
            return std::io::stderr().write_all(b"skipped: SAMEBITS_PTXAS is not set\n").unwrap();
        };
        let stem = std::env::temp_dir().join(format!("samebits-{}", std::process::id()));
        let (source, binary) = (stem.with_extension("ptx"), stem.with_extension("cubin"));
        std::fs::write(&source, ptx).unwrap();
        let mut command = Command::new(ptxas);
        command.args(["-arch=sm_90", "--warning-as-error", "-o"]).args([&binary, &source]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        for file in [source, binary] {
            std::fs::remove_file(file).unwrap();
        }
    }
}
