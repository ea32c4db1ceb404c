//! The steps that branch and loop.
//!
//! The lanes that take a branch, or are still in a loop, are packed into a shorter batch. So both
//! cost in proportion to the elements that need them.

use super::arithmetic::splat;
use super::frame::{BATCH, Frame, Register, Step, run_all};
use bytemuck::Pod;

/// A register outside a block, and the one that stands for it inside.
#[derive(Clone, Copy)]
pub struct Packed {
    pub outer: Register,
    pub inner: Register,
}

/// A part of a loop's body, and the break that ends it.
pub struct Part {
    pub steps: Vec<Step>,
    pub mask: Register,
    /// The loop's varying registers that are in use at the break.
    pub live: Vec<Register>,
}

/// Some lanes of a batch, in ascending order.
struct Chosen {
    lanes: [u16; BATCH],
    len: usize,
}

impl Chosen {
    #[inline(always)]
    fn new(len: usize, is_chosen: impl Fn(usize) -> bool) -> Self {
        let mut chosen = Self { lanes: [0; BATCH], len: 0 };
        for lane in 0..len {
            chosen.lanes[chosen.len] = lane as u16;
            chosen.len += usize::from(is_chosen(lane));
        }
        chosen
    }

    /// Moves these lanes of the outer register to the start of the inner, which may be the same.
    fn pack(&self, frame: &Frame<'_>, Packed { outer, inner }: Packed) {
        self.copy(frame, [outer, inner], |k, lane| [lane, k]);
    }

    fn unpack(&self, frame: &Frame<'_>, Packed { outer, inner }: Packed) {
        self.copy(frame, [inner, outer], |k, lane| [k, lane]);
    }

    /// Copies between the two lanes that `ends` gives for each position and chosen lane.
    #[inline(always)]
    fn copy(
        &self,
        frame: &Frame<'_>,
        registers: [Register; 2],
        ends: impl Fn(usize, usize) -> [usize; 2],
    ) {
        #[inline(always)]
        fn words<T: Pod>(
            frame: &Frame<'_>,
            [from, to]: [Register; 2],
            [source, target]: [usize; 2],
        ) {
            frame.lanes::<T>(to).set(target, frame.lanes(from).get(source));
        }
        let (frame, lanes) =
            (&frame.shortened(self.len), self.lanes[..self.len].iter().enumerate());
        for (k, &lane) in lanes {
            match registers[0].width {
                4 => words::<u32>(frame, registers, ends(k, lane.into())),
                _ => words::<u64>(frame, registers, ends(k, lane.into())),
            }
        }
    }
}

pub fn branch(mask: Register, inputs: Vec<Packed>, body: Vec<Step>, results: Vec<Packed>) -> Step {
    Box::new(move |frame| {
        if !frame.any(mask) {
            return;
        }
        let mask = frame.lanes::<u32>(mask);
        let taken = Chosen::new(frame.len(), |lane| mask.get(lane) != 0);
        inputs.iter().for_each(|&input| taken.pack(frame, input));
        run_all(&body, &frame.shortened(taken.len));
        results.iter().for_each(|&result| taken.unpack(frame, result));
    })
}

pub fn repeat([counter, count]: [Register; 2], body: Vec<Step>) -> Step {
    Box::new(move |frame| {
        for number in 0..frame.scalar::<u32>(count) {
            if frame.stop.is_due() {
                break;
            }
            splat(frame, counter, number.into());
            run_all(&body, frame);
        }
    })
}

/// A loop whose body is `parts` and then `rest`.
pub fn repeat_with_breaks(
    [counter, count]: [Register; 2],
    [inputs, state]: [Vec<Packed>; 2],
    parts: Vec<Part>,
    rest: Vec<Step>,
) -> Step {
    Box::new(move |frame| {
        let mut active = Chosen::new(frame.len(), |_| true);
        inputs.iter().chain(&state).for_each(|&input| active.pack(frame, input));
        let save = |active: &Chosen| state.iter().for_each(|&value| active.unpack(frame, value));
        for number in 0..frame.scalar::<u32>(count) {
            if frame.stop.is_due() {
                break;
            }
            splat(frame, counter, number.into());
            for Part { steps, mask, live } in &parts {
                let batch = &frame.shortened(active.len);
                run_all(steps, batch);
                if !batch.any(*mask) {
                    continue;
                }
                save(&active);
                let mask = frame.lanes::<u32>(*mask);
                let staying = Chosen::new(active.len, |lane| mask.get(lane) == 0);
                if staying.len == 0 {
                    return;
                }
                live.iter().for_each(|&own| staying.pack(frame, Packed { outer: own, inner: own }));
                for k in 0..staying.len {
                    active.lanes[k] = active.lanes[usize::from(staying.lanes[k])];
                }
                active.len = staying.len;
            }
            run_all(&rest, &frame.shortened(active.len));
        }
        save(&active);
    })
}
