//! Every lane operation, beside the plain Rust that it must equal.

use crate::exact::fused;
use crate::support::{Number, Scalar, agreed, devices, same, triples};
use samebits::Integer;
use samebits::prelude::*;
use std::hint::black_box;

/// A result of any type as 64 bits, so that one kernel can return many.
trait Word<W> {
    fn word(self) -> W;
}

macro_rules! words {
    ($([$($generics:tt)*] $From:ty => $To:ty, |$x:ident| $word:expr;)*) => {$(
        impl<$($generics)*> Word<$To> for $From {
            #[inline(always)]
            fn word(self) -> $To {
                let $x = self;
                $word
            }
        }
    )*};
}
words! {
    [T: Float, B: Backend] Real<T, B> => U64<B>, |x| x.to_bits().cast();
    [T: Integer, B: Backend] Int<T, B> => U64<B>, |x| x.cast();
    [B: Backend] Mask<B> => U64<B>, |x| x.select(1, 0);
    [] f32 => u64, |x| x.stored().to_bits().into();
    [] f64 => u64, |x| x.stored().to_bits();
    [] u32 => u64, |x| x.into();
    [] i32 => u64, |x| x as u64;
    [] u64 => u64, |x| x;
    [] i64 => u64, |x| x as u64;
    [] bool => u64, |x| x.into();
}

/// A test of `lanes => truth` rows on triples of `$t`. A row without a truth reads the same in both.
macro_rules! operations {
    (
        $test:ident: $Lanes:ident of $t:ty, needs $Needs:ty, |$a:ident, $b:ident, $c:ident|
        $($lanes:expr $(=> $truth:expr)?;)*
    ) => {
        #[test]
        #[allow(unused_variables, clippy::eq_op, clippy::unnecessary_cast, clippy::neg_multiply)]
        fn $test() {
            const NAMES: &[&str] = &[$(stringify!($lanes)),*];

            #[kernel]
            fn all<B: Backend>([$a, $b, $c]: [$Lanes<B>; 3]) -> [U64<B>; NAMES.len()] {
                [$($lanes.word()),*]
            }

            let inputs = triples::<$t>();
            let found = agreed::<$Needs, _, _>(&inputs, |device, x| all::launch(device, x).collect());
            for (&input, found) in inputs.iter().zip(found) {
                let [$a, $b, $c] = input;
                let truth: [u64; NAMES.len()] = [$(operations!(@ $($truth,)? $lanes).word()),*];
                for k in 0..NAMES.len() {
                    assert_eq!(found[k], truth[k], "`{}` of {input:?}", NAMES[k]);
                }
                assert_eq!(all::call(input), truth, "call on {input:?}");
            }
        }
    };
    (@ $first:expr $(, $other:expr)?) => { $first };
}

/// The first in `order`, in which -0 is below +0. A NaN loses.
fn extreme<T: Number>(a: T, b: T, order: std::cmp::Ordering) -> T {
    let b_wins = !b.wide().is_nan() && b.wide().total_cmp(&a.wide()) == order;
    if b_wins || a.wide().is_nan() { b } else { a }
}

macro_rules! reals {
    ($($test:ident $chains:ident: $Lanes:ident of $t:ident),*) => {$(
        operations! {
            $test: $Lanes of $t, needs $t, |a, b, c|
            a + b; a - b; a * b; a / b; -a;
            0.1 + a; 0.1 - a; a * 0.1; 0.1 / a;
            { let mut x = a; x += b; x *= c; x -= 0.3; x /= b; x };
            a.mul_add(b, c) => fused(a, b, c);
            a.sqrt(); a.abs(); a.floor(); a.ceil(); a.trunc(); a.round_ties_even();
            a.eq(b) => a == b; a.ne(b) => a != b;
            a.lt(b) => a < b; a.le(b) => a <= b; a.gt(b) => a > b; a.ge(b) => a >= b;
            a.is_nan(); a.is_finite();
            a.min(b) => extreme(a, b, std::cmp::Ordering::Less);
            a.max(b) => extreme(a, b, std::cmp::Ordering::Greater);
            a.clamp(b, c) => if a < b { b } else if a > c { c } else { a };
            a.copysign(b) => a.copysign(b.stored());
            a.to_bits() => a.stored().to_bits();
            $Lanes::from_bits(a.to_bits() ^ b.to_bits())
                => $t::from_bits(a.stored().to_bits() ^ b.stored().to_bits());
            a.to_i32() => a as i32; a.to_u32() => a as u32; a.to_f32() => a as f32;
            a.lt(b).select::<$Lanes<B>>(c, 0.1) => if a < b { c } else { 0.1 };
            a.lt(b).select::<U32<B>>(a.to_u32(), 7) => if a < b { a as u32 } else { 7 };
            a.lt(b) & b.lt(c) => a < b && b < c;
            a.lt(b) | b.lt(c) => a < b || b < c;
            a.lt(b) ^ b.lt(c) => (a < b) != (b < c);
            !a.lt(b) & Mask::from(true) | Mask::from(false) => !a.lt(&b);
            a.lt(b).select::<Mask<B>>(b.lt(c), c.is_nan()) => if a < b { b < c } else { c.is_nan() };
        }

        // What an optimiser would like to simplify, but must not.
        operations! {
            $chains: $Lanes of $t, needs $t, |a, b, c|
            a * b + c; c - a * b; a * b - c * a; -(a * b) - c; a * 3.0 + 1.0; (a + 1.0) * b;
            (a + b) - b; (a + b) + c; a + 0.1 + 0.2; a * 0.1 * 10.0; a * b / b; a * b + a * c;
            a + 0.0; 0.0 - a; a * 0.0; a - a; a / a; a * -1.0; -(a - b); a / 3.0; a / 4.0;
            a / b + c / b; 1.0 / a.sqrt(); (a * a).sqrt(); a.sqrt() * a.sqrt();
            a * 1e-30 * 1e-10 * 1e30; (a + 0.5).floor() - a.trunc();
            a.mul_add(1.0, 0.0) => a + 0.0;
            a.mul_add(b, 0.0) => fused(a, b, 0.0);
            -a.mul_add(b, c) => -fused(a, b, c);
            (-a).mul_add(b, -c) => fused(-a, b, -c);
            a.lt(b).select::<$Lanes<B>>(a, b) => if a < b { a } else { b };
            a.ge(b).select::<$Lanes<B>>(a, b) => if a >= b { a } else { b };
            a.lt(0.0).select::<$Lanes<B>>(-a, a) => if a < 0.0 { -a } else { a };
            a.eq(0.0).select::<$Lanes<B>>(0.0, a) => if a == 0.0 { 0.0 } else { a };
            a.gt(0.0).select::<$Lanes<B>>(a, 0.0) => if black_box(a > 0.0) { a } else { 0.0 };
            a.clamp(0.0, 1.0);
            a.to_i32().to_real::<$t>() => a as i32 as $t;
            c.copysign(a * b - a * b) => c.copysign((a * b - a * b).stored());
        }
    )*};
}
reals!(singles single_chains: F32 of f32, doubles double_chains: F64 of f64);

macro_rules! integers {
    ($($test:ident: $Lanes:ident of $t:ident, |$a:ident, $b:ident| { $($more:tt)* })*) => {$(
        operations! {
            $test: $Lanes of $t, needs $t, |$a, $b, c|
            $a + $b => $a.wrapping_add($b); $a - $b => $a.wrapping_sub($b);
            $a * $b => $a.wrapping_mul($b); -$a => $a.wrapping_neg();
            7 - $a * 1001 => (7 as $t).wrapping_sub($a.wrapping_mul(1001));
            $a & $b; $a | $b; $a ^ $b; !$a; $a.min($b); $a.max($b);
            $a.eq($b) => $a == $b; $a.ne($b) => $a != $b; $a.lt($b) => $a < $b;
            $a.le($b) => $a <= $b; $a.gt($b) => $a > $b; $a.ge($b) => $a >= $b;
            ($a + 1).gt($a) => $a != $t::MAX;
            $a.lt($b).select::<$Lanes<B>>(c, 5) => if $a < $b { c } else { 5 };
            $a << 5; $a >> 5; $a >> 31;
            $a << 97 => $a.wrapping_shl(97); $a >> 97 => $a.wrapping_shr(97);
            $a >> 64 => $a;
            $a << $b.cast::<u32>() => $a.wrapping_shl($b as u32);
            $a >> $b.cast::<u32>() => $a.wrapping_shr($b as u32);
            $a << Uniform::from(109) => $a.wrapping_shl(109);
            $a >> Uniform::from(109) => $a.wrapping_shr(109);
            $a.cast::<u32>() => $a as u32; $a.cast::<i32>() => $a as i32;
            $a.cast::<u64>() => $a as u64; $a.cast::<i64>() => $a as i64;
            $($more)*
        }
    )*};
}
integers! {
    unsigned_words: U32 of u32, |a, b| {
        a / b => a / b.max(1); a % b => a % b.max(1); a / 7; a % 7; a / 0 => a;
        a.to_f32() => a as f32;
    }
    signed_words: I32 of i32, |a, b| { a.to_f32() => a as f32; }
    unsigned_long_words: U64 of u64, |a, b| {
        a / b => a / b.max(1); a % b => a % b.max(1); a / 7; a % 0 => 0u64;
    }
    signed_long_words: I64 of i64, |a, b| {}
}

operations! {
    conversions_with_doubles: U32 of u32, needs f64, |a, b, c|
    a.to_f64() => f64::from(a);
    a.cast::<i32>().to_f64() => f64::from(a as i32);
    F32::from_bits(a).to_f64() => f64::from(f32::from_bits(a));
    F32::from_bits(a).cast::<f64>().cast::<f32>() => f32::from_bits(a);
    (a.to_f64() / b.to_f64()).to_f32() => (f64::from(a) / f64::from(b)) as f32;
    a.lt(b).select::<F64<B>>(c.to_f64(), 0.5) => if a < b { f64::from(c) } else { 0.5 };
}

#[test]
fn uniforms() {
    #[kernel]
    fn all<B: Backend>(a: Uniform<B>, b: Uniform<B>, x: U32<B>) -> ([U32<B>; 12], [U32<B>; 5]) {
        let shared = [a + b, a - b, a * b, a / b, a % b, a & b, a << b, a >> b];
        let more = [a.min(b), a.max(b), 5 - a, a % 3];
        let all = std::array::from_fn(|k| if k < 8 { shared[k] } else { more[k - 8] }.into());
        (all, [a - x, x / b, x % b, x << b, (x.cast::<i32>() >> b).cast()])
    }

    let x = 0x9e37_79b9u32;
    for [a, b, _] in triples::<u32>().into_iter().step_by(23) {
        let d = b.max(1);
        #[rustfmt::skip]
        let shared = [
            a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a / d, a % d, a & b,
            a.wrapping_shl(b), a.wrapping_shr(b), a.min(b), a.max(b), 5u32.wrapping_sub(a), a % 3,
        ];
        let signed = x.cast_signed().wrapping_shr(b).cast_unsigned();
        let mixed = [a.wrapping_sub(x), x / d, x % d, x.wrapping_shl(b), signed];
        for device in devices() {
            let found = all::launch(device, a, b, &[x; 17]).collect().unwrap();
            assert_eq!(found, (vec![shared; 17], vec![mixed; 17]), "{a}, {b} on {device}");
        }
    }
}

#[test]
fn every_nan_is_stored_as_the_positive_quiet_one() {
    #[kernel]
    fn pass<T: Float, B: Backend>([a, b, _]: [Real<T, B>; 3]) -> [Real<T, B>; 4] {
        [a, -a, a - b, Real::from(-f64::NAN)]
    }

    fn check<T: Number>() {
        let inputs = triples::<T>();
        let found = agreed::<T, _, _>(&inputs, |device, x| pass::<T>::launch(device, x).collect());
        for ([a, b, _], found) in inputs.into_iter().zip(found) {
            assert!(same(&found, &[a, -a, a - b, T::of(f64::NAN)].map(T::stored)), "{a:?}, {b:?}");
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn the_root_of_a_negative_number_is_stored_as_that_nan_too() {
    // Separate inputs keep each root apart, so that an optimiser sees each pattern alone.
    #[kernel]
    fn roots<T: Float, B: Backend>([a, b, c]: [Real<T, B>; 3]) -> [Real<T, B>; 3] {
        let root = b.sqrt();
        [a.sqrt(), root.is_nan().select(f64::NAN, root), c.lt(0.0).select(f64::NAN, c.sqrt())]
    }

    fn check<T: Number>() {
        let (inputs, nan) = ([[T::of(-1.0); 3]; 40], [T::of(f64::NAN).stored(); 3]);
        let found = agreed::<T, _, _>(&inputs, |device, x| roots::<T>::launch(device, x).collect());
        assert!(same(&found[0], &nan) && same(&roots::<T>::call(inputs[0]), &nan));
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn a_constant_nan_stays_one_when_it_is_rounded() {
    #[kernel]
    fn rounded<T: Float, B: Backend>(x: Real<T, B>) -> [Real<T, B>; 4] {
        let nan = x / f64::NAN;
        [nan.floor() + x, nan.ceil() + x, nan.trunc() + x, nan.round_ties_even() + x]
    }

    let singles = agreed::<f32, _, _>(&[1.0], |d, x| rounded::<f32>::launch(d, x).collect());
    let doubles = agreed::<f64, _, _>(&[1.0], |d, x| rounded::<f64>::launch(d, x).collect());
    assert!(singles[0].iter().all(|x| x.is_nan()) && doubles[0].iter().all(|x| x.is_nan()));
}
