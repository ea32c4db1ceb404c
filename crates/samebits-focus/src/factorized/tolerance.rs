//! What each quality allows the factorized method.

use crate::settings::Quality;

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The relative error of a pixel. Its parts are unrelated, and so add as squares. Each filter may have
    /// a fifth of it in range and a quarter along the track, the track's roughness two fifths, and the
    /// profiles and the tiles' series a quarter each.
    pub total: f64,
    /// The widest band of the filter that keeps to its share.
    pub band: f64,
    /// The fewest bins for each sample that keep a pulse's profile to its share at the band's edge.
    pub oversampling: f64,
    /// The exact kernel's work for each pixel and pulse.
    pub exact_work: f64,
}

impl Tolerance {
    pub fn of(quality: Quality) -> Self {
        let (total, band, oversampling, exact_work) = match quality {
            Quality::Draft => (7.9e-3, 0.345, 2.4, 0.65),
            Quality::Standard => (1e-3, 0.3, 3.5, 1.0),
            Quality::High => (1.78e-4, 0.25, 5.0, 1.35),
        };
        Self { total, band, oversampling, exact_work }
    }
}
