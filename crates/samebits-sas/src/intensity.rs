//! Curves and patterns. A curve is the pattern of a spinning particle, averaged along an arc.

use crate::dispersion::{Sample, Setting, normalised};
use crate::ensemble::{Ensemble, count_combinations};
use crate::orientation::{jitter, orient};
use crate::quadrature::{azimuths, nodes_for, polar_angles};
use crate::sum::{PlainTilt, Runner, Spin, Terms};
use crate::{Error, Model, Result, Symmetry};
use samebits::math::consts::FRAC_PI_180;
use samebits::math::scalar::sincos;
use samebits::{Device, with_standard_floats};

/// The largest q times diameter in an orientation average.
const MAX_PHASE: f64 = 1e6;
/// The most amplitudes in one intensity.
const MAX_TERMS: f64 = 1e10;
/// From (10⁻⁶ Å⁻²)² Å³ to cm⁻¹.
const TO_PER_CM: f64 = 1e-4;

const C_ALONG_BEAM: PlainTilt = PlainTilt { x: [1.0, 0.0, 0.0], y: [0.0, 1.0, 0.0], weight: 1.0 };
const C_ALONG_Y: PlainTilt = PlainTilt { x: [1.0, 0.0, 0.0], y: [0.0, 0.0, 1.0], weight: 1.0 };
const NO_SPIN: Spin = [1.0, 0.0, 1.0];

/// Scattering vectors, in Å⁻¹. A reference to an array converts to it, and so does a pair of them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Q<'a> {
    /// Their lengths, for particles in all orientations.
    Lengths(&'a [f64]),
    /// Their `qx` and `qy` on a detector, for particles at the model's angles.
    Detector(&'a [f64], &'a [f64]),
}

impl<'a, A: AsRef<[f64]> + ?Sized> From<&'a A> for Q<'a> {
    fn from(q: &'a A) -> Self {
        Self::Lengths(q.as_ref())
    }
}

impl<'a, A: AsRef<[f64]> + ?Sized> From<(&'a A, &'a A)> for Q<'a> {
    fn from((qx, qy): (&'a A, &'a A)) -> Self {
        Self::Detector(qx.as_ref(), qy.as_ref())
    }
}

impl Model {
    /// The intensity in cm⁻¹ at each of `&q` or `(&qx, &qy)`: `scale` times the mean squared amplitude
    /// over the mean volume, plus `background`.
    ///
    /// Its bits depend only on the model and on its own q. The sign of q does not matter, and a q
    /// that is NaN or infinite gives NaN. Particles without volume leave the background.
    pub fn intensity<'a>(&self, device: &Device, q: impl Into<Q<'a>>) -> Result<Vec<f64>> {
        self.intensity_until(device, q, || false)
    }

    /// [`intensity`](Self::intensity), which asks `stop` several times a second whether to give up
    /// with [`Error::Cancelled`].
    pub fn intensity_until<'a>(
        &self,
        device: &Device,
        q: impl Into<Q<'a>>,
        mut stop: impl FnMut() -> bool,
    ) -> Result<Vec<f64>> {
        let (q, stop) = (q.into(), &mut stop);
        with_standard_floats(|| {
            let runner = &mut Runner { device, launch: self.form.launch, stop };
            let mut ensemble = Ensemble::new(self)?;
            let mut sums = match (q, self.form.symmetry) {
                (Q::Detector(qx, qy), _) if qx.len() != qy.len() => {
                    Err(Error::LengthMismatch { qx: qx.len(), qy: qy.len() })
                }
                (Q::Detector(qx, qy), _) => self.pattern(
                    runner,
                    &ensemble,
                    qx.iter().zip(qy).map(|(&x, &y)| [x, y]).collect(),
                ),
                (Q::Lengths(q), Symmetry::Spherical) => {
                    self.pattern(runner, &ensemble, q.iter().map(|&q| [q, 0.0]).collect())
                }
                (Q::Lengths(q), _) => {
                    ensemble.stand_upright();
                    self.average(runner, &ensemble, q)
                }
            }?;
            let [scale, background] = self.scale_and_background();
            let volume = ensemble.mean_volume;
            let factor = if volume == 0.0 { 0.0 } else { scale * TO_PER_CM / volume };
            for sum in &mut sums {
                let intensity = factor * *sum + background;
                // Processors disagree on the bits of a NaN.
                *sum = if intensity.is_nan() { f64::NAN } else { intensity };
            }
            Ok(sums)
        })
    }

    /// About how many amplitudes [`intensity`](Self::intensity) evaluates, which helps to choose a
    /// device. Each takes a few dozen arithmetic operations.
    #[doc(hidden)]
    pub fn work<'a>(&self, q: impl Into<Q<'a>>) -> Result<f64> {
        let mut ensemble = Ensemble::new(self)?;
        match (q.into(), self.form.symmetry) {
            (Q::Detector(q, _), _) | (Q::Lengths(q), Symmetry::Spherical) => {
                let mut counts = [1; 3];
                for (count, angle) in counts.iter_mut().zip(self.groups()[2]) {
                    *count = angle.samples()?.len();
                }
                Ok(q.len() as f64 * (counts[0] * counts[1]) as f64 * ensemble.terms(counts[2]))
            }
            (Q::Lengths(q), _) => {
                ensemble.stand_upright();
                let total: f64 = q.iter().filter(|q| q.is_finite()).map(|q| q.abs()).sum();
                let mean = total / q.len().max(1) as f64;
                Ok(q.len() as f64 * self.terms_of_average(&ensemble, mean).unwrap_or(0.0))
            }
        }
    }

    /// The mean squared amplitude at each point of the detector.
    fn pattern(
        &self,
        runner: &mut Runner<'_>,
        ensemble: &Ensemble,
        points: Vec<[f64; 2]>,
    ) -> Result<Vec<f64>> {
        let [.., angles] = self.groups();
        let (tilts, spins) = (&tilts(angles)?, &spins(angles)?);
        check_work(tilts.len() as f64 * ensemble.terms(spins.len()))?;
        let mut sums = runner.sums(&points, Terms { tilts, spins, ensemble })?;
        for (sum, [qx, qy]) in sums.iter_mut().zip(points) {
            if !(qx.is_finite() && qy.is_finite()) {
                *sum = f64::NAN;
            }
        }
        Ok(sums)
    }

    /// The same over all orientations, at each length of q.
    fn average(&self, runner: &mut Runner<'_>, ensemble: &Ensemble, q: &[f64]) -> Result<Vec<f64>> {
        let mut averages = vec![f64::NAN; q.len()];
        let mut sorted: Vec<_> =
            q.iter().map(|q| q.abs()).enumerate().filter(|(_, q)| q.is_finite()).collect();
        sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let Some(&(_, largest)) = sorted.last() else { return Ok(averages) };

        check_work(self.terms_of_average(ensemble, largest)?)?;
        let (diameter, spins_for) = (ensemble.diameter(), |q| self.spins_of_average(ensemble, q));

        // The arcs of a batch share their spins.
        let mut waiting = sorted.into_iter().peekable();
        while let Some(spins) = waiting.peek().map(|&(_, q)| spins_for(q)) {
            let (mut arcs, mut points) = (Vec::new(), Vec::new());
            while points.len() < runner.capacity().0
                && let Some((place, q)) = waiting.next_if(|&(_, q)| spins_for(q) == spins)
            {
                let nodes = polar_angles(nodes_for(q * diameter));
                points.extend(nodes.iter().map(|node| [q * node.sin, q * node.cos]));
                arcs.push((place, nodes));
            }
            let terms = Terms { tilts: &[C_ALONG_Y], spins: &azimuths(spins), ensemble };
            let mut sums = runner.sums(&points, terms)?.into_iter();
            for (place, nodes) in arcs {
                averages[place] = nodes.iter().zip(&mut sums).map(|(n, sum)| n.weight * sum).sum();
            }
        }
        Ok(averages)
    }

    fn terms_of_average(&self, ensemble: &Ensemble, q: f64) -> Result<f64> {
        let diameter = ensemble.diameter();
        if !(0.0..=MAX_PHASE).contains(&(q * diameter)) {
            return Err(Error::TooLarge { q, diameter, limit: MAX_PHASE });
        }
        Ok(nodes_for(q * diameter) as f64 * ensemble.terms(self.spins_of_average(ensemble, q)))
    }

    fn spins_of_average(&self, ensemble: &Ensemble, q: f64) -> usize {
        match self.form.symmetry {
            Symmetry::Triaxial => nodes_for(q * ensemble.width()),
            _ => 1,
        }
    }
}

fn check_work(terms: f64) -> Result<()> {
    if terms <= MAX_TERMS { Ok(()) } else { Err(Error::TooMuchWork { terms, limit: MAX_TERMS }) }
}

/// The model's orientation, with each jitter in theta and phi.
fn tilts(angles: &[Setting]) -> Result<Vec<PlainTilt>> {
    let [theta, phi, psi @ ..] = angles else { return Ok(vec![C_ALONG_BEAM]) };
    let view = [theta.value, phi.value, psi.first().map_or(0.0, |psi| psi.value)];
    let axes = [orient::call(1.0, 0.0, view), orient::call(0.0, 1.0, view)];
    let strays = [theta.samples()?, phi.samples()?];
    let mut tilts = Vec::with_capacity(count_combinations(angles, &strays)?);

    // The jitter in theta is a latitude, whose circles shrink towards the poles.
    let [latitudes, longitudes] = strays;
    let by_area =
        |s: Sample| Sample { weight: s.weight * sincos(s.value * FRAC_PI_180).1.abs(), ..s };
    for dtheta in normalised(latitudes.into_iter().map(by_area).collect()) {
        for dphi in &longitudes {
            let [x, y] = axes.map(|axis| jitter::call(axis, [dtheta.value, dphi.value, 0.0]));
            tilts.push(PlainTilt { x, y, weight: dtheta.weight * dphi.weight });
        }
    }
    Ok(tilts)
}

/// Each jitter in psi.
fn spins(angles: &[Setting]) -> Result<Vec<Spin>> {
    let [_, _, psi] = angles else { return Ok(vec![NO_SPIN]) };
    let spin = |dpsi: Sample| {
        let (sin, cos) = sincos(dpsi.value * FRAC_PI_180);
        [cos, sin, dpsi.weight]
    };
    Ok(psi.samples()?.into_iter().map(spin).collect())
}
