//! Transforms on a CPU. Each thread takes a bundle of lines through all the steps, so that main memory is
//! read and written only once. If the lines are long and few, the threads share each step instead.

mod steps;
mod vectors;
mod view;

pub use vectors::Kernels;

use super::stages::Job;
use crate::{Axis, Buffer, Device, Result, with_standard_floats};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use steps::{Steps, TILE_BYTES, Workspace};
use view::{Bundle, Pieces, Stream, View};

/// A bundle has about this much, or one line for each lane.
const BUNDLE_BYTES: usize = 64 << 10;
/// With fewer large bundles for each thread, the threads share each step.
const BUNDLES_PER_THREAD: usize = 2;

/// How an array's lines are divided into bundles.
struct Bundles {
    axis: Axis,
    across: bool,
    /// Along `inner` if the lines are neighbours, and otherwise along `outer`.
    pieces: Pieces,
}

impl Bundles {
    fn new(job: Job<'_>, lanes: usize) -> Self {
        let (axis, bytes) = (job.axis, 2 * job.word * job.recipe.points);
        let across = axis.inner >= lanes.max(2);
        let size = match across || bytes * lanes <= TILE_BYTES {
            true => (BUNDLE_BYTES / bytes / lanes).max(1) * lanes,
            false => (BUNDLE_BYTES / bytes).max(1),
        };
        let total = if across { axis.inner } else { axis.outer };
        Self { axis, across, pieces: Pieces { total, size } }
    }

    fn count(&self) -> usize {
        self.pieces.count() * if self.across { self.axis.outer } else { self.axis.inner }
    }

    /// The outer and the inner index of a bundle's first line. Neighbours in memory come in turn.
    fn get(&self, number: usize) -> (Bundle, [usize; 2]) {
        let (across, fastest) = (self.across, [self.axis.inner, self.pieces.count()]);
        let fastest = fastest[usize::from(across)];
        let mut first = [number / fastest, number % fastest];
        let lines = self.pieces.get(first[usize::from(across)]);
        first[usize::from(across)] = lines.start;
        (Bundle { lines: lines.len(), across }, first)
    }

    /// The view of the bundle that starts at line `[outer, inner]` of an array.
    fn view(&self, array: View, [outer, inner]: [usize; 2]) -> View {
        let size = array.step / self.axis.inner;
        let view = array.shifted(outer * array.line + inner * size);
        View { line: if self.across { size } else { array.line }, ..view }
    }
}

/// Memory that threads borrow in turn. There is always some, so none can fail after another has written.
struct Pool<'a> {
    device: &'a Device,
    bytes: usize,
    idle: Mutex<Vec<Buffer<u8>>>,
}

impl<'a> Pool<'a> {
    fn new(device: &'a Device, bytes: usize) -> Result<Self> {
        Ok(Self { device, bytes, idle: Mutex::new(vec![device.zeros(bytes)?]) })
    }

    /// Runs each of `0..total` once, on the device's threads, with memory that no other has.
    fn share(&self, total: usize, work: &(dyn Fn(Range<usize>, *mut u8) + Sync)) {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        self.device.share(total, &|_, range| {
            let mut memory = loop {
                let spare = idle().pop();
                match spare.or_else(|| self.device.zeros(self.bytes).ok()) {
                    Some(memory) => break memory,
                    None => std::thread::yield_now(),
                }
            };
            with_standard_floats(|| work(range, address(&mut memory)));
            idle().push(memory);
        });
    }
}

fn address(memory: &mut Buffer<u8>) -> *mut u8 {
    memory.storage.host_bytes_mut().expect("a CPU has host memory").as_mut_ptr()
}

/// `kernels` and `tables` are those of the job's precision and recipe.
pub fn run(
    (device, kernels): (&Device, Kernels),
    job: Job<'_>,
    tables: &[u8],
    (from, to): (&[u8], &mut [u8]),
) -> Result<()> {
    let size = 2 * job.word;
    assert!(tables.len() >= (job.recipe.entries + kernels.lanes) * size);
    let arrays = [(from.as_ptr().cast_mut(), from.len()), (to.as_mut_ptr(), to.len())];
    let arrays = [0, 1].map(|side| {
        let size = if job.recipe.packings[side].is_real() { job.word } else { size };
        let ((address, bytes), step) = (arrays[side], job.axis.inner * size);
        let line = job.lens()[side] * step;
        assert_eq!(bytes, job.axis.outer * line);
        View { address, line, step }
    });

    let bundles = Bundles::new(job, kernels.lanes);
    let steps = Steps::new(job, kernels, tables, bundles.get(0).0);
    let (last, largest) = (steps.list.len() - 1, bundles.get(bundles.count() - 1).0);
    let longest = steps.list[..last].iter().map(|step| step.len).max().unwrap_or(0);
    let half = (largest.lines * longest * size).next_multiple_of(64);
    // The bundle, and where a step reads and writes it.
    let place = |bundle: usize, step: usize, scratch: *mut u8| {
        let (bundle, first) = bundles.get(bundle);
        let between = |step: usize| {
            bundle.dense(scratch.wrapping_add(step % 2 * half), steps.list[step].len, size)
        };
        let from = if step == 0 { bundles.view(arrays[0], first) } else { between(step - 1) };
        let to = if step == last { bundles.view(arrays[1], first) } else { between(step) };
        (bundle, [from, to])
    };

    let scratch_bytes = last.min(2) * half;
    if half <= 2 * BUNDLE_BYTES || bundles.count() >= BUNDLES_PER_THREAD * device.threads() {
        let pool = Pool::new(device, steps.tile_bytes + scratch_bytes)?;
        pool.share(bundles.count(), &|range, tile| {
            for bundle in range.take_while(|_| !device.is_interrupted()) {
                let (Bundle { lines, .. }, [first, _]) = bundles.get(bundle);
                let next = |array: View| Stream {
                    address: array.at(first + lines, 0),
                    stride: kernels.lanes * size,
                };
                let is_dense = job.axis.inner == 1 && lines * arrays[0].line <= TILE_BYTES;
                let mut workspace = Workspace { tile, ahead: is_dense.then(|| arrays.map(next)) };
                for (number, step) in steps.list.iter().enumerate() {
                    let place = place(bundle, number, tile.wrapping_add(steps.tile_bytes));
                    // SAFETY: the arrays' sizes were checked. The bundle and the memory are this thread's.
                    unsafe {
                        steps.run(step, place, 0..steps.units(step, place.0), &mut workspace)
                    };
                }
            }
        });
        return Ok(());
    }
    let (tiles, mut scratch) = (Pool::new(device, steps.tile_bytes)?, device.zeros(scratch_bytes)?);
    for bundle in 0..bundles.count() {
        for (number, step) in steps.list.iter().enumerate() {
            if device.is_interrupted() {
                return Ok(());
            }
            let place = place(bundle, number, address(&mut scratch));
            // SAFETY: the arrays' sizes were checked. The units and the tile are each thread's own.
            tiles.share(steps.units(step, place.0), &|units, tile| unsafe {
                steps.run(step, place, units, &mut Workspace { tile, ahead: None });
            });
        }
    }
    Ok(())
}
