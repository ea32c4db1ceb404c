//! Spells out [`Unary::Canonicalize`] in forms that a compiler leaves alone.
//!
//! LLVM takes one NaN to be as good as another. It drops a select between a constant NaN and the
//! square root of a negative number.

use super::rewrite::Rewriter;
use crate::MAX_ELEMENTS;
use crate::op::{Binary, Op, Type, Unary, Var};
use crate::program::Statement;

/// Selects a NaN whose bits the compiler cannot know.
pub fn select_hidden_nan(to: &mut Rewriter<'_>, statement: &Statement) -> bool {
    let &Statement::Define(var) = statement else { return false };
    let Op::Unary(Unary::Canonicalize, x) = to.source.op(var) else { return false };
    let (ty, x) = (to.source.type_of(x), to.get(x));
    // A launch has from 1 to `MAX_ELEMENTS` columns.
    let columns = to.define(Type::W32, Op::Columns);
    let last = to.word(columns, Binary::Sub, 1);
    let mut zero = to.word(last, Binary::Shr, MAX_ELEMENTS.ilog2() as usize);
    if ty == Type::F64 {
        zero = to.define(Type::W64, Op::Unary(Unary::Convert, zero));
    }
    let bits = to.define(ty.word(), Op::Literal(ty.canonical_nan()));
    let bits = to.define(ty.word(), Op::Binary(Binary::Xor, zero, bits));
    let nan = to.define(ty, Op::Unary(Unary::Bitcast, bits));
    let canonical = unless_nan(to, x, x, nan);
    to.set(var, canonical);
    true
}

/// Makes a NaN canonical only where its bits are taken, by a select between words. A C function
/// returns whichever NaN it has.
pub fn select_between_bits(to: &mut Rewriter<'_>, statement: &Statement) -> bool {
    let &Statement::Define(var) = statement else { return false };
    let new = match to.source.op(var) {
        Op::Unary(Unary::Canonicalize, x) => to.get(x),
        Op::Unary(Unary::Bitcast, real)
            if matches!(to.source.op(real), Op::Unary(Unary::Canonicalize, _)) =>
        {
            let (ty, x) = (to.source.type_of(real), to.get(real));
            let bits = to.define(ty.word(), Op::Unary(Unary::Bitcast, x));
            let nan = to.define(ty.word(), Op::Literal(ty.canonical_nan()));
            unless_nan(to, x, bits, nan)
        }
        _ => return false,
    };
    to.set(var, new);
    true
}

/// `x == x ? yes : no`.
fn unless_nan(to: &mut Rewriter<'_>, x: Var, yes: Var, no: Var) -> Var {
    let mask = to.define(Type::Mask, Op::Binary(Binary::Eq, x, x));
    to.define(to.builder.type_of(yes), Op::Select { mask, yes, no })
}
