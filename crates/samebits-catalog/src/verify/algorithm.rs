//! The array algorithms, each run on awkward shapes that reach its different schedules.

use crate::Precision;
use crate::rows::wanted;
use bytemuck::{Pod, cast_slice};
use num_complex::Complex;
use samebits::fft::{Norm, Planner, Transform};
use samebits::matmul::{Matrices, matmul};
use samebits::random::Generator;
use samebits::reduce::{self, Nan};
use samebits::scatter::add_at;
use samebits::{Axis, Device, Result, Sink, Source::Slice};
use xxhash_rust::xxh64::xxh64;

/// More than one block of a GPU takes, and a multiple of no vector.
const LEN: usize = 7 * 5715;
const AXES: [Axis; 3] = [
    Axis::flat(LEN),
    Axis { outer: 7, len: LEN / 7, inner: 1 },
    Axis { outer: 1, len: LEN / 7, inner: 7 },
];

type Check = fn(&Device, &mut Digest) -> Result<()>;

/// A family of array algorithms that is verified as one.
pub struct Algorithm {
    /// The name of its main function.
    pub name: &'static str,
    checks: [Check; 2],
}

impl Algorithm {
    /// All of them.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        macro_rules! all {
            ($($name:ident)*) => { [$(match wanted(stringify!($name)) {
                true => Some(Algorithm { name: stringify!($name), checks: [single::$name, double::$name] }),
                false => None,
            }),*] };
        }
        static ALL: &[Option<Algorithm>] = &all!(sum cumsum add_at matmul fft random);
        ALL.iter().flatten()
    }

    pub(super) fn hash(&self, device: &Device, precision: Precision) -> Result<u64> {
        let mut digest = Digest(0);
        self.checks[precision as usize](device, &mut digest).map(|()| digest.0)
    }
}

/// A hash of the results so far.
struct Digest(u64);

impl Digest {
    fn add<E: Pod + samebits::Element>(
        &mut self,
        write: impl FnOnce(Sink<'_, E>) -> Result<()>,
    ) -> Result<()> {
        let mut results = Vec::new();
        write(Sink::Vec(&mut results)).map(|()| self.0 = xxh64(cast_slice(&results), self.0))
    }
}

fn word(k: usize) -> u64 {
    xxh64(&(k as u64).to_le_bytes(), 0)
}

macro_rules! checks {
    ($module:ident, $T:ty) => {
        mod $module {
            use super::*;

            /// Of both signs and sixteen magnitudes, so that any other order of operations shows.
            fn terms(len: usize) -> Vec<$T> {
                let term = |word: u64| {
                    let digits = word as i64 >> (64 - <$T>::MANTISSA_DIGITS);
                    digits as $T / (1u64 << (<$T>::MANTISSA_DIGITS as u64 - 8 + word % 16)) as $T
                };
                (0..len).map(word).map(term).collect()
            }

            pub fn sum(device: &Device, digest: &mut Digest) -> Result<()> {
                let both = terms(2 * LEN);
                let (x, y) = (Slice(&both[..LEN]), Slice(&both[LEN..]));
                for axis in AXES {
                    digest.add(|out| reduce::sum(device, x, axis, out))?;
                }
                let [whole, rows, columns] = AXES;
                let z = Slice(cast_slice::<_, Complex<$T>>(&both));
                digest.add(|out| reduce::mean(device, z, whole, out))?;
                digest.add(|out| reduce::variance(device, x, rows, 1.0, out))?;
                digest.add(|out| reduce::norm(device, x, columns, out))?;
                digest.add(|out| reduce::dot(device, x, y, whole, out))?;
                digest.add(|out| reduce::argmax(device, x, rows, Nan::Propagate, out))
            }

            pub fn cumsum(device: &Device, digest: &mut Digest) -> Result<()> {
                let x = terms(LEN);
                let each = |axis| digest.add(|out| reduce::cumsum(device, Slice(&x), axis, out));
                AXES.into_iter().try_for_each(each)
            }

            pub fn add_at(device: &Device, digest: &mut Digest) -> Result<()> {
                for bins in [97, 30_011] {
                    let indices: Vec<_> = (0..LEN).map(|k| (word(!k) % bins) as u32).collect();
                    let (mut sums, x) = (terms(bins as usize), terms(LEN));
                    super::add_at(device, Sink::Slice(&mut sums), Slice(&indices), Slice(&x))?;
                    digest.0 = xxh64(cast_slice(&sums), digest.0);
                }
                Ok(())
            }

            pub fn matmul(device: &Device, digest: &mut Digest) -> Result<()> {
                let x = terms(131 * 1031);
                let z = cast_slice::<_, Complex<$T>>(&x[1..]);
                let a = Matrices::new(Slice(&x), &[131, 1031]);
                let b = Matrices::new(Slice(&x[..67 * 1031]), &[67, 1031]).transposed();
                digest.add(|out| super::matmul(device, a, b, out))?;
                let a = Matrices::new(Slice(&z[..3 * 5 * 37]), &[3, 5, 37]);
                let b = Matrices::new(Slice(&z[..37 * 9]), &[37, 9]);
                digest.add(|out| super::matmul(device, a, b, out))
            }

            pub fn fft(device: &Device, digest: &mut Digest) -> Result<()> {
                let (planner, x) = (Planner::new(device), terms(4 * 4096));
                let z = cast_slice::<_, Complex<$T>>(&x);
                let along = |shape, axes| Transform { shape, axes, norm: Norm::Backward };
                digest.add(|out| planner.fft(Slice(z), along(&[2, 4096], &[(1, None)]), out))?;
                let (z, x) = (Slice(&z[..101 * 3]), Slice(&x[..3 * 210]));
                digest.add(|out| planner.ifft(z, along(&[101, 3], &[(0, None)]), out))?;
                digest.add(|out| planner.rfft(x, along(&[3, 210], &[(1, None)]), out))
            }

            pub fn random(device: &Device, digest: &mut Digest) -> Result<()> {
                let mut generator = Generator::new(word(0));
                digest.add(|out| generator.uniform::<$T>(device, LEN, out))?;
                digest.add(|out| generator.normal::<$T>(device, LEN, out))?;
                digest.add(|out| generator.exponential::<$T>(device, LEN, out))?;
                digest.add(|out| generator.integers(device, -5..=1i64 << 40, LEN, out))
            }
        }
    };
}
checks!(single, f32);
checks!(double, f64);
