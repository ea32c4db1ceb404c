//! Transforms on a CPU. Each thread takes a bundle of lines through all the steps, so that main memory is
//! read and written only once. If the lines are long and few, the threads share each step instead.

mod steps;
mod vectors;
mod view;

use super::stages::Job;
use crate::device::Scratch;
use crate::{Axis, Device, Result, with_standard_floats};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use steps::{Steps, TILE_BYTES, Workspace};
use vectors::Kernels;
use view::{Bundle, Pieces, Stream, View};

/// A bundle has about this much, or one line for each lane.
const BUNDLE_BYTES: usize = 64 << 10;
/// The values that repay another thread.
const GRAIN: usize = 8 << 10;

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
    idle: Mutex<Vec<Scratch<u8>>>,
}

impl<'a> Pool<'a> {
    fn new(device: &'a Device, bytes: usize) -> Result<Self> {
        Ok(Self { device, bytes, idle: Mutex::new(vec![device.scratch(bytes)?]) })
    }

    /// Runs each of `0..total` once, on the device's threads, with memory that no other has. Together they
    /// compute `values`.
    fn share(&self, [total, values]: [usize; 2], work: &(dyn Fn(Range<usize>, *mut u8) + Sync)) {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        self.device.share_by(total, GRAIN.div_ceil(values.div_ceil(total)), &|range| {
            let mut memory = loop {
                let spare = idle().pop();
                match spare.or_else(|| self.device.scratch(self.bytes).ok()) {
                    Some(memory) => break memory,
                    None => std::thread::yield_now(),
                }
            };
            with_standard_floats(|| work(range, address(&mut memory)));
            idle().push(memory);
        });
    }
}

fn address(memory: &mut Scratch<u8>) -> *mut u8 {
    memory.storage.host_bytes_mut().expect("a CPU has host memory").as_mut_ptr()
}

/// A job with all the memory that it needs.
pub struct Schedule<'a> {
    bundles: Bundles,
    steps: Steps<'a>,
    /// The bytes of each of the two arrays that hold a bundle between steps.
    half: usize,
    /// Each thread's tile, and then those arrays unless the threads share them.
    pool: Pool<'a>,
    shared: Option<Scratch<u8>>,
}

impl<'a> Schedule<'a> {
    /// `tables` are those of the job's recipe.
    pub fn new(device: &'a Device, job: Job<'a>, tables: &'a [u8]) -> Result<Self> {
        let level = device.level().expect("it is a CPU");
        let kernels = if job.word == 4 { Kernels::of::<f32> } else { Kernels::of::<f64> }(level);
        assert!(tables.len() >= (job.recipe.entries + kernels.lanes) * 2 * job.word);
        let bundles = Bundles::new(job, kernels.lanes);
        let (usual, largest) = (bundles.get(0).0, bundles.get(bundles.count() - 1).0);
        let steps = Steps::new(job, kernels, tables, [usual, largest]);
        let between = &steps.list[..steps.list.len() - 1];
        let longest = between.iter().map(|step| step.len).max().unwrap_or(0);
        let half = (largest.lines * longest * 2 * job.word).next_multiple_of(64);

        let bytes = between.len().min(2) * half;
        let are_few = bundles.count() < device.threads();
        let shared =
            (are_few && half > 2 * BUNDLE_BYTES).then(|| device.scratch(bytes)).transpose()?;
        let pool = Pool::new(device, steps.tile_bytes + if shared.is_some() { 0 } else { bytes })?;
        Ok(Self { bundles, steps, half, pool, shared })
    }

    /// There is no input if the job is in place.
    pub fn run(mut self, from: Option<&[u8]>, to: &mut [u8]) {
        let (job, shared) = (self.steps.job, self.shared.as_mut().map(address));
        assert_eq!(from.is_none(), job.in_place);
        let to = (to.as_mut_ptr(), to.len());
        let arrays = [from.map_or(to, |from| (from.as_ptr().cast_mut(), from.len())), to];
        let arrays = [0, 1].map(|side| {
            let ((address, bytes), step) = (arrays[side], job.axis.inner * job.sizes()[side]);
            assert!(bytes >= job.bytes()[side]);
            View { address, line: job.lens()[side] * step, step }
        });
        let Self { bundles, steps, pool, .. } = &self;
        let goes_on = |_: &usize| !pool.device.is_interrupted();

        let Some(scratch) = shared else {
            return pool.share(
                [bundles.count(), job.axis.lines() * job.recipe.points],
                &|range, tile| {
                    for bundle in range.take_while(goes_on) {
                        let mut workspace = Workspace { tile, ahead: self.after(bundle, arrays) };
                        for (number, step) in steps.list.iter().enumerate() {
                            let scratch = tile.wrapping_add(steps.tile_bytes);
                            let place = self.place(bundle, number, arrays, scratch);
                            // SAFETY: the arrays were checked. The bundle and the memory are this thread's.
                            unsafe {
                                steps.run(
                                    step,
                                    place,
                                    0..steps.units(step, place.0),
                                    &mut workspace,
                                )
                            };
                        }
                    }
                },
            );
        };
        for bundle in 0..bundles.count() {
            for number in (0..steps.list.len()).take_while(goes_on) {
                let (step, place) =
                    (&steps.list[number], self.place(bundle, number, arrays, scratch));
                let work = [steps.units(step, place.0), place.0.lines * step.len];
                // SAFETY: the arrays were checked. The units and the tile are each thread's own.
                pool.share(work, &|units, tile| unsafe {
                    steps.run(step, place, units, &mut Workspace { tile, ahead: None });
                });
            }
        }
    }

    /// A bundle, and where a step reads and writes it.
    fn place(
        &self,
        bundle: usize,
        step: usize,
        arrays: [View; 2],
        scratch: *mut u8,
    ) -> (Bundle, [View; 2]) {
        let ((bundle, first), list) = (self.bundles.get(bundle), &self.steps.list);
        let between = |step: usize| {
            let address = scratch.wrapping_add(step % 2 * self.half);
            bundle.dense(address, list[step].len, 2 * self.steps.job.word)
        };
        let outside = |side: usize| self.bundles.view(arrays[side], first);
        let from = if step == 0 { outside(0) } else { between(step - 1) };
        (bundle, [from, if step + 1 == list.len() { outside(1) } else { between(step) }])
    }

    /// What follows a bundle in the arrays, if that is worth prefetching as a whole.
    fn after(&self, bundle: usize, arrays: [View; 2]) -> Option<[Stream; 2]> {
        let (Bundle { lines, .. }, [first, _]) = self.bundles.get(bundle);
        let stride = self.steps.point_bytes();
        let is_dense = self.bundles.axis.inner == 1 && lines * arrays[0].line <= TILE_BYTES;
        is_dense.then(|| arrays.map(|array| Stream { address: array.at(first + lines, 0), stride }))
    }
}
