//! Windows each pixel over its own dwell, and divides it by its own sum of weights.
//!
//! Which pulses a pixel takes is settled in `f64`. The window is smooth, and can be rough.

use super::illumination::{Apertures, PixelAperture, PlainPixelAperture};
use crate::geometry::vector::Point;
use crate::plan::interpolation::{CUBIC, cubic_at};
use crate::plan::planner::Plan;
use crate::plan::tiling::{STRIP, TileLayout, pixel_offset};
use crate::plan::weights::{PlainWindowShape, WindowShape, headroom};
use crate::radar::collection::Collection;
use crate::window::Window;
use num_complex::Complex32;
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;

/// Keeps the reciprocal of an empty dwell finite.
const SHORTEST: f64 = 1e-20;

/// The pulses that light `point`, and its aperture.
pub fn at_point(collection: &Collection, point: Point) -> (Range<usize>, PlainPixelAperture) {
    let [start, end] = collection.dwell_at(point);
    let pulses = collection.pulses_within([start, end]);
    let aperture = PlainPixelAperture {
        first_pulse: pulses.start as f32,
        end_pulse: pulses.end as f32,
        centre_time: (0.5 * (start + end) - collection.span()[0]) as f32,
        inverse_duration: (1.0 / (end - start).max(SHORTEST)) as f32,
    };
    (pulses, aperture)
}

/// The apertures of every pixel of some tiles, from cubics for the start and the end of the dwell.
pub fn of_tiles(
    device: &Device,
    plan: &Plan,
    times: &Buffer<f64>,
    dwells: &[[[f64; CUBIC]; 2]],
    apertures: &mut Buffer<PlainPixelAperture>,
) -> Result<()> {
    let (size, [start, end]) = ([dwells.len(), plan.tiling.pixels()], plan.collection.span());
    let (layout, halvings) = (plan.tiling.layout, times.len().ilog2() + 1);
    from_cubics::launch(device, size, layout, dwells, times, halvings, end - start).write(apertures)
}

#[kernel]
fn from_cubics<B: Backend>(
    at: Index<B>,
    layout: TileLayout<B>,
    dwells: Table<[[F64<B>; CUBIC]; 2]>,
    times: Table<F64<B>>,
    halvings: Uniform<B>,
    latest: F64<B>,
) -> PixelAperture<B> {
    let offset = pixel_offset(at.column(), layout);
    let [start, end] = dwells.at(at.row()).map(|cubic| cubic_at(cubic, offset).clamp(0.0, latest));
    // A binary search.
    let pulses_before = |time: F64<B>| {
        let count = halvings.fold(U32::from(0), |count, step| {
            let more = count + (U32::from(1) << (halvings - 1 - step));
            (more.le(times.len()) & times.get(more - 1).lt(time)).select(more, count)
        });
        count.to_f32()
    };
    let first_pulse = pulses_before(start);
    PixelAperture {
        first_pulse,
        end_pulse: pulses_before(end).max(first_pulse),
        centre_time: (0.5 * (start + end)).to_f32(),
        inverse_duration: (1.0 / (end - start).max(SHORTEST)).to_f32(),
    }
}

/// The same windows, running on past the ends of their dwells.
pub fn without_ends(
    device: &Device,
    apertures: &Buffer<PlainPixelAperture>,
    endless: &mut Buffer<PlainPixelAperture>,
) -> Result<()> {
    take_every_pulse::launch(device, apertures).write(endless)
}

#[kernel]
fn take_every_pulse<B: Backend>(aperture: PixelAperture<B>) -> PixelAperture<B> {
    PixelAperture { first_pulse: 0.0.into(), end_pulse: f64::INFINITY.into(), ..aperture }
}

impl<B: Backend> PixelAperture<B> {
    #[kernel(helper)]
    fn window(self, shape: WindowShape<B>, time: F32<B>) -> F32<B> {
        shape.at::<Rough>(((time - self.centre_time) * self.inverse_duration).clamp(-1.0, 1.0))
    }

    /// The weight of the pulse with this number and time.
    #[kernel(helper)]
    pub fn weight(self, shape: WindowShape<B>, pulse: F32<B>, time: F32<B>) -> F32<B> {
        (pulse.ge(self.first_pulse) & pulse.lt(self.end_pulse))
            .select(self.window(shape, time), 0.0)
    }
}

/// The weights of a strip's pixels. For most pulses they are interpolated linearly between its ends.
#[derive(Clone, Copy)]
pub struct StripWeights<B: Backend> {
    pixels: Table<PixelAperture<B>>,
    first_pixel: U32<B>,
    shape: WindowShape<B>,
    ends: [PixelAperture<B>; 2],
    /// The pulses for which that is good enough.
    linear: [F32<B>; 2],
    /// The pulses that light any of its pixels.
    lit: [F32<B>; 2],
}

impl<B: Backend> StripWeights<B> {
    #[kernel(inline)]
    pub fn new(Apertures { pixels, window: shape, .. }: Apertures<B>, strip: U32<B>) -> Self {
        /// A window that shifts no more than this along a strip is linear to a part in 1,000.
        const MOST_SHIFT: f64 = 0.016;
        /// Where the pulses end, the dwell is cut short, and its centre has a kink.
        const MOST_KINK: f64 = 2e-4;
        let first_pixel = strip * STRIP as u32;
        let [first, middle, last] =
            [0, STRIP / 2, STRIP - 1].map(|k| pixels.get(first_pixel + k as u32));
        let both = [first.first_pulse, first.end_pulse];
        let (all, lit) = Uniform::from(STRIP as u32).fold((both, both), |(all, any), k| {
            let PixelAperture { first_pulse: start, end_pulse: end, .. } =
                pixels.get(first_pixel + k);
            ([all[0].max(start), all[1].min(end)], [any[0].min(start), any[1].max(end)])
        });
        let shift = last.centre_time - first.centre_time;
        let kink = shift.mul_add(8.0 / 15.0, first.centre_time - middle.centre_time);
        let inverse = first.inverse_duration.max(last.inverse_duration);
        let growth = (last.inverse_duration - first.inverse_duration).abs() / inverse;
        let gentle =
            (shift.abs() * inverse + growth).le(MOST_SHIFT) & (kink.abs() * inverse).le(MOST_KINK);
        let linear = [all[0], gentle.select(all[1], 0.0)];
        Self { pixels, first_pixel, shape, ends: [first, last], linear, lit }
    }

    #[kernel(inline)]
    pub fn at(self, pulse: F32<B>, time: F32<B>) -> [F32<B>; STRIP] {
        let Self { pixels, first_pixel, shape, ends, .. } = self;
        let within = |[start, end]: [F32<B>; 2]| pulse.ge(start) & pulse.lt(end);
        let linear = within(self.linear);
        let end =
            |aperture: PixelAperture<B>| linear.select::<F32<B>>(aperture.window(shape, time), 0.0);
        let first = end(ends[0]);
        let step = (end(ends[1]) - first) * (1.0 / (STRIP - 1) as f64);
        let mut weights = [first; STRIP];
        for k in 1..STRIP {
            weights[k] = step.mul_add(k as f64, first);
        }
        (within(self.lit) & !linear).rare(weights, move || {
            let mut weights = [pulse; STRIP];
            for k in 0..STRIP {
                weights[k] = pixels.get(first_pixel + k as u32).weight(shape, pulse, time);
            }
            weights
        })
    }
}

/// The number of pulses before one, and the sum of their times in ticks.
#[derive(Clone, Copy, Record)]
struct RunningSums<B: Backend> {
    pulses: F64<B>,
    ticks: F64<B>,
}

/// Divides each pixel by the sum of its weights. `skipped` has an entry for each pulse.
pub fn normalise(
    device: &Device,
    plan: &Plan,
    apertures: &Buffer<PlainPixelAperture>,
    skipped: &[bool],
    pixels: &mut Buffer<Complex32>,
) -> Result<()> {
    // A slab may not know of skipped pulses before its own. Times in whole ticks sum exactly, so that
    // those cancel.
    const TICKS: f64 = (1 << 28) as f64;
    let (collection, [start, end]) = (&plan.collection, plan.collection.span());
    let (tick, mut running) = ((end - start) / TICKS, PlainRunningSums::default());
    let mut sums = vec![running];
    sums.extend(skipped.iter().enumerate().map(|(number, &skipped)| {
        if !skipped {
            running.pulses += 1.0;
            running.ticks += ((collection.time(number) - start) / tick).round();
        }
        running
    }));
    // A run that straddles a gap is weighted wrongly, so gaps call for shorter runs.
    let gap = |k: usize| collection.time(k) - collection.time(k - 1) > 4.0 * collection.interval();
    let run_bits = if plan.window == Window::None {
        0
    } else {
        5 + 2 * u32::from((1..skipped.len()).any(gap))
    };
    let (shape, gain) = (PlainWindowShape::from(plan.window), headroom(skipped.len()) as f32);
    divide::launch(device, pixels, apertures, &sums, run_bits, shape, gain, tick as f32).run()
}

/// The weights are summed over runs of pulses, each taken at its mean time. Running sums give both,
/// however many pulses there are and however they are spaced.
#[kernel]
fn divide<B: Backend>(
    pixel: &mut C32<B>,
    aperture: PixelAperture<B>,
    sums: Table<RunningSums<B>>,
    run_bits: Uniform<B>,
    shape: WindowShape<B>,
    gain: F32<B>,
    tick: F32<B>,
) {
    let first = aperture.first_pulse.to_u32();
    let len = (aperture.end_pulse - aperture.first_pulse).to_u32();
    let start = (F32::from(0.0), sums.get(first));
    let (total, _) = (Uniform::from(1) << run_bits).fold(start, |(total, before), run| {
        let after = sums.get(first + ((len * (run + 1)) >> run_bits));
        let count = (after.pulses - before.pulses).to_f32();
        let time = (after.ticks - before.ticks).to_f32() * tick / count.max(1.0);
        (count.mul_add(aperture.window(shape, time), total), after)
    });
    *pixel = total.gt(1e-3).select(*pixel * (1.0 / (total * gain)), C32::new(0.0, 0.0));
}
