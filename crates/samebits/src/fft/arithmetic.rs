//! The arithmetic between butterflies, which CPUs and GPUs share.

use crate::{Backend, Complex, Float, Real, kernel};

/// Every table is that of the inverse transform, and the forward one takes its conjugate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Inverse,
    Forward,
}

impl Direction {
    pub fn opposite(self) -> Self {
        match self {
            Self::Inverse => Self::Forward,
            Self::Forward => Self::Inverse,
        }
    }

    /// The factor on the imaginary part of a table's entry.
    pub fn sign(self) -> f64 {
        match self {
            Self::Inverse => 1.0,
            Self::Forward => -1.0,
        }
    }

    /// The `weight` of [`tangle`].
    pub fn weight(self) -> f64 {
        match self {
            Self::Inverse => 1.0,
            Self::Forward => 0.5,
        }
    }
}

/// Passes between the spectrum `X` of `2 h` real numbers, and the spectrum `Z` of the `h` complex numbers
/// that their pairs make. With `t = i exp(pi i k / h)`, and for `0 < k < h`,
///
/// ```text
/// 2 X[k] = (Z[k] + conj Z[h - k]) + conj(t) (Z[k] - conj Z[h - k])
/// 2 Z[k] = (X[k] + conj X[h - k]) +      t  (X[k] - conj X[h - k])
/// ```
#[kernel(inline)]
pub fn tangle<T: Float, B: Backend>(
    [bin, mirror]: [Complex<T, B>; 2],
    twiddle: Complex<T, B>,
    weight: Real<T, B>,
) -> Complex<T, B> {
    let mirror = mirror.conj() * weight;
    bin.scale_add(weight, -mirror).mul_add(twiddle, bin.scale_add(weight, mirror))
}

/// `2 Z[0]` from `X[0]` and `X[h]`, whose imaginary parts are ignored.
#[kernel(inline)]
pub fn tangle_ends<T: Float, B: Backend>([first, last]: [Complex<T, B>; 2]) -> Complex<T, B> {
    Complex::new(first.re + last.re, first.re - last.re)
}

/// `X[0]` and `X[h]` from `Z[0]`.
#[kernel(inline)]
pub fn untangle_ends<T: Float, B: Backend>(first: Complex<T, B>) -> [Complex<T, B>; 2] {
    [Complex::new(first.re + first.im, 0.0), Complex::new(first.re - first.im, 0.0)]
}

/// The first bin of half a spectrum of odd length. Unlike the others, it stands for no second bin.
#[kernel(inline)]
pub fn halve_first<T: Float, B: Backend>(first: Complex<T, B>) -> Complex<T, B> {
    Complex::new(first.re * 0.5, 0.0)
}
