//! Complex arithmetic, against exact results.

use crate::exact::{Exact, exact, fused};
use crate::support::{Number, agreed, assert_same, random_records, two_to};
use fastrand::Rng;
use samebits::num_complex::Complex as Plain;
use samebits::prelude::*;

#[kernel]
fn arithmetic<T: Float, B: Backend>([a, b, c]: [Complex<T, B>; 3]) -> [Complex<T, B>; 14] {
    let x = c.re;
    let norm = Complex::new(a.norm_sqr(), 0.0);
    let (fused, scaled) = (a.mul_add(b, c), a.scale_add(x, b));
    [
        a + b,
        a - b,
        -a,
        a.conj(),
        a.mul_i(),
        x + a,
        a - x,
        2.0 - a,
        x * a,
        a / 4.0,
        norm,
        a * b,
        fused,
        scaled,
    ]
}

#[kernel]
fn quotient<T: Float, B: Backend>([a, b]: [Complex<T, B>; 2]) -> Complex<T, B> {
    a / b
}

fn check_arithmetic<T: Number>() {
    let inputs = random_records::<T, 6>(&mut Rng::with_seed(10), 2000);
    let results = agreed::<T, _, _>(&inputs, |device, x| {
        arithmetic::<T>::launch(device, bytemuck::cast_slice::<_, [Plain<T>; 3]>(x)).collect()
    });
    for (&input, found) in inputs.iter().zip(results) {
        let ([a, b, c, d, x, y], quarter) = (input, T::of(0.25));
        let truth = [
            [a + c, b + d],
            [a - c, b - d],
            [-a, -b],
            [a, -b],
            [-b, a],
            [x + a, b],
            [a - x, b],
            [T::of(2.0) - a, -b],
            [x * a, x * b],
            [a * quarter, b * quarter],
            [fused(a, a, b * b), T::of(0.0)],
            [fused(a, c, -(b * d)), fused(a, d, b * c)],
            [fused(a, c, fused(-b, d, x)), fused(a, d, fused(b, c, y))],
            [fused(a, x, c), fused(b, x, d)],
        ];
        assert_same(&found.map(|z| [z.re, z.im]), &truth.map(|z| z.map(T::stored)), input);
    }
}

#[test]
fn sums_and_products_round_as_their_formulas_do() {
    check_arithmetic::<f32>();
    check_arithmetic::<f64>();
}

fn divide<T: Number>(cases: &[[T; 4]]) -> Vec<Plain<T>> {
    agreed::<T, _, _>(cases, |device, x| {
        quotient::<T>::launch(device, bytemuck::cast_slice::<_, [Plain<T>; 2]>(x)).collect()
    })
}

fn exact_quotient<T: Number>(case: [T; 4]) -> [Exact; 2] {
    let product = |j: usize, k: usize| exact(case[j]) * exact(case[k]);
    let norm = product(2, 2) + product(3, 3);
    [product(0, 2) + product(1, 3), product(1, 2) - product(0, 3)].map(|part| part.over(&norm))
}

fn check_quotients<T: Number>(known: &[[T; 4]]) {
    let rng = &mut Rng::with_seed(11);
    let mut cases = [known, &random_records(rng, 3000)].concat();
    for _ in 0..3000 {
        let scales = [(); 2].map(|()| two_to(rng.i64(T::LOWEST..=T::HIGHEST)));
        cases.push(std::array::from_fn(|k| T::of((4.0 * rng.f64() - 2.0) * scales[k / 2])));
    }
    let mut errors = Vec::new();
    for (&case, found) in cases.iter().zip(divide(&cases)) {
        if !case.iter().all(|x| x.wide().is_finite()) || case[2..] == [T::of(0.0); 2] {
            continue;
        }
        let [re, im] = exact_quotient(case);
        let larger = re.round::<T>().wide().abs().max(im.round::<T>().wide().abs());
        if larger > 1.99 * two_to(T::HIGHEST) {
            let found = found.re.wide().abs().max(found.im.wide().abs());
            assert!(found > two_to(T::HIGHEST), "{case:?} gives {found}");
            continue;
        }
        let ulps = |part: Exact, found: T| {
            let larger = T::of(larger);
            (part - exact(found)).over(&exact(larger.step(1) - larger)).round::<f64>().abs()
        };
        errors.push((ulps(re, found.re).max(ulps(im, found.im)), case));
    }
    let (error, case) = errors.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert!(error <= 4.0, "{error} ULP at {case:?}");
}

#[test]
fn quotients_are_accurate_at_every_scale() {
    let ones = [[2e19f32, 0.0, 2e19, 0.0], [1e-20, 0.0, 1e-20, 0.0]];
    check_quotients(&ones);
    assert_eq!(divide(&ones), [Plain::new(1.0, 0.0); 2]);
    check_quotients(&[[1.0, 0.0, 1e300, 1e300]]);
}

fn check_zero_and_infinity<T: Number>() {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    let rows = [
        ([1.0, 1.0, 0.0, 0.0], [infinity, infinity]),
        ([1.0, -1.0, -0.0, 0.0], [-infinity, infinity]),
        ([1.0, 1.0, infinity, 0.0], [0.0, 0.0]),
        ([1.0, 1.0, 0.0, infinity], [0.0, -0.0]),
        ([1.0, 1.0, infinity, nan], [0.0, 0.0]),
        ([0.0, 0.0, 0.0, 0.0], [nan, nan]),
        ([infinity, 0.0, infinity, 0.0], [nan, nan]),
        ([infinity, 1.0, 1.0, 1.0], [infinity, -infinity]),
    ];
    let found = divide(&rows.map(|(case, _)| case.map(T::of)));
    for ((case, truth), found) in rows.into_iter().zip(found) {
        assert_same(&[found.re, found.im], &truth.map(|x| T::of(x).stored()), case);
    }
}

#[test]
fn division_by_zero_is_infinite_and_by_infinity_is_zero() {
    check_zero_and_infinity::<f32>();
    check_zero_and_infinity::<f64>();
}
