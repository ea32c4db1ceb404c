//! The kernels that add pulses to pixels on the Earth, and which of them a plan gets.

use super::anchors::{fit, in_profile, lit_in_batch};
use super::dwell::{StripWeights, weight};
use super::nodes::{CUBIC, LIFTED};
use super::{Ground, Scene};
use crate::form::anchors::Series;
use crate::form::backproject::{Extras, add_pulse, piece_at};
use crate::form::band::{Adder, Band, Pieces};
use crate::form::plan::{Plan, Ranging};
use crate::form::profiles::{Geometry, Piece, disperse, evaluate};
use crate::form::tiles::{Layout, STRIP, Strip, middle};
use crate::model::echo::{Flight, echo};
use crate::model::troposphere::{Globe, site};
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;

// Each kernel takes seconds to compile, so a plan with any extra need gets one of a few that also do
// more than it needs. A cubic piece is always dispersed, and `LIFTED` terms suit level ground too.

pub fn draft(device: &Device, plan: &Plan) -> Adder<2> {
    match (plan.ranging, plan.plain, plan.own_dwell) {
        (Ranging::Exact, ..) => Box::new(distances::<2, Rough>),
        (Ranging::Straight, ..) => plain::<2, 6, 1, Rough>(device),
        (Ranging::Curved, true, _) => plain::<2, CUBIC, 2, Rough>(device),
        (Ranging::Curved, false, _) => extended::<2, CUBIC, 2, true, Rough>(device),
        (Ranging::Direct, true, _) => plain::<2, CUBIC, 3, Rough>(device),
        (Ranging::Direct, false, false) => extended::<2, LIFTED, 3, false, Rough>(device),
        (Ranging::Direct, false, true) => extended::<2, LIFTED, 3, true, Rough>(device),
    }
}

pub fn standard(device: &Device, plan: &Plan) -> Adder<4> {
    match (plan.ranging, plan.plain, plan.own_dwell) {
        (Ranging::Exact, ..) => Box::new(distances::<4, Precise>),
        (Ranging::Direct, true, _) => plain::<4, CUBIC, 3, Rough>(device),
        (Ranging::Direct, false, false) => extended::<4, LIFTED, 3, false, Rough>(device),
        (Ranging::Direct, false, true) => extended::<4, LIFTED, 3, true, Rough>(device),
        (_, true, _) => plain::<4, CUBIC, 2, Precise>(device),
        (_, false, false) => extended::<4, CUBIC, 2, false, Precise>(device),
        (_, false, true) => extended::<4, CUBIC, 2, true, Precise>(device),
    }
}

pub fn high(device: &Device, plan: &Plan) -> Adder<4> {
    match (plan.ranging, plan.plain) {
        (Ranging::Exact, _) => Box::new(distances::<4, Precise>),
        (_, true) => plain::<4, CUBIC, 3, Precise>(device),
        (_, false) => extended::<4, LIFTED, 3, true, Precise>(device),
    }
}

/// The anchors of a batch.
struct Anchors<const MONOMIALS: usize> {
    series: Buffer<[[f32; 2]; MONOMIALS]>,
    origins: Buffer<u32>,
    dispersions: Buffer<f32>,
}

impl<const MONOMIALS: usize> Anchors<MONOMIALS> {
    fn new(device: &Device) -> Self {
        Self { series: device.buffer(), origins: device.buffer(), dispersions: device.buffer() }
    }

    fn fit(&mut self, band: &Band, pulses: &Range<usize>) -> Result<()> {
        let (scene, ground) = on_earth(&band.earth);
        let (plan, tiles) = (&band.plan, band.tiles);
        let turns_upward = if plan.needs.heights { plan.needs.turns_upward[0] } else { 0.0 };
        fit::<MONOMIALS>::launch(
            &band.device,
            [tiles, pulses.len()],
            &band.gates.geometry,
            &scene.flights,
            &scene.rates,
            scene.model.legs,
            pulses.start as u32,
            &ground.lit,
            &ground.sites,
            &scene.weights,
            [plan.tiling.radius, turns_upward],
        )
        .write((&mut self.series, &mut self.origins, &mut self.dispersions))
    }
}

fn on_earth(earth: &Option<(std::sync::Arc<Scene>, Ground)>) -> (&Scene, &Ground) {
    let (scene, ground) = earth.as_ref().expect("these adders get only bands on the Earth");
    (scene, ground)
}

fn plain<const TERMS: usize, const MONOMIALS: usize, const ORDER: u8, Q: Tier>(
    device: &Device,
) -> Adder<TERMS> {
    let mut anchors = Anchors::<MONOMIALS>::new(device);
    Box::new(move |band, pulses, pieces| {
        anchors.fit(band, &pulses)?;
        band.add_series::<TERMS, MONOMIALS, ORDER, Q>(
            pulses,
            pieces,
            &anchors.series,
            &anchors.origins,
        )
    })
}

fn extended<
    const TERMS: usize,
    const MONOMIALS: usize,
    const ORDER: u8,
    const DWELL: bool,
    Q: Tier,
>(
    device: &Device,
) -> Adder<TERMS> {
    let mut anchors = Anchors::<MONOMIALS>::new(device);
    Box::new(move |band, pulses, pieces| {
        anchors.fit(band, &pulses)?;
        let ((scene, ground), tiling) = (on_earth(&band.earth), &band.plan.tiling);
        by_fit::<TERMS, MONOMIALS, ORDER, DWELL, Q>::launch(
            &band.device,
            [band.tiles, tiling.strips()],
            &mut band.sums,
            tiling.layout(),
            pulses.start as u32,
            pulses.len() as u32,
            pieces,
            band.gates.row_len as u32,
            &anchors.series,
            &anchors.origins,
            &anchors.dispersions,
            &ground.heights,
            &ground.lit,
            &ground.spans,
            &scene.times,
            scene.shape,
        )
        .run()
    })
}

/// As [`by_series`](crate::form::backproject::by_series), with heights, dispersion and dwell.
#[kernel]
#[expect(clippy::too_many_arguments)]
fn by_fit<
    const TERMS: usize,
    const MONOMIALS: usize,
    const ORDER: u8,
    const DWELL: bool,
    Q: Tier,
    B: Backend,
>(
    at: Index<B>,
    sums: &mut Strip<B>,
    layout: Layout<B>,
    first_pulse: Uniform<B>,
    pulses: Uniform<B>,
    pieces: Table<Piece<TERMS, B>>,
    row_len: Uniform<B>,
    series: Table<Series<MONOMIALS, B>>,
    origins: Table<U32<B>>,
    dispersions: Table<F32<B>>,
    heights: Table<F32<B>>,
    lit: Table<U32<B>>,
    spans: Table<[F32<B>; 4]>,
    times: Table<F64<B>>,
    shape: [F32<B>; 4],
) {
    let [first, count] = lit_in_batch(lit, at.row(), first_pulse, pulses);
    count.min(1).repeat::<1, _>(sums, |sums, _| {
        let middle = middle(at.column(), layout);
        let mut lifts = [F32::from(0.0); STRIP];
        for k in 0..if MONOMIALS == LIFTED { STRIP } else { 0 } {
            lifts[k] = heights.get(at.element() * STRIP as u32 + k as u32);
        }
        let dwell = if DWELL { Some(StripWeights::new(spans, at.element(), shape)) } else { None };
        count.repeat::<1, _>(sums, |sums, step| {
            let (pulse, mut weights) = (first + step, None);
            if let Some(dwell) = dwell {
                let number = first_pulse + pulse;
                weights = Some(dwell.at(U32::from(number).to_f32(), times.at(number).to_f32()));
            }
            let anchor = at.row() * pulses + pulse;
            let origin = origins.uniform_at(anchor);
            let window = pieces.slice(pulse * row_len + origin, row_len - origin);
            let extras = Extras {
                heights: (MONOMIALS == LIFTED).then_some(&lifts),
                dispersion: if TERMS == 4 { Some(dispersions.at(anchor)) } else { None },
                weights,
            };
            add_pulse::<TERMS, MONOMIALS, ORDER, Q, B>(
                sums,
                window,
                series.at(anchor),
                middle,
                extras,
            );
        });
    });
}

fn distances<const TERMS: usize, Q: Tier>(
    band: &mut Band,
    pulses: Range<usize>,
    pieces: &Pieces<TERMS>,
) -> Result<()> {
    let (scene, ground) = on_earth(&band.earth);
    by_echo::<TERMS, Q>::launch(
        &band.device,
        [band.tiles, band.plan.tiling.strips()],
        &mut band.sums,
        pulses.start as u32,
        pulses.len() as u32,
        pieces,
        band.gates.row_len as u32,
        &band.gates.geometry,
        &scene.flights,
        &scene.rates,
        scene.model.legs,
        scene.model.globe,
        &ground.positions,
        &ground.lit,
        &ground.spans,
        &scene.times,
        scene.shape,
    )
    .run()
}

/// Evaluates the whole model for each pixel, in `f64`.
#[kernel]
#[expect(clippy::too_many_arguments)]
fn by_echo<const TERMS: usize, Q: Tier, B: Backend>(
    at: Index<B>,
    sums: &mut Strip<B>,
    first_pulse: Uniform<B>,
    pulses: Uniform<B>,
    pieces: Table<Piece<TERMS, B>>,
    row_len: Uniform<B>,
    geometry: Table<Geometry<B>>,
    flights: Table<Flight<B>>,
    rates: Table<[F64<B>; 4]>,
    legs: Uniform<B>,
    globe: Globe<B>,
    positions: Table<[F64<B>; 3]>,
    lit: Table<U32<B>>,
    spans: Table<[F32<B>; 4]>,
    times: Table<F64<B>>,
    shape: [F32<B>; 4],
) {
    let [first, count] = lit_in_batch(lit, at.row(), first_pulse, pulses);
    // The strip rotates by a pixel at each step, which keeps the code a sixteenth of the size.
    (count.min(1) * STRIP as u32).repeat::<1, _>(sums, |sums, k| {
        let pixel = at.element() * STRIP as u32 + k;
        let (site, span) = (site(positions.get(pixel), globe), spans.get(pixel));
        sums[0] = count.fold(sums[0], |sum, step| {
            let number = first_pulse + first + step;
            let [_, _, scales, gate] = geometry.at(number);
            let echo = echo(flights.at(number), site, legs);
            let [bin, turns, dispersion] = in_profile(echo, scales, rates.at(number));
            let row = pieces.slice((first + step) * row_len, row_len);
            let (piece, offset) = piece_at(row, bin, gate[2]);
            let value = evaluate(disperse(piece, dispersion.to_f32()), offset);
            let weight = weight(span, shape, U32::from(number).to_f32(), times.at(number).to_f32());
            value.mul_add(Q::phasor((turns - turns.round_ties_even()).to_f32()) * weight, sum)
        });
        sums.rotate_left(1);
    });
}
