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
        ("/look_deg", -120.0),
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

#[test]
fn info_finds_what_was_simulated_on_the_earth() {
    let folder = Folder::new();
    let summary = folder.run(
        "sar simulate -o a.CPHD --pulses 201 --samples 100 --bandwidth 1e8 --range 600e3 \
         --elevation 50 --look -120 --aperture 0.1 --origin -33.5,-180,700 --side left \
         --mode stripmap --format ci4 --chirp-rate 2e13 --refractivity 315",
    );
    assert!(summary.starts_with("a.CPHD: 201 pulses of 100 samples, 1 target, image area -"));
    let info: Value = serde_json::from_str(&folder.run("sar info a.CPHD --json")).unwrap();
    for (pointer, expected) in [
        ("/version", "1.1.0"),
        ("/format", "CI4"),
        ("/mode", "STRIPMAP"),
        ("/side", "left"),
        ("/channels/0/polarization/1", "V"),
    ] {
        assert_eq!(info.pointer(pointer).unwrap(), expected);
    }
    assert_eq!(info["bistatic"], false);
    let number = |pointer| info.pointer(pointer).and_then(Value::as_f64).unwrap();
    for (pointer, expected) in [
        ("/pulses", 201.0),
        ("/skipped", 0.0),
        ("/dwell_pulses", 67.0),
        ("/band_hz/0", 9550.5e6),
        ("/range_m", 600e3),
        ("/grazing_deg", 50.0),
        ("/azimuth_from_north_deg", 210.0),
        ("/squint_deg", 0.0),
        ("/aperture_deg", 0.1),
        ("/centre/0", -33.5),
        ("/centre/2", 700.0),
    ] {
        assert!((number(pointer) - expected).abs() < 5e-3, "{pointer} is {}", number(pointer));
    }
    assert!((number("/prf_hz") * number("/duration_s") - 200.0).abs() < 1e-9);
    assert!(number("/corners/0/1") > 179.9 && number("/corners/2/1") < -179.9);
    let pixels = number("/default_grids/utm/size/0") * number("/default_grids/utm/size/1");
    assert_eq!(number("/default_grids/utm/bytes"), 8.0 * pixels);

    let table = folder.run("sar info a.CPHD --channel vv");
    for part in ["CPHD 1.1.0, CI4", "looking left, squint 0.00°", "-33.500000°", "--grid sicd --ex"]
    {
        assert!(table.contains(part), "no {part} in {table}");
    }
    folder.refuses(&mut folder.command("sar info a.CPHD --channel HH"), 2, "the file has `VV`");
}

#[test]
fn a_files_text_cannot_steer_the_terminal() {
    let folder = Folder::new();
    folder.run("sar simulate -o a.cphd --pulses 8 --samples 8");
    let mut bytes = folder.read("a.cphd");
    let start = bytes.windows(9).position(|word| word == b"Simulated").unwrap();
    bytes[start..start + 9].copy_from_slice("a\u{9b}\n\u{202e}\x7fb".as_bytes());
    folder.write("a.cphd", bytes);
    assert!(folder.run("sar info a.cphd").contains(r"a\u009b\u000a\u202e\u007fb"));
    let json = folder.run("sar info a.cphd --json");
    assert!(json.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{json}");
    assert_eq!(
        serde_json::from_str::<Value>(&json).unwrap()["collector"],
        "a\u{9b}\n\u{202e}\x7fb"
    );
}

#[test]
fn what_would_alias_in_cphd_gives_a_warning() {
    for (options, warning) in [
        ("--target 0,0 --target 0,99", "warning: the target at 0,99,0 lies outside"),
        ("--target 0,0,99", "warning: the target at 0,0,99 lies outside"),
        ("--mode sliding --aperture 4", "warning: the aperture is narrowed to"),
    ] {
        let command = format!("sar simulate -o a.cphd --pulses 64 --samples 64 {options}");
        let run = outcome(&mut Folder::new().command(&command));
        assert!(run.status == Some(0) && run.stderr.starts_with(warning), "{run:?}");
    }
}

#[test]
fn options_must_suit_the_output() {
    let folder = Folder::new();
    for (options, cause) in [
        ("a.npz --origin 1,2", "`--origin` is only for .cphd"),
        ("a.npz --mode spotlight", "`--mode` is only for .cphd"),
        ("a.npz --track orbit", "orbit"),
        ("a.cphd --track rail", "rail"),
        ("a.cphd --track arc --mode stripmap", "needs a line or an orbit"),
        ("a.cphd --track orbit --speed 7000", "`--speed`"),
        ("a.cphd --origin 91,0", "latitude is 91"),
        ("a.cphd --origin 1", "--origin"),
        ("a.cphd --pulses 1", "at least two pulses"),
        ("a.cphd --elevation 90", "elevation is 90"),
        ("a.cphd --speed nan", "`nan` is not a finite number"),
        ("a.cphd --chirp-rate 0", "chirp rate"),
        ("a.cphd --bandwidth 1", "CPHD cannot hold this"),
        ("a.cphd --target 0,0,0,1e37", "amplitudes"),
        ("a.cphd --range 600e3 --aperture 170", "below the horizon"),
    ] {
        folder.refuses(&mut folder.command(&format!("sar simulate -o {options}")), 2, cause);
    }
}
