//! The program that adds up the parts of a product that was divided along its terms.

use super::problem::Number;
use crate::Float;
use crate::matmul::order::RUNS;
use crate::trace::Block;

pub const THREADS: usize = 128;
/// The parts that one thread adds.
pub const GROUP: usize = RUNS;

/// What the parts are.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Parts {
    /// They are added one after another.
    Runs,
    /// Or whole subtrees of them. They are added in pairs.
    Sections,
}

/// The slots are `[part][real]`, the groups' sums in the same form, the number of reals, the number of
/// parts, and the place of the first sum.
pub fn program<T: Float>(block: &Block, kind: Parts) {
    let [reals, parts, first] = [2, 3, 4].map(|slot| block.count(slot));
    let thread = block.number() * block.threads() as u32 + block.thread();
    let (part, real) = (thread / reals * GROUP as u32, thread % reals);
    block.when(part.lt(parts), || {
        let zero = Number::<T>::from(0.0);
        let load = |number: u32| {
            let place = block.array(0).at((part + number) * reals + real);
            place.load_if((part + number).lt(parts), zero)
        };
        let mut nodes: Vec<_> = (0..GROUP as u32).map(load).collect();
        while kind == Parts::Sections && nodes.len() > 1 {
            nodes = nodes.chunks(2).map(|pair| pair[0] + pair[1]).collect();
        }
        block
            .array(1)
            .at(first + thread)
            .store(nodes.into_iter().fold(zero, |sum, node| sum + node));
    });
}
