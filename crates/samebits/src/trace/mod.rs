//! Runs a kernel once on a back end that computes nothing, to get its [`Program`].

mod block;
mod control;
mod pointer;
mod tape;
mod tracer;

pub(crate) use block::Block;
pub(crate) use pointer::Pointer;
pub use tape::Approximations;
pub(crate) use tape::build;
pub(crate) use tracer::{Traced, Tracer, define, variables, with_variables};

use crate::cpu::with_standard_floats;
use crate::signature::{Binding, Bindings, Kernel, Position, run_element};
use crate::{Error, Index, Result, Uniform};
use samebits_ir::{BlockSize, Memory, Op, Parameter, Part, Program, Type, passes};
use tracer::{Address, Word};

/// How a slot reaches the kernel. A kernel is traced once for each combination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// As a count, or as one record for all elements.
    ByValue,
    /// As an array that it only reads.
    ReadOnly,
    /// As an array that it writes.
    Writable,
}

/// The simplified program of `K`, whose slots are passed as `passing` says.
pub fn trace<K: Kernel>(passing: &[Passing], approximations: Approximations) -> Result<Program> {
    record(K::NAME, approximations, &|at| {
        let bindings = Bindings::<K, Tracer>::new(|slot| bind(slot, passing[slot]));
        // SAFETY: the tracer touches no memory.
        unsafe { run_element(&bindings, at) };
    })
}

/// The simplified program that `body` writes for a GPU's blocks.
pub(crate) fn trace_blocks(
    name: &'static str,
    size: BlockSize,
    passing: &[Passing],
    approximations: Approximations,
    body: &dyn Fn(&Block),
) -> Result<Program> {
    record(name, approximations, &|_| {
        let slots = passing.iter().enumerate().map(|(slot, &passing)| bind(slot, passing));
        body(&Block::new(size, slots.collect()));
    })
}

/// The simplified program that `body` writes. `None` if it used a value outside its block.
pub(crate) fn trace_untyped(
    name: &str,
    approximations: Approximations,
    body: &mut dyn FnMut(),
) -> Option<Program> {
    with_standard_floats(|| Some(passes::simplify(&tape::record(name, approximations, body)?)))
}

// This and the tracer's steps are not generic and never inlined: tracing need not be fast, and a copy
// of them for each kernel and operation would take longer to compile than all the CPU code.
#[inline(never)]
fn record(
    name: &'static str,
    approximations: Approximations,
    kernel: &dyn Fn(Position<Tracer>),
) -> Result<Program> {
    // Constants are rounded while tracing, and folded afterwards.
    with_standard_floats(|| {
        let traced = tape::record(name, approximations, || {
            let [row, first_column, columns] =
                [Op::Row, Op::Column, Op::Columns].map(|op| Uniform(Word::define(op)));
            let index = Index { row, first_column, columns };
            kernel(Position { index, record: Word::define(Op::Element) });
        });
        Ok(passes::simplify(&traced.ok_or(Error::EscapedValue { kernel: name })?))
    })
}

#[inline(never)]
fn bind(slot: usize, passing: Passing) -> Binding<Address, Word> {
    let pointer = |memory| {
        let parameter = Parameter { slot, part: Part::Address, ty: Type::Address(memory) };
        Address::Pointer(tape::build(|builder| builder.parameter(parameter)))
    };
    Binding {
        address: match passing {
            Passing::ByValue => Address::Fields(slot),
            Passing::ReadOnly => pointer(Memory::ReadOnly),
            Passing::Writable => pointer(Memory::Writable),
        },
        count: Traced::parameter(slot, Part::Count),
        shared: passing == Passing::ByValue,
    }
}
