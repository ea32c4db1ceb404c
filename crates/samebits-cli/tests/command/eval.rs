//! `samebits eval` on numbers and on arrays.

use crate::machine::devices;
use crate::support::Folder;
use num_complex::{Complex32, Complex64};
use samebits::{Precise, Rough, math};
use samebits_catalog::Function;

#[test]
fn numbers_give_their_value_and_bits() {
    let folder = Folder::new();
    for (arguments, printed) in [
        ("pow 2 -2", "0.25 0x3fd0000000000000"),
        ("--precision F32 POW -2 3 --tier Precise", "-8.0 0xc1000000"),
        ("pow -inf +Infinity", "inf 0x7ff0000000000000"),
        ("sqrt -0", "-0.0 0x8000000000000000"),
        ("sqrt -1", "nan 0x7ff8000000000000"),
        ("fmin -nan -.5e-1", "-0.05 0xbfa999999999999a"),
        ("pown -2 -1", "-0.5 0xbfe0000000000000"),
        ("clamp -7 -2 3", "-2.0 0xc000000000000000"),
        ("sincos 0 --precision f32", "0.0 0x00000000\n1.0 0x3f800000"),
        ("signbit -0", "true"),
        ("isnan 1", "false"),
        ("sqrt -1-0j --precision f32", "0.0-1.0j 0x00000000 0xbf800000"),
        ("frexp 12 --precision f32", "0.75 0x3f400000\n4 0x00000004"),
        ("pow -4+0j 0.5 --precision f32", "0.0+2.0j 0x00000000 0x40000000"),
        ("csqrt -4 --precision f32", "0.0+2.0j 0x00000000 0x40000000"),
        ("add 1 2 --precision f32", "3.0 0x40400000"),
        ("cadd 1 2 --precision f32", "3.0+0.0j 0x40400000 0x00000000"),
        ("mul inf 2 --precision f32", "inf 0x7f800000"),
        ("div 1 0 --precision f32", "inf 0x7f800000"),
        ("Mul (1+2J) -i --precision f32", "2.0-1.0j 0x40000000 0xbf800000"),
        ("conj 1e+1-2e-0i --precision f32", "10.0+2.0j 0x41200000 0x40000000"),
        ("conj -infj --precision f32", "0.0+infj 0x00000000 0x7f800000"),
        ("abs 0x3p+0+0x4p+0j", "5.0 0x4014000000000000"),
    ] {
        assert_eq!(folder.run(&format!("eval {arguments}")), format!("{printed}\n"), "{arguments}");
    }
}

#[test]
fn a_file_may_be_named_like_a_negative_number() {
    let folder = Folder::new();
    folder.run("eval abs -2 --output=-2.npy");
    folder.run("eval abs -o copy.npy -- -2.npy");
    assert_eq!(folder.read("copy.npy"), folder.read("-2.npy"));
}

#[test]
fn a_number_is_rounded_once() {
    let folder = Folder::new();
    for (number, bits) in [
        // Just above a tie, which rounding to f64 first would turn into one.
        ("1.00000005960464477539063 --precision f32", "0x3f800001"),
        ("0x1.00000100000000001p0 --precision f32", "0x3f800001"),
        ("0x1.000001p0 --precision f32", "0x3f800000"),
        ("-0X1.3A49646A9CC3CP+46", "0x42d3a49646a9cc3c"),
        ("0x1p-1074", "0x0000000000000001"),
        ("0x.8p-1074", "0x0000000000000000"),
        ("0x1p-2000000000", "0x0000000000000000"),
        ("0x1p2000000000", "0x7ff0000000000000"),
        ("0x10", "0x4030000000000000"),
    ] {
        let printed = folder.run(&format!("eval abs {number}"));
        assert!(printed.ends_with(&format!(" {bits}\n")), "{number}: {printed}");
    }
}

#[test]
fn the_list_has_every_function() {
    let list = Folder::new().run("eval --list");
    let names = list.lines().map(|line| line.split_once('(').unwrap().0);
    assert!(names.eq(Function::all().map(|function| function.name)), "{list}");
}

#[test]
fn every_device_gives_the_bits_of_the_chosen_tier() {
    let folder = Folder::new();
    let x = [0.3, -0.0, 1e-40, 80.0, -100.0, f32::NAN, f32::INFINITY];
    folder.write_vector("x.npy", "<f4", &x);
    let precise = x.map(math::exp::<f32, Precise>::call).map(f32::to_bits);
    let rough = x.map(math::exp::<f32, Rough>::call).map(f32::to_bits);
    assert_ne!(precise, rough);
    for name in devices().iter().filter(|device| device.has_f64()).map(|device| device.name()) {
        for (option, expected) in [("", precise), ("--tier rough", rough)] {
            let summary = folder.run(&format!("eval exp x.npy -o y.npy --device {name} {option}"));
            assert!(summary.starts_with("y.npy: float32 of shape (7,), "), "{summary}");
            assert!(summary.contains(&format!("on {name} ")), "{summary}");
            let (_, y) = folder.read_npy::<f32>("y.npy");
            assert!(y.into_iter().map(f32::to_bits).eq(expected), "{name} {option}");
        }
    }
}

#[test]
fn a_small_job_stays_on_the_cpu() {
    assert!(Folder::new().run("eval exp 1 -o y.npy").contains(" on cpu:"));
}

#[test]
fn byte_order_and_memory_order_change_nothing() {
    let folder = Folder::new();
    let value = |i: u8, j: u8, k: u8| f64::from(12 * i + 4 * j + k);
    let plain = (0..24).flat_map(|n| value(n / 12, n / 4 % 3, n % 4).to_le_bytes());
    let foreign = (0..24).flat_map(|n| value(n % 2, n / 2 % 3, n / 6).to_be_bytes());
    folder.write_npy("plain.npy", "<f8", false, "(2, 3, 4)", &plain.collect::<Vec<_>>());
    folder.write_npy("foreign.npy", ">f8", true, "(2, 3, 4)", &foreign.collect::<Vec<_>>());
    let squares: Vec<_> = (0..24).map(|n| f64::from(n * n)).collect();
    for name in ["plain", "foreign"] {
        folder.run(&format!("eval square {name}.npy -o y.npy"));
        assert_eq!(folder.read_npy("y.npy"), (vec![2, 3, 4], squares.clone()), "{name}");
    }
}

#[test]
fn special_values_pass_through_files_exactly() {
    let folder = Folder::new();
    let z = [Complex32::new(-0.0, -1e-45), Complex32::new(f32::NAN, f32::INFINITY)];
    folder.write_vector("z.npy", "<c8", &z);
    folder.run("eval conj z.npy -o w.npy");
    let bits: Vec<u32> = bytemuck::pod_collect_to_vec(&folder.read_npy::<Complex32>("w.npy").1);
    assert_eq!(bits, [0x8000_0000, 1, 0x7fc0_0000, 0xff80_0000]);
}

#[test]
fn types_are_promoted() {
    let folder = Folder::new();
    folder.write_vector("half.npy", "<f2", &[0x4000u16, 0xc200]);
    folder.write_vector("single.npy", "<f4", &[2f32, -3.0]);
    folder.write_vector("double.npy", "<f8", &[0.1, 7.0]);
    folder.write_vector("whole.npy", "<i8", &[3i64, 2]);
    folder.write_vector("complex.npy", "<c8", &[Complex32::I, Complex32::ONE]);
    let singles = |arguments| {
        folder.run(&format!("eval {arguments} -o y.npy"));
        folder.read_npy::<f32>("y.npy").1
    };
    assert_eq!(singles("square half.npy"), [4.0, 9.0]);
    assert_eq!(singles("fmax 0.1 single.npy"), [2.0, 0.1]);
    assert_eq!(singles("pown single.npy whole.npy"), [8.0, 9.0]);
    assert_eq!(singles("abs double.npy --precision f32"), [0.1, 7.0]);
    assert_eq!(singles("abs complex.npy"), [1.0, 1.0]);

    folder.run("eval fmin single.npy double.npy -o y.npy");
    assert_eq!(folder.read_npy::<f64>("y.npy").1, [0.1, -3.0]);
    folder.run("eval square whole.npy -o y.npy");
    assert_eq!(folder.read_npy::<f64>("y.npy").1, [9.0, 4.0]);
    folder.run("eval add complex.npy double.npy -o y.npy");
    let sums = [Complex64::new(0.1, 1.0), Complex64::new(8.0, 0.0)];
    assert_eq!(folder.read_npy::<Complex64>("y.npy").1, sums);
}

#[test]
fn results_of_every_form() {
    let folder = Folder::new();
    folder.write_vector("x.npy", "<f8", &[0.0, -0.0]);
    folder.run("eval sincos x.npy -o sin.npy -o cos.npy");
    assert_eq!(
        ["sin.npy", "cos.npy"].map(|name| folder.read_npy::<f64>(name).1),
        [[0.0; 2], [1.0; 2]]
    );
    folder.run("eval signbit x.npy -o y.npy");
    assert_eq!(folder.read_npy("y.npy"), (vec![2], vec![false, true]));

    folder.run("eval square 3 -o nine.npy");
    assert_eq!(folder.read_npy("nine.npy"), (vec![], vec![9.0]));
    folder.run("eval copysign nine.npy x.npy -o y.npy");
    assert_eq!(folder.read_npy("y.npy"), (vec![2], vec![9.0, -9.0]));

    folder.write_npy("empty.npy", "<f4", true, "(3, 0)", &[]);
    folder.run("eval pow empty.npy 2 -o y.npy");
    assert_eq!(folder.read_npy::<f32>("y.npy"), (vec![3, 0], vec![]));
}
