//! Listing devices, choosing one, and refusing one that is missing or computes wrongly.

use crate::machine::{devices, skipped};
use crate::support::{Folder, pocl, succeeds};
use serde_json::Value;

const FORM: &str = "sar form scene.npz -o out.npy";

#[test]
fn the_table_and_the_json_list_the_same_devices() {
    let folder = Folder::new();
    let table = folder.run("devices");
    let list: Vec<Value> = serde_json::from_str(&folder.run("devices --json")).unwrap();
    assert_eq!(table.lines().count(), list.len());
    for (line, device) in table.lines().zip(&list) {
        let [name, detail] = ["name", "detail"].map(|key| device[key].as_str().unwrap());
        assert!(line.starts_with(name) && !detail.is_empty() && line.ends_with(detail), "{line}");
        assert_eq!(line.contains(" unusable "), device["usable"] == false, "{line}");
    }
    assert_eq!(list.iter().filter(|device| device["usable"] == true).count(), devices().len());
}

#[test]
fn the_option_overrides_the_variable() {
    let folder = Folder::with_scene();
    let with = |name, options| {
        let mut command = folder.command(&format!("{FORM} {options}"));
        command.env("SAMEBITS_DEVICE", name);
        command
    };
    assert!(succeeds(&mut with("cpu:scalar", "--threads 3")).contains("on cpu:scalar (3 threads)"));
    assert!(succeeds(&mut with("cuda:99", "--device cpu:scalar")).contains("on cpu:scalar"));
    folder.refuses(&mut with("cuda:99", ""), 1, "device cuda:99 is not available");
    folder.refuses(&mut with("abacus", ""), 2, "`abacus` is not a device");
}

#[test]
fn every_device_writes_the_same_files() {
    let folder = Folder::with_scene();
    folder.run(&format!("{FORM} -o out.png --threads 1"));
    let expected = folder.contents();
    for name in devices().iter().filter(|device| device.has_f64()).map(|device| device.name()) {
        let summary = folder.run(&format!("{FORM} -o out.png --device {name}"));
        assert!(summary.contains(&format!("on {name} ")), "{summary}");
        assert!(folder.contents() == expected, "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_opencl_driver_is_needed() {
    let (folder, vendors) = (Folder::with_scene(), Folder::new());
    let without = |arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("OCL_ICD_VENDORS", vendors.path("")).env_remove("OCL_ICD_FILENAMES");
        command
    };
    let list: Vec<Value> = serde_json::from_str(&succeeds(&mut without("devices --json"))).unwrap();
    let device = list.iter().find(|device| device["name"] == "opencl:0").unwrap();
    assert_eq!(device["usable"], false);
    assert!(succeeds(&mut without(FORM)).starts_with("out.npy: "));
    let reason = device["detail"].as_str().unwrap();
    folder.refuses(&mut without(&format!("{FORM} --device opencl")), 1, reason);
}

#[test]
fn a_driver_that_miscomputes_is_refused() {
    let Some(pocl) = pocl() else {
        return skipped("the self-test's refusals: PoCL is not installed");
    };
    let folder = Folder::with_scene();
    folder.write("out.npy", "earlier");
    let refuses = |flag| {
        let mut form = folder.command(&format!("{FORM} --device {}", pocl.name()));
        form.env("POCL_EXTRA_BUILD_FLAGS", flag).env("POCL_KERNEL_CACHE", "0");
        folder.refuses(&mut form, 1, "failed the self-test");
    };
    refuses("-cl-denorms-are-zero");
    refuses("-cl-fast-relaxed-math");
}
