//! Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".

use crate::{Backend, U32, kernel};

const ROUNDS: usize = 10;
const MULTIPLIERS: [u32; 2] = [0xd251_1f53, 0xcd9e_8d57];
/// What each round adds to the key: the fractions of the golden ratio and of the root of three.
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

/// Philox4x32-10: 128 random bits for each counter and key.
#[kernel(inline)]
pub fn philox<B: Backend>(mut counter: [U32<B>; 4], mut key: [U32<B>; 2]) -> [U32<B>; 4] {
    for _ in 0..ROUNDS {
        let [low0, high0] = counter[0].mul_wide(MULTIPLIERS[0].into());
        let [low1, high1] = counter[2].mul_wide(MULTIPLIERS[1].into());
        counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0];
        key = [key[0] + KEY_STEPS[0], key[1] + KEY_STEPS[1]];
    }
    counter
}
