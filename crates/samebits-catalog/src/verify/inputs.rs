//! The arguments that verification uses, chosen to reach rare branches.
//!
//! They are made by integer arithmetic alone, so no floating-point mode or other crate can change
//! them. Any change here changes every hash.

use crate::{Array, Dtype, Kind, Parameter, Precision};
use bytemuck::pod_collect_to_vec;

/// Odd, so that the last vector is partial.
pub const LEN: usize = 4099;
/// The most elements that go to combinations of special values.
const COMBINATIONS: usize = 1024;
/// Elements in a row from one family: whole vectors and warps, which then agree on their branches.
const RUN: usize = 64;

/// The most telling come first, since functions of many numbers combine only the first few.
const SPECIAL_INTEGERS: [i32; SPECIALS / 2] =
    [0, 1, i32::MAX, 2, 3, 4, 5, 7, 8, 31, 64, 100, 127, 1023, (1 << 24) + 1, i32::MIN];
/// Half of them are the negatives of the others.
const SPECIALS: usize = 32;

#[derive(Clone, Copy)]
enum Family {
    /// Within the parameter's typical range.
    Typical,
    /// Any bits, and so any exponent.
    Any,
    /// With an exponent of at most this magnitude.
    Within(i64),
    /// Evenly spread to beyond where exponentials overflow and underflow.
    Exponents,
    /// Subnormal, or nearly so.
    Tiny,
    /// Close to overflow.
    Huge,
    /// A multiple of this number of 2^-62, or one of its neighbours.
    Near(i128),
    Special,
}

const HALF: i128 = 1 << 61;
const HALF_PI: i128 = 0x6487_ed51_10b4_611a;

const FAMILIES: [Family; 12] = [
    Family::Typical,
    Family::Any,
    Family::Within(10),
    Family::Tiny,
    Family::Near(HALF),
    Family::Exponents,
    Family::Typical,
    Family::Within(70),
    Family::Huge,
    Family::Near(HALF_PI),
    Family::Any,
    Family::Special,
];

/// One array for each parameter.
pub fn generate(parameters: &[Parameter], precision: Precision) -> Vec<Array> {
    let parts = |parameter: &Parameter| if parameter.kind == Kind::Complex { 2 } else { 1 };
    let numbers: u32 = parameters.iter().map(parts).sum();
    let radix = (1..=SPECIALS).rfind(|radix| radix.pow(numbers) <= COMBINATIONS).unwrap_or(1);
    let (format, mut random, mut earlier) = (Format::of(precision), Random(0), 0);

    let column = |parameter: &Parameter| {
        let dtype = parameter.kind.dtype(precision);
        let number = |(element, position): (usize, u32)| {
            // Each number is one digit of the element's index, so every combination occurs.
            let combined =
                (element < radix.pow(numbers)).then(|| element / radix.pow(position) % radix);
            // Every other run mixes the families.
            let run = element / RUN;
            let family = FAMILIES[match run % 2 {
                0 => run / 2 % FAMILIES.len(),
                _ => random.below(FAMILIES.len()),
            }];
            match (dtype, combined) {
                (Dtype::I32, Some(which)) => special_integer(which) as u64,
                (Dtype::I32, None) => integer(family, parameter.typical, &mut random) as u64,
                (_, Some(which)) => format.special(which),
                (_, None) => format.real(family, parameter.typical, &mut random),
            }
        };
        let positions = earlier..earlier + parts(parameter);
        earlier = positions.end;
        let places = (0..LEN).flat_map(|element| positions.clone().map(move |at| (element, at)));
        array(dtype, places.map(number).collect())
    };
    parameters.iter().map(column).collect()
}

fn array(dtype: Dtype, wide: Vec<u64>) -> Array {
    let narrow: Vec<_> = wide.iter().map(|&bits| bits as u32).collect();
    match dtype {
        Dtype::F32 => Array::F32(pod_collect_to_vec(&narrow)),
        Dtype::C32 => Array::C32(pod_collect_to_vec(&narrow)),
        Dtype::I32 => Array::I32(pod_collect_to_vec(&narrow)),
        Dtype::F64 => Array::F64(pod_collect_to_vec(&wide)),
        Dtype::C64 => Array::C64(pod_collect_to_vec(&wide)),
    }
}

fn special_integer(which: usize) -> i32 {
    SPECIAL_INTEGERS[which / 2].wrapping_mul([1, -1][which % 2])
}

fn integer(family: Family, [low, high]: [i32; 2], random: &mut Random) -> i32 {
    match family {
        Family::Special => special_integer(random.below(SPECIALS)),
        Family::Any => random.next() as i32 >> random.below(32),
        Family::Near(_) => random.between(-130, 130) as i32,
        _ => random.between(low.into(), high.into()) as i32,
    }
}

/// The layout of a floating-point number.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    bias: i64,
    sign: u64,
}

impl Format {
    fn of(precision: Precision) -> Self {
        match precision {
            Precision::Single => Self { fraction_bits: 23, bias: 127, sign: 1 << 31 },
            Precision::Double => Self { fraction_bits: 52, bias: 1023, sign: 1 << 63 },
        }
    }

    /// The bits of 2^`exponent`. One step beyond the normal numbers lie zero and infinity.
    fn power(self, exponent: i64) -> u64 {
        ((exponent + self.bias) as u64) << self.fraction_bits
    }

    /// The bits of `fixed` times 2^-62, rounded toward zero.
    fn fixed(self, fixed: i128) -> u64 {
        let Some(top) = fixed.unsigned_abs().checked_ilog2() else { return 0 };
        let fraction = fixed.unsigned_abs() << (127 - top) << 1 >> (128 - self.fraction_bits);
        self.signed(fixed < 0, self.power(i64::from(top) - 62) | fraction as u64)
    }

    fn signed(self, negative: bool, bits: u64) -> u64 {
        if negative { bits | self.sign } else { bits }
    }

    fn special(self, which: usize) -> u64 {
        let (one, infinity) = (self.power(0), self.power(self.bias + 1));
        let (smallest_normal, half) = (self.power(1 - self.bias), 1 << (self.fraction_bits - 1));
        let (nan, signalling_nan) = (infinity | half, infinity | 1);
        let whole = self.power(self.fraction_bits.into());
        #[rustfmt::skip]
        let magnitudes: [_; SPECIALS / 2] = [
            0, infinity, one, nan, infinity - 1, 1, self.power(1), self.power(-1),
            self.power(1) | half, one - 1, one + 1, smallest_normal, smallest_normal - 1,
            whole - 1, whole + 1, signalling_nan,
        ];
        self.signed(which % 2 == 1, magnitudes[which / 2])
    }

    fn real(self, family: Family, [low, high]: [i32; 2], random: &mut Random) -> u64 {
        let (bits, bias) = (random.next(), self.bias);
        let (negative, fraction) = (bits & 1 == 1, bits >> (64 - self.fraction_bits));
        let evenly =
            |low: i128, high: i128| self.fixed((low << 62) + (high - low) * i128::from(bits >> 2));
        let magnitude = match family {
            Family::Typical => return evenly(low.into(), high.into()),
            Family::Exponents => return evenly(-i128::from(bias + 64), (bias + 64).into()),
            Family::Special => return self.special(random.below(SPECIALS)),
            Family::Any => self.power(random.between(-bias, bias + 1)) | fraction,
            Family::Within(limit) => self.power(random.between(-limit, limit)) | fraction,
            Family::Tiny => (fraction << 2) >> random.below(self.fraction_bits as usize),
            Family::Huge => self.power(random.between(bias - 3, bias)) | fraction,
            Family::Near(unit) => {
                let multiple = 1 + (random.below(1 << 12) >> random.below(13));
                self.fixed(unit * multiple as i128).wrapping_add_signed(random.between(-3, 3) / 2)
            }
        };
        self.signed(negative, magnitude)
    }
}

/// The SplitMix64 generator.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    /// Both ends are included.
    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }
}
