//! The kernels that make, move and merge rows.
//!
//! Rows are stored block by block, so that those which a node takes stay in a CPU's cache. A launch
//! over them has one row for each. Sights and aims are stored node by node.

use super::filter::{BEFORE, TAPS};
use crate::form::backproject::piece_at;
use crate::form::earth::{in_profile, lit_in_batch};
use crate::form::profiles::{Geometry, Piece, evaluate};
use crate::model::echo::{Flight, echo};
use crate::model::troposphere::Site;
use crate::model::turns::part_turn;
use samebits::prelude::*;

/// For a batch of nodes or pulses, given as the first and their count: the row's own within the batch,
/// its block, and one if the block takes it, else zero.
#[kernel(helper)]
fn place<B: Backend>(
    at: Index<B>,
    lit: Table<U32<B>>,
    [first, count]: [Uniform<B>; 2],
) -> [Uniform<B>; 3] {
    let block = at.row() / count;
    let node = at.row() - block * count;
    [node, block, lit_in_batch(lit, block, first + node, 1.into())[1]]
}

#[kernel(helper)]
fn turn<B: Backend>(turns: F64<B>) -> C32<B> {
    part_turn(turns).phasor()
}

/// A launch has a row for each pulse and a column for each site.
#[kernel]
pub fn sight<B: Backend>(
    at: Index<B>,
    flights: Table<Flight<B>>,
    rates: Table<[F64<B>; 4]>,
    first: Uniform<B>,
    sites: Table<Site<B>>,
    legs: Uniform<B>,
    [bins, turns]: [F64<B>; 2],
) -> [F64<B>; 3] {
    let echo = echo(flights.at(first + at.row()), sites.get(at.column()), legs);
    in_profile(echo, [F64::from(0.0), bins, turns], rates.at(first + at.row()))
}

/// Takes each pulse's profile to the lattice around each block's centre. `changes` gives the pulse's
/// own bin and the phase to add, each as a constant, a term in the centre's bin and one in the sample.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn resample<B: Backend>(
    at: Index<B>,
    lit: Table<U32<B>>,
    first_pulse: Uniform<B>,
    pulses: Uniform<B>,
    sights: Table<[F64<B>; 3]>,
    changes: Table<[[F64<B>; 3]; 2]>,
    geometry: Table<Geometry<B>>,
    pieces: Table<Piece<4, B>>,
    row_len: Uniform<B>,
) -> C32<B> {
    let [pulse, block, taken] = place(at, lit, [first_pulse, pulses]);
    taken.fold(C32::new(0.0, 0.0), |_, _| {
        let ([centre, turns, _], number) =
            (sights.at(pulse * (lit.len() >> 1) + block), first_pulse + pulse);
        let sample = (at.column() - (at.columns() >> 1)).cast::<i32>().to_f64();
        let changed = |c: [F64<B>; 3]| c[2].mul_add(sample, c[1].mul_add(centre, c[0]));
        let ([bin, more], first) = (changes.at(number), geometry.at(number)[3][2]);
        let (piece, offset) = piece_at(pieces.slice(pulse * row_len, row_len), changed(bin), first);
        evaluate(piece, offset) * turn(turns + changed(more))
    })
}

/// What moves a row from its larger block's centre to its own: the taps, the phasor, and the first
/// sample to read. A launch has a row for each node and a column for each block.
#[kernel]
pub fn aim<B: Backend>(
    at: Index<B>,
    sights: Table<[F64<B>; 3]>,
    parents: Table<U32<B>>,
    parent_count: Uniform<B>,
    parent_sights: Table<[F64<B>; 3]>,
    filter: Table<[F32<B>; TAPS]>,
    spare_samples: F64<B>,
) -> ([F32<B>; TAPS], C32<B>, U32<B>) {
    let own = sights.get(at.element());
    let parent = parent_sights.get(at.row() * parent_count + parents.get(at.column()));
    let start = 0.5 * (own[0] - parent[0] + spare_samples);
    let offset = (start - start.floor() - 0.5).to_f32();
    let mut taps = [F32::from(0.0); TAPS];
    filter.len().repeat::<1, _>(&mut taps, |taps, step| {
        let terms = filter.at(filter.len() - 1 - step);
        for k in 0..TAPS {
            taps[k] = taps[k].mul_add(offset, terms[k]);
        }
    });
    (taps, turn(own[1] - parent[1]), start.floor().to_i32().cast::<u32>() - BEFORE as u32)
}

/// Moves each row as [`aim`] says. A larger block's rows take `stride` samples.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn shift<B: Backend>(
    at: Index<B>,
    lit: Table<U32<B>>,
    first_node: Uniform<B>,
    nodes: Uniform<B>,
    taps: Table<[F32<B>; TAPS]>,
    phasors: Table<C32<B>>,
    starts: Table<U32<B>>,
    parents: Table<U32<B>>,
    rows: Table<C32<B>>,
    stride: Uniform<B>,
    len: Uniform<B>,
) -> C32<B> {
    let [node, block, taken] = place(at, lit, [first_node, nodes]);
    let own = node * parents.len() + block;
    let start = starts.uniform_at(own);
    let first = parents.uniform_at(block) * stride + node * len + start;
    taken.fold(C32::new(0.0, 0.0), |zero, _| {
        // Two sums wait less for each other than one does for itself.
        let (taps, mut sums) = (taps.at(own), [zero; 2]);
        for k in 0..TAPS {
            sums[k % 2] = rows.along(at, first + k as u32).scale_add(taps[k], sums[k % 2]);
        }
        // What lies beside the row depends on the band.
        let within = (at.column() + start).le(len - TAPS as u32);
        within.select((sums[0] + sums[1]) * phasors.at(own), zero)
    })
}

/// Adds a batch of inputs to the nodes that take them, one by one, so that batches change nothing.
/// The sums are taken as zero unless they are `begun`.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn merge<B: Backend>(
    at: Index<B>,
    sum: &mut C32<B>,
    begun: U32<B>,
    lit: Table<U32<B>>,
    first_node: Uniform<B>,
    chunk: Uniform<B>,
    nodes: Table<U32<B>>,
    weights: Table<F32<B>>,
    first_input: Uniform<B>,
    inputs: Uniform<B>,
    rows: Table<C32<B>>,
) {
    let ([node, block, taken], len) = (place(at, lit, [first_node, chunk]), at.columns());
    let field = |k: u32| nodes.uniform_at((first_node + node) * 3 + k);
    let (start, end) = (field(0).max(first_input), field(1).min(first_input + inputs));
    let first_weight = field(2) + start - field(0);
    let first_sample = (block * inputs + start - first_input) * len;
    *sum = begun.eq(0).select(C32::new(0.0, 0.0), *sum);
    ((end.max(start) - start) * taken).repeat::<4, _>(sum, |sum, k| {
        *sum = rows.along(at, first_sample + k * len).scale_add(weights.at(first_weight + k), *sum);
    });
}

/// The two pieces that follow each sample. No pixel reads those at the ends of a row.
/// The launch goes node by node, as the kernels that add pieces expect.
#[kernel]
pub fn cut<B: Backend>(
    at: Index<B>,
    lit: Table<U32<B>>,
    first_node: Uniform<B>,
    rows: Table<C32<B>>,
    stride: Uniform<B>,
    filter: Table<[[F32<B>; 4]; 2]>,
) -> [Piece<4, B>; 2] {
    let (node, block) = (at.row() / (lit.len() >> 1), at.row() % (lit.len() >> 1));
    let [_, taken] = lit_in_batch(lit, block, first_node + node, 1.into());
    let first = block * stride + node * at.columns() - BEFORE as u32;
    let mut pieces = [[C32::new(0.0, 0.0); 4]; 2];
    (taken * TAPS as u32).repeat::<4, _>(&mut pieces, |pieces, tap| {
        let (sample, weights) = (rows.along(at, first + tap), filter.at(tap));
        for k in 0..8 {
            pieces[k / 4][k % 4] = sample.scale_add(weights[k / 4][k % 4], pieces[k / 4][k % 4]);
        }
    });
    pieces
}
