//! Types, literals and operations as C. The header's `device.h` and `host.h` define the names
//! that they use.

use crate::op::{Approximation, Binary, Type, Unary};

/// The text of an expression.
#[derive(Clone)]
pub struct Term {
    /// Without parentheses around it.
    pub text: String,
    /// Whether it needs parentheses beside an operator.
    loose: bool,
}

impl Term {
    /// A name, a call or a cast.
    pub(super) fn tight(text: String) -> Self {
        Self { text, loose: false }
    }

    fn loose(text: String) -> Self {
        Self { text, loose: true }
    }

    pub(super) fn call(name: &str, arguments: &[Self]) -> Self {
        let arguments: Vec<_> = arguments.iter().map(|term| term.text.as_str()).collect();
        Self::tight(format!("{name}({})", arguments.join(", ")))
    }

    fn cast(&self, to: &str) -> Self {
        Self::tight(format!("({to}){self}"))
    }
}

/// As the operand of an operator.
impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.loose { write!(f, "({})", self.text) } else { f.write_str(&self.text) }
    }
}

pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::F64 => "double",
        Type::W32 => "sb_u32",
        Type::W64 => "sb_u64",
        Type::Mask => "int",
        Type::Address(_) => unreachable!("addresses become lookups"),
    }
}

/// One of the header's own operations, at the width of `ty`.
pub fn operation(name: &str, ty: Type, operands: &[Term]) -> Term {
    Term::call(&format!("sb_{name}{}", 8 * ty.bytes()), operands)
}

/// Reals are hexadecimal, which no compiler misrounds and sasmodels does not rewrite.
pub fn literal(ty: Type, bits: u64) -> Term {
    let word = Term::tight(if bits < 256 { format!("{bits}u") } else { format!("{bits:#x}u") });
    let (value, suffix) = match ty {
        Type::F32 => (f32::from_bits(bits as u32).into(), "f"),
        Type::F64 => (f64::from_bits(bits), ""),
        Type::Mask => return Term::tight(bits.to_string()),
        // OpenCL and Windows have no suffix for 64 bits in common.
        Type::W64 if bits >> 32 == 0 => return word.cast("sb_u64"),
        _ => return word,
    };
    if !value.is_finite() || value.is_subnormal() {
        return operation("real", ty, &[word]);
    }
    let fraction = format!(".{:013x}", value.to_bits() & ((1 << 52) - 1));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
    let magnitude = match value == 0.0 {
        true => format!("0x0p0{suffix}"),
        false => format!("0x1{fraction}p{exponent}{suffix}"),
    };
    match value.is_sign_negative() {
        true => Term::loose(format!("-{magnitude}")),
        false => Term::tight(magnitude),
    }
}

pub fn unary(op: Unary, to: Type, from: Type, a: Term) -> Term {
    let name = match op {
        Unary::Copy => return a,
        Unary::Neg if to == Type::F32 => "neg",
        Unary::Neg => return Term::loose(format!("-{a}")),
        Unary::Not => return Term::loose(format!("!{a}")),
        Unary::Convert => {
            return match (to, from) {
                (Type::F32, Type::W32) => a.cast("int").cast("float"),
                // C leaves the conversion of a number that does not fit undefined.
                (Type::W32, Type::F32) => {
                    Term::loose(format!("sb_abs32({a}) < 0x1p31f ? (sb_u32)(int){a} : 0u"))
                }
                (Type::F64, Type::F32) => operation("widen", from, &[a]),
                (Type::F32, Type::F64) => operation("narrow", from, &[a]),
                _ => a.cast(type_name(to)),
            };
        }
        Unary::Canonicalize => unreachable!("`for_c` leaves none of these"),
        Unary::Bitcast if to.is_float() => "real",
        Unary::Bitcast => "bits",
        Unary::Abs => "abs",
        Unary::Sqrt => "sqrt",
        Unary::Floor => "floor",
        Unary::Ceil => "ceil",
        Unary::Trunc => "trunc",
        Unary::Round => "rint",
        Unary::Approximate(Approximation::Sin) => "approximate_sin",
        Unary::Approximate(Approximation::Cos) => "approximate_cos",
        Unary::Approximate(Approximation::Exp2) => "approximate_exp",
        Unary::Approximate(Approximation::Log2) => "approximate_log",
        Unary::Approximate(Approximation::Sqrt) => "approximate_sqrt",
        Unary::Approximate(Approximation::Rsqrt) => "approximate_rsqrt",
        Unary::Approximate(Approximation::Reciprocal) => "approximate_recip",
    };
    operation(name, to, &[a])
}

pub fn binary(op: Binary, operands: Type, a: Term, b: Term) -> Term {
    let signed = if operands == Type::W64 { "sb_i64" } else { "int" };
    let (real, mask) = (operands.is_float(), operands == Type::Mask);
    let symbol = match op {
        Binary::Add if real => return operation("add", operands, &[a, b]),
        Binary::Sub if real => return operation("sub", operands, &[a, b]),
        Binary::Mul if real => return operation("mul", operands, &[a, b]),
        Binary::Div if real => return operation("div", operands, &[a, b]),
        Binary::Eq if operands == Type::F32 => return operation("eq", operands, &[a, b]),
        Binary::Lt if operands == Type::F32 => return operation("lt", operands, &[a, b]),
        Binary::Le if operands == Type::F32 => return operation("le", operands, &[a, b]),
        Binary::Min => return Term::loose(format!("{a} < {b} ? {a} : {b}")),
        Binary::Max => return Term::loose(format!("{a} < {b} ? {b} : {a}")),
        Binary::LtSigned => return Term::loose(format!("({signed}){a} < ({signed}){b}")),
        Binary::ShrSigned => {
            return Term::loose(format!("({signed}){a} >> {b}")).cast(type_name(operands));
        }
        Binary::And if mask => "&&",
        Binary::Or if mask => "||",
        Binary::Xor if mask => "!=",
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
    Term::loose(format!("{a} {symbol} {b}"))
}

pub fn select(mask: Term, yes: Term, no: Term) -> Term {
    Term::loose(format!("{mask} ? {yes} : {no}"))
}
