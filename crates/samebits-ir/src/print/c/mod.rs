//! The body of a C function, for the portable header.
//!
//! The program takes all its arguments by value and reads only constant tables. What it stores are
//! the function's results.

mod shared;
mod term;

pub use shared::Shared;
pub use term::Term;

use crate::op::{Binary, Op, Type, Var};
use crate::passes;
use crate::program::{Block, Carried, Control, Parameter, Part, Program, Statement, walk};
use std::collections::HashMap;
use term::{operation, type_name};

/// A branch of this many operations becomes a function. Its callers stay small enough to inline,
/// and those with the same branch share it.
const LARGE_BRANCH: usize = 16;
/// A longer expression gets a variable even if it is used once.
const LONG_EXPRESSION: usize = 64;

/// The lines of a body, and the terms of its results in order. `argument` names a scalar of an
/// argument, given the numbers of both.
pub fn print(
    program: &Program,
    argument: &dyn Fn(usize, usize) -> String,
    shared: &mut Shared,
) -> (String, Vec<Term>) {
    let program = &passes::for_c(program);
    let mut uses = vec![0; program.variables.len()];
    count_uses(program, &program.body, Var(0), &mut uses);
    let mut writer = Writer::new(Source { program, uses: &uses, argument }, shared);
    writer.statements(&program.body);
    (writer.lines, writer.results)
}

/// The table and the index of a lookup.
fn lookup(program: &Program, address: Var) -> (&[u8], Var) {
    if let Op::Advance { address, records, .. } = program.op(address)
        && let Op::Constants(number) = program.op(address)
    {
        return (&program.constants[number], records);
    }
    unreachable!("a C function reads only constant tables")
}

/// Whether a statement leaves no trace in C. Literals are written where they are used.
fn is_silent(program: &Program, statement: &Statement) -> bool {
    let &Statement::Define(var) = statement else { return false };
    program.literal(var).is_some() || matches!(program.type_of(var), Type::Address(_))
}

/// Counts a use twice if its text appears twice, or if it lies in a block that starts after it.
fn count_uses(program: &Program, statements: &[Statement], first: Var, uses: &mut [usize]) {
    for statement in statements.iter().filter(|statement| !is_silent(program, statement)) {
        let read = match statement {
            Statement::Load(load) => vec![lookup(program, load.address).1],
            Statement::Define(var) => match program.op(*var) {
                Op::Binary(Binary::Min | Binary::Max, a, b) => vec![a, b, a, b],
                op => op.operands().collect(),
            },
            Statement::Block(block) => {
                count_uses(program, &block.body, block.first, uses);
                for Carried { next, .. } in &block.carried {
                    uses[next.index()] += 1 + usize::from(*next < block.first);
                }
                block.carried.iter().map(|each| each.initial).chain([block.condition()]).collect()
            }
            _ => program.reads(statement),
        };
        read.into_iter().for_each(|var| uses[var.index()] += 1 + usize::from(var < first));
    }
}

#[derive(Clone, Copy)]
struct Source<'a> {
    program: &'a Program,
    uses: &'a [usize],
    argument: &'a dyn Fn(usize, usize) -> String,
}

/// Writes one C function. A value that is used once is written where it is used.
struct Writer<'a> {
    source: Source<'a>,
    shared: &'a mut Shared,
    terms: HashMap<Var, Term>,
    /// What an outlined branch reads from its caller.
    inputs: Vec<Var>,
    variables: usize,
    depth: usize,
    lines: String,
    results: Vec<Term>,
}

impl<'a> Writer<'a> {
    fn new(source: Source<'a>, shared: &'a mut Shared) -> Self {
        let (terms, inputs, lines, results) = Default::default();
        Self { source, shared, terms, inputs, variables: 0, depth: 1, lines, results }
    }

    fn line(&mut self, text: &str) {
        self.lines.extend(["  ".repeat(self.depth).as_str(), text, "\n"]);
    }

    fn term(&mut self, var: Var) -> Term {
        if let Some(bits) = self.source.program.literal(var) {
            return term::literal(self.source.program.type_of(var), bits);
        }
        let term = self.terms.entry(var).or_insert_with(|| {
            self.inputs.push(var);
            Term::tight(format!("a{}", self.inputs.len() - 1))
        });
        term.clone()
    }

    /// Gives a variable a new name, and returns its declaration.
    fn declare(&mut self, var: Var) -> String {
        let name = format!("v{}", self.variables);
        self.variables += 1;
        self.terms.insert(var, Term::tight(name.clone()));
        format!("{} {name}", type_name(self.source.program.type_of(var)))
    }

    fn initialize(&mut self, var: Var, value: &Term) {
        let line = format!("{} = {};", self.declare(var), value.text);
        self.line(&line);
    }

    fn define(&mut self, var: Var, value: Term) {
        if self.source.uses[var.index()] > 1 || value.text.len() > LONG_EXPRESSION {
            self.initialize(var, &value);
        } else {
            self.terms.insert(var, value);
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        let program = self.source.program;
        for statement in statements.iter().filter(|statement| !is_silent(program, statement)) {
            match statement {
                &Statement::Define(var) => {
                    let value = self.expression(program.type_of(var), program.op(var));
                    self.define(var, value);
                }
                Statement::Load(load) => {
                    let (var, (bytes, index)) = (load.values[0], lookup(program, load.address));
                    let table = self.shared.table(program.type_of(var), bytes);
                    let value = Term::call(&table, &[self.term(index)]);
                    self.define(var, value);
                }
                Statement::Store(store) => {
                    let values: Vec<_> = store.values.iter().map(|&var| self.term(var)).collect();
                    self.results.extend(values);
                }
                Statement::Block(block) => self.block(block),
                &Statement::Break(mask) => {
                    let line = format!("if ({}) break;", self.term(mask).text);
                    self.line(&line);
                }
                Statement::Windows(_) | Statement::Atomic(_) | Statement::Barrier => {
                    unreachable!("C shares no memory")
                }
            }
        }
    }

    fn block(&mut self, block: &Block) {
        let program = self.source.program;
        let mut state = Vec::new();
        for &Carried { var, initial, .. } in &block.carried {
            let initial = self.term(initial);
            self.initialize(var, &initial);
            state.push(self.term(var));
        }
        let condition = self.term(block.condition());
        let head = match block.control {
            Control::If(_) => format!("if (SB_UNLIKELY({})) {{", condition.text),
            Control::Loop { counter, .. } => {
                let (declaration, counter) = (self.declare(counter), self.term(counter));
                format!("for ({declaration} = 0; {counter} < {condition}; {counter}++) {{")
            }
        };
        self.line(&head);
        self.depth += 1;
        let size = walk(&block.body).filter(|statement| !is_silent(program, statement)).count();
        let next = match block.control {
            Control::If(_) if size >= LARGE_BRANCH => self.outline(block),
            Control::If(_) => self.body(block),
            Control::Loop { .. } => {
                // The body reads copies, since its terms may be written among the updates.
                for (carried, name) in block.carried.iter().zip(&state) {
                    self.initialize(carried.var, name);
                }
                self.body(block)
            }
        };
        for ((carried, name), next) in block.carried.iter().zip(state).zip(next) {
            self.line(&format!("{name} = {};", next.text));
            self.terms.insert(carried.var, name);
        }
        self.depth -= 1;
        self.line("}");
    }

    /// Writes a block's statements, and gives its next state.
    fn body(&mut self, block: &Block) -> Vec<Term> {
        self.statements(&block.body);
        block.carried.iter().map(|carried| self.term(carried.next)).collect()
    }

    /// As [`body`](Self::body), through a function of its own.
    fn outline(&mut self, block: &Block) -> Vec<Term> {
        let program = self.source.program;
        let mut branch = Writer::new(self.source, self.shared);
        let types = block.carried.iter().map(|carried| program.type_of(carried.var));
        let results: Vec<_> = types.zip(branch.body(block)).collect();
        let Writer { inputs, terms, lines, .. } = branch;
        let parameter = |var: &Var| format!("{} {}", type_name(program.type_of(*var)), terms[var]);
        let parameters: Vec<_> = inputs.iter().map(parameter).collect();
        let name = self.shared.branch(&parameters, &lines, &results);

        let arguments: Vec<_> = inputs.iter().map(|&var| self.term(var)).collect();
        // Its block holds nothing else, so this name hides no other.
        self.line(&format!("{name}_results rare = {};", Term::call(&name, &arguments)));
        (0..results.len()).map(|k| Term::tight(format!("rare.r{k}"))).collect()
    }

    fn expression(&mut self, ty: Type, op: Op) -> Term {
        let program = self.source.program;
        let value = match op {
            Op::Parameter(number) => {
                let Parameter { slot, part: Part::Field(byte), .. } = program.parameters[number]
                else {
                    unreachable!("a C function takes only values");
                };
                let name = Term::tight((self.source.argument)(slot, byte / ty.bytes()));
                if ty.is_float() { name } else { Term::tight(format!("(sb_u32){name}")) }
            }
            Op::Unary(op, a) => term::unary(op, ty, program.type_of(a), self.term(a)),
            Op::Binary(op, a, b) => {
                term::binary(op, program.type_of(a), self.term(a), self.term(b))
            }
            Op::Fma(a, b, c) => operation("fma", ty, &[a, b, c].map(|var| self.term(var))),
            Op::Select { mask, yes, no } => {
                term::select(self.term(mask), self.term(yes), self.term(no))
            }
            _ => unreachable!("{op:?} is no expression in C"),
        };
        if ty.is_float() && may_be_product(program, op) {
            return operation("keep", ty, &[value]);
        }
        value
    }
}

/// Whether a compiler may see a product in what is not written as one, and fuse it into a sum.
fn may_be_product(program: &Program, op: Op) -> bool {
    match op {
        Op::Parameter(_) => true,
        Op::Binary(Binary::Add, a, b) => a == b,
        Op::Binary(Binary::Div, _, divisor) => program.literal(divisor).is_some(),
        _ => false,
    }
}
