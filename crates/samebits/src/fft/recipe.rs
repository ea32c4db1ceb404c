//! The operations that transform one line, whatever the device.
//!
//! # Stockham's passes
//!
//! A pass of radix `R` follows passes whose radices multiply to `done`, and precedes some that multiply
//! to `left`. It reads a line as `x[R][left][done]` and writes it as `y[left][R][done]`:
//!
//! ```text
//! y[m][k][l] = exp(2 pi i m k / (R left)) sum over n of x[n][m][l] exp(2 pi i n k / R)
//! ```
//!
//! The forward transform takes `x[-n]` for `x[n]`, and the conjugate of each table's entry.
//!
//! # Bluestein's method
//!
//! With the chirp `c[n] = exp(pi i n^2 / N)`, and because `2 n k = n^2 + k^2 - (k - n)^2`,
//!
//! ```text
//! y[k] = c[k] sum over n of (x[n] c[n]) conj(c[k - n])
//! ```
//!
//! which is a convolution: the passes, a product with a filter, and the passes in the other direction.

use super::arithmetic::Direction;
use super::lengths::{fast_len, radices};
use super::roots::each_root;
use crate::{Device, Result};
use num_complex::Complex64;

/// One of NumPy's four transforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Forward, from complex numbers to complex numbers.
    Fft,
    /// Its inverse.
    Ifft,
    /// Forward, from `n` real numbers to the first `n / 2 + 1` bins.
    Rfft,
    /// Its inverse.
    Irfft,
}

impl Kind {
    pub(super) fn direction(self) -> Direction {
        match self {
            Self::Fft | Self::Rfft => Direction::Forward,
            Self::Ifft | Self::Irfft => Direction::Inverse,
        }
    }

    /// How a transform of `len` reads its input, and writes its output.
    pub(super) fn packings(self, len: usize) -> [Packing; 2] {
        match (self, len.is_multiple_of(2)) {
            (Self::Fft | Self::Ifft, _) => [Packing::Complex; 2],
            (Self::Rfft, true) => [Packing::Pairs, Packing::Tangled],
            (Self::Irfft, true) => [Packing::Tangled, Packing::Pairs],
            (Self::Rfft, false) => [Packing::Real, Packing::Half],
            (Self::Irfft, false) => [Packing::Half, Packing::Real],
        }
    }
}

/// How the elements of a line in memory stand for the values of a complex transform.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    /// As they are.
    Complex,
    /// An even number of reals: two are one value.
    Pairs,
    /// Their bins, which [`tangle`](super::arithmetic::tangle) relates to those of the pairs.
    Tangled,
    /// An odd number of reals: each is a real part.
    Real,
    /// Their bins: the first half of the values. Twice the real part of its inverse is that of all.
    Half,
}

impl Packing {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Pairs | Self::Real)
    }

    /// The elements in a line, for a transform of `len`.
    pub fn elements(self, len: usize) -> usize {
        match self {
            Self::Complex | Self::Pairs | Self::Real => len,
            Self::Tangled | Self::Half => len / 2 + 1,
        }
    }

    /// The values that they stand for.
    fn values(self, len: usize) -> usize {
        match self {
            Self::Pairs | Self::Tangled => len / 2,
            _ => self.elements(len),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Pass {
    pub radix: usize,
    pub left: usize,
    /// Where `[k - 1][m]` starts in the tables. Those of the last pass are all one, and are left out.
    pub twiddles: Option<usize>,
}

/// Where the tables of Bluestein's method start.
#[derive(Clone, Copy)]
pub struct Bluestein {
    pub chirp: usize,
    pub filter: usize,
}

/// The steps of a transform. Its tables are complex, and lie end to end.
pub struct Recipe {
    pub len: usize,
    pub packings: [Packing; 2],
    /// The values that the complex transform takes, and those that it gives.
    pub values: [usize; 2],
    /// The product of the passes' radices.
    pub points: usize,
    pub passes: Vec<Pass>,
    pub bluestein: Option<Bluestein>,
    /// Where the twiddles of [`tangle`](super::arithmetic::tangle) start, if it has any.
    pub tangles: usize,
    /// The entries of all tables.
    pub entries: usize,
}

impl Recipe {
    /// `len` is from 1 to [`MAX_LEN`](super::MAX_LEN).
    pub fn new(kind: Kind, len: usize) -> Self {
        let packings = kind.packings(len);
        let values = packings.map(|packing| packing.values(len));
        let order = values[0].max(values[1]);
        let points = radices(order).map_or_else(|| fast_len(values[0] + values[1] - 1), |_| order);

        let (mut entries, mut left) = (0, points);
        let mut reserve = |len| {
            entries += len;
            entries - len
        };
        let pass = |radix| {
            left /= radix;
            Pass { radix, left, twiddles: (left > 1).then(|| reserve((radix - 1) * left)) }
        };
        let passes =
            radices(points).expect("its factors are small").into_iter().map(pass).collect();
        let bluestein =
            (points != order).then(|| Bluestein { chirp: reserve(order), filter: reserve(points) });
        let tangles = reserve(if packings.contains(&Packing::Tangled) { order + 1 } else { 0 });
        Self { len, packings, values, points, passes, bluestein, tangles, entries }
    }

    /// The same passes alone, whose twiddles start where these do.
    pub fn direct(&self) -> Self {
        Self::new(Kind::Fft, self.points)
    }

    /// Gives `set` the entries that are not zero. In the filter's place are its taps, which the
    /// [`direct`](Self::direct) inverse transform makes the filter.
    pub fn fill_tables(&self, cpu: &Device, mut set: impl FnMut(usize, Complex64)) -> Result<()> {
        for &Pass { radix, left, twiddles } in &self.passes {
            let Some(first) = twiddles else { continue };
            let (roots, count) = (((radix - 1) * left, (radix * left) as u64), left as u64);
            let power = |place| (place / count + 1) * (place % count);
            each_root(cpu, roots, power, |place, root| set(first + place, root))?;
        }
        let ([inputs, outputs], points) = (self.values, self.points);
        let order = inputs.max(outputs);
        if let Some(Bluestein { chirp, filter }) = self.bluestein {
            let take = |lag: usize, root: Complex64| {
                set(chirp + lag, root);
                let tap = root.conj() / points as f64;
                if lag < outputs {
                    set(filter + lag, tap);
                }
                if (1..inputs).contains(&lag) {
                    set(filter + points - lag, tap);
                }
            };
            each_root(cpu, (order, 2 * order as u64), |n| n * n, take)?;
        }
        if self.packings.contains(&Packing::Tangled) {
            let (roots, half) = ((order + 1, 4 * order as u64), order as u64);
            each_root(cpu, roots, |k| 2 * k + half, |k, root| set(self.tangles + k, root))?;
        }
        Ok(())
    }
}
