//! Groups of passes that share one trip through memory. The grouping changes no bit.

use super::arithmetic::Direction;
use super::recipe::{Pass, Recipe};
use crate::Axis;
use std::ops::Range;

/// The lines of an array, and what is to be done to them.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub recipe: &'a Recipe,
    pub direction: Direction,
    /// The input's, which is not empty. Its lines are cut or padded with zeros to the recipe's length.
    pub axis: Axis,
    /// The factor on each result.
    pub scale: f64,
    /// The bytes in a real number.
    pub word: usize,
    /// Whether the output replaces the input. Both are then complex, and of one length.
    pub in_place: bool,
}

impl Job<'_> {
    /// The elements in a line of the input and of the output.
    pub fn lens(&self) -> [usize; 2] {
        [self.axis.len, self.recipe.packings[1].elements(self.recipe.len)]
    }

    /// The bytes in an element of the input, and of the output.
    pub fn sizes(&self) -> [usize; 2] {
        self.recipe
            .packings
            .map(|packing| if packing.is_real() { self.word } else { 2 * self.word })
    }

    /// The bytes in the input, and in the output.
    pub fn bytes(&self) -> [usize; 2] {
        [0, 1].map(|side| self.axis.lines() * self.lens()[side] * self.sizes()[side])
    }

    /// Whether the input's lines are too short.
    pub fn pads(&self) -> bool {
        self.axis.len < self.recipe.packings[0].elements(self.recipe.len)
    }
}

/// Consecutive passes, which read a line as `x[points][left][done]` and write it as
/// `y[left][points][done]`. Each of its `left * done` *columns* is computed apart from the others.
#[derive(Clone, Hash)]
pub struct Stage {
    pub passes: Range<usize>,
    pub points: usize,
    pub left: usize,
    pub done: usize,
}

impl Stage {
    pub fn new(all: &[Pass], passes: Range<usize>) -> Self {
        let product = |passes: &[Pass]| passes.iter().map(|pass| pass.radix).product();
        let (done, points) = (product(&all[..passes.start]), product(&all[passes.clone()]));
        Self { left: all[passes.end - 1].left, passes, points, done }
    }
}

/// The stages of least total `cost`. A stage without one is impossible; no single pass may be.
pub fn partition(passes: &[Pass], cost: &dyn Fn(&Stage) -> Option<f64>) -> Vec<Stage> {
    // For each number of passes, their least cost and where their last stage starts.
    let mut best = vec![(0.0, 0)];
    for end in 1..=passes.len() {
        let total =
            |start: usize| Some((best[start].0 + cost(&Stage::new(passes, start..end))?, start));
        let least = (0..end).filter_map(total).min_by(|a, b| a.0.total_cmp(&b.0));
        best.push(least.expect("a single pass is a stage"));
    }
    let (mut stages, mut end) = (Vec::new(), passes.len());
    while end > 0 {
        stages.insert(0, Stage::new(passes, best[end].1..end));
        end = best[end].1;
    }
    stages
}
