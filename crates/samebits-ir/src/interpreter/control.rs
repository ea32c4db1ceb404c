//! The steps that branch and loop.

use super::arithmetic::splat;
use super::frame::{BATCH, Frame, Register, Step, run_all};
use bytemuck::Pod;

/// A register outside a branch, and the one that stands for it inside.
#[derive(Clone, Copy)]
pub struct Packed {
    pub outer: Register,
    pub inner: Register,
}

/// Packs the lanes where `mask` is set into a shorter batch, and runs `body` on that. So a rare
/// branch costs in proportion to the elements that take it.
pub fn branch(mask: Register, inputs: Vec<Packed>, body: Vec<Step>, results: Vec<Packed>) -> Step {
    fn pack<T: Pod>(frame: &Frame<'_>, Packed { outer, inner }: Packed, taken: &[u16]) {
        let (outer, inner) = (frame.lanes::<T>(outer), frame.lanes(inner));
        taken.iter().enumerate().for_each(|(k, &lane)| inner.set(k, outer.get(lane.into())));
    }
    fn unpack<T: Pod>(frame: &Frame<'_>, Packed { outer, inner }: Packed, taken: &[u16]) {
        let (outer, inner) = (frame.lanes::<T>(outer), frame.lanes(inner));
        taken.iter().enumerate().for_each(|(k, &lane)| outer.set(lane.into(), inner.get(k)));
    }
    Box::new(move |frame| {
        if !frame.any(mask) {
            return;
        }
        const { assert!(BATCH <= 1 << u16::BITS) };
        let (mask, mut taken, mut len) = (frame.lanes::<u32>(mask), [0; BATCH], 0);
        for lane in 0..frame.len() {
            taken[len] = lane as u16;
            len += mask.get(lane) as usize & 1;
        }
        for &input in &inputs {
            let pack = if input.outer.width == 4 { pack::<u32> } else { pack::<u64> };
            pack(frame, input, &taken[..len]);
        }
        run_all(&body, &frame.shortened(len));
        for &result in &results {
            let unpack = if result.outer.width == 4 { unpack::<u32> } else { unpack::<u64> };
            unpack(frame, result, &taken[..len]);
        }
    })
}

/// Runs the `parts` of a body `count` times. Each part but the last ends in a break, which clears
/// lanes of `active`; the loop ends when none is left.
pub fn repeat(
    [counter, count]: [Register; 2],
    active: Option<Register>,
    parts: Vec<Vec<Step>>,
) -> Step {
    Box::new(move |frame| {
        active.inspect(|&active| splat(frame, active, u64::MAX));
        for number in 0..frame.scalar::<u32>(count) {
            splat(frame, counter, number.into());
            for (k, part) in parts.iter().enumerate() {
                if k > 0 && active.is_some_and(|active| !frame.any(active)) {
                    return;
                }
                run_all(part, frame);
            }
        }
    })
}
