//! Prefix sums on a CPU. The parts of complex numbers are lines of their own.

use super::loops::{LeftSums, RUN, Term, across, along, padded};
use crate::backend::MOST_LANES;
use crate::cpu::{Level, with_standard_floats};
use crate::device::{Access, Place, Slot};
use crate::lanes::record::ScalarType;
use crate::reduce::cpu::{array_bytes, array_bytes_mut};
use crate::reduce::number::RecordType;
use crate::reduce::passes::Cut;
use crate::reduce::plan::{Input, Integers, Plan, Statistic};
use crate::reduce::words::{Disjoint, copy_strided};
use crate::{Axis, Device, Result};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The terms that are copied at a time, if they cannot be summed where they are.
const TILE: usize = 2048;
/// The most lines that are summed side by side. Their left sums then stay in the cache.
const WIDEST: usize = 1024;
/// Lines are cut until each thread has this many parts, unless those have fewer terms than
/// `SMALLEST_PART`.
const PARTS_PER_THREAD: usize = 4;
const SMALLEST_PART: usize = 1 << 15;

/// The elements of `x` have `fields` scalars. `output` is told whether a sum overflows.
pub fn scan<'a>(
    device: &Device,
    level: Level,
    (scalar, fields, axis): (ScalarType, usize, Axis),
    x: &Slot<'_>,
    output: &mut dyn FnMut(bool) -> Result<Slot<'a>>,
) -> Result<()> {
    let (x, axis) = (array_bytes(x), Axis { inner: axis.inner * fields, ..axis });
    let mut out = output(match scalar {
        ScalarType::I64 => overflows(device, cast_slice(x), axis, i64::overflowing_add),
        ScalarType::U64 => overflows(device, cast_slice(x), axis, u64::overflowing_add),
        _ => false,
    })?;
    let (job, out) = (Job { device, level, scalar, axis, x }, array_bytes_mut(&mut out));
    match scalar {
        ScalarType::F32 => job.run::<f32>(cast_slice_mut(out), None),
        ScalarType::F64 => job.run::<f64>(cast_slice_mut(out), None),
        ScalarType::I64 | ScalarType::U64 => job.run::<u64>(cast_slice_mut(out), None),
        ScalarType::I32 => job.run(cast_slice_mut(out), Some(widen::<i32>)),
        ScalarType::U32 => job.run(cast_slice_mut(out), Some(widen::<u32>)),
    }
}

/// Whether any prefix sum does.
fn overflows<T: Pod + Sync>(
    device: &Device,
    x: &[T],
    Axis { outer, len, inner }: Axis,
    add: impl Fn(T, T) -> (T, bool) + Sync,
) -> bool {
    let found = AtomicBool::new(false);
    device.share(outer, &|_, groups| {
        let (mut sums, mut any) = (vec![T::zeroed(); inner], false);
        let mut step = |sum: T, &term: &T| {
            let (sum, overflowed) = add(sum, term);
            any |= overflowed;
            sum
        };
        for group in x.chunks_exact(len * inner).take(groups.end).skip(groups.start) {
            if inner == 1 {
                group.iter().fold(T::zeroed(), &mut step);
                continue;
            }
            sums.fill(T::zeroed());
            for row in group.chunks_exact(inner) {
                sums.iter_mut().zip(row).for_each(|(sum, term)| *sum = step(*sum, term));
            }
        }
        found.fetch_or(any, Relaxed);
    });
    found.into_inner()
}

/// Replaces the terms by those of these narrower numbers.
type Widen<T> = fn(&[u8], &mut Vec<T>);

fn widen<N: Pod + Into<i64>>(numbers: &[u8], terms: &mut Vec<u64>) {
    terms.clear();
    terms.extend(cast_slice::<_, N>(numbers).iter().map(|&number| number.into().cast_unsigned()));
}

#[derive(Clone, Copy)]
struct Job<'a> {
    device: &'a Device,
    level: Level,
    scalar: ScalarType,
    axis: Axis,
    x: &'a [u8],
}

impl Job<'_> {
    fn run<T: Term>(self, out: &mut [T], widen: Option<Widen<T>>) -> Result<()> {
        let Axis { outer, len, inner } = self.axis;
        let is_wide = inner >= MOST_LANES;
        let width = if is_wide { padded(inner.div_ceil(inner.div_ceil(WIDEST))) } else { inner };
        let is_short = !is_wide && len <= RUN;
        let groups = if is_short { (TILE / (len.next_power_of_two() * inner)).max(1) } else { 1 };
        let (across, stacks) = (inner.div_ceil(width), outer.div_ceil(groups));
        let threads = self.device.threads();
        // Cutting a line costs a second pass over it.
        let wanted = match across * stacks >= threads {
            true => 1,
            false => (PARTS_PER_THREAD * threads).div_ceil(across * stacks),
        };
        let part = len.div_ceil(wanted).max(SMALLEST_PART / width).max(RUN).next_power_of_two();
        let parts = len.div_ceil(part);
        let fenwick = if parts > 1 { self.fenwick(part)? } else { Vec::new() };
        let out = Disjoint::new(out);
        let work = |units: Range<usize>| {
            let (widened, tiles) = Default::default();
            let mut worker = Worker { job: self, widen, out: &out, widened, tiles };
            with_standard_floats(|| {
                for unit in units {
                    let (column, number) = (unit % across * width, unit / across % parts);
                    let group = unit / across / parts * groups;
                    if is_short {
                        worker.short_lines(group..outer.min(group + groups));
                        continue;
                    }
                    let rows =
                        group * len + number * part..group * len + len.min((number + 1) * part);
                    let entry = |end: usize| &fenwick[(group * parts + end - 1) * inner..][..inner];
                    let left: Vec<_> = ends(number).map(entry).collect();
                    match is_wide {
                        true => worker.wide(rows, column..inner.min(column + width), &left),
                        false => worker.long_lines(rows, &left),
                    }
                }
            });
        };
        match parts {
            1 => self.device.share(stacks * across, &|_, units| work(units)),
            _ => self.device.share_by(stacks * parts * across, 1, &work),
        }
        Ok(())
    }

    /// The Fenwick array of each line's parts, in the shape `(outer, parts, inner)`.
    fn fenwick<T: Term>(self, part: usize) -> Result<Vec<T>> {
        let Self { device, level, scalar, axis, x } = self;
        let (size, scalars) = (scalar.bytes(), vec![(0, Some(scalar))]);
        let of = RecordType { bytes: size, scalars, complex: false };
        let plan = Plan::new(Statistic::Sum(Integers::Wrapped), vec![of])?;
        let x =
            Slot::Each { place: Place::Host(x), size, len: x.len() / size, access: Access::Read };
        let cut = Cut::Cpu { level, rows: part };
        // SAFETY: there is no kernel, and the array is all of the axis.
        let nodes = unsafe { cut.nodes(device, (&plan, axis), Input::Array(x)) }?.words.to_vec()?;
        let (parts, inner) = (axis.len.div_ceil(part), axis.inner);
        let mut sums = cast_slice::<_, T>(&nodes)[..axis.lines() * parts].to_vec();
        with_standard_floats(|| {
            for group in sums.chunks_exact_mut(parts * inner) {
                for end in 1..=parts {
                    let (before, own) = group.split_at_mut((end - 1) * inner);
                    for level in 0..end.trailing_zeros() {
                        let left = &before[(end - 1 - (1 << level)) * inner..][..inner];
                        own.iter_mut().zip(left).for_each(|(sum, left)| *sum = left.plus(*sum));
                    }
                }
            }
        });
        Ok(sums)
    }
}

/// Where the blocks of the left sums of `number` end, longest first.
fn ends(number: usize) -> impl Iterator<Item = usize> {
    let bits = (0..usize::BITS - number.leading_zeros()).rev();
    bits.filter(move |bit| number >> bit & 1 == 1).map(move |bit| number >> bit << bit)
}

struct Worker<'a, T> {
    job: Job<'a>,
    widen: Option<Widen<T>>,
    out: &'a Disjoint<'a, T>,
    widened: Vec<T>,
    /// Copies of terms, and their prefix sums.
    tiles: [Vec<T>; 2],
}

impl<T: Term> Worker<'_, T> {
    /// The terms of these elements, the places of their sums, and two tiles of at least `room`.
    fn open(&mut self, elements: Range<usize>, room: usize) -> (&[T], &mut [T], [&mut [T]; 2]) {
        let size = self.job.scalar.bytes();
        let bytes = &self.job.x[elements.start * size..elements.end * size];
        let terms = match self.widen {
            Some(widen) => {
                widen(bytes, &mut self.widened);
                &self.widened[..]
            }
            None => cast_slice(bytes),
        };
        let tiles = self.tiles.each_mut().map(|tile| {
            tile.resize(tile.len().max(room), T::NOTHING);
            &mut tile[..room]
        });
        // SAFETY: each unit has other elements.
        (terms, unsafe { self.out.part(elements) }, tiles)
    }

    /// Lines that lie side by side, a row at a time. `rows` are counted through all groups.
    fn wide(&mut self, rows: Range<usize>, columns: Range<usize>, before: &[&[T]]) {
        let (Job { level, axis, .. }, mut left) = (self.job, LeftSums::new());
        for sums in before {
            left.sums.extend(&sums[columns.clone()]);
            left.sums.resize(padded(left.sums.len()), T::NOTHING);
        }
        for first in rows.map(|row| row * axis.inner) {
            let (from, to, _) = self.open(first + columns.start..first + columns.end, 0);
            across(level, from, to, &mut left);
        }
    }

    /// The few lines of one group, a tile at a time.
    fn long_lines(&mut self, rows: Range<usize>, before: &[&[T]]) {
        let Job { level, axis: Axis { inner, .. }, .. } = self.job;
        let of_column =
            |k| LeftSums { sums: before.iter().map(|sums| sums[k]).collect(), steps: 0 };
        let mut left: Vec<_> = (0..inner).map(of_column).collect();
        let (tile, endless) = ((TILE / inner).next_multiple_of(RUN), 1 << (usize::BITS - 1));
        for first in rows.clone().step_by(tile) {
            let len = tile.min(rows.end - first);
            // Whole runs of neighbours need no copy.
            let direct = if inner == 1 { len / RUN * RUN } else { 0 };
            let room = (len - direct).next_multiple_of(RUN);
            let (from, to, [terms, sums]) = self.open(first * inner..(first + len) * inner, room);
            along(level, &from[..direct], &mut to[..direct], endless, &mut left[0]);
            for (column, left) in left.iter_mut().enumerate().filter(|_| room > 0) {
                copy_strided(&from[direct + column..], terms, [inner, 1]);
                along(level, terms, sums, endless, left);
                copy_strided(sums, &mut to[direct + column..], [1, inner]);
            }
        }
    }

    /// The lines of several groups, each copied to the start of a power of two of terms.
    fn short_lines(&mut self, groups: Range<usize>) {
        let Job { level, axis: Axis { len, inner, .. }, .. } = self.job;
        let (pitch, group) = (len.next_power_of_two(), len * inner);
        let room = (groups.len() * inner * pitch).next_multiple_of(RUN);
        let (from, to, [terms, sums]) = self.open(groups.start * group..groups.end * group, room);
        // Each copy runs along a line, or else through the groups. It has a range of the array, a start
        // in the tile, and a step in each.
        let copies = |copy: &mut dyn FnMut(Range<usize>, usize, [usize; 2])| {
            for column in 0..inner {
                if len >= MOST_LANES {
                    for k in 0..groups.len() {
                        let start = (k * inner + column) * pitch;
                        copy(k * group + column..(k + 1) * group, start, [inner, 1]);
                    }
                } else {
                    for row in 0..len {
                        let start = column * pitch + row;
                        copy(
                            row * inner + column..groups.len() * group,
                            start,
                            [group, inner * pitch],
                        );
                    }
                }
            }
        };
        copies(&mut |array, tile, steps| copy_strided(&from[array], &mut terms[tile..], steps));
        along(level, terms, sums, pitch, &mut LeftSums::new());
        copies(&mut |array, tile, [a, b]| copy_strided(&sums[tile..], &mut to[array], [b, a]));
    }
}
