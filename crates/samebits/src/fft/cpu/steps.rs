//! The steps of a transform on a CPU. Each reads all of a bundle's lines, and writes them elsewhere.

use super::vectors::{Butterflies, Ends, Kernels, Products, Twiddles};
use super::view::{Bundle, Lanes, Pieces, Stream, View};
use crate::fft::arithmetic::Direction;
use crate::fft::recipe::{Packing, Pass};
use crate::fft::stages::{Job, Stage, partition};
use std::ops::Range;

/// The most that a tile may take, and the most that stays in the first cache.
pub const TILE_BYTES: usize = 256 << 10;
const CACHED_BYTES: usize = 32 << 10;
/// The elements of a line, or the columns of a stage, in a unit of work.
const UNIT_ELEMENTS: usize = 2048;
const UNIT_COLUMNS: usize = 64;

pub struct Step {
    action: Action,
    /// The complex values that it writes to each line.
    pub len: usize,
    scale: f64,
}

enum Action {
    /// Copies the input, cut or padded, as complex values.
    Import,
    /// Multiplies the first `values` by a table, and pads them with zeros.
    Multiply {
        table: usize,
        values: usize,
    },
    Tangle,
    /// `order` tells where the passes leave each of their results in the tile.
    Passes {
        stage: Stage,
        direction: Direction,
        order: Vec<u32>,
    },
    /// Copies complex values to the output.
    Export,
}

/// A job's steps, and what they run with.
pub struct Steps<'a> {
    pub job: Job<'a>,
    kernels: Kernels,
    tables: &'a [u8],
    pub list: Vec<Step>,
    pub tile_bytes: usize,
    /// The points of all passes, over a line's values.
    passes_per_line: usize,
}

/// What a thread works with.
pub struct Workspace {
    /// It has [`Steps::tile_bytes`].
    pub tile: *mut u8,
    /// The next bundle's input and output, if they have no gaps and fit in the cache. Otherwise each
    /// tile prefetches the next tile's.
    pub ahead: Option<[Stream; 2]>,
}

/// A direction in which the columns of a stage lie.
#[derive(Clone, Copy)]
struct Dimension {
    count: usize,
    /// The bytes to the next column in the input, in the output and in the twiddles.
    strides: [usize; 3],
}

impl<'a> Steps<'a> {
    /// The steps are quickest for the first `bundles`, which all but the last are like.
    pub fn new(job: Job<'a>, kernels: Kernels, tables: &'a [u8], bundles: [Bundle; 2]) -> Self {
        let (recipe, mut list, bundle) = (job.recipe, Vec::new(), bundles[0]);
        let ([from, to], [inputs, outputs]) = (recipe.packings, recipe.values);
        let point = 2 * job.word * kernels.lanes;
        let stages = partition(&recipe.passes, &|stage| cost(stage, bundle, kernels.lanes, point));
        let mut add = |action, len| list.push(Step { action, len, scale: 1.0 });
        let passes = |stage: &Stage, direction| {
            let order = order(&recipe.passes[stage.passes.clone()]);
            Action::Passes { stage: stage.clone(), direction, order }
        };
        // Whether vectors of complex values can be moved straight from or to the caller's array.
        let is_direct = |packing| match packing {
            Packing::Complex | Packing::Tangled => job.axis.inner == 1 || bundle.across,
            Packing::Pairs => job.axis.inner == 1,
            Packing::Real | Packing::Half => false,
        };

        // A tile that overlaps another would read its results.
        let overlaps = !bundles[1].lines.is_multiple_of(kernels.lanes);
        let is_one_step = stages.len() == 1 && recipe.bluestein.is_none();
        if job.pads() || !is_direct(from) || (job.in_place && is_one_step && overlaps) {
            let len = match from {
                Packing::Tangled => inputs + 1,
                _ => recipe.bluestein.map_or(recipe.points, |_| inputs),
            };
            add(Action::Import, len);
        }
        if from == Packing::Tangled {
            add(Action::Tangle, inputs);
        }
        let mut direction = job.direction;
        if let Some(tables) = recipe.bluestein {
            add(Action::Multiply { table: tables.chirp, values: inputs }, recipe.points);
            stages.iter().for_each(|stage| add(passes(stage, direction), recipe.points));
            add(Action::Multiply { table: tables.filter, values: recipe.points }, recipe.points);
            direction = direction.opposite();
        }
        stages.iter().for_each(|stage| add(passes(stage, direction), recipe.points));
        if let Some(tables) = recipe.bluestein {
            add(Action::Multiply { table: tables.chirp, values: outputs }, outputs);
        }
        if to == Packing::Tangled {
            add(Action::Tangle, outputs + 1);
        }
        let last = list.last_mut().expect("there is a stage");
        last.scale = job.scale;
        if !is_direct(to) {
            let len = if to == Packing::Half { outputs } else { last.len };
            list.push(Step { action: Action::Export, len, scale: 1.0 });
        }
        let tile_bytes = stages.iter().map(|stage| stage.points * point).max().unwrap_or(0);
        let turns = if recipe.bluestein.is_some() { 2 } else { 1 };
        let passes_per_line = turns * recipe.passes.len() * recipe.points / inputs.max(outputs);
        Self { job, kernels, tables, list, tile_bytes, passes_per_line }
    }

    /// The bytes in a tile's point.
    pub fn point_bytes(&self) -> usize {
        2 * self.job.word * self.kernels.lanes
    }

    /// The units of a step's work, which write different places.
    pub fn units(&self, step: &Step, bundle: Bundle) -> usize {
        let Action::Passes { stage, .. } = &step.action else {
            return elements(step, bundle).count();
        };
        let [lanes, middle, outer] = self.dimensions(stage, bundle, [View::zeros(); 2]);
        Pieces { total: lanes.count, size: UNIT_COLUMNS }.count() * middle.count * outer.count
    }

    /// # Safety
    /// The first view must hold what the step before wrote, or the job's input. The second must have room
    /// for the step's results, or the job's. No other thread may use the tile or run the same units.
    pub unsafe fn run(
        &self,
        step: &Step,
        (bundle, mut views): (Bundle, [View; 2]),
        units: Range<usize>,
        workspace: &mut Workspace,
    ) {
        // Only a copy sees the caller's reals one by one.
        let copies = [matches!(step.action, Action::Import), matches!(step.action, Action::Export)];
        let ends = [self.list.first(), self.list.last()];
        for side in 0..2 {
            let is_end = ends[side].is_some_and(|end| std::ptr::eq(end, step));
            if is_end && !copies[side] && self.job.recipe.packings[side].is_real() {
                views[side] = views[side].alternate(0);
            }
        }
        if let Action::Passes { .. } = step.action {
            // SAFETY: passed on to the caller.
            return unsafe { self.passes(step, (bundle, views), units, workspace) };
        }
        for unit in units {
            let range = || elements(step, bundle).get(unit);
            // SAFETY: passed on to the caller.
            unsafe {
                match step.action {
                    Action::Import => self.import(bundle, views, range()),
                    Action::Export => self.export(bundle, views, range()),
                    Action::Tangle => self.tangle(step, bundle, views, range()),
                    Action::Multiply { table, values } => {
                        let (range, padding) = split(range(), values);
                        self.multiply(step, (bundle, views), range, (table, None));
                        bundle.copy([View::zeros(), views[1]], padding, 2 * self.job.word);
                    }
                    Action::Passes { .. } => unreachable!(),
                }
            }
        }
    }

    fn entry(&self, number: usize) -> *mut u8 {
        self.tables[number * 2 * self.job.word..].as_ptr().cast_mut()
    }

    /// Lanes run along the first.
    fn dimensions(&self, stage: &Stage, bundle: Bundle, [from, to]: [View; 2]) -> [Dimension; 3] {
        let &Stage { points, left, done, .. } = stage;
        let lines = Dimension { count: bundle.lines, strides: [from.line, to.line, 0] };
        let strides = [done * from.step, points * done * to.step, 2 * self.job.word];
        let m = Dimension { count: left, strides };
        let l = Dimension { count: done, strides: [from.step, to.step, 0] };
        match (bundle.across || left * done == 1, done) {
            (true, _) => [lines, l, m],
            (false, 1) => [m, l, lines],
            (false, _) => [l, m, lines],
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn passes(
        &self,
        step: &Step,
        (bundle, [from, to]): (Bundle, [View; 2]),
        units: Range<usize>,
        workspace: &mut Workspace,
    ) {
        let Action::Passes { stage, direction, order } = &step.action else { unreachable!() };
        let (Kernels { lanes, gather, scatter, pass, .. }, size) =
            (self.kernels, 2 * self.job.word);
        let (passes, tile) = (&self.job.recipe.passes[stage.passes.clone()], workspace.tile);
        let dimensions = self.dimensions(stage, bundle, [from, to]);
        let (Dimension { count, strides }, point) = (dimensions[0], lanes * size);
        let (count, steps) =
            (count.min(lanes), [stage.left * stage.done * from.step, stage.done * to.step]);
        // The share of a tile's points that each pass prefetches, in 256ths.
        let share =
            256 / if workspace.ahead.is_some() { self.passes_per_line } else { passes.len() };

        let mut tiles = tiles(dimensions, count, units).peekable();
        while let Some(offsets) = tiles.next() {
            let place =
                |side: usize, offsets: &[usize; 3]| [from, to][side].shifted(offsets[side]).address;
            let places = |side| Lanes {
                address: place(side, &offsets),
                stride: strides[side] as isize,
                count,
            };
            let next = tiles.peek().unwrap_or(&offsets);
            let stream =
                |side: usize| Stream { address: place(side, next), stride: steps[side].max(point) };
            let mut nearby = [stream(0), stream(1)];
            let ahead = workspace.ahead.as_mut().unwrap_or(&mut nearby);
            // SAFETY: the columns are the stage's, and the tables end with an entry for each lane.
            unsafe {
                gather(places(0), [stage.points, steps[0]], tile);
                let mut before = 1;
                for &Pass { radix, left, twiddles } in passes {
                    let twiddles = twiddles.map(|first| Twiddles {
                        address: self.entry(first).add(offsets[2]),
                        strides: [stage.left * size, left * size],
                        differ: strides[2] != 0,
                    });
                    let (after, prefetches) = (left / stage.left, (radix * share).div_ceil(256));
                    let direction = *direction;
                    pass(radix)(
                        tile,
                        &Butterflies { before, after, direction, twiddles, prefetches },
                        ahead,
                    );
                    before *= radix;
                }
                scatter(tile, order, step.scale, (places(1), steps[1]));
            }
        }
    }

    /// Multiplies the elements `range` by a table's, or tangles each `n` with `mirror - n`.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn multiply(
        &self,
        step: &Step,
        (bundle, [from, to]): (Bundle, [View; 2]),
        range: Range<usize>,
        (table, mirror): (usize, Option<usize>),
    ) {
        if range.is_empty() {
            return;
        }
        let factors = View { address: self.entry(table), line: 0, step: 2 * self.job.word };
        fn arranged<E>(bundle: Bundle, [lines, elements]: [E; 2]) -> [E; 2] {
            if bundle.across { [elements, lines] } else { [lines, elements] }
        }
        let operand = |view: View, n, sign: isize| {
            (view.at(0, n), arranged(bundle, [view.line as isize, sign * view.step as isize]))
        };
        let ([rows, columns], n) = (arranged(bundle, [bundle.lines, range.len()]), range.start);
        let products = Products {
            rows,
            columns,
            from: operand(from, n, 1),
            mirror: mirror.map(|mirror| operand(from, mirror - n, -1)),
            factors: operand(factors, n, 1),
            to: operand(to, n, 1),
            direction: self.job.direction,
            scale: step.scale,
        };
        // SAFETY: passed on to the caller.
        unsafe { (self.kernels.multiply)(&products) };
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn tangle(&self, step: &Step, bundle: Bundle, views: [View; 2], range: Range<usize>) {
        let half = self.job.recipe.len / 2;
        let (inside, tables) = (range.start.max(1)..range.end.min(half), self.job.recipe.tangles);
        let which = if step.len == half { Ends::Tangle } else { Ends::Untangle };
        // SAFETY: passed on to the caller. No other unit writes either end.
        unsafe {
            self.multiply(step, (bundle, views), inside, (tables, Some(half)));
            for line in (0..bundle.lines).filter(|_| range.start == 0) {
                let [from, to] = views.map(|view| [view.at(line, 0), view.at(line, half)]);
                (self.kernels.ends)(which, from, to, step.scale);
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn import(&self, bundle: Bundle, [from, to]: [View; 2], range: Range<usize>) {
        let (packing, word) = (self.job.recipe.packings[0], self.job.word);
        let given = self.job.axis.len.min(packing.elements(self.job.recipe.len));
        // SAFETY: passed on to the caller.
        let copy = |from, to, given, size| unsafe {
            let (range, padding) = split(range.clone(), given);
            bundle.copy([from, to], range, size);
            bundle.copy([View::zeros(), to], padding, size);
        };
        match packing {
            Packing::Real => {
                copy(from, to, given, word);
                copy(from, to.shifted(word), 0, word);
            }
            Packing::Pairs => {
                copy(from.alternate(0), to, given.div_ceil(2), word);
                copy(from.alternate(1), to.shifted(word), given / 2, word);
            }
            _ => copy(from, to, given, 2 * word),
        }
        for line in (0..bundle.lines).take_while(|_| packing == Packing::Half && range.start == 0) {
            let first = [to.at(line, 0); 2];
            // SAFETY: this unit has just written there.
            unsafe { (self.kernels.ends)(Ends::HalveFirst, first, first, 1.0) };
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn export(&self, bundle: Bundle, [from, to]: [View; 2], range: Range<usize>) {
        let word = self.job.word;
        // SAFETY: passed on to the caller.
        let copy = |from, to, range: &Range<_>, size| unsafe {
            bundle.copy([from, to], range.clone(), size);
        };
        match self.job.recipe.packings[1] {
            Packing::Complex | Packing::Tangled => copy(from, to, &range, 2 * word),
            Packing::Real => copy(from, to, &range, word),
            Packing::Pairs => {
                copy(from, to.alternate(0), &range, word);
                copy(from.shifted(word), to.alternate(1), &range, word);
            }
            Packing::Half => {
                copy(from, to, &range, 2 * word);
                copy(View::zeros(), to.shifted(word), &(range.start..1), word);
            }
        }
    }
}

/// Where each tile of `count` columns starts, in bytes of the input, the output and the twiddles.
fn tiles(
    [inner, middle, outer]: [Dimension; 3],
    count: usize,
    units: Range<usize>,
) -> impl Iterator<Item = [usize; 3]> {
    let pieces = Pieces { total: inner.count, size: UNIT_COLUMNS };
    let each = pieces.count();
    units.flat_map(move |unit| {
        let (columns, rest) = (pieces.get(unit % each), unit / each);
        let (j, k, last) = (rest % middle.count, rest / middle.count, columns.end - count);
        // The last tile overlaps the one before it, rather than leave lanes idle.
        columns.step_by(count).map(move |i| {
            let offset = |array: usize| {
                i.min(last) * inner.strides[array]
                    + j * middle.strides[array]
                    + k * outer.strides[array]
            };
            [offset(0), offset(1), offset(2)]
        })
    })
}

/// The units of a step that is not a stage.
fn elements(step: &Step, bundle: Bundle) -> Pieces {
    let size = if bundle.across { UNIT_ELEMENTS.div_ceil(bundle.lines) } else { UNIT_ELEMENTS };
    Pieces { total: step.len, size }
}

/// The parts of `range` below `limit`, and from it on.
fn split(range: Range<usize>, limit: usize) -> (Range<usize>, Range<usize>) {
    let middle = limit.clamp(range.start, range.end);
    (range.start..middle, middle..range.end)
}

/// Passes in place leave their results with the digits of their numbers reversed.
fn order(passes: &[Pass]) -> Vec<u32> {
    passes.iter().fold(vec![0], |places, pass| {
        let radix = pass.radix as u32;
        (0..radix).flat_map(|k| places.iter().map(move |place| place * radix + k)).collect()
    })
}

/// About the cycles that a stage takes for each vector of its results. A tile's `point` is in bytes.
fn cost(stage: &Stage, bundle: Bundle, lanes: usize, point: usize) -> Option<f64> {
    let (columns, transpositions) = match (bundle.across, stage.left, stage.done) {
        (true, ..) => (bundle.lines, 0),
        (false, 1, 1) => (bundle.lines, 2),
        (false, left, 1) => (left, 1),
        (false, _, done) => (done, 0),
    };
    let (bytes, passes) = (stage.points * point, stage.passes.len());
    let moves = if columns < lanes { 20 + 4 * columns } else { 12 + 6 * transpositions };
    let misses = if bytes > CACHED_BYTES { 3 * passes + 4 } else { 0 };
    let cycles = (8 * passes + moves + misses) * columns.next_multiple_of(lanes);
    (bytes <= TILE_BYTES).then(|| cycles as f64 / columns as f64 + 100.0 / stage.points as f64)
}
