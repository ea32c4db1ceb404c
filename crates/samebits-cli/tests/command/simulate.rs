//! `sar simulate`, and what `sar info` makes of its files.

use crate::support::{Folder, outcome};
use serde_json::Value;

#[test]
fn info_finds_what_was_simulated() {
    let folder = Folder::new();
    let summary = folder.run(
        "sar simulate -o a.npz --pulses 33 --samples 100 --frequency 5e9 --bandwidth 1e8 \
         --range 2000 --elevation 30 --look -120 --aperture 6 --bistatic -10 --target -1,2 --target 0,0",
    );
    assert_eq!(summary, "a.npz: 33 pulses of 100 samples, 2 targets\n");
    let info: Value = serde_json::from_str(&folder.run("sar info a.npz --json")).unwrap();
    assert_eq!(info["bistatic"], true);
    for (pointer, expected) in [
        ("/pulses", 33.0),
        ("/samples", 100.0),
        ("/sign", -1.0),
        ("/band_hz/0", 4950.5e6),
        ("/band_hz/1", 5049.5e6),
        ("/range_m", 2000.0),
        ("/elevation_deg", 30.0),
        ("/azimuth_deg", -120.0),
        ("/aperture_deg", 6.0),
        ("/swath_m/0", 2000.0 - samebits_sar::SPEED_OF_LIGHT / 4e6),
    ] {
        let found = info.pointer(pointer).and_then(Value::as_f64).unwrap();
        assert!((found / expected - 1.0).abs() < 1e-12, "{pointer} is {found}");
    }
}

#[test]
fn info_gives_the_default_grid_as_options() {
    let folder = Folder::with_scene();
    let table = folder.run("sar info scene.npz");
    let (_, line) = table.split_once("Default grid").unwrap();
    let (options, _) = line.split_once('(').unwrap();
    folder.run(&format!("sar form scene.npz -o given.npy {options}"));
    folder.run("sar form scene.npz -o default.npy");
    assert!(options.contains("--extent") && options.contains("--size"), "{options}");
    assert!(folder.read("given.npy") == folder.read("default.npy"));
}

#[test]
fn a_target_beyond_the_swath_gives_a_warning() {
    let run =
        outcome(&mut Folder::new().command("sar simulate -o a.npz --target 0,0 --target 100,0"));
    assert_eq!(run.status, Some(0));
    assert!(run.stderr.starts_with("warning: the target at 100,0,0 lies outside"), "{run:?}");
}
