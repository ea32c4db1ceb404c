//! The programs of a GPU's scatter-add. Each reads its arguments from the slots that it lists.
//!
//! They depend only on the type of the values, so that a device compiles few.

use super::cache::{Cache, MOST_PIECES};
use super::digits::{self, INFINITIES, is_real, split};
use super::job::Job;
use crate::lanes::record::ScalarType;
use crate::trace::{Block, Traced, Tracer, build, define};
use crate::{Int, Uniform};
use samebits_ir::passes::Inlined;
use samebits_ir::{Atomic, Op, Program, Type, Unary, Var};

type U32 = crate::U32<Tracer>;
type U64 = crate::U64<Tracer>;
type I64 = crate::I64<Tracer>;
type Mask = crate::Mask<Tracer>;

pub const THREADS: usize = 256;

/// What threads tell the host. Each word is the greatest that any has offered, or zero.
#[derive(Clone, Copy)]
pub enum Report {
    /// The complement of a bad index's position, above the index's low word.
    FaultLow,
    /// The same for its high word.
    FaultHigh,
    /// One more than a row that is named.
    Rows,
    /// The complement of a digit that some term has.
    LowDigit,
    /// One more than such a digit.
    HighDigit,
    /// The complement of a cell whose integer does not fit.
    Overflow,
}

/// Each word of the report has a copy for each thread of a warp, so that few wait for one another.
pub const REPORT_COPIES: usize = 32;
pub const REPORT_WORDS: usize = Report::Overflow as usize + 1;

/// The numbers that all programs take in slot 0. The report is in slot 1.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Numbers {
    /// How many things the threads take, one each or in `rounds`.
    pub items: u32,
    pub rounds: u32,
    pub rows: u32,
    /// The 32-bit words in an index, and 1 if it is signed.
    pub index_words: u32,
    pub index_is_signed: u32,
    /// What is added to a negative index.
    pub before: u32,
    pub width: u32,
    /// What is kept of a term's number, to give its place among the values.
    pub value_mask: u32,
    /// The sums are `[copy][plane][cell]`, for `cells` from `first_cell` on.
    pub first_cell: u32,
    pub cells: u32,
    /// The digits `low..high` have a plane each, and a real's infinities the last.
    pub low: u32,
    pub high: u32,
    pub planes: u32,
    /// A power of two.
    pub copies: u32,
    /// The columns of a kernel's launch, or the size of the table of named rows.
    pub extent: u32,
    /// 1 if the sums are in the order of that table.
    pub has_names: u32,
    /// 1 if sums go to the target, and 0 if only the integers that would not fit are reported.
    pub writes: u32,
}

/// One of the [`Numbers`].
macro_rules! number {
    ($thread:expr, $field:ident) => {
        $thread.numbers[std::mem::offset_of!(Numbers, $field) / 4]
    };
}

/// A thread of any of the programs.
pub struct Thread<'a> {
    block: &'a Block,
    value: ScalarType,
    numbers: [U32; size_of::<Numbers>() / 4],
    /// Its number in the launch.
    item: U32,
}

impl<'a> Thread<'a> {
    pub fn new(block: &'a Block, value: ScalarType) -> Self {
        let item = block.number() * THREADS as u32 + block.thread();
        Self { block, value, numbers: block.value(0), item }
    }

    /// Checks the indices (slot 2), and finds the digits of the values (slot 3), if those are real.
    pub fn survey(&self) {
        let mut found = [[U32::from(0); 3]];
        self.block.repeat(self.rounds(), &mut found, |found, round| {
            let term = self.item_in(round).min(number!(self, items) - 1);
            let [rows, low, high] = &mut found[0];
            let ([position, _], value) = (self.in_row(term), self.term(term));
            *rows = rows.max(self.row(position, self.index(position)).0 + 1);
            if is_real(self.value) {
                let pieces = split(self.value, value);
                for (k, piece) in (0..).zip(pieces.values) {
                    let (digit, counts) =
                        (pieces.first + k, piece.ne(0) & pieces.first.ne(INFINITIES));
                    [*low, *high] =
                        counts.select([low.max(!digit), high.max(digit + 1)], [*low, *high]);
                }
            }
        });
        for (word, value) in
            [Report::Rows, Report::LowDigit, Report::HighDigit].into_iter().zip(found[0])
        {
            self.report(word, value.cast());
        }
    }

    /// Gives each index (slot 2) its row's place (slot 4) in a hash table (slot 3), which holds rows plus one.
    pub fn name_rows(&self) {
        self.for_item(|position| {
            let (size, index) = (number!(self, extent), self.index(position));
            let name = self.row(position, index).0 + 1;
            let mixed = name * 0x9e37_79b1;
            let mut place = [((mixed ^ (mixed >> 15)) * 0x85eb_ca6b).mul_hi(size)];
            self.block.repeat(Uniform(size.0), &mut place, |place, _| {
                let is_its_own = self.block.array::<U32>(3).at(place[0]).claim(name);
                build(|builder| builder.break_if(is_its_own.0.0));
                place[0] = (place[0] + 1).lt(size).select(place[0] + 1, 0);
            });
            self.block.array::<U32>(4).at(position).store(place[0]);
        });
    }

    /// Adds the values (slot 3) at the indices (slot 2) to the sums (slot 4).
    pub fn add_arrays(&self) {
        self.add_terms(4, 1, |term, add| {
            let ([position, column], value) = (self.in_row(term), self.term(term));
            let (row, is_named) = self.row(position, self.index(position));
            self.block.when(is_named, || add(row * number!(self, width) + column, value));
        });
    }

    /// Adds to the sums (slot 2) what `kernel` gives. Its arguments follow, and then its two results.
    pub fn add_results(&self, job: Job, kernel: &Program, arguments: usize, each: usize) {
        let width = job.width as u32;
        self.add_terms(2, each, |element, add| {
            let (element_var, columns) = (element.0.0, number!(self, extent).0.0);
            let captured = arguments..arguments + 2;
            let at = Inlined { element: element_var, columns, first_slot: 3, captured };
            let mut results = build(|builder| builder.inline(kernel, at));
            results.sort_by_key(|result| (result.slot, result.offset));
            let (indices, values) = results.split_at(each);
            for (k, (index, values)) in (0..).zip(indices.iter().zip(values.chunks(width as usize)))
            {
                let position = element * each as u32 + k;
                let (row, is_named) = self.row(position, bits_of(job.index, index.value));
                self.block.when(is_named, || {
                    for (column, value) in (0..).zip(values) {
                        add(row * width + column, bits_of(self.value, value.value));
                    }
                });
            }
        });
    }

    /// Adds all later copies of the sums (slot 2) to the first.
    pub fn merge(&self) {
        self.for_item(|item| {
            let (sums, words) =
                (self.block.array::<U64>(2), number!(self, planes) * number!(self, cells));
            let sum = sums.at(words + item).load();
            self.block.when(sum.ne(0), || _ = sums.at(item % words).atomic(Atomic::Add, sum));
        });
    }

    /// Adds the sums (slot 2) to the target (slot 3), through any table of named rows (slot 4).
    pub fn finish(&self) {
        self.for_item(|item| {
            let [place, column] = self.in_row(number!(self, first_cell) + item);
            let names = self.block.array::<U32>(4);
            let name = names.at(place).load_if(number!(self, has_names).ne(0), place + 1);
            let cell = (name - 1) * number!(self, width) + column;
            self.block.when(name.ne(0), || self.finish_cell(item, cell));
        });
    }

    fn finish_cell(&self, item: U32, cell: U32) {
        let (ty, [low, high]) = (self.value, [number!(self, low), number!(self, high)]);
        let plane = |plane: U32| self.block.array::<I64>(2).at(plane * number!(self, cells) + item);
        let sum_at =
            |digit: U32| plane(digit - low).load_if((digit - low).lt(high - low), 0.into());
        let old = self.load(cell);
        let (new, fits) = match is_real(ty) {
            true => (
                digits::round(ty, old, [low, high], &sum_at, plane(high - low).load()),
                true.into(),
            ),
            false => digits::total(ty, old, [sum_at(0.into()), sum_at(1.into())]),
        };
        self.block.when(!fits, || self.report(Report::Overflow, (!cell).cast()));
        self.block.when(new.ne(old) & number!(self, writes).ne(0), || match ty.bytes() {
            4 => self.block.array::<U32>(3).at(cell).store(new.cast()),
            _ => self.block.array::<U64>(3).at(cell).store(new),
        });
    }

    /// Fills slot 2 with zeros, 16 bytes for each item.
    pub fn clear(&self) {
        self.for_item(|item| self.block.array::<[U64; 2]>(2).at(item).store([0.into(); 2]));
    }

    fn for_item(&self, body: impl FnOnce(U32)) {
        self.block.when(self.item.lt(number!(self, items)), || body(self.item));
    }

    fn rounds(&self) -> Uniform<Tracer> {
        Uniform(number!(self, rounds).0)
    }

    fn item_in(&self, round: Uniform<Tracer>) -> U32 {
        (self.block.number() * self.rounds() + round) * THREADS as u32 + self.block.thread()
    }

    /// The row and the column of a term or a cell.
    fn in_row(&self, number: U32) -> [U32; 2] {
        let width = number!(self, width);
        let row = width.ne(1).rare(number, || number / width);
        [row, number - row * width]
    }

    /// One in slot 2, with its sign extended.
    fn index(&self, position: U32) -> U64 {
        let (words, indices) = (number!(self, index_words), self.block.array::<U32>(2));
        let [low, last] =
            [position * words, position * words + words - 1].map(|k| indices.at(k).load());
        let extension = -((low >> 31) & number!(self, index_is_signed));
        U64::from_words([low, words.eq(2).select(last, extension)])
    }

    fn term(&self, number: U32) -> U64 {
        self.load(number & number!(self, value_mask))
    }

    /// A value in slot 3.
    fn load(&self, place: U32) -> U64 {
        match self.value.bytes() {
            4 => bits_of(self.value, self.block.array::<U32>(3).at(place).load().0.0),
            _ => self.block.array::<U64>(3).at(place).load(),
        }
    }

    /// The row that an index names, and whether it names one. If not, that is reported.
    fn row(&self, position: U32, index: U64) -> (U32, Mask) {
        let is_negative = index.cast::<i64>().lt(0) & number!(self, index_is_signed).ne(0);
        let row: U64 = is_negative.select(index + number!(self, before).cast::<u64>(), index);
        let is_named = row.lt(number!(self, rows).cast::<u64>());
        self.block.when(!is_named, || {
            for (word, half) in [Report::FaultLow, Report::FaultHigh].into_iter().zip(index.words())
            {
                self.report(word, U64::from_words([half, !position]));
            }
        });
        (row.cast(), is_named)
    }

    fn report(&self, word: Report, value: U64) {
        let copies = self.block.array::<U64>(1).plus(word as usize * REPORT_COPIES);
        copies.at(self.item % REPORT_COPIES as u32).atomic(Atomic::Max, value);
    }

    /// Gives `body` each of the thread's items, and a way to add a term for a cell to the sums in `slot`.
    /// An item has at most `each` terms for one cell.
    fn add_terms(&self, slot: usize, each: usize, body: impl FnOnce(U32, &dyn Fn(U32, U64))) {
        let (cells, planes) = (number!(self, cells), number!(self, planes));
        let copy = self.item & (number!(self, copies) - 1);
        let sums = self.block.array::<I64>(slot).at(copy * planes * cells);
        let add_to_word = |word: U32, piece: I64| _ = sums.at(word).atomic(Atomic::Add, piece);
        let cache = (each * THREADS <= MOST_PIECES).then(|| Cache::new(self.block));
        let add = |cell: U32, value: U64| {
            let (cell, pieces) = (cell - number!(self, first_cell), split(self.value, value));
            for (k, piece) in (0..).zip(pieces.values) {
                let plane = (pieces.first + k - number!(self, low)).min(planes - 1);
                let word = plane * cells + cell;
                self.block.when(piece.ne(0) & cell.lt(cells), || {
                    let is_kept = cache
                        .as_ref()
                        .map(|cache| cache.add(self.block, word, [plane, cell], piece));
                    self.block.when(!is_kept.unwrap_or(false.into()), || add_to_word(word, piece));
                });
            }
        };
        self.block.for_each(self.rounds(), |round| {
            let item = self.item_in(round);
            self.block.when(item.lt(number!(self, items)), || body(item, &add));
        });
        if let Some(cache) = cache {
            cache.empty(self.block, add_to_word);
        }
    }
}

/// The bits of a scalar of type `ty`, with the sign extended if it is an integer.
fn bits_of(ty: ScalarType, mut scalar: Var) -> U64 {
    let word = if ty.bytes() == 4 { Type::W32 } else { Type::W64 };
    if build(|builder| builder.type_of(scalar)) != word {
        scalar = define(word, Op::Unary(Unary::Bitcast, scalar));
    }
    match ty {
        ScalarType::I32 => Int::<i32, Tracer>(Traced::new(scalar)).cast(),
        _ if word == Type::W32 => Int::<u32, Tracer>(Traced::new(scalar)).cast(),
        _ => Int(Traced::new(scalar)),
    }
}
