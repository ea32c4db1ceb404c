//! Images on the Earth have the same bits on every device, and under every budget.
//!
//! `tests/radar` judges their values, against sarkit.

use crate::machine::devices;
use crate::overflights::{hills, overflight, record};
use crate::reference::{noise, widen};
use crate::{QUALITIES, cpu, form_on, same_bits};
use num_complex::{Complex32, Complex64};
use samebits_sar::{
    Axes, Error, Former, Grid, GridRequest, Mode, PhaseHistory, Quality, Scatterer, Settings,
    Signal, Source, Window,
};
use std::ops::Range;

/// The range, the mode, the chirp rate, whether there are hills, the grid's middle and the spacing.
type Case = (f64, Mode, Option<f64>, bool, f64, f64);

/// Between them they use every kernel.
const CASES: [Case; 12] = [
    (600e3, Mode::Spotlight, None, false, 0.0, 0.2),
    (600e3, Mode::Spotlight, None, false, 0.0, 0.9),
    (10e3, Mode::Spotlight, None, false, 0.0, 1.0),
    (600e3, Mode::Spotlight, Some(2e10), false, 0.0, 0.2),
    (600e3, Mode::Spotlight, Some(1e12), false, 900.0, 0.2),
    (600e3, Mode::Spotlight, Some(1e13), true, 0.0, 0.2),
    (600e3, Mode::Stripmap, Some(1e13), true, 0.0, 0.2),
    (2e3, Mode::Spotlight, Some(1e13), true, 0.0, 0.3),
    (2e3, Mode::Spotlight, Some(1e11), false, 0.0, 0.2),
    (10e3, Mode::Stripmap, None, false, 0.0, 0.1),
    (10e3, Mode::Sliding, Some(1e13), true, 0.0, 0.3),
    (300.0, Mode::Stripmap, Some(1e13), true, 0.0, 0.6),
];

fn scene(case: Case, pulses: usize, size: [usize; 2]) -> (PhaseHistory, Grid) {
    let (range_m, mode, chirp_rate, hilly, middle, spacing) = case;
    let (folder, mut flight) =
        (tempfile::tempdir().unwrap(), overflight(range_m, chirp_rate.is_some()));
    (flight.mode, flight.chirp_rate_hz_s) = (mode, chirp_rate);
    let scenario = &mut flight.scenario;
    (scenario.pulses, scenario.samples, scenario.look_deg) = (pulses, 40, 20.0);
    (scenario.bandwidth_hz, scenario.aperture_deg) = (60e6, if range_m < 1e3 { 10.0 } else { 0.2 });
    let collection = record(folder.path(), &flight, &[]).collection().clone();

    // The middle moves along the track, and so stays in the swath.
    let [x, y] = size.map(|pixels| 0.5 * spacing * (pixels - 1) as f64);
    let (east, north) = (-middle * 20f64.to_radians().sin(), middle * 20f64.to_radians().cos());
    let request =
        GridRequest::default().extent([east - x, east + x, north - y, north + y]).size(size);
    let request = if hilly { request.axes(Axes::Utm) } else { request };
    let mut grid = request.resolve(&collection).unwrap();
    if hilly {
        grid = grid.on_dem(hills(folder.path(), &flight), 0.0, usize::MAX).unwrap();
    }
    (noise(collection, 3), grid)
}

/// A larger grid has the same pixels in other places of its tiles, so this finds any one that is wrong
/// for lying at a tile's edge or far off its slope.
#[test]
fn no_pixel_depends_on_its_place_in_a_tile() {
    for case in CASES {
        let [(history, grid), (_, larger)] =
            [[128, 100], [174, 142]].map(|size| scene(case, 12, size));
        for (quality, bound) in [(Quality::Draft, 0.03), (Quality::Standard, 1e-3)] {
            let form = |grid| form_on(&cpu(), &history, grid, Settings::new(Window::None, quality));
            let (image, larger) = (form(&grid), form(&larger));
            let same = larger.pixels().chunks(174).skip(21).flat_map(|row| &row[23..151]);
            let worst =
                image.pixels().iter().zip(same).map(|(a, b)| (a - b).norm()).fold(0.0, f32::max);
            let power: f32 = image.pixels().iter().map(Complex32::norm_sqr).sum();
            let error = worst / (power / 12_800.0).sqrt();
            assert!(error < bound, "{case:?} at {quality}: {error}");
        }
    }
}

#[test]
fn all_devices_agree() {
    for case in CASES {
        let (history, grid) = scene(case, 70, [128, 100]);
        for (quality, _) in QUALITIES {
            let settings = Settings::new(Window::Taylor, quality);
            let expected = form_on(&cpu(), &history, &grid, settings);
            let filled = expected.pixels().iter().filter(|pixel| pixel.norm() > 0.0).count();
            assert!(filled > 500 && expected.pixels().iter().all(|z| z.is_finite()), "{case:?}");
            for device in devices().iter().filter(|device| device.has_f64()) {
                let image = form_on(device, &history, &grid, settings);
                assert!(same_bits(&image, &expected), "{case:?}, {quality}, on {device}");
            }
        }
    }
}

/// Samples in memory, of which every pulse in the range is spoilt.
#[derive(Debug)]
struct Spoilt<'a>(&'a PhaseHistory, Range<usize>);

impl Source for Spoilt<'_> {
    fn read(&self, pulses: Range<usize>, samples: &mut [Complex32]) -> samebits_sar::Result<()> {
        let len = self.0.collection().samples();
        samples.copy_from_slice(&self.0.signal()[pulses.start * len..pulses.end * len]);
        for (_, pulse) in pulses.zip(samples.chunks_mut(len)).filter(|(p, _)| self.1.contains(p)) {
            pulse[3].im = f32::NAN;
        }
        Ok(())
    }
}

#[test]
fn rows_whose_pulses_are_all_skipped_are_zero() {
    let history = crate::reference::noise(crate::scenes::collection(|_| {}), 1);
    let grid = crate::scenes::grid([20, 20], 0.1);
    let mut former = Former::new(&cpu(), history.collection(), &grid, Settings::default()).unwrap();
    let (stream, go_on) =
        (Spoilt(&history, 0..usize::MAX), |_| std::ops::ControlFlow::Continue(()));
    let rows = former.form_rows(Signal::Stream(&stream), 0..20, go_on).unwrap();
    assert_eq!(rows, [Complex32::ZERO; 400]);
    assert!(former.form(Signal::Stream(&stream)).is_err());
}

/// The least budget leaves one row of tiles in a slab, and one pulse in a batch.
#[test]
fn the_budget_changes_no_bit() {
    for case in [CASES[5], CASES[6], CASES[7], CASES[8]] {
        let (history, grid) = scene(case, 300, [20, 400]);
        let stream = Spoilt(&history, 140..150);
        for (quality, _) in QUALITIES {
            let form = |bytes| {
                let settings = Settings::new(Window::Hann, quality);
                let former = Former::new(&cpu(), history.collection(), &grid, settings)?;
                former.with_memory(bytes).form(Signal::Stream(&stream))
            };
            let Err(Error::Budget { needed, .. }) = form(0) else { panic!("nothing is enough") };
            assert!(matches!(form(needed - 1), Err(Error::Budget { .. })));
            let whole = form(usize::MAX).unwrap();
            for bytes in [needed, needed + 500_000] {
                assert!(same_bits(&form(bytes).unwrap(), &whole), "{case:?}, {quality}, {bytes}");
            }
        }
    }
}

#[test]
fn pulses_that_are_not_finite_leave_a_target_its_amplitude() {
    let (folder, amplitude) = (tempfile::tempdir().unwrap(), Complex64::new(0.6, -0.8));
    for mode in [Mode::Spotlight, Mode::Stripmap] {
        let mut flight = overflight(10e3, true);
        flight.mode = mode;
        let target = Scatterer::new([2.0, -3.0, 0.0], amplitude);
        let history = record(folder.path(), &flight, &[target]).load().unwrap();
        let grid = GridRequest::default().extent([2.0, 5.0, -3.0, 0.0]).spacing(0.1);
        let grid = grid.resolve(history.collection()).unwrap();
        let mut former =
            Former::new(&cpu(), history.collection(), &grid, Settings::default()).unwrap();
        let image = former.form(Signal::Stream(&Spoilt(&history, 230..260))).unwrap();
        assert_eq!(former.skipped(), 30);
        assert!(
            (widen(image.pixels()[0]) - amplitude).norm() < 1e-3,
            "{mode}: {}",
            image.pixels()[0]
        );

        let error = former.form(Signal::Stream(&Spoilt(&history, 0..512))).map(drop).unwrap_err();
        assert!(error.to_string().contains("not finite"), "{error}");
    }
}
