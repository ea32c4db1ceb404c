//! Special functions that the C library lacks, in `f64`.

use super::from_c_library;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, SQRT_2};
use std::sync::LazyLock;

static ERF: LazyLock<[extern "C" fn(f64) -> f64; 2]> =
    LazyLock::new(|| ["erf", "erfc"].map(|name| from_c_library(name).expect("C99 has it")));

pub fn ndtr(x: f64) -> f64 {
    0.5 * ERF[1](-x * FRAC_1_SQRT_2)
}

pub fn ndtri(p: f64) -> f64 {
    let q = 2.0 * p.min(1.0 - p);
    (SQRT_2 * inverse_erf(1.0 - q, q)).copysign(p - 0.5)
}

/// The `y` with `erf(y) = x` and `erfc(y) = q`, of which the smaller is exact, by Halley's method on
/// `erf` or on `log(erfc)`.
pub fn inverse_erf(x: f64, q: f64) -> f64 {
    let (mut y, logarithm) = match q {
        _ if x < 1e-9 => return x / FRAC_2_SQRT_PI,
        0.0 => return f64::INFINITY,
        0.5.. => (x / FRAC_2_SQRT_PI, 0.0),
        0.0.. => {
            let logarithm = q.ln();
            ((-logarithm - 0.5 * (1.0 - PI * logarithm).ln()).sqrt(), logarithm)
        }
        _ => return f64::NAN,
    };
    loop {
        // Newton's step, and half of the second derivative over the first.
        let (step, bend) = match q {
            0.5.. => ((x - ERF[0](y)) * (y * y).exp() / FRAC_2_SQRT_PI, -y),
            _ => {
                let scaled = scaled_erfc(y);
                let slope = FRAC_2_SQRT_PI / scaled;
                ((scaled.ln() - y * y - logarithm) / slope, 0.5 * slope - y)
            }
        };
        y += step / (1.0 + bend * step);
        if step.abs() < 1e-5 * y {
            return y;
        }
    }
}

/// `erfc(y) exp(y^2)`, by its asymptotic series where `erfc` would underflow.
fn scaled_erfc(y: f64) -> f64 {
    if y < 26.0 {
        return ERF[1](y) * (y * y).exp();
    }
    let series = (1..8).rfold(1.0, |rest, k| 1.0 - rest * (f64::from(k) - 0.5) / (y * y));
    0.5 * FRAC_2_SQRT_PI * series / y
}

/// Taylor's series of the function over `(x / 2)^order`.
pub fn modified_bessel(order: f64, x: f64) -> f64 {
    match x.abs() {
        ..1e-9 => 1.0,
        ..720.0 => {
            let (mut term, mut sum, mut k) = (1.0, 1.0, 0.0);
            while term > 1e-17 * sum {
                k += 1.0;
                term *= 0.25 * x * x / (k * (k + order));
                sum += term;
            }
            sum
        }
        x => x * f64::INFINITY,
    }
}

/// The recurrence up to 10, and the asymptotic series. Next to the positive zero they would cancel,
/// and Taylor's series serves.
pub fn digamma(x: f64) -> f64 {
    /// That zero in two words, and the series there.
    const ROOT: [f64; 2] = [1.4616321449683622, 9.549995429965697e-17];
    const TAYLOR: [f64; 3] = [0.9676722454476212, -0.4427631689835921, 0.258499760955651];
    /// `B_2k / 2k`.
    const BERNOULLI: [f64; 6] =
        [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32760.0];
    let series = |terms: &[f64], t: f64| terms.iter().rfold(0.0, |sum, term| (sum + term) * t);
    match x {
        -1e-17..1e-17 => -1.0 / x,
        ..0.0 if x.fract() == 0.0 => f64::NAN,
        ..0.0 => digamma(1.0 - x) - PI / (PI * (x - x.round())).tan(),
        _ if (x - ROOT[0]).abs() < 3e-4 => series(&TAYLOR, x - ROOT[0] - ROOT[1]),
        mut x => {
            let mut steps = 0.0;
            while x < 10.0 {
                steps += 1.0 / x;
                x += 1.0;
            }
            x.ln() - 0.5 / x - series(&BERNOULLI, 1.0 / (x * x)) - steps
        }
    }
}
