//! Where a block's values lie in shared memory between two rounds.

use super::launches::{LINE, Launch, Round};

/// The butterflies whose accesses are counted.
const SAMPLE: usize = 256;

/// Point `p` of column `b` is at `b * pitch + p + p / period * gap`.
#[derive(Clone, Copy)]
pub struct Layout {
    pub pitch: usize,
    pub period: usize,
    pub gap: usize,
}

impl Layout {
    /// The layout in which `writer` and `reader` meet the fewest conflicts between banks.
    pub fn between(launch: &Launch, writer: Round, reader: Round) -> Self {
        let (points, banks) = (launch.stage.points, LINE / (2 * launch.word));
        let period = writer.radix * writer.done;
        let gaps = if period == 1 || period == points { 1 } else { banks.min(period / 2 + 1) };
        let ends = if launch.batch == 1 { 1 } else { banks };
        let layout = |gap, end| Self { pitch: points + points / period * gap + end, period, gap };
        let layouts = (0..gaps).flat_map(|gap| (0..ends).map(move |end| layout(gap, end)));
        let fitting = layouts.filter(|layout| layout.bytes(launch) <= launch.shared_bytes);
        let cost = |layout: &Self| {
            let written = |j| j / writer.done * period + j % writer.done;
            let both =
                layout.turns(launch, writer, &written) + layout.turns(launch, reader, &|j| j);
            (both, layout.pitch)
        };
        fitting.min_by_key(cost).expect("the values fit without gaps")
    }

    pub fn bytes(self, launch: &Launch) -> usize {
        launch.batch * self.pitch * 2 * launch.word
    }

    /// The turns that memory takes when butterfly `j` of each column accesses `point(j)`.
    fn turns(self, launch: &Launch, round: Round, point: &dyn Fn(usize) -> usize) -> usize {
        let (batch, butterflies) = (launch.batch, launch.stage.points / round.radix);
        let (banks, count) = (LINE / (2 * launch.word), SAMPLE.min(batch * butterflies));
        let group = |first: usize| {
            let mut accesses = vec![0; banks];
            for item in first..count.min(first + banks) {
                let (b, j) = match round.across {
                    true => (item % batch, item / batch),
                    false => (item / butterflies, item % butterflies),
                };
                accesses
                    [(b * self.pitch + point(j) + point(j) / self.period * self.gap) % banks] += 1;
            }
            accesses.into_iter().max().unwrap_or(0)
        };
        (0..count).step_by(banks).map(group).sum()
    }
}
