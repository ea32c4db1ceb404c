//! The bounds that `pow` and `atan2` rely on, since no sweep can try all their arguments.

use super::rounding::MARGIN;
use super::{accurate, inverse, pow};
use crate::math::exponent::two_to;
use crate::{Backend, F32, F64, Mask, kernel};

const POW: bool = true;
const ATAN2: bool = false;

/// A function's estimate, and its accurate value. That of `atan2` holds only up to `pi/4`.
#[kernel]
fn paths<const IS_POW: bool, B: Backend>(a: F32<B>, b: F32<B>) -> (F64<B>, [F64<B>; 2]) {
    let (estimate, accurate) = match IS_POW {
        true => (pow::estimate(a, b.to_f64()), pow::accurate_power(a.to_f64(), b.to_f64())),
        false => (
            inverse::first_quadrant(a, b, Mask::from(false)),
            accurate::atan2(a.to_f64().into(), b.to_f64().into()),
        ),
    };
    (estimate, [accurate.high, accurate.low])
}

fn both(is_pow: bool, a: f32, b: f32) -> (f64, [f64; 2]) {
    if is_pow { paths::<POW>::call(a, b) } else { paths::<ATAN2>::call(a, b) }
}

/// Values from MPFR, in two words.
#[rustfmt::skip]
#[allow(clippy::approx_constant)]
const KNOWN: &[(bool, f32, f32, [f64; 2])] = &[
    (POW, 1.414, 255.0, [2.315272436245348e+38, -4.300826626145273e+21]),
    (POW, 0.7072, 298.0, [1.4574357040389547e-45, -1.4132150422085613e-61]),
    (POW, 1.0000001, 700000000.0, [1.739215873016312e+36, 1.3893298272214537e+20]),
    (POW, 1e-45, -0.85, [1.3349039564163357e+38, 4.004055794425939e+21]),
    (POW, 3e+38, -1.16, [2.325630036596956e-45, 7.640333081898967e-62]),
    (POW, 0.99999994, 1700000000.0, [9.85944665405403e-45, -2.4796590348156986e-61]),
    (ATAN2, 0.4142, 1.0, [0.3926875121900404, -1.5626330214392937e-17]),
    (ATAN2, 0.4143, 1.0, [0.39277285405597506, 8.936575302531914e-18]),
    (ATAN2, 2.4142, -1.0, [1.9634973847785093, 7.498485945928587e-17]),
    (ATAN2, 2.4143, 1.0, [1.1781098980674602, -8.89750662287727e-17]),
    (ATAN2, 1e-30, 3.0, [3.3333333439035895e-31, -1.234567912979297e-92]),
    (ATAN2, 1.0, -10000000000.0, [3.141592653489793, 1.307387170146447e-16]),
];

#[test]
fn accurate_paths_are_within_their_bound() {
    for &(function, a, b, [high, low]) in KNOWN {
        let found = both(function, a, b).1;
        let error = (found[0] - high) + (found[1] - low);
        assert!((error / high).abs() < two_to(-92), "at {a:e}, {b:e}: {found:?}");
    }
}

#[test]
fn estimates_are_within_half_of_their_margin() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let (function, uniform) = (rng.bool(), rng.f32());
        let (a, b) = match function {
            ATAN2 => (uniform * 3.0, 3.0),
            // `|log2(x)|` is at most `2 |x - 1|`, so the powers span 2^-200 to 2^200.
            POW => {
                let x = 1.0 + (uniform - 0.5) * two_to(rng.i32(-20..=0)) as f32;
                (x, (rng.f32() - 0.5) * 200.0 / (x - 1.0).abs().max(1e-9))
            }
        };
        let (estimate, [high, low]) = both(function, a, b);
        assert!(((estimate - high) - low).abs() <= 0.5 * MARGIN * high, "at {a:e}, {b:e}");
    }
}
