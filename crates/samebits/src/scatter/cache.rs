//! Sums that a GPU's block keeps in shared memory, for the digits that it meets first.
//!
//! Threads that add to one word of global memory wait for one another. A digit that many terms go to is
//! likely to be met early, and then costs each block one such addition.

use crate::trace::{Block, Pointer, Tracer};
use samebits_ir::Atomic;

type U32 = crate::U32<Tracer>;
type I32 = crate::I32<Tracer>;
type I64 = crate::I64<Tracer>;
type Mask = crate::Mask<Tracer>;

const ENTRIES: usize = 2048;
/// A block adds at most this many pieces to one digit. Each is kept as two halves, whose sums then fit
/// the 32 bits that shared memory adds quickly.
pub const MOST_PIECES: usize = 1 << 14;

pub struct Cache {
    /// One more than the number of the word that an entry stands for, or zero.
    names: Pointer<U32>,
    halves: [Pointer<I32>; 2],
}

impl Cache {
    pub fn new(block: &Block) -> Self {
        let cache =
            Self { names: block.shared(ENTRIES), halves: [(); 2].map(|()| block.shared(ENTRIES)) };
        each_entry(block, |entry| {
            cache.names.at(entry).store(0.into());
            cache.halves.iter().for_each(|half| half.at(entry).store(0.into()));
        });
        block.barrier();
        cache
    }

    /// Adds `piece` for the word of this number, unless another has its entry. Tells whether it did.
    /// Three neighbouring planes of up to a third of the entries never collide.
    pub fn add(&self, block: &Block, word: U32, [plane, cell]: [U32; 2], piece: I64) -> Mask {
        let entry = (cell + plane * (ENTRIES / 3) as u32) % ENTRIES as u32;
        let has_entry = self.names.at(entry).claim(word + 1);
        block.when(has_entry, || {
            for (half, part) in self.halves.iter().zip([piece & 0xffff, piece >> 16]) {
                half.at(entry).atomic(Atomic::Add, part.cast());
            }
        });
        has_entry
    }

    /// Gives each sum that is not zero to `add`, with the number of its word.
    pub fn empty(self, block: &Block, add: impl FnOnce(U32, I64)) {
        block.barrier();
        each_entry(block, |entry| {
            let [low, high] = self.halves.map(|half| half.at(entry).load().cast::<i64>());
            let sum = (high << 16) + low;
            block.when(sum.ne(0), || add(self.names.at(entry).load() - 1, sum));
        });
    }
}

fn each_entry(block: &Block, body: impl FnOnce(U32)) {
    let threads = block.threads() as u32;
    block.for_each((ENTRIES as u32 / threads).into(), |round| {
        body(round * threads + block.thread())
    });
}
