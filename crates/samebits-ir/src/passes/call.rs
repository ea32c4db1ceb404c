//! Copies a program into another, as a function of values.

use super::rewrite::{Rewriter, append};
use crate::builder::Builder;
use crate::op::{Op, Unary, Var};
use crate::program::{Parameter, Part, Program, Statement};
use std::cell::RefCell;

impl Builder {
    /// Writes `callee` here, and gives what it would have stored, in order and before NaN is made
    /// canonical. Its arguments are passed by value, and `arguments[slot]` has the fields of each.
    pub fn call(&mut self, callee: &Program, arguments: &[Vec<Var>]) -> Vec<Var> {
        let results = RefCell::new(Vec::new());
        let rule = |to: &mut Rewriter<'_>, statement: &Statement| {
            match statement {
                Statement::Store(store) => {
                    let unstored = |&var: &Var| match callee.op(var) {
                        Op::Unary(Unary::Canonicalize, real) => to.get(real),
                        _ => to.get(var),
                    };
                    results.borrow_mut().extend(store.values.iter().map(unstored));
                }
                &Statement::Define(var) => {
                    let Op::Parameter(number) = callee.op(var) else { return false };
                    let new = match callee.parameters[number] {
                        Parameter { slot, part: Part::Field(offset), ty } => {
                            arguments[slot][offset / ty.bytes()]
                        }
                        // An output's address is left dead.
                        Parameter { ty, .. } => to.builder.define(ty, Op::Literal(0)),
                    };
                    to.set(var, new);
                }
                _ => return false,
            }
            true
        };
        append(self, callee, &rule);
        results.into_inner()
    }
}
