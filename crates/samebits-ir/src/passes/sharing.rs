//! Whether and how a launch uses the shared memory of a GPU's blocks.

use super::coalesce::{self, Group};
use super::stage::{self, StagedLoop, Staging};
use crate::MAX_THREADS;
use crate::program::Program;

/// Fewer threads than this gain nothing by sharing.
const FEWEST_THREADS: usize = 64;

/// How a launch whose rows are whole blocks uses their shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sharing {
    pub(super) group: Group,
    pub(super) staging: Option<Staging>,
}

impl Sharing {
    /// The threads that each block must have.
    pub fn threads(self) -> usize {
        self.group.threads
    }
}

/// What a simplified program could do with shared memory, in a form that is quick to ask at each launch.
pub struct SharingNeeds {
    bytes_per_thread: usize,
    loops: Vec<StagedLoop>,
    coalesces: bool,
}

impl SharingNeeds {
    /// `room` is the most bytes that a block of [`MAX_THREADS`] should share.
    pub fn of(program: &Program, room: usize) -> Self {
        let bytes_per_thread = room / MAX_THREADS;
        let group = Group { threads: 1, room: bytes_per_thread };
        let coalesces = !coalesce::outputs(program, group).is_empty();
        Self { bytes_per_thread, loops: stage::loops(program), coalesces }
    }

    /// The sharing for a launch with rows of `columns`, if it can have one and has use for it.
    /// `count` gives the launch's count in one of its slots.
    pub fn choose(&self, columns: usize, count: impl Fn(usize) -> u32) -> Option<Sharing> {
        // Every thread of a block has to reach the barriers.
        let threads = columns.min(MAX_THREADS);
        if threads < FEWEST_THREADS
            || !threads.is_power_of_two()
            || !columns.is_multiple_of(threads)
        {
            return None;
        }
        let room = self.bytes_per_thread * threads;
        let slot_bytes = self.loops.iter().map(|staged| staged.slot_bytes(&count)).max();
        let staging = slot_bytes.and_then(|bytes| Staging::fitting(threads, room, bytes));
        (staging.is_some() || self.coalesces)
            .then_some(Sharing { group: Group { threads, room }, staging })
    }
}
