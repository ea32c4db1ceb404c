//! A line's bits depend on nothing but the line.

use crate::machine::{devices, skipped};
use crate::support::{KINDS, Number, along, both_ways, bytes, cpu, input, noise, run, widths};
use samebits::Device;
use samebits::fft::Kind::{self, Fft, Ifft, Irfft, Rfft};
use samebits::fft::Planner;
use std::process::Command;

/// A transform along the middle of three axes, and its length.
pub type Case = (Kind, [usize; 3], usize);

/// Each case takes programs of its own, which a CPU's OpenCL is slow to compile.
const FEW: &[Case] = &[
    (Irfft, [5, 9, 3], 22),
    (Fft, [37, 120, 1], 120),
    (Rfft, [70, 40, 1], 40),
    (Rfft, [2, 19, 33], 13),
    (Ifft, [5, 1 << 15, 1], 1 << 15),
];

/// Each radix as a first and as a later pass; Bluestein's method; and lines that fill a block, or more.
pub fn many() -> Vec<Case> {
    let mut cases = FEW.to_vec();
    for len in [1, 2, 3, 6, 11, 16, 25, 49, 64, 81, 86, 420, 509, 512, 1152, 4096, 9288, 44_100] {
        let lines = (20_000 / len).clamp(5, 300);
        for (number, kind) in KINDS.into_iter().enumerate() {
            let given = if kind == Irfft { len / 2 + 1 } else { len };
            cases.push((kind, [lines, given, 1], len));
            cases.push(match (len + number) % 3 {
                0 => (kind, [2, given + 1, 3], len),
                1 => (kind, [1, given * 2 / 3 + 1, lines.max(17)], len),
                _ => (kind, [2, given, lines.max(17)], len),
            });
        }
    }
    cases.extend(KINDS.map(|kind| (kind, [3, 37, 1], 100)));
    cases.extend(KINDS.map(|kind| (kind, [1, 20_011, 1], 40_022)));
    cases.extend([(Rfft, [1, 1 << 18, 1], 1 << 18), (Irfft, [1, 9000, 2], 30_011)]);
    cases
}

/// Where each line's reals are in an array of this shape.
fn lines([outer, len, inner]: [usize; 3], width: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..outer * inner).map(move |line| {
        let first = |n| ((line / inner * len + n) * inner + line % inner) * width;
        (0..len).flat_map(|n| first(n)..first(n) + width).collect()
    })
}

/// Compares each case with its lines taken one by one, cut or padded beforehand, on a CPU.
pub fn on<T: Number>(devices: &[Device], cases: &[Case]) {
    let planners: Vec<_> = devices.iter().map(Planner::new).collect();
    let (tiny, huge) = if size_of::<T>() == 4 { (1e-40, 6e38) } else { (1e-310, f64::MAX) };
    let reference = Planner::new(&cpu());
    for &(kind, shape, len) in cases {
        let (mut x, [from, to]) = (input::<T>(kind, &shape), widths(kind));
        // After one of noise come lines of subnormal numbers, that overflow, and that hold a NaN or zeros.
        for (line, scale) in lines(shape, from).skip(1).zip([tiny, huge, -f64::NAN, 0.0]) {
            let count = if scale.is_nan() { 1 } else { line.len() };
            line[..count].iter().for_each(|&k| x[k] = T::of(x[k].into() * scale));
        }
        let axes = [(1, Some(len))];
        let results = along(&shape, &axes).result_shape(kind).unwrap().try_into().unwrap();
        let mut expected = vec![T::of(0.0); lines(results, to).map(|line| line.len()).sum()];
        for (line, places) in lines(shape, from).zip(lines(results, to)) {
            let needed = if kind == Irfft { len / 2 + 1 } else { len };
            let mut line: Vec<_> = line.into_iter().map(|k| x[k]).collect();
            line.resize(needed * from, T::of(0.0));
            let alone = run(&reference, kind, &line, along(&[needed], &[(0, Some(len))]));
            places.into_iter().zip(alone).for_each(|(k, value)| expected[k] = value);
        }
        for planner in &planners {
            let found = run(planner, kind, &x, along(&shape, &axes));
            assert!(bytes(&found) == bytes(&expected), "{kind:?} {len} of {shape:?}: {planner:?}");
        }
    }
}

fn is_quick(device: &Device) -> bool {
    match device.name() {
        "cpu:scalar" | "cpu:sse2" => false,
        _ => device.is_cpu() || device.has_own_memory(),
    }
}

fn on_every_device<T: Number>(few: &[Case]) {
    let able = devices().iter().filter(|device| device.has_f64() || size_of::<T>() == 4);
    let (quick, slow): (Vec<_>, Vec<_>) = able.cloned().partition(is_quick);
    on::<T>(&quick, &many());
    on::<T>(&slow, few);
}

#[test]
fn every_device_and_layout_gives_the_same_bits_in_f32() {
    on_every_device::<f32>(FEW);
}

#[test]
fn every_device_and_layout_gives_the_same_bits_in_f64() {
    on_every_device::<f64>(&FEW[..1]);
}

/// A GPU takes a batch in parts if the arrays between its launches would be large.
#[test]
fn a_large_batch_has_the_same_bits() {
    let Some(gpu) = devices().iter().find(|device| device.has_own_memory()) else {
        return skipped("a large batch of FFTs: there is no GPU");
    };
    for (kind, shape) in [(Rfft, [37, 1 << 20]), (Ifft, [301, 30_011])] {
        let (x, transform) = (input::<f32>(kind, &shape), along(&shape, &[(1, None)]));
        let [found, expected] = [gpu, &cpu()].map(|on| run(&Planner::new(on), kind, &x, transform));
        assert!(bytes(&found) == bytes(&expected), "{kind:?} of {shape:?} on {gpu}");
    }
}

/// Later axes are transformed in place: here in one stage, in several, and by Bluestein's method.
#[test]
fn several_axes_have_the_bits_of_one_after_another() {
    let reference = Planner::new(&cpu());
    let shapes = [[6, 11, 20], [32, 16, 48], [4096, 3, 17], [3, 2503, 18], [1 << 18, 1, 2]];
    let orders = [(Fft, [2, 0, 1]), (Rfft, [2, 0, 1]), (Irfft, [1, 0, 2])];
    for (shape, (kind, order)) in
        shapes.into_iter().flat_map(|shape| orders.map(|order| (shape, order)))
    {
        let (x, axes) = (input::<f32>(kind, &shape), [(1, None), (0, None), (2, None)]);
        let (mut expected, mut between) = (x.clone(), shape.to_vec());
        for axis in order {
            let others = if kind == Irfft { Ifft } else { Fft };
            let (kind, axes) = (if axis == 2 { kind } else { others }, [(axis, None)]);
            expected = run(&reference, kind, &expected, along(&between, &axes));
            between = along(&between, &axes).result_shape(kind).unwrap();
        }
        for device in devices().iter().filter(|device| is_quick(device)) {
            let found = run(&Planner::new(device), kind, &x, along(&shape, &axes));
            assert!(bytes(&found) == bytes(&expected), "{kind:?} of {shape:?} on {device}");
        }
    }
}

/// Threads share the lines of the first cases, and each line of the others.
#[test]
fn threads_change_no_bit() {
    let threads =
        [1, 3].map(|threads| Device::request().name("cpu").threads(threads).open().unwrap());
    for (shape, len) in
        [([900, 64, 1], 64), ([2, 86, 300], 86), ([1, 50_000, 1], 65_536), ([1, 2500, 17], 5001)]
    {
        on::<f32>(&threads, &KINDS.map(|kind| (kind, shape, len)));
    }
}

#[test]
fn infinities_and_nan_spoil_all_of_their_line() {
    let planner = Planner::new(&cpu());
    for (kind, len) in
        KINDS.into_iter().flat_map(|kind| [1, 16, 43, 86, 105].map(|len| (kind, len)))
    {
        for bad in [f32::NAN, f32::INFINITY] {
            let mut x = input::<f32>(kind, &[len]);
            x[0] = bad;
            let found = run(&planner, kind, &x, along(&[len], &[(0, Some(len))]));
            let is_spoiled = |element: &[f32]| !element.iter().all(|part| part.is_finite());
            assert!(found.chunks(widths(kind)[1]).all(is_spoiled), "{kind:?} {len}");
        }
    }
}

#[test]
fn a_plan_of_rows_has_the_planners_bits_for_any_batch() {
    let (rows, planner) = (noise::<f32>(37 * 120), Planner::new(&cpu()));
    let expected =
        run::<f32>(&planner, Fft, bytemuck::cast_slice(&rows), along(&[37, 120], &[(1, None)]));
    for device in devices() {
        let (fft, mut out) = (samebits::fft::Fft::new(device, 120).unwrap(), device.buffer());
        for count in [2, 37, 0, 3] {
            let (rows, expected) = (&rows[..count * 120], bytes(&expected[..count * 240]));
            fft.forward(&device.upload(rows).unwrap(), &mut out).unwrap();
            assert!(bytes(&out.to_vec().unwrap()) == expected, "{count} on {device}");
            assert!(bytes(&fft.forward_slice(rows).unwrap()) == expected, "{count} on {device}");
        }
    }
}

/// Radar images depend on these bits, and processors of another architecture must give them too.
#[test]
fn complex_transforms_keep_their_bits() {
    fn hash<T: Number>() -> u64 {
        let lens = (1..=64).chain([420, 509, 729, 1152, 4096, 9288, 44_100]);
        let results = lens.flat_map(|len| both_ways(&cpu(), len, &noise::<T>(2 * len)).concat());
        let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        bytes(&results.collect::<Vec<_>>()).iter().fold(0xcbf2_9ce4_8422_2325, step)
    }
    assert_eq!([hash::<f32>(), hash::<f64>()], [0x2885_a866_af31_267d, 0x99fe_09f4_c2e8_9b73]);
}

/// The test runs itself again, with the variable that makes a GPU write out its kernels.
#[test]
fn the_programs_assemble() {
    let Some(gpu) = devices().iter().find(|device| !device.is_cpu() && device.has_f64()) else {
        return skipped("the FFT's PTX: there is no CUDA or OpenCL device to print it");
    };
    if std::env::var_os("SAMEBITS_DUMP").is_some() {
        on::<f32>(std::slice::from_ref(gpu), FEW);
        return on::<f64>(std::slice::from_ref(gpu), &FEW[..1]);
    }
    let Some(ptxas) = std::env::var_os("SAMEBITS_PTXAS") else {
        return skipped("SAMEBITS_PTXAS is not set");
    };
    let run = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}: {output:?}");
    };
    let folder = format!("{}/fft-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::create_dir_all(&folder).unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    run(again.arg("the_programs_assemble").env("SAMEBITS_DUMP", &folder));
    let files = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|file| file.extension().unwrap() == "ptx").collect();
    assert!(files.len() >= FEW.len(), "each case has a program: {files:?}");
    for file in files {
        let options = ["-arch=sm_90", "--warning-as-error", "-o", "/dev/null"];
        run(Command::new(&ptxas).args(options).arg(file));
    }
    std::fs::remove_dir_all(folder).unwrap();
}
