//! Every device, layout and thread count gives the bits of the documented order.

use crate::machine::devices;
use crate::support::{Kind, Operand, assert_same, by_definition, multiply};
use fastrand::Rng;
use samebits::Device;

const LAYOUTS: [[bool; 2]; 4] = [[false, false], [true, true], [false, true], [true, false]];

/// An OpenCL driver on a CPU takes up to a second to compile each program, and so gets only one layout
/// of one kind for each `case`.
fn check(case: usize, a: &Operand, b: &Operand) {
    let expected = by_definition(a, b);
    for device in a.kind.devices() {
        let is_slow =
            device.name().starts_with("cpu:s") || !device.is_cpu() && !device.has_own_memory();
        let turn = LAYOUTS[(case + case / 4) % 4];
        for layout in LAYOUTS {
            if !is_slow || layout == turn && a.kind == Kind::ALL[case % 4] {
                let what = (device, a.kind, &a.shape, &b.shape, layout);
                assert_same(&multiply(device, a, b, layout), &expected, what);
            }
        }
    }
}

/// Each case has a thread, so that a GPU's programs are compiled side by side.
fn check_random(shapes: &[[&[usize]; 2]]) {
    std::thread::scope(|scope| {
        for (case, shapes) in shapes.iter().enumerate() {
            scope.spawn(move || {
                let mut rng = Rng::with_seed(case as u64);
                for kind in Kind::ALL {
                    let [a, b] = shapes.map(|shape| Operand::random(kind, shape, &mut rng));
                    check(case, &a, &b);
                }
            });
        }
    });
}

#[test]
fn awkward_shapes() {
    check_random(&[
        [&[124, 260], &[260, 128]],
        [&[61, 515], &[515, 63]],
        [&[28, 4100], &[4100, 30]],
        [&[51, 7], &[7, 531]],
        [&[1, 257], &[257, 77]],
        [&[77, 256], &[256, 1]],
        [&[1100, 1], &[1, 19]],
        [&[1, 1], &[1, 1]],
        [&[5, 0], &[0, 7]],
        [&[0, 5], &[5, 7]],
    ]);
}

#[test]
fn long_sums() {
    check_random(&[
        [&[1, 1_100_001], &[1_100_001, 1]],
        [&[3, 4096], &[4096, 2]],
        [&[7, 28_700], &[28_700, 5]],
        [&[2, 2, 4097], &[4097, 3]],
    ]);
}

#[test]
fn batches_broadcast() {
    check_random(&[
        [&[3, 1, 2, 31, 40], &[4, 1, 40, 29]],
        [&[100, 3, 3], &[100, 3, 3]],
        [&[2, 5, 4, 300], &[2, 1, 300, 6]],
        [&[6, 9], &[2, 1, 3, 9, 1]],
        [&[0, 2, 2], &[1, 2, 2]],
    ]);
}

#[test]
fn special_values_and_cancellation() {
    let mut rng = Rng::with_seed(2);
    for (case, kind) in Kind::ALL.into_iter().enumerate() {
        let (tiny, huge) = if kind.is_single() { (1e-22, 1e38) } else { (1e-161, 1e308) };
        let [mut a, mut b] =
            [[28, 300], [300, 30]].map(|shape| Operand::random(kind, &shape, &mut rng));
        let (row, columns) = (300 * kind.width(), 30 * kind.width());
        for (number, special) in
            [f64::NAN, -f64::NAN, f64::INFINITY, -f64::INFINITY].iter().enumerate()
        {
            a.reals[number * row + 99 * number] = *special;
            b.reals[(299 - 90 * number) * columns + number] = *special;
        }
        // Rows of products that are subnormal, vanish or overflow.
        for (i, scale) in [(5, tiny), (6, -0.0), (7, huge / 4.0), (8, tiny * tiny)] {
            a.reals[i * row..][..row].iter_mut().for_each(|x| *x = kind.round(*x * scale));
        }
        b.reals.chunks_mut(columns).for_each(|terms| terms[10] = kind.round(terms[10] * tiny));
        // A column whose two halves cancel in a row.
        a.reals.copy_within(9 * row..9 * row + row / 2, 9 * row + row / 2);
        for place in (0..150).flat_map(|p| [20, 21].map(|j| p * columns + j)) {
            b.reals[place + 150 * columns] = -b.reals[place];
        }
        check(case, &a, &b);
    }
}

#[test]
fn a_row_has_the_same_bits_alone_as_in_a_batch() {
    let mut rng = Rng::with_seed(3);
    let [a, b] =
        [[2, 30, 4200], [2, 4200, 32]].map(|shape| Operand::random(Kind::F32, &shape, &mut rng));
    let row = Operand { shape: vec![1, 4200], reals: a.reals[59 * 4200..].into(), ..a };
    let last = Operand { shape: vec![4200, 32], reals: b.reals[4200 * 32..].into(), ..b };
    for device in devices() {
        let all = multiply(device, &a, &b, [false; 2]);
        assert_same(&multiply(device, &row, &last, [false; 2]), &all[59 * 32..], device);
    }
}

#[test]
fn threads_change_no_bit() {
    let mut rng = Rng::with_seed(4);
    let devices =
        [1, 2, 7].map(|threads| Device::request().name("cpu").threads(threads).open().unwrap());
    for (kind, [m, k, n]) in
        [(Kind::F32, [200, 300, 600]), (Kind::C64, [9, 45_000, 8]), (Kind::F64, [1, 300_000, 1])]
    {
        let [a, b] = [[m, k], [k, n]].map(|shape| Operand::random(kind, &shape, &mut rng));
        let expected = by_definition(&a, &b);
        for device in &devices {
            assert_same(
                &multiply(device, &a, &b, [false; 2]),
                &expected,
                (device.description(), kind),
            );
        }
    }
}

/// Only large products reach a real GPU's largest tiles, and its launches of some strips at a time.
#[test]
fn large_products_on_a_gpu_have_the_bits_of_the_cpu() {
    let (cpu, mut rng) = (Device::open("cpu").unwrap(), Rng::with_seed(5));
    let gpus: Vec<_> = devices().iter().filter(|device| device.has_own_memory()).collect();
    if gpus.is_empty() {
        return crate::machine::skipped("large matrix products: there is no discrete GPU");
    }
    let sizes = [[2044, 520, 2040], [2047, 259, 2045], [700, 1030, 701], [4000, 4100, 4300]];
    for (case, [m, k, n]) in sizes.into_iter().enumerate() {
        for (number, kind) in Kind::ALL.into_iter().enumerate().take(if case == 3 { 1 } else { 4 })
        {
            let [a, b] = [[m, k], [k, n]].map(|shape| Operand::random(kind, &shape, &mut rng));
            let expected = multiply(&cpu, &a, &b, [false; 2]);
            for gpu in gpus.iter().filter(|gpu| gpu.has_f64() || kind.is_single()) {
                let layout = LAYOUTS[(case + number) % 4];
                assert_same(
                    &multiply(gpu, &a, &b, layout),
                    &expected,
                    (gpu, kind, [m, k, n], layout),
                );
            }
        }
    }
}
