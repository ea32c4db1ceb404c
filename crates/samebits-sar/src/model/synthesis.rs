//! The samples of point scatterers on the Earth, a few pulses at a time.

use super::earth::{Earth, Vector};
use super::echo::{Model, one_echo};
use super::troposphere;
use super::turns::part_turn;
use super::{Pulse, Scatterer, Sign};
use crate::error::require;
use crate::{Result, SPEED_OF_LIGHT};
use num_complex::Complex32;
use samebits::prelude::*;

/// The sign of the phase of what is made here.
pub const SIGN: Sign = Sign::Negative;

pub struct Synthesis<'a> {
    earth: &'a Earth,
    model: Model,
    targets: Vec<Target>,
}

struct Target {
    site: [[f64; 3]; 3],
    /// The first and last times at which it is in the beam.
    lit: [f64; 2],
    amplitude: Complex32,
}

impl<'a> Synthesis<'a> {
    pub fn new(earth: &'a Earth, pulses: &[Pulse], scatterers: &[Scatterer]) -> Result<Self> {
        super::simulate::check(scatterers)?;
        let total: f64 = scatterers.iter().map(|scatterer| scatterer.amplitude.l1_norm()).sum();
        require!(total <= 1e36, Data, "the amplitudes add up to {total:e}, and the limit is 1e36");
        let model = Model::new(earth, pulses);
        let target = |&Scatterer { position, amplitude }: &Scatterer| {
            // One pulse more at each end, so that no rounding leaves part of the dwell dark.
            let [first, last] = earth.nominal_dwell(position);
            Target {
                site: troposphere::site::call(position, model.globe),
                lit: [first - earth.interval, last + earth.interval],
                amplitude: Complex32::new(amplitude.re as f32, amplitude.im as f32),
            }
        };
        let targets = scatterers.iter().map(target).collect();
        Ok(Self { earth, model, targets })
    }

    /// How many pulses to make at once: enough to share among threads, in a few megabytes.
    pub fn batch(&self, samples: usize) -> usize {
        const BYTES: usize = 1 << 23;
        (BYTES / (8 * samples + 32 * self.targets.len() + 1024)).max(1)
    }

    /// Fills `signal` with the samples of each of `pulses` in turn.
    pub fn make(
        &self,
        device: &Device,
        pulses: &[(Pulse, Vector)],
        signal: &mut [Complex32],
    ) -> Result<()> {
        let (mut phases, mut amplitudes) = (Vec::new(), Vec::new());
        for (pulse, vector) in pulses {
            let flight = self.model.flight(self.earth, pulse, vector);
            for &Target { site, lit, amplitude } in &self.targets {
                let is_lit = (lit[0]..=lit[1]).contains(&vector.time);
                amplitudes.push(if is_lit { amplitude } else { Complex32::ZERO });
                let echo =
                    if is_lit { one_echo::call(flight, site, self.model.legs) } else { [0.0; 2] };
                phases.push(phase(pulse, vector, echo));
            }
        }
        let (shape, count) = ([pulses.len(), signal.len() / pulses.len()], self.targets.len());
        Ok(sum_of_echoes::launch(device, shape, count as u32, &phases, &amplitudes)
            .write(signal)?)
    }
}

/// An echo's phase in turns, as a polynomial in the sample's number.
fn phase(pulse: &Pulse, vector: &Vector, [path, rate]: [f64; 2]) -> [f64; 3] {
    let (Pulse { f0, df, .. }, [linear, square]) = (*pulse, vector.rate_terms);
    let (delay, below) = (path / SPEED_OF_LIGHT, f0 - 0.5 * (vector.band[0] + vector.band[1]));
    [
        f0 * delay + rate * below * (linear + below * square),
        df * (delay + rate * (linear + 2.0 * below * square)),
        df * df * rate * square,
    ]
    .map(|turns| turns * f64::from(SIGN.value()))
}

/// Only the whole turns need double precision, since the samples are stored in single.
#[kernel]
fn sum_of_echoes<B: Backend>(
    at: Index<B>,
    targets: Uniform<B>,
    phases: Table<[F64<B>; 3]>,
    amplitudes: Table<C32<B>>,
) -> C32<B> {
    let (sample, first) = (at.column().to_f64(), at.row() * targets);
    targets.fold(C32::new(0.0, 0.0), |sum, target| {
        let [constant, linear, square] = phases.at(first + target);
        let turns = sample.mul_add(sample.mul_add(square, linear), constant);
        let phasor = part_turn(turns).phasor();
        amplitudes.at(first + target).mul_add(phasor, sum)
    })
}
