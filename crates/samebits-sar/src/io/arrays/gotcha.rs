//! The files of AFRL's GOTCHA volumetric data set: one MAT struct for each degree of azimuth.

use super::conversion::Role;
use super::variables::{Variables, Wanted};
use crate::error::{Result, require};
use crate::history::PhaseHistory;
use crate::io::read_options::Autofocus;
use num_complex::{Complex32, Complex64};
use samebits_focus::geometry::phase::phasor;
use samebits_focus::radar::collection::{Collection, Sign};
use samebits_focus::radar::pulse::Pulse;
use std::f64::consts::TAU;

pub const WANTED: [Wanted; 7] = [
    ("data.fp", Role::Signal { pulse_axis: 1 }),
    ("data.freq", Role::Parameter),
    ("data.x", Role::Parameter),
    ("data.y", Role::Parameter),
    ("data.z", Role::Parameter),
    ("data.af.r_correct", Role::Parameter),
    ("data.af.ph_correct", Role::Parameter),
];

pub fn history(variables: &mut Variables, autofocus: Autofocus) -> Result<PhaseHistory> {
    let ([count, samples], mut signal) = variables.required("data.fp")?.into_signal()?;
    let (f0, df) = fit_line(&variables.required("data.freq")?.vector(samples, "samples")?)?;

    let mut per_pulse = |name| -> Result<_> {
        let values = variables.required(name)?.vector(count, "pulses")?;
        let good = values.iter().take_while(|value| value.is_finite()).count();
        require!(good == count, Data, "pulse {good}: `{name}` is {}", values[good]);
        Ok(values)
    };
    let (x, y, z) = (per_pulse("data.x")?, per_pulse("data.y")?, per_pulse("data.z")?);
    // The two corrections only work together.
    let (metres, radians) = match autofocus {
        Autofocus::None => (vec![0.0; count], vec![0.0; count]),
        Autofocus::File => (per_pulse("data.af.r_correct")?, per_pulse("data.af.ph_correct")?),
    };
    // The file's own `r0` is rounded to about a millimetre, so the position's norm replaces it.
    let pulse = |p: usize| {
        let pulse = Pulse::new(f0, df, [x[p], y[p], z[p]], [x[p], y[p], z[p]]);
        pulse.with_r0(pulse.r0 + metres[p])
    };
    let collection = Collection::new((0..count).map(pulse).collect(), samples, Sign::Negative)?;
    for (pulse, radians) in signal.chunks_mut(samples).zip(radians) {
        let turn = phasor(radians / TAU);
        for sample in pulse {
            let turned = Complex64::new(sample.re.into(), sample.im.into()) * turn;
            *sample = Complex32::new(turned.re as f32, turned.im as f32);
        }
    }
    PhaseHistory::new(collection, signal)
}

/// The first frequency and the step. The stored ones are rounded to 1024 Hz, so a line is fitted.
fn fit_line(frequencies: &[f64]) -> Result<(f64, f64)> {
    let count = frequencies.len() as f64;
    let mean = frequencies.iter().sum::<f64>() / count;
    let centred = || (0..).map(|k| f64::from(k) - 0.5 * (count - 1.0)).zip(frequencies);
    let spread: f64 = centred().map(|(k, _)| k * k).sum();
    let step = centred().map(|(k, hertz)| k * (hertz - mean)).sum::<f64>() / spread;
    let even = centred().all(|(k, hertz)| (hertz - mean - k * step).abs() < 0.05 * step);
    require!(even, Data, "`data.freq` does not rise in even steps");
    Ok((mean - 0.5 * (count - 1.0) * step, step))
}

/// Orders the parts anticlockwise, starting after the widest gap between them.
pub fn sort_by_azimuth<T>(parts: &mut [(T, PhaseHistory)]) {
    // Rises with the azimuth from 0 to 4, and needs no arctangent.
    let bearing = |(_, history): &(T, PhaseHistory)| {
        let [x, y, _] = history.collection().middle().tx;
        let cosine = x / (x.abs() + y.abs());
        if y < 0.0 { 3.0 + cosine } else { 1.0 - cosine }
    };
    parts.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
    let before = |k: usize| (k + parts.len() - 1) % parts.len();
    let gap = |k: usize| (bearing(&parts[k]) - bearing(&parts[before(k)])).rem_euclid(4.0);
    let widest = (0..parts.len()).fold(0, |best, k| if gap(k) > gap(best) { k } else { best });
    // A whole circle has no gap to speak of, and starts at zero degrees.
    if gap(widest) > 3.0 * gap(0) {
        parts.rotate_left(widest);
    }
}
