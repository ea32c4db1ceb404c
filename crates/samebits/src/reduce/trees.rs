//! The arithmetic of each reduction, which all devices share.
//!
//! A node is a few words of one width, so that the code that moves them need not know their meaning.

use super::number::Nan;
use crate::backend::{Backend, inlined};
use crate::lanes::two_sum;
use crate::{Float, Int, Integer, Mask, Real, U64, Uniform};
use std::marker::PhantomData;

/// No node has more words.
pub const MOST_WORDS: usize = 4;

pub type Word<T, B> = Int<<T as Tree>::Word, B>;
/// Only the first [`Tree::WORDS`] count.
pub type Node<T, B> = [Word<T, B>; MOST_WORDS];

/// A way to combine scalars.
pub trait Tree: Copy + Sync + 'static {
    /// The bits of a scalar.
    type Leaf: Integer;
    type Word: Integer;
    const WORDS: usize;

    /// Whether [`lift`](Self::lift) does nothing.
    fn leaf_is_node(self) -> bool {
        false
    }

    fn lift<B: Backend>(self, leaf: Int<Self::Leaf, B>) -> Node<Self, B>;

    /// A right neighbour that changes no result.
    fn nothing<B: Backend>(self) -> Node<Self, B>;

    /// `span` is the number of leaves under `left`.
    fn combine<B: Backend>(self, pair: [Node<Self, B>; 2], span: Uniform<B>) -> Node<Self, B>;

    /// The result, and a remark on it: its position, or a word that is not zero if it overflowed.
    ///
    /// `roots` are those of a real and an imaginary part, or else the second is nothing. `scale` has
    /// the bits of a real that depends on the line's length.
    fn finish<B: Backend>(
        self,
        roots: [Node<Self, B>; 2],
        scale: Word<Self, B>,
    ) -> [Word<Self, B>; 2];
}

#[inline(always)]
fn node<W: Integer, B: Backend, const N: usize>(words: [Int<W, B>; N]) -> [Int<W, B>; MOST_WORDS] {
    let mut node = [words[0]; MOST_WORDS];
    // `copy_from_slice` would not always be inlined.
    for k in 1..MOST_WORDS {
        node[k] = words[k % N];
    }
    node
}

inlined! {
    fn of_reals<T: Float, B: Backend>(reals: &[Real<T, B>]) -> [Int<T::Bits, B>; MOST_WORDS] = {
        let mut node = [reals[0].raw_bits(); MOST_WORDS];
        for k in 1..reals.len() {
            node[k] = reals[k].raw_bits();
        }
        node
    };
    fn reals<T: Float, B: Backend>([a, b, c, d]: [Int<T::Bits, B>; MOST_WORDS]) -> [Real<T, B>; 4] =
        [Real::from_bits(a), Real::from_bits(b), Real::from_bits(c), Real::from_bits(d)];
    fn result<T: Float, B: Backend>(x: Real<T, B>) -> [Int<T::Bits, B>; 2] = [x.to_bits(), Int::wrap(0)];
}

/// The plain sum of reals, or their mean.
#[derive(Clone, Copy)]
pub struct Sum<T> {
    pub divides: bool,
    pub real: PhantomData<T>,
}

impl<T: Float> Tree for Sum<T> {
    type Leaf = T::Bits;
    type Word = T::Bits;
    const WORDS: usize = 1;

    inlined! {
        fn leaf_is_node(self) -> bool = true;
        fn lift<B: Backend>(self, leaf: Word<Self, B>) -> Node<Self, B> = node([leaf]);
        fn nothing<B: Backend>(self) -> Node<Self, B> = of_reals::<T, B>(&[(-0.0).into()]);
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], _: Uniform<B>) -> Node<Self, B> =
            of_reals(&[reals::<T, B>(a)[0] + reals::<T, B>(b)[0]]);
        fn finish<B: Backend>(self, [root, _]: [Node<Self, B>; 2], len: Word<Self, B>) -> [Word<Self, B>; 2] = {
            let sum = reals::<T, B>(root)[0];
            result(if self.divides { sum / Real::from_bits(len) } else { sum })
        };
    }
}

/// A sum whose nodes are a rounded total and its error.
#[derive(Clone, Copy)]
pub struct CompensatedSum<T>(pub PhantomData<T>);

impl<T: Float> Tree for CompensatedSum<T> {
    type Leaf = T::Bits;
    type Word = T::Bits;
    const WORDS: usize = 2;

    inlined! {
        fn lift<B: Backend>(self, leaf: Word<Self, B>) -> Node<Self, B> = node([leaf, Int::wrap(0)]);
        // It turns a total of -0 into +0, as does any other neighbour.
        fn nothing<B: Backend>(self) -> Node<Self, B> = node([Int::wrap(0); 2]);
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], _: Uniform<B>) -> Node<Self, B> = {
            let ([a, a_error, ..], [b, b_error, ..]) = (reals::<T, B>(a), reals::<T, B>(b));
            let (sum, error) = two_sum::<_, B>(a.0, b.0);
            let (total, error) = two_sum::<_, B>(sum, (Real::<T, B>(error) + (a_error + b_error)).0);
            let [sum, total, error] = [Real::<T, B>(sum), Real(total), Real(error)];
            // An infinite sum makes its error NaN.
            of_reals(&[error.is_nan().select(sum, total), error])
        };
        fn finish<B: Backend>(self, [root, _]: [Node<Self, B>; 2], _: Word<Self, B>) -> [Word<Self, B>; 2] =
            result(reals::<T, B>(root)[0]);
    }
}

/// The low half of a 64-bit word.
const LOW: u64 = u32::MAX as u64;

inlined! {
    /// What makes every 32-bit number of this kind non-negative.
    fn bias(signed: bool) -> u64 = if signed { 1 << 31 } else { 0 };
    /// The 32-bit number in a word's low half, whose high half is zero.
    fn extended<B: Backend>(half: U64<B>, signed: bool) -> U64<B> = (half ^ bias(signed)) - bias(signed);
}

/// The sum of integers modulo 2^64. That of 2^31 numbers of 32 bits is exact.
#[derive(Clone, Copy)]
pub struct IntegerSum<L> {
    pub signed: bool,
    /// The bits that the result must fit: 0, 32 or 64.
    pub room: u32,
    pub leaf: PhantomData<L>,
}

impl<L: Integer> Tree for IntegerSum<L> {
    type Leaf = L;
    type Word = u64;
    const WORDS: usize = 1;

    inlined! {
        fn leaf_is_node(self) -> bool = L::WIDTH == 64;
        fn lift<B: Backend>(self, leaf: Int<L, B>) -> Node<Self, B> =
            node([if L::WIDTH == 64 { leaf.cast() } else { extended(leaf.cast(), self.signed) }]);
        fn nothing<B: Backend>(self) -> Node<Self, B> = node([0.into()]);
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], _: Uniform<B>) -> Node<Self, B> =
            node([a[0] + b[0]]);
        fn finish<B: Backend>(self, [root, _]: [Node<Self, B>; 2], _: U64<B>) -> [U64<B>; 2] =
            [root[0], (root[0] + bias(self.signed)) & u64::MAX.unbounded_shl(self.room)];
    }
}

/// The exact sum of 64-bit integers, as the sums of their low and of their high halves.
#[derive(Clone, Copy)]
pub struct LongSum {
    pub signed: bool,
}

impl Tree for LongSum {
    type Leaf = u64;
    type Word = u64;
    const WORDS: usize = 2;

    inlined! {
        fn lift<B: Backend>(self, leaf: U64<B>) -> Node<Self, B> =
            node([leaf & LOW, extended(leaf >> 32, self.signed)]);
        fn nothing<B: Backend>(self) -> Node<Self, B> = node([0.into(); 2]);
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], _: Uniform<B>) -> Node<Self, B> =
            node([a[0] + b[0], a[1] + b[1]]);
        fn finish<B: Backend>(self, [[low, high, ..], _]: [Node<Self, B>; 2], _: U64<B>) -> [U64<B>; 2] = {
            let high = high + (low >> 32);
            [high << 32 | low & LOW, (high + bias(self.signed)) >> 32]
        };
    }
}

/// The variance, by the pairwise update of Chan, Golub and LeVeque.
///
/// A node is a count, its first leaf, its mean less that leaf, and its variance. No mean is ever
/// rounded whole, so the error does not grow with it.
#[derive(Clone, Copy)]
pub struct Variance<T> {
    /// Whether the result is its square root.
    pub root: bool,
    pub real: PhantomData<T>,
}

/// Leaves and means are divided by this, so that their differences cannot overflow.
const HEADROOM: f64 = 4.0;

impl<T: Float> Tree for Variance<T> {
    type Leaf = T::Bits;
    type Word = T::Bits;
    const WORDS: usize = 4;

    inlined! {
        fn lift<B: Backend>(self, leaf: Word<Self, B>) -> Node<Self, B> = {
            let x = Real::<T, B>::from_bits(leaf);
            // The variance of an infinity is NaN.
            of_reals(&[1.0.into(), x * (1.0 / HEADROOM), 0.0.into(), x * 0.0])
        };
        fn nothing<B: Backend>(self) -> Node<Self, B> = node([Int::wrap(0); 4]);
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], _: Uniform<B>) -> Node<Self, B> = {
            let [a_count, a_first, a_mean, a_variance] = reals::<T, B>(a);
            let [b_count, b_first, b_mean, b_variance] = reals::<T, B>(b);
            let count = a_count + b_count;
            let b_share = b_count / count.at_least(1.0);
            let a_share = 1.0 - b_share;
            let gap = (b_first - a_first) + (b_mean - a_mean);
            let between = gap * (a_share * b_share * (HEADROOM * HEADROOM)) * gap;
            let within = a_variance * a_share + b_variance * b_share;
            of_reals(&[count, a_first, a_mean + gap * b_share, within + between])
        };
        fn finish<B: Backend>(self, [re, im]: [Node<Self, B>; 2], factor: Word<Self, B>) -> [Word<Self, B>; 2] = {
            let variance = (reals::<T, B>(re)[3] + reals::<T, B>(im)[3]) * Real::from_bits(factor);
            result(if self.root { variance.sqrt() } else { variance })
        };
    }
}

/// The Euclidean norm, by Blue's method: small, medium and large numbers have a sum of squares each,
/// and the first and the last are scaled.
#[derive(Clone, Copy)]
pub struct Norm<T>(pub PhantomData<T>);

const fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl<T: Float> Norm<T> {
    /// The range of medium numbers. Any 2^32 squares of one class have a finite sum, and none is
    /// subnormal.
    const MEDIUM: [f64; 2] =
        if T::SINGLE { [two_to(-60), two_to(47)] } else { [two_to(-480), two_to(480)] };
    const UP: f64 = two_to(if T::SINGLE { 90 } else { 600 });
    const DOWN: f64 = two_to(if T::SINGLE { -82 } else { -600 });
}

impl<T: Float> Tree for Norm<T> {
    type Leaf = T::Bits;
    type Word = T::Bits;
    const WORDS: usize = 3;

    inlined! {
        fn lift<B: Backend>(self, leaf: Word<Self, B>) -> Node<Self, B> = {
            let x = Real::<T, B>::from_bits(leaf).abs();
            let (small, large) = (x.lt(Self::MEDIUM[0]), x.gt(Self::MEDIUM[1]));
            let scale: Real<T, B> = large.select(Self::DOWN, 1.0);
            let scaled = x * small.select::<Real<T, B>>(Self::UP, scale);
            let square = scaled * scaled;
            let medium = (small | large).select(0.0, square);
            of_reals::<T, B>(&[small.select(square, 0.0), medium, large.select(square, 0.0)])
        };
        fn nothing<B: Backend>(self) -> Node<Self, B> = node([Int::wrap(0); 3]);
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], _: Uniform<B>) -> Node<Self, B> = {
            let (a, b) = (reals::<T, B>(a), reals::<T, B>(b));
            of_reals(&[a[0] + b[0], a[1] + b[1], a[2] + b[2]])
        };
        fn finish<B: Backend>(self, parts: [Node<Self, B>; 2], _: Word<Self, B>) -> [Word<Self, B>; 2] = {
            let [small, medium, large, _] = reals::<T, B>(self.combine(parts, 0.into()));
            // The highest class that has members takes in the one below it. NaN is medium.
            let (has_large, has_medium) = (large.ne(0.0), medium.ne(0.0));
            let below_large = [large, medium, Self::DOWN.into(), (1.0 / Self::DOWN).into()];
            let below_medium = [medium, small, (1.0 / Self::UP).into(), 1.0.into()];
            let only_small = [small, 0.0.into(), 0.0.into(), (1.0 / Self::UP).into()];
            let lower: [Real<T, B>; 4] = has_medium.select(below_medium, only_small);
            let [own, below, step, unit]: [Real<T, B>; 4] = has_large.select(below_large, lower);
            result((own + below * step * step).sqrt() * unit)
        };
    }
}

/// The first of the smallest or largest scalars of `T`'s width. A node is a key and a position.
#[derive(Clone, Copy)]
pub struct Extreme<T> {
    /// `None` for integers.
    nan: Option<Nan>,
    /// The bits in which a key differs from its scalar. The smallest key wins, as a real or unsigned.
    flip: u64,
    width: PhantomData<T>,
}

impl<T: Float> Extreme<T> {
    pub fn of_reals(largest: bool, nan: Nan) -> Self {
        Self { nan: Some(nan), flip: if largest { T::SIGN_BIT } else { 0 }, width: PhantomData }
    }

    pub fn of_integers(largest: bool, signed: bool) -> Self {
        let flip = if signed { T::SIGN_BIT } else { 0 };
        Self { nan: None, flip: if largest { !flip } else { flip }, width: PhantomData }
    }
}

impl<T: Float> Tree for Extreme<T> {
    type Leaf = T::Bits;
    type Word = T::Bits;
    const WORDS: usize = 2;

    inlined! {
        fn lift<B: Backend>(self, leaf: Word<Self, B>) -> Node<Self, B> =
            node([leaf ^ Int::wrap(self.flip), Int::wrap(0)]);
        fn nothing<B: Backend>(self) -> Node<Self, B> = match self.nan {
            Some(Nan::Propagate) => of_reals::<T, B>(&[f64::INFINITY.into(), 0.0.into()]),
            // As a real, this is NaN.
            _ => node([Int::wrap(u64::MAX), Int::wrap(0)]),
        };
        fn combine<B: Backend>(self, [a, b]: [Node<Self, B>; 2], span: Uniform<B>) -> Node<Self, B> = {
            let (x, y) = (reals::<T, B>(a)[0], reals::<T, B>(b)[0]);
            let replaced: Mask<B> = match self.nan {
                None => b[0].lt(a[0]),
                Some(Nan::Propagate) => !x.le(y) & x.eq(x),
                Some(Nan::Skip) => !x.le(y) & y.eq(y),
            };
            let position = b[1] + crate::U32::from(span).cast::<T::Bits>();
            node([replaced.select(b[0], a[0]), replaced.select(position, a[1])])
        };
        fn finish<B: Backend>(self, [root, _]: [Node<Self, B>; 2], _: Word<Self, B>) -> [Word<Self, B>; 2] = {
            let bits = root[0] ^ Int::wrap(self.flip);
            [if self.nan.is_some() { Real::<T, B>::from_bits(bits).to_bits() } else { bits }, root[1]]
        };
    }
}
