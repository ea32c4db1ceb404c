//! Special functions that MPFR lacks, or is too slow at, in its arithmetic.

use crate::mpfr::Big;
use crate::reference::special as estimate;
use std::f64::consts::FRAC_1_SQRT_2;

/// The limit of a function that is 1 at zero and dies away, where its formula would give NaN.
fn limit(x: f64, bits: u32) -> Option<Big> {
    (x == 0.0 || x.is_infinite()).then(|| Big::new(if x == 0.0 { 1.0 } else { 0.0 }, bits))
}

pub fn sinc(x: f64, bits: u32) -> Big {
    limit(x, bits).unwrap_or_else(|| Big::new(x, bits).sin() / Big::new(x, bits))
}

pub fn sinc_disc(x: f64, bits: u32) -> Big {
    limit(x, bits).unwrap_or_else(|| bessel(1, x, bits) * 2 / Big::new(x, bits))
}

/// `3 (sin x - x cos x) / x^3`. The difference cancels twice as many bits as `x` is below 1.
pub fn sinc_sphere(x: f64, bits: u32) -> Big {
    limit(x, bits).unwrap_or_else(|| {
        if x.abs() < 1e-7 {
            let x = Big::new(x, bits);
            return -(x * x / 10) + 1;
        }
        let x = Big::new(x, bits + if x.abs() < 1.0 { 80 } else { 8 });
        let [sin, cos] = x.sin_cos();
        (sin - x * cos) * 3 / x / x / x
    })
}

pub fn erfc(x: f64, bits: u32) -> Big {
    erfc_near(x, |bits| Big::new(x, bits), bits)
}

/// `erfc` of a number near `x`, which `exact` gives to any number of bits.
fn erfc_near(x: f64, exact: impl Fn(u32) -> Big, bits: u32) -> Big {
    match x {
        // Above this MPFR has an asymptotic series. Below, it finds the cancellation by retrying.
        0.0..9.0 => -exact(bits + 8 + (1.45 * x * x) as u32).erf() + 1,
        _ => exact(bits).erfc(),
    }
}

/// The tail magnifies an error in the argument up to 1,500 times.
pub fn ndtr(x: f64, bits: u32) -> Big {
    let exact = |bits| Big::new(-x, bits) * Big::new(0.5, bits).sqrt();
    erfc_near(-x * FRAC_1_SQRT_2, exact, bits + 12) / 2
}

pub fn erfinv(x: f64, bits: u32) -> Big {
    let magnitude = inverse_erf(x.abs(), 1.0 - x.abs(), bits + 8);
    if x.is_sign_negative() { -magnitude } else { magnitude }
}

pub fn ndtri(p: f64, bits: u32) -> Big {
    let q = 2.0 * p.min(1.0 - p);
    let magnitude = inverse_erf(1.0 - q, q, bits + 8) * Big::new(2.0, bits + 8).sqrt();
    if p < 0.5 { -magnitude } else { magnitude }
}

/// The `y` with `erf(y) = x` and `erfc(y) = q`, of which the smaller is exact. One step of Newton's
/// method doubles the bits of an estimate, and shows that it had enough.
fn inverse_erf(x: f64, q: f64, bits: u32) -> Big {
    let (guess, big) = (estimate::inverse_erf(x, q), |x| Big::new(x, bits));
    if x < 1e-20 || !guess.is_finite() {
        return big(if guess.is_finite() { x } else { guess }) * Big::pi(bits).sqrt() / 2;
    }
    let y = big(guess);
    let excess = if x < q { big(x) - y.erf() } else { erfc(guess, bits) - big(q) };
    let step = excess * (y * y).exp() * Big::pi(bits).sqrt() / 2;
    assert!(step.exponent() < y.exponent() - 44, "the estimate of erfinv(1 - {q:?}) is poor");
    y + step
}

pub fn expit(x: f64, bits: u32) -> Big {
    Big::new(1.0, bits + 8) / (Big::new(-x, bits + 8).exp() + 1)
}

pub fn logaddexp(x: f64, y: f64, bits: u32) -> Big {
    let [larger, smaller] = if x < y { [y, x] } else { [x, y] }.map(|x| Big::new(x, bits + 16));
    match x == y && x.is_infinite() {
        true => larger,
        false => larger + (smaller - larger).exp().log1p(),
    }
}

/// Taylor's series, whose terms have one sign, or the asymptotic one where its smallest term is below
/// 2^-110.
pub fn modified_bessel(order: i64, x: f64, bits: u32) -> Big {
    let big = |x| Big::new(x, bits + 16);
    let sum = |ratio: &dyn Fn(i64) -> Big| {
        let (mut term, mut sum) = (big(1.0), big(1.0));
        for k in 1.. {
            term = term * ratio(k);
            sum = sum + term;
            if term.exponent() < sum.exponent() - i64::from(bits + 8) {
                break;
            }
        }
        sum
    };
    let magnitude = match x.abs() {
        a @ ..40.0 => {
            let (half, quarter_square) = (big(a) / 2, big(a) * big(a) / 4);
            sum(&|k| quarter_square / (k * (k + order))) * if order == 0 { big(1.0) } else { half }
        }
        a if a.is_finite() => {
            // Beyond this it overflows in every format.
            let a = big(a.min(1e3));
            let step = big(0.125) / a;
            let series = sum(&|k| step * ((2 * k - 1).pow(2) - 4 * order) / k);
            series * a.exp() / (Big::pi(bits + 16) * a * 2).sqrt()
        }
        a => big(a),
    };
    if order == 1 && x.is_sign_negative() { -magnitude } else { magnitude }
}

/// MPFR sums a series as long as `x` if the order is negative, or if `x` is below the order's square.
/// The upward recurrence is stable once `x` exceeds the order.
pub fn bessel(order: i64, x: f64, bits: u32) -> Big {
    let (order, x) = if order < 0 { (-order, -x) } else { (order, x) };
    if order < 2 || !x.is_finite() || x.abs() <= order.max(50) as f64 {
        return Big::new(x, bits).jn(order);
    }
    let x = Big::new(x, bits + 16);
    let (step, mut pair) = (Big::new(2.0, bits + 16) / x, [x.jn(0), x.jn(1)]);
    for n in 1..order {
        pair = [pair[1], pair[1] * step * n - pair[0]];
    }
    pair[1]
}

/// The sine integral: Taylor's series with room for its cancellation, or the asymptotic series
/// where its smallest term is below 2^-85.
pub fn si(x: f64, bits: u32) -> Big {
    let magnitude = match x.abs() {
        0.0 => Big::new(0.0, bits),
        x @ ..60.0 => {
            let x = Big::new(x, bits + 8 + (1.45 * x) as u32);
            let (square, mut term, mut sum) = (-x * x, x, x);
            for n in (3..).step_by(2) {
                term = term * square / (n * (n - 1));
                sum = sum + term / n;
                if term.exponent() < sum.exponent() - i64::from(bits) {
                    break;
                }
            }
            sum
        }
        f64::INFINITY => Big::pi(bits) / 2,
        x if x.is_nan() => Big::new(x, bits),
        x => {
            let x = Big::new(x, bits + 8);
            let inverse = Big::new(1.0, bits + 8) / x;
            // The terms n! / x^(n + 1) go in turn to the factors of the cosine and the sine.
            let (mut term, mut factors) = (inverse, [inverse, Big::new(0.0, bits + 8)]);
            for n in 1..60 {
                term = term * inverse * if n % 2 == 0 { -n } else { n };
                factors[n as usize % 2] = factors[n as usize % 2] + term;
                if term.exponent() < -i64::from(bits) {
                    break;
                }
            }
            let [sin, cos] = x.sin_cos();
            Big::pi(bits + 8) / 2 - factors[0].fmma(cos, factors[1], sin)
        }
    };
    if x.is_sign_negative() { -magnitude } else { magnitude }
}
