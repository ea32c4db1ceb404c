//! For each tile and pulse, the bin and the phase of a pixel as short series in its offset.
//!
//! The path to the tile's centre is found in `f64`. What is left is small enough for `f32`, and
//! stays so on a coarse grid: offsets are whole numbers of pixels, so whole turns can be dropped
//! from every coefficient of the phase.

use super::profiles::Geometry;
use crate::model::turns::part_turn;
use crate::model::vector::{lane_distance, lane_dot};
use samebits::prelude::*;

/// The coefficients of bin and phase for the monomials `1, i, j, ii, ij, jj, iii, iij, ijj, jjj`,
/// of which there are six or all ten. Four or ten more may follow for a pixel's height:
/// `h, hi, hj, hh, hii, hij, hjj, hhi, hhj, hhh`.
pub type Series<const MONOMIALS: usize, B> = [[F32<B>; 2]; MONOMIALS];

/// A launch has a row for each tile and a column for each pulse. Beside the series it gives the
/// piece in the pulse's row from which the series counts its bins.
#[kernel]
pub fn anchor<const MONOMIALS: usize, B: Backend>(
    at: Index<B>,
    geometry: Table<Geometry<B>>,
    first_pulse: Uniform<B>,
    centres: Table<[F64<B>; 3]>,
    steps: [[F64<B>; 3]; 2],
    depth: F64<B>,
) -> (Series<MONOMIALS, B>, U32<B>) {
    let [tx, rx, [reference, bins_per_metre, turns_per_metre], gate] =
        geometry.get(first_pulse + at.column());
    let centre = centres.at(at.row());
    let (out, back) = (distance_series(tx, centre, steps), distance_series(rx, centre, steps));

    let path = out[0] + back[0] - reference;
    let origin = first_bin((path - 2.0 * depth) * bins_per_metre, gate);
    let mut series = [[F32::from(0.0); 2]; MONOMIALS];
    for k in 0..MONOMIALS {
        let metres = if k == 0 { path } else { out[k] + back[k] };
        let bins = metres * bins_per_metre;
        // A piece is centred half a bin above its own.
        let bins = if k == 0 { bins - (origin + 0.5) } else { bins };
        let turns = metres * turns_per_metre;
        series[k] = [bins.to_f32(), part_turn(turns)];
    }
    (series, (origin - gate[2]).to_u32())
}

/// A bin within the gate that is safely before a tile's nearest.
#[kernel(helper)]
pub fn first_bin<B: Backend>(nearest: F64<B>, [start, end, _]: [F64<B>; 3]) -> F64<B> {
    (nearest - 1.0).floor().clamp(start, end)
}

/// The Taylor series of the distance from `antenna` to `centre + i u + j v`, for `u` square to `v`.
///
/// With `g` the offset along the line of sight and `q` the squared offset across it, the distance
/// is `R + g + q / 2R - g q / 2R^2` to third order.
#[kernel(helper)]
fn distance_series<B: Backend>(
    antenna: [F64<B>; 3],
    centre: [F64<B>; 3],
    [u, v]: [[F64<B>; 3]; 2],
) -> [F64<B>; 10] {
    let sight = [centre[0] - antenna[0], centre[1] - antenna[1], centre[2] - antenna[2]];
    let range = lane_distance(centre, antenna);
    let inverse = 1.0 / range;
    let (i, j) = (lane_dot(sight, u) * inverse, lane_dot(sight, v) * inverse);
    let ii = (lane_dot(u, u) - i * i) * (0.5 * inverse);
    let ij = -i * j * inverse;
    let jj = (lane_dot(v, v) - j * j) * (0.5 * inverse);
    let (by_i, by_j) = (-i * inverse, -j * inverse);
    let (iij, ijj) = (by_i * ij + by_j * ii, by_i * jj + by_j * ij);
    [range, i, j, ii, ij, jj, by_i * ii, iij, ijj, by_j * jj]
}

/// A series along one strip, as the coefficients of `1, d, dd, ddd` for `d` pixels from its middle.
#[kernel(helper)]
pub fn along_strip<const MONOMIALS: usize, B: Backend>(
    series: Series<MONOMIALS, B>,
    [i, j]: [F32<B>; 2],
) -> [[F32<B>; 2]; 4] {
    // Horner's rule fixes `i`; repeated, it moves the origin to `j`.
    let c = &series[..];
    if MONOMIALS == 6 {
        let slope = step(c[5], j, step(c[4], i, c[2]));
        let value = step(slope, j, step(step(c[3], i, c[1]), i, c[0]));
        return [value, step(c[5], j, slope), c[5], [F32::from(0.0); 2]];
    }
    let square = step(c[9], j, step(c[8], i, c[5]));
    let slope = step(square, j, step(step(c[7], i, c[4]), i, c[2]));
    let value = step(slope, j, step(step(step(c[6], i, c[3]), i, c[1]), i, c[0]));
    let square = step(c[9], j, square);
    [value, step(square, j, slope), step(c[9], j, square), c[9]]
}

/// A series' terms in the height along one strip, as the coefficients of `h, hd, hdd, hh, hhd, hhh`.
#[kernel(inline)]
pub fn upward<B: Backend>(terms: &[[F32<B>; 2]], [i, j]: [F32<B>; 2]) -> [[F32<B>; 2]; 6] {
    let (c, zero) = (&terms[10..], [F32::from(0.0); 2]);
    if c.len() == 4 {
        return [step(c[2], j, step(c[1], i, c[0])), c[2], zero, c[3], zero, zero];
    }
    let slope = step(c[6], j, step(c[5], i, c[2]));
    let value = step(slope, j, step(step(c[4], i, c[1]), i, c[0]));
    [value, step(c[6], j, slope), c[6], step(c[8], j, step(c[7], i, c[3])), c[8], c[9]]
}

/// One step of Horner's rule, for bin and phase together.
#[kernel(helper)]
fn step<B: Backend>(sum: [F32<B>; 2], x: F32<B>, next: [F32<B>; 2]) -> [F32<B>; 2] {
    [sum[0].mul_add(x, next[0]), sum[1].mul_add(x, next[1])]
}
