//! The bounds that rounding relies on. A sweep would see a small breach of either only once in
//! billions of arguments.

use super::estimate::MARGIN;
use super::triple::{self, Triple};
use super::{exp, log, sincos};
use crate::math::consts::LOG2_E;
use crate::math::correct::Pair;
use crate::math::exponent::two_to;
use crate::{Backend, F64, kernel};

const EXP: u8 = 0;
const LOG: u8 = 1;
const SIN: u8 = 2;
const COS: u8 = 3;
const TAN: u8 = 4;

/// A function's estimate and its accurate value. Those of `exp` lack their power of two.
#[kernel]
fn paths<const FUNCTION: u8, B: Backend>(x: F64<B>) -> ([F64<B>; 2], [F64<B>; 3]) {
    let n = (x * LOG2_E).round_ties_even();
    let (estimate, accurate): (Pair<B>, Triple<B>) = match FUNCTION {
        EXP => (exp::estimate(x, n), exp::accurate(x, n)),
        LOG => (log::estimate(x), log::accurate(x)),
        SIN => (sincos::sine(x, 0.0), sincos::accurate_sine(x, 0.0)),
        COS => (sincos::sine(x, 0.5), sincos::accurate_sine(x, 0.5)),
        _ => (sincos::tangent(x), sincos::accurate_tangent(x)),
    };
    ([estimate.high, estimate.low], triple::add(accurate, triple::of(0.0)))
}

fn both(function: u8, x: f64) -> ([f64; 2], [f64; 3]) {
    let all = [
        paths::<EXP>::call,
        paths::<LOG>::call,
        paths::<SIN>::call,
        paths::<COS>::call,
        paths::<TAN>::call,
    ];
    all[usize::from(function)](x)
}

/// Values from MPFR, in three words.
#[rustfmt::skip]
#[allow(clippy::approx_constant)]
const KNOWN: &[(u8, f64, [f64; 3])] = &[
    (EXP, 0.34, [1.4049475905635938, 8.000517253714439e-17, 3.0790922992789835e-33]),
    (EXP, -0.3465, [0.7071588192872713, 2.7398169635918757e-17, 4.069278774995836e-34]),
    (EXP, 700.1, [1.0215771253234973, -9.928558132000972e-17, 2.615203150590429e-33]),
    (EXP, -744.9, [1.2626580998628967, 8.791867980329005e-17, 3.088861810156767e-33]),
    (EXP, 1.1102230246251565e-16, [1.0000000000000002, -1.1102230246251564e-16, -6.162975822039155e-33]),
    (LOG, 1.414, [0.34642256747438094, 2.1331627320002997e-17, -1.3603523827325843e-33]),
    (LOG, 0.7072, [-0.3464417676587033, 2.4838155667169447e-17, 6.8199225843033234e-34]),
    (LOG, 1.0000000000000002, [2.2204460492503128e-16, 3.649214750845877e-48, 2.025721119095425e-64]),
    (LOG, 5e-324, [-744.4400719213812, -4.422444340918698e-14, -8.533639433454281e-31]),
    (LOG, 1e+300, [690.7755278982137, 2.3747660028800243e-14, 7.831381215077562e-31]),
    (SIN, 1.57, [0.9999996829318346, 9.93789799449594e-18, 6.150032963124809e-34]),
    (SIN, 3.141592653589793, [1.2246467991473532e-16, -2.99476980971834e-33, 1.4724663542367524e-49]),
    (SIN, 1e-08, [1e-08, -1.6666666666666668e-25, 6.143435497173705e-43]),
    (SIN, 1e+22, [-0.8522008497671888, -6.7806825896773284e-18, 2.1814517105905874e-34]),
    (SIN, 1.7976931348623157e+308, [0.004961954789184062, -2.5049377676494104e-19, 7.72517782598735e-36]),
    (COS, 0.01, [0.9999500004166653, 1.4419580861217068e-17, 1.7293444121945244e-34]),
    (COS, 1.5707963267948966, [6.123233995736766e-17, -1.4973849048591698e-33, 1.7358627348860476e-50]),
    (COS, 5.319372648326541e+255, [-4.687165924254628e-19, 4.3720557429382733e-36, 1.0952045835681224e-52]),
    (COS, 9007199254740992.0, [-0.5285117844130887, -3.5407039616510736e-17, 2.6100144549263448e-33]),
    (COS, 1e+100, [0.9247242387519338, 1.669232482156043e-17, -2.2345322811895043e-34]),
    (TAN, 0.78, [0.989261536876605, -4.3411149055651284e-17, 1.2763349623851722e-33]),
    (TAN, 1.5707963267948966, [1.633123935319537e+16, -0.24403226295847108, -3.3970488980541456e-18]),
    (TAN, 5.319372648326541e+255, [-2.133485385753704e+18, 92.32514733665552, 6.1468181984295e-15]),
    (TAN, 1e-08, [1e-08, 3.3333333333333335e-25, 1.377131290056526e-41]),
    (TAN, 1e+200, [-0.8417321552123704, 5.0803917636084205e-17, 1.594596962073317e-33]),
];

#[test]
fn accurate_paths_are_within_their_bound() {
    for &(function, x, truth) in KNOWN {
        let found = both(function, x).1;
        // In this order, no step rounds until the last words.
        let error = found.iter().zip(truth).fold(0.0, |sum, (found, truth)| sum + found - truth);
        assert!((error / truth[0]).abs() < two_to(-140), "{function} at {x:e}: {found:?}");
    }
}

#[test]
fn estimates_are_within_half_of_their_margin() {
    let mut rng = fastrand::Rng::with_seed(1);
    for k in 0..20_000 {
        let (function, uniform) = ((k % 5) as u8, rng.f64());
        let x = match (function, rng.u8(..4)) {
            (EXP, 0) => (uniform - 0.5) * two_to(rng.i32(-60..0)),
            (EXP, _) => (uniform - 0.5) * 1490.0,
            (LOG, 0) => 1.0 + (uniform - 0.5) * two_to(rng.i32(-40..0)),
            (_, 0) => f64::from(rng.i32(1..1 << 24)) * std::f64::consts::FRAC_PI_2,
            (_, 1) => (1.0 + uniform) * two_to(rng.i32(-60..1023)),
            _ => uniform * 4.0,
        };
        let ([high, low], [a, b, c]) = both(function, x);
        let error = ((high - a) + low) - b - c;
        assert!(error.abs() <= 0.5 * MARGIN * a.abs(), "{function} at {x:e}: {:e}", error / a);
    }
}
