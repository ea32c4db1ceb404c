//! A launch's arguments, and its loads and stores in global memory.

use super::index::Offset;
use super::launches::{End, Launch};
use crate::fft::arithmetic::{Direction, halve_first, tangle, tangle_ends, untangle_ends};
use crate::fft::recipe::Packing;
use crate::trace::{Block, Pointer, Tracer};
use crate::{Complex, Float, Mask, Real, Record, U32};

pub type Value<T> = Complex<T, Tracer>;

/// The slots. Each pair is the input's and the output's.
const ARRAYS: [usize; 2] = [0, 1];
const TABLES: usize = 2;
const SCALE: usize = 3;
const COLUMNS: usize = 4;
const INNER: usize = 5;
const LENS: [usize; 2] = [6, 7];
const FIRSTS: [usize; 2] = [8, 9];

/// What a launch's program depends on, besides the launch.
#[derive(Clone, Copy, Hash)]
pub struct Variant {
    /// Whether the input's lines are too short.
    pub pads: bool,
    pub scales: bool,
    /// Whether two reals of the input, and of the output, can move as one complex number.
    pub paired: [bool; 2],
    /// Whether the input is where the output goes.
    pub in_place: bool,
}

/// One of a stage's columns.
#[derive(Clone, Copy)]
pub struct Column {
    /// Where its line starts in the input, and in the output.
    firsts: [U32<Tracer>; 2],
    pub m: Offset,
    pub l: Offset,
    /// The last block may have too few, and then repeats the last.
    pub exists: Mask<Tracer>,
}

#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub block: &'a Block,
    pub launch: &'a Launch,
    pub variant: Variant,
}

impl Arrays<'_> {
    fn count(self, slot: usize) -> U32<Tracer> {
        self.block.count(slot).into()
    }

    fn inner(self) -> U32<Tracer> {
        if self.launch.strided { self.count(INNER) } else { 1.into() }
    }

    /// Column `b` of this block. Columns are numbered as `[outer][m][l][inner]`.
    pub fn column(self, b: Offset) -> Column {
        let (stage, inner) = (&self.launch.stage, self.inner());
        let number = b.value() + self.block.number() * self.launch.batch as u32;
        let exists = number.lt(self.count(COLUMNS));
        let number = number.min(self.count(COLUMNS) - 1);
        let (rest, i) = match self.launch.strided {
            true => (number / inner, number % inner),
            false => (number, 0.into()),
        };
        let (rest, l) = Offset::below(rest, crate::MAX_LEN).divided(stage.done);
        let (outer, m) = rest.divided(stage.left);
        let first = |side: usize| {
            self.count(FIRSTS[side]) + outer.value() * (self.count(LENS[side]) * inner) + i
        };
        Column { firsts: [first(0), first(1)], m, l, exists }
    }

    /// Element `n` of a line of the input or the output.
    fn place<R: Record<Backend = Tracer>>(
        self,
        side: usize,
        first: U32<Tracer>,
        n: Offset,
    ) -> Pointer<R> {
        let array = self.block.array(ARRAYS[side | usize::from(self.variant.in_place)]);
        match self.launch.strided {
            true => array.at(first + n.lane * self.inner() + self.inner() * n.offset as u32),
            false => n.within(array.at(first)),
        }
    }

    /// Entry `n` of the table that starts at `first`.
    pub fn entry<T: Float>(self, first: usize, n: Offset, direction: Direction) -> Value<T> {
        let entry: Value<T> = (n + first).within(self.block.array(TABLES)).load();
        if direction == Direction::Forward { entry.conj() } else { entry }
    }

    /// Element `n` of the input, or zero past the end of its line.
    fn element<R: Record<Backend = Tracer>>(self, column: Column, n: Offset) -> R {
        if !self.variant.pads {
            return self.place(0, column.firsts[0], n).load();
        }
        let (n, len) = (n.value(), self.count(LENS[0]));
        let nearest = Offset::below(n.min(len - 1), crate::MAX_LEN);
        n.lt(len).select(self.place::<R>(0, column.firsts[0], nearest).load(), R::zero())
    }

    /// Value `n` of the complex transform's input.
    pub fn load<T: Float>(self, column: Column, n: Offset) -> Value<T> {
        let (End { packing, values, chirp, tangles }, direction) =
            (self.launch.from, self.launch.direction);
        if n.offset >= values {
            return Record::zero();
        }
        let (n, inside) = n.clamped(values);
        let element = |n| self.element::<Value<T>>(column, n);
        let real = |n| self.element::<Real<T, Tracer>>(column, n);
        let mut value = match packing {
            Packing::Complex => element(n),
            Packing::Real => Complex::new(real(n), 0.0),
            Packing::Pairs if self.variant.paired[0] => {
                self.place(0, column.firsts[0] >> 1, n).load()
            }
            Packing::Pairs => Complex::new(real(n * 2), real(n * 2 + 1)),
            Packing::Half => {
                let bin = element(n);
                or_first(n, bin, || halve_first(bin))
            }
            Packing::Tangled => {
                let bins = [element(n), element(n.taken_from(values))];
                let twiddle = self.entry(tangles, n, direction);
                or_first(n, tangle(bins, twiddle, direction.weight().into()), || tangle_ends(bins))
            }
        };
        if let Some(chirp) = chirp {
            value *= self.entry(chirp, n, direction);
        }
        inside.map_or(value, |inside| inside.select(value, Value::<T>::zero()))
    }

    /// Value `n` of the complex transform's output, from the last pass's. `None` if it is never used.
    pub fn finish<T: Float>(self, n: Offset, value: Value<T>) -> Option<Value<T>> {
        let End { values, chirp, .. } = self.launch.to;
        let factor = |chirp| self.entry(chirp, n.clamped(values).0, self.launch.direction);
        (n.offset < values).then(|| chirp.map_or(value, |chirp| value * factor(chirp)))
    }

    /// Stores value `n` of the output, if there is one. It is already untangled.
    pub fn store<T: Float>(self, column: Column, n: Offset, mut value: Value<T>) {
        let (End { packing, values, .. }, first) = (self.launch.to, column.firsts[1]);
        if self.variant.scales {
            value *= self.block.value::<Real<T, Tracer>>(SCALE);
        }
        let store = || match packing {
            Packing::Complex | Packing::Tangled => self.place(1, first, n).store(value),
            Packing::Half => {
                self.place(1, first, n).store(or_first(n, value, || Complex::new(value.re, 0.0)));
            }
            Packing::Real => self.place(1, first, n).store(value.re),
            Packing::Pairs if self.variant.paired[1] => self.place(1, first >> 1, n).store(value),
            Packing::Pairs => {
                self.place(1, first, n * 2).store(value.re);
                self.place(1, first, n * 2 + 1).store(value.im);
            }
        };
        match n.clamped(values + usize::from(packing == Packing::Tangled)).1 {
            Some(inside) => self.block.when(inside, store),
            None => store(),
        }
    }

    /// Stores bins `k` and `h - k` of a real transform, given a function for those of its pairs.
    pub fn untangle<T: Float>(self, column: Column, k: Offset, read: &dyn Fn(Offset) -> Value<T>) {
        let (End { values, tangles, .. }, direction) = (self.launch.to, self.launch.direction);
        let places = [k, k.taken_from(values)];
        let bins = [read(k), read(places[1].clamped(values).0)];
        for side in 0..2 {
            let twiddle = self.entry(tangles, places[side], direction);
            let bin = tangle([bins[side], bins[1 - side]], twiddle, direction.weight().into());
            self.store(column, places[side], or_first(k, bin, || untangle_ends(bins[0])[side]));
        }
    }
}

/// `first()` where `n` is zero, and `usual` elsewhere.
fn or_first<T: Float>(n: Offset, usual: Value<T>, first: impl FnOnce() -> Value<T>) -> Value<T> {
    n.is_zero().map_or(usual, |is_zero| is_zero.select(first(), usual))
}
