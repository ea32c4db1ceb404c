//! A formula that `tests/python/test_kernel_bits.py` also writes in Python. Both must give these bits.

use samebits::prelude::*;
use samebits::random::Stream;

/// The wrapping sum of the results' bits.
const CHECKSUM: u64 = 15501045892085857020;

#[kernel]
fn twin<B: Backend>(k: U32<B>, seed: U64<B>) -> F64<B> {
    let t = k.to_f32() / 64.0;
    let noise = Stream::new(seed, U64::from(0)).normal::<f32>(k.cast::<u64>());
    let z = Complex::new((1.0 - t) * (40.0 * t * t).sin(), Fast::exp(-t));
    let z = Uniform::from(3).fold(z, |w, _| w * z / (z + noise));
    let y = Mask::repeat_while(z.abs(), |y| y.lt(100.0), |y| y.mul_add(1.7, t + 1.0));
    y.to_f64().log() * (k % 7).to_f64()
}

#[test]
fn it_has_the_bits_of_the_python_kernel() {
    let sum = (0..1000).map(|k| twin::call(k, 5).to_bits()).fold(0, u64::wrapping_add);
    assert_eq!(sum, CHECKSUM);
}
