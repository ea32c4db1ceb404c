//! The tight loop of a strided sweep.
//!
//! It estimates each error from the `f64` reference, on the high side where it cannot tell. MPFR
//! then judges whatever might be the largest error so far, so every figure reported is MPFR's.
//! Chunks in which every result is the rounded reference need neither.
//!
//! In the correctly rounded tier, MPFR judges every result that the reference does not confirm.

use super::{SIGN, Stride, hash};
use crate::envelope::Envelope;
use crate::reference::Reference;
use crate::{Judge, Measure, Unit, Worst, rounding};
use anyhow::Result;
use samebits::{Device, Source};
use samebits_catalog::{Array, Input, Tier};

pub const CHUNK: usize = 2048;

/// How far an estimate may be from MPFR's error, in the unit of either.
const TOLERANCE: f64 = 1e-4;

const STORED_NAN: u32 = 0x7fc0_0000;

/// What an infinity counts as.
const OVERFLOW: f64 = 2.0 * (1u128 << 127) as f64;

/// One tier, and what has been found of it.
struct Tally {
    tier: Tier,
    measure: Measure,
    worst: Worst,
    hash: u64,
}

pub struct Screen<'a> {
    judge: &'a Judge,
    reference: &'a Reference,
    envelope: Option<Envelope>,
    device: &'a Device,
    tallies: Vec<Tally>,
    x: Vec<f32>,
    wide: Vec<f64>,
    keys: Vec<u32>,
    truth: [Vec<f64>; 2],
    /// The truth, as a correctly rounding kernel would store it.
    nearest: [Vec<f32>; 2],
    /// The envelope, or zero.
    heights: Vec<f64>,
    results: Vec<Array>,
    found: [Vec<f32>; 2],
    estimates: [Vec<f64>; 2],
}

impl<'a> Screen<'a> {
    pub fn new(
        judge: &'a Judge,
        reference: &'a Reference,
        envelope: Option<Envelope>,
        device: &'a Device,
    ) -> Self {
        let subject = judge.subject;
        let tally = |tier| Tally {
            tier,
            measure: Measure::new(subject, tier),
            worst: Worst::default(),
            hash: 0,
        };
        let results = subject.function.results.iter();
        Self {
            judge,
            reference,
            envelope,
            device,
            tallies: judge.tiers.iter().copied().map(tally).collect(),
            x: vec![0.0; CHUNK],
            wide: vec![0.0; CHUNK],
            keys: vec![0; CHUNK],
            truth: [vec![0.0; CHUNK], vec![0.0; CHUNK]],
            nearest: [vec![0.0; CHUNK], vec![0.0; CHUNK]],
            heights: vec![0.0; CHUNK],
            results: results.map(|kind| Array::empty(kind.dtype(subject.precision))).collect(),
            found: [vec![0.0; CHUNK], vec![0.0; CHUNK]],
            estimates: [vec![0.0; CHUNK], vec![0.0; CHUNK]],
        }
    }

    /// The largest error and the hash of each tier.
    pub fn finish(self) -> Vec<(Worst, u64)> {
        self.tallies.iter().map(|tally| (tally.worst, tally.hash)).collect()
    }

    /// Takes [`CHUNK`] magnitudes from `start` on, with both signs.
    pub fn chunk(&mut self, stride: Stride, start: u32) -> Result<()> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(screen: &mut Screen, stride: Stride, start: u32) -> Result<()> {
                screen.both_signs(stride, start)
            }
            // SAFETY: the processor has AVX2.
            return unsafe { with_avx2(self, stride, start) };
        }
        self.both_signs(stride, start)
    }

    #[inline(always)]
    fn both_signs(&mut self, stride: Stride, start: u32) -> Result<()> {
        for sign in [0, SIGN] {
            for (index, (x, key)) in self.x.iter_mut().zip(&mut self.keys).enumerate() {
                let bits = sign | stride.bits(start + index as u32);
                (*x, *key) = (f32::from_bits(bits), hash::key(bits));
            }
            self.find_truth(sign == SIGN);
            if self.judge.tiers != [Tier::Correct] {
                self.round_truth();
            }
            for tally in 0..self.tallies.len() {
                self.evaluate(tally)?;
                if self.tallies[tally].tier == Tier::Correct {
                    self.confirm_rounding(tally);
                } else if !self.is_correctly_rounded() && self.estimate(tally) {
                    self.confirm(tally);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_truth(&mut self, is_negated: bool) {
        if let Some(mirror) = self.reference.mirror.filter(|_| is_negated) {
            for (truth, factor) in self.truth.iter_mut().zip(mirror).filter(|(_, f)| *f != 1.0) {
                truth.iter_mut().for_each(|y| *y *= factor);
            }
            return;
        }
        self.wide.iter_mut().zip(&self.x).for_each(|(wide, &x)| *wide = x.into());
        self.reference.fill(&self.wide, self.truth.each_mut().map(|truth| &mut truth[..]));
        if let Some(envelope) = self.envelope {
            for (height, &x) in self.heights.iter_mut().zip(&self.wide) {
                *height = envelope(&[x, 0.0, 0.0, 0.0]);
            }
        }
    }

    #[inline(always)]
    fn round_truth(&mut self) {
        for part in 0..self.judge.subject.parts() {
            for (nearest, &truth) in self.nearest[part].iter_mut().zip(&self.truth[part]) {
                let rounded = (truth as f32).to_bits();
                *nearest =
                    f32::from_bits(if rounded << 1 > 0xff00_0000 { STORED_NAN } else { rounded });
            }
        }
    }

    fn is_correctly_rounded(&self) -> bool {
        let bits = bytemuck::cast_slice::<f32, u32>;
        (0..self.judge.subject.parts()).all(|k| bits(&self.found[k]) == bits(&self.nearest[k]))
    }

    /// Fills `found`, and adds it to the hash.
    #[inline(always)]
    fn evaluate(&mut self, tally: usize) -> Result<()> {
        let (subject, tally) = (self.judge.subject, &mut self.tallies[tally]);
        let mut outputs: Vec<_> = self.results.iter_mut().map(Array::output).collect();
        let inputs = [Input::F32(Source::Slice(&self.x))];
        subject.function.evaluate_into(self.device, tally.tier, &inputs, &mut outputs)?;
        for (part, result) in self.results.iter_mut().enumerate() {
            match result {
                Array::F32(values) => std::mem::swap(values, &mut self.found[part]),
                Array::I32(values) => {
                    self.found[part].iter_mut().zip(values).for_each(|(y, n)| *y = *n as f32);
                }
                Array::C32(values) => {
                    let [re, im] = &mut self.found;
                    for ((re, im), z) in re.iter_mut().zip(im).zip(values) {
                        (*re, *im) = (z.re, z.im);
                    }
                }
                Array::F64(_) | Array::C64(_) => unreachable!("the precision is single"),
            }
        }
        for (part, found) in (0..).zip(&self.found[..subject.parts()]) {
            let mut sum = tally.hash;
            for (&key, y) in self.keys.iter().zip(found) {
                sum = sum.wrapping_add(hash::term(key, part, y.to_bits()));
            }
            tally.hash = sum;
        }
        Ok(())
    }

    /// Fills the first of `estimates`, and says whether any needs MPFR.
    #[inline(always)]
    fn estimate(&mut self, tally: usize) -> bool {
        let (tally, parts) = (&self.tallies[tally], self.judge.subject.parts());
        let Measure { unit, of_modulus, .. } = tally.measure;
        for part in 0..parts {
            let rows = self.estimates[part].iter_mut().zip(&self.found[part]);
            let rows = rows.zip(&self.truth[part]).zip(&self.heights);
            // The complex functions of a real argument all have a modulus of 1.
            let least = if of_modulus { 1.0 + f64::EPSILON } else { f32::MIN_POSITIVE.into() };
            let scale = |truth: f64, height: f64| larger(truth.abs(), larger(height, least));
            let free_zeros = of_modulus || self.judge.subject.function.name == "phasor";
            macro_rules! each {
                ($per_unit:expr) => {
                    for (((estimate, &found), &truth), &height) in rows {
                        let per_unit = $per_unit(scale(truth, height));
                        let signed = !free_zeros & (height == 0.0);
                        *estimate = error(found.into(), truth, per_unit, signed);
                    }
                };
            }
            match unit {
                Unit::Exact => each!(|_| f64::MAX),
                Unit::Ulp => each!(ulps_per_unit),
                Unit::Fraction { bits } => each!(|height| f64::from(1 << bits) / height),
                Unit::Angle => unreachable!("atan2 has two arguments"),
            }
        }
        let [first, second] = &mut self.estimates;
        if of_modulus {
            first.iter_mut().zip(second).for_each(|(a, b)| *a = (*a * *a + *b * *b).sqrt());
        } else if parts == 2 {
            first.iter_mut().zip(second).for_each(|(a, b)| *a = larger(*a, *b));
        }
        let threshold = tally.threshold();
        first.iter().fold(false, |any, &estimate| any | (estimate > threshold))
    }

    #[inline(always)]
    fn confirm_rounding(&mut self, tally: usize) {
        let tally = &mut self.tallies[tally];
        for (truth, found) in self.truth.iter().zip(&self.found).take(self.judge.subject.parts()) {
            let mut in_doubt = false;
            for (&y, &ours) in truth.iter().zip(found) {
                in_doubt |= !rounding::confirms(y, ours);
            }
            // One wrong result is enough, and there may be billions.
            if !in_doubt || tally.worst.error.is_infinite() {
                continue;
            }
            for index in (0..CHUNK).filter(|&k| !rounding::confirms(truth[k], found[k])) {
                let (case, found) = ([self.x[index].into(), 0.0, 0.0, 0.0], self.found.each_ref());
                let judged = self.judge.judge(tally.tier, case, found.map(|y| y[index].into()));
                tally.worst = tally.worst.or(judged);
            }
        }
    }

    /// Judges by MPFR from the largest estimate down, until the rest cannot matter.
    fn confirm(&mut self, tally: usize) {
        let (tally, estimates) = (&mut self.tallies[tally], &mut self.estimates[0]);
        loop {
            let largest = (0..CHUNK).max_by_key(|&index| estimates[index].to_bits());
            let Some(index) = largest.filter(|&index| estimates[index] > tally.threshold()) else {
                return;
            };
            let (case, found) = ([self.x[index].into(), 0.0, 0.0, 0.0], self.found.each_ref());
            let judged = self.judge.judge(tally.tier, case, found.map(|y| y[index].into()));
            tally.worst = tally.worst.or(judged);
            estimates[index] = 0.0;
        }
    }
}

impl Tally {
    /// An estimate above this may be a new largest error, or the first beyond the bound.
    fn threshold(&self) -> f64 {
        match self.worst.error {
            error if error > self.measure.bound => 2.0 * error,
            error => (error + TOLERANCE).min(self.measure.bound),
        }
    }
}

/// One instruction, unlike `max`. `b` if `a` is NaN.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The inverse of an ULP. A reference that is a power of two may stand for a little less.
#[inline(always)]
fn ulps_per_unit(scale: f64) -> f64 {
    let field = larger(f64::from_bits(scale.to_bits() - 1), f32::MIN_POSITIVE.into());
    f64::from_bits(((2 * 1023 + 23) << 52) - (field.to_bits() & 0x7ff << 52))
}

/// [`Measure::error`] without branches. `signed` says whether a zero must have the truth's sign.
#[inline(always)]
fn error(found: f64, truth: f64, per_unit: f64, signed: bool) -> f64 {
    let same_sign = (found.to_bits() ^ truth.to_bits()) as i64 >= 0;
    let overflows = found.is_infinite() & (truth.abs() >= OVERFLOW) & same_sign;
    let error = (found.clamp(-OVERFLOW, OVERFLOW) - truth).abs() * per_unit;
    let wrong_zero =
        (found == 0.0) & !same_sign & signed | (truth == 0.0) & (found != 0.0) & signed;
    match overflows | found.is_nan() & truth.is_nan() {
        true => 0.0,
        false if wrong_zero | error.is_nan() => f64::INFINITY,
        false => error,
    }
}
