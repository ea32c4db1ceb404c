//! Sine, cosine and phasors keep their documented bounds. `--nocapture` shows the largest errors.

use crate::exact::{HALF_PI, exact};
use crate::support::{Number, agreed, assert_same, same, test_data, two_to};
use fastrand::Rng;
use samebits::num_complex::Complex;
use samebits::prelude::*;
use std::any::type_name;

#[kernel]
fn sincos<T: Float, B: Backend>(x: Real<T, B>) -> [Real<T, B>; 2] {
    x.sincos().into()
}

#[kernel]
fn phasors<T: Float, B: Backend>(turns: Real<T, B>) -> [samebits::Complex<T, B>; 2] {
    [turns.phasor(), Rough::phasor(turns)]
}

fn sines_and_cosines<T: Number>(x: &[T]) -> Vec<[T; 2]> {
    agreed::<T, _, _>(x, |device, x| sincos::<T>::launch(device, x).collect())
}

#[track_caller]
pub fn assert_within<I: std::fmt::Debug>(
    bound: f64,
    what: &str,
    errors: impl IntoIterator<Item = (f64, I)>,
) {
    let worst = errors.into_iter().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let (error, input) = worst.unwrap();
    println!("{what}: {error:.4} at {input:?}");
    assert!(error <= bound, "{what}: {error} at {input:?} exceeds {bound}");
}

fn check_sincos<T: Number>(what: &str, inputs: &[T]) {
    let mut errors = Vec::new();
    for (&x, found) in inputs.iter().zip(sines_and_cosines(inputs)) {
        assert_same(&sincos::<T>::call(x), &found, x);
        if x.wide().is_finite() {
            let [sin, cos] = exact(x).sin_cos();
            errors.push((sin.ulps(found[0]).max(cos.ulps(found[1])), x));
        } else {
            assert_same(&found, &[T::of(f64::NAN).stored(); 2], x);
        }
    }
    assert_within(1.0, &format!("ULP of {} sincos, {what}", type_name::<T>()), errors);
}

fn check_whole_domain<T: Number>() {
    let rng = &mut Rng::with_seed(7);
    let mut x = T::specials();
    x.extend((0..3000).map(|_| T::random(rng)));
    x.extend((0..3000).map(|_| T::of(20.0 * rng.f64() - 10.0)));
    // Both sides of each power of two, one of which is where the reduction changes its method.
    for power in (-30..=T::HIGHEST).map(|exponent| T::of(two_to(exponent))) {
        x.extend([power.step(-1), power, power.step(1)]);
    }
    for exponent in 10..45 {
        x.extend((0..100).map(|_| T::of((1.0 + rng.f64()) * two_to(exponent))));
    }
    check_sincos("whole domain", &x);
}

#[test]
fn sincos_over_the_whole_domain() {
    check_whole_domain::<f32>();
    check_whole_domain::<f64>();
}

/// In each binade, the numbers that come closest to a multiple of pi/2: the significands are the
/// denominators of a continued fraction.
fn closest_to_right_angles<T: Number>() -> Vec<T> {
    let mut closest = Vec::new();
    for exponent in 1 - T::DIGITS..=T::HIGHEST + 1 - T::DIGITS {
        let unit = two_to(exponent);
        let mut rests = (HALF_PI.clone(), exact(unit).remainder(&HALF_PI).1);
        let mut denominators = vec![0.0, 1.0];
        while let [.., older, newer] = denominators[..]
            && newer < two_to(T::DIGITS)
        {
            let (times, rest) = rests.0.remainder(&rests.1);
            rests = (rests.1, rest);
            denominators.push(times * newer + older);
        }
        closest.extend(denominators.iter().rev().skip(1).take(2).map(|q| T::of(q * unit)));
    }
    closest
}

fn check_multiples<T: Number>() {
    let rng = &mut Rng::with_seed(8);
    let mut x = closest_to_right_angles::<T>();
    let nearest = x.iter().filter(|x| x.wide() > 1.0).map(|&x| sincos::<T>::call(x));
    let least = nearest.flatten().map(|y| y.wide().abs()).fold(1.0, f64::min);
    assert!(least < two_to(-T::DIGITS - 4), "the hardest case is missing: {least}");
    // The odd multiples of pi/4 are where the quadrant changes.
    for eighths in (1..200).chain((0..1000).map(|k| rng.u64(1..4 << (k % 44)))) {
        let multiple: T = (HALF_PI.clone() * exact(eighths as f64 / 2.0)).round();
        x.extend([multiple.step(-1), -multiple, multiple.step(1)]);
    }
    check_sincos("near multiples of pi/4", &x);
}

#[test]
fn sincos_near_multiples_of_a_right_angle() {
    check_multiples::<f32>();
    check_multiples::<f64>();
}

#[test]
fn sines_that_other_libraries_get_wrong() {
    let [x, truth] = ["0x1.3a49646a9cc3cp+46", "-0x1.fa18b11094982p-37"].map(|s| parse(s).unwrap());
    assert_eq!(exact(x).sin_cos()[0].round::<f64>(), truth);
    check_sincos("a known hard case", &[x; 17]);
    assert_eq!(exact(1e8).sin_cos()[0].round::<f32>(), 0.931_639);
    check_sincos("a known hard case", &[1e8f32; 17]);
}

#[test]
fn sin_and_cos_keep_zeros_and_tiny_angles() {
    #[kernel]
    fn apart<B: Backend>(x: F32<B>) -> [F32<B>; 2] {
        [x.sin(), x.cos()]
    }

    fn check<T: Number>() {
        let x = [0.0, -0.0, two_to(T::LOWEST), -two_to(T::LOWEST), 1e-20].map(T::of);
        assert_same(&sines_and_cosines(&x), &x.map(|x| [x, T::of(1.0)]), type_name::<T>());
    }
    check::<f32>();
    check::<f64>();
    assert_eq!(apart::call(2.0), sincos::<f32>::call(2.0));
}

/// A number in C's hexadecimal notation.
fn parse(text: &str) -> Option<f64> {
    let (digits, exponent) =
        text.trim_start_matches(['+', '-']).strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = u64::from_str_radix(&format!("{whole}{fraction}"), 16).unwrap() as f64;
    let magnitude = digits * two_to(-4 * fraction.len() as i64) * two_to(exponent.parse().unwrap());
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

#[test]
fn sincos_on_published_vectors() {
    let Some(data) = test_data("vectors") else { return };
    let mut x: Vec<f64> = Vec::new();
    for (source, extension) in [("core-math", "wc"), ("glibc", "txt"), ("libc-test", "txt")] {
        for (part, function) in ["sin", "cos"].into_iter().enumerate() {
            let path = data.join(format!("{source}/{function}.{extension}"));
            let text = std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{path:?}: {e}"));
            for line in text.lines().filter(|line| !line.starts_with("//")) {
                let numbers: Vec<_> = line.split([' ', ',']).filter_map(parse).collect();
                x.extend(numbers.first());
                // Where a file has results, they check the reference.
                if line.contains("binary64") || line.starts_with("T(RN") && numbers.len() == 3 {
                    assert_eq!(
                        exact(numbers[0]).sin_cos()[part].round::<f64>(),
                        numbers[1],
                        "{line}"
                    );
                }
            }
        }
    }
    assert!(x.len() > 5000, "only {} vectors were read", x.len());
    check_sincos("published vectors", &x);
    check_sincos("published vectors", &x.iter().map(|&x| x as f32).collect::<Vec<_>>());
}

fn check_phasors<T: Number>(rough_bound: f64) {
    let rng = &mut Rng::with_seed(9);
    let mut turns = T::specials();
    turns.extend((0..2000).map(|_| T::random(rng)));
    turns.extend((0..4000).map(|_| T::of(2.0 * rng.f64() - 1.0)));
    for eighth in (-20..=20).map(|k| T::of(f64::from(k) / 8.0)) {
        turns.extend((-3..=3).map(|steps| eighth.step(steps)));
    }
    let results = agreed::<T, _, _>(&turns, |device, x| phasors::<T>::launch(device, x).collect());
    let (mut precise_errors, mut rough_errors) = (Vec::new(), Vec::new());
    for (&x, [precise, rough]) in turns.iter().zip(results) {
        if !x.wide().is_finite() {
            let nan = T::of(f64::NAN).stored();
            assert!(same(&[precise, rough], &[Complex::new(nan, nan); 2]), "{x:?}");
            continue;
        }
        let [sin, cos] = exact(x).sin_cos_turns();
        if (x.wide() % 0.25) == 0.0 {
            assert!(precise.re == cos.round() && precise.im == sin.round(), "{x:?}: {precise:?}");
        }
        precise_errors.push((cos.ulps(precise.re).max(sin.ulps(precise.im)), x));
        let [re, im] = [cos - exact(rough.re), sin - exact(rough.im)].map(|e| e.round::<f64>());
        rough_errors.push((re.hypot(im) / rough_bound, x));
    }
    let name = type_name::<T>();
    assert_within(4.0, &format!("ULP of the precise {name} phasor"), precise_errors);
    assert_within(1.0, &format!("the rough {name} phasor, in units of its bound"), rough_errors);
}

#[test]
fn phasors_keep_their_bounds_and_precise_quarter_turns_are_exact() {
    check_phasors::<f32>(two_to(-14));
    check_phasors::<f64>(two_to(-26));
}
