//! What this machine offers the tests. The other crates' tests use it too.

use samebits::Device;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Writes past the test harness, which would capture `eprintln!`.
pub fn skipped(what: &str) {
    std::io::stderr().write_all(format!("skipped: {what}\n").as_bytes()).unwrap();
}

/// Every usable device.
pub fn devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        let mut usable = Vec::new();
        for info in samebits::devices() {
            if !info.usable {
                skipped(&format!("{}: {}", info.name, info.detail));
                continue;
            }
            if !info.has_f64 {
                skipped(&format!("f64 on {}", info.name));
            }
            usable.push(Device::open(&info.name).unwrap());
        }
        usable
    });
    &DEVICES
}

/// A folder of the outside data that `SAMEBITS_TEST_DATA` points to.
#[allow(dead_code, reason = "not every crate's tests have outside data")]
pub fn test_data(folder: &str) -> Option<PathBuf> {
    let data = std::env::var_os("SAMEBITS_TEST_DATA").map(|data| PathBuf::from(data).join(folder));
    if data.is_none() {
        skipped(&format!("a test of the data in `{folder}`: SAMEBITS_TEST_DATA is not set"));
    }
    data
}

#[test]
fn required_devices_are_present() {
    let required = std::env::var("SAMEBITS_TEST_REQUIRE").unwrap_or_default();
    let names = required.split(',').map(str::trim).filter(|name| !name.is_empty());
    for name in names.chain(["cpu:scalar", "cpu"]) {
        let required = Device::open(name).unwrap_or_else(|error| panic!("{error}"));
        assert!(devices().iter().any(|device| device.name() == required.name()), "{name}");
    }
}
