//! The exact matched filter in `f64`: a direct sum over every pulse and frequency, with no FFT, no
//! interpolation and none of the library's math.

#![expect(clippy::disallowed_methods, reason = "the truth must be independent of our math")]

use num_complex::{Complex32, Complex64};
use samebits_sar::{Collection, PhaseHistory, Pulse, SPEED_OF_LIGHT};
use std::f64::consts::TAU;

pub fn widen(z: Complex32) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}

/// Half the two-way path to `point`.
pub fn range(pulse: &Pulse, point: [f64; 3]) -> f64 {
    let leg = |from: [f64; 3]| (0..3).map(|k| (from[k] - point[k]).powi(2)).sum::<f64>().sqrt();
    0.5 * (leg(pulse.tx) + leg(pulse.rx))
}

/// The unwindowed image at `points`.
pub fn matched_filter(history: &PhaseHistory, points: &[[f64; 3]]) -> Vec<Complex64> {
    let collection = history.collection();
    let sign = f64::from(collection.sign().value());
    let mut image = vec![Complex64::ZERO; points.len()];
    let signals = history.signal().chunks(collection.samples());
    for (pulse, signal) in collection.pulses().iter().zip(signals) {
        let delay = |&point| 2.0 * (range(pulse, point) - pulse.r0) / SPEED_OF_LIGHT;
        let delays: Vec<_> = points.iter().map(delay).collect();
        let turn = |hertz: f64, delay: &f64| Complex64::cis(-sign * TAU * hertz * delay);
        let steps: Vec<_> = delays.iter().map(|delay| turn(pulse.df, delay)).collect();
        // Horner's rule in the phase step between samples.
        let mut sums = vec![Complex64::ZERO; points.len()];
        for &sample in signal.iter().rev() {
            sums.iter_mut().zip(&steps).for_each(|(sum, step)| *sum = *sum * step + widen(sample));
        }
        for ((pixel, sum), delay) in image.iter_mut().zip(sums).zip(&delays) {
            *pixel += sum * turn(pulse.f0, delay) / history.signal().len() as f64;
        }
    }
    image
}

/// The signal-to-error ratio of complex pixels, with no gain or phase fitted.
pub fn ser_db(image: impl IntoIterator<Item = Complex64>, truth: &[Complex64]) -> f64 {
    let error: f64 = image.into_iter().zip(truth).map(|(a, b)| (a - b).norm_sqr()).sum();
    10.0 * (truth.iter().map(Complex64::norm_sqr).sum::<f64>() / error).log10()
}

/// Seeded white noise, which fills the band and the swath.
pub fn noise(collection: Collection, seed: u64) -> PhaseHistory {
    let mut random = fastrand::Rng::with_seed(seed);
    let sample = |_| Complex32::new(random.f32() - 0.5, random.f32() - 0.5);
    let signal = (0..collection.pulses().len() * collection.samples()).map(sample).collect();
    PhaseHistory::new(collection, signal).expect("the noise fits the collection")
}
