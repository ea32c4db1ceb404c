//! Divides a transform into launches, and each launch's work among a block's threads.

use crate::device::BlockLimits;
use crate::fft::arithmetic::Direction;
use crate::fft::recipe::{Packing, Recipe};
use crate::fft::stages::{Job, Stage, partition};

/// The bytes of a cache line, of the least that memory moves, and of a row of shared memory's banks.
pub const LINE: usize = 128;
const SECTOR: usize = 32;
const WARP: usize = 32;
/// A block takes about this much, unless its columns need more, and each of its threads so many values.
const BLOCK_BYTES: usize = 32 << 10;
const THREAD_VALUES: usize = 16;
/// The time of a launch, in percent, by the neighbouring bytes that it loads and stores.
const BY_WIDTH: [(usize, usize); 3] = [(LINE, 100), (LINE / 2, 102), (SECTOR, 112)];
/// The same for one and for two resident blocks, which leave memory idle while they compute.
const BY_RESIDENT: [usize; 2] = [130, 104];
/// The 32-bit registers of a multiprocessor, and the most that a thread should have. With more,
/// too few threads are resident, and another launch is quicker.
const REGISTERS: usize = 1 << 16;
const THREAD_REGISTERS: usize = 136;
/// Those that a thread needs besides its values and a few twiddles.
const INDEX_REGISTERS: usize = 24;

/// One stage, with whatever comes before and after it. Without rounds, it only untangles.
#[derive(Clone, Hash)]
pub struct Launch {
    pub word: usize,
    pub direction: Direction,
    /// Whether a line's elements lie apart.
    pub strided: bool,
    pub from: End,
    pub to: End,
    pub stage: Stage,
    pub rounds: Vec<Round>,
    /// The stage's columns in a block.
    pub batch: usize,
    pub threads: usize,
    /// The blocks that a multiprocessor's registers hold.
    pub resident: usize,
    pub shared_bytes: usize,
}

/// The lines that a launch reads or writes.
#[derive(Clone, Copy, Hash)]
pub struct End {
    pub packing: Packing,
    /// Later values are zeros when read, and are not written.
    pub values: usize,
    /// Where the tables start that the values are multiplied by, and are tangled with.
    pub chirp: Option<usize>,
    pub tangles: usize,
}

/// A pass within a block. Between two rounds, the values go through shared memory.
#[derive(Clone, Copy, Hash)]
pub struct Round {
    /// One for a copy, which only changes how the threads share the values.
    pub radix: usize,
    /// Counted within the stage.
    pub done: usize,
    pub direction: Direction,
    pub twiddles: Option<usize>,
    pub filter: Option<usize>,
    /// Whether neighbouring threads take neighbouring columns, rather than neighbouring butterflies.
    pub across: bool,
}

/// The launches of a job, which depend only on its recipe, its direction and whether it is strided.
pub fn launches(job: Job<'_>, limits: BlockLimits) -> Vec<Launch> {
    let (recipe, direction) = (job.recipe, job.direction);
    let end = |packing, values, chirp| End { packing, values, chirp, tangles: recipe.tangles };
    let chirp = recipe.bluestein.map(|tables| tables.chirp);
    let [from, to] = [0, 1].map(|side| end(recipe.packings[side], recipe.values[side], chirp));
    let between = end(Packing::Complex, recipe.points, None);

    // The directions in which the passes run, and the filter after each.
    let turns = match recipe.bluestein {
        Some(tables) => vec![(direction, Some(tables.filter)), (direction.opposite(), None)],
        None => vec![(direction, None)],
    };
    let launch = |stage: &Stage, turns: &[_]| {
        let rounds = turns.iter().flat_map(|&turn| rounds(recipe, stage, turn)).collect();
        let (strided, stage, shared_bytes) =
            (job.axis.inner > 1, stage.clone(), limits.shared_bytes);
        let [from, to] = if stage.points == recipe.points { [from, to] } else { [between; 2] };
        let (word, batch, threads, resident) = (job.word, 1, WARP.min(limits.threads), 0);
        let mut launch = Launch {
            word,
            direction,
            strided,
            from,
            to,
            stage,
            rounds,
            batch,
            threads,
            resident,
            shared_bytes,
        };
        launch.coalesce();
        launch.fit(limits).map(|cost| (launch, cost))
    };
    let stages = partition(&recipe.passes, &|stage| match stage.points == recipe.points {
        true => Some(launch(stage, &turns)?.1),
        false => Some(launch(stage, &turns[..1])?.1 * turns.len() as f64),
    });
    let chosen = |stage, turns| launch(stage, turns).expect("the stage has a cost").0;
    if let [whole] = &stages[..] {
        return vec![chosen(whole, &turns)];
    }
    let each = |turn| stages.iter().map(move |stage| chosen(stage, turn));
    let mut launches: Vec<_> = turns.chunks(1).flat_map(each).collect();
    launches[0].from = from;
    let last = launches.last_mut().expect("there is a stage");
    last.to = to;
    if to.packing == Packing::Tangled {
        last.to.packing = Packing::Complex;
        let (from, to) = (End { chirp: None, ..last.to }, End { chirp: None, ..to });
        let stage = Stage { passes: 0..0, points: 1, left: 1, done: to.values / 2 + 1 };
        let (threads, rounds) = (limits.threads.min(256), Vec::new());
        let untangle = Launch { from, to, stage, rounds, batch: threads, threads, ..*last };
        launches.push(Launch { resident: 0, ..untangle });
    }
    launches
}

fn rounds(recipe: &Recipe, stage: &Stage, turn: (Direction, Option<usize>)) -> Vec<Round> {
    let round = |number: usize| {
        let (pass, (direction, filter)) = (recipe.passes[number], turn);
        let done = stage.points * stage.left / (pass.radix * pass.left);
        let filter = filter.filter(|_| pass.left == 1);
        Round { radix: pass.radix, done, direction, twiddles: pass.twiddles, filter, across: false }
    };
    stage.passes.clone().map(round).collect()
}

/// The blocks that a multiprocessor holds. Each of its four schedulers has registers for whole warps.
fn resident(threads: usize, registers: usize) -> usize {
    (REGISTERS / (4 * WARP * registers) * 4 / threads.div_ceil(WARP)).min(16)
}

impl Launch {
    /// Whether its last round's results go through shared memory, to meet their mirrors.
    pub fn untangles(&self) -> bool {
        self.to.packing == Packing::Tangled
    }

    /// Lets neighbouring threads load and store neighbouring values, with copies if need be.
    fn coalesce(&mut self) {
        let Stage { points, left, done, .. } = self.stage;
        let (reads_across, writes_across) =
            (self.strided || left * done > 1, self.strided || done > 1);
        self.rounds.iter_mut().for_each(|round| round.across = reads_across);
        let (first, size) = (self.rounds[0], 2 * self.word);
        let copy =
            |done, across| Round { radix: 1, done, twiddles: None, filter: None, across, ..first };
        let is_scattered =
            |radix: usize| points * size > SECTOR / 2 && points / radix * size < 2 * SECTOR;
        if !reads_across && is_scattered(first.radix) {
            self.rounds.insert(0, copy(1, false));
        }
        let last = self.rounds.len() - 1;
        if writes_across || self.untangles() {
            return;
        }
        match is_scattered(self.rounds[last].radix) || (reads_across && last == 0) {
            true => self.rounds.push(copy(points, false)),
            false => self.rounds[last].across = false,
        }
    }

    /// Chooses the batch and the threads, and gives the time in copies of the array, roughly.
    fn fit(&mut self, limits: BlockLimits) -> Option<f64> {
        let (points, size) = (self.stage.points, 2 * self.word);
        let usual = 1 << (BLOCK_BYTES / size / points).max(1).ilog2();
        let widths = if self.rounds[0].across { &BY_WIDTH[..] } else { &[(size, 100)] };
        // A small device may have room only for less than the usual batch.
        let smaller = (1..=usize::ilog2(usual)).map(|halvings| (usual >> halvings, 400));
        let batches = widths.iter().map(|&(bytes, percent)| (usual.max(bytes / size), percent));
        let options = batches.chain(smaller).filter_map(|(batch, percent)| {
            let (threads, resident) = self.threads_for(batch, limits)?;
            let waits = BY_RESIDENT.get(resident - 1).unwrap_or(&100);
            Some((percent * waits, [batch, threads, resident]))
        });
        let cost;
        (cost, [self.batch, self.threads, self.resident]) =
            options.min_by_key(|option| option.0)?;
        // Of equal partitions, the most even is best.
        Some(cost as f64 / 1e4 + 1e-6 * points as f64)
    }

    /// The threads that leave the fewest idle, with about [`THREAD_VALUES`] each, and their resident blocks.
    fn threads_for(&self, batch: usize, limits: BlockLimits) -> Option<(usize, usize)> {
        let (values, words) = (batch.checked_mul(self.stage.points)?, self.word / 2);
        if values * 2 * self.word > limits.shared_bytes {
            return None;
        }
        let options = (WARP.min(limits.threads)..=limits.threads.min(1024)).step_by(WARP);
        // A convolution has the same twiddles twice, and the assembler keeps some of them if it can.
        let convolves = self.rounds.iter().any(|round| round.direction != self.rounds[0].direction);
        let kept = if convolves { 8 * words } else { 0 };
        let options = options.filter_map(|threads| {
            let held = |round: &Round| (values / round.radix).div_ceil(threads) * round.radix;
            let most = self.rounds.iter().map(held).max()?;
            let registers = ((most + 4) * words + INDEX_REGISTERS).next_multiple_of(8);
            let slots = threads * self.rounds.iter().map(held).sum::<usize>();
            let cost = slots * (70 + 10 * most.max(THREAD_VALUES) / most.min(THREAD_VALUES));
            let fits = registers <= THREAD_REGISTERS && resident(threads, registers) > 0;
            fits.then(|| (cost, threads, resident(threads, registers + kept).max(1)))
        });
        options.min().map(|(_, threads, resident)| (threads, resident))
    }
}
