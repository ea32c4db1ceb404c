//! What a kernel's text alone reveals about the type of an expression.
//!
//! A wrong answer would refuse a valid kernel, so anything doubtful has no kind.

use syn::{BinOp, Expr, ExprMethodCall, GenericArgument, Ident, Lit, Member, PathArguments, Type};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Anything that only a device can read: numbers, masks, and arrays and tuples of them.
    Lanes,
    /// Lanes that are known to be a `Uniform`.
    Uniform,
    Table,
    Index,
    /// An `f32` or `f64`.
    Float,
    /// A literal or a `const`, which cannot be lanes.
    Constant,
}

const NUMBERS: [&str; 6] = ["F32", "F64", "U32", "I32", "U64", "I64"];
const OTHER_LANES: [&str; 6] = ["Real", "Int", "Complex", "C32", "C64", "Mask"];

/// Common methods that give lanes. Others might be the user's own, and give anything.
const KEEP_LANES: &str = "lt le gt ge eq ne is_nan is_finite is_infinite select rare min max clamp \
    abs sqrt mul_add floor ceil trunc round to_f32 to_f64 to_i32 to_u32 to_i64 to_u64 cast norm_sqr square hypot \
    sin cos tan atan2 exp log pow fold";

/// The local variables in scope, innermost last.
pub(crate) struct Scope<'a> {
    pub backend: &'a Ident,
    pub names: Vec<(Ident, Option<Kind>)>,
}

impl Scope<'_> {
    pub fn is_lanes(&self, expr: &Expr) -> bool {
        matches!(self.kind(expr), Some(Kind::Lanes | Kind::Uniform))
    }

    pub fn kind(&self, expr: &Expr) -> Option<Kind> {
        match expr {
            Expr::Paren(inner) => self.kind(&inner.expr),
            Expr::Group(inner) => self.kind(&inner.expr),
            Expr::Unary(inner) => self.kind(&inner.expr),
            Expr::Cast(cast) => self.kind_of_type(&cast.ty),
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(float) if !float.suffix().is_empty() => Some(Kind::Float),
                _ => Some(Kind::Constant),
            },
            Expr::Path(path) => {
                let last = path.path.segments.last()?.ident.to_string();
                let local = self.names.iter().rfind(|(name, _)| path.path.is_ident(name));
                let constant = (!last.contains(char::is_lowercase)).then_some(Kind::Constant);
                local.map_or(constant, |&(_, kind)| kind)
            }
            Expr::Field(field) => match &field.member {
                Member::Named(name) if name == "re" || name == "im" => {
                    self.is_lanes(&field.base).then_some(Kind::Lanes)
                }
                _ => None,
            },
            Expr::Binary(binary) if is_arithmetic(binary.op) => {
                match [self.kind(&binary.left), self.kind(&binary.right)] {
                    [Some(a), Some(b)] if a == b => Some(a),
                    [Some(Kind::Constant), other] | [other, Some(Kind::Constant)] => other,
                    [Some(Kind::Lanes | Kind::Uniform), _]
                    | [_, Some(Kind::Lanes | Kind::Uniform)] => Some(Kind::Lanes),
                    _ => None,
                }
            }
            Expr::Call(call) => {
                let [ty, function] = last_two(&call.func)?;
                let makes = function == "from" || function == "splat";
                match ty.as_str() {
                    "Uniform" if makes => Some(Kind::Uniform),
                    ty => (makes && NUMBERS.contains(&ty)).then_some(Kind::Lanes),
                }
            }
            Expr::MethodCall(call) => self.kind_of_result(call),
            _ => None,
        }
    }

    fn kind_of_result(&self, call: &ExprMethodCall) -> Option<Kind> {
        match (self.kind(&call.receiver)?, call.method.to_string().as_str()) {
            (Kind::Table, "get" | "at" | "along") | (Kind::Index, "element" | "column") => {
                Some(Kind::Lanes)
            }
            (Kind::Table, "len" | "uniform_at") | (Kind::Index, "row" | "columns") => {
                Some(Kind::Uniform)
            }
            (Kind::Table, "slice") => Some(Kind::Table),
            (Kind::Lanes | Kind::Uniform, method) => {
                KEEP_LANES.split(' ').any(|name| name == method).then_some(Kind::Lanes)
            }
            _ => None,
        }
    }

    pub fn kind_of_type(&self, ty: &Type) -> Option<Kind> {
        let segment = match ty {
            Type::Reference(reference) => return self.kind_of_type(&reference.elem),
            Type::Array(array) => {
                return self.kind_of_type(&array.elem).filter(|&kind| kind == Kind::Lanes);
            }
            Type::Path(path) => path.path.segments.last()?,
            _ => return None,
        };
        let name = segment.ident.to_string();
        let PathArguments::AngleBracketed(generics) = &segment.arguments else {
            return (name == "f32" || name == "f64").then_some(Kind::Float);
        };
        let GenericArgument::Type(last) = generics.args.last()? else { return None };
        let on_backend = matches!(last, Type::Path(path) if path.path.is_ident(self.backend));
        match name.as_str() {
            "Table" => (self.kind_of_type(last) == Some(Kind::Lanes)).then_some(Kind::Table),
            "Uniform" if on_backend => Some(Kind::Uniform),
            "Index" if on_backend => Some(Kind::Index),
            name => (on_backend && (NUMBERS.contains(&name) || OTHER_LANES.contains(&name)))
                .then_some(Kind::Lanes),
        }
    }
}

fn is_arithmetic(op: BinOp) -> bool {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
    matches!(op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_))
        || matches!(op, BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_) | Shr(_))
}

/// The type and the function in a path such as `std::cell::Cell::new`.
pub(crate) fn last_two(function: &Expr) -> Option<[String; 2]> {
    let Expr::Path(path) = function else { return None };
    let mut names = path.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let (function, ty) = (names.next()?, names.next()?);
    Some([ty, function])
}
