//! `samebits verify`. The catalog's own tests verify every device.

use crate::machine::skipped;
use crate::support::{Folder, pocl, succeeds};
use samebits_catalog::{Function, Precision, Tier};

#[test]
fn the_default_device_is_verified() {
    let folder = Folder::new();
    let report = succeeds(folder.command("verify").env("SAMEBITS_DEVICE", "cpu"));
    let count = Function::all().count();
    let correct = |p| Function::all().filter(|f| f.has_body(Tier::Correct, p)).count();
    let checks = 6 * count + correct(Precision::Single) + correct(Precision::Double);
    let counts = format!("gives the reference bits: {count} functions, {checks} checks");
    assert!(report.starts_with("cpu:") && report.contains(&counts), "{report}");
}

#[test]
fn an_unknown_function_or_a_missing_device_is_refused() {
    let folder = Folder::new();
    folder.refuses(&mut folder.command("verify sine"), 2, "`sine` is not a function");
    folder.refuses(&mut folder.command("verify --device cuda:99"), 1, "cuda:99 is not available");
}

#[test]
fn the_first_wrong_result_is_named() {
    let Some(pocl) = pocl() else { return skipped("a device that differs: PoCL is not installed") };
    let folder = Folder::new();
    let mut verify = folder.command(&format!("verify abs floor --device {}", pocl.name()));
    // A fault that the self-test on opening does not look for.
    verify.env("POCL_EXTRA_BUILD_FLAGS", "-D_cl_floor=_cl_trunc").env("POCL_KERNEL_CACHE", "0");
    let difference = "differs from the reference bits, first in floor, precise, f32
  input     -1e-45 (0x80000001)
  found     -0.0 (0x80000000)
  expected  -1.0 (0xbf800000)
checks that differ: 6";
    folder.refuses(&mut verify, 1, difference);
}
