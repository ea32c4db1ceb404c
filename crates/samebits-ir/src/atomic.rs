//! Changes to a word of memory that no other thread's can interrupt. Only GPUs have them.

use crate::builder::Builder;
use crate::op::{Op, Var};
use crate::program::{Program, Statement, walk};

/// What becomes of the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    /// The value is added to it.
    Add,
    /// It becomes the value if that is larger.
    Max,
    /// It becomes the value if it is zero.
    Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Update {
    pub op: Atomic,
    pub address: Var,
    pub value: Var,
    /// What a claim found there.
    pub found: Option<Var>,
}

impl Builder {
    /// Changes the word at a writable or shared `address`, which has the type of `value`. A claim gives what the
    /// word was. Only a program with a [`BlockSize`](crate::BlockSize) may do this.
    pub fn atomic(&mut self, op: Atomic, address: Var, value: Var) -> Option<Var> {
        self.check([address, value]);
        let found =
            (op == Atomic::Claim).then(|| self.variable(self.type_of(value), Op::Result, false));
        self.push(Statement::Atomic(Update { op, address, value, found }));
        found
    }
}

impl Program {
    /// Whether it needs a device with atomic operations on 64 bits.
    pub fn uses_long_atomics(&self) -> bool {
        walk(&self.body).any(|statement| {
            matches!(statement, Statement::Atomic(update) if self.type_of(update.value).bytes() == 8)
        })
    }
}
