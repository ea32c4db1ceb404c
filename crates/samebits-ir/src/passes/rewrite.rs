//! Copies a program's live statements, with constants folded and common subexpressions shared.

use super::fold::fold;
use super::prune::Liveness;
use crate::builder::Builder;
use crate::op::{Binary, Memory, Op, Type, Unary, Var};
use crate::program::{Block, Carried, Control, Program, Statement, View, Window};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Writes something else in a statement's place and returns true, or leaves it to be copied.
pub type Rule<'a> = &'a dyn Fn(&mut Rewriter<'_>, &Statement) -> bool;

/// Where a value stands in for a later one that repeats it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    Everywhere,
    /// A varying value is computed afresh in a branch, so that it takes no register on the way there.
    Nearby,
}

pub fn rewrite(source: &Program, reuse: Reuse, rule: Rule<'_>) -> Program {
    let mut builder = Builder::new(&source.name);
    builder.program.shared_bytes = source.shared_bytes;
    builder.program.block_size = source.block_size;
    copy_into(builder, source, reuse, rule)
        .finish()
        .expect("a pass keeps values within their blocks")
}

/// Copies `source` to the end of what `builder` has written.
pub fn append(builder: &mut Builder, source: &Program, rule: Rule<'_>) {
    *builder = copy_into(std::mem::take(builder), source, Reuse::Nearby, rule);
}

fn copy_into(builder: Builder, source: &Program, reuse: Reuse, rule: Rule<'_>) -> Builder {
    let mut rewriter = Rewriter {
        source,
        builder,
        reuse,
        rule,
        live: Liveness::of(source),
        renamed: vec![None; source.variables.len()],
        computed: FxHashMap::with_capacity_and_hasher(source.variables.len(), FxBuildHasher),
    };
    rewriter.statements(&source.body);
    rewriter.builder
}

pub struct Rewriter<'a> {
    pub source: &'a Program,
    pub builder: Builder,
    reuse: Reuse,
    rule: Rule<'a>,
    live: Liveness,
    /// The new variable that stands for each of the source's.
    renamed: Vec<Option<Var>>,
    computed: FxHashMap<(Type, Op), Var>,
}

/// A `W32` variable, or a number.
pub trait Word {
    fn var(self, to: &mut Rewriter<'_>) -> Var;
}

impl Word for Var {
    fn var(self, _: &mut Rewriter<'_>) -> Var {
        self
    }
}

impl Word for usize {
    fn var(self, to: &mut Rewriter<'_>) -> Var {
        to.define(Type::W32, Op::Literal((self as u32).into()))
    }
}

impl Rewriter<'_> {
    /// The new variable that stands for one of the source's.
    pub fn get(&self, old: Var) -> Var {
        self.renamed[old.index()].expect("what is read is live, and so has been copied")
    }

    pub fn get_all(&self, old: &[Var]) -> Vec<Var> {
        old.iter().map(|&var| self.get(var)).collect()
    }

    pub fn set(&mut self, old: Var, new: Var) {
        self.renamed[old.index()] = Some(new);
    }

    pub fn set_all(&mut self, old: impl IntoIterator<Item = Var>, new: &[Var]) {
        old.into_iter().zip(new).for_each(|(old, &new)| self.set(old, new));
    }

    pub fn is_live(&self, old: Var) -> bool {
        self.live.has(old)
    }

    /// A variable that holds `op`, which is new only if no simpler or earlier one does.
    pub fn define(&mut self, ty: Type, op: Op) -> Var {
        let op = match fold(&self.builder.program, ty, op) {
            Op::Unary(Unary::Copy, same) => return same,
            // NVIDIA's assembler would divide, in a dozen instructions.
            Op::Binary(Binary::Div, a, b) if !ty.is_float() => {
                match self.builder.program.literal(b) {
                    Some(divisor) if divisor.is_power_of_two() => {
                        Op::Binary(Binary::Shr, a, (divisor.ilog2() as usize).var(self))
                    }
                    _ => op,
                }
            }
            simpler => simpler,
        };
        let earlier = self.computed.get(&(ty, op)).copied();
        earlier.filter(|&var| self.can_reuse(var)).unwrap_or_else(|| {
            let var = self.builder.define(ty, op);
            self.computed.insert((ty, op), var);
            var
        })
    }

    fn can_reuse(&self, var: Var) -> bool {
        let is_cheap = self.reuse == Reuse::Everywhere || self.builder.program.is_uniform(var);
        let is_near = is_cheap || var >= self.builder.start_of_branch();
        // NVIDIA's assembler keeps a value out of its uniform registers if the copying before a barrier
        // used it too, which slows the loop that follows.
        self.builder.is_in_scope(var) && is_near && var >= self.builder.after_barrier
    }

    /// Arithmetic on `W32`, or a comparison.
    pub fn word(&mut self, a: impl Word, op: Binary, b: impl Word) -> Var {
        let ty = if matches!(op, Binary::Eq | Binary::Lt) { Type::Mask } else { Type::W32 };
        let op = Op::Binary(op, a.var(self), b.var(self));
        self.define(ty, op)
    }

    pub fn remainder(&mut self, a: Var, divisor: usize) -> Var {
        let quotient = self.word(a, Binary::Div, divisor);
        let whole = self.word(quotient, Binary::Mul, divisor);
        self.word(a, Binary::Sub, whole)
    }

    pub fn advance(&mut self, address: Var, records: impl Word, size: usize) -> Var {
        let records = records.var(self);
        self.define(self.builder.type_of(address), Op::Advance { address, records, size })
    }

    /// The address of record `number` in shared memory.
    pub fn shared(&mut self, number: Var, size: usize) -> Var {
        let start = self.define(Type::Address(Memory::Shared), Op::Shared);
        self.advance(start, number, size)
    }

    pub fn reserve_shared(&mut self, bytes: usize) {
        let reserved = &mut self.builder.program.shared_bytes;
        *reserved = bytes.max(*reserved);
    }

    /// The thread's number in its block, in a launch whose rows are whole blocks.
    pub fn thread(&mut self, threads: usize) -> Var {
        let column = self.define(Type::W32, Op::Column);
        self.word(column, Binary::And, threads - 1)
    }

    /// Writes a loop whose `step` takes the counter and the state, and gives the next state.
    pub fn repeat(
        &mut self,
        count: Var,
        initial: &[Var],
        step: impl FnOnce(&mut Self, Var, Vec<Var>) -> Vec<Var>,
    ) -> Vec<Var> {
        let (counter, state) = self.builder.open_loop(count, 1, initial);
        let next = step(self, counter, state);
        self.builder.close(&next)
    }

    /// Writes a branch without results.
    pub fn when(&mut self, mask: Var, body: impl FnOnce(&mut Self)) {
        self.builder.open_if(mask, &[]);
        body(self);
        self.builder.close(&[]);
    }

    /// One part of each live value that a block of the source carries.
    fn carried(&self, block: &Block, part: fn(&Carried) -> Var) -> Vec<Var> {
        block.carried.iter().filter(|carried| self.is_live(carried.var)).map(part).collect()
    }

    pub fn initial_state(&self, block: &Block) -> Vec<Var> {
        self.get_all(&self.carried(block, |carried| carried.initial))
    }

    pub fn set_state(&mut self, block: &Block, state: &[Var]) {
        self.set_all(self.carried(block, |carried| carried.var), state);
    }

    /// Copies `body`, which is all or part of a block's, and gives the block's next state.
    pub fn finish_body(&mut self, block: &Block, body: &[Statement]) -> Vec<Var> {
        self.statements(body);
        self.get_all(&self.carried(block, |carried| carried.next))
    }

    pub fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if self.live.needs(statement) && !(self.rule)(self, statement) {
                self.copy(statement);
            }
        }
    }

    fn copy(&mut self, statement: &Statement) {
        let source = self.source;
        match statement {
            &Statement::Define(var) => {
                let op = match source.op(var).map_operands(|operand| self.get(operand)) {
                    Op::Parameter(number) => self.builder.parameter_op(source.parameters[number]),
                    Op::Constants(number) => self.builder.constants_op(&source.constants[number]),
                    op => op,
                };
                let new = match op {
                    // Staging moves an address to another memory.
                    Op::Advance { address, records, size } => self.advance(address, records, size),
                    _ => self.define(source.type_of(var), op),
                };
                self.set(var, new);
            }
            Statement::Load(load) => {
                let (ty, address) = (source.type_of(load.values[0]), self.get(load.address));
                let values = self.builder.load(ty, load.values.len(), address, load.offset);
                self.set_all(load.values.iter().copied(), &values);
            }
            Statement::Store(store) => {
                let (values, address) = (self.get_all(&store.values), self.get(store.address));
                self.builder.store(&values, address, store.offset);
            }
            Statement::Block(block) => self.copy_block(block),
            &Statement::Break(mask) => self.builder.break_if(self.get(mask)),
            Statement::Windows(windows) => {
                let new: Vec<_> = windows.iter().map(|&(window, _)| self.window(window)).collect();
                for ((_, old), new) in windows.iter().zip(self.builder.windows(&new)) {
                    self.set_all(old.vars(), &new.vars());
                }
            }
            Statement::Atomic(update) => {
                let (address, value) = (self.get(update.address), self.get(update.value));
                let found = self.builder.atomic(update.op, address, value);
                self.set_all(update.found, found.as_slice());
            }
            Statement::Barrier => self.builder.barrier(),
        }
    }

    fn copy_block(&mut self, block: &Block) {
        let (condition, initial) = (self.get(block.condition()), self.initial_state(block));
        match (block.control, self.builder.program.literal(condition)) {
            (_, Some(0)) => return self.set_state(block, &initial),
            (Control::If(_), _) => self.builder.open_if(condition, &initial),
            (Control::Loop { counter, unroll, .. }, _) => {
                let (new_counter, state) = self.builder.open_loop(condition, unroll, &initial);
                self.set(counter, new_counter);
                self.set_state(block, &state);
            }
        }
        let next = self.finish_body(block, &block.body);
        let results = self.builder.close(&next);
        self.set_state(block, &results);
    }

    /// One of the source's windows, in new variables.
    pub fn window(&self, Window { source, size, most }: Window) -> Window {
        let [address, last, len] = source.vars().map(|var| self.get(var));
        Window { source: View { address, last, len }, size, most: self.get(most) }
    }
}
