//! How a GPU's blocks share out an array, and the words that their programs move.
//!
//! A block's tile has `groups * depth * width` items, with the last varying fastest. An item is `run`
//! successive elements of one line. Each thread takes `rounds` items, a whole block apart.

use crate::device::{BlockLimits, Blocks, Slot};
use crate::trace::{Block, Tracer, build, with_variables};
use crate::{Axis, Int, Integer, Mask, U32};
use samebits_ir::{Op, Type, Unary, Var};

pub type Index = U32<Tracer>;

const THREADS: usize = 256;
/// The longest item. One of `f32` is a single load.
pub const RUN: usize = 4;
/// A tile is at least this wide if the array is, so that a warp reads whole cache lines.
const WARP: usize = 32;

/// Its extents are powers of two.
#[derive(Clone, Copy, Hash)]
pub struct Tile {
    pub threads: usize,
    pub rounds: usize,
    pub run: usize,
    pub groups: usize,
    pub depth: usize,
    pub width: usize,
    /// Whether a line's elements are neighbours in memory.
    pub adjacent: bool,
    /// Whether no line ends within an item.
    pub whole_runs: bool,
}

impl Tile {
    /// A thread should take about `share` elements, in runs of `run`.
    pub fn new(limits: BlockLimits, axis: Axis, run: usize, share: usize) -> Self {
        let threads = 1 << limits.threads.clamp(2, THREADS).ilog2();
        let [outer, runs, inner] =
            [axis.outer, axis.len.div_ceil(run), axis.inner].map(usize::next_power_of_two);
        // Other drivers gain less from a long program, and are slow to compile it.
        let most = if limits.has_warps { 4 } else { 2 };
        let is_small = outer.saturating_mul(runs).saturating_mul(inner) <= threads;
        let rounds = if is_small { 1 } else { 1 << (share / run).clamp(1, most).ilog2() };
        let items = threads * rounds;
        let width = inner.min((items / runs).max(WARP.min(threads / 2)).max(1));
        let groups = outer.min((items / width / runs).max(1));
        let depth = items / width / groups;
        let (adjacent, whole_runs) = (axis.inner == 1, axis.len.is_multiple_of(run));
        Self { threads, rounds, run, groups, depth, width, adjacent, whole_runs }
    }

    /// The elements that it has of each of its lines.
    pub fn rows(self) -> usize {
        self.depth * self.run
    }

    pub fn items(self) -> usize {
        self.threads * self.rounds
    }

    /// The blocks that cover `axis`, and the slot from which [`Position::new`] reads it.
    pub fn cover(self, name: &'static str, axis: Axis) -> (Blocks, Slot<'static>) {
        let (across, parts) = (axis.inner.div_ceil(self.width), axis.len.div_ceil(self.rows()));
        let count = axis.outer.div_ceil(self.groups) * parts * across;
        let blocks = Blocks { name, count, threads: self.threads, resident: 0 };
        (blocks, counts(&[axis.outer, axis.len, axis.inner, parts, across]))
    }
}

/// A slot that a program reads as an array of `U32`.
pub fn counts(numbers: &[usize]) -> Slot<'static> {
    Slot::Shared(numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect())
}

/// A block's place in the array.
pub struct Position {
    pub tile: Tile,
    pub thread: Index,
    outer: Index,
    len: Index,
    pub inner: Index,
    /// The number of tiles along a line, and this one's among them.
    pub parts: Index,
    pub part: Index,
    first_group: Index,
    first_column: Index,
}

/// Where a line is.
#[derive(Clone, Copy)]
pub struct Line {
    pub group: Index,
    pub column: Index,
    pub exists: Mask<Tracer>,
}

/// The elements of an item.
pub struct Item {
    /// The number of each, or that of some other one if it does not exist.
    pub elements: Vec<Index>,
    pub exist: Vec<Mask<Tracer>>,
}

impl Position {
    pub fn new(block: &Block, tile: Tile, slot: usize) -> Self {
        let [outer, len, mut inner, parts, mut across] = block.value::<[Index; 5]>(slot);
        if tile.adjacent {
            (inner, across) = (1.into(), 1.into());
        }
        let number = Index::from(block.number());
        let (stack, first_column) = (number / across, number % across * tile.width as u32);
        let (part, first_group) = (stack % parts, stack / parts * tile.groups as u32);
        let thread = block.thread();
        Self { tile, thread, outer, len, inner, parts, part, first_group, first_column }
    }

    /// This thread's number among the items or nodes of a round.
    pub fn number(&self, round: usize) -> Index {
        self.thread + (round * self.tile.threads) as u32
    }

    /// What `body` gives in the threads that have one of `count` nodes. That is a power of two.
    pub fn among(
        &self,
        count: usize,
        otherwise: &[Var],
        body: impl FnOnce() -> Vec<Var>,
    ) -> Vec<Var> {
        match count < self.tile.threads {
            true => branch(self.thread.lt(count as u32), otherwise, body),
            false => body(),
        }
    }

    /// The first of the `fan` nodes of a line that lie under this thread's node of a round.
    pub fn first_below(&self, round: usize, fan: usize) -> Index {
        let (number, columns) = (self.number(round), self.tile.width as u32 - 1);
        (number & !columns) * fan as u32 + (number & columns)
    }

    /// The line of a node, of which each of the tile's lines has `depth`.
    pub fn line(&self, number: Index, depth: usize) -> Line {
        let Tile { groups, width, adjacent, .. } = self.tile;
        let column = self.first_column + (number & (width as u32 - 1));
        let mut line = Line { group: self.first_group, column, exists: true.into() };
        if adjacent {
            line.column = 0.into();
        } else {
            line.exists = column.lt(self.inner);
        }
        if groups > 1 {
            line.group += number >> (depth * width).ilog2();
            line.exists &= line.group.lt(self.outer);
        }
        line
    }

    /// The number of a line's node in an array that has one for each part.
    pub fn node(&self, line: Line, part: Index) -> Index {
        (line.group * self.parts + part) * self.inner + line.column
    }

    pub fn item(&self, round: usize) -> Item {
        let Tile { run, depth, width, whole_runs, .. } = self.tile;
        let (number, rows) = (self.number(round), self.tile.rows() as u32);
        let line = self.line(number, depth);
        let row = self.part * rows + ((number >> width.ilog2()) & (depth as u32 - 1)) * run as u32;
        let first = (line.group * self.len + row) * self.inner + line.column;
        let element = |k: u32| match whole_runs {
            true => {
                let exists = line.exists & row.lt(self.len);
                (exists.select::<Index>(first, 0) + self.inner * k, exists)
            }
            false => {
                let exists = line.exists & (row + k).lt(self.len);
                (exists.select(first + self.inner * k, 0), exists)
            }
        };
        let (elements, exist) = (0..run as u32).map(element).unzip();
        Item { elements, exist }
    }
}

/// A place in a GPU's memory, without a type.
#[derive(Clone, Copy)]
pub struct Address {
    base: Var,
    offset: usize,
}

impl Address {
    pub fn of_slot(block: &Block, slot: usize) -> Self {
        Self { base: block.array::<Index>(slot).address(), offset: 0 }
    }

    /// The place `index` records of `size` bytes further on.
    pub fn at(self, index: Index, size: usize) -> Self {
        let op = Op::Advance { address: self.base, records: index.0.0, size };
        Self { base: build(|builder| builder.define(builder.type_of(self.base), op)), ..self }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// Plane `number` of nodes whose planes are `pitch` 64-bit words apart.
    pub fn plane(self, number: usize, pitch: Index) -> Self {
        if number == 0 { self } else { self.at(pitch, 8 * number) }
    }

    pub fn load(self, bytes: usize) -> Var {
        self.load_run(bytes, 1)[0]
    }

    /// `count` is a power of two, and the words are aligned to their total size or to 16 bytes.
    pub fn load_run(self, bytes: usize, count: usize) -> Vec<Var> {
        let width = count.min(16 / bytes);
        let load = |first: usize| {
            build(|to| to.load(word(bytes), width, self.base, self.offset + first * bytes))
        };
        (0..count).step_by(width).flat_map(load).collect()
    }

    /// The words are aligned as for [`load_run`](Self::load_run).
    pub fn store(self, words: &[Var]) {
        build(|builder| {
            let width = 16 / builder.type_of(words[0]).bytes();
            for (number, piece) in words.chunks(width).enumerate() {
                builder.store(piece, self.base, self.offset + 16 * number);
            }
        });
    }
}

/// Nodes in shared memory. A gap after each 32 spreads any stride over the banks.
#[derive(Clone, Copy)]
pub struct SharedNodes {
    start: Address,
    /// The places in a plane.
    pitch: usize,
}

const BANKS: usize = 32;

impl SharedNodes {
    /// Room for `count` nodes of up to `bytes`.
    pub fn new(block: &Block, count: usize, bytes: usize) -> Self {
        let pitch = count + count / BANKS;
        let base = block.shared::<Index>(pitch * bytes / 4).address();
        Self { start: Address { base, offset: 0 }, pitch }
    }

    /// The place of each word of node `number + more`. Those two have no set bit in common.
    fn places(self, number: Index, more: usize, [bytes, words]: [usize; 2]) -> Vec<Address> {
        let first = self.start.at(number + (number >> BANKS.ilog2()), bytes);
        (0..words).map(|k| first.plus((k * self.pitch + more + more / BANKS) * bytes)).collect()
    }

    /// `size` is the bytes in a word, and the words in a node.
    pub fn load(self, number: Index, more: usize, size: [usize; 2]) -> Vec<Var> {
        self.places(number, more, size).iter().map(|place| place.load(size[0])).collect()
    }

    pub fn store(self, number: Index, more: usize, node: &[Var]) {
        let size = [type_of(node[0]).bytes(), node.len()];
        for (place, &word) in self.places(number, more, size).iter().zip(node) {
            place.store(&[word]);
        }
    }
}

fn type_of(var: Var) -> Type {
    build(|builder| builder.type_of(var))
}

fn word(bytes: usize) -> Type {
    if bytes == 4 { Type::W32 } else { Type::W64 }
}

/// The bits of a scalar as a word of `bytes`, cut or extended by zeros.
pub fn resized(var: Var, bytes: usize) -> Var {
    let change = |var, ty, op| match type_of(var) == ty {
        true => var,
        false => build(|builder| builder.define(ty, Op::Unary(op, var))),
    };
    change(change(var, word(type_of(var).bytes()), Unary::Bitcast), word(bytes), Unary::Convert)
}

/// A word as lanes of its width.
pub fn lanes<T: Integer>(var: Var) -> Int<T, Tracer> {
    with_variables(Int::wrap(0), vec![var])
}

pub fn select(mask: Mask<Tracer>, yes: &[Var], no: &[Var]) -> Vec<Var> {
    let select = |(&yes, &no)| {
        build(|builder| {
            builder.define(builder.type_of(yes), Op::Select { mask: mask.0.0, yes, no })
        })
    };
    yes.iter().zip(no).map(select).collect()
}

/// What `body` gives in the threads where `mask` is set, which alone run it.
pub fn branch(mask: Mask<Tracer>, otherwise: &[Var], body: impl FnOnce() -> Vec<Var>) -> Vec<Var> {
    build(|builder| builder.open_if(mask.0.0, otherwise));
    let results = body();
    build(|builder| builder.close(&results))
}
