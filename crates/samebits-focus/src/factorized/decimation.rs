//! The virtual pulses of one stage, and how much of each input goes to each.

use super::filter::{BEFORE, Filter, TAPS};
use crate::geometry::vector::bounds;
use std::ops::Range;

pub struct Decimation {
    /// Where each virtual pulse is on the track.
    pub places: Vec<f64>,
    /// The inputs that each takes. Both ends rise from one to the next.
    pub inputs: Vec<Range<usize>>,
    /// Those inputs' weights, for each virtual pulse in turn.
    pub weights: Vec<f32>,
}

impl Decimation {
    /// The inputs lie at `places`, roughly in order, and are numbered from `first`.
    pub fn new(filter: &Filter, spacing: f64, places: &[f64], first: usize) -> Self {
        let [start, end] = bounds(places.iter().copied());
        let locate = |&place: &f64| {
            let steps = (place - start) / spacing;
            (steps as usize, steps.fract())
        };
        let count = locate(&end).0 + TAPS;
        let (mut starts, mut ends) = (vec![places.len(); count + 1], vec![0; count]);
        for (input, (output, _)) in places.iter().map(locate).enumerate() {
            starts[output + TAPS - 1] = starts[output + TAPS - 1].min(input);
            ends[output] = input + 1;
        }
        for output in 1..count {
            ends[output] = ends[output].max(ends[output - 1]);
            starts[count - 1 - output] = starts[count - 1 - output].min(starts[count - output]);
        }
        let each = || (0..count).map(|output| starts[output]..ends[output].max(starts[output]));
        let weight = |output: usize, input: usize| {
            let (lowest, fraction) = locate(&places[input]);
            let tap = output.checked_sub(lowest).filter(|&tap| tap < TAPS);
            tap.map_or(0.0, |tap| filter.tap(tap, fraction) as f32)
        };
        let weights =
            each().enumerate().flat_map(|(output, own)| own.map(move |k| weight(output, k)));
        Self {
            places: (0..count)
                .map(|output| start + (output as f64 - BEFORE as f64) * spacing)
                .collect(),
            weights: weights.collect(),
            inputs: each().map(|own| first + own.start..first + own.end).collect(),
        }
    }

    /// Those that take any of these inputs.
    pub fn taking(&self, inputs: &Range<usize>) -> Range<usize> {
        let start = self.inputs.partition_point(|own| own.end <= inputs.start);
        let end = self.inputs.partition_point(|own| own.start < inputs.end);
        if inputs.is_empty() || end <= start { 0..0 } else { start..end }
    }

    /// For each virtual pulse its first input, the one past its last, and its first weight. Any
    /// beyond reads the zero at the end, and so takes nothing.
    pub fn table(&self) -> Vec<u32> {
        let mut weights = 0;
        let record = |own: &Range<usize>| {
            weights += own.len();
            [own.start, own.end, weights - own.len()].map(|number| number as u32)
        };
        self.inputs.iter().flat_map(record).chain([0]).collect()
    }
}
