//! Turns statements into steps, and gives each value a register.
//!
//! It works backwards. A value gets a register at its last use and frees it at its definition, so
//! few registers serve a long program, and a value that nothing has read is skipped.

use super::arithmetic;
use super::control::{self, Packed, Part};
use super::frame::{Register, Step};
use super::memory::{self, Access, Index};
use crate::op::{Op, Type, Unary, Var};
use crate::program::{Along, Block, Control, Parameter, Program, Statement, Transfer, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// The steps, and the bytes that their registers take. Arguments come in the order of `parameters`.
pub fn compile(program: &Program, parameters: &[Parameter]) -> (Vec<Step>, usize) {
    let (registers, free) = Default::default();
    let mut compiler = Compiler { program, parameters, registers, free, bytes: 0, packed: false };
    let body = compiler.statements(&program.body);
    // Only columns and elements are left. They are counted before a branch can pack the lanes.
    let places = std::mem::take(&mut compiler.registers);
    let places = places.into_iter().map(|(var, out)| compiler.operation(var, out));
    (places.chain(body).collect(), compiler.bytes)
}

/// The reals whose canonical forms are all that `store` stores. It can then make those itself.
fn before_canonical(program: &Program, store: &Transfer) -> Option<Vec<Var>> {
    let operand = |&var: &Var| match program.op(var) {
        Op::Unary(Unary::Canonicalize, real) => Some(real),
        _ => None,
    };
    store.values.iter().map(operand).collect()
}

struct Compiler<'a> {
    program: &'a Program,
    parameters: &'a [Parameter],
    /// The values that later steps read.
    registers: FxHashMap<Var, Register>,
    free: Vec<Register>,
    bytes: usize,
    /// Whether this is within a block whose lanes are packed.
    packed: bool,
}

impl Compiler<'_> {
    fn allocate(&mut self, width: usize, uniform: bool) -> Register {
        let new = Register { offset: self.bytes, width, uniform };
        match self.free.iter().rposition(|free| (free.width, free.uniform) == (width, uniform)) {
            Some(position) => self.free.remove(position),
            None => {
                self.bytes += new.bytes();
                new
            }
        }
    }

    /// A value shares the register of the one whose bits it has.
    fn origin(&self, var: Var) -> Var {
        match self.program.op(var) {
            Op::Unary(Unary::Copy | Unary::Bitcast, source) => self.origin(source),
            _ => var,
        }
    }

    fn read(&mut self, var: Var) -> Register {
        let var = self.origin(var);
        self.registers.get(&var).copied().unwrap_or_else(|| {
            let (width, uniform) =
                (self.program.type_of(var).bytes(), self.program.is_uniform(var));
            let register = self.allocate(width, uniform);
            self.registers.insert(var, register);
            register
        })
    }

    fn read_all(&mut self, vars: impl IntoIterator<Item = Var>) -> Vec<Register> {
        vars.into_iter().map(|var| self.read(var)).collect()
    }

    /// Frees the registers of values that are defined here.
    fn release(&mut self, vars: impl IntoIterator<Item = Var>) {
        self.free.extend(vars.into_iter().filter_map(|var| self.registers.remove(&var)));
    }

    fn is_place(&self, var: Var) -> bool {
        matches!(self.program.op(var), Op::Column | Op::Element)
    }

    fn statements(&mut self, statements: &[Statement]) -> Vec<Step> {
        let mut steps = Vec::new();
        for statement in statements.iter().rev() {
            match statement {
                &Statement::Define(var) => {
                    if let Some(&out) = self.registers.get(&var).filter(|_| !self.is_place(var)) {
                        steps.push(self.operation(var, out));
                        self.release([var]);
                    }
                }
                Statement::Load(load) => {
                    let values = self.read_all(load.values.iter().copied());
                    steps.push(memory::load(self.access(load), &values));
                    self.release(load.values.iter().copied());
                }
                Statement::Store(store) => {
                    let reals = before_canonical(self.program, store);
                    let ty = reals.as_ref().map(|reals| self.program.type_of(reals[0]));
                    let values = self.read_all(reals.unwrap_or_else(|| store.values.clone()));
                    steps.push(memory::store(self.access(store), &values, ty));
                }
                Statement::Block(block) => {
                    let state = self.read_all(block.carried.iter().map(|carried| carried.var));
                    steps.push(match block.control {
                        Control::If(mask) => self.branch(block, mask, &state),
                        Control::Loop { counter, count, .. } => {
                            self.repeat(block, [counter, count], &state)
                        }
                    });
                    for (carried, &register) in block.carried.iter().zip(&state) {
                        steps.push(arithmetic::copy(register, self.read(carried.initial)));
                    }
                    self.release(block.carried.iter().map(|carried| carried.var));
                }
                _ => panic!("a CPU cannot run {statement:?}"),
            }
        }
        steps.reverse();
        steps
    }

    fn operation(&mut self, var: Var, out: Register) -> Step {
        let (program, ty) = (self.program, self.program.type_of(var));
        match program.op(var) {
            Op::Literal(bits) => {
                let bits = if ty == Type::Mask { bits.wrapping_neg() } else { bits };
                arithmetic::uniform(out, move |_| bits)
            }
            Op::Parameter(number) => {
                let position =
                    self.parameters.iter().position(|p| *p == program.parameters[number]);
                let position = position.expect("no pass adds a parameter");
                arithmetic::uniform(out, move |frame| frame.arguments[position])
            }
            Op::Constants(number) => {
                let table = program.constants[number].clone();
                arithmetic::uniform(out, move |_| table.as_ptr().expose_provenance() as u64)
            }
            Op::Row => arithmetic::uniform(out, |frame| frame.row.into()),
            Op::Columns => arithmetic::uniform(out, |frame| frame.columns.into()),
            Op::Column => arithmetic::ascending(out, |frame| frame.column),
            Op::Element => arithmetic::ascending(out, |frame| frame.element()),
            Op::Unary(op, a) => arithmetic::unary(op, [ty, program.type_of(a)], out, self.read(a)),
            Op::Binary(op, a, b) => {
                arithmetic::binary(op, program.type_of(a), out, [a, b].map(|var| self.read(var)))
            }
            Op::Fma(a, b, c) => arithmetic::fma(out, [a, b, c].map(|var| self.read(var))),
            Op::Select { mask, yes, no } => {
                arithmetic::select(out, [mask, yes, no].map(|var| self.read(var)))
            }
            Op::Advance { address, records, size } => {
                arithmetic::advance(out, [address, records].map(|var| self.read(var)), size)
            }
            op @ (Op::Shared | Op::Counter { .. } | Op::Result) => {
                panic!("a CPU cannot run {op:?}")
            }
        }
    }

    /// A transfer takes the last step to its address itself, which then needs no register.
    fn access(&mut self, &Transfer { address, offset, .. }: &Transfer) -> Access {
        let Op::Advance { address: base, records, size } = self.program.op(address) else {
            return Access { base: self.read(address), index: Index::Zero, size: 0, offset };
        };
        let index = match (self.packed, self.program.stream(address), self.program.along(address)) {
            (false, Some(_), _) => Index::Element,
            (false, _, Some(Along { shift, last })) => {
                Index::Along { shift: shift.map(|shift| self.read(shift)), last: self.read(last) }
            }
            _ => Index::In(self.read(records)),
        };
        Access { base: self.read(base), index, size, offset }
    }

    /// The values from outside that a block's body reads, with registers that last throughout it.
    fn capture(&mut self, block: &Block) -> Vec<(Var, Register)> {
        let program = self.program;
        let reads = |statement| {
            let mut reads = program.reads(statement);
            if let Statement::Load(transfer) | Statement::Store(transfer) = statement
                && let Op::Advance { address, records, .. } = program.op(transfer.address)
            {
                reads.retain(|&var| var != transfer.address);
                let along = program.along(transfer.address).into_iter();
                reads.extend(
                    along.flat_map(|Along { shift, last }| shift.into_iter().chain([last])),
                );
                reads.extend([address, records]);
            }
            if let Statement::Store(store) = statement {
                reads.extend(before_canonical(program, store).unwrap_or_default());
            }
            reads
        };
        let read = walk(&block.body).flat_map(reads).chain(block.carried.iter().map(|c| c.next));
        let outside = |&var: &Var| var < block.first || self.is_place(var);
        let captured: FxHashSet<_> = read.map(|var| self.origin(var)).filter(outside).collect();
        captured.into_iter().map(|var| (var, self.read(var))).collect()
    }

    /// Compiles `body` with other registers, for their packed lanes, in place of the varying ones of
    /// `outside`. It gives those that the body reads.
    fn with_packed<R>(
        &mut self,
        mut outside: Vec<(Var, Register)>,
        body: impl FnOnce(&mut Self) -> R,
    ) -> (Vec<Packed>, R) {
        outside.retain(|(var, outer)| !outer.uniform && self.registers.remove(var).is_some());
        let was_packed = std::mem::replace(&mut self.packed, true);
        let compiled = body(self);
        self.packed = was_packed;
        let restore =
            |(var, outer)| Some(Packed { outer, inner: self.registers.insert(var, outer)? });
        let packed: Vec<_> = outside.into_iter().filter_map(restore).collect();
        self.free.extend(packed.iter().map(|packed| packed.inner));
        (packed, compiled)
    }

    fn branch(&mut self, block: &Block, mask: Var, state: &[Register]) -> Step {
        let (mask, captured) = (self.read(mask), self.capture(block));
        let (inputs, (next, body)) = self.with_packed(captured, |this| {
            let next = this.read_all(block.carried.iter().map(|carried| carried.next));
            (next, this.statements(&block.body))
        });
        let results = state.iter().zip(next).map(|(&outer, inner)| Packed { outer, inner });
        control::branch(mask, inputs, body, results.collect())
    }

    fn repeat(&mut self, block: &Block, [counter, count]: [Var; 2], state: &[Register]) -> Step {
        let range = [counter, count].map(|var| self.read(var));
        assert!(range[1].uniform, "a loop's count is uniform");
        let captured = self.capture(block);
        let step = if block.breaks().next().is_none() {
            control::repeat(range, self.ending(block, &block.body))
        } else {
            let carried =
                block.carried.iter().map(|carried| carried.var).zip(state.iter().copied());
            let (inputs, (state, (parts, rest))) = self.with_packed(captured, |this| {
                this.with_packed(carried.collect(), |this| this.parts(block))
            });
            control::repeat_with_breaks(range, [inputs, state], parts, rest)
        };
        self.release([counter]);
        step
    }

    /// A loop's body up to each of its breaks, and after the last.
    fn parts(&mut self, block: &Block) -> (Vec<Part>, Vec<Step>) {
        let captured: FxHashMap<_, _> = self.capture(block).into_iter().collect();
        let mut pieces = block.body.rsplit(|statement| matches!(statement, Statement::Break(_)));
        let rest = self.ending(block, pieces.next().expect("a split has a piece"));
        let mut parts = Vec::new();
        for (piece, mask) in pieces.zip(block.breaks().collect::<Vec<_>>().into_iter().rev()) {
            let is_own =
                |var| captured.contains_key(&var) || var >= block.first && !self.is_place(var);
            let live = self.registers.iter().filter(|&(&var, own)| !own.uniform && is_own(var));
            let (live, mask) = (live.map(|(_, &register)| register).collect(), self.read(mask));
            parts.push(Part { steps: self.statements(piece), mask, live });
        }
        parts.reverse();
        (parts, rest)
    }

    /// The last `statements` of a loop's body, and the steps that give it its next state.
    fn ending(&mut self, block: &Block, statements: &[Statement]) -> Vec<Step> {
        let state = self.read_all(block.carried.iter().map(|carried| carried.var));
        let mut next = self.read_all(block.carried.iter().map(|carried| carried.next));
        let (mut steps, mut spare) = (Vec::new(), Vec::new());
        // A step may hand its state back in another order.
        for (next, own) in next.iter_mut().zip(&state) {
            if next != own && state.contains(next) {
                let copy = self.allocate(next.width, false);
                steps.push(arithmetic::copy(copy, std::mem::replace(next, copy)));
                spare.push(copy);
            }
        }
        self.free.extend(spare);
        let changed = state.into_iter().zip(next).filter(|(own, next)| own != next);
        steps.extend(changed.map(|(own, next)| arithmetic::copy(own, next)));
        self.statements(statements).into_iter().chain(steps).collect()
    }
}
