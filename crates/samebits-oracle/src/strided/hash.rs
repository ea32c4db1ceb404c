//! A hash of all results, which a GPU computes without sending any to the host.
//!
//! It is the sum of each result's bits times an odd key that is made from its input. So the order
//! does not matter, and no single difference can go unseen.

use super::{SIGN, Stride};
use crate::Subject;
use anyhow::Result;
use samebits::prelude::*;
use samebits::{Operand, Sink, Source};
use samebits_catalog::{Input, Kind, Output, Tier};

pub const SCATTER: u32 = 0x9e37_79b1;
const MIX: u32 = 0x85eb_ca6b;

#[inline(always)]
pub fn key(input: u32) -> u32 {
    let scattered = input.wrapping_mul(SCATTER);
    (scattered ^ (scattered >> 15)).wrapping_mul(MIX) | 1
}

/// What one part of a result adds to the hash.
#[inline(always)]
pub fn term(key: u32, part: u32, result: u32) -> u64 {
    u64::from(key ^ (part << 20)) * u64::from(result)
}

#[kernel(helper)]
fn lane_term<B: Backend>(key: U32<B>, part: impl Operand<U32<B>, B>, result: F32<B>) -> U64<B> {
    (key ^ (part.lanes() << 20)).cast::<u64>() * result.to_bits().cast::<u64>()
}

/// The inputs that [`Stride::bits`] gives, and their keys. Storing the NaNs makes them all one.
#[kernel]
fn inputs<B: Backend>(at: Index<B>, start: U32<B>, step: U32<B>, sign: U32<B>) -> (F32<B>, U32<B>) {
    let index = start + at.element();
    let bits = (index * step) | ((index * SCATTER) & (step - 1)) | sign;
    let scattered = bits * SCATTER;
    (F32::from_bits(bits), ((scattered ^ (scattered >> 15)) * MIX) | 1)
}

#[kernel]
fn add_real<B: Backend>(sum: &mut U64<B>, key: U32<B>, part: U32<B>, result: F32<B>) {
    *sum += lane_term(key, part, result);
}

#[kernel]
fn add_complex<B: Backend>(sum: &mut U64<B>, key: U32<B>, result: C32<B>) {
    *sum += lane_term(key, 0, result.re) + lane_term(key, 1, result.im);
}

#[kernel]
fn add_integer<B: Backend>(sum: &mut U64<B>, key: U32<B>, part: U32<B>, result: I32<B>) {
    *sum += lane_term(key, part, result.to_f32());
}

/// The hash of one tier's results on this device.
pub fn on(device: &Device, subject: Subject, tier: Tier, stride: Stride) -> Result<u64> {
    let length = stride.magnitudes().min(1 << 22);
    let mut sums = device.zeros::<u64>(length as usize)?;
    let (mut x, mut keys) = (device.buffer(), device.buffer());
    let mut reals = [device.buffer(), device.buffer()];
    let (mut complex, mut integers) = (device.buffer(), device.buffer());
    let starts = (0..stride.magnitudes()).step_by(length as usize);
    for (start, sign) in starts.flat_map(|start| [(start, 0), (start, SIGN)]) {
        inputs::launch(device, length as usize, start, stride.mask() + 1, sign)
            .write((&mut x, &mut keys))?;
        let evaluate = |outputs: &mut [Output<'_>]| {
            subject.function.evaluate_into(device, tier, &[Input::F32(Source::Buffer(&x))], outputs)
        };
        match subject.function.results {
            [Kind::Complex] => {
                evaluate(&mut [Output::C32(Sink::Buffer(&mut complex))])?;
                add_complex::launch(device, &mut sums, &keys, &complex).run()?;
            }
            [Kind::Truth] => {
                evaluate(&mut [Output::I32(Sink::Buffer(&mut integers))])?;
                add_integer::launch(device, &mut sums, &keys, 0, &integers).run()?;
            }
            [Kind::Real, Kind::Integer] => {
                let real = Output::F32(Sink::Buffer(&mut reals[0]));
                evaluate(&mut [real, Output::I32(Sink::Buffer(&mut integers))])?;
                add_real::launch(device, &mut sums, &keys, 0, &reals[0]).run()?;
                add_integer::launch(device, &mut sums, &keys, 1, &integers).run()?;
            }
            results => {
                let outputs = &mut reals.each_mut().map(|real| Output::F32(Sink::Buffer(real)));
                evaluate(&mut outputs[..results.len()])?;
                for (part, real) in (0u32..).zip(&reals[..results.len()]) {
                    add_real::launch(device, &mut sums, &keys, part, real).run()?;
                }
            }
        }
    }
    Ok(sums.to_vec()?.into_iter().fold(0, u64::wrapping_add))
}
