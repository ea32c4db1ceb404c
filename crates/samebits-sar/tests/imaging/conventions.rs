//! Scale, position, sidelobes, swath and refusals.

use crate::reference::{matched_filter, noise, range, ser_db};
use crate::{cpu, form, peak, pixel, scenes};
use num_complex::{Complex32, Complex64};
use samebits_sar::{
    Collection, Former, Grid, PhaseHistory, Pulse, Quality, Scatterer, Settings, Sign, Window,
    simulate,
};
use std::ops::ControlFlow;

const WINDOWS: [(Window, f64); 4] = [
    (Window::Taylor, -35.0),
    (Window::Hann, -31.5),
    (Window::Hamming, -42.7),
    (Window::None, -13.3),
];

fn lone_target(collection: Collection, position: [f64; 3], amplitude: Complex64) -> PhaseHistory {
    simulate(&cpu(), collection, &[Scatterer::new(position, amplitude)]).unwrap()
}

/// Odd and even lengths put the band's centre in different places, and the look directions include
/// left- and right-looking passes.
#[test]
fn a_scatterer_images_to_its_amplitude_at_its_position() {
    let (grid, amplitude) = (scenes::grid([41, 61], 0.1), Complex64::new(-1.5, 2.0));
    for (samples, look_deg) in [(63, 0.0), (64, 0.0), (65, 180.0), (64, 90.0), (63, -135.0)] {
        let collection = scenes::collection(|s| (s.samples, s.look_deg) = (samples, look_deg));
        let history = lone_target(collection, grid.position(30, 12), amplitude);
        for (window, _) in WINDOWS {
            let image = form(&history, &grid, window, Quality::High);
            assert_eq!(peak(&image), [30, 12]);
            assert!((pixel(&image, [30, 12]) - amplitude).norm() < 2.5e-5, "{window} {samples}");
        }
    }
}

#[test]
fn widths_and_sidelobes_are_as_stated() {
    let collection = scenes::collection(|s| (s.look_deg, s.pulses) = (0.0, 256));
    let history = lone_target(collection.clone(), [0.0; 3], 1.0.into());
    for (window, sidelobe_db) in WINDOWS {
        let resolution = collection.resolution([0.0; 3], window);
        for (size, width) in [([1201, 1], resolution.range), ([1, 1201], resolution.cross_range)] {
            let image = form(&history, &scenes::grid(size, 0.005), window, Quality::Standard);
            let cut: Vec<_> =
                image.pixels()[600..].iter().map(|z| f64::from(z.norm_sqr())).collect();
            let half_power = cut.iter().take_while(|&&power| power > 0.5).count();
            assert!(
                (0.01 * (half_power as f64 - 0.5) / width - 1.0).abs() < 0.03,
                "{window} {size:?}"
            );
            let null = cut.windows(2).take_while(|pair| pair[1] < pair[0]).count();
            let highest = 10.0 * cut[null..].iter().copied().fold(0.0, f64::max).log10();
            assert!((highest - sidelobe_db).abs() < 1.0, "{window} {size:?}: {highest} dB");
        }
    }
}

#[test]
fn a_pulse_adds_nothing_outside_its_swath() {
    let far = scenes::collection(|s| (s.pulses, s.samples) = (1, 24));
    let near = scenes::collection(|s| {
        (s.pulses, s.samples, s.range_m, s.track) = (1, 24, 3.0, samebits_sar::Track::Rail);
    });
    for collection in [far, near] {
        let (grid, pulse) = (scenes::grid([130, 90], 0.15), collection.pulses()[0]);
        let history = noise(collection, 10);
        let image = form(&history, &grid, Window::None, Quality::High);
        let position = |&[column, row]: &[usize; 2]| grid.position(column, row);
        let (inside, outside): (Vec<_>, Vec<_>) = (0..130 * 90)
            .map(|k| [k % 130, k / 130])
            .partition(|place| pulse.swath().contains(&range(&pulse, position(place))));

        assert!(inside.len() > 1000 && outside.len() > 1000);
        assert!(outside.iter().all(|&place| pixel(&image, place) == Complex64::ZERO));
        let truth = matched_filter(&history, &inside.iter().map(position).collect::<Vec<_>>());
        assert!(ser_db(inside.iter().map(|&place| pixel(&image, place)), &truth) > 100.0);
        let share = history.collection().share_outside_swath(&grid);
        assert!((share - outside.len() as f64 / (130.0 * 90.0)).abs() < 0.02, "{share}");
    }
}

/// A tile reads only a short window of each profile, which must hold its very corners.
#[test]
fn every_pixel_finds_its_bins() {
    // The range, the elevation, the look, the aperture and the bistatic angle.
    let geometries = [
        (10e3, 5.0, 45.0, 4.0, 0.0),
        (10e3, 80.0, 0.0, 170.0, 0.0),
        (600e3, 45.0, 100.0, 1.0, 60.0),
        (400.0, 88.0, 30.0, 20.0, 0.0),
    ];
    for geometry in geometries {
        let collection = scenes::collection(|s| {
            (s.range_m, s.elevation_deg, s.look_deg, s.aperture_deg, s.bistatic_deg) = geometry;
            (s.pulses, s.samples) = (3, 128);
        });
        let (history, grid) = (noise(collection, 4), scenes::grid([128, 113], 0.1));
        let image = form(&history, &grid, Window::None, Quality::Draft);
        let points: Vec<_> = (0..128 * 113).map(|k| grid.position(k % 128, k / 128)).collect();
        let truth = matched_filter(&history, &points);
        let typical =
            (truth.iter().map(Complex64::norm_sqr).sum::<f64>() / truth.len() as f64).sqrt();
        for (k, truth) in truth.iter().enumerate() {
            let error = (pixel(&image, [k % 128, k / 128]) - truth).norm() / typical;
            assert!(error < 0.03, "{geometry:?}: pixel {k} is off by {error}");
        }
    }
}

#[test]
fn a_grid_far_from_the_swath_is_zero_and_a_pixel_at_the_antenna_is_finite() {
    let history = noise(scenes::airborne().0, 11);
    let far = Grid::new([1e9, 1e9 + 5.0, -5.0, 5.0], [20, 20], 0.0).unwrap();
    let image = form(&history, &far, Window::Taylor, Quality::Draft);
    assert!(image.pixels().iter().all(|&z| z == Complex32::ZERO));
    assert_eq!(history.collection().share_outside_swath(&far), 1.0);

    let at_origin = Pulse::new(24e9, 1e6, [0.0; 3], [0.0; 3]);
    let history = noise(Collection::new(vec![at_origin; 3], 8, Sign::Negative).unwrap(), 12);
    let image = form(&history, &scenes::grid([17, 17], 0.25), Window::None, Quality::High);
    assert!(ser_db([pixel(&image, [8, 8])], &matched_filter(&history, &[[0.0; 3]])) > 100.0);
}

#[test]
fn progress_rises_to_one() {
    let (collection, grid) = scenes::airborne();
    let mut former = Former::new(&cpu(), &collection, &grid, Settings::default()).unwrap();
    let mut shares = Vec::new();
    let watch = |share| {
        shares.push(share);
        ControlFlow::Continue(())
    };
    former.form_with_progress(noise(collection, 13).signal(), watch).unwrap();
    assert!(shares.len() > 1 && shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
}

#[test]
fn the_largest_samples_do_not_overflow() {
    let (collection, grid) = (scenes::airborne().0, scenes::grid([17, 17], 0.1));
    let history =
        |size| PhaseHistory::new(collection.clone(), vec![Complex32::new(size, size); 96 * 128]);
    assert!(history(2e36).unwrap_err().to_string().contains("not a number within 1e36"));
    for (quality, _) in crate::QUALITIES {
        let image = form(&history(1e36).unwrap(), &grid, Window::None, quality);
        assert!(image.pixels().iter().all(|pixel| pixel.is_finite()));
        assert!((pixel(&image, [8, 8]).re / 1e36 - 1.0).abs() < 0.02);
    }
}

#[test]
fn bad_signals_are_refused() {
    let (collection, grid) = scenes::airborne();
    let mut former = Former::new(&cpu(), &collection, &grid, Settings::default()).unwrap();
    let mut signal = noise(collection, 14).signal().to_vec();
    let error = former.form(&signal[1..]).unwrap_err().to_string();
    assert_eq!(error, "the signal has 12287 samples, but 96 pulses of 128 samples need 12288");
    signal[70 * 128 + 5].im = f32::NAN;
    let error = former.form(&signal).unwrap_err().to_string();
    assert!(error.starts_with("pulse 70: sample 5 of the signal is"), "{error}");
}
