//! Sums and minima, against the documented tree and against exact sums.

use crate::exact::exact;
use crate::support::{Number, assert_same, devices, devices_for, random_records, two_to};
use fastrand::Rng;
use samebits::prelude::*;

const LENGTHS: [usize; 13] = [0, 1, 2, 3, 7, 8, 9, 63, 64, 65, 129, 513, 10_007];

#[kernel]
pub fn identity<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    x
}

/// Combines neighbours in pairs; an element without a partner moves up unchanged.
fn tree<N: Copy>(leaves: &[N], combine: impl Fn(N, N) -> N) -> Option<N> {
    let mut nodes = leaves.to_vec();
    while nodes.len() > 1 {
        nodes = nodes.chunks(2).filter_map(|pair| pair.iter().copied().reduce(&combine)).collect();
    }
    nodes.pop()
}

fn terms<T: Number>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::of((rng.f64() - 0.5) * two_to(rng.i64(-8..8)))).collect()
}

/// Small terms, hidden among large ones that cancel.
fn cancelling<T: Number>(rng: &mut Rng, len: usize) -> Vec<T> {
    let large = terms::<T>(rng, len / 3).into_iter().map(|x| x * T::of(two_to(T::DIGITS / 2)));
    let mut all: Vec<T> = large.flat_map(|x| [x, -x]).collect();
    all.extend(terms::<T>(rng, len - all.len()));
    rng.shuffle(&mut all);
    all
}

fn check_sums<T: Number>() {
    let rng = &mut Rng::with_seed(3);
    for len in LENGTHS {
        let wild = random_records::<T, 1>(rng, len).into_flattened();
        for x in [terms(rng, len), wild, vec![T::of(-0.0); len]] {
            let truth = tree(&x, |a, b| a + b).unwrap_or(T::of(0.0)).stored();
            for device in devices_for::<T>() {
                let found = identity::<T>::launch(device, &x).sum().unwrap();
                assert_same(&[found], &[truth], (device, len));
            }
        }
    }
}

#[test]
fn sums_follow_the_tree() {
    check_sums::<f32>();
    check_sums::<f64>();
}

fn check_compensated_sums<T: Number>() {
    let two_sum = |a: T, b: T| {
        let (large, small) = if a.wide().abs() < b.wide().abs() { (b, a) } else { (a, b) };
        (a + b, small - ((a + b) - large))
    };
    let combine = |(a, a_error), (b, b_error): (T, T)| {
        let (sum, error) = two_sum(a, b);
        two_sum(sum, error + (a_error + b_error))
    };
    let rng = &mut Rng::with_seed(4);
    for len in LENGTHS {
        let x = cancelling::<T>(rng, len);
        let leaves: Vec<_> = x.iter().map(|&x| (x, T::of(0.0))).collect();
        let truth = tree(&leaves, combine).map_or(T::of(0.0), |root| root.0);
        let ulps = x.iter().fold(exact(0.0), |sum, &x| sum + exact(x)).ulps(truth);
        assert!(ulps < 0.6, "{ulps} ULP over {len} terms");
        for device in devices_for::<T>() {
            let found = identity::<T>::launch(device, &x).sum_compensated().unwrap();
            assert_same(&[found], &[truth], (device, len));
        }
    }
    let (infinity, largest) = (f64::INFINITY, T::of(f64::INFINITY).step(-1).wide());
    let extremes =
        [([infinity, 1.0], infinity), ([largest; 2], infinity), ([infinity, -infinity], f64::NAN)];
    for ([first, last], truth) in extremes {
        let mut x = [T::of(1.0); 100];
        (x[3], x[90]) = (T::of(first), T::of(last));
        for device in devices_for::<T>() {
            let found = identity::<T>::launch(device, &x).sum_compensated().unwrap();
            assert_same(&[found], &[T::of(truth).stored()], (device, first, last));
        }
    }
}

#[test]
fn compensated_sums_follow_the_tree_and_survive_cancellation() {
    check_compensated_sums::<f32>();
    check_compensated_sums::<f64>();
}

#[test]
fn records_are_summed_field_by_field() {
    for device in devices() {
        let sum = crate::launch::place::launch(device, [30, 7]).sum().unwrap();
        assert_eq!(sum, [209 * 210 / 2, 7 * 29 * 30 / 2, 30 * 21, 210 * 7], "{device}");
    }
}

fn check_argmin<T: Number>() {
    let rng = &mut Rng::with_seed(5);
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    for len in LENGTHS {
        let mut cases = vec![terms::<T>(rng, len)];
        for few in [&[nan][..], &[nan, infinity], &[0.0, -0.0, 1.0, nan], &[2.0, 3.0, 4.0, 5.0]] {
            cases.push((0..len).map(|_| T::of(*rng.choice(few).unwrap())).collect());
        }
        for x in cases {
            let numbers = x.iter().copied().enumerate().filter(|(_, x)| !x.wide().is_nan());
            let truth = numbers.reduce(|best, next| if next.1 < best.1 { next } else { best });
            let bits = |least: Option<(usize, T)>| least.map(|(k, x)| (k, x.wide().to_bits()));
            for device in devices_for::<T>() {
                let found = identity::<T>::launch(device, &x).argmin().unwrap();
                assert_eq!(bits(found), bits(truth), "{len} on {device}");
            }
        }
    }
}

#[test]
fn argmin_finds_the_first_smallest_number() {
    check_argmin::<f32>();
    check_argmin::<f64>();
}

#[kernel]
fn running<T: Float, B: Backend>(terms: Table<[Real<T, B>; 2]>) -> Real<T, B> {
    let sum = terms.len().fold(Compensated::from(0.0), |sum, k| {
        let [a, b] = terms.at(k);
        sum + Compensated::exact_product(a, b)
    });
    sum.total()
}

#[kernel]
fn error_free<T: Float, B: Backend>([a, b]: [Real<T, B>; 2]) -> [Real<T, B>; 5] {
    let (sum, product) = (Compensated::exact_sum(a, b), Compensated::exact_product(a, b));
    [sum.sum, sum.error, product.sum, product.error, (Compensated::from(a) + b).total()]
}

fn check_compensated<T: Number>() {
    let rng = &mut Rng::with_seed(6);
    let pairs: Vec<_> = cancelling::<T>(rng, 300).into_iter().map(|x| [x, T::of(0.1)]).collect();
    let truth = pairs.iter().fold(exact(0.0), |sum, &[a, b]| sum + exact(a) * exact(b));
    for device in devices_for::<T>() {
        let found = running::<T>::launch(device, &pairs).collect().unwrap();
        assert_same(&found, &[truth.round()], device);
    }

    let mut pairs: Vec<_> =
        crate::support::triples::<T>().iter().map(|&[a, b, _]| [a, b]).collect();
    // The one kind of sum whose error overflows on the way although the sum does not.
    let largest = T::of(f64::INFINITY).step(-1);
    pairs.push([largest, T::of(-1.5 * two_to(T::HIGHEST + 1 - T::DIGITS))]);
    let launch = |device: &Device, x: &[[T; 2]]| error_free::<T>::launch(device, x).collect();
    for (&[a, b], found) in pairs.iter().zip(crate::support::agreed::<T, _, _>(&pairs, launch)) {
        let [sum, sum_error, product, product_error, total] = found;
        assert!(total == a + b || (a + b).wide().is_nan(), "{a:?} + {b:?} gives {total:?}");
        if [a, b].iter().all(|x| x.wide().abs() < two_to(T::HIGHEST)) {
            assert!(
                (exact(a) + exact(b) - exact(sum) - exact(sum_error)).is_zero(),
                "{a:?} + {b:?}"
            );
        }
        if (two_to(T::LOWEST + 2 * T::DIGITS)..f64::INFINITY).contains(&product.wide().abs()) {
            let rest = exact(a) * exact(b) - exact(product) - exact(product_error);
            assert!(rest.is_zero(), "{a:?} * {b:?}");
        }
    }
}

#[test]
fn compensated_lanes_lose_nothing() {
    check_compensated::<f32>();
    check_compensated::<f64>();
}
