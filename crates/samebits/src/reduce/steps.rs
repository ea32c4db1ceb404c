//! A tree without its type: its loops for each CPU level, and its arithmetic for GPU programs.

use super::trees::{MOST_WORDS, Node, Tree, Word};
use crate::backend::{MOST_LANES, Value};
use crate::cpu::{CpuMachine, Level, OnLevel, prefetch};
use crate::lanes::record::{self, Record};
use crate::trace::{Tracer, variables, with_variables};
use crate::{Int, U64, Uniform};
use samebits_ir::Var;
use std::cell::Cell;

/// The words after its last that a loop may read or write in each plane.
pub const SLACK: usize = 2 * MOST_LANES;

/// Nodes in host memory. Each of their words has an array of its own, which is called a plane.
#[derive(Clone, Copy)]
pub struct Planes<Bytes> {
    pub bytes: Bytes,
    /// The bytes from one plane to the next.
    pub pitch: usize,
}

/// `groups` of `rows` of `width` nodes. The rows of a group are to be combined.
#[derive(Clone, Copy)]
pub struct Grid {
    pub groups: usize,
    pub rows: usize,
    pub width: usize,
    /// The nodes from one row to the next.
    pub stride: usize,
}

impl Grid {
    /// The nodes from the first to the last.
    pub fn extent(self) -> usize {
        (self.groups * self.rows - 1) * self.stride + self.width
    }

    /// The same nodes, end to end.
    #[inline(always)]
    pub fn dense(self) -> Self {
        Self { stride: self.width, ..self }
    }

    /// The next level of the tree.
    #[inline(always)]
    pub fn above(self) -> Self {
        Self { rows: self.rows.div_ceil(2), ..self.dense() }
    }

    /// The number of runs without gaps, and the nodes in each.
    pub fn runs(self) -> [usize; 2] {
        let rows = self.groups * self.rows;
        if self.stride == self.width { [1, rows * self.width] } else { [rows, self.width] }
    }
}

/// What a CPU does with nodes. Each step reads and writes up to [`SLACK`] words more than it needs.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Makes this many leaves nodes.
    Lift(usize),
    /// Combines all rows, each of which stands for `span` leaves. Levels are written to two sets of
    /// planes in turn, and the first level to the first.
    Combine { grid: Grid, span: u32 },
    /// Turns roots into a plane of results and one of remarks.
    Finish { count: usize, imaginary: Option<&'a [u8]>, scale: u64 },
}

/// Runs steps on one thread, which must have the standard floating-point mode.
pub struct Stepper {
    level: Level,
    ahead: Cell<Ahead>,
}

/// The rest of the next tile, as addresses. Steps fetch a little of it for each vector that they
/// compute, which keeps memory busy while they work in the cache.
#[derive(Clone, Copy, Default)]
struct Ahead {
    next: usize,
    run_end: usize,
    end: usize,
    /// The bytes in a run, and from one to the next.
    run: usize,
    stride: usize,
}

impl Stepper {
    pub fn new(level: Level) -> Self {
        Self { level, ahead: Cell::default() }
    }

    /// The next tile will be `grid`, from the start of `array` on, whose records have `size` bytes.
    pub fn look_ahead(&self, array: &[u8], grid: Grid, size: usize) {
        let (next, run, stride) =
            (array.as_ptr().addr(), grid.runs()[1] * size, grid.stride * size);
        let end = next + array.len().min(grid.extent() * size);
        self.ahead.set(Ahead { next, run_end: end.min(next + run), end, run, stride });
    }
}

impl Ahead {
    #[inline(always)]
    fn fetch(&mut self, bytes: usize) {
        if self.next < self.run_end {
            for line in 0..bytes.div_ceil(64) {
                prefetch(std::ptr::without_provenance::<u8>(self.next.wrapping_add(64 * line)));
            }
            self.next = self.next.wrapping_add(bytes);
        } else if self.run_end < self.end {
            self.run_end = self.run_end.wrapping_add(self.stride);
            self.next = self.run_end.wrapping_sub(self.run);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Sizes {
    /// The bytes in a leaf.
    pub leaf: usize,
    /// The bytes in a word.
    pub word: usize,
    /// The words in a node.
    pub words: usize,
    pub leaf_is_node: bool,
}

/// A [`Tree`], whose traced nodes are lists of words.
pub trait AnyTree: Sync {
    fn sizes(&self) -> Sizes;
    fn run(&self, on: &Stepper, step: Step<'_>, from: Planes<&[u8]>, to: Planes<&mut [u8]>);

    fn lift(&self, leaf: Var) -> Vec<Var>;
    fn nothing(&self) -> Vec<Var>;
    fn combine(&self, left: &[Var], right: &[Var], span: Uniform<Tracer>) -> Vec<Var>;
    fn finish(&self, roots: [&[Var]; 2], scale: U64<Tracer>) -> Vec<Var>;
}

impl<T: Tree> AnyTree for T {
    fn sizes(&self) -> Sizes {
        let (leaf, word) = (size_of::<T::Leaf>(), size_of::<T::Word>());
        Sizes { leaf, word, words: T::WORDS, leaf_is_node: self.leaf_is_node() }
    }

    fn run(&self, on: &Stepper, step: Step<'_>, from: Planes<&[u8]>, to: Planes<&mut [u8]>) {
        check(self.sizes(), step, from, Planes { bytes: &*to.bytes, pitch: to.pitch });
        let from = Planes { bytes: from.bytes.as_ptr().cast_mut(), pitch: from.pitch };
        let to = Planes { bytes: to.bytes.as_mut_ptr(), pitch: to.pitch };
        on.level.run(Checked { tree: *self, step, from, to, ahead: &on.ahead });
    }

    fn lift(&self, leaf: Var) -> Vec<Var> {
        listed::<T>(Tree::lift(*self, typed(&[leaf])))
    }

    fn nothing(&self) -> Vec<Var> {
        listed::<T>(Tree::nothing(*self))
    }

    fn combine(&self, left: &[Var], right: &[Var], span: Uniform<Tracer>) -> Vec<Var> {
        listed::<T>(Tree::combine(*self, [typed(left), typed(right)], span))
    }

    fn finish(&self, roots: [&[Var]; 2], scale: U64<Tracer>) -> Vec<Var> {
        variables(Tree::finish(*self, roots.map(typed), scale.cast()))
    }
}

/// Words that are missing do not count.
fn typed<R: Record<Backend = Tracer> + Value<Tracer>>(words: &[Var]) -> R {
    with_variables(R::zero(), words.iter().cycle().take(MOST_WORDS).copied().collect())
}

fn listed<T: Tree>(node: Node<T, Tracer>) -> Vec<Var> {
    variables(node)[..T::WORDS].into()
}

/// Panics unless the planes hold all that the step touches.
fn check(sizes: Sizes, step: Step<'_>, from: Planes<&[u8]>, to: Planes<&[u8]>) {
    let holds = |planes: Planes<&[u8]>, words: usize, word: usize, count: usize| {
        assert!((words - 1) * planes.pitch + (count + SLACK) * word <= planes.bytes.len());
    };
    let Sizes { leaf, word, words, .. } = sizes;
    match step {
        Step::Lift(count) => {
            holds(from, 1, leaf, count);
            holds(to, words, word, count);
        }
        Step::Combine { grid, .. } => {
            assert!(grid.width <= grid.stride);
            holds(from, words, word, grid.extent());
            holds(to, 2 * words, word, grid.above().extent());
        }
        Step::Finish { count, imaginary, .. } => {
            holds(from, words, word, count);
            holds(Planes { bytes: imaginary.unwrap_or(from.bytes), ..from }, words, word, count);
            holds(to, 2, word, count);
        }
    }
}

type Cursor = Planes<*mut u8>;

/// A step that has passed [`check`].
struct Checked<'a, T> {
    tree: T,
    step: Step<'a>,
    from: Cursor,
    to: Cursor,
    ahead: &'a Cell<Ahead>,
}

impl Cursor {
    #[inline(always)]
    fn skip<W>(self, words: usize) -> Self {
        Self { bytes: self.bytes.wrapping_add(words.wrapping_mul(size_of::<W>())), ..self }
    }

    #[inline(always)]
    fn plane(self, number: usize) -> *mut u8 {
        self.bytes.wrapping_add(number.wrapping_mul(self.pitch))
    }

    /// # Safety
    /// A word for each lane must be readable in each plane.
    #[inline(always)]
    unsafe fn load<T: Tree, B: CpuMachine>(self) -> Node<T, B> {
        let mut node = [Int::wrap(0); MOST_WORDS];
        for k in 0..T::WORDS {
            // SAFETY: passed on to the caller.
            node[k] = unsafe { record::load(self.plane(k)) };
        }
        node
    }

    /// The even and the odd nodes.
    ///
    /// # Safety
    /// Two words for each lane must be readable in each plane.
    #[inline(always)]
    unsafe fn load_pairs<T: Tree, B: CpuMachine>(self) -> [Node<T, B>; 2] {
        let [mut even, mut odd] = [[Int::wrap(0); MOST_WORDS]; 2];
        for k in 0..T::WORDS {
            // SAFETY: passed on to the caller.
            [even[k], odd[k]] = unsafe { record::load::<[Word<T, B>; 2]>(self.plane(k)) };
        }
        [even, odd]
    }

    /// # Safety
    /// A word for each lane must be writable in each plane.
    #[inline(always)]
    unsafe fn store<T: Tree, B: CpuMachine>(self, words: &[Word<T, B>]) {
        for k in 0..words.len() {
            // SAFETY: passed on to the caller.
            unsafe { record::store(self.plane(k), words[k]) };
        }
    }
}

/// Runs `body` for the first of each vector of `count` nodes, and fetches a `Fetched` for each lane.
#[inline(always)]
fn vectors<Fetched, B: CpuMachine>(count: usize, ahead: &mut Ahead, body: impl Fn(usize)) {
    let mut first = 0;
    while first < count {
        // Without it, the compiler would vectorize or unroll this again.
        // SAFETY: it has no instruction.
        unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
        if const { B::LANES > 1 } {
            ahead.fetch(B::LANES * size_of::<Fetched>());
        }
        body(first);
        first = first.wrapping_add(B::LANES);
    }
}

impl<T: Tree> OnLevel for Checked<'_, T> {
    #[inline(always)]
    fn run<B: CpuMachine>(self) {
        let Self { tree, step, from, to, ahead: kept } = self;
        let ahead = &mut kept.get();
        // SAFETY: `check` has seen room for each step's nodes, and for two vectors more.
        unsafe {
            match step {
                Step::Lift(count) => vectors::<T::Leaf, B>(
                    count,
                    ahead,
                    #[inline(always)]
                    |k| {
                        let node =
                            Tree::lift::<B>(tree, record::load(from.skip::<T::Leaf>(k).bytes));
                        to.skip::<T::Word>(k).store::<T, B>(&node[..T::WORDS]);
                    },
                ),
                Step::Combine { mut grid, mut span } => {
                    let (mut from, mut sets) =
                        (from, [to, Cursor { bytes: to.plane(T::WORDS), ..to }]);
                    while grid.rows > 1 {
                        let ends = [from, sets[0]];
                        // Three levels at once leave the last in the same set as one at a time.
                        if const { T::WORDS == 1 } && grid.stride > 1 && grid.rows % 8 == 0 {
                            combine_eights::<T, B>(tree, grid, Uniform(span), ends, ahead);
                            (grid.rows, span) = (grid.rows / 4, span.wrapping_mul(4));
                        } else {
                            combine::<T, B>(tree, grid, Uniform(span), ends, ahead);
                        }
                        (from, sets) = (sets[0], [sets[1], sets[0]]);
                        (grid, span) = (grid.above(), span.wrapping_mul(2));
                    }
                }
                Step::Finish { count, imaginary, scale } => vectors::<T::Leaf, B>(
                    count,
                    ahead,
                    #[inline(always)]
                    |k| {
                        let mut roots =
                            [from.skip::<T::Word>(k).load::<T, B>(), Tree::nothing(tree)];
                        if let Some(imaginary) = imaginary {
                            let from = Cursor { bytes: imaginary.as_ptr().cast_mut(), ..from };
                            roots[1] = from.skip::<T::Word>(k).load::<T, B>();
                        }
                        let results = Tree::finish(tree, roots, Int::wrap(scale));
                        to.skip::<T::Word>(k).store::<T, B>(&results);
                    },
                ),
            }
        }
        kept.set(*ahead);
    }
}

/// A vector that passes the end of a row spoils the next, which is written later.
///
/// # Safety
/// The planes must hold the grid and the one above it, each with [`SLACK`].
#[inline(always)]
unsafe fn combine<T: Tree, B: CpuMachine>(
    tree: T,
    Grid { groups, rows, width, stride }: Grid,
    span: Uniform<B>,
    [mut from, mut to]: [Cursor; 2],
    ahead: &mut Ahead,
) {
    let (groups, rows) = if rows % 2 == 0 { (1, groups * rows) } else { (groups, rows) };
    let pairs = rows / 2;
    // SAFETY: passed on to the caller.
    unsafe {
        for _ in 0..groups {
            if stride == 1 {
                vectors::<T::Leaf, B>(
                    pairs,
                    ahead,
                    #[inline(always)]
                    |k| {
                        let pair = from.skip::<[T::Word; 2]>(k).load_pairs::<T, B>();
                        let node = Tree::combine(tree, pair, span);
                        to.skip::<T::Word>(k).store::<T, B>(&node[..T::WORDS]);
                    },
                );
                (from, to) = (from.skip::<[T::Word; 2]>(pairs), to.skip::<T::Word>(pairs));
            } else {
                for _ in 0..pairs {
                    vectors::<T::Leaf, B>(
                        width,
                        ahead,
                        #[inline(always)]
                        |k| {
                            let left = from.skip::<T::Word>(k);
                            let pair =
                                [left.load::<T, B>(), left.skip::<T::Word>(stride).load::<T, B>()];
                            let node = Tree::combine(tree, pair, span);
                            to.skip::<T::Word>(k).store::<T, B>(&node[..T::WORDS]);
                        },
                    );
                    (from, to) = (from.skip::<[T::Word; 2]>(stride), to.skip::<T::Word>(width));
                }
            }
            if rows % 2 == 1 {
                vectors::<T::Leaf, B>(
                    width,
                    ahead,
                    #[inline(always)]
                    |k| {
                        let node = from.skip::<T::Word>(k).load::<T, B>();
                        to.skip::<T::Word>(k).store::<T, B>(&node[..T::WORDS]);
                    },
                );
                (from, to) = (from.skip::<T::Word>(stride), to.skip::<T::Word>(width));
            }
        }
    }
}

/// The same for three levels, in registers. Each group has a multiple of eight rows.
///
/// # Safety
/// As for [`combine`].
#[inline(always)]
unsafe fn combine_eights<T: Tree, B: CpuMachine>(
    tree: T,
    Grid { groups, rows, width, stride }: Grid,
    span: Uniform<B>,
    [mut from, mut to]: [Cursor; 2],
    ahead: &mut Ahead,
) {
    for _ in 0..groups * rows / 8 {
        vectors::<[T::Leaf; 8], B>(
            width,
            ahead,
            #[inline(always)]
            |k| {
                let (mut nodes, mut row) = ([Tree::nothing::<B>(tree); 8], from.skip::<T::Word>(k));
                for node in &mut nodes {
                    // SAFETY: passed on to the caller.
                    *node = unsafe { row.load::<T, B>() };
                    row = row.skip::<T::Word>(stride);
                }
                for level in 0..3 {
                    for pair in 0..4 >> level {
                        let below = [nodes[2 * pair], nodes[2 * pair + 1]];
                        nodes[pair] = Tree::combine(tree, below, span * (1 << level));
                    }
                }
                // SAFETY: as above.
                unsafe { to.skip::<T::Word>(k).store::<T, B>(&nodes[0][..T::WORDS]) };
            },
        );
        (from, to) = (from.skip::<[T::Word; 8]>(stride), to.skip::<T::Word>(width));
    }
}
