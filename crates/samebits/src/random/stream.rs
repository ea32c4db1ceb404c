//! Variates in kernels: from a seed, a stream and an element's number to its bits, and on to its value.

use super::philox::philox;
use crate::math::{log_of_normal, phasor_of_turns};
use crate::{Backend, Fast, Float, Int, Integer, Mask, Operand, Real, U32, U64, kernel};

/// What each sequence adds to the key of the one before: the fraction of the root of two, made odd.
const KEY_STEP: u64 = 0x6a09_e667_f3bc_c909;

/// The number of a distribution's sequence in `f32`. That in `f64` is the next.
const UNIFORM: u64 = 0;
const NORMAL: u64 = 2;
const EXPONENTIAL: u64 = 4;
/// Integers of all types share a sequence. Those after it replace the draws that are rejected.
const INTEGER: u64 = 6;

/// 64 random bits, the low word first.
type Half<B> = [U32<B>; 2];

/// One of a seed's 2^64 independent streams, in a kernel.
///
/// It has no state. Each method gives element `k` of a sequence, which is the value that a
/// [`Generator`](super::Generator)'s array has there. The same `k` gives the same value again, but
/// each distribution and precision has a sequence of its own.
#[derive(Clone, Copy)]
pub struct Stream<B: Backend> {
    seed: U64<B>,
    number: U64<B>,
}

impl<B: Backend> Stream<B> {
    /// The stream of this number. Lanes may differ in both arguments.
    #[inline(always)]
    pub fn new(seed: impl Operand<U64<B>, B>, number: impl Operand<U64<B>, B>) -> Self {
        Self { seed: seed.lanes(), number: number.lanes() }
    }

    /// A multiple of 2^-24 (`f32`) or 2^-53 (`f64`) from 0 up to, but not including, 1.
    #[kernel(helper)]
    pub fn uniform<T: Float>(self, k: impl Operand<U64<B>, B>) -> Real<T, B> {
        let k = k.lanes();
        if T::SINGLE {
            let [even, odd] = pick(self.block::<T>(UNIFORM, k >> 2), k, 2);
            return uniform_of_word(pick([even, odd], k, 1));
        }
        uniform_of_half(pick(self.block::<T>(UNIFORM, k >> 1), k, 1))
    }

    /// A normal variate of mean 0 and variance 1.
    #[kernel(helper)]
    pub fn normal<T: Float>(self, k: impl Operand<U64<B>, B>) -> Real<T, B> {
        let k = k.lanes();
        let pair = match T::SINGLE {
            true => normals_of_half(pick(self.block::<T>(NORMAL, k >> 2), k, 2)),
            false => normals_of_block(self.block::<T>(NORMAL, k >> 1)),
        };
        pick(pair, k, 1)
    }

    /// An exponential variate of mean 1.
    #[kernel(helper)]
    pub fn exponential<T: Float>(self, k: impl Operand<U64<B>, B>) -> Real<T, B> {
        let k = k.lanes();
        exponential_of_half(pick(self.block::<T>(EXPONENTIAL, k >> 1), k, 1))
    }

    /// An integer from `low` to `high`, both included, each exactly as likely as any other. It is the
    /// same in every type that holds them, and is `low` if `high` is less.
    #[kernel(helper)]
    pub fn integer<I: Integer>(
        self,
        k: impl Operand<U64<B>, B>,
        low: impl Operand<Int<I, B>, B>,
        high: impl Operand<Int<I, B>, B>,
    ) -> Int<I, B> {
        let (k, low) = (k.lanes(), low.lanes());
        let span = high.lanes().max(low).cast::<u64>() - low.cast::<u64>();
        low + self.up_to(span, k, pick(self.bits(INTEGER.into(), k >> 1), k, 1)).cast()
    }

    /// The `N` uniform variates of a block: four in `f32`, and two in `f64`.
    #[inline(always)]
    pub(super) fn uniforms<T: Float, const N: usize>(self, block: U64<B>) -> [Real<T, B>; N] {
        let halves = self.block::<T>(UNIFORM, block);
        let mut variates = [Real::from(0.0); N];
        for k in 0..N {
            variates[k] = match T::SINGLE {
                true => uniform_of_word(halves[k / 2][k % 2]),
                false => uniform_of_half(halves[k]),
            };
        }
        variates
    }

    /// The `N` normal variates of a block: four in `f32`, and two in `f64`.
    #[inline(always)]
    pub(super) fn normals<T: Float, const N: usize>(self, block: U64<B>) -> [Real<T, B>; N] {
        let halves = self.block::<T>(NORMAL, block);
        let mut variates = [Real::from(0.0); N];
        if T::SINGLE {
            variates[..2].copy_from_slice(&normals_of_half(halves[0]));
            variates[2..].copy_from_slice(&normals_of_half(halves[1]));
        } else {
            variates.copy_from_slice(&normals_of_block(halves));
        }
        variates
    }

    #[inline(always)]
    pub(super) fn exponentials<T: Float>(self, block: U64<B>) -> [Real<T, B>; 2] {
        let [even, odd] = self.block::<T>(EXPONENTIAL, block);
        [exponential_of_half(even), exponential_of_half(odd)]
    }

    /// A block's integers from 0 to `span`.
    #[inline(always)]
    pub(super) fn integers(self, block: U64<B>, span: U64<B>) -> [U64<B>; 2] {
        let [even, odd] = self.bits(INTEGER.into(), block);
        [self.up_to(span, block << 1, even), self.up_to(span, (block << 1) + 1, odd)]
    }

    #[inline(always)]
    fn block<T: Float>(self, distribution: u64, number: U64<B>) -> [Half<B>; 2] {
        self.bits((distribution + u64::from(!T::SINGLE)).into(), number)
    }

    #[inline(always)]
    fn bits(self, sequence: U64<B>, block: U64<B>) -> [Half<B>; 2] {
        let ([a, b], [c, d]) = (block.words(), self.number.words());
        let [a, b, c, d] = philox([a, b, c, d], (self.seed + sequence * KEY_STEP).words());
        [[a, b], [c, d]]
    }

    /// Element `k` of the integers from 0 to `span`, given its first draw, by Lemire's method: the whole
    /// part of `draw * count / 2^64`, unless the fraction is below `2^64 mod count`.
    #[inline(always)]
    fn up_to(self, span: U64<B>, k: U64<B>, draw: Half<B>) -> U64<B> {
        let (draw, count) = (U64::from_words(draw), span + 1);
        let accepted = (draw * count).lt(count).rare(
            draw,
            #[inline(always)]
            move || self.accepted(count, k, draw),
        );
        count.eq(0).select(accepted, accepted.mul_hi(count))
    }

    #[kernel(helper)]
    #[inline(never)]
    fn accepted(self, count: U64<B>, k: U64<B>, first_draw: U64<B>) -> U64<B> {
        let least = -count % count;
        let redraw = |(_, sequence): (U64<B>, U64<B>)| {
            (U64::from_words(pick(self.bits(sequence, k >> 1), k, 1)), sequence + 1)
        };
        let start = (first_draw, U64::from(INTEGER + 1));
        Mask::repeat_while(start, |(draw, _)| (draw * count).lt(least), redraw).0
    }
}

/// The second of `pair` where `k` has this bit, and the first elsewhere.
#[inline(always)]
fn pick<V: crate::Value<B>, B: Backend>(pair: [V; 2], k: U64<B>, bit: u32) -> V {
    (k.cast::<u32>() & bit).eq(0).select(pair[0], pair[1])
}

#[inline(always)]
const fn two_to_minus(exponent: u32) -> f64 {
    1.0 / (1u128 << exponent) as f64
}

/// A word below 2^24.
#[inline(always)]
fn exactly<T: Float, B: Backend>(word: U32<B>) -> Real<T, B> {
    word.cast::<i32>().to_real()
}

#[inline(always)]
fn uniform_of_word<T: Float, B: Backend>(word: U32<B>) -> Real<T, B> {
    exactly(word >> 8) * two_to_minus(24)
}

#[inline(always)]
fn uniform_of_half<T: Float, B: Backend>([low, high]: Half<B>) -> Real<T, B> {
    high.to_real::<T>().mul_add(two_to_minus(32), exactly(low >> 11) * two_to_minus(53))
}

/// `-log(u)` for a `u` above 0 and at most 1. No device takes its own approximation for this, which
/// could be negative.
#[inline(always)]
fn minus_log<T: Float, B: Backend>(u: Real<T, B>) -> Real<T, B> {
    0.0 - log_of_normal::<Fast, T, B>(u)
}

#[inline(always)]
fn exponential_of_half<T: Float, B: Backend>([low, high]: Half<B>) -> Real<T, B> {
    minus_log(U64::from_words([low | 1, high]).to_real::<T>() * two_to_minus(64))
}

/// Box and Muller's pair.
#[inline(always)]
fn normals<T: Float, B: Backend>(exponential: Real<T, B>, turns: Real<T, B>) -> [Real<T, B>; 2] {
    let (radius, direction) = ((2.0 * exponential).sqrt(), phasor_of_turns::<Fast, T, B>(turns));
    [radius * direction.re, radius * direction.im]
}

/// The radius takes the high 40 bits, and the angle the other 24.
#[inline(always)]
fn normals_of_half<T: Float, B: Backend>([low, high]: Half<B>) -> [Real<T, B>; 2] {
    let middle = exactly::<T, B>(((high & 0xff) << 8) | (low >> 24));
    let rest = middle.mul_add(two_to_minus(40), two_to_minus(41));
    let u = exactly::<T, B>(high >> 8).mul_add(two_to_minus(24), rest);
    normals(minus_log(u), exactly(low & 0xff_ffff) * two_to_minus(24))
}

#[inline(always)]
fn normals_of_block<T: Float, B: Backend>([radius, angle]: [Half<B>; 2]) -> [Real<T, B>; 2] {
    normals(exponential_of_half(radius), uniform_of_half(angle))
}
