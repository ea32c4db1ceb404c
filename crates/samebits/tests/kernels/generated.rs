//! Random programs agree on every device.
//!
//! One kernel interprets a list of steps. A CPU does so as it runs; a GPU does so while tracing,
//! and compiles straight-line code for each list.

use crate::support::{LENGTHS, Number, assert_same, devices_for, random_records};
use fastrand::Rng;
use samebits::prelude::*;
use std::collections::HashSet;
use std::sync::{Mutex, RwLock};

const PROGRAMS: u64 = 5;
const REGISTERS: usize = 4;
const OPERATIONS: u8 = 44;

#[derive(Debug)]
enum Step {
    Compute { operation: u8, registers: [usize; 4], constant: f64 },
    Loop { fewer: u32, body: Vec<Step> },
    Rare { mask: usize, body: Vec<Step> },
}

static PROGRAM: RwLock<Vec<Step>> = RwLock::new(Vec::new());

type Bank<V> = [V; REGISTERS];
type State<T, B> = (Bank<Real<T, B>>, Bank<U32<B>>, Bank<I64<B>>, Bank<Mask<B>>);

fn generate(rng: &mut Rng, len: usize, depth: u32) -> Vec<Step> {
    let step = |_| match rng.u8(..16) {
        0 if depth > 0 => Step::Loop { fewer: rng.u32(..3), body: generate(rng, 6, depth - 1) },
        1 if depth > 0 => {
            Step::Rare { mask: rng.usize(..REGISTERS), body: generate(rng, 6, depth - 1) }
        }
        _ => Step::Compute {
            operation: rng.u8(..OPERATIONS),
            registers: std::array::from_fn(|_| rng.usize(..REGISTERS)),
            constant: rng.choice([0.0, -0.0, 1.0, -1.0, 0.1, 3.0, 1e-30, 1e20]).unwrap(),
        },
    };
    (0..len).map(step).collect()
}

/// Runs `steps`, folding each result into a hash so that none is lost or optimised away.
#[kernel(helper)]
#[inline(never)]
fn run<T: Float, B: Backend>(
    steps: &[Step],
    (mut state, mut hash): (State<T, B>, U64<B>),
    table: Table<[Real<T, B>; 2]>,
    count: Uniform<B>,
) -> (State<T, B>, U64<B>) {
    for step in steps {
        (state, hash) = match *step {
            Step::Loop { fewer, ref body } => (count.max(fewer) - fewer)
                .fold((state, hash), |carried, counter| {
                    run::<T, B>(body, carried, table, counter + 1)
                }),
            Step::Rare { mask, ref body } => {
                let carried = (state, hash);
                state.3[mask].rare(carried, || run::<T, B>(body, carried, table, count))
            }
            Step::Compute { operation, registers, constant } => {
                let (x, n, w, m) = compute(operation, registers, constant, state, table, count);
                let d = registers[0];
                let bits = x[d].to_bits().cast::<u64>() + n[d].cast::<u64>() + w[d].cast::<u64>();
                let flag: U64<B> = m[d].select(1, 0);
                ((x, n, w, m), ((hash << 7) | (hash >> 57)) + (bits ^ flag))
            }
        };
    }
    (state, hash)
}

#[kernel(helper)]
fn compute<T: Float, B: Backend>(
    operation: u8,
    [d, a, b, c]: [usize; 4],
    constant: f64,
    (mut x, mut n, mut w, mut m): State<T, B>,
    table: Table<[Real<T, B>; 2]>,
    count: Uniform<B>,
) -> State<T, B> {
    match operation {
        0 => x[d] = x[a] + x[b],
        1 => x[d] = x[a] - x[b],
        2 => x[d] = x[a] * x[b],
        3 => x[d] = x[a] / x[b],
        4 => x[d] = x[a] * x[b] + x[c],
        5 => x[d] = x[a].mul_add(x[b], x[c]),
        6 => x[d] = x[a] * constant,
        7 => x[d] = constant - x[a],
        8 => x[d] = x[a] / constant,
        9 => x[d] = -x[a],
        10 => x[d] = x[a].abs().sqrt(),
        11 => x[d] = x[a].floor() - x[b].ceil(),
        12 => x[d] = x[a].trunc() + x[b].round_ties_even(),
        13 => x[d] = x[a].min(x[b]),
        14 => x[d] = x[a].max(constant),
        15 => x[d] = x[a].clamp(x[b], x[c]),
        16 => x[d] = x[a].copysign(x[b]),
        17 => x[d] = m[a].select(x[b], x[c]),
        18 => x[d] = n[a].to_real(),
        19 => x[d] = Real::from_bits(w[a].cast()),
        20 => x[d] = x[a].to_f32().cast(),
        21 => [x[d], x[b]] = table.get(n[a] & 63),
        22 => [x[d], x[b]] = table.nearest(x[a].to_f32()).0,
        23 => x[d] = table.at(count)[a % 2],
        24 => x.swap(d, a),
        25 => n[d] = n[a] * n[b] + count,
        26 => n[d] = n[a] / n[b] - n[a] % n[c],
        27 => n[d] = (n[a] << n[b]) ^ (n[c] >> count),
        28 => n[d] = n[a].min(n[b]) | !n[c],
        29 => n[d] = x[a].to_u32(),
        30 => n[d] = m[a].select(n[b], w[c].cast::<u32>()),
        31 => w[d] = w[a] * w[b] - w[c],
        32 => w[d] = (w[a] >> n[b]) ^ (w[c] << n[a]),
        33 => w[d] = x[a].to_i32().cast(),
        34 => w[d] = x[a].to_bits().cast(),
        35 => w[d] = m[a].select(w[b].max(w[c]), -w[b]),
        36 => m[d] = x[a].lt(x[b]),
        37 => m[d] = x[a].ge(constant),
        38 => m[d] = x[a].ne(x[b]) & x[c].is_finite(),
        39 => m[d] = n[a].le(n[b]),
        40 => m[d] = (n[a] & 31).eq(0),
        41 => m[d] = w[a].gt(w[b]),
        42 => m[d] = (m[a] ^ m[b]) | !m[c],
        _ => m[d] = m[a].select(m[b], m[c]),
    }
    (x, n, w, m)
}

#[kernel]
fn interpret<T: Float, B: Backend>(
    x: Bank<Real<T, B>>,
    w: Bank<I64<B>>,
    table: Table<[Real<T, B>; 2]>,
    count: Uniform<B>,
) -> (Bank<Real<T, B>>, U64<B>) {
    let state = (x, w.map(|w| (w >> 9).cast()), w, w.map(|w| (w & 1).eq(0)));
    let ((x, ..), hash) = run(&PROGRAM.read().unwrap(), (state, U64::from(0)), table, count);
    (x, hash)
}

fn check<T: Number>(first_seed: u64) {
    static ONE_PROGRAM_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_PROGRAM_AT_A_TIME.lock();
    let reference = Device::open("cpu:scalar").unwrap();
    for seed in first_seed..first_seed + PROGRAMS {
        let rng = &mut Rng::with_seed(seed);
        *PROGRAM.write().unwrap() = generate(rng, 70, 2);
        // A device that has not cached the previous program.
        let fresh: Vec<_> = devices_for::<T>().map(|d| Device::open(d.name()).unwrap()).collect();
        let table = random_records::<T, 2>(rng, 50);
        for len in LENGTHS {
            let (x, w) = (random_records(rng, len), random_records(rng, len));
            let count = rng.u32(..5);
            let on = |device| interpret::<T>::launch(device, &x, &w, &table, count).collect();
            let (reals, hashes) = on(&reference).unwrap();
            assert_eq!(
                hashes.iter().collect::<HashSet<_>>().len(),
                len,
                "hashes tell inputs apart"
            );
            for device in &fresh {
                let found = on(device).unwrap();
                assert_same(&found.0, &reals, (device, seed, len));
                assert_same(&found.1, &hashes, (device, seed, len));
            }
        }
    }
}

#[test]
fn singles_and_integers() {
    check::<f32>(100);
}

#[test]
fn doubles_and_integers() {
    check::<f64>(200);
}
