//! Curves and patterns. A curve is the pattern of a spinning particle, averaged along an arc.

use crate::ensemble::Ensemble;
use crate::quadrature::{MAX_PHASE, azimuths, nodes_for, polar_angles};
use crate::sum::{PlainTilt, Runner, Spin, Sums, Terms};
use crate::{Error, Model, Result, Symmetry, sampling};
use samebits::{Device, with_standard_floats};
use std::collections::BTreeMap;

/// The most amplitudes in one intensity.
const MAX_TERMS: f64 = 1e10;
/// From (10⁻⁶ Å⁻²)² Å³ to cm⁻¹.
pub(crate) const TO_PER_CM: f64 = 1e-4;

const C_ALONG_Y: PlainTilt = PlainTilt { x: [1.0, 0.0, 0.0], y: [0.0, 0.0, 1.0], weight: 1.0 };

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

impl Q<'_> {
    /// The points on a detector. A length lies along x.
    pub(crate) fn points(self) -> Result<Vec<[f64; 2]>> {
        match self {
            Self::Lengths(q) => Ok(q.iter().map(|&q| [q, 0.0]).collect()),
            Self::Detector(qx, qy) if qx.len() == qy.len() => {
                Ok(qx.iter().zip(qy).map(|(&x, &y)| [x, y]).collect())
            }
            Self::Detector(qx, qy) => Err(Error::LengthMismatch { qx: qx.len(), qy: qy.len() }),
        }
    }
}

pub(crate) fn length(&[qx, qy]: &[f64; 2]) -> f64 {
    (qx * qx + qy * qy).sqrt()
}

/// Processors disagree on the bits of a NaN.
pub(crate) fn canonical(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value }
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
            self.intensities(&mut Runner { device, launch: self.form.launch, stop }, q)
        })
    }

    fn intensities(&self, runner: &mut Runner<'_>, q: Q<'_>) -> Result<Vec<f64>> {
        let (points, averaged) = (q.points()?, self.is_averaged(q));
        let forward = Ensemble::new(self, 0.0, averaged)?;
        let [own, edges, angles] = self.groups();
        let mut sampled = own.iter().chain(edges).chain(if averaged { &[] } else { angles });
        let sums = match sampled.any(|setting| setting.is_automatic()) {
            true => self.sums_by_level(runner, &points, forward.diameter(), averaged)?,
            false => self.sums(runner, &forward, &points)?,
        };
        let [scale, background] = self.scale_and_background();
        let volume = forward.mean_volume;
        let factor = if volume == 0.0 { 0.0 } else { scale * TO_PER_CM / volume };
        Ok(sums.iter().map(|[_, square]| canonical(factor * square + background)).collect())
    }

    /// About how many amplitudes [`intensity`](Self::intensity) evaluates, which helps to choose a
    /// device. Each takes a few dozen arithmetic operations.
    #[doc(hidden)]
    pub fn work<'a>(&self, q: impl Into<Q<'a>>) -> Result<f64> {
        let q = q.into();
        let points = q.points()?;
        let total: f64 = points.iter().map(length).filter(|q| q.is_finite()).sum();
        let mean = total / points.len().max(1) as f64;
        let terms = Ensemble::new(self, mean, self.is_averaged(q))
            .and_then(|ensemble| self.terms(&ensemble, mean));
        // What is wrong is for the calculation to say.
        Ok(points.len() as f64 * terms.unwrap_or(0.0))
    }

    /// Whether `q` calls for an average over all orientations.
    pub(crate) fn is_averaged(&self, q: Q<'_>) -> bool {
        matches!(q, Q::Lengths(_)) && self.form.symmetry != Symmetry::Spherical
    }

    /// The sums at each point, with distributions sampled as finely as its q needs.
    fn sums_by_level(
        &self,
        runner: &mut Runner<'_>,
        points: &[[f64; 2]],
        diameter: f64,
        averaged: bool,
    ) -> Result<Vec<Sums>> {
        let mut levels = BTreeMap::<u64, Vec<usize>>::new();
        for (place, point) in points.iter().enumerate() {
            levels
                .entry(sampling::level(length(point), diameter).to_bits())
                .or_default()
                .push(place);
        }
        let mut sums = vec![[0.0; 2]; points.len()];
        // The highest goes first, so that too much work is refused before any is done.
        for (level, places) in levels.into_iter().rev() {
            let ensemble = Ensemble::new(self, f64::from_bits(level), averaged)?;
            let points: Vec<_> = places.iter().map(|&place| points[place]).collect();
            for (place, found) in places.into_iter().zip(self.sums(runner, &ensemble, &points)?) {
                sums[place] = found;
            }
        }
        Ok(sums)
    }

    /// The sums over an ensemble at each point.
    pub(crate) fn sums(
        &self,
        runner: &mut Runner<'_>,
        ensemble: &Ensemble,
        points: &[[f64; 2]],
    ) -> Result<Vec<Sums>> {
        if ensemble.averaged {
            return self.average(runner, ensemble, points);
        }
        check_work(self.terms(ensemble, 0.0)?)?;
        let mut sums = runner.sums(points, ensemble.blocks())?;
        for (sums, [qx, qy]) in sums.iter_mut().zip(points) {
            if !(qx.is_finite() && qy.is_finite()) {
                *sums = [f64::NAN; 2];
            }
        }
        Ok(sums)
    }

    /// The same over all orientations, at points along x.
    fn average(
        &self,
        runner: &mut Runner<'_>,
        ensemble: &Ensemble,
        points: &[[f64; 2]],
    ) -> Result<Vec<Sums>> {
        let mut averages = vec![[f64::NAN; 2]; points.len()];
        let mut sorted: Vec<_> = points
            .iter()
            .map(|[q, _]| q.abs())
            .enumerate()
            .filter(|(_, q)| q.is_finite())
            .collect();
        sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let Some(&(_, largest)) = sorted.last() else { return Ok(averages) };

        check_work(self.terms(ensemble, largest)?)?;
        let (diameter, width) = (ensemble.diameter(), ensemble.width());
        let spins_for = |q| self.spins_of_average(q * width);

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
            let mut sums = spun(runner, ensemble, &points, &azimuths(spins))?.into_iter();
            for (place, nodes) in arcs {
                let (mut amplitude, mut square) = (0.0, 0.0);
                for (node, sums) in nodes.iter().zip(&mut sums) {
                    amplitude += node.weight * sums[0];
                    square += node.weight * sums[1];
                }
                averages[place] = [amplitude, square];
            }
        }
        Ok(averages)
    }

    /// The amplitudes in one intensity at `q`.
    fn terms(&self, ensemble: &Ensemble, q: f64) -> Result<f64> {
        if !ensemble.averaged {
            let count =
                |terms: Terms<'_>| terms.tilts.len() as f64 * terms.per_tilt(terms.spins.len());
            return Ok(ensemble.blocks().map(count).sum());
        }
        let diameter = ensemble.diameter();
        if !(0.0..=MAX_PHASE).contains(&(q * diameter)) {
            return Err(Error::TooLarge { q, diameter, limit: MAX_PHASE });
        }
        let spins = self.spins_of_average(q * ensemble.width());
        let per_tilt: f64 = ensemble.blocks().map(|terms| terms.per_tilt(spins)).sum();
        Ok(nodes_for(q * diameter) as f64 * per_tilt)
    }

    /// The turns about c for this product of q and the particles' width.
    fn spins_of_average(&self, phase: f64) -> usize {
        match self.form.symmetry {
            Symmetry::Triaxial => nodes_for(phase),
            _ => 1,
        }
    }
}

/// The sums at each `[qab, qc]`, over these turns about c.
fn spun(
    runner: &mut Runner<'_>,
    ensemble: &Ensemble,
    points: &[[f64; 2]],
    spins: &[Spin],
) -> Result<Vec<Sums>> {
    let blocks = || ensemble.blocks().map(|terms| Terms { tilts: &[C_ALONG_Y], spins, ..terms });
    if ensemble.fringes_end == f64::INFINITY {
        return runner.sums(points, blocks());
    }
    let has_fringes = |[_, qc]: &[f64; 2]| *qc <= ensemble.fringes_end;
    let (near, far): (Vec<_>, Vec<_>) = points.iter().copied().partition(has_fringes);
    let mut near = runner.sums(&near, blocks())?.into_iter();

    // A unit length at qc = 0 leaves the cross-section's sums.
    let across: Vec<_> = far.iter().map(|&[qab, _]| [qab, 0.0]).collect();
    let units: Vec<_> =
        blocks().map(|terms| [[1.0, terms.edges[2].iter().map(|row| row[1]).sum()]]).collect();
    let sections = blocks()
        .zip(&units)
        .map(|(terms, unit)| Terms { edges: [terms.edges[0], terms.edges[1], unit], ..terms });
    let sections = runner.sums(&across, sections)?;
    let mut far = sections.iter().zip(far).map(|(sums, [_, qc])| [0.0, 2.0 * sums[1] / (qc * qc)]);
    Ok(points
        .iter()
        .filter_map(|point| if has_fringes(point) { near.next() } else { far.next() })
        .collect())
}

fn check_work(terms: f64) -> Result<()> {
    if terms <= MAX_TERMS { Ok(()) } else { Err(Error::TooMuchWork { terms, limit: MAX_TERMS }) }
}
