//! The functions with real results. Those that MPFR has are found by name.

use super::special;
use crate::double_word::DoubleWord;
use crate::mpfr::{self, Big};
use crate::{Case, Subject};
use samebits_catalog::Kind;

type Values = Box<dyn Fn(&Case) -> [DoubleWord; 2] + Send + Sync>;

pub fn formula(subject: Subject, bits: u32) -> Option<Values> {
    fn one(value: impl Fn(&Case) -> Big + Send + Sync + 'static) -> Values {
        Box::new(move |case| [value(case).double_word(), 0.0.into()])
    }

    let big = move |x| Big::new(x, bits);
    Some(match subject.function.name {
        "sincos" => Box::new(move |&[x, ..]| big(x).sin_cos().map(Big::double_word)),
        // These round more than once, so they need bits to spare beside a tie.
        "sinpi" => one(move |&[x, ..]| sin_pi(half_turns(x)[0], 2 * bits)),
        "cospi" => one(move |&[x, ..]| cos_pi(x, 2 * bits)),
        // MPFR's reciprocal root of -0 is +inf, and C's is -inf.
        "rsqrt" => one(move |&[x, ..]| if x == 0.0 { big(1.0 / x) } else { big(x).rec_sqrt() }),
        "cube" => one(move |&[x, ..]| big(x).pow(big(3.0))),
        "pown" => one(move |&[x, n, ..]| big(x).pow(big(n))),
        "powr" => one(move |&[x, y, ..]| match powr_is_undefined(x, y) {
            true => big(f64::NAN),
            false => big(x.abs()).pow(big(y)),
        }),
        "cabs" => one(move |&[re, im, ..]| big(re).hypot(big(im))),
        "carg" => one(move |&[re, im, ..]| big(im).atan2(big(re))),
        "erfc" => one(move |&[x, ..]| special::erfc(x, bits + 24)),
        "ldexp" => one(move |&[x, n, ..]| big(x).scaled(n.clamp(-5e3, 5e3) as i64)),
        "expit" => one(move |&[x, ..]| special::expit(x, bits)),
        "logaddexp" => one(move |&[x, y, ..]| special::logaddexp(x, y, bits)),
        "ndtr" => one(move |&[x, ..]| special::ndtr(x, bits)),
        "erfinv" => one(move |&[x, ..]| special::erfinv(x, bits)),
        "ndtri" => one(move |&[p, ..]| special::ndtri(p, bits)),
        "i0" => one(move |&[x, ..]| special::modified_bessel(0, x, bits)),
        "i1" => one(move |&[x, ..]| special::modified_bessel(1, x, bits)),
        "lgamma" => one(move |&[x, ..]| big(x).lgamma()),
        "sinc" => one(move |&[x, ..]| special::sinc(x, bits)),
        "sinc_sphere" => one(move |&[x, ..]| special::sinc_sphere(x, bits)),
        "sinc_disc" => one(move |&[x, ..]| special::sinc_disc(x, bits)),
        "si" => one(move |&[x, ..]| special::si(x, bits)),
        "j0" => one(move |&[x, ..]| special::bessel(0, x, bits)),
        "j1" => one(move |&[x, ..]| special::bessel(1, x, bits)),
        "jn" => one(move |&[order, x, ..]| special::bessel(order as i64, x, bits)),
        name => {
            let name = if name == "tgamma" { "gamma" } else { name };
            let kinds: Vec<_> = subject.slots().map(|(kind, _)| kind).collect();
            match (&kinds[..], subject.function.results) {
                ([Kind::Real], [Kind::Real]) => {
                    let function = mpfr::unary(name)?;
                    one(move |&[x, ..]| function(big(x)))
                }
                ([Kind::Real, Kind::Real], [Kind::Real]) => {
                    let function = mpfr::binary(name)?;
                    one(move |&[x, y, ..]| function(big(x), big(y)))
                }
                _ => return None,
            }
        }
    })
}

/// Numbers in `[-1/2, 1/2]` whose sines of pi times them are `sinpi(x)` and `cospi(x)`, with C's
/// signs of zero. The first is exact, and so is the second unless `|x| < 1/4`.
pub fn half_turns(x: f64) -> [f64; 2] {
    let rest = x.abs() - 2.0 * (x.abs() / 2.0).round_ties_even();
    let folded = if rest.abs() > 0.5 { rest.signum() - rest } else { rest };
    [folded * x.signum(), 0.5 - rest.abs()]
}

pub fn sin_pi(x: f64, bits: u32) -> Big {
    match x.abs() == 0.5 {
        true => Big::new(2.0 * x, bits),
        false => (Big::pi(bits) * Big::new(x, bits)).sin(),
    }
}

pub fn cos_pi(x: f64, bits: u32) -> Big {
    match x.abs() < 0.25 {
        true => (Big::pi(bits) * Big::new(x, bits)).cos(),
        false => sin_pi(half_turns(x)[1], bits),
    }
}

/// Where OpenCL's `powr` is NaN.
fn powr_is_undefined(x: f64, y: f64) -> bool {
    let indeterminate = y == 0.0 && (x == 0.0 || x.is_infinite()) || x == 1.0 && y.is_infinite();
    x < 0.0 || x.is_nan() || y.is_nan() || indeterminate
}
