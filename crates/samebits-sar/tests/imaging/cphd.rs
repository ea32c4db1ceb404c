//! Simulated CPHD against a plain model of the standard, and files from another writer.

use crate::cphd_parts::{Parts, small, temporary, text};
use crate::machine::{devices, test_data};
use crate::{cpu, reference::widen};
use num_complex::Complex64;
use samebits_sar::{
    Error, Mode, Overflight, ReadOptions, Recording, SPEED_OF_LIGHT, SampleFormat, Scatterer, Side,
    Track,
};
use std::f64::consts::TAU;

type Point = [f64; 3];

fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|k| a[k] * b[k]).sum()
}

fn from_to(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|k| b[k] - a[k])
}

fn distance(a: Point, b: Point) -> f64 {
    dot(from_to(a, b), from_to(a, b)).sqrt()
}

/// East, north and up from a place, as an Earth-centred position.
fn ecf([latitude, longitude, height]: Point, [east, north, up]: Point) -> Point {
    let ((sin, cos), turn) =
        (latitude.to_radians().sin_cos(), Complex64::cis(longitude.to_radians()));
    let squashed = (1.0 - 1.0 / 298.257_223_563_f64).powi(2);
    let radius = 6_378_137.0 / (cos * cos + squashed * sin * sin).sqrt();
    let equatorial = Complex64::new((radius + height + up) * cos - north * sin, east) * turn;
    [equatorial.re, equatorial.im, (squashed * radius + height + up) * sin + north * cos]
}

/// The phase in turns, with a negative sign, of each sample of an echo from `point` in a vacuum.
fn turns(parts: &Parts, vector: usize, point: Point) -> impl Fn(usize) -> f64 {
    let words = &parts.vectors[vector];
    let one = |name| words[parts.offset(name)];
    let three = |name| -> Point { *words[parts.offset(name)..].first_chunk().unwrap() };
    let path = |to| distance(three("TxPos"), to) + distance(three("RcvPos"), to);
    let rates = |to| {
        [("TxPos", "TxVel"), ("RcvPos", "RcvVel")].map(|(position, velocity)| {
            dot(from_to(to, three(position)), three(velocity)) / distance(to, three(position))
        })
    };
    let ([out, back], [srp_out, srp_back]) = (rates(point), rates(three("SRPPos")));
    let delay = (path(point) - path(three("SRPPos"))) / (SPEED_OF_LIGHT - back);
    let rate = 0.5 * (out + back - srp_out - srp_back);
    let [f0, df, doppler, linear, square] = ["SC0", "SCSS", "aFDOP", "aFRR1", "aFRR2"].map(one);
    let middle = 0.5 * (one("FX1") + one("FX2"));
    move |sample| {
        let hertz = f0 + sample as f64 * df;
        let off = hertz - middle;
        -(hertz * delay * (1.0 + doppler) + rate * (linear * off + square * off * off))
    }
}

fn variety() -> [Overflight; 4] {
    let mut all = [small(48, 40); 4];
    all[0].scenario.track = Track::Arc;
    all[0].scenario.aperture_deg = 1.0;
    all[0].scenario.bistatic_deg = 25.0;
    (all[1].mode, all[1].side, all[1].origin) = (Mode::Stripmap, Side::Left, [-33.9, 180.0, 900.0]);
    for overflight in &mut all[2..] {
        overflight.scenario.track = Track::Orbit;
        overflight.scenario.range_m = 600e3;
        overflight.scenario.bandwidth_hz = 50e6;
        overflight.scenario.aperture_deg = 0.1;
        overflight.scenario.look_deg = 200.0;
        overflight.chirp_rate_hz_s = Some(-1e11);
    }
    all[3].mode = Mode::Sliding;
    all
}

#[test]
fn simulated_samples_follow_the_standards_model() {
    let formats = [(SampleFormat::Cf8, 1e-5), (SampleFormat::Ci4, 3e-5), (SampleFormat::Ci2, 6e-3)];
    for overflight in variety() {
        let [x, y] = ["X", "Y"].map(|axis| -> f64 {
            let empty = Parts::simulated(&overflight, &[], SampleFormat::Ci2);
            text(text(&empty.xml, "X2Y2"), axis).parse().unwrap()
        });
        let target = Scatterer::new([0.9 * x, -0.7 * y, 0.5], Complex64::new(3.0, -4.0));
        let point = ecf(overflight.origin, target.position);
        for (format, tolerance) in formats {
            let parts = Parts::simulated(&overflight, &[target], format);
            let (history, mut lit) = (parts.load(), 0);
            for (vector, samples) in history.signal().chunks(40).enumerate() {
                if samples.iter().all(|&sample| sample == 0.0.into()) {
                    continue;
                }
                lit += 1;
                let turns = turns(&parts, vector, point);
                for (k, &sample) in samples.iter().enumerate() {
                    let error = widen(sample) / target.amplitude - Complex64::cis(TAU * turns(k));
                    assert!(error.norm() < tolerance, "{error} in {format} of {overflight:?}");
                }
            }
            let expected = if overflight.mode == Mode::Spotlight { 48..=48 } else { 17..=19 };
            assert!(expected.contains(&lit), "{lit} pulses of {overflight:?}");
        }
    }
}

#[test]
fn the_image_area_is_unambiguous_and_nearly_as_large_as_can_be() {
    for overflight in variety() {
        let path = temporary().into_temp_path();
        let [_, x, _, y] = overflight.save(&cpu(), &[], SampleFormat::Cf8, &path).unwrap().area;
        let mut most: f64 = 0.0;
        for corner in [[x, y, 0.0], [-x, y, 0.0], [x, -y, 0.0], [-x, -y, 0.0]] {
            let target = Scatterer::new(corner, 1.0.into());
            let parts = Parts::simulated(&overflight, &[target], SampleFormat::Cf8);
            let lit = |vector: usize| parts.signal[320 * vector..][..8] != [0; 8];
            let phase = |vector| turns(&parts, vector, ecf(overflight.origin, corner));
            for vector in (1..48).filter(|&vector| lit(vector - 1) && lit(vector)) {
                let (before, now) = (phase(vector - 1), phase(vector));
                // What aliases is the step beyond that of the beam's centre, which may move.
                let centre = parts.vectors[vector - 1][parts.offset("SRPPos")..].first_chunk();
                let step = now(39) - before(39) - turns(&parts, vector, *centre.unwrap())(39);
                most = most.max((now(1) - now(0)).abs()).max(step.abs());
            }
        }
        assert!((0.3..0.5).contains(&most), "steps of {most} turns in {overflight:?}");
    }
}

#[test]
fn the_troposphere_delays_an_echo_from_below_and_not_one_from_the_reference_point() {
    let mut overflight = variety()[2];
    let first_sample = |overflight: &Overflight, z| {
        let target = Scatterer::new([0.0, 0.0, z], 1.0.into());
        widen(Parts::simulated(overflight, &[target], SampleFormat::Cf8).load().signal()[0])
    };
    let vacuum = first_sample(&overflight, -10.0);
    overflight.refractivity = 315.0;
    assert!((first_sample(&overflight, 0.0) - 1.0).norm() < 1e-5);
    // Twice through ten metres of air at 45 degrees. The model is a fit, and not this integral.
    let expected = -TAU * 315e-6 * 20.0 * 2f64.sqrt() * 9.6e9 / SPEED_OF_LIGHT;
    let found = (first_sample(&overflight, -10.0) / vacuum).arg();
    assert!((found / expected - 1.0).abs() < 0.7, "{found}, not about {expected}");
}

#[test]
fn every_device_writes_the_same_bytes() {
    let (mut overflight, path) = (variety()[3], temporary().into_temp_path());
    overflight.refractivity = 300.0;
    let targets = [[5.0, 9.0, 1.0], [-20.0, 3.0, 0.0]].map(|at| Scatterer::new(at, 0.7.into()));
    let write = |device| {
        overflight.save(device, &targets, SampleFormat::Cf8, &path).unwrap();
        std::fs::read(&path).unwrap()
    };
    let (device, with_f64) = (cpu(), samebits::devices());
    let expected = write(&device);
    for device in devices() {
        if with_f64.iter().any(|info| info.name == device.name() && info.has_f64) {
            assert!(write(device) == expected, "{}", device.name());
        }
    }
}

#[test]
fn long_pulses_are_written_and_read_in_pieces() {
    let overflight = small(5, 1 << 19);
    let target = Scatterer::new([700.0, 0.0, 0.0], 1.0.into());
    let parts = Parts::simulated(&overflight, &[target], SampleFormat::Ci4);
    for (vector, samples) in parts.load().signal().chunks(1 << 19).enumerate() {
        let turns = turns(&parts, vector, ecf(overflight.origin, target.position));
        for k in [0, 77_777, (1 << 19) - 1] {
            assert!((widen(samples[k]) - Complex64::cis(TAU * turns(k))).norm() < 1e-4);
        }
    }
}

#[test]
fn a_history_from_cphd_is_not_saved_as_arrays() {
    let folder = tempfile::tempdir().unwrap();
    let saved = Parts::usual(SampleFormat::Cf8).load().save(folder.path().join("lossy.npz"));
    assert!(matches!(saved, Err(Error::Write { .. })), "{saved:?}");
}

/// The matched filter leaves out the receiver's motion, which is worth a degree or two here.
#[test]
fn files_from_another_writer_hold_their_targets() {
    let Some(folder) = test_data("cphd") else { return };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "cphd")).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let truth = std::fs::read(path.with_extension("json")).unwrap();
        let truth: serde_json::Value = serde_json::from_slice(&truth).unwrap();
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        for (channel, amplitudes) in truth["amplitudes"].as_object().unwrap() {
            let mut options = ReadOptions::default();
            options.channel = Some(channel.clone());
            let recording = Recording::open(&[&path], &options).unwrap();
            let overview = recording.overview().unwrap();
            assert!(distance(overview.centre, [39.78, -84.08, 250.0]) < 1e-6, "{overview:?}");
            assert_eq!((overview.side, recording.skipped()), (Side::Right, 0));
            let history = recording.load().unwrap();
            let collection = history.collection();
            let per_hertz = -TAU * f64::from(collection.sign().value()) / SPEED_OF_LIGHT;
            for (k, amplitude) in amplitudes.as_array().unwrap().iter().enumerate() {
                let point = [0, 1, 2].map(|axis| number(&truth["enu"][k][axis]));
                let mut sum = Complex64::ZERO;
                let rows = history.signal().chunks(collection.samples());
                for (pulse, samples) in collection.pulses().iter().zip(rows) {
                    let path =
                        distance(pulse.tx, point) + distance(pulse.rx, point) - 2.0 * pulse.r0;
                    for (k, &sample) in samples.iter().enumerate() {
                        let hertz = pulse.f0 + k as f64 * pulse.df;
                        sum += widen(sample) * Complex64::cis(per_hertz * hertz * path);
                    }
                }
                let expected = Complex64::new(number(&amplitude[0]), number(&amplitude[1]));
                let error = (sum / history.signal().len() as f64 / expected - 1.0).norm();
                assert!(error < 0.04, "{error} at target {k} of {channel} in {}", path.display());
            }
        }
    }
}
