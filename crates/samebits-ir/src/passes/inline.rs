//! Copies a kernel into another program, which then has its results as values.

use super::rewrite::{Rewriter, append};
use super::stage::read_in_place;
use crate::builder::Builder;
use crate::op::{Binary, Op, Var};
use crate::program::{Parameter, Program, Statement, Transfer, walk};
use std::cell::RefCell;
use std::ops::Range;

/// One element of a kernel's launch, as another program sees it.
#[derive(Clone, Debug)]
pub struct Inlined {
    /// The element's number.
    pub element: Var,
    /// The number of elements in a row of that launch.
    pub columns: Var,
    /// The other program's number for the kernel's first slot.
    pub first_slot: usize,
    /// The kernel's slots whose records are not to be stored.
    pub captured: Range<usize>,
}

/// A scalar that a kernel would have stored.
#[derive(Clone, Copy, Debug)]
pub struct Captured {
    /// The kernel's own number for the slot.
    pub slot: usize,
    /// Its byte in the record.
    pub offset: usize,
    /// Its bits. It has the scalar's size, but may have the type of a neighbour.
    pub value: Var,
}

impl Builder {
    /// Writes what `kernel` computes for one element, and gives what it stores in the captured slots.
    pub fn inline(&mut self, kernel: &Program, at: Inlined) -> Vec<Captured> {
        let results = RefCell::new(Vec::new());
        append(self, kernel, &|to, statement| match statement {
            &Statement::Define(var) => redefine(to, var, &at),
            Statement::Store(store) => {
                let Some(slot) = kernel.captures(store, &at.captured) else { return false };
                results.borrow_mut().extend(store.values.iter().enumerate().map(|(k, &var)| {
                    let offset = store.offset + k * kernel.type_of(var).bytes();
                    Captured { slot, offset, value: to.get(var) }
                }));
                true
            }
            _ => read_in_place(to, statement),
        });
        results.into_inner()
    }
}

/// Replaces the values that a launch would have given.
fn redefine(to: &mut Rewriter<'_>, var: Var, at: &Inlined) -> bool {
    let new = match to.source.op(var) {
        Op::Element => at.element,
        Op::Columns => at.columns,
        Op::Row => to.word(at.element, Binary::Div, at.columns),
        Op::Column => {
            let row = to.word(at.element, Binary::Div, at.columns);
            let before = to.word(row, Binary::Mul, at.columns);
            to.word(at.element, Binary::Sub, before)
        }
        Op::Parameter(number) => {
            let own = to.source.parameters[number];
            to.builder.parameter(Parameter { slot: at.first_slot + own.slot, ..own })
        }
        _ => return false,
    };
    to.set(var, new);
    true
}

impl Program {
    /// Whether it stores to any other slots than these. If so, it must be inlined once for each element.
    pub fn updates(&self, captured: Range<usize>) -> bool {
        walk(&self.body).any(|statement| match statement {
            Statement::Store(store) => self.captures(store, &captured).is_none(),
            _ => false,
        })
    }

    /// Whether it has no loops or branches, and so takes no longer than its [size](Self::size) says.
    pub fn is_straight(&self) -> bool {
        !self.body.iter().any(|statement| matches!(statement, Statement::Block(_)))
    }

    /// About how many instructions a copy of it takes.
    pub fn size(&self) -> usize {
        self.variables.len()
    }

    fn captures(&self, store: &Transfer, captured: &Range<usize>) -> Option<usize> {
        let Op::Parameter(number) = self.op(self.stream(store.address)?.array) else { return None };
        Some(self.parameters[number].slot).filter(|slot| captured.contains(slot))
    }
}
