//! MPFR, loaded at run time so that building needs nothing installed.

use crate::double_word::DoubleWord;
use anyhow::{Context, Result};
use libloading::Library;
use std::ffi::{c_int, c_long};
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

/// MPFR 4 on systems with a 64-bit `long`, which fixes the layout of [`Header`].
const FILES: [&str; 2] = ["libmpfr.so.6", "libmpfr.6.dylib"];

/// Rounding toward zero keeps a result in the binade of the true value, and so keeps its ULP.
const TOWARD_ZERO: c_int = 1;

const LIMBS: usize = 4;
pub const MAX_BITS: u32 = 64 * LIMBS as u32;

// The exponents that mark a zero, a NaN and an infinity.
const ZERO: c_long = c_long::MIN + 1;
const NAN: c_long = c_long::MIN + 2;
const INFINITE: c_long = c_long::MIN + 3;

/// The exponent that stands for a value too small even for MPFR.
const UNDERFLOWED: c_long = -(1 << 29);

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: loading MPFR runs no code of consequence.
    FILES.iter().find_map(|file| unsafe { Library::new(*file) }.ok())
});

/// Fails if MPFR is not installed.
pub fn require_mpfr() -> Result<()> {
    LIBRARY.as_ref().map(drop).with_context(|| format!("MPFR ({}) is not installed", FILES[0]))
}

/// # Safety
/// `F` must be the type of the function `mpfr_<name>`.
unsafe fn find<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: passed on to the caller. The library is never unloaded.
    unsafe { LIBRARY.as_ref()?.get::<F>(format!("mpfr_{name}").as_bytes()).ok().map(|f| *f) }
}

/// `mpfr_t`.
#[repr(C)]
struct Header {
    bits: c_long,
    sign: c_int,
    exponent: c_long,
    limbs: *mut u64,
}

/// A number of up to [`MAX_BITS`] bits. A result has the precision of the first operand.
#[derive(Clone, Copy)]
pub struct Big {
    bits: u32,
    sign: c_int,
    exponent: c_long,
    limbs: [u64; LIMBS],
}

/// Calls `mpfr_<name>(result, arguments.., rounding)` for a result of this many bits.
macro_rules! call {
    ($name:expr, $bits:expr $(, $argument:expr => $type:ty)*) => {{
        type Function = unsafe extern "C" fn(*mut Header, $($type,)* c_int) -> c_int;
        static FUNCTION: LazyLock<Function> =
            // SAFETY: each use of this macro spells out the prototype in `mpfr.h`.
            LazyLock::new(|| unsafe { find($name) }.expect("MPFR 4 is loaded"));
        // SAFETY: the headers describe live numbers, and only the result's is written through.
        Big::result($bits, |result| unsafe { FUNCTION(result, $($argument,)* TOWARD_ZERO) })
    }};
}

macro_rules! methods {
    ($($name:ident($($other:ident),*)),*) => {$(
        pub fn $name(self $(, $other: Big)*) -> Big {
            call!(
                stringify!($name), self.bits,
                &self.header() => &Header $(, &$other.header() => &Header)*
            )
        }
    )*};
}

macro_rules! operators {
    ($($Trait:ident $name:ident),*) => {$(
        impl $Trait for Big {
            type Output = Big;

            fn $name(self, other: Big) -> Big {
                call!(
                    stringify!($name), self.bits,
                    &self.header() => &Header, &other.header() => &Header
                )
            }
        }

        impl $Trait<i64> for Big {
            type Output = Big;

            fn $name(self, other: i64) -> Big {
                call!(
                    concat!(stringify!($name), "_si"), self.bits,
                    &self.header() => &Header, other => c_long
                )
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Big {
    type Output = Big;

    fn neg(self) -> Big {
        Big { sign: -self.sign, ..self }
    }
}

impl Big {
    /// Exact, if `bits` is enough for `value`.
    pub fn new(value: f64, bits: u32) -> Big {
        call!("set_d", bits, value => f64)
    }

    pub fn pi(bits: u32) -> Big {
        call!("const_pi", bits)
    }

    // `a.fmma(b, c, d)` is `ab + cd`, and `fmms` is `ab - cd`, each rounded once.
    methods! {
        sqrt(), rec_sqrt(), exp(), log(), log1p(), sin(), cos(), tan(), atan(), erf(), erfc(),
        sinh(), cosh(), asinh(),
        rint_floor(), atan2(x), hypot(y), pow(y), fmma(b, c, d), fmms(b, c, d)
    }

    pub fn sin_cos(self) -> [Big; 2] {
        let mut sine = self;
        let header = &mut sine.header_mut();
        type Function = unsafe extern "C" fn(&mut Header, *mut Header, &Header, c_int) -> c_int;
        static FUNCTION: LazyLock<Function> =
            // SAFETY: this is the prototype in `mpfr.h`.
            LazyLock::new(|| unsafe { find("sin_cos") }.expect("MPFR 4 is loaded"));
        // SAFETY: the headers describe three separate live numbers.
        let cosine = Big::result(self.bits, |cosine| unsafe {
            FUNCTION(header, cosine, &self.header(), TOWARD_ZERO)
        });
        (sine.sign, sine.exponent) = (header.sign, header.exponent);
        // It is inexact unless it is zero or NaN, which have no digits. See `result`.
        sine.limbs[0] |= 1 << (self.bits.wrapping_neg() % 64);
        [sine, cosine]
    }

    pub fn lgamma(self) -> Big {
        call!("lgamma", self.bits, &mut 0 => &mut c_int, &self.header() => &Header)
    }

    pub fn jn(self, order: i64) -> Big {
        call!("jn", self.bits, order => c_long, &self.header() => &Header)
    }

    pub fn abs(self) -> Big {
        Big { sign: 1, ..self }
    }

    /// `self * 2^power`.
    pub fn scaled(self, power: i64) -> Big {
        call!("mul_2si", self.bits, &self.header() => &Header, power => c_long)
    }

    /// The `e` with `2^(e - 1) <= |self| < 2^e`. Hugely negative for a zero.
    pub fn exponent(self) -> i64 {
        self.exponent.max(4 * UNDERFLOWED)
    }

    pub fn double_word(self) -> DoubleWord {
        let sign = f64::from(self.sign);
        let used = &self.limbs[..self.bits.div_ceil(64) as usize];
        let digits = match (self.exponent, used) {
            (ZERO, _) => return DoubleWord::from(0.0 * sign),
            (NAN, _) => return DoubleWord::from(f64::NAN),
            (INFINITE, _) => return DoubleWord::from(f64::INFINITY * sign),
            (_, &[.., second, first]) => u128::from(first) << 64 | u128::from(second),
            (_, _) => u128::from(used[0]) << 64,
        };
        DoubleWord::from_digits(sign, digits, self.exponent)
    }

    /// For reading only.
    fn header(&self) -> Header {
        let Big { sign, exponent, .. } = *self;
        Header { bits: self.bits.into(), sign, exponent, limbs: self.limbs.as_ptr().cast_mut() }
    }

    fn header_mut(&mut self) -> Header {
        let Big { sign, exponent, .. } = *self;
        Header { bits: self.bits.into(), sign, exponent, limbs: self.limbs.as_mut_ptr() }
    }

    /// `compute` fills in the number, and returns zero if it is exact.
    fn result(bits: u32, compute: impl FnOnce(*mut Header) -> c_int) -> Big {
        assert!((2..=MAX_BITS).contains(&bits), "{bits} bits do not fit");
        let mut big = Big { bits, sign: 1, exponent: NAN, limbs: [0; LIMBS] };
        let mut header = big.header_mut();
        let inexact = compute(&raw mut header) != 0;
        (big.sign, big.exponent) = (header.sign, header.exponent);
        // Only a true zero may look like one, because the standards pin those down.
        if big.exponent == ZERO && inexact {
            big.limbs = [0; LIMBS];
            big.limbs[(bits as usize - 1) / 64] = 1 << 63;
            big.exponent = UNDERFLOWED;
        }
        // An odd last bit keeps an inexact result from looking like a tie.
        big.limbs[0] |= u64::from(inexact) << (bits.wrapping_neg() % 64);
        big
    }
}

/// MPFR's function of this name, which is one of C's with one real argument.
pub fn unary(name: &str) -> Option<impl Fn(Big) -> Big + use<>> {
    type Function = unsafe extern "C" fn(*mut Header, &Header, c_int) -> c_int;
    // SAFETY: MPFR gives all such functions this prototype.
    let function = unsafe { find::<Function>(name) }?;
    // SAFETY: the headers describe live numbers.
    Some(move |x: Big| Big::result(x.bits, |y| unsafe { function(y, &x.header(), TOWARD_ZERO) }))
}

/// MPFR's function of this name, which is one of C's with two real arguments.
pub fn binary(name: &str) -> Option<impl Fn(Big, Big) -> Big + use<>> {
    type Function = unsafe extern "C" fn(*mut Header, &Header, &Header, c_int) -> c_int;
    // SAFETY: MPFR gives all such functions this prototype.
    let function = unsafe { find::<Function>(name) }?;
    Some(move |x: Big, y: Big| {
        // SAFETY: the headers describe live numbers.
        Big::result(x.bits, |z| unsafe { function(z, &x.header(), &y.header(), TOWARD_ZERO) })
    })
}
