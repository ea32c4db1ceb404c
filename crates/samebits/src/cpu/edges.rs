//! Where the neighbours of a vector's elements are.

use super::common::copy_clamped;
use crate::backend::{Edge, GridAxis};

/// As [`Machine::interior`](crate::backend::Machine::interior). It is kept short, so that a kernel's
/// closure around it is still inlined.
#[inline(always)]
pub fn interior(
    [planes, rows, columns]: [GridAxis<u32>; 3],
    [first, last]: [u32; 2],
    lanes: u32,
) -> bool {
    let moved = |axis: GridAxis<u32>| axis.place.wrapping_add(axis.step);
    let stays = |axis: GridAxis<u32>| (axis.step == 0) | (moved(axis) < axis.len);
    let firsts = |len: u32| len.saturating_sub(lanes - 1);
    let stays_in_row = (columns.step == 0) | (moved(columns) < firsts(columns.len));
    stays(planes) & stays(rows) & stays_in_row & (first < firsts(last.wrapping_add(1)))
}

/// # Safety
/// As for [`Machine::neighbours`](crate::backend::Machine::neighbours).
#[inline(always)]
pub unsafe fn neighbours(
    (records, last): (*mut u8, u32),
    [planes, rows, columns]: [GridAxis<u32>; 3],
    edges: [Edge; 3],
    [size, lanes]: [usize; 2],
    spare: *mut u8,
) -> *mut u8 {
    let row =
        fold(planes, 0, edges[0]).wrapping_mul(rows.len).wrapping_add(fold(rows, 0, edges[1]));
    let start = row.wrapping_mul(columns.len);
    let first = start.wrapping_add(wanted(columns) as u32);
    // Lanes past the row's end may read anything.
    let counted = lanes.min(columns.len.saturating_sub(columns.place) as usize);
    let within = |lane: i64| lane.max(0).min(counted as i64) as usize;
    let (before, after) =
        (within(-wanted(columns)), within(i64::from(columns.len) - wanted(columns)));
    // SAFETY: every record is clamped to the table, and `spare` holds one for each lane.
    unsafe {
        if first as usize + lanes > last as usize + 1 {
            copy_clamped(records, first, last, size, lanes, spare);
        } else if after - before == counted {
            return records.add(first as usize * size);
        } else {
            spare.copy_from_nonoverlapping(records.add(first as usize * size), lanes * size);
        }
        for outside in 0..before + counted - after {
            let lane = if outside < before { outside } else { outside - before + after };
            let record = start.wrapping_add(fold(columns, lane, edges[2])).min(last) as usize;
            spare.add(lane * size).copy_from_nonoverlapping(records.add(record * size), size);
        }
    }
    spare
}

#[inline(always)]
fn wanted(axis: GridAxis<u32>) -> i64 {
    i64::from(axis.place) + i64::from(axis.step.cast_signed())
}

/// The place within an axis that stands for the one `lane` after its place and step.
#[inline(always)]
fn fold(axis: GridAxis<u32>, lane: usize, edge: Edge) -> u32 {
    let (wanted, len) = (wanted(axis) + lane as i64, i64::from(axis.len));
    if wanted >= 0 && wanted < len { wanted as u32 } else { fold_outside(wanted, len, edge) as u32 }
}

fn fold_outside(wanted: i64, len: i64, edge: Edge) -> i64 {
    let turned = |period: i64| match wanted {
        _ if wanted < -period || wanted >= 2 * period => wanted.rem_euclid(period.max(1)),
        ..0 => wanted + period,
        _ => wanted - if wanted < period { 0 } else { period },
    };
    match edge {
        Edge::Clamp => wanted.min(len - 1).max(0),
        Edge::Wrap => turned(len),
        Edge::Mirror => turned(2 * len - 2).min(2 * len - 2 - turned(2 * len - 2)),
        Edge::Reflect => turned(2 * len).min(2 * len - 1 - turned(2 * len)),
    }
}
