//! Takes several steps of a loop at a time, so that a GPU can load for one while it computes another.

use super::rewrite::Rewriter;
use crate::op::Binary::{Add, Div, Mul};
use crate::program::{Control, Statement};

pub fn unroll(to: &mut Rewriter<'_>, statement: &Statement) -> bool {
    let Statement::Block(block) = statement else { return false };
    let Control::Loop { counter, count, unroll: unroll @ 2.. } = block.control else {
        return false;
    };
    if block.breaks().next().is_some() {
        return false;
    }
    let (count, unroll, initial) = (to.get(count), unroll as usize, to.initial_state(block));
    let step = |to: &mut Rewriter<'_>, number, state: Vec<_>| {
        to.set(counter, number);
        to.set_state(block, &state);
        to.finish_body(block, &block.body)
    };
    let rounds = to.word(count, Div, unroll);
    let state = to.repeat(rounds, &initial, |to, round, state| {
        let first = to.word(round, Mul, unroll);
        (0..unroll).fold(state, |state, k| {
            let number = to.word(first, Add, k);
            step(to, number, state)
        })
    });
    let (done, rest) = (to.word(rounds, Mul, unroll), to.remainder(count, unroll));
    let state = to.repeat(rest, &state, |to, k, state| {
        let number = to.word(done, Add, k);
        step(to, number, state)
    });
    to.set_state(block, &state);
    true
}
