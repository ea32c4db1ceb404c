//! A clock, a beam, a wave speed and a place on the Earth are each independent of the others, and of CPHD.

use crate::reference::{noise, ser_db, widen};
use crate::{QUALITIES, cpu, form_on, pixel, same_bits, scenes};
use num_complex::Complex64;
use samebits_focus::geometry::frame::Frame;
use samebits_focus::geometry::polynomial::Polynomial;
use samebits_focus::geometry::surface::Surface;
use samebits_focus::radar::beam::{Beam, Dwell};
use samebits_focus::radar::georeference::Georeference;
use samebits_geo::Geodetic;
use samebits_sar::{
    Collection, Grid, GridRequest, Method, PhaseHistory, Pulse, Scatterer, Settings, Window,
    simulate,
};

/// Slowing the waves and the frequencies by one power of two keeps every wavelength, and rounds nothing.
#[test]
fn only_wavelengths_matter() {
    let (radar, grid) = (scenes::collection(|s| s.pulses = 400), scenes::grid([200, 190], 0.1));
    let slower = |pulse: &Pulse| {
        let mut pulse = *pulse;
        [pulse.f0, pulse.df, pulse.wave_speed] =
            [pulse.f0, pulse.df, pulse.wave_speed].map(|x| x / 262_144.0);
        pulse
    };
    let sonar =
        Collection::new(radar.pulses().iter().map(slower).collect(), 128, radar.sign()).unwrap();
    let target = [Scatterer::new([1.05, 2.05, 0.0], 1.0.into())];
    let [radar, sonar] = [radar, sonar].map(|pulses| simulate(&cpu(), pulses, &target).unwrap());
    assert!(radar.signal() == sonar.signal());
    for method in [Method::Exact, Method::Factorized] {
        let mut settings = Settings::default();
        settings.method = method;
        let [expected, found] = [&radar, &sonar].map(|data| form_on(&cpu(), data, &grid, settings));
        assert_eq!(found.factoring().stages() > 0, method == Method::Factorized);
        assert!(same_bits(&found, &expected), "{method}");
        assert!((pixel(&found, [110, 115]) - 1.0).norm() < 1e-2, "{method}");
    }
}

/// The dwell is counted in pulses, and moves by one for each 0.1 m along y.
#[test]
fn a_beam_needs_neither_the_earth_nor_a_clock() {
    let (all, grid) = (noise(scenes::collection(|_| {}), 3), scenes::grid([40, 41], 0.1));
    let dwell = Dwell {
        surface: Surface::Plane(Frame::IDENTITY),
        frame: Frame::IDENTITY,
        centre: Polynomial(vec![vec![48.0, 10.0]]),
        length: Polynomial(vec![vec![30.0]]),
        table: None,
    };
    let lit = all.collection().clone().with_beam(Beam::Dwell(dwell.into()));
    let lit = PhaseHistory::new(lit, all.signal().to_vec()).unwrap();
    for (quality, least_db) in QUALITIES {
        let image = form_on(&cpu(), &lit, &grid, Settings::new(Window::None, quality));
        for row in [0, 20, 37] {
            let ([x0, x1, ..], y) = (grid.extent(), grid.position(0, row)[1]);
            let line = Grid::new([x0, x1, y, y], [40, 1], 0.0).unwrap();
            let own = all.clone().select(13 + row..44 + row).unwrap();
            let found = image.pixels()[40 * row..][..40].iter().copied().map(widen);
            let ser = ser_db(found, &matched_filter(&own, &line));
            assert!(ser > least_db, "{quality}, row {row}: {ser} dB");
        }
    }
}

#[test]
fn a_place_on_the_earth_needs_neither_a_beam_nor_a_clock() {
    let frame =
        Georeference::frame_at(Geodetic { latitude: 46.5, longitude: 8.0, height: 500.0 }.ecf());
    let earth = Georeference {
        frame,
        surface: Surface::Plane(frame),
        area: [-3.0, 3.0, -2.0, 2.0],
        refractivity: 0.0,
    };
    let history = noise(scenes::collection(|_| {}).with_georeference(earth), 4);
    let map = GridRequest::default().axes(samebits_sar::Axes::Utm).size([20, 15]);
    let map = map.resolve(history.collection()).unwrap();
    let truth = matched_filter(&history, &map);
    for (quality, least_db) in QUALITIES {
        let image = form_on(&cpu(), &history, &map, Settings::new(Window::None, quality));
        let ser = ser_db(image.pixels().iter().copied().map(widen), &truth);
        assert!(ser > least_db, "{quality}: {ser} dB");
    }
}

fn matched_filter(history: &PhaseHistory, grid: &Grid) -> Vec<Complex64> {
    let [nx, ny] = grid.size();
    let points: Vec<_> = (0..nx * ny).map(|k| grid.position(k % nx, k / nx)).collect();
    crate::reference::matched_filter(history, &points)
}
