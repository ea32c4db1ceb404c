//! What one element of a launch computes, as nested blocks in static single-assignment form.

use crate::atomic::Update;
use crate::op::{Binary, Op, Type, Var};
use std::sync::Arc;

/// A kernel. It runs once for each element of a launch, which has rows and columns.
///
/// Equality and hashes go by content, so a program can be the key of its own compiled code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub(crate) name: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) constants: Vec<Arc<[u8]>>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) body: Vec<Statement>,
    pub(crate) shared_bytes: usize,
    pub(crate) block_size: Option<BlockSize>,
}

/// Makes a program one for a GPU's blocks: each row is a block, and each column one of its threads.
///
/// They may read and write anywhere in their arrays and their shared memory. A barrier orders that
/// within a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockSize {
    /// The threads in a block.
    pub threads: usize,
    /// How many blocks a multiprocessor's registers should hold. Zero leaves that to the compiler.
    pub resident: usize,
}

/// A value that the launch passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// The number of the launch's argument or output that it comes from.
    pub slot: usize,
    /// What it is of that.
    pub part: Part,
    /// Its type.
    pub ty: Type,
}

/// What a [`Parameter`] takes from its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The start of an array.
    Address,
    /// A count, or the length of a table.
    Count,
    /// The scalar at this byte of a record that all elements share.
    Field(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub ty: Type,
    pub op: Op,
    /// Whether it is known to be the same in all elements of a row.
    pub uniform: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Statement {
    /// Computes the variable by its operation.
    Define(Var),
    /// Defines its values.
    Load(Transfer),
    Store(Transfer),
    Atomic(Update),
    Block(Block),
    /// Ends the loop whose body this is, in the elements where the mask is set.
    Break(Var),
    /// Offers a step's windows for staging, and defines the views through which it reads them.
    Windows(Vec<(Window, View)>),
    /// Waits for all threads of a GPU's block, and for their reads and writes.
    Barrier,
}

/// One, two or four consecutive scalars of one type, aligned to their total size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transfer {
    pub values: Vec<Var>,
    pub address: Var,
    pub offset: usize,
}

/// A branch or a loop. What its body defines leaves it only through `carried`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Block {
    pub control: Control,
    pub carried: Vec<Carried>,
    pub body: Vec<Statement>,
    /// Earlier variables are defined outside it.
    pub first: Var,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Control {
    /// Runs once in the elements where the mask is set.
    If(Var),
    /// Runs `count` times. A GPU should take `unroll` steps at a time.
    Loop { counter: Var, count: Var, unroll: u32 },
}

/// `var` starts as `initial`. Whenever the body ends, all of a block's take their `next` at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Carried {
    pub var: Var,
    pub initial: Var,
    pub next: Var,
}

/// A slice of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// Where it starts.
    pub address: Var,
    /// Records `0..=last` can be read, even if it is empty.
    pub last: Var,
    /// The number of its records.
    pub len: Var,
}

/// A short slice that one step of a loop reads many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// Its place in the table.
    pub source: View,
    /// The bytes in a record.
    pub size: usize,
    /// The most records that it has in any step. Staging cuts it to this.
    pub most: Var,
}

impl View {
    pub(crate) fn vars(self) -> [Var; 3] {
        [self.address, self.last, self.len]
    }
}

impl Block {
    /// The mask or the count.
    pub fn condition(&self) -> Var {
        let (Control::If(var) | Control::Loop { count: var, .. }) = self.control;
        var
    }

    /// The masks that end a loop early.
    pub fn breaks(&self) -> impl Iterator<Item = Var> {
        self.body.iter().filter_map(|statement| match statement {
            Statement::Break(mask) => Some(*mask),
            _ => None,
        })
    }
}

/// `statements` and all that are nested in them, in order.
pub(crate) fn walk(statements: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut open = vec![statements.iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(statement) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            if let Statement::Block(block) = statement {
                open.push(block.body.iter());
            }
            return Some(statement);
        }
    })
}

/// An array with a record for each element. Neighbouring elements access it contiguously.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stream {
    pub array: Var,
    /// The bytes in a record.
    pub size: usize,
}

/// The record `min(column + shift, last)` of a table, where all but the column is uniform.
/// Neighbouring elements access it contiguously, unless they pass the table's end.
#[derive(Clone, Copy)]
pub(crate) struct Along {
    pub shift: Option<Var>,
    pub last: Var,
}

impl Program {
    /// Its name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The function's name in generated code, where only ASCII is safe.
    pub fn entry(&self) -> String {
        let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        "sb_".chars().chain(self.name.chars().map(safe)).collect()
    }

    /// What a launch passes. On a GPU, its rows and its columns come before these.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The shared memory that a block of threads needs.
    pub fn shared_bytes(&self) -> usize {
        self.shared_bytes
    }

    /// Its blocks, if it was written for them.
    pub fn block_size(&self) -> Option<BlockSize> {
        self.block_size
    }

    /// Whether it needs a device with `f64`.
    pub fn uses_f64(&self) -> bool {
        self.variables.iter().any(|variable| variable.ty == Type::F64)
    }

    /// The type of one of its variables.
    pub fn type_of(&self, var: Var) -> Type {
        self.variables[var.index()].ty
    }

    pub(crate) fn op(&self, var: Var) -> Op {
        self.variables[var.index()].op
    }

    pub(crate) fn is_uniform(&self, var: Var) -> bool {
        self.variables[var.index()].uniform
    }

    pub(crate) fn literal(&self, var: Var) -> Option<u64> {
        match self.op(var) {
            Op::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    /// The stream in which `address` is the element's own record, if there is one.
    pub(crate) fn stream(&self, address: Var) -> Option<Stream> {
        let Op::Advance { address: array, records, size } = self.op(address) else { return None };
        let contiguous = self.is_uniform(array) && self.op(records) == Op::Element;
        contiguous.then_some(Stream { array, size })
    }

    /// The size of the record at `address`, if that is less than a word.
    pub(crate) fn narrow(&self, address: Var) -> Option<usize> {
        match self.op(address) {
            Op::Advance { size: size @ (1 | 2), .. } => Some(size),
            _ => None,
        }
    }

    /// How `address` follows the columns along a table, if it does.
    pub(crate) fn along(&self, address: Var) -> Option<Along> {
        let Op::Advance { address: table, records, .. } = self.op(address) else { return None };
        let Op::Binary(Binary::Min, index, last) = self.op(records) else { return None };
        let shift = match self.op(index) {
            Op::Column => None,
            Op::Binary(Binary::Add, column, shift) if self.op(column) == Op::Column => Some(shift),
            _ => return None,
        };
        let uniform = [table, last].into_iter().chain(shift).all(|var| self.is_uniform(var));
        uniform.then_some(Along { shift, last })
    }

    /// What a statement reads, apart from the statements that are nested in it.
    pub(crate) fn reads(&self, statement: &Statement) -> Vec<Var> {
        match statement {
            Statement::Define(var) => self.op(*var).operands().collect(),
            Statement::Load(transfer) => vec![transfer.address],
            Statement::Store(transfer) => [&transfer.values[..], &[transfer.address]].concat(),
            Statement::Block(block) => {
                let carried = block.carried.iter().flat_map(|each| [each.initial, each.next]);
                carried.chain([block.condition()]).collect()
            }
            Statement::Break(mask) => vec![*mask],
            Statement::Windows(windows) => (windows.iter())
                .flat_map(|(window, _)| window.source.vars().into_iter().chain([window.most]))
                .collect(),
            Statement::Atomic(update) => vec![update.address, update.value],
            Statement::Barrier => vec![],
        }
    }
}
