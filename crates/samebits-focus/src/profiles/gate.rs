//! Range gates: the part of each pulse's profile that is kept, and how a pixel finds its place in it.

use crate::geometry::phase::wrap_turns;
use crate::geometry::vector::{LanePoint, lane_distance};
use crate::plan::profile_model::{PathScale, PlainPathScale};
use crate::radar::pulse::Pulse;
use samebits::prelude::*;

/// A pixel this many bins outside a hard end counts as on it, whichever way its range was rounded.
pub const ON_END: f64 = 1e-7;

/// A scatterer whose two-way path is `reference_path + path` lies at bin `path * scale.bins`, and has
/// a phase of `path * scale.turns`.
#[derive(Clone, Copy, Record)]
pub struct RangeGate<B: Backend> {
    pub tx: LanePoint<B>,
    pub rx: LanePoint<B>,
    pub reference_path: F64<B>,
    pub scale: PathScale<B>,
    /// The first and the last bin at which a tile's window may start.
    pub start: F64<B>,
    pub end: F64<B>,
    /// The bin of the first piece in the pulse's row.
    pub first_bin: F64<B>,
}

impl PlainRangeGate {
    /// One that holds no bin yet.
    pub fn of(pulse: &Pulse, scale: PlainPathScale) -> Self {
        Self {
            tx: pulse.tx,
            rx: pulse.rx,
            reference_path: 2.0 * pulse.r0,
            scale,
            ..Self::default()
        }
    }

    /// The bin of a scatterer at this range, which is half its two-way path.
    pub fn bin(&self, range: f64) -> f64 {
        (2.0 * range - self.reference_path) * self.scale.bins
    }
}

impl<B: Backend> RangeGate<B> {
    /// The path of a scatterer at `point`, by distances alone.
    #[kernel(inline)]
    pub fn path(&self, point: LanePoint<B>) -> F64<B> {
        let Self { tx, rx, .. } = *self;
        let bistatic = tx[0].ne(rx[0]) | tx[1].ne(rx[1]) | tx[2].ne(rx[2]);
        let out = lane_distance(tx, point);
        out + bistatic.rare(out, move || lane_distance(rx, point)) - self.reference_path
    }

    /// The phase of that path, within half a turn of zero.
    #[kernel(inline)]
    pub fn turns(&self, path: F64<B>) -> F32<B> {
        wrap_turns(path * self.scale.turns)
    }

    /// Where the window starts for a tile whose nearest pixel is at this bin: safely before it.
    #[kernel(inline)]
    pub fn window_start(&self, nearest: F64<B>) -> F64<B> {
        (nearest - 1.0).floor().clamp(self.start, self.end)
    }
}
