//! Faults in PoCL's cache of compiled kernels. It reads its folder's name once, so each case is a
//! process of its own.

use crate::support::{devices, skipped};
use samebits::Device;
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Opening a device compiles and checks its self-test.
#[test]
#[ignore = "the test below runs it"]
fn open() {
    match Device::open("opencl") {
        Ok(_) => eprint!("opened"),
        Err(error) => eprint!("{error}"),
    }
}

/// Runs `open` with the drivers that `folder` lists, and a cache in it.
fn start(folder: &Path, cache: &str) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["cache::open", "--exact", "--ignored", "--nocapture"]);
    // Some loaders need the slash at its end.
    command.env("OCL_ICD_VENDORS", folder.join("")).env_remove("OCL_ICD_FILENAMES");
    command.env("POCL_CACHE_DIR", folder.join(cache)).env("POCL_KERNEL_CACHE", "1");
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn said(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn processes_share_it_and_errors_name_it() {
    let has_opencl = devices().iter().any(|device| device.name().starts_with("opencl"));
    let Some(pocl) = fs::read("/etc/OpenCL/vendors/pocl.icd").ok().filter(|_| has_opencl) else {
        return skipped("faults in PoCL's cache: it is not installed");
    };
    let folder = &Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::process::id().to_string());
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("pocl.icd"), pocl).unwrap();
    for said in [start(folder, "cache"), start(folder, "cache")].map(said) {
        assert_eq!(said, "opened");
    }
    // Not even root can write in a file, or make a folder there.
    for unwritable in ["pocl.icd", "pocl.icd/cache"] {
        let said = said(start(folder, unwritable));
        assert!(said.starts_with("device opencl:0 is not available: "), "{said}");
        assert!(said.contains("POCL_CACHE_DIR") && !said.contains('\n'), "{said}");
    }
    fs::remove_dir_all(folder).unwrap();
}
