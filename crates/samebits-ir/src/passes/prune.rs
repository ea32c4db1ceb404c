//! Finds the values that some store depends on. The rest is dead code.

use crate::op::{Op, Var};
use crate::program::{Program, Statement, walk};
use rustc_hash::FxHashMap;

pub struct Liveness(Vec<bool>);

fn has_effect(statement: &Statement) -> bool {
    matches!(statement, Statement::Store(_) | Statement::Atomic(_) | Statement::Barrier)
}

impl Liveness {
    pub fn of(program: &Program) -> Self {
        // What the results of statements depend on. An operation names its own operands.
        let (mut inputs, mut pending) = (FxHashMap::default(), Vec::new());
        for statement in walk(&program.body) {
            match statement {
                Statement::Store(_) => pending.extend(program.reads(statement)),
                Statement::Atomic(update) => {
                    pending.extend(program.reads(statement));
                    inputs.extend(update.found.map(|var| (var, Vec::new())));
                }
                Statement::Load(load) => {
                    inputs.extend(load.values.iter().map(|&var| (var, vec![load.address])));
                }
                Statement::Windows(windows) => {
                    let views = windows.iter().flat_map(|(_, view)| view.vars());
                    inputs.extend(views.map(|var| (var, program.reads(statement))));
                }
                Statement::Block(block) => {
                    let control: Vec<_> = block.breaks().chain([block.condition()]).collect();
                    for each in &block.carried {
                        inputs
                            .insert(each.var, [&control[..], &[each.initial, each.next]].concat());
                    }
                    if walk(&block.body).any(has_effect) {
                        pending.extend(control);
                    }
                }
                Statement::Define(_) | Statement::Break(_) | Statement::Barrier => {}
            }
        }
        let mut live = vec![false; program.variables.len()];
        while let Some(var) = pending.pop() {
            if !std::mem::replace(&mut live[var.index()], true) {
                match program.op(var) {
                    Op::Result => pending.extend(&inputs[&var]),
                    op => pending.extend(op.operands()),
                }
            }
        }
        Self(live)
    }

    pub fn has(&self, var: Var) -> bool {
        self.0[var.index()]
    }

    /// Whether to keep a statement, given that the block around it is kept.
    pub fn needs(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Define(var) => self.has(*var),
            Statement::Load(load) => load.values.iter().any(|&var| self.has(var)),
            Statement::Windows(windows) => {
                windows.iter().flat_map(|(_, view)| view.vars()).any(|var| self.has(var))
            }
            Statement::Block(block) => {
                block.carried.iter().any(|each| self.has(each.var))
                    || walk(&block.body).any(has_effect)
            }
            Statement::Store(_)
            | Statement::Atomic(_)
            | Statement::Break(_)
            | Statement::Barrier => true,
        }
    }
}
