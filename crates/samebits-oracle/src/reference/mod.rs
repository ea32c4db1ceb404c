//! One-argument functions in `f64`: some 28 bits better than `f32` needs, and far faster than MPFR.

pub(crate) mod special;

use crate::truth::{exact, half_turns};
use crate::{Found, Subject};
use anyhow::{Context, Result};
use libloading::Library;
use num_complex::Complex64;
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

/// What negating the argument does to the results.
type Mirror = [f64; 2];
const ODD: Mirror = [-1.0, 1.0];
const EVEN: Mirror = [1.0, 1.0];
const CONJUGATE: Mirror = [1.0, -1.0];

type Fill = Box<dyn Fn(&[f64], [&mut [f64]; 2]) + Send + Sync>;

/// A function of one real argument, by the C library where it has it.
pub struct Reference {
    fill: Fill,
    /// The factors that turn the results for `x` into those for `-x`, if there are any.
    pub mirror: Option<Mirror>,
}

impl Reference {
    pub fn new(subject: Subject) -> Result<Self> {
        let (name, format) = (subject.function.name, subject.format());
        let fill = match name {
            "sincos" => two(|x| x.sin_cos().into()),
            "cis" => two(|x| [x.cos(), x.sin()]),
            "sinpi" => one(|x| (PI * half_turns(x)[0]).sin()),
            "cospi" => one(|x| (PI * half_turns(x)[1]).sin()),
            "phasor" => two(|x| {
                let [sin, cos] = half_turns(2.0 * x).map(|x| (PI * x).sin());
                [cos, sin]
            }),
            "rsqrt" => one(|x| 1.0 / x.sqrt()),
            "cube" => one(|x| x * x * x),
            "sinc" => one(|x| dying(x, || x.sin() / x)),
            "sinc_sphere" => one(|x| dying(x, || sinc_sphere(x))),
            "sinc_disc" => {
                let j1 = from_c_library("j1")?;
                one(move |x| dying(x, || 2.0 * j1(x) / x))
            }
            "expit" => one(|x| (x.min(0.0)).exp() / (1.0 + (-x.abs()).exp())),
            "ndtr" => one(special::ndtr),
            "erfinv" => one(|x| special::inverse_erf(x.abs(), 1.0 - x.abs()).copysign(x)),
            "ndtri" => one(special::ndtri),
            "i0" => one(|x| special::modified_bessel(0.0, x)),
            "i1" => one(|x| 0.5 * x * special::modified_bessel(1.0, x)),
            "digamma" => one(special::digamma),
            "si" => one(|x| si(x.abs()).copysign(x)),
            // The plain one writes the sign to a global, which all threads would fight over.
            "lgamma" => {
                // SAFETY: this is its prototype in `math.h`.
                let lgamma: extern "C" fn(f64, &mut i32) -> f64 = unsafe { find("lgamma_r") }?;
                one(move |x| lgamma(x, &mut 0))
            }
            _ => match exact::formula(name) {
                Some(exact) => {
                    two(move |x| exact(&[x, 0.0, 0.0, 0.0], format).map(|y| format.round(y)))
                }
                None => {
                    let function = from_c_library(name)?;
                    one(move |x| function(x))
                }
            },
        };
        let mirror = match name {
            "sin" | "sincos" | "tan" | "sinpi" | "asin" | "atan" | "cbrt" | "cube" | "sinh"
            | "tanh" | "erf" | "j1" | "si" | "trunc" | "round" | "rint" | "frexp" | "asinh"
            | "atanh" | "erfinv" | "i1" => Some(ODD),
            "cos" | "cospi" | "cosh" | "sinc" | "sinc_sphere" | "sinc_disc" | "j0" | "abs"
            | "square" | "isnan" | "isinf" | "isfinite" | "isnormal" | "i0" => Some(EVEN),
            "cis" | "phasor" => Some(CONJUGATE),
            _ => None,
        };
        Ok(Self { fill, mirror })
    }

    /// Writes each part of the results to its own slice.
    pub fn fill(&self, x: &[f64], parts: [&mut [f64]; 2]) {
        (self.fill)(x, parts);
    }

    pub fn at(&self, x: f64) -> Found {
        let [mut first, mut second] = [[0.0]; 2];
        self.fill(&[x], [&mut first, &mut second]);
        [first[0], second[0]]
    }
}

fn one(function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Fill {
    Box::new(move |x, [y, _]| x.iter().zip(y).for_each(|(&x, y)| *y = function(x)))
}

fn two(function: impl Fn(f64) -> Found + Send + Sync + 'static) -> Fill {
    Box::new(move |x, [first, second]| {
        for ((&x, first), second) in x.iter().zip(first).zip(second) {
            [*first, *second] = function(x);
        }
    })
}

/// # Safety
/// `F` must be the type of the C library's function of this name.
unsafe fn find<F: Copy>(name: &str) -> Result<F> {
    static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
        // SAFETY: the standard library has loaded it already.
        ["libm.so.6", "libm.dylib"].iter().find_map(|file| unsafe { Library::new(*file) }.ok())
    });
    // SAFETY: passed on to the caller. The library is never unloaded.
    let function = LIBRARY.as_ref().and_then(|c| unsafe { c.get::<F>(name.as_bytes()) }.ok());
    Ok(*function.with_context(|| format!("the C library has no `{name}`"))?)
}

fn from_c_library(name: &str) -> Result<extern "C" fn(f64) -> f64> {
    // SAFETY: the library's functions of one real argument have C's names and meanings.
    unsafe { find(name) }
}

/// A function that is 1 at zero, and dies away.
fn dying(x: f64, formula: impl Fn() -> f64) -> f64 {
    match x.abs() {
        ..1e-9 => 1.0,
        f64::INFINITY => 0.0,
        _ => formula(),
    }
}

fn sinc_sphere(x: f64) -> f64 {
    let square = x * x;
    if x.abs() < 0.03 {
        return 1.0 - square / 10.0 * (1.0 - square / 28.0 * (1.0 - square / 54.0));
    }
    let (sin, cos) = x.sin_cos();
    3.0 * (sin / x - cos) / square
}

/// Taylor's series, or `pi/2 + Im E1(ix)` by the continued fraction of the exponential integral.
fn si(x: f64) -> f64 {
    if x < 8.0 {
        let (mut term, mut sum, mut n) = (x, x, 1.0);
        while (term * x * x).abs() > 1e-16 * sum {
            n += 2.0;
            term *= -x * x / (n * (n - 1.0));
            sum += term / n;
        }
        return sum;
    }
    if x > 1e17 {
        return FRAC_PI_2;
    }
    let depth = if x > 1e5 { 0 } else { 3 + (200.0 / x) as u32 };
    let level = |k: u32| Complex64::new(f64::from(2 * k + 1), x);
    let fraction =
        (1..=depth).rfold(level(depth), |rest, k| level(k - 1) - f64::from(k * k) / rest);
    let (sin, cos) = x.sin_cos();
    FRAC_PI_2 + (Complex64::new(cos, -sin) / fraction).im
}
