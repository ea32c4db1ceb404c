//! Heights for cells without data.
//!
//! A void is spanned by a membrane: each of its cells approaches the mean of its four neighbours.
//! Relaxation alone is slow across a wide void, so it starts from the filled model of half the size.

use samebits_geo::bilinear;

/// The heights and a flag, with the same at every coarser size.
pub(super) const BYTES_PER_CELL: usize = 7;
const SWEEPS: usize = 24;

/// Replaces every NaN. At least one height must be a number.
pub(super) fn fill(heights: &mut [f32], [columns, rows]: [usize; 2]) {
    if !heights.iter().any(|height| height.is_nan()) {
        return;
    }
    let void: Vec<_> = heights.iter().map(|height| height.is_nan()).collect();
    let voids = || {
        let cells = void.iter().enumerate().filter(|&(_, &void)| void);
        cells.map(|(cell, _)| (cell, cell % columns, cell / columns))
    };

    let half = [columns.div_ceil(2), rows.div_ceil(2)];
    let mut coarse = Vec::with_capacity(half[0] * half[1]);
    for pair in heights.chunks(2 * columns) {
        for left in (0..columns).step_by(2) {
            let block = pair.chunks(columns).flat_map(|row| &row[left..columns.min(left + 2)]);
            coarse.push(mean(block.copied().filter(|height| !height.is_nan())));
        }
    }
    fill(&mut coarse, half);
    for (cell, column, row) in voids() {
        heights[cell] =
            bilinear(&coarse, half, [column, row].map(|k| k as f64 / 2.0 - 0.25)) as f32;
    }

    for _ in 0..SWEEPS {
        for (cell, column, row) in voids() {
            let neighbours = [
                (column > 0).then(|| cell - 1),
                (column + 1 < columns).then(|| cell + 1),
                (row > 0).then(|| cell - columns),
                (row + 1 < rows).then(|| cell + columns),
            ];
            heights[cell] = mean(neighbours.into_iter().flatten().map(|cell| heights[cell]));
        }
    }
}

/// NaN if there are none.
fn mean(heights: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = heights.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
    sum / count
}
