//! The vector loops of prefix sums.

use crate::backend::{Backend, FloatRegister, MOST_LANES, Register, inlined, unrolled};
use crate::cpu::{CpuMachine, Level, OnLevel, prefetch};
use crate::lanes::word::Word;

/// The vectors that are summed in registers.
const VECTORS: usize = 8;
/// [`along`] takes multiples of this many terms.
pub const RUN: usize = VECTORS * MOST_LANES;

/// How far ahead of its work [`along`] fetches both arrays, in bytes.
const AHEAD: usize = 4096;

/// A loop over the vectors, written out so that they stay in registers.
macro_rules! each_vector {
    ($k:ident $body:block) => {
        each_vector!($k $body 0 1 2 3 4 5 6 7)
    };
    ($k:ident $body:block $($number:literal)+) => {$({
        let $k: usize = $number;
        $body
    })+};
}

/// What is summed: a real, or an integer modulo 2^64.
pub trait Term: Word + Send + Sync {
    /// Adding it changes nothing.
    const NOTHING: Self;

    fn plus(self, other: Self) -> Self;
    /// With every NaN made the same.
    fn stored<B: Backend>(x: Self::Lanes<B>) -> Self::Lanes<B>;
}

macro_rules! terms {
    ($($t:ty: $nothing:literal, $plus:path, $stored:path;)*) => {$(
        impl Term for $t {
            const NOTHING: Self = $nothing;

            inlined! {
                fn plus(self, other: Self) -> Self = $plus(self, other);
                fn stored<B: Backend>(x: Self::Lanes<B>) -> Self::Lanes<B> = $stored(x);
            }
        }
    )*};
}
terms! {
    f32: -0.0, std::ops::Add::add, FloatRegister::canonicalize;
    f64: -0.0, std::ops::Add::add, FloatRegister::canonicalize;
    u64: 0, u64::wrapping_add, std::convert::identity;
}

/// The left sums of a place in some lines, longest first.
pub struct LeftSums<T> {
    /// A row for each, with a term for each line.
    pub sums: Vec<T>,
    /// The steps taken since they were set. The first sums stay as they are if those ended at a
    /// multiple of a power of two that the steps do not pass.
    pub steps: usize,
}

impl<T> LeftSums<T> {
    pub fn new() -> Self {
        Self { sums: Vec::new(), steps: 0 }
    }

    /// How many of the last sums this step joins into one.
    #[inline(always)]
    fn step(&mut self) -> usize {
        self.steps += 1;
        self.steps.trailing_zeros() as usize
    }
}

inlined! {
    fn load<T: Term, B: CpuMachine>(terms: &[T]) -> T::Lanes<B> =
        // SAFETY: the slice has a term for each lane.
        unsafe { T::Lanes::<B>::load::<1>(terms[..B::LANES].as_ptr().cast_mut().cast(), 1, 0)[0] };
    fn store<T: Term, B: CpuMachine>(terms: &mut [T], vector: T::Lanes<B>) -> () =
        // SAFETY: as above.
        unsafe { Register::store(terms[..B::LANES].as_mut_ptr().cast(), 1, 0, [vector]) };
    fn splat<T: Term, B: CpuMachine>(mut term: T) -> T::Lanes<B> =
        // SAFETY: it reads that term.
        unsafe { T::Lanes::<B>::broadcast::<1>((&raw mut term).cast(), 0)[0] };
    fn terms<T: Term, B: CpuMachine>(vector: T::Lanes<B>) -> [T; MOST_LANES] = {
        let mut terms = [T::NOTHING; MOST_LANES];
        store::<T, B>(&mut terms, vector);
        terms
    };
    fn last<T: Term, B: CpuMachine>(vector: T::Lanes<B>) -> T = terms::<T, B>(vector)[B::LANES - 1];
}

/// Adds the end of each even block of `SIZE` lanes to the block after it. It compiles to a shuffle.
#[inline(always)]
fn join_lanes<T: Term, B: CpuMachine, const SIZE: usize>(vector: T::Lanes<B>) -> T::Lanes<B> {
    let (terms, mut left) = (terms::<T, B>(vector), [T::NOTHING; MOST_LANES]);
    unrolled!(for lane in 0..MOST_LANES {
        if lane & SIZE != 0 {
            left[lane] = terms[(lane & !(SIZE - 1)).wrapping_sub(1) % MOST_LANES];
        }
    });
    load::<T, B>(&left).add(vector)
}

/// Writes the prefix sums of lines that lie end to end, or of the next part of one.
///
/// `len` is a power of two, and a line starts afresh after that many terms. The slices have the same
/// multiple of [`RUN`] terms.
pub fn along<T: Term>(level: Level, from: &[T], to: &mut [T], len: usize, left: &mut LeftSums<T>) {
    level.run(Along { from, to, len, left });
}

struct Along<'a, T> {
    from: &'a [T],
    to: &'a mut [T],
    len: usize,
    left: &'a mut LeftSums<T>,
}

impl<T: Term> OnLevel for Along<'_, T> {
    #[inline(always)]
    fn run<B: CpuMachine>(self) {
        let (Self { from, to, len, left }, run) = (self, VECTORS * B::LANES);
        for number in 0..from.len() / run {
            let (from, to) = (&from[number * run..][..run], &mut to[number * run..][..run]);
            for line in 0..size_of_val(from) / 64 {
                prefetch(from.as_ptr().wrapping_byte_add(AHEAD + 64 * line));
                prefetch(to.as_ptr().wrapping_byte_add(AHEAD + 64 * line));
            }
            let mut sums = [splat::<T, B>(T::NOTHING); VECTORS];
            each_vector!(k {
                sums[k] = load::<T, B>(&from[k * B::LANES..]);
            });
            macro_rules! within_vectors {
                ($($size:literal)*) => {$(
                    if const { $size < B::LANES } && $size < len {
                        each_vector!(k {
                            sums[k] = join_lanes::<T, B, $size>(sums[k]);
                        });
                    }
                )*};
            }
            within_vectors!(1 2 4 8);
            macro_rules! between_vectors {
                ($($size:literal)*) => {$(
                    if $size * B::LANES < len {
                        each_vector!(k {
                            if k & $size != 0 {
                                let before = sums[(k & !($size - 1)).wrapping_sub(1) % VECTORS];
                                sums[k] = splat::<T, B>(last::<T, B>(before)).add(sums[k]);
                            }
                        });
                    }
                )*};
            }
            between_vectors!(1 2 4);
            if len > run {
                let mut total = last::<T, B>(sums[VECTORS - 1]);
                let mut rest = &left.sums[..];
                while let [longer @ .., sum] = rest {
                    let sum = splat::<T, B>(*sum);
                    rest = longer;
                    each_vector!(k {
                        sums[k] = sum.add(sums[k]);
                    });
                }
                for _ in 0..left.step() {
                    total = left.sums.pop().unwrap_or(T::NOTHING).plus(total);
                }
                match left.steps * run == len {
                    true => left.steps = 0,
                    false => left.sums.push(total),
                }
            }
            each_vector!(k {
                store::<T, B>(&mut to[k * B::LANES..], T::stored::<B>(sums[k]));
            });
        }
    }
}

/// Writes the prefix sums of the next row of lines that lie side by side.
///
/// The rows of `left` have [`padded`] terms.
pub fn across<T: Term>(level: Level, from: &[T], to: &mut [T], left: &mut LeftSums<T>) {
    let pitch = padded(from.len());
    let (depth, joined) = (left.sums.len() / pitch, left.step());
    if joined == 0 {
        left.sums.resize((depth + 1) * pitch, T::NOTHING);
    }
    let whole = from.len() / MOST_LANES * MOST_LANES;
    let ((from, rest), (to, rest_sums)) = (from.split_at(whole), to.split_at_mut(whole));
    level.run(Across { from, to, left: &mut left.sums, pitch, depth, joined });
    if !rest.is_empty() {
        let [mut from, mut to] = [[T::NOTHING; MOST_LANES]; 2];
        from[..rest.len()].copy_from_slice(rest);
        let left = &mut left.sums[whole..];
        level.run(Across { from: &from, to: &mut to, left, pitch, depth, joined });
        rest_sums.copy_from_slice(&to[..rest.len()]);
    }
    left.sums.truncate((depth + 1 - joined) * pitch);
}

/// A whole number of vectors.
pub fn padded(width: usize) -> usize {
    width.next_multiple_of(MOST_LANES)
}

struct Across<'a, T> {
    from: &'a [T],
    to: &'a mut [T],
    left: &'a mut [T],
    pitch: usize,
    /// The number of left sums, and how many of the last become one with this row.
    depth: usize,
    joined: usize,
}

impl<T: Term> OnLevel for Across<'_, T> {
    #[inline(always)]
    fn run<B: CpuMachine>(self) {
        let Self { from, to, left, pitch, depth, joined } = self;
        for number in 0..from.len() / B::LANES {
            let (from, to) = (&from[number * B::LANES..], &mut to[number * B::LANES..]);
            let (mut sum, kept) = (load::<T, B>(from), depth - joined);
            let at =
                |row: usize| row.wrapping_mul(pitch).wrapping_add(number.wrapping_mul(B::LANES));
            for row in (kept..depth).rev() {
                sum = load::<T, B>(&left[at(row)..]).add(sum);
            }
            store::<T, B>(&mut left[at(kept)..], sum);
            for row in (0..kept).rev() {
                sum = load::<T, B>(&left[at(row)..]).add(sum);
            }
            store::<T, B>(to, T::stored::<B>(sum));
        }
    }
}
