//! Phases of many turns.

use samebits::prelude::*;

/// Drops the whole turns, so that `f32` can hold the rest.
#[kernel(helper)]
pub fn part_turn<B: Backend>(turns: F64<B>) -> F32<B> {
    (turns - turns.round_ties_even()).to_f32()
}
