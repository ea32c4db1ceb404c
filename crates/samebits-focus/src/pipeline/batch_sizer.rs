//! Keeps each batch of pulses brief on a CPU, so that a caller can follow the work and stop it.

use std::ops::Range;
use std::time::Duration;

/// Pixels times pulses that one core gets through in a fraction of a second.
const FIRST_WORK: usize = 1 << 28;
/// A batch that takes less than this is doubled, and one that takes more is halved.
const BRIEF: Range<Duration> = Duration::from_millis(350)..Duration::from_millis(1000);

/// The size of the next batch: a power of two. No bit depends on it.
pub struct BatchSizer {
    pulses: usize,
    least: usize,
    pub most: usize,
}

impl BatchSizer {
    /// A GPU's batches are brief already, and are always `most` pulses.
    pub fn new(most: usize, slab_pixels: usize, on_cpu: bool) -> Self {
        let least = if on_cpu { most.min(4) } else { most };
        let pulses = (FIRST_WORK / slab_pixels).next_power_of_two().clamp(least, most);
        Self { pulses, least, most }
    }

    /// The batch that starts the `rest` of the pulses. Batches count from the collection's first
    /// pulse, so that none straddles two blocks.
    pub fn batch(&self, rest: &Range<usize>) -> Range<usize> {
        rest.start..rest.end.min((rest.start + 1).next_multiple_of(self.pulses))
    }

    pub fn record(&mut self, pulses: usize, time: Duration) {
        if time > BRIEF.end {
            self.pulses = self.least.max(self.pulses / 2);
        } else if time < BRIEF.start && pulses == self.pulses {
            self.pulses = self.most.min(self.pulses * 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(mut sizer: BatchSizer, mut rest: Range<usize>, each: Duration) -> Vec<usize> {
        let mut sizes = Vec::new();
        while !rest.is_empty() {
            let batch = sizer.batch(&rest);
            assert_eq!(batch.start / 64, (batch.end - 1) / 64);
            sizer.record(batch.len(), each * batch.len() as u32);
            sizes.push(batch.len());
            rest.start = batch.end;
        }
        sizes
    }

    #[test]
    fn batches_follow_the_speed_of_a_cpu() {
        let [quick, slow] = [1, 100].map(Duration::from_millis);
        assert_eq!(
            sizes(BatchSizer::new(64, 1 << 24, true), 0..200, quick),
            [16, 16, 32, 64, 64, 8]
        );
        assert_eq!(sizes(BatchSizer::new(64, 1 << 10, true), 3..130, slow), [61, 32, 16, 8, 8, 2]);
        assert_eq!(sizes(BatchSizer::new(64, 1 << 28, false), 0..130, slow), [64, 64, 2]);
    }
}
