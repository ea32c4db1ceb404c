//! Turns a kernel into a function of plain values, which reads its tables as arrays of scalars.

use super::rewrite::{Rewriter, Word};
use crate::op::{Binary, Op, Type};
use crate::program::Statement;

/// Makes the launch one of a single element.
pub fn one_element(to: &mut Rewriter<'_>, statement: &Statement) -> bool {
    let &Statement::Define(var) = statement else { return false };
    let value = match to.source.op(var) {
        Op::Row | Op::Column | Op::Element => 0,
        Op::Columns => 1,
        _ => return false,
    };
    let literal = to.define(Type::W32, Op::Literal(value));
    to.set(var, literal);
    true
}

/// Loads each scalar on its own, from `table + index * size_of(scalar)`.
pub fn split_lookups(to: &mut Rewriter<'_>, statement: &Statement) -> bool {
    let Statement::Load(load) = statement else { return false };
    let ty = to.source.type_of(load.values[0]);
    for (k, &var) in load.values.iter().enumerate() {
        let (mut table, mut index) = (to.get(load.address), (load.offset / ty.bytes() + k).var(to));
        while let Op::Advance { address, records, size } = to.builder.program.op(table) {
            let skipped = to.word(records, Binary::Mul, size / ty.bytes());
            (table, index) = (address, to.word(skipped, Binary::Add, index));
        }
        let address = to.advance(table, index, ty.bytes());
        let value = to.builder.load(ty, 1, address, 0)[0];
        to.set(var, value);
    }
    true
}
