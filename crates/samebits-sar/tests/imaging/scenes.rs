//! Geometries that strain different parts of the imager.

use samebits_sar::{Collection, Grid, Pulse, Scenario, Sign, Track};

pub type Scene = (Collection, Grid);

pub fn collection(change: impl FnOnce(&mut Scenario)) -> Collection {
    let mut scenario = Scenario::default();
    (scenario.pulses, scenario.samples, scenario.look_deg) = (96, 128, 25.0);
    change(&mut scenario);
    scenario.collection().unwrap()
}

/// A grid around the origin.
pub fn grid([nx, ny]: [usize; 2], spacing: f64) -> Grid {
    let [x, y] = [nx, ny].map(|pixels| 0.5 * (pixels - 1) as f64 * spacing);
    Grid::new([-x, x, -y, y], [nx, ny], 0.0).unwrap()
}

pub fn airborne() -> Scene {
    (collection(|_| {}), grid([150, 131], 0.1))
}

/// Near enough that the series needs its third order.
pub fn drone() -> Scene {
    (collection(|s| (s.range_m, s.aperture_deg) = (400.0, 20.0)), grid([130, 100], 0.05))
}

pub fn spaceborne() -> Scene {
    let collection = collection(|s| {
        (s.range_m, s.elevation_deg, s.aperture_deg) = (600e3, 55.0, 1.5);
        (s.samples, s.bandwidth_hz, s.track) = (600, 300e6, Track::Line);
    });
    (collection, grid([256, 200], 0.7))
}

pub fn rail() -> Scene {
    let collection = collection(|s| {
        (s.frequency_hz, s.bandwidth_hz, s.samples) = (77e9, 4e9, 200);
        (s.range_m, s.elevation_deg, s.look_deg, s.aperture_deg) = (3.0, 10.0, -90.0, 18.0);
        s.track = Track::Rail;
    });
    (collection, grid([201, 170], 0.01))
}

pub fn bistatic() -> Scene {
    (collection(|s| s.bistatic_deg = 70.0), grid([140, 129], 0.15))
}

/// A fixed receiver beside the scene, lit by a satellite.
pub fn bistatic_near_receiver() -> Scene {
    let (far, _) = spaceborne();
    let pulses = far.pulses().iter().map(|p| Pulse::new(p.f0, p.df, p.tx, [-60.0, 5.0, 8.0]));
    (Collection::new(pulses.collect(), 600, Sign::Negative).unwrap(), grid([90, 70], 0.7))
}

/// Six kilometres in pixels of 40 m.
pub fn coarse(range_m: f64) -> Scene {
    let collection = collection(|s| {
        (s.range_m, s.pulses, s.samples, s.bandwidth_hz) = (range_m, 40, 4096, 60e6);
    });
    (collection, grid([150, 130], 40.0))
}

pub fn long_aperture() -> Scene {
    (collection(|s| (s.pulses, s.samples) = (50_000, 16)), grid([20, 17], 0.15))
}

/// A whole circle, with a band as wide as its centre frequency, onto a raised and offset grid.
pub fn wide_circle() -> Scene {
    let collection = collection(|s| {
        (s.frequency_hz, s.bandwidth_hz, s.aperture_deg, s.samples) = (500e6, 500e6, 360.0, 255);
    });
    (collection, Grid::new([3.0, 19.0, -8.0, 1.0], [129, 65], 2.5).unwrap())
}

/// Every pulse has its own frequencies and reference, the track wobbles, and the sign is positive.
pub fn irregular() -> Scene {
    let mut random = fastrand::Rng::with_seed(3);
    let mut jitter = |size: f64| size * (random.f64() - 0.5);
    let (regular, grid) = airborne();
    let pulses = regular.pulses().iter().map(|p| {
        let antenna = p.tx.map(|metres| metres + jitter(20.0));
        let pulse = Pulse::new(p.f0 + jitter(2e8), p.df * (1.0 + jitter(0.3)), antenna, antenna);
        pulse.with_r0(pulse.r0 + jitter(4.0))
    });
    (Collection::new(pulses.collect(), 101, Sign::Positive).unwrap(), grid)
}
