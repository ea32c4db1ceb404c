//! Exact sums, as fixed-point numbers in digits of 32 bits.
//!
//! A number is a few signed pieces, each of which belongs to one digit. A digit's pieces are summed in 64
//! bits, which hold 2^31 of them, and carries wait until the end. So the order of the terms cannot matter.

use crate::lanes::record::ScalarType;
use crate::{Backend, Float, I32, I64, Mask, Real, U32, U64};
use std::ops::Range;

/// The bit that stands for 1. The reals below 8, whose scale is the commonest, then span few digits.
const UNIT: u32 = 34 * 32 - 3;
/// Not a digit: the count of positive infinities, and 32 bits above it that of negative ones. A NaN
/// counts as both.
pub const INFINITIES: u32 = 66;
const LOW_WORD: i64 = u32::MAX as i64;

pub fn is_real(ty: ScalarType) -> bool {
    matches!(ty, ScalarType::F32 | ScalarType::F64)
}

pub fn is_signed(ty: ScalarType) -> bool {
    !matches!(ty, ScalarType::U32 | ScalarType::U64)
}

/// The digits that finite numbers of this type reach.
pub fn reach(ty: ScalarType) -> Range<u32> {
    match ty {
        ScalarType::F32 => 29..38,
        ScalarType::F64 => 0..INFINITIES,
        integer => 0..integer.bytes() as u32 / 4,
    }
}

/// A number as pieces for the digits from `first` on.
#[derive(Clone, Copy)]
pub struct Pieces<B: Backend> {
    pub first: U32<B>,
    pub values: [I64<B>; 3],
}

/// `bits` holds a number of type `ty`, with the sign extended if it is an integer.
pub fn split<B: Backend>(ty: ScalarType, bits: U64<B>) -> Pieces<B> {
    let signed = |is_negative: Mask<B>, [low, high]: [U64<B>; 2]| {
        let pieces = [low & LOW_WORD as u64, low >> 32, high].map(U64::cast::<i64>);
        pieces.map(|piece| is_negative.select(-piece, piece))
    };
    let (fraction_bits, exponent_bits) = match ty {
        ScalarType::F32 => (23, 8),
        ScalarType::F64 => (52, 11),
        _ => {
            let is_negative = bits.cast::<i64>().lt(0) & is_signed(ty).into();
            let values = signed(is_negative, [is_negative.select(-bits, bits), 0.into()]);
            return Pieces { first: 0.into(), values };
        }
    };
    let top_field = (1u32 << exponent_bits) - 1;
    let field = (bits >> fraction_bits).cast::<u32>() & top_field;
    let fraction = bits & ((1 << fraction_bits) - 1);
    let is_negative = (bits >> (fraction_bits + exponent_bits)).ne(0);

    let significand: U64<B> = field.eq(0).select(fraction, fraction | (1 << fraction_bits));
    let lowest_bit = field.max(1) + (UNIT - top_field / 2 - fraction_bits);
    let shift = lowest_bit & 31;
    let shifted = [significand << shift, (significand >> 1) >> (63 - shift)];
    let mut values = signed(is_negative, shifted);
    if ty == ScalarType::F32 {
        values[2] = 0.into();
    }
    let infinity: I64<B> = is_negative.select(1 << 32, 1);
    let counts = [fraction.eq(0).select(infinity, 1 << 32 | 1), 0.into(), 0.into()];
    let (first, values) =
        field.eq(top_field).select((U32::from(INFINITIES), counts), (lowest_bit >> 5, values));
    Pieces { first, values }
}

/// The bits of the real nearest to the sum of `old` and some terms.
///
/// `sum_at` gives the sum of their pieces for any digit, which is zero outside `low..high`, and
/// `infinities` their counts. NaN keeps its bits, and so does a zero that stays one.
pub fn round<B: Backend>(
    ty: ScalarType,
    old: U64<B>,
    [low, high]: [U32<B>; 2],
    sum_at: &dyn Fn(U32<B>) -> I64<B>,
    infinities: I64<B>,
) -> U64<B> {
    let own = split(ty, old);
    let is_zero = (own.values[0] | own.values[1] | own.values[2]).eq(0);
    let is_infinite = own.first.eq(INFINITIES);
    let wider = [low.min(own.first), high.max(own.first + 3)];
    let span = (is_zero | is_infinite).select([low, high], wider);
    let own_at = |digit: U32<B>| {
        let piece = |rest, k: u32| digit.eq(own.first + k).select(own.values[k as usize], rest);
        is_infinite.select(0, (0..3).fold(I64::from(0), piece))
    };
    let (place, leading) = leading_digits(span, sum_at, &own_at);
    let (finite, infinity, nan, sign) = match ty {
        ScalarType::F32 => (nearest::<f32, B>(place, leading), 0xff << 23, 0x7fc << 20, 1 << 31),
        _ => (nearest::<f64, B>(place, leading), 0x7ff << 52, 0x7ff8 << 48, 1u64 << 63),
    };
    let finite = leading[0].ne(0).select(finite, is_zero.select::<U64<B>>(old, 0));

    let counts = (infinities | is_infinite.select::<I64<B>>(own.values[0], 0)).cast::<u64>();
    let [has_positive, has_negative] = counts.words().map(|count| count.ne(0));
    let negative: U64<B> = has_positive.select(nan, infinity | sign);
    let new = has_negative.select(negative, has_positive.select::<U64<B>>(infinity, finite));
    (old & !sign).gt(infinity).select::<U64<B>>(old, new)
}

/// Carries the sums of two numbers' digits into digits from -2^31 to 2^31 - 1, in which the first that
/// is not zero has the sign of the whole. Gives its place, and it with the two below it and the first
/// below those that is not zero.
fn leading_digits<B: Backend>(
    [start, end]: [U32<B>; 2],
    long: &dyn Fn(U32<B>) -> I64<B>,
    short: &dyn Fn(U32<B>) -> I64<B>,
) -> (U32<B>, [I32<B>; 4]) {
    let zero = I32::from(0);
    let first = (start, I64::from(0), [zero; 3], (start, [zero; 4]));
    let last = Mask::repeat_while(
        first,
        |(place, carry, ..)| place.lt(end) | carry.ne(0),
        |(place, carry, [previous, earlier, rest], leading)| {
            let sum = long(place);
            let low = (sum & LOW_WORD) + short(place) + carry;
            let digit = low.cast::<i32>();
            let carry = (sum >> 32) + ((low - digit.cast::<i64>()) >> 32);
            let leading = digit.ne(0).select((place, [digit, previous, earlier, rest]), leading);
            (place + 1, carry, [digit, previous, earlier.ne(0).select(earlier, rest)], leading)
        },
    );
    last.3
}

/// The bits of the real nearest to what [`leading_digits`] gives, unless that is zero.
fn nearest<T: Float, B: Backend>(place: U32<B>, leading: [I32<B>; 4]) -> U64<B> {
    let is_negative = leading[0].lt(0);
    let [first, second, third, rest]: [I64<B>; 4] =
        leading.map(|digit| is_negative.select(-digit.cast::<i64>(), digit.cast::<i64>()));
    // The magnitude, rounded down to a whole number of third digits. It has at least 62 bits.
    let third = third + (rest >> 63);
    let high = ((first << 32) + second + (third >> 32)).cast::<u64>();
    let low = (third & LOW_WORD).cast::<u64>();
    // Its top 62 to 64 bits, of which the last also stands for all below it.
    let shift = (127 + 63 - (high.to_f32().raw_bits() >> 23)).min(32);
    let sticky: U64<B> = (rest.ne(0) | (low << shift).cast::<u32>().ne(0)).select(1, 0);
    let top = (high << shift) | ((low << shift) >> 32) | sticky;

    // A subnormal sum has too few bits to be rounded, so scaling it rounds nothing again.
    let exponent = (32 * (place - 1) - shift - UNIT).cast::<i32>();
    let power = |exponent: I32<B>| {
        let field = (exponent + T::EXPONENT_BIAS as i32).cast::<T::Bits>();
        Real::<T, B>::from_bits(field << T::FRACTION_BITS)
    };
    let magnitude = top.to_real::<T>() * power(exponent >> 1) * power(exponent - (exponent >> 1));
    is_negative.select::<Real<T, B>>(-magnitude, magnitude).raw_bits().cast()
}

/// The sum of the integer `old` and the terms whose digits have these sums, and whether it fits `ty`.
pub fn total<B: Backend>(ty: ScalarType, old: U64<B>, sums: [I64<B>; 2]) -> (U64<B>, Mask<B>) {
    let own = split(ty, old).values;
    let low = (sums[0] & LOW_WORD) + own[0];
    let high = sums[1] + own[1] + (sums[0] >> 32) + (low >> 32);
    let bits = (high << 32) | (low & LOW_WORD);
    let fits = match ty {
        ScalarType::U32 => high.eq(0),
        ScalarType::I32 => high.eq(bits.cast::<i32>().cast::<i64>() >> 32),
        ScalarType::U64 => (high >> 32).eq(0),
        _ => high.eq(bits >> 32),
    };
    (bits.cast(), fits)
}
