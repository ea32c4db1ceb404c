//! Which lanes of the running vector count.
//!
//! A vector computes all its lanes: the spare ones after a row's end, those that do not take a rare
//! branch, and those that have left a loop. A GPU runs none of them, so none may keep a `while` going.

use std::cell::Cell;

thread_local!(static LIVE: Cell<u32> = const { Cell::new(u32::MAX) });

/// Unlike the shorter ways to reach it, `try_with` is always inlined.
#[inline(always)]
fn set(live: u32) {
    let _ = LIVE.try_with(|lanes| lanes.set(live));
}

/// Lets a part of the live lanes count, until it is dropped.
pub struct LiveLanes {
    outer: u32,
}

impl LiveLanes {
    /// Starts a launch's vectors, of which the first `lanes` count.
    #[inline]
    pub fn first(lanes: usize) -> Self {
        let outer = Self::enter();
        set(!u32::MAX.unbounded_shl(lanes as u32));
        outer
    }

    #[inline(always)]
    pub fn enter() -> Self {
        Self { outer: LIVE.try_with(Cell::get).unwrap_or(u32::MAX) }
    }

    /// Keeps those of the outer lanes that have a bit in `mask`, and tells whether there are any.
    #[inline(always)]
    pub fn keep(&self, mask: u64) -> bool {
        let live = self.outer & mask as u32;
        set(live);
        live != 0
    }
}

impl Drop for LiveLanes {
    #[inline(always)]
    fn drop(&mut self) {
        set(self.outer);
    }
}
