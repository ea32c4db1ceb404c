//! The devices under test, inputs for them, and comparison of bits.

pub use crate::machine::{devices, skipped};
use bytemuck::Pod;
use fastrand::Rng;
use samebits::{Device, Float, Result};
use std::fmt::Debug;
use std::ops::{Add, Mul, Neg, Sub};

/// The most lanes that any back end has.
pub const LANES: usize = 16;

/// Lengths around the sizes of vectors, warps and blocks.
pub const LENGTHS: [usize; 14] = [0, 1, 2, 3, 5, 7, 8, 15, 16, 17, 33, 255, 257, 1031];

/// The devices that can compute with `T`.
pub fn devices_for<T: Scalar>() -> impl Iterator<Item = &'static Device> {
    devices().iter().filter(|device| device.has_f64() || !T::NEEDS_F64)
}

/// Whether a device runs kernels' own code, rather than programs traced from them.
pub fn is_compiled(device: &Device) -> bool {
    device.is_cpu() && !["cpu:scalar", "cpu:sse2"].contains(&device.name())
}

/// The CUDA and OpenCL devices, for a test of `what` that needs one.
pub fn gpus(what: &str) -> Vec<&'static Device> {
    let gpus: Vec<_> = devices().iter().filter(|device| !device.is_cpu()).collect();
    if gpus.is_empty() {
        skipped(&format!("{what}: there is no CUDA or OpenCL device"));
    }
    gpus
}

/// A number that a lane can hold.
pub trait Scalar: Pod + Debug + Send + Sync {
    const NEEDS_F64: bool = false;

    fn specials() -> Vec<Self>;
    /// Half are any bit pattern, and half are of a size at which operands interact.
    fn random(rng: &mut Rng) -> Self;
    /// What a kernel stores for this value.
    fn stored(self) -> Self {
        self
    }
}

/// `f32` or `f64`.
pub trait Number:
    Scalar
    + Float
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// The bits of the significand.
    const DIGITS: i64;
    /// The exponent of the smallest subnormal number.
    const LOWEST: i64;
    /// The exponent of the largest number.
    const HIGHEST: i64;

    fn of(value: f64) -> Self;
    /// The number that lies `steps` further from zero.
    fn step(self, steps: i32) -> Self;
    fn wide(self) -> f64 {
        self.into()
    }
}

macro_rules! floats {
    ($($t:ident $bits:ident $nan:literal),*) => {$(
        impl Scalar for $t {
            const NEEDS_F64: bool = size_of::<$t>() == 8;

            fn specials() -> Vec<$t> {
                let (tiny, whole) = ($t::from_bits(1), 1.0 / $t::EPSILON);
                let signalling = $t::from_bits($t::INFINITY.to_bits() + 1);
                let mut all = vec![0.0, tiny, 1.0, 3.0, $t::MAX, $t::INFINITY, $t::NAN, signalling];
                let limits = [f32::MAX, f32::MIN_POSITIVE, 2147483648.0, 4294967296.0].map($t::from);
                for edge in [$t::MIN_POSITIVE, 0.5, 1.5, 2.5, whole].into_iter().chain(limits) {
                    all.extend([edge.next_down(), edge, edge.next_up()]);
                }
                all.into_iter().flat_map(|x| [x, -x]).collect()
            }

            fn random(rng: &mut Rng) -> $t {
                match rng.bool() {
                    true => $t::from_bits(rng.$bits(..)),
                    false => ((rng.f64() - 0.5) * two_to(rng.i64(-4..36))) as $t,
                }
            }

            fn stored(self) -> $t {
                // In plain sight, the optimiser may keep the NaN that it has.
                if self.is_nan() { std::hint::black_box($t::from_bits($nan)) } else { self }
            }
        }

        impl Number for $t {
            const DIGITS: i64 = $t::MANTISSA_DIGITS as i64;
            const LOWEST: i64 = $t::MIN_EXP as i64 - <Self as Number>::DIGITS;
            const HIGHEST: i64 = $t::MAX_EXP as i64 - 1;

            fn of(value: f64) -> $t {
                value as $t
            }

            fn step(self, steps: i32) -> $t {
                $t::from_bits(self.to_bits().wrapping_add(steps as $bits))
            }
        }
    )*};
}
floats!(f32 u32 0x7fc0_0000, f64 u64 0x7ff8_0000_0000_0000);

macro_rules! integers {
    ($($t:ident)*) => {$(
        impl Scalar for $t {
            fn specials() -> Vec<$t> {
                let edges = [0, 3, 32, 64, 1 << 16, 1 << 24, 1 << 31, 1 << 32, 1u64 << 63];
                let near = edges.into_iter().flat_map(|x| [x.wrapping_sub(1), x, x + 1]);
                near.flat_map(|x| [x as $t, x.wrapping_neg() as $t]).collect()
            }

            fn random(rng: &mut Rng) -> $t {
                rng.$t(..) >> if rng.bool() { 0 } else { rng.u32(..$t::BITS) }
            }
        }
    )*};
}
integers!(u32 i32 u64 i64);

/// `2^exponent`, exactly.
pub fn two_to(exponent: i64) -> f64 {
    match exponent {
        1024.. => f64::INFINITY,
        -1022.. => f64::from_bits(((exponent + 1023) as u64) << 52),
        -1074.. => f64::from_bits(1 << (exponent + 1074)),
        _ => 0.0,
    }
}

/// Random records, in which one number in eight is special.
pub fn random_records<T: Scalar, const N: usize>(rng: &mut Rng, len: usize) -> Vec<[T; N]> {
    let specials = T::specials();
    let mut one = || match rng.u8(..8) {
        0 => specials[rng.usize(..specials.len())],
        _ => T::random(rng),
    };
    (0..len).map(|_| std::array::from_fn(|_| one())).collect()
}

/// Every pair of special values, with a third, and then random triples.
pub fn triples<T: Scalar>() -> Vec<[T; 3]> {
    let (specials, mut rng) = (T::specials(), Rng::with_seed(1));
    let mut triples = random_records(&mut rng, 3001);
    for &a in &specials {
        triples.extend(specials.iter().map(|&b| [a, b, *rng.choice(&specials).unwrap()]));
    }
    triples
}

pub fn same<E: Pod>(a: &E, b: &E) -> bool {
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
}

#[track_caller]
pub fn assert_same<E: Pod + Debug>(found: &[E], expected: &[E], context: impl Debug) {
    assert_eq!(found.len(), expected.len(), "{context:?}");
    if let Some(k) = (0..found.len()).find(|&k| !same(&found[k], &expected[k])) {
        panic!("{context:?}: element {k} is {:?}, not {:?}", found[k], expected[k]);
    }
}

/// The results of `launch`, which must be the same on every device that has `T`, and with each
/// input in each lane.
#[track_caller]
pub fn agreed<T: Scalar, I: Debug, O: Pod + Debug>(
    inputs: &[I],
    launch: impl Fn(&Device, &[I]) -> Result<Vec<O>>,
) -> Vec<O> {
    let first = &devices()[0];
    let expected = launch(first, inputs).unwrap();
    assert_eq!(expected.len(), inputs.len());
    for device in devices_for::<T>() {
        let shifts = if device.name() == "cpu:scalar" { 1 } else { LANES };
        for shift in 0..shifts.min(inputs.len()) {
            let found = launch(device, &inputs[shift..]).unwrap();
            for (k, expected) in expected.iter().enumerate().skip(shift) {
                let (input, found) = (&inputs[k], &found[k - shift]);
                assert!(
                    same(found, expected),
                    "{input:?} gives\n{found:?} on {device} at {}, but\n{expected:?} on {first}",
                    k - shift
                );
            }
        }
    }
    expected
}
