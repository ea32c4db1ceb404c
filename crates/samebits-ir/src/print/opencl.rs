//! OpenCL C 1.2.

use super::{LOWERED, list, words};
use crate::MAX_ELEMENTS;
use crate::atomic::{Atomic, Update};
use crate::op::{Approximation, Binary, Memory, Op, Type, Unary, Var};
use crate::program::{Block, BlockSize, Carried, Control, Program, Statement, Transfer};

/// The extensions that [`Program::uses_long_atomics`] asks for.
pub const LONG_ATOMICS: [&str; 2] = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

/// The source of a kernel named [`Program::entry`].
pub fn print(program: &Program) -> String {
    // OpenCL fuses a product into a sum unless told not to.
    let mut lines = vec!["#pragma OPENCL FP_CONTRACT OFF".to_string()];
    if program.uses_f64() {
        lines.push("#pragma OPENCL EXTENSION cl_khr_fp64 : enable".into());
    }
    if program.uses_long_atomics() {
        lines.extend(LONG_ATOMICS.map(|name| format!("#pragma OPENCL EXTENSION {name} : enable")));
    }
    for (number, bytes) in program.constants.iter().enumerate() {
        lines.push(format!(
            "__constant uint constants{number}[] __attribute__((aligned(16))) = {{{}}};",
            words(bytes)
        ));
    }
    let parameters: String = (program.parameters.iter().enumerate())
        .map(|(number, parameter)| {
            // Read-only arguments may be the same buffer, which `restrict` allows.
            let unaliased = if matches!(parameter.ty, Type::Address(_)) { " restrict" } else { "" };
            format!(", {}{unaliased} p{number}", name(parameter.ty))
        })
        .collect();
    let signature = format!("void {}(uint rows, uint columns{parameters})", program.entry());
    lines.push(match program.block_size {
        Some(BlockSize { threads, .. }) => format!(
            "__kernel __attribute__((reqd_work_group_size({threads}, 1, 1))) {signature} {{\n\
             const uint row = get_group_id(0), column = get_local_id(0);"
        ),
        None => format!(
            "__kernel {signature} {{\n\
             const uint row = get_group_id(2) * get_num_groups(1) + get_group_id(1);\n\
             const uint column = get_global_id(0);\n\
             if (row >= rows || column >= columns) return;"
        ),
    });
    if program.shared_bytes > 0 {
        lines.push(format!("__local uint4 staged[{}];", program.shared_bytes.div_ceil(16)));
    }
    lines.extend(program.body.iter().map(|each| statement(program, each)));
    lines.push("}\n".into());
    lines.join("\n")
}

fn name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::F64 => "double",
        Type::W32 => "uint",
        Type::W64 => "ulong",
        Type::Mask => "bool",
        Type::Address(Memory::ReadOnly) => "__global const char *",
        Type::Address(Memory::Writable) => "__global char *",
        Type::Address(Memory::Constant) => "__constant char *",
        Type::Address(Memory::Shared) => "__local char *",
    }
}

fn statement(program: &Program, statement: &Statement) -> String {
    match *statement {
        Statement::Define(var) => {
            let ty = program.type_of(var);
            format!("{} {var} = {};", name(ty), expression(program, ty, program.op(var)))
        }
        Statement::Load(ref transfer) => Access::new(program, transfer).load(&transfer.values),
        Statement::Store(ref transfer) => Access::new(program, transfer).store(&transfer.values),
        Statement::Block(ref nested) => block(program, nested),
        Statement::Break(mask) => format!("if ({mask}) break;"),
        Statement::Atomic(update) => atomic(program, update),
        Statement::Barrier => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into(),
        Statement::Windows(_) => unreachable!("{LOWERED}"),
    }
}

fn atomic(program: &Program, Update { op, address, value, found }: Update) -> String {
    let ty = program.type_of(value);
    let (family, ty) = (if ty == Type::W64 { "atom" } else { "atomic" }, name(ty));
    let place =
        format!("(volatile {}){address}", name(program.type_of(address)).replace("char", ty));
    let name = if op == Atomic::Add { "add" } else { "max" };
    match found {
        Some(found) => format!("{ty} {found} = {family}_cmpxchg({place}, ({ty})0, {value});"),
        None => format!("{family}_{name}({place}, {value});"),
    }
}

fn block(program: &Program, block: &Block) -> String {
    let each = |line: fn(&str, &Carried) -> String| {
        block.carried.iter().map(move |carried| line(name(program.type_of(carried.var)), carried))
    };
    let mut lines: Vec<_> =
        each(|ty, Carried { var, initial, .. }| format!("{ty} {var} = {initial};")).collect();
    lines.push(match block.control {
        Control::If(mask) => format!("if ({mask}) {{"),
        Control::Loop { counter, count, .. } => {
            format!("for (uint {counter} = 0; {counter} < {count}; {counter}++) {{")
        }
    });
    lines.extend(block.body.iter().map(|each| statement(program, each)));
    // A step may hand its state back in another order.
    lines.extend(each(|ty, Carried { var, next, .. }| format!("{ty} next_{var} = {next};")));
    lines.extend(each(|_, Carried { var, .. }| format!("{var} = next_{var};")));
    lines.join("\n") + "\n}"
}

/// A transfer of values of type `ty`, as a `vector` of `width` scalars of type `stored`.
struct Access {
    ty: Type,
    stored: Type,
    width: usize,
    vector: String,
    place: String,
}

impl Access {
    fn new(program: &Program, transfer: &Transfer) -> Self {
        let (ty, address) =
            (program.type_of(transfer.values[0]), program.type_of(transfer.address));
        let stored = match address {
            // These arrays are declared as words, and C's aliasing rules forbid any other access.
            Type::Address(Memory::Shared | Memory::Constant) => Type::W32,
            _ => ty,
        };
        let width = transfer.values.len() * ty.bytes() / stored.bytes();
        let vector = match (program.narrow(transfer.address), width) {
            (Some(1), _) => "uchar".into(),
            (Some(_), _) => "ushort".into(),
            (_, 1) => name(stored).into(),
            _ => format!("{}{width}", name(stored)),
        };
        let pointer = name(address).replace("char", &vector);
        let place = format!("*({pointer})({} + {})", transfer.address, transfer.offset);
        Self { ty, stored, width, vector, place }
    }

    fn load(&self, values: &[Var]) -> String {
        let Self { ty, stored, width, ref vector, ref place } = *self;
        let (all, ty_name) = (format!("{}s", values[0]), name(ty));
        let part = |k: usize| if width == 1 { all.clone() } else { format!("{all}.s{k}") };
        let value = |k| match ty.bytes() {
            _ if ty == stored => part(k),
            4 => format!("as_{ty_name}({})", part(k)),
            // The result of `as_double` on two words is left to the implementation.
            _ => format!("as_{ty_name}(upsample({}, {}))", part(2 * k + 1), part(2 * k)),
        };
        let values = values.iter().enumerate().map(|(k, var)| format!("{var} = {}", value(k)));
        format!("{vector} {all} = {place}; {ty_name} {};", list(values))
    }

    fn store(&self, values: &[Var]) -> String {
        let parts = values.iter().map(|var| match self.ty.bytes() {
            _ if self.ty == self.stored => var.to_string(),
            4 => format!("as_uint({var})"),
            _ => format!("(uint)as_ulong({var}), (uint)(as_ulong({var}) >> 32)"),
        });
        format!("{} = ({})({});", self.place, self.vector, list(parts))
    }
}

fn expression(program: &Program, ty: Type, op: Op) -> String {
    match op {
        // PoCL's `rint` of a NaN that its compiler can see gives any number. The shift gives zero.
        Op::Literal(bits) if ty.is_nan(bits) => {
            let (word, shift) = (name(ty.word()), MAX_ELEMENTS.ilog2());
            format!("as_{}(({word}){bits:#x}ul ^ (columns - 1) >> {shift})", name(ty))
        }
        Op::Literal(bits) => match ty {
            Type::F32 => format!("as_float({bits:#x}u)"),
            Type::F64 => format!("as_double({bits:#x}ul)"),
            Type::W64 => format!("{bits:#x}ul"),
            _ => format!("{bits:#x}u"),
        },
        Op::Parameter(k) => format!("p{k}"),
        Op::Constants(k) => format!("(__constant char *)constants{k}"),
        Op::Shared => "(__local char *)staged".into(),
        Op::Row => "row".into(),
        Op::Column => "column".into(),
        Op::Columns => "columns".into(),
        Op::Element => "row * columns + column".into(),
        Op::Counter { .. } | Op::Result => {
            unreachable!("other statements define these")
        }
        Op::Unary(op, a) => unary(op, ty, program.type_of(a), a),
        Op::Binary(op, a, b) => binary(op, program.type_of(a), a, b),
        Op::Fma(a, b, c) => format!("fma({a}, {b}, {c})"),
        Op::Select { mask, yes, no } => format!("{mask} ? {yes} : {no}"),
        Op::Advance { address, records, size } => {
            let wide = if ty.bytes() == 8 { "(ulong)" } else { "" };
            format!("{address} + {wide}{records} * {size}")
        }
    }
}

fn unary(op: Unary, to: Type, from: Type, a: Var) -> String {
    match op {
        Unary::Copy => a.to_string(),
        Unary::Neg => format!("-{a}"),
        Unary::Abs => format!("fabs({a})"),
        Unary::Sqrt => format!("sqrt({a})"),
        Unary::Floor => format!("floor({a})"),
        Unary::Ceil => format!("ceil({a})"),
        Unary::Trunc => format!("trunc({a})"),
        Unary::Round => format!("rint({a})"),
        Unary::Not => format!("!{a}"),
        Unary::Approximate(function) => {
            let name = match function {
                Approximation::Sin => "sin",
                Approximation::Cos => "cos",
                Approximation::Exp2 => "exp2",
                Approximation::Log2 => "log2",
                Approximation::Sqrt => "sqrt",
                Approximation::Rsqrt => "rsqrt",
                Approximation::Reciprocal => "recip",
            };
            format!("native_{name}({a})")
        }
        Unary::Canonicalize => unreachable!("{LOWERED}"),
        Unary::Bitcast => format!("as_{}({a})", name(to)),
        Unary::Convert => match (to, from) {
            (Type::F32, Type::W32) => format!("(float)as_int({a})"),
            (Type::W32, Type::F32) => format!("as_uint(convert_int({a}))"),
            _ => format!("({}){a}", name(to)),
        },
    }
}

fn binary(op: Binary, operands: Type, a: Var, b: Var) -> String {
    let unsigned = name(operands);
    let signed = unsigned.trim_start_matches('u');
    let symbol = match op {
        Binary::Min => return format!("min({a}, {b})"),
        Binary::Max => return format!("max({a}, {b})"),
        Binary::ShrSigned => return format!("as_{unsigned}(as_{signed}({a}) >> {b})"),
        Binary::LtSigned => return format!("as_{signed}({a}) < as_{signed}({b})"),
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        Binary::Eq => "==",
        Binary::Lt => "<",
        Binary::Le => "<=",
    };
    format!("{a} {symbol} {b}")
}
