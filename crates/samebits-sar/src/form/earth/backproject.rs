//! The kernels that add pulses to pixels on the Earth.

use super::anchors::{in_profile, lit_in_batch};
use super::dwell::{StripWeights, weight};
use super::nodes::CUBIC;
use crate::form::anchors::Series;
use crate::form::backproject::piece_at;
use crate::form::profiles::{Geometry, Piece, disperse, evaluate, window};
use crate::form::strip::{Extras, add_pulse};
use crate::form::tiles::{Layout, STRIP, Strip, middle};
use crate::model::echo::{Flight, echo};
use crate::model::troposphere::{Globe, site};
use crate::model::turns::part_turn;
use samebits::prelude::*;

/// As [`by_series`](crate::form::backproject::by_series), with heights, dispersion and dwell.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn by_fit<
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
    window_len: Uniform<B>,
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
        for k in 0..if MONOMIALS > CUBIC { STRIP } else { 0 } {
            lifts[k] = heights.get(at.element() * STRIP as u32 + k as u32);
        }
        let dwell = if DWELL { Some(StripWeights::new(spans, at.element(), shape)) } else { None };
        let windows = |step: Uniform<B>| {
            let (pulse, one) = (first + step, Uniform::from(1));
            let anchor = at.row() * pulses + pulse;
            let window = window(pieces, [row_len, window_len], pulse, origins.uniform_at(anchor));
            let time = times.slice(first_pulse + pulse, one);
            (window, series.slice(anchor, one), dispersions.slice(anchor, one), time)
        };
        count.repeat_staged::<1, _, _>(sums, windows, |sums, step, windows| {
            let ((window, series, dispersion, time), only) = (windows, Uniform::from(0));
            let mut weights = None;
            if let Some(dwell) = dwell {
                let number = U32::from(first_pulse + first + step);
                weights = Some(dwell.at(number.to_f32(), time.at(only).to_f32()));
            }
            let extras = Extras {
                heights: (MONOMIALS > CUBIC).then_some(&lifts),
                dispersion: if TERMS == 4 { Some(dispersion.at(only)) } else { None },
                weights,
            };
            let series = series.at(only);
            add_pulse::<TERMS, MONOMIALS, ORDER, Q, B>(sums, window, series, middle, extras);
        });
    });
}

/// Evaluates the whole model for each pixel, in `f64`.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn by_echo<const TERMS: usize, Q: Tier, B: Backend>(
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
            value.mul_add(Q::phasor(part_turn(turns)) * weight, sum)
        });
        sums.rotate_left(1);
    });
}
