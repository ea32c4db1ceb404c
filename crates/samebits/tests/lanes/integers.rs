//! Division, whole products, rotations and conversions.

use crate::support::{Number, Scalar, assert_same, devices_for, triples};
use samebits::Integer;
use samebits::prelude::*;

#[kernel]
fn operations<T: Integer, B: Backend>([a, b, _]: [Int<T, B>; 3]) -> [Int<T, B>; 10] {
    let (floored, euclidean) =
        ([a.div_floor(b), a.rem_floor(b)], [a.div_euclid(b), a.rem_euclid(b)]);
    let turned = [a.rotate_left(b.cast::<u32>()), a.rotate_right(b.cast::<u32>())];
    let [[c, d], [e, f], [g, h]] = [floored, euclidean, turned];
    [a / b, a % b, c, d, e, f, g, h, a.mul_hi(b), a.abs()]
}

macro_rules! integers {
    ($($test:ident: $t:ty, $Wide:ty;)*) => {$(
        #[test]
        fn $test() {
            let inputs = triples::<$t>();
            let exact = |&[a, b, _]: &[$t; 3]| {
                let (x, y) = (i128::from(a), if b == 0 { 1 } else { i128::from(b) });
                let floor = if y < 0 { (-x).div_euclid(-y) } else { x.div_euclid(y) };
                let [left, right] = [a.rotate_left(b as u32), a.rotate_right(b as u32)].map(i128::from);
                let high = ((<$Wide>::from(a) * <$Wide>::from(b)) >> <$t>::BITS) as i128;
                let (quotient, remainder) = (x.div_euclid(y), x.rem_euclid(y));
                [x / y, x % y, floor, x - floor * y, quotient, remainder, left, right, high, x.abs()]
                    .map(|result| result as $t)
            };
            let expected: Vec<_> = inputs.iter().map(exact).collect();
            for device in devices_for::<$t>() {
                let found = operations::<$t>::launch(device, &inputs).collect().unwrap();
                assert_same(&found, &expected, device);
            }
        }
    )*};
}
integers! {
    unsigned_32: u32, u128;
    signed_32: i32, i128;
    unsigned_64: u64, u128;
    signed_64: i64, i128;
}

#[kernel]
fn convert<T: Float, B: Backend>(x: Real<T, B>, n: U64<B>) -> ([U64<B>; 2], [Real<T, B>; 2]) {
    ([x.to_u64(), x.to_i64().cast()], [n.to_real(), n.cast::<i64>().to_real()])
}

fn conversions<T: Number>(of_unsigned: fn(u64) -> T, of_signed: fn(i64) -> T) {
    let (mut x, mut n) = (T::specials(), u64::specials());
    let rng = &mut fastrand::Rng::with_seed(3);
    for exponent in 0..66 {
        let power = T::of((1u128 << exponent) as f64);
        x.extend([power.step(-1), power, power.step(1)].into_iter().flat_map(|x| [x, -x]));
        x.extend((0..40).map(|_| power * T::of(2.0 * rng.f64() - 1.0)));
        // Halfway between two reals, and just to either side.
        let tie = (rng.u64(..) | 1 << 63 | 1 << (63 - T::DIGITS)) >> (63 - T::DIGITS);
        let tie = tie << (exponent % (64 - T::DIGITS));
        n.extend([tie - 1, tie, tie + 1].into_iter().flat_map(|n| [n, n.wrapping_neg()]));
    }
    n.resize_with(x.len(), || u64::random(rng));
    let integers: Vec<_> = x.iter().map(|x| [x.wide() as u64, x.wide() as i64 as u64]).collect();
    let reals: Vec<_> = n.iter().map(|&n| [of_unsigned(n), of_signed(n as i64)]).collect();
    for device in devices_for::<T>() {
        let found = convert::<T>::launch(device, &x, &n).collect().unwrap();
        assert_same(&found.0, &integers, device);
        assert_same(&found.1, &reals, device);
    }
}

#[test]
fn long_integers_convert_as_in_rust() {
    conversions(|n| n as f32, |n| n as f32);
    conversions(|n| n as f64, |n| n as f64);
}
