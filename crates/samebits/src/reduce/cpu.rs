//! A pass over the lines on a CPU.
//!
//! A thread takes a tile that fits its cache, and combines the tile's rows level by level. The roots of
//! successive tiles are the rows of another tile, and so on.

use super::plan::{Field, Input, Output, Place, Plan};
use super::steps::{Grid, Planes, SLACK, Sizes, Step, Stepper};
use super::words::{Aligned, Disjoint, Spacing, copy};
use crate::backend::MOST_LANES;
use crate::cpu::{Level, with_standard_floats};
use crate::device::{Runner, Slot};
use crate::{Axis, Device, Result};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Of a tile's elements, or of one field's nodes.
const TILE_BYTES: usize = 16 << 10;
const SMALLEST_TILE: usize = 256;
/// A tile has this many rows if the lines are that long.
const FEWEST_ROWS: usize = 8;
/// Lines are cut until each thread has this many parts to take.
const PARTS_PER_THREAD: usize = 16;
/// With fewer tiles for each thread, a kernel's results are stored first.
const FEWEST_TILES: usize = 8;

/// How the array is cut into tiles.
#[derive(Clone, Copy)]
pub struct Tiling {
    axis: Axis,
    /// More than one only if a tile has whole groups.
    groups: usize,
    /// A power of two.
    rows: usize,
    width: usize,
}

impl Tiling {
    pub fn new(plan: &Plan, axis: Axis) -> Self {
        let Axis { outer, len, inner } = axis;
        // Leaves that are nodes already take no room in the cache but their own.
        let is_direct = plan.fields.iter().all(|field| field.sizes.leaf_is_node);
        let bytes = if is_direct { 2 * TILE_BYTES } else { TILE_BYTES };
        let room = (bytes / plan.widest_node().max(plan.element_bytes())).max(SMALLEST_TILE);
        let widest = room / len.next_power_of_two().min(FEWEST_ROWS);
        let width = inner.min(inner.div_ceil(inner.div_ceil(widest)).next_multiple_of(MOST_LANES));
        let rows = (1 << (room / width).max(2).ilog2()).min(len.next_power_of_two());
        let whole = rows >= len && width == inner;
        let groups = if whole { (room / (len * inner)).clamp(1, outer) } else { 1 };
        Self { axis, groups, rows, width }
    }

    /// The most that a tile has.
    fn elements(self) -> usize {
        self.groups * self.rows.min(self.axis.len) * self.width
    }

    /// The number of tiles side by side, and of those stacks.
    fn stacks(self) -> [usize; 2] {
        let across = self.axis.inner.div_ceil(self.width);
        [across, across * self.axis.outer.div_ceil(self.groups)]
    }

    /// The rows of each part of a line, such that all threads have work. It is a power of two.
    pub fn part(self, threads: usize) -> usize {
        let wanted = if threads == 1 { 1 } else { PARTS_PER_THREAD * threads };
        let parts = wanted.div_ceil(self.stacks()[1]);
        self.axis.len.div_ceil(parts).next_power_of_two().max(self.rows)
    }
}

enum Source<'a> {
    Arrays(Vec<&'a [u8]>),
    Kernel(Runner<'a>),
    Nodes(Planes<&'a [u8]>),
}

enum Destination<'a> {
    Nodes(Planes<Disjoint<'a, u8>>),
    Overflows(&'a [AtomicU32]),
    Results(Vec<Disjoint<'a, u8>>, [u64; 2]),
}

/// Makes a node of each `part` rows, which is a power of two.
///
/// # Safety
/// A kernel must have the arguments that it takes, and the results that the plan names.
pub unsafe fn pass(
    device: &Device,
    level: Level,
    plan: &Plan,
    (axis, part): (Axis, usize),
    mut input: Input<'_>,
    mut output: Output<'_>,
) -> Result<()> {
    let span = if let Input::Nodes(nodes) = &input { nodes.span } else { 1 };
    let mut tiling = Tiling::new(plan, axis);
    if part < axis.len {
        tiling.groups = 1;
    }
    let (units, threads) = (tiling.stacks()[1] * axis.len.div_ceil(part), device.threads());
    let stored;
    let source = match &mut input {
        Input::Array(slot) => Source::Arrays(vec![array_bytes(slot)]),
        Input::Kernel(kernel, shape) => {
            let sizes: Vec<_> = plan.inputs.iter().map(|input| input.bytes).collect();
            // SAFETY: passed on to the caller.
            let runner = unsafe { kernel.runner(*shape, &sizes) }?;
            // A slow kernel needs all threads, even if its results fill only a few tiles.
            if threads > 1 && axis.elements() < FEWEST_TILES * threads * tiling.elements() {
                stored = compute_all(device, &runner, &sizes, axis.elements());
                Source::Arrays(stored.iter().map(|array| &array[..]).collect())
            } else {
                Source::Kernel(runner)
            }
        }
        Input::Nodes(nodes) => {
            let bytes = bytemuck::cast_slice(nodes.words.on_host().expect(ON_HOST));
            Source::Nodes(Planes { bytes, pitch: 8 * nodes.pitch })
        }
    };
    let overflows: Vec<_> = plan.fields.iter().map(|_| AtomicU32::new(0)).collect();
    let destination = match &mut output {
        Output::Nodes(nodes) => {
            let bytes = bytemuck::cast_slice_mut(nodes.words.on_host_mut().expect(ON_HOST));
            Destination::Nodes(Planes { bytes: Disjoint::new(bytes), pitch: 8 * nodes.pitch })
        }
        Output::Overflows(_) => Destination::Overflows(&overflows),
        Output::Results(slots, scale) => {
            let arrays = slots.iter_mut().map(|slot| Disjoint::new(array_bytes_mut(slot)));
            Destination::Results(arrays.collect(), *scale)
        }
    };
    let pass = Pass { level, plan, tiling, part, span, source, destination };
    device.share(units, &|_, units| {
        let mut worker = Worker::new(&pass);
        with_standard_floats(|| units.for_each(|unit| worker.run(unit)));
    });
    drop(pass);
    if let Output::Overflows(words) = output {
        words.write(&overflows.into_iter().map(AtomicU32::into_inner).collect::<Vec<_>>())?;
    }
    Ok(())
}

const ON_HOST: &str = "a CPU's arrays are in host memory";

pub fn array_bytes<'a>(slot: &'a Slot<'_>) -> &'a [u8] {
    let Slot::Each { place, size, len, .. } = slot else { unreachable!("an array is dense") };
    &place.host_bytes().expect(ON_HOST)[..size * len]
}

pub fn array_bytes_mut<'a>(slot: &'a mut Slot<'_>) -> &'a mut [u8] {
    let Slot::Each { place, size, len, .. } = slot else { unreachable!("an array is dense") };
    &mut place.host_bytes_mut().expect(ON_HOST)[..*size * *len]
}

struct Pass<'a> {
    level: Level,
    plan: &'a Plan,
    tiling: Tiling,
    part: usize,
    /// The leaves under each of the source's elements.
    span: usize,
    source: Source<'a>,
    destination: Destination<'a>,
}

/// One thread's scratch memory. All its planes have one pitch, and room for a tile.
struct Worker<'a> {
    pass: &'a Pass<'a>,
    stepper: Stepper,
    pitch: usize,
    /// A kernel's results for the tile.
    results: Vec<Aligned>,
    /// One field's leaves, end to end.
    leaves: Aligned,
    /// The same as nodes.
    lifted: Aligned,
    /// Two successive levels of that field's tree.
    levels: Aligned,
    /// Room for the nodes of all fields, which is not in use.
    spare: Vec<Aligned>,
}

impl<'a> Worker<'a> {
    fn new(pass: &'a Pass<'a>) -> Self {
        let (room, plan) = (pass.tiling.elements() + SLACK, pass.plan);
        let most = |size: fn(&Field) -> usize| plan.fields.iter().map(size).max().unwrap_or(0);
        let pitch = (room * most(|field| field.sizes.word)).next_multiple_of(64);
        let words = most(|field| field.sizes.words);
        let results = match pass.source {
            Source::Kernel(_) => {
                plan.inputs.iter().map(|of| Aligned::new(room * of.bytes)).collect()
            }
            _ => Vec::new(),
        };
        let [leaves, lifted, levels] =
            [1, words, 2 * words].map(|planes| Aligned::new(planes * pitch));
        let stepper = Stepper::new(pass.level);
        Self { pass, stepper, pitch, results, leaves, lifted, levels, spare: Vec::new() }
    }

    fn take_nodes(&mut self) -> Aligned {
        self.spare.pop().unwrap_or_else(|| Aligned::new(self.pass.plan.planes * self.pitch))
    }

    /// Reduces one part of one stack of tiles.
    fn run(&mut self, unit: usize) {
        let Pass { tiling, part, .. } = *self.pass;
        let Axis { outer, len, inner } = tiling.axis;
        let (across, parts) = (tiling.stacks()[0], len.div_ceil(part));
        let column = unit % across * tiling.width;
        let number = unit / across % parts;
        let group = unit / across / parts * tiling.groups;
        let grid = Grid {
            groups: tiling.groups.min(outer - group),
            rows: part.min(len - number * part),
            width: tiling.width.min(inner - column),
            stride: inner,
        };
        let mut roots = self.take_nodes();
        self.climb((group * len + number * part) * inner + column, grid, &mut roots, 0);
        let first = (group * parts + number) * inner + column;
        self.deliver(&roots, first..first + grid.groups * grid.width);
        self.spare.push(roots);
    }

    /// Writes the roots of the grid that starts at element `first` into `roots`, from node `at` on.
    fn climb(&mut self, first: usize, grid: Grid, roots: &mut [u8], at: usize) {
        let Pass { plan, tiling, span, .. } = *self.pass;
        if grid.rows <= tiling.rows {
            return self.climb_tile(first, grid, roots, at);
        }
        let mut each = tiling.rows;
        while each * tiling.rows < grid.rows {
            each *= tiling.rows;
        }
        let above = Grid { rows: grid.rows.div_ceil(each), ..grid.dense() };
        let mut nodes = self.take_nodes();
        for row in 0..above.rows {
            let below = Grid { rows: each.min(grid.rows - row * each), ..grid };
            self.climb(first + row * each * grid.stride, below, &mut nodes, row * grid.width);
        }
        let pitch = self.pitch;
        let mut fold = Fold { stepper: &self.stepper, pitch, levels: &mut self.levels, roots, at };
        for field in &plan.fields {
            let from = Planes { bytes: &nodes[field.plane * pitch..], pitch };
            fold.run(field, from, above, each * span);
        }
        self.spare.push(nodes);
    }

    fn climb_tile(&mut self, first: usize, mut grid: Grid, roots: &mut [u8], at: usize) {
        let (Pass { plan, span, source, .. }, stepper, pitch) =
            (self.pass, &self.stepper, self.pitch);
        if let Source::Arrays(arrays) = source {
            let (size, next) =
                (plan.inputs[0].bytes, first + grid.groups * grid.rows * grid.stride);
            stepper.look_ahead(arrays[0].get(next * size..).unwrap_or_default(), grid, size);
        }
        if let Source::Kernel(runner) = source {
            compute(runner, plan, first, grid, &mut self.results);
            grid = grid.dense();
        }
        let mut fold = Fold { stepper, pitch, levels: &mut self.levels, roots, at };
        for field in &plan.fields {
            let (sizes, record) = (field.sizes, plan.inputs[field.leaf.array].bytes);
            let mut leaves = match source {
                Source::Arrays(arrays) => {
                    &arrays[field.leaf.array][first * record + field.leaf.offset..]
                }
                Source::Kernel(_) => &self.results[field.leaf.array][field.leaf.offset..],
                Source::Nodes(nodes) => {
                    let bytes = &nodes.bytes[field.plane * nodes.pitch + first * sizes.word..];
                    fold.run(field, Planes { bytes, ..*nodes }, grid, *span);
                    continue;
                }
            };
            let mut grid = grid;
            if record != sizes.leaf || leaves.len() < (grid.extent() + SLACK) * record {
                let [runs, len] = grid.runs();
                let spacing = Spacing { bytes: sizes.leaf, stride: record };
                for run in 0..runs {
                    let from = &leaves[run * grid.stride * record..];
                    let to = &mut self.leaves[run * len * sizes.leaf..];
                    copy(from, spacing, to, Spacing::dense(sizes.leaf), len);
                }
                (leaves, grid) = (&self.leaves, grid.dense());
            }
            if sizes.leaf_is_node {
                fold.run(field, Planes { bytes: leaves, pitch }, grid, 1);
                continue;
            }
            let [runs, len] = grid.runs();
            for run in 0..runs {
                let from = Planes { bytes: &leaves[run * grid.stride * record..], pitch };
                let to = Planes { bytes: &mut self.lifted[run * len * sizes.word..], pitch };
                field.tree.run(stepper, Step::Lift(len), from, to);
            }
            fold.run(field, Planes { bytes: &self.lifted, pitch }, grid.dense(), 1);
        }
    }

    /// Hands over the roots that have these numbers among those of the whole pass.
    fn deliver(&mut self, roots: &[u8], numbers: Range<usize>) {
        let (Pass { plan, destination, .. }, pitch) = (self.pass, self.pitch);
        let (Range { start, end }, count) = (numbers.clone(), numbers.len());
        let mut finish = |field: &Field, scale: u64, take: &mut dyn FnMut([&[u8]; 2])| {
            let from = Planes { bytes: &roots[field.plane * pitch..], pitch };
            let imaginary = field.is_real_part.then(|| &from.bytes[field.sizes.words * pitch..]);
            let to = Planes { bytes: &mut self.levels[..], pitch };
            field.tree.run(&self.stepper, Step::Finish { count, imaginary, scale }, from, to);
            take([0, pitch].map(|plane| &self.levels[plane..][..count * field.sizes.word]));
        };
        match destination {
            Destination::Nodes(nodes) => {
                for Field { sizes, plane, .. } in &plan.fields {
                    for plane in *plane..plane + sizes.words {
                        let at = |node| plane * nodes.pitch + node * sizes.word;
                        // SAFETY: each unit has other numbers.
                        let to = unsafe { nodes.bytes.part(at(start)..at(end)) };
                        to.copy_from_slice(&roots[plane * pitch..][..count * sizes.word]);
                    }
                }
            }
            Destination::Overflows(overflows) => {
                for (field, overflow) in plan.fields.iter().zip(*overflows) {
                    if field.limit.is_some() {
                        finish(field, 0, &mut |[_, remarks]| {
                            if remarks.iter().fold(0, |any, byte| any | byte) != 0 {
                                overflow.store(1, Relaxed);
                            }
                        });
                    }
                }
            }
            Destination::Results(arrays, scale) => {
                let store = |words: &[u8], from: Spacing, place: Place| {
                    let stride = plan.outputs[place.array];
                    // SAFETY: each unit has other numbers.
                    let to = unsafe { arrays[place.array].part(start * stride..end * stride) };
                    let spacing = Spacing { bytes: place.bytes, stride };
                    copy(words, from, &mut to[place.offset..], spacing, count);
                };
                for field in plan.fields.iter().filter(|of| of.stores.iter().any(Option::is_some)) {
                    finish(field, scale[field.sizes.word / 8], &mut |planes| {
                        for (words, place) in planes.into_iter().zip(field.stores) {
                            if let Some(place) = place {
                                store(words, Spacing::dense(field.sizes.word), place);
                            }
                        }
                    });
                }
                for &gap in &plan.gaps {
                    self.leaves[..count * gap.bytes].fill(0);
                    store(&self.leaves, Spacing::dense(gap.bytes), gap);
                }
            }
        }
    }
}

/// All `len` of a kernel's results, whose records have `sizes`.
fn compute_all(device: &Device, runner: &Runner<'_>, sizes: &[usize], len: usize) -> Vec<Aligned> {
    let mut arrays: Vec<_> = sizes.iter().map(|size| Aligned::new(len * size)).collect();
    let shared: Vec<_> = arrays.iter_mut().map(|array| Disjoint::new(array)).collect();
    device.share(len.div_ceil(MOST_LANES), &|_, vectors| {
        let [start, end] = [vectors.start, vectors.end].map(|vector| len.min(vector * MOST_LANES));
        // SAFETY: each thread has other elements, and each part has room for their records.
        unsafe {
            let place = |(array, size): (&Disjoint<'_, u8>, &usize)| {
                array.part(start * size..end * size).as_mut_ptr()
            };
            runner.run(start..end, &shared.iter().zip(sizes).map(place).collect::<Vec<_>>());
        }
    });
    arrays
}

/// Writes a kernel's results for the grid that starts at element `first`, end to end.
fn compute(runner: &Runner<'_>, plan: &Plan, first: usize, grid: Grid, results: &mut [Aligned]) {
    let [runs, len] = grid.runs();
    let mut places = Vec::with_capacity(results.len());
    for run in 0..runs {
        places.clear();
        places.extend(
            results.iter_mut().zip(&plan.inputs).map(|(results, of)| {
                results[run * len * of.bytes..][..len * of.bytes].as_mut_ptr()
            }),
        );
        let start = first + run * grid.stride;
        // SAFETY: each element is in one tile, and each place has room for `len` records.
        unsafe { runner.run(start..start + len, &places) };
    }
}

/// Combines all rows of one field's nodes.
struct Fold<'a> {
    stepper: &'a Stepper,
    pitch: usize,
    levels: &'a mut [u8],
    /// The roots go to these nodes, from number `at` on.
    roots: &'a mut [u8],
    at: usize,
}

impl Fold<'_> {
    /// Each row stands for `span` leaves.
    fn run(&mut self, field: &Field, from: Planes<&[u8]>, grid: Grid, span: usize) {
        let (Self { stepper, pitch, at, .. }, Sizes { word, words, .. }) = (&*self, field.sizes);
        let (pitch, at, levels) = (*pitch, *at, grid.rows.next_power_of_two().ilog2() as usize);
        let step = Step::Combine { grid, span: span as u32 };
        field.tree.run(stepper, step, from, Planes { bytes: self.levels, pitch });
        let last =
            |level: usize| Planes { bytes: &self.levels[level % 2 * words * pitch..], pitch };
        let (from, bytes) =
            (levels.checked_sub(1).map_or(from, last), grid.groups * grid.width * word);
        for k in 0..words {
            let to = &mut self.roots[(field.plane + k) * pitch + at * word..];
            to[..bytes].copy_from_slice(&from.bytes[k * from.pitch..][..bytes]);
        }
    }
}
