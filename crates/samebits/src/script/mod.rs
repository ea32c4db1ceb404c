//! Kernels that are written at run time, one operation after another, as Python's are.
//!
//! Each operation runs the lane types' own code on the tracer, so it has the bits that it has in Rust.
//! Types are checked and tables are clamped: no script gives a program that is unsafe to launch with
//! arrays of the types that it names.

mod number;
mod operation;

pub use number::{Number, Variable};

use crate::trace::{
    Approximations, Passing, Traced, Tracer, build, define, trace_untyped, variables,
};
use crate::{U32, U64, Uniform};
use samebits_ir::{Memory, Op, Parameter, Part, Program, Type, Unary, Var};

/// Writes one program. A method gives `None` if its operands have the wrong types.
pub struct Script<'a> {
    passing: &'a [Passing],
    /// The state of each loop that is open.
    loops: Vec<Vec<Variable>>,
}

impl<'a> Script<'a> {
    /// The simplified program that `body` writes, whose slots are passed as `passing` says. `None` if
    /// `body` fails, leaves a loop open, or uses a value outside its loop.
    pub fn record(
        name: &str,
        passing: &'a [Passing],
        approximations: Approximations,
        body: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) -> Option<Program> {
        let (mut script, mut is_whole) = (Self { passing, loops: Vec::new() }, false);
        let program = trace_untyped(name, approximations, &mut || {
            is_whole = body(&mut script).is_some() && script.loops.is_empty();
            while let Some(state) = script.loops.last().cloned() {
                script.close_loop(&state);
            }
        });
        program.filter(|_| is_whole)
    }

    /// A constant, given by the bits of each part.
    pub fn literal(&self, number: Number, bits: &[u64]) -> Option<Variable> {
        let ones = u64::MAX >> (64 - 8 * number.word().bytes());
        let parts = bits.iter().map(|bits| define(number.word(), Op::Literal(bits & ones)));
        (bits.len() == number.parts()).then(|| Variable::of_words(number, parts.collect()))
    }

    /// The element's record of a slot, or the one that all share.
    pub fn input(&self, slot: usize, number: Number) -> Variable {
        if self.passing[slot] != Passing::ByValue {
            return load(number, self.address(slot), element());
        }
        let ty = number.word();
        let field = |k| parameter(slot, Part::Field(k * ty.bytes()), ty);
        Variable::of_words(number, (0..number.parts()).map(field).collect())
    }

    /// The element's number, as a `u64`. The slot holds that of the launch's first.
    pub fn index(&self, slot: usize) -> Variable {
        let first = self.input(slot, Number::U64).lanes::<U64<Tracer>>();
        Variable { number: Number::U64, parts: variables(first + element().cast::<u64>()) }
    }

    /// The record of a slot's table at a `u32`, or the last if there is none.
    pub fn read(&self, slot: usize, number: Number, index: &Variable) -> Option<Variable> {
        look_up(number, self.address(slot), Uniform(Traced::parameter(slot, Part::Count)), index)
    }

    /// The same for a table that is part of the kernel, whose records have at least 32 bits.
    pub fn read_constant(
        &self,
        table: &[u8],
        number: Number,
        index: &Variable,
    ) -> Option<Variable> {
        let len = u32::try_from(table.len() / number.size()).ok();
        let len = len.filter(|&len| len > 0 && number.size() >= 4)?;
        look_up(number, build(|builder| builder.constants(table)), len.into(), index)
    }

    /// Stores the element's result.
    pub fn output(&self, slot: usize, value: &Variable) {
        let stored = |&part: &Var| match value.number.word() {
            real @ (Type::F32 | Type::F64) => define(real, Op::Unary(Unary::Canonicalize, part)),
            _ => part,
        };
        let parts: Vec<_> = value.numeric().parts.iter().map(stored).collect();
        let address = advance(self.address(slot), element(), value.number);
        build(|builder| builder.store(&parts, address, 0));
    }

    /// An operation of the lane types, whose result is a `number`.
    pub fn apply(&self, name: &str, number: Number, operands: &[Variable]) -> Option<Variable> {
        operation::apply(name, number, operands)
    }

    /// The results of a kernel whose arguments were passed by value. It stores truth values as `i32`.
    pub fn call(
        &self,
        callee: &Program,
        (parameters, results): (&[Number], &[Number]),
        arguments: &[Variable],
    ) -> Option<Vec<Variable>> {
        (numbers(arguments) == parameters).then_some(())?;
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.parts.clone()).collect();
        let stored = build(|builder| builder.call(callee, &arguments));
        let of_words = |value: Variable| Variable::of_words(value.number, value.parts);
        Some(group(results, stored).into_iter().map(of_words).collect())
    }

    /// Opens a loop of `count` steps, which is a `u32` and may differ between elements. Gives its
    /// counter, and then its state.
    pub fn open_loop(&mut self, count: &Variable, initial: &[Variable]) -> Option<Vec<Variable>> {
        let count = (count.number == Number::U32).then(|| count.parts[0])?;
        let is_uniform = build(|builder| builder.is_uniform(count));
        let steps = if is_uniform { count } else { U32::<Tracer>::from(u32::MAX).0.0 };
        let (counter, state) = build(|builder| builder.open_loop(steps, 1, &parts(initial)));
        let [counter, count] =
            [counter, count].map(|var| Variable { number: Number::U32, parts: vec![var] });
        let state = group(&numbers(initial), state);
        self.loops.push(state.clone());
        if !is_uniform {
            self.continue_if(&self.apply("lt", Number::Bool, &[counter.clone(), count])?)?;
        }
        Some([counter].into_iter().chain(state).collect())
    }

    /// The other elements leave the innermost loop, with the state that they had before the step.
    pub fn continue_if(&self, condition: &Variable) -> Option<()> {
        let done = !condition.mask()?;
        self.loops.last().map(|_| build(|builder| builder.break_if(done.0.0)))
    }

    /// Closes the innermost loop with its next state, and gives its last.
    pub fn close_loop(&mut self, next: &[Variable]) -> Option<Vec<Variable>> {
        self.loops.pop_if(|state| numbers(state) == numbers(next))?;
        Some(group(&numbers(next), build(|builder| builder.close(&parts(next)))))
    }

    fn address(&self, slot: usize) -> Var {
        let memory = match self.passing[slot] {
            Passing::ByValue => panic!("slot {slot} is not an array"),
            Passing::ReadOnly => Memory::ReadOnly,
            Passing::Writable => Memory::Writable,
        };
        parameter(slot, Part::Address, Type::Address(memory))
    }
}

fn parameter(slot: usize, part: Part, ty: Type) -> Var {
    build(|builder| builder.parameter(Parameter { slot, part, ty }))
}

fn element() -> U32<Tracer> {
    crate::Int(Traced::define(Op::Element))
}

fn advance(address: Var, records: U32<Tracer>, number: Number) -> Var {
    let ty = build(|builder| builder.type_of(address));
    define(ty, Op::Advance { address, records: records.0.0, size: number.size() })
}

fn load(number: Number, array: Var, index: U32<Tracer>) -> Variable {
    let address = advance(array, index, number);
    let words = build(|builder| builder.load(number.word(), number.parts(), address, 0));
    Variable::of_words(number, words)
}

fn look_up(number: Number, table: Var, len: Uniform<Tracer>, index: &Variable) -> Option<Variable> {
    let index = (index.number == Number::U32).then(|| index.lanes::<U32<Tracer>>())?;
    Some(load(number, table, index.min(len.max(1) - 1)))
}

fn numbers(values: &[Variable]) -> Vec<Number> {
    values.iter().map(Variable::number).collect()
}

fn parts(values: &[Variable]) -> Vec<Var> {
    values.iter().flat_map(|value| value.parts.clone()).collect()
}

/// Values of these types, made of `parts` in order.
fn group(numbers: &[Number], parts: Vec<Var>) -> Vec<Variable> {
    let mut parts = parts.into_iter();
    let value = |&number: &Number| Variable {
        number,
        parts: parts.by_ref().take(number.parts()).collect(),
    };
    numbers.iter().map(value).collect()
}
