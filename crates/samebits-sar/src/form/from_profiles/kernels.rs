//! What given profiles need beside the imager's kernels.
//!
//! A profile jumps to zero at the ends of its gate, so there the smallest error in a bin costs a
//! whole sample. [`mend`] finds the few pixels that a series may have put on the wrong side.

use crate::form::anchors::{Series, along_strip};
use crate::form::backproject::advance;
use crate::form::profiles::{Geometry, Piece};
use crate::form::strip::{at_pair, pixels};
use crate::form::tiles::{Layout, STRIP, Strip, middle};
use crate::model::turns::part_turn;
use crate::model::vector::lane_distance;
use samebits::prelude::*;

/// A pixel this many bins outside the gate counts as on its end, whichever way its range was rounded.
const ON_END: f64 = 1e-7;
/// Several times the most bins by which any plan's series is off.
const DOUBT: f64 = 1.0 / 512.0;

/// A row of linear pieces for each pulse, turned by its rotation. Those past its span are zero.
#[kernel]
pub fn cut<B: Backend>(
    at: Index<B>,
    profiles: Table<C32<B>>,
    first_value: Uniform<B>,
    bins: Uniform<B>,
    first_pulse: Uniform<B>,
    spans: Table<[U32<B>; 2]>,
    rotations: Table<C32<B>>,
) -> Piece<2, B> {
    let (profile, pulse) =
        (profiles.slice(first_value + at.row() * bins, bins), first_pulse + at.row());
    let ([first, len], rotation) = (spans.at(pulse), rotations.at(pulse));
    let (left, right) = (profile.get(first + at.column()), profile.get(first + at.column() + 1));
    let piece = [((right + left) * 0.5) * rotation, (right - left) * rotation];
    at.column().lt(len).select(piece, [C32::new(0.0, 0.0); 2])
}

/// Adds each pulse to each pixel from its own distances, in `f64`.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn exactly<B: Backend>(
    at: Index<B>,
    sums: &mut Strip<B>,
    layout: Layout<B>,
    centres: Table<[F64<B>; 3]>,
    steps: [[F64<B>; 3]; 2],
    first_pulse: Uniform<B>,
    pulses: Uniform<B>,
    geometry: Table<Geometry<B>>,
    rotations: Table<C32<B>>,
    profiles: Table<C32<B>>,
    first_value: Uniform<B>,
    bins: Uniform<B>,
) {
    let start = first_pixel(centres.at(at.row()), middle(at.column(), layout), steps);
    pulses.repeat::<1, _>(sums, |sums, pulse| {
        let profile = profiles.slice(first_value + pulse * bins, bins);
        let (geometry, rotation) =
            (geometry.at(first_pulse + pulse), rotations.at(first_pulse + pulse));
        for k in 0..STRIP {
            let pixel = advance(start, steps[1], F64::from(k as f64));
            let (value, inside) = echo(pixel, &geometry, rotation, profile);
            sums[k] = inside.select(sums[k] + value, sums[k]);
        }
    });
}

/// Adds what `by_series` wrongly left out at the ends of each gate, and takes away what it wrongly
/// added. `cubic` is 1 if it took its bins to third order along a strip, and otherwise 0.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn mend<B: Backend>(
    at: Index<B>,
    mended: &mut Strip<B>,
    layout: Layout<B>,
    centres: Table<[F64<B>; 3]>,
    steps: [[F64<B>; 3]; 2],
    first_pulse: Uniform<B>,
    pulses: Uniform<B>,
    geometry: Table<Geometry<B>>,
    rotations: Table<C32<B>>,
    profiles: Table<C32<B>>,
    first_value: Uniform<B>,
    bins: Uniform<B>,
    spans: Table<[U32<B>; 2]>,
    series: Table<Series<10, B>>,
    origins: Table<U32<B>>,
    cubic: F32<B>,
) {
    let middle = middle(at.column(), layout);
    pulses.repeat::<1, _>(mended, |mended, pulse| {
        let (anchor, number) = (at.row() * pulses + pulse, first_pulse + pulse);
        let [value, slope, square, cube] = along_strip(series.at(anchor), middle);
        let terms = [value[0], slope[0], square[0], cube[0] * cubic];
        // The gate's first piece and the one past its last, as the series counts them.
        let low = -(spans.at(number)[0] + origins.at(anchor)).to_f32();
        let high = low + U32::from(bins - 1).to_f32();
        let near = |position: F32<B>, within: F32<B>| {
            (position - (low - 0.5)).abs().lt(within) | (position - (high - 0.5)).abs().lt(within)
        };

        let (half, doubt) = (0.5 * STRIP as f64, F32::from(DOUBT));
        let reach = terms[3].abs().mul_add(half, terms[2].abs()).mul_add(half, terms[1].abs());
        let crosses = near(terms[0], reach.mul_add(half, 1.0));
        let in_doubt = crosses.rare(crosses, || {
            let positions = positions(terms);
            (1..STRIP).fold(near(positions[0], doubt), |any, k| any | near(positions[k], doubt))
        });
        *mended = in_doubt.rare(*mended, || {
            let start = first_pixel(centres.at(at.row()), middle, steps);
            let profile = profiles.slice(first_value + pulse * bins, bins);
            let (geometry, rotation) = (geometry.at(number), rotations.at(number));
            let (positions, mut mended) = (positions(terms), *mended);
            for k in 0..STRIP {
                let pixel = advance(start, steps[1], F64::from(k as f64));
                let (value, inside) = echo(pixel, &geometry, rotation, profile);
                let piece = positions[k].round_ties_even();
                let added = piece.ge(low) & piece.lt(high);
                mended[k] = (inside & !added).select(mended[k] + value, mended[k]);
                mended[k] = (added & !inside).select(mended[k] - value, mended[k]);
            }
            mended
        });
    });
}

/// Where `by_series` looks up each pixel of a strip, to the bit.
#[kernel(helper)]
fn positions<B: Backend>(terms: [F32<B>; 4]) -> [F32<B>; STRIP] {
    let mut positions = [terms[0]; STRIP];
    for pair in 0..STRIP / 2 {
        let [below, above] = pixels(pair);
        [positions[below], positions[above]] = at_pair::<3, B>(terms, pair);
    }
    positions
}

#[kernel(helper)]
fn first_pixel<B: Backend>(
    centre: [F64<B>; 3],
    [i, j]: [F32<B>; 2],
    [u, v]: [[F64<B>; 3]; 2],
) -> [F64<B>; 3] {
    advance(advance(centre, u, i.to_f64()), v, j.to_f64() - 0.5 * (STRIP - 1) as f64)
}

/// What a pulse adds to a pixel if its profile keeps its end values outside the gate, and whether
/// the pixel is inside.
#[kernel(helper)]
fn echo<B: Backend>(
    pixel: [F64<B>; 3],
    geometry: &Geometry<B>,
    rotation: C32<B>,
    profile: Table<C32<B>>,
) -> (C32<B>, Mask<B>) {
    let [tx, rx, [reference, bins_per_metre, turns_per_metre], [start, end, _]] = *geometry;
    let bistatic = tx[0].ne(rx[0]) | tx[1].ne(rx[1]) | tx[2].ne(rx[2]);
    let out = lane_distance(tx, pixel);
    let path = out + bistatic.rare(out, || lane_distance(rx, pixel)) - reference;

    let (bin, turns) = (path.mul_add(bins_per_metre, -start), path * turns_per_metre);
    let inside = bin.ge(-ON_END) & bin.le(end - start + ON_END);
    // A table gives its last value for anything past it.
    let bin = bin.lt(0.0).select::<F64<B>>(0.0, bin);
    let (below, left_bin) = (bin.floor(), bin.floor().to_f32().to_i32().cast::<u32>());
    let (left, right) = (profile.get(left_bin), profile.get(left_bin + 1));
    let value = (right - left).scale_add((bin - below).to_f32(), left);
    (value * rotation * Rough::phasor(part_turn(turns)), inside)
}
