//! Philox against its authors' answers, and each variate against its documented formula.

use crate::support::devices;
use crate::{cpu, drawn};
use samebits::prelude::*;
use samebits::random::{Generator, philox};
use std::f64::consts::TAU;

#[kernel]
fn block<B: Backend>(counter: [U32<B>; 4], key: [U32<B>; 2]) -> [U32<B>; 4] {
    philox(counter, key)
}

/// The three that Random123's `kat_vectors` has for `philox4x32 10`.
#[test]
fn philox_gives_its_known_answers() {
    let counters = [[0; 4], [u32::MAX; 4], [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344]];
    let keys = [[0; 2], [u32::MAX; 2], [0xa409_3822, 0x299f_31d0]];
    let answers = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    for device in devices() {
        let found =
            block::launch(device, &counters.repeat(11), &keys.repeat(11)).collect().unwrap();
        assert_eq!(found, answers.repeat(11), "{device}");
    }
}

const START: Generator =
    Generator { seed: 0x1234_5678_9abc_def0, stream: 5 << 40 | 3, position: 0 };
const LEN: usize = 4000;

/// Number `k` of a sequence's 64-bit words.
fn word(sequence: u64, k: usize) -> u64 {
    let key = START.seed.wrapping_add(sequence.wrapping_mul(0x6a09_e667_f3bc_c909));
    let counter = bytemuck::cast([k as u64 / 2, START.stream]);
    bytemuck::cast::<_, [u64; 2]>(block::call(counter, bytemuck::cast(key)))[k % 2]
}

fn fraction(bits: u64, width: i32) -> f64 {
    bits as f64 * 0.5f64.powi(width)
}

#[test]
fn reals_follow_their_formulas() {
    fn check<T: Copy + Into<f64>>(
        found: Vec<T>,
        tolerance: f64,
        formula: impl Fn(usize) -> [f64; 2],
    ) {
        for (k, found) in found.into_iter().map(Into::into).enumerate() {
            let [expected, scale] = formula(k);
            assert!((found - expected).abs() <= tolerance * scale, "{k}: {found}, not {expected}");
        }
    }
    let exponential = |u: f64| [-u.ln(); 2];
    let normal = |u: f64, turns: f64, k: usize| {
        let radius = (-2.0 * u.ln()).sqrt();
        [radius * [(TAU * turns).cos(), (TAU * turns).sin()][k % 2], radius]
    };
    let (device, single, double) = (&cpu(), 4.0 * f64::from(f32::EPSILON), 8.0 * f64::EPSILON);
    check(drawn(START, device, LEN, &Generator::uniform::<f32>), 0.0, |k| {
        [fraction(word(0, k / 2) >> (32 * (k % 2) + 8) & 0xff_ffff, 24), 1.0]
    });
    check(drawn(START, device, LEN, &Generator::uniform::<f64>), 0.0, |k| {
        [fraction(word(1, k) >> 11, 53), 1.0]
    });
    check(drawn(START, device, LEN, &Generator::normal::<f32>), single, |k| {
        let bits = word(2, k / 2);
        normal((fraction(bits >> 23 | 1, 41) as f32).into(), fraction(bits & 0xff_ffff, 24), k)
    });
    check(drawn(START, device, LEN, &Generator::normal::<f64>), double, |k| {
        normal(fraction(word(3, k & !1) | 1, 64), fraction(word(3, k | 1) >> 11, 53), k)
    });
    check(drawn(START, device, LEN, &Generator::exponential::<f32>), single, |k| {
        exponential((fraction(word(4, k) | 1, 64) as f32).into())
    });
    check(drawn(START, device, LEN, &Generator::exponential::<f64>), double, |k| {
        exponential(fraction(word(5, k) | 1, 64))
    });
}

#[test]
fn integers_follow_their_formula() {
    // The third range rejects almost half of all draws.
    for (low, high) in [(-3, 9), (5, 5), (-(1 << 62), 1 << 62), (i64::MIN, i64::MAX)] {
        let count = (i128::from(high) - i128::from(low) + 1) as u128;
        let of = |k| {
            let mut products = (6..).map(|sequence| u128::from(word(sequence, k)) * count);
            let accepted =
                products.find(|product| product % (1 << 64) >= (1 << 64) % count).unwrap();
            (i128::from(low) + (accepted >> 64) as i128) as i64
        };
        let found = drawn(START, &cpu(), LEN, &|g, device, len, out| {
            g.integers(device, low..=high, len, out)
        });
        assert_eq!(found, (0..LEN).map(of).collect::<Vec<_>>());
    }
}
