//! Random programs give the same bits however they are run.
//!
//! One kernel follows a list of steps. `call` does so as it runs, in plain scalar arithmetic, and is
//! the reference. The tracer does so once, and so builds a different program for each list.

use crate::printers::{assemble, lowered};
use crate::support::{LENGTHS, Number, assert_same, devices_for, is_compiled, random_records};
use fastrand::Rng;
use samebits::__private::Passing::{self, ByValue, ReadOnly, Writable};
use samebits::prelude::*;
use samebits_ir::{Interpreter, Parameter, Part, print};
use std::collections::HashSet;
use std::sync::{Mutex, RwLock};

/// In each precision. All run on the CPU.
const PROGRAMS: u64 = 1000;
/// GPUs compile this many long programs, and as many short ones that use shared memory.
const FOR_GPUS: u64 = 5;
const REGISTERS: usize = 4;
const OPERATIONS: u8 = 60;

#[derive(Debug)]
enum Step {
    /// A result that is not `hashed` may be dead.
    Compute {
        operation: u8,
        registers: [usize; 4],
        constant: f64,
        hashed: bool,
    },
    Loop {
        kind: u8,
        fewer: u32,
        body: Vec<Step>,
    },
    Rare {
        mask: usize,
        body: Vec<Step>,
    },
}

static PROGRAM: RwLock<Vec<Step>> = RwLock::new(Vec::new());

type Bank<V> = [V; REGISTERS];
type State<T, B> = (Bank<Real<T, B>>, Bank<U32<B>>, Bank<I64<B>>, Bank<Mask<B>>);

fn generate(rng: &mut Rng, len: usize, depth: u32) -> Vec<Step> {
    let step = |_| match rng.u8(..16) {
        0 if depth > 0 => {
            Step::Loop { kind: rng.u8(..4), fewer: rng.u32(..3), body: generate(rng, 6, depth - 1) }
        }
        1 if depth > 0 => {
            Step::Rare { mask: rng.usize(..REGISTERS), body: generate(rng, 6, depth - 1) }
        }
        _ => Step::Compute {
            operation: rng.u8(..OPERATIONS),
            registers: std::array::from_fn(|_| rng.usize(..REGISTERS)),
            constant: rng.choice([0.0, -0.0, 1.0, -1.0, 0.1, 3.0, 1e-30, 1e20, f64::NAN]).unwrap(),
            hashed: rng.u8(..4) > 0,
        },
    };
    (0..len).map(step).collect()
}

/// Runs `steps`, folding results into a hash so that they are not lost or optimised away.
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
            Step::Loop { kind, fewer, ref body } => {
                let (mut carried, steps) = ((state, hash), count.max(fewer) - fewer);
                let step = |carried: &mut _, counter: Uniform<B>, table| {
                    *carried = run::<T, B>(body, *carried, table, counter + 1);
                };
                let window = |k: Uniform<B>| table.slice(k * 19, (fewer * 4).into());
                match kind {
                    0 => steps.repeat::<1, _>(&mut carried, |c, k| step(c, k, table)),
                    1 => steps.repeat::<2, _>(&mut carried, |c, k| step(c, k, table)),
                    2 => {
                        Uniform::from(fewer).repeat::<1, _>(&mut carried, |c, k| step(c, k, table))
                    }
                    _ => steps.repeat_staged::<1, _, _>(&mut carried, window, step),
                }
                carried
            }
            Step::Rare { mask, ref body } => {
                let carried = (state, hash);
                state.3[mask].rare(carried, || run::<T, B>(body, carried, table, count))
            }
            Step::Compute { operation, registers, constant, hashed: false } => {
                (compute(operation, registers, constant, state, table, count), hash)
            }
            Step::Compute { operation, registers, constant, hashed: true } => {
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
        // Constant and uniform values, and operations that they make needless.
        43 => x[d] = constant.into(),
        44 => x[d] = count.to_real(),
        45 => n[d] = [0, 1, 33, u32::MAX][a].into(),
        46 => n[d] = (count / a as u32 + table.len() / (1 << b)).into(),
        47 => w[d] = [0, 1, -1, i64::MIN][a].into(),
        48 => m[d] = (a < 2).into(),
        49 => m[d] = U32::from(count).lt(a as u32),
        50 => n[d] = (n[a] + n[b]) & n[c],
        51 => w[d] = (w[a] | w[b]) >> (21 * c as u32),
        52 => x[d] = table.at(count - 1)[0] + table.slice(count, 3.into()).get(n[a] & 3)[1],
        53 => w[d] = (w[a].cast::<u64>() / w[b].cast::<u64>()).cast(),
        // Its loop ends at a different step in each lane.
        54 => x[d] = Rough::cpown(Complex::new(x[a], x[b]), (n[c] & 15).cast::<i32>()).re,
        55 => n[d] = n[a].mul_hi(n[b]).rotate_left(n[c]),
        56 => w[d] = w[a].rem_floor(w[b]),
        57 => w[d] = x[a].to_i64(),
        58 => x[d] = w[a].to_real(),
        _ => m[d] = m[a].select(m[b], m[c]),
    }
    (x, n, w, m)
}

/// Wide enough for a GPU to exchange it before it is stored.
type Repeated<V> = [Bank<V>; 4];

#[kernel]
fn follow<T: Float, B: Backend>(
    x: Bank<Real<T, B>>,
    w: Bank<I64<B>>,
    table: Table<[Real<T, B>; 2]>,
    count: Uniform<B>,
) -> (Repeated<Real<T, B>>, U64<B>) {
    let state = (x, w.map(|w| (w >> 9).cast()), w, w.map(|w| (w & 1).eq(0)));
    let start = (w[0] ^ (w[1] << 1) ^ (w[2] << 2) ^ (w[3] << 3)).cast();
    let ((x, ..), hash) = run(&PROGRAM.read().unwrap(), (state, start), table, count);
    ([x; 4], hash)
}

const PASSING: [Passing; 6] = [ReadOnly, ReadOnly, ReadOnly, ByValue, Writable, Writable];

type Results<T> = (Vec<Repeated<T>>, Vec<u64>);

/// The arguments of one launch, and its right results.
struct Case<T> {
    x: Vec<Bank<T>>,
    w: Vec<Bank<i64>>,
    table: Vec<[T; 2]>,
    count: u32,
    expected: Results<T>,
}

impl<T: Number> Case<T> {
    fn new(rng: &mut Rng, len: usize) -> Self {
        let (x, w) = (random_records(rng, len), random_records(rng, len));
        let (table, count) = (random_records(rng, 50), rng.u32(..5));
        let expected: Results<T> =
            (0..len).map(|k| follow::<T>::call(x[k], w[k], &table, count)).collect();
        let hashes: HashSet<_> = expected.1.iter().collect();
        assert_eq!(hashes.len(), len, "hashes tell inputs apart");
        Self { x, w, table, count, expected }
    }

    fn check(&self, found: Results<T>, context: impl std::fmt::Debug) {
        assert_same(&found.0, &self.expected.0, &context);
        assert_same(&found.1, &self.expected.1, &context);
    }

    fn launch(&self, device: &Device) -> Results<T> {
        follow::<T>::launch(device, &self.x, &self.w, &self.table, self.count).collect().unwrap()
    }

    /// The results of what a GPU without shared memory would compile.
    #[allow(unsafe_code)]
    fn interpret_lowered(&self) -> Results<T> {
        let (len, program) = (self.x.len(), lowered::<follow<T>>(&PASSING, 1));
        let mut found: Results<T> = (bytemuck::zeroed_vec(len), vec![0; len]);
        let (x, w, table) = (self.x.as_ptr(), self.w.as_ptr(), self.table.as_ptr());
        let (reals, hashes) = (found.0.as_mut_ptr(), found.1.as_mut_ptr());
        let addresses = [x as u64, w as u64, table as u64, 0, reals as u64, hashes as u64];
        let counts = [0, 0, self.table.len() as u64, self.count.into()];
        let argument = |&Parameter { slot, part, .. }| match part {
            Part::Address => addresses[slot],
            _ => counts[slot],
        };
        let arguments: Vec<_> = program.parameters().iter().map(argument).collect();
        // SAFETY: these are the kernel's arguments, and its streams have `len` records.
        unsafe { Interpreter::new(&program).run(&arguments, len, 0..len) };
        found
    }
}

fn check<T: Number>(first_seed: u64) {
    static ONE_PROGRAM_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_PROGRAM_AT_A_TIME.lock();
    // A device that has not cached the previous program.
    let fresh = |name: &str| Device::request().name(name).threads(1).open().unwrap();
    for seed in first_seed..first_seed + PROGRAMS {
        let rng = &mut Rng::with_seed(seed);
        let (steps, gpu_lengths) = match (seed - first_seed) / FOR_GPUS {
            0 => (generate(rng, 70, 2), &LENGTHS[..]),
            // Rows of whole blocks stage this loop's windows, and exchange the results.
            1 => {
                (vec![Step::Loop { kind: 3, fewer: 1, body: generate(rng, 10, 1) }], &[512; 3][..])
            }
            group => (generate(rng, 4 + group as usize % 16, 2), &[][..]),
        };
        *PROGRAM.write().unwrap() = steps;
        let len = rng.choice(&LENGTHS[..LENGTHS.len() - 1]).unwrap();
        let case = Case::<T>::new(rng, *len);
        case.check(case.launch(&fresh("cpu:scalar")), ("interpreted", seed));
        case.check(case.interpret_lowered(), ("lowered", seed));
        for device in devices_for::<T>().filter(|device| is_compiled(device)) {
            case.check(case.launch(device), (device, seed));
        }
        let Some(&columns) = gpu_lengths.last() else { continue };
        assemble(&print::ptx::print(&lowered::<follow<T>>(&PASSING, columns)).text);
        let cases: Vec<_> = gpu_lengths.iter().map(|&len| Case::<T>::new(rng, len)).collect();
        for device in devices_for::<T>().map(|device| fresh(device.name())) {
            cases.iter().for_each(|case| case.check(case.launch(&device), (&device, seed)));
        }
    }
}

#[test]
fn singles_and_integers() {
    check::<f32>(0);
}

#[test]
fn doubles_and_integers() {
    check::<f64>(1 << 32);
}
