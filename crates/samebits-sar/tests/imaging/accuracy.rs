//! Each quality meets its signal-to-error ratio.

use crate::reference::{matched_filter, noise, range, ser_db};
use crate::scenes::{self, Scene};
use crate::{QUALITIES, cpu, form, pixel};
use num_complex::Complex64;
use samebits_sar::{Grid, PhaseHistory, Scatterer, Window, simulate};

/// Requires every quality's ratio over `pixels`, which must be inside every pulse's swath.
pub fn judge(what: &str, history: &PhaseHistory, grid: &Grid, pixels: &[[usize; 2]]) {
    let points: Vec<_> = pixels.iter().map(|&[column, row]| grid.position(column, row)).collect();
    for pulse in history.collection().pulses() {
        assert!(points.iter().all(|&point| pulse.swath().contains(&range(pulse, point))), "{what}");
    }
    let truth = matched_filter(history, &points);
    for (quality, required) in QUALITIES {
        let image = form(history, grid, Window::None, quality);
        let ser = ser_db(pixels.iter().map(|&place| pixel(&image, place)), &truth);
        println!("{what}, {quality}: {ser:.1} dB");
        assert!(ser >= required, "{what}, {quality}: {ser:.1} dB");
    }
}

/// The corners, and pixels at random.
pub fn scattered(grid: &Grid, count: usize) -> Vec<[usize; 2]> {
    let ([nx, ny], mut random) = (grid.size(), fastrand::Rng::with_seed(4));
    let corners = [[0, 0], [nx - 1, 0], [0, ny - 1], [nx - 1, ny - 1]];
    (0..count).map(|_| [random.usize(..nx), random.usize(..ny)]).chain(corners).collect()
}

/// Noise tries the whole grid. A lone target at a tile's corner meets the series at its worst, and
/// there its errors add up coherently.
fn check(what: &str, (collection, grid): Scene) {
    judge(&format!("{what}, noise"), &noise(collection.clone(), 5), &grid, &scattered(&grid, 300));
    let target = Scatterer::new(grid.position(0, 0), Complex64::new(0.6, -0.8));
    let history = simulate(&cpu(), collection, &[target]).unwrap();
    let nearby: Vec<_> = (0..16).map(|k| [k % 4, k / 4]).collect();
    judge(&format!("{what}, point"), &history, &grid, &nearby);
}

macro_rules! scenes {
    ($($name:ident = $scene:expr;)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $scene);
        }
    )*};
}
scenes! {
    airborne = scenes::airborne();
    drone = scenes::drone();
    at_600_km = scenes::spaceborne();
    rail_at_77_ghz = scenes::rail();
    bistatic_pair = scenes::bistatic();
    bistatic_with_a_near_receiver = scenes::bistatic_near_receiver();
    coarse_grid_from_the_air = scenes::coarse(10e3);
    coarse_grid_from_orbit = scenes::coarse(600e3);
    coarse_grid_from_far_away = scenes::coarse(4e7);
    fifty_thousand_pulses = scenes::long_aperture();
    wide_band_circle = scenes::wide_circle();
    irregular_pulses = scenes::irregular();
}

/// Steps through the ranges and spacings at which the plan changes its tiles and its arithmetic.
#[test]
fn every_plan_between_near_and_far() {
    let mut random = fastrand::Rng::with_seed(6);
    for step in 0..40 {
        let range_m = 20.0 * 1.3f64.powi(step);
        let spacing = 0.02 * 10f64.powf(1.3 * random.f64());
        let collection = scenes::collection(|s| {
            (s.range_m, s.pulses, s.samples) = (range_m, 24, 400);
            (s.look_deg, s.elevation_deg) = (360.0 * random.f64(), 5.0 + 70.0 * random.f64());
        });
        let scene = (collection, scenes::grid([128, 64], spacing));
        check(&format!("{range_m:.0} m, pixels of {spacing:.3} m"), scene);
    }
}

/// The recurrence along a strip is least stable where the phase steps by whole or half turns.
#[test]
fn pixels_a_whole_number_of_half_turns_apart() {
    let collection =
        scenes::collection(|s| (s.look_deg, s.aperture_deg, s.range_m) = (0.0, 0.5, 50e3));
    let carrier = collection.middle().f0 + 64.0 * collection.middle().df;
    let half_turn = samebits_sar::SPEED_OF_LIGHT / (4.0 * carrier * 45f64.to_radians().cos());
    for steps in [1.0, 2.0, 8.0, 9.0] {
        let grid = scenes::grid([128, 64], steps * half_turn);
        check(&format!("{steps} half turns"), (collection.clone(), grid));
    }
}

#[test]
fn very_short_pulses_and_apertures() {
    for (pulses, samples) in [(1, 1), (1, 64), (2, 2), (64, 1), (3, 5)] {
        let collection = scenes::collection(|s| {
            (s.pulses, s.samples, s.bandwidth_hz) = (pulses, samples, 4e6 * samples as f64);
        });
        check(&format!("{pulses} x {samples}"), (collection, scenes::grid([33, 40], 0.3)));
    }
}
