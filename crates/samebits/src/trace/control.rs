//! Traces loops and branches, whose state is a list of variables.

use super::tape::{self, build};
use samebits_ir::{Op, Unary, Var};

/// Takes the state and the counter, and gives the next state.
type Step<'a> = &'a dyn Fn(Vec<Var>, Var) -> Vec<Var>;

#[inline(never)]
pub fn repeat(count: Var, unroll: u32, initial: &[Var], step: Step<'_>) -> Vec<Var> {
    let results = record_loop(count, unroll, initial, step);
    // A second loop, which is dead code, shows whether a step leaves the next a value in a `Cell`.
    // The loops within it skip theirs, so that the work does not double with each level.
    if !tape::with(|tape| std::mem::replace(&mut tape.rehearsing, true)) {
        record_loop(count, unroll, initial, step);
        tape::with(|tape| tape.rehearsing = false);
    }
    results
}

fn record_loop(count: Var, unroll: u32, initial: &[Var], step: Step<'_>) -> Vec<Var> {
    let (counter, state) = build(|builder| builder.open_loop(count, unroll, initial));
    // The step gets copies, which cannot be used after the loop.
    let copy = |var| build(|to| to.define(to.type_of(var), Op::Unary(Unary::Copy, var)));
    let next = step(state.into_iter().map(copy).collect(), counter);
    build(|builder| builder.close(&next))
}

#[inline(never)]
pub fn branch(mask: Var, usual: &[Var], unusual: &dyn Fn() -> Vec<Var>) -> Vec<Var> {
    build(|builder| builder.open_if(mask, usual));
    let results = unusual();
    build(|builder| builder.close(&results))
}
