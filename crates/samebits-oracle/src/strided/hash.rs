//! A hash of all results, which a GPU computes without sending any to the host.
//!
//! It is the sum of each result's bits times an odd key that is made from its input. So the order
//! does not matter, and no single difference can go unseen.

use super::{SIGN, Stride};
use crate::Subject;
use anyhow::Result;
use samebits::prelude::*;
use samebits::{Sink, Source};
use samebits_catalog::{Input, Kind, Output, Tier};

pub const SCATTER: u32 = 0x9e37_79b1;
const MIX: u32 = 0x85eb_ca6b;

/// What one part of the result for the input with these bits adds to the hash.
#[inline(always)]
pub fn term(input: u32, part: u32, result: u32) -> u64 {
    let key = (input ^ part).wrapping_mul(SCATTER);
    u64::from((key ^ key >> 15).wrapping_mul(MIX) | 1) * u64::from(result)
}

#[kernel(helper)]
fn lane_term<B: Backend>(input: U32<B>, part: U32<B>, result: U32<B>) -> U64<B> {
    let key = (input ^ part) * SCATTER;
    ((key ^ key >> 15) * MIX | 1).cast::<u64>() * result.cast::<u64>()
}

/// The inputs that [`Stride::bits`] gives, and their bits, because a kernel sees all NaNs as one.
#[kernel]
fn inputs<B: Backend>(at: Index<B>, start: U32<B>, step: U32<B>, sign: U32<B>) -> (F32<B>, U32<B>) {
    let index = start + at.element();
    let bits = index * step | index * SCATTER & step - 1 | sign;
    (F32::from_bits(bits), bits)
}

#[kernel]
fn add_real<B: Backend>(sum: &mut U64<B>, input: U32<B>, part: U32<B>, result: F32<B>) {
    *sum = *sum + lane_term(input, part, result.to_bits());
}

#[kernel]
fn add_complex<B: Backend>(sum: &mut U64<B>, input: U32<B>, result: C32<B>) {
    let [re, im] = [result.re.to_bits(), result.im.to_bits()];
    *sum = *sum + lane_term(input, input & 0, re) + lane_term(input, input & 0 | 1, im);
}

#[kernel]
fn add_truth<B: Backend>(sum: &mut U64<B>, input: U32<B>, result: I32<B>) {
    *sum = *sum + lane_term(input, input & 0, result.to_f32().to_bits());
}

/// The hash of one tier's results on this device.
pub fn on(device: &Device, subject: Subject, tier: Tier, stride: Stride) -> Result<u64> {
    let length = stride.magnitudes().min(1 << 22);
    let mut sums = device.zeros::<u64>(length as usize)?;
    let (mut x, mut bits) = (device.buffer(), device.buffer());
    let mut reals = [device.buffer(), device.buffer()];
    let (mut complex, mut truth) = (device.buffer(), device.buffer());
    let starts = (0..stride.magnitudes()).step_by(length as usize);
    for (start, sign) in starts.flat_map(|start| [(start, 0), (start, SIGN)]) {
        inputs::launch(device, length as usize, start, stride.mask() + 1, sign)
            .write((&mut x, &mut bits))?;
        let evaluate = |outputs: &mut [Output<'_>]| {
            subject.function.evaluate_into(device, tier, &[Input::F32(Source::Buffer(&x))], outputs)
        };
        match subject.function.results {
            [Kind::Complex] => {
                evaluate(&mut [Output::C32(Sink::Buffer(&mut complex))])?;
                add_complex::launch(device, &mut sums, &bits, &complex).run()?;
            }
            [Kind::Truth] => {
                evaluate(&mut [Output::I32(Sink::Buffer(&mut truth))])?;
                add_truth::launch(device, &mut sums, &bits, &truth).run()?;
            }
            results => {
                let outputs = &mut reals.each_mut().map(|real| Output::F32(Sink::Buffer(real)));
                evaluate(&mut outputs[..results.len()])?;
                for (part, real) in (0u32..).zip(&reals[..results.len()]) {
                    add_real::launch(device, &mut sums, &bits, part, real).run()?;
                }
            }
        }
    }
    Ok(sums.to_vec()?.into_iter().fold(0, u64::wrapping_add))
}
