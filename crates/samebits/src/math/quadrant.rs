//! Splits an angle into whole quarter turns and a remainder within an eighth of a turn.

use super::coefficients::trigonometry::{HALF_PI, TWO_OVER_PI_BITS};
use super::consts::FRAC_2_PI;
use super::double_word::DoubleWord;
use super::exponent::{rounder, two_to};
use super::polynomial::Parts;
use crate::{Backend, Compensated, Complex, Float, Int, Mask, Real, Table, Tier, U32, U64, kernel};

/// A number of quarter turns, of which only the lowest two bits count.
pub type Quadrant<T, B> = Int<<T as crate::lanes::FloatType>::Bits, B>;

/// `point` turned anticlockwise by `quadrant` quarter turns.
#[inline(always)]
pub fn rotate<T: Float, B: Backend>(
    point: Complex<T, B>,
    quadrant: Quadrant<T, B>,
) -> Complex<T, B> {
    let one = Int::wrap(1);
    let swapped = is_odd::<T, B>(quadrant).select(Complex::new(point.im, point.re), point);
    let to_sign = T::SIGN_BIT.ilog2() - 1;
    Complex::new(
        swapped.re.flip_sign((quadrant + one) << to_sign),
        swapped.im.flip_sign(quadrant << to_sign),
    )
}

#[inline(always)]
pub fn is_odd<T: Float, B: Backend>(quadrant: Quadrant<T, B>) -> Mask<B> {
    (quadrant & Int::wrap(1)).eq(Int::wrap(1))
}

/// The whole number nearest to a small `x * scale`, as a float and as a quadrant.
#[inline(always)]
pub fn nearest<T: Float, B: Backend>(x: Real<T, B>, scale: f64) -> (Real<T, B>, Quadrant<T, B>) {
    let rounded = x.mul_add(scale, rounder::<T>());
    (rounded - rounder::<T>(), rounded.raw_bits())
}

/// Whether three parts of pi are too few for this angle.
#[inline(always)]
pub fn is_huge<T: Float, B: Backend>(x: Real<T, B>) -> Mask<B> {
    x.gt(two_to(if T::SINGLE { 17 } else { 40 }))
}

/// `x - n period` by Cody and Waite's method. A step rounds only where nothing is left to cancel.
#[inline(always)]
pub fn subtract<T: Float, B: Backend>(x: Real<T, B>, n: Real<T, B>, period: &Parts) -> Real<T, B> {
    let parts = period.of::<T>();
    n.mul_add(-parts[2], n.mul_add(-parts[1], n.mul_add(-parts[0], x)))
}

/// Reduces an angle that is not negative. The remainder is in radians, and has a low word only in
/// the precise tier. Next to a multiple of pi/2 that word need not be small.
#[kernel(inline)]
pub fn reduce<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
) -> (DoubleWord<Q, T, B>, Quadrant<T, B>) {
    let (n, quadrant) = nearest(x, FRAC_2_PI);
    if !Q::PRECISE {
        let (remainder, quadrant) =
            is_huge(x).rare((subtract(x, n, &HALF_PI), quadrant), move || {
                let (remainder, quadrant) = reduce_huge(x);
                (remainder.sum + remainder.error, quadrant)
            });
        return (remainder.into(), quadrant);
    }
    let half_pi = HALF_PI.of::<T>();
    let first = n.mul_add(-half_pi[0], x);
    let product = Compensated::exact_product(n, Real::from(half_pi[1]));
    let sum = first - product.sum;
    let error = n.mul_add(-half_pi[2], ((first - sum) - product.sum) - product.error);
    let (remainder, quadrant) =
        is_huge(x).rare((Compensated { sum, error }, quadrant), move || reduce_huge(x));
    (DoubleWord::new(remainder.sum, remainder.error), quadrant)
}

/// How many 32-bit words of `2/pi` meet the argument's significand.
const WORDS: usize = 6;

/// Payne and Hanek's method: multiplies by the bits of `2/pi` that matter, in integers.
///
/// Of the 126 bits of fraction that are kept, no `f64` cancels more than 62.
#[kernel(helper)]
#[inline(never)]
pub fn reduce_huge<T: Float, B: Backend>(x: Real<T, B>) -> (Compensated<T, B>, Quadrant<T, B>) {
    let bits = x.raw_bits().cast::<u64>();
    let hidden_bit = 1 << T::FRACTION_BITS;
    let significand = (bits & (hidden_bit - 1)) | hidden_bit;
    // Earlier bits would add multiples of four quadrants. The table starts with 64 zeros.
    let exponent = (bits >> T::FRACTION_BITS).cast::<u32>();
    let start = exponent + 62 - (T::EXPONENT_BIAS as u32 + T::FRACTION_BITS);
    let product = multiply(significand, window(start));

    // Round to the nearest quadrant, and take the magnitude of what is left.
    let top = product[WORDS - 1];
    let quadrant = (top + (1 << 29)) >> 30;
    let negative = -((top >> 29) & 1);
    let mut fraction = Compensated::from(0.0);
    for piece in 0..8 {
        let word = product[WORDS - 4 + piece / 2] ^ negative;
        let digits = (word >> (piece as u32 % 2 * 16)) & if piece == 7 { 0x1fff } else { 0xffff };
        let weight = 1.0 / (1u128 << (126 - 16 * piece)) as f64;
        fraction += digits.cast::<i32>().to_real::<T>() * weight;
    }

    let half_pi = HALF_PI.of::<T>();
    let Compensated { sum, error } = Compensated::exact_product(fraction.sum, half_pi[0].into());
    let error = fraction.sum.mul_add(half_pi[1], fraction.error.mul_add(half_pi[0], error));
    // Infinity becomes NaN.
    let sign: Real<T, B> = negative.eq(0).select(1.0, -1.0);
    let sign = x.mul_add(0.0, sign);
    (Compensated { sum: sum * sign, error: error * sign }, quadrant.cast())
}

/// The bits of `2/pi` from number `start` on, least significant word first.
#[inline(always)]
fn window<B: Backend>(start: U32<B>) -> [U64<B>; WORDS] {
    let table = Table::<U32<B>>::constant(&TWO_OVER_PI_BITS);
    let mut words = [U64::from(0); WORDS];
    let mut pair = table.get(start >> 5).cast::<u64>();
    for k in 0..WORDS {
        pair = (pair << 32) | table.get((start >> 5) + (k as u32 + 1)).cast::<u64>();
        words[WORDS - 1 - k] = (pair << (start & 31)) >> 32;
    }
    words
}

/// The low words of `factor * words`, for a factor below 2^64.
#[inline(always)]
fn multiply<B: Backend>(factor: U64<B>, words: [U64<B>; WORDS]) -> [U32<B>; WORDS] {
    let mut product = [U32::from(0); WORDS];
    for shift in 0..2 {
        let half = (factor >> (32 * shift as u32)) & 0xffff_ffff;
        let mut carry = U64::from(0);
        for k in shift..WORDS {
            let total = half * words[k - shift] + product[k].cast::<u64>() + carry;
            product[k] = total.cast();
            carry = total >> 32;
        }
    }
    product
}
