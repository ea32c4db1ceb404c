//! Writes a program one statement at a time.

use crate::op::{Memory, Op, Type, Var};
use crate::program::{
    Block, BlockSize, Carried, Control, Parameter, Program, Statement, Transfer, Variable, View,
    Window,
};

/// Records statements as they are given, notes which values are uniform, and checks that none is
/// used outside its block. Operands must have the types that their operation takes.
#[derive(Default)]
pub struct Builder {
    pub(crate) program: Program,
    /// The unfinished blocks, outermost first.
    open: Vec<Block>,
    in_scope: Vec<bool>,
    escaped: bool,
    /// The first variable after the latest barrier.
    pub(crate) after_barrier: Var,
}

impl Builder {
    /// An empty program of this name.
    pub fn new(name: &str) -> Self {
        Self { program: Program { name: name.into(), ..Program::default() }, ..Self::default() }
    }

    /// The program, or `None` if a value was used outside the block that computed it.
    pub fn finish(self) -> Option<Program> {
        assert!(self.open.is_empty(), "a block is still open");
        (!self.escaped).then_some(self.program)
    }

    /// The type of a variable.
    pub fn type_of(&self, var: Var) -> Type {
        self.program.type_of(var)
    }

    /// Whether a variable is known to be the same in all elements of a row.
    pub fn is_uniform(&self, var: Var) -> bool {
        self.program.is_uniform(var)
    }

    /// A new variable that `op` computes.
    pub fn define(&mut self, ty: Type, op: Op) -> Var {
        self.check(op.operands());
        let varies = matches!(op, Op::Column | Op::Element)
            || op.operands().any(|var| !self.program.is_uniform(var));
        let var = self.variable(ty, op, !varies);
        self.push(Statement::Define(var));
        var
    }

    /// The value of a parameter.
    pub fn parameter(&mut self, parameter: Parameter) -> Var {
        let op = self.parameter_op(parameter);
        self.define(parameter.ty, op)
    }

    /// The address of a constant table, which is a whole number of words.
    pub fn constants(&mut self, bytes: &[u8]) -> Var {
        let op = self.constants_op(bytes);
        self.define(Type::Address(Memory::Constant), op)
    }

    /// Loads 1, 2 or 4 consecutive scalars, which are aligned to their total size of up to 16 bytes.
    ///
    /// A record of 1 or 2 bytes, whose `address` is an [`Op::Advance`] of that size, is loaded as one
    /// zero-extended `W32`, and stored as its low bytes.
    pub fn load(&mut self, ty: Type, count: usize, address: Var, offset: usize) -> Vec<Var> {
        self.check([address]);
        let uniform = self.program.is_uniform(address);
        let values: Vec<_> = (0..count).map(|_| self.variable(ty, Op::Result, uniform)).collect();
        self.push(Statement::Load(Transfer { values: values.clone(), address, offset }));
        values
    }

    /// Stores scalars as [`load`](Self::load) reads them. An element stores after all its loads from
    /// that array.
    pub fn store(&mut self, values: &[Var], address: Var, offset: usize) {
        self.check(values.iter().copied().chain([address]));
        self.push(Statement::Store(Transfer { values: values.into(), address, offset }));
    }

    /// Opens a branch for the elements where `mask` is set. The others keep `otherwise` as its results.
    pub fn open_if(&mut self, mask: Var, otherwise: &[Var]) {
        self.check([mask]);
        self.open(self.next_var(), Control::If(mask), otherwise);
    }

    /// Opens a loop of `count` steps, which is uniform, and gives its counter and its state. A GPU
    /// takes `unroll` steps at a time.
    pub fn open_loop(&mut self, count: Var, unroll: u32, initial: &[Var]) -> (Var, Vec<Var>) {
        self.check([count]);
        let counter = self.variable(Type::W32, Op::Counter { count }, true);
        (counter, self.open(counter, Control::Loop { counter, count, unroll }, initial))
    }

    /// Closes the innermost block with a branch's results or a loop's next state, and gives the
    /// values that it leaves.
    pub fn close(&mut self, next: &[Var]) -> Vec<Var> {
        self.check(next.iter().copied());
        let mut block = self.open.pop().expect("a block is open");
        assert_eq!(block.carried.len(), next.len(), "a block keeps the size of its state");
        self.in_scope[block.first.index()..].fill(false);
        for (carried, &next) in block.carried.iter_mut().zip(next) {
            carried.next = next;
            self.in_scope[carried.var.index()] = true;
        }
        let results = block.carried.iter().map(|carried| carried.var).collect();
        self.push(Statement::Block(block));
        results
    }

    /// Ends the innermost block, which is a loop, in the elements where `mask` is set. They keep the
    /// state with which they began the step.
    pub fn break_if(&mut self, mask: Var) {
        let control = self.open.last().map(|block| block.control);
        assert!(matches!(control, Some(Control::Loop { .. })), "only a loop can be left");
        self.check([mask]);
        self.push(Statement::Break(mask));
    }

    /// Names the windows of a loop's step, and gives the view through which to read each.
    pub fn windows(&mut self, windows: &[Window]) -> Vec<View> {
        let view = |window: &Window| {
            self.check(window.source.vars().into_iter().chain([window.most]));
            let [address, last, len] = (window.source.vars()).map(|var| {
                self.variable(self.type_of(var), Op::Result, self.program.is_uniform(var))
            });
            View { address, last, len }
        };
        let views: Vec<_> = windows.iter().map(view).collect();
        self.push(Statement::Windows(windows.iter().copied().zip(views.clone()).collect()));
        views
    }

    /// Makes this a program for a GPU's blocks.
    pub fn set_block(&mut self, size: BlockSize) {
        self.program.block_size = Some(size);
    }

    /// Adds `bytes` to a block's shared memory, and gives their offset, which is a multiple of 16.
    pub fn reserve_shared(&mut self, bytes: usize) -> usize {
        let offset = self.program.shared_bytes.next_multiple_of(16);
        self.program.shared_bytes = offset + bytes;
        offset
    }

    /// Waits for all threads of a GPU's block, and for their reads and writes. All must reach it.
    pub fn barrier(&mut self) {
        self.after_barrier = self.next_var();
        self.push(Statement::Barrier);
    }

    pub(crate) fn parameter_op(&mut self, parameter: Parameter) -> Op {
        Op::Parameter(position_or_push(&mut self.program.parameters, parameter))
    }

    pub(crate) fn constants_op(&mut self, bytes: &[u8]) -> Op {
        Op::Constants(position_or_push(&mut self.program.constants, bytes.into()))
    }

    pub(crate) fn is_in_scope(&self, var: Var) -> bool {
        self.in_scope.get(var.index()) == Some(&true)
    }

    /// The first variable of the innermost open branch, or else of the program.
    pub(crate) fn start_of_branch(&self) -> Var {
        let branch = self.open.iter().rfind(|block| matches!(block.control, Control::If(_)));
        branch.map_or(Var(0), |block| block.first)
    }

    fn open(&mut self, first: Var, control: Control, initial: &[Var]) -> Vec<Var> {
        self.check(initial.iter().copied());
        let carry = |&initial: &Var| {
            let var = self.variable(self.type_of(initial), Op::Result, false);
            Carried { var, initial, next: var }
        };
        let carried: Vec<_> = initial.iter().map(carry).collect();
        let state = carried.iter().map(|carried| carried.var).collect();
        self.open.push(Block { control, carried, body: Vec::new(), first });
        state
    }

    fn next_var(&self) -> Var {
        Var(self.in_scope.len() as u32)
    }

    pub(crate) fn variable(&mut self, ty: Type, op: Op, uniform: bool) -> Var {
        let var = self.next_var();
        self.program.variables.push(Variable { ty, op, uniform });
        self.in_scope.push(true);
        var
    }

    pub(crate) fn check(&mut self, read: impl IntoIterator<Item = Var>) {
        self.escaped |= read.into_iter().any(|var| !self.is_in_scope(var));
    }

    pub(crate) fn push(&mut self, statement: Statement) {
        self.open
            .last_mut()
            .map_or(&mut self.program.body, |block| &mut block.body)
            .push(statement);
    }
}

fn position_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
