//! The program in which a block computes a tile of the result, and each thread keeps a few of its rows
//! and columns in registers.
//!
//! The terms pass through shared memory in stages, as `[term][row]` and `[term][column]`. While one stage
//! is summed, the next is on its way to a second copy. Staging also makes a complex product a real one.

use super::problem::{Count, Form, Number, Operand, Problem, VECTOR_BYTES, Word};
use crate::matmul::order::RUN;
use crate::trace::{Block, Pointer, Tracer};
use crate::{Float, Mask};

/// A block's work. Sizes count reals.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Tile {
    /// The block's rows and columns. A strip is that many rows of one matrix.
    pub size: [usize; 2],
    /// Each thread's.
    pub share: [usize; 2],
    /// The terms in a stage.
    pub depth: usize,
    /// The blocks that a multiprocessor should hold.
    pub resident: usize,
    pub section: Section,
}

/// Where a thread keeps the sums of its earlier runs.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Section {
    /// A part is only one run.
    Nowhere,
    InRegisters,
    InSharedMemory,
}

/// What else the program is compiled for.
#[derive(Clone, Copy, Hash)]
pub struct Options {
    /// Whether the sums can be stored 16 bytes at a time.
    pub stores_vectors: bool,
    /// Whether a stage's terms are written out. OpenCL's compilers see to that themselves.
    pub unrolls: bool,
}

impl Tile {
    pub fn threads(self) -> usize {
        (self.size[0] / self.share[0]) * (self.size[1] / self.share[1])
    }

    /// For reals of `size` bytes.
    pub fn shared_bytes(self, size: usize) -> usize {
        let [rows, columns] = self.size;
        let section = if self.section == Section::InSharedMemory { rows * columns } else { 0 };
        2 * self.depth * ((rows + columns) * size + 2 * VECTOR_BYTES) + section * size
    }
}

pub fn program<T: Float>(block: &Block, form: Form, tile: Tile, options: Options) {
    let problem = Problem::<T>::new(block, form);
    let Problem { m, n, k, parts, span, .. } = problem;
    let (width, vector) = (form.width, VECTOR_BYTES / form.size);
    let (rows, columns) = (tile.size[0] as u32, (tile.size[1] / width) as u32);
    let (strips, bands) = ((m + (rows - 1)) / rows, (n + (columns - 1)) / columns);
    let (band, bands_before) = (block.number() % bands, block.number() / bands);
    let (part, strip) = (bands_before % parts, problem.first_strip + bands_before / parts);
    let (matrix, corner) = (strip / strips, [strip % strips * rows, band * columns]);
    let (first, len) = (part * span, span.min(k - part * span));

    let (starts, own) = (problem.starts(matrix.into()), own_corner(block, tile, vector));
    let sides = [0, 1].map(|side| {
        let operand = problem.operands[side];
        let start = starts[side] + first * operand.inner;
        Side::new(block, form, tile, side, operand, (start, corner[side]), own[side])
    });
    let depth = (tile.depth / width) as u32;
    let fetch = |stage: Count| sides.each_ref().map(|side| side.fetch(stage * depth, len));
    let put = |stage: Count, fetched: [Vec<Number<T>>; 2]| {
        sides.iter().zip(fetched).for_each(|(side, fetched)| side.put(stage, &fetched));
        block.barrier();
    };
    let add_term = |run: &mut [Number<T>], stage, p, skipped| {
        let [a, b] = sides.each_ref().map(|side| side.terms(stage, p, skipped));
        for (row, a) in run.chunks_mut(b.len()).zip(a) {
            row.iter_mut().zip(&b).for_each(|(sum, &b)| *sum = a.mul_add(b, *sum));
        }
    };
    let zeros = vec![Number::<T>::from(0.0); tile.share[0] * tile.share[1]];
    let (stages, per_run) = ((len + (depth - 1)) / depth, (RUN / tile.depth) as u32);
    let sum_run = |number: Count| {
        let (mut run, before) = (zeros.clone(), number * per_run);
        block.repeat((stages - before).min(per_run), &mut run, |run, stage| {
            let stage = before + stage;
            let next = fetch(stage + 1);
            if options.unrolls {
                (0..tile.depth).for_each(|p| add_term(run, stage, 0.into(), p));
            } else {
                let terms = Count::from(tile.depth as u32);
                block.repeat(terms, run, |run, p| add_term(run, stage, p, 0));
            }
            put(stage + 1, next);
        });
        run
    };

    put(0.into(), fetch(0.into()));
    let runs = (stages + (per_run - 1)) / per_run;
    let section = add_runs(block, tile.section, &zeros, runs, &sum_run);

    let stored = if options.stores_vectors { vector } else { width };
    for (i, sums) in section.chunks(tile.share[1]).enumerate() {
        let row = corner[0] + own[0] + sides[0].offset(i) as u32;
        let column = corner[1] + own[1] / width as u32;
        let place = problem.sum(part.into(), (matrix * m + row) * n + column);
        for (number, sums) in sums.chunks(stored).enumerate() {
            let offset = sides[1].offset(number * stored);
            let is_inside = row.lt(m) & (column + (offset / width) as u32).lt(n);
            block.when(is_inside, || place.plus(offset).store_run(sums));
        }
    }
}

/// The sum of `runs`, one after another.
fn add_runs<T: Float>(
    block: &Block,
    section: Section,
    zeros: &[Number<T>],
    runs: Count,
    sum_run: &dyn Fn(Count) -> Vec<Number<T>>,
) -> Vec<Number<T>> {
    let add = |sums: &[Number<T>], run: &[Number<T>]| -> Vec<_> {
        sums.iter().zip(run).map(|(&sum, &run)| sum + run).collect()
    };
    match section {
        Section::Nowhere => add(zeros, &sum_run(0.into())),
        Section::InRegisters => {
            let mut sums = zeros.to_vec();
            block.repeat(runs, &mut sums, |sums, run| {
                sums.copy_from_slice(&add(sums, &sum_run(run)))
            });
            sums
        }
        Section::InSharedMemory => {
            let (threads, vector) = (block.threads(), VECTOR_BYTES / size_of::<T>());
            let own =
                block.shared::<Number<T>>(zeros.len() * threads).at(block.thread() * vector as u32);
            let places = (0..zeros.len()).step_by(vector).map(|first| own.plus(first * threads));
            places.clone().for_each(|place| place.store_run(&zeros[..vector]));
            block.for_each(runs, |run| {
                for (place, run) in places.clone().zip(sum_run(run).chunks(vector)) {
                    place.store_run(&add(&place.load_run(vector), run));
                }
            });
            places.flat_map(|place| place.load_run(vector)).collect()
        }
    }
}

/// A thread's first row and column in the tile. A warp is 4 threads high and 8 wide, and each four
/// neighbours make a square: NVIDIA's shared memory then serves a wide load in half the time.
fn own_corner(block: &Block, tile: Tile, vector: usize) -> [Word; 2] {
    let (thread, warps_across) = (block.thread(), (tile.size[1] / tile.share[1] / 8) as u32);
    let (warp, lane) = (thread / 32, thread & 31);
    let down = warp / warps_across * 4 + lane / 16 * 2 + (lane & 1);
    let across = warp % warps_across * 8 + lane / 2 % 8;
    [down, across].map(|place| place * vector as u32)
}

/// One operand's way through shared memory.
struct Side<'a, T: Float> {
    block: &'a Block,
    operand: Operand<T>,
    width: usize,
    /// Whether this is a complex right operand, whose `b` gives `b` and, as the next term, `i b`.
    expands: bool,
    /// The reals from one term to the next in shared memory, and from one copy to the other.
    pitch: usize,
    copy: usize,
    loads: Vec<Load<T>>,
    /// The thread's first real of the first term.
    own: Pointer<Number<T>>,
    /// Its reals are vectors, this far apart.
    share: usize,
    spacing: usize,
}

/// One of a thread's loads for each stage.
struct Load<T: Float> {
    /// Unless all threads have it.
    is_active: Option<Mask<Tracer>>,
    /// Its first element along the terms, and in the operand, in the first stage.
    term: Word,
    element: Word,
    to: Pointer<Number<T>>,
}

impl<'a, T: Float> Side<'a, T> {
    /// `start` is the part's first element of the matrix, and `corner` the tile's first row or column.
    fn new(
        block: &'a Block,
        Form { size, width, .. }: Form,
        tile: Tile,
        side: usize,
        operand: Operand<T>,
        (start, corner): (Word, Count),
        own: Word,
    ) -> Self {
        let (vector, reals, expands) =
            (VECTOR_BYTES / size, tile.size[side], side == 1 && width == 2);
        // The gap spreads a column over the banks.
        let pitch = reals + vector;
        let shared = block.shared::<Number<T>>(2 * tile.depth * pitch);
        let (spread, taken) = (if expands { 2 } else { 1 }, operand.layout.vector);
        let (outers, terms) = (reals / spread, tile.depth / width);
        let (count, is_along_terms) = (outers * terms / taken, operand.layout.is_along_terms);
        let line = (if is_along_terms { terms } else { outers } / taken) as u32;
        let load = |first: usize| {
            let (thread, lines_before) = (block.thread(), first as u32 / line);
            let (along, across) = (thread % line + first as u32 % line, thread / line);
            let (along, across) = (along * taken as u32, across + lines_before);
            let (term, outer) = if is_along_terms { (along, across) } else { (across, along) };
            // Beyond the matrix any elements will do, since their sums are not stored.
            let last = operand.extent - if is_along_terms { 1 } else { taken as u32 };
            let left = count - first;
            Load {
                is_active: (left < block.threads()).then(|| thread.lt(left as u32)),
                term,
                element: start + (corner + outer).min(last) * operand.outer + term * operand.inner,
                to: shared.at(term * (width * pitch) as u32 + outer * spread as u32),
            }
        };
        let (loads, share) =
            ((0..count).step_by(block.threads()).map(load).collect(), tile.share[side]);
        let (copy, own, spacing) = (tile.depth * pitch, shared.at(own), reals / share * vector);
        Self { block, operand, width, expands, pitch, copy, loads, own, share, spacing }
    }

    /// How far the thread's real of this number is from its first.
    fn offset(&self, number: usize) -> usize {
        let vector = VECTOR_BYTES / size_of::<T>();
        number / vector * self.spacing + number % vector
    }

    /// The thread's loads for the stage that starts at `first`. Terms from `len` on are zero.
    fn fetch(&self, first: Count, len: Count) -> Vec<Number<T>> {
        let Operand { layout, elements, inner, .. } = self.operand;
        let fetch = |load: &Load<T>| {
            let mut reals = vec![Number::<T>::from(0.0); layout.vector * self.width];
            let (exists, place) =
                ((load.term + first).lt(len), elements.at(load.element + first * inner));
            let exists = load.is_active.map_or(exists, |is_active| exists & is_active);
            self.block.branch(exists, &mut reals, |reals| {
                reals.copy_from_slice(&place.load_run(reals.len()))
            });
            reals
        };
        self.loads.iter().flat_map(fetch).collect()
    }

    /// Stores what [`fetch`](Self::fetch) gave, in the stage's copy.
    fn put(&self, stage: Count, fetched: &[Number<T>]) {
        for (load, reals) in self.loads.iter().zip(fetched.chunks(fetched.len() / self.loads.len()))
        {
            // What goes to each of the consecutive real terms.
            let rows = |reals: &[Number<T>]| -> Vec<Vec<Number<T>>> {
                let pairs = reals.chunks(2);
                match self.width {
                    1 => vec![reals.into()],
                    _ if self.expands => {
                        vec![reals.into(), pairs.flat_map(|b| [-b[1], b[0]]).collect()]
                    }
                    _ => [0, 1].map(|part| pairs.clone().map(|a| a[part]).collect()).into(),
                }
            };
            let each = if self.operand.layout.is_along_terms { self.width } else { reals.len() };
            let to = load.to.at((stage & 1) * self.copy as u32);
            let store = || {
                for (p, row) in reals.chunks(each).flat_map(rows).enumerate() {
                    to.plus(p * self.pitch).store_run(&row);
                }
            };
            match load.is_active {
                Some(is_active) => self.block.when(is_active, store),
                None => store(),
            }
        }
    }

    /// The thread's reals of a stage's term `p + skipped`.
    fn terms(&self, stage: Count, p: Count, skipped: usize) -> Vec<Number<T>> {
        let vector = VECTOR_BYTES / size_of::<T>();
        let term = self.own.at((stage & 1) * self.copy as u32 + p * self.pitch as u32);
        let load = |first| term.plus(skipped * self.pitch + self.offset(first)).load_run(vector);
        (0..self.share).step_by(vector).flat_map(load).collect()
    }
}
