//! Adds the last stage's nodes to the tiles, with the kernels of the exact method.

use super::design::Design;
use super::filter::TAPS;
use super::kernels::cut;
use super::lattice::Sight;
use super::stage::Chunk;
use crate::Pulse;
use crate::form::anchors::Series;
use crate::form::band::{Adder, Band, Feed, Pieces, Strips};
use crate::form::earth::{Lighting, Span};
use crate::form::profiles::Geometry;
use crate::form::reach::Reach;
use crate::model::turns::part_turn;
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;

/// A node's anchors count their bins from this many before the middle of the grid.
const FAR: f64 = (1 << 30) as f64;

pub struct Leaves {
    geometry: Buffer<[[f64; 3]; 4]>,
    filter: Buffer<[[f32; 4]; 2]>,
    reach: Reach,
    pieces: Pieces<4>,
    /// For each block of the band, and then for each tile: its first node, and the one past its last.
    lit: [Buffer<u32>; 2],
    /// The block of each tile.
    owners: Buffer<u32>,
    spans: Buffer<Span>,
}

/// Points anchors at their tiles' rows.
pub struct Rebase<'a> {
    owners: &'a Buffer<u32>,
    sights: &'a Buffer<Sight>,
    blocks: usize,
    len: usize,
}

impl Leaves {
    /// The nodes lie at `places`.
    pub fn new(device: &Device, design: &Design, places: &[f64]) -> Result<Self> {
        let (Design { plan, lattice, .. }, [bins, turns]) = (design, design.lattice.scales());
        let pulses: Vec<_> = places.iter().map(|&place| design.track.at(place).pulse()).collect();
        let centre = plan.tiling.grid.centre();
        let geometry = |pulse: &Pulse| {
            let first = (2.0 * (pulse.range(centre) - pulse.r0) * bins).floor() - FAR;
            [pulse.tx, pulse.rx, [2.0 * pulse.r0, bins, turns], [first, first + 2.0 * FAR, first]]
        };
        let reach = Reach::of(&pulses, plan, lattice.scene.is_some(), lattice.slack(), bins);
        let filter: [_; TAPS] = design.filter.pieces();
        Ok(Self {
            geometry: device.upload(&pulses.iter().map(geometry).collect::<Vec<_>>())?,
            filter: device.upload(&filter)?,
            // Rows do not start on a whole bin.
            reach: Reach { window: reach.window.map(|pieces| pieces + 1), ..reach },
            pieces: device.buffer(),
            lit: [device.buffer(), device.buffer()],
            owners: device.buffer(),
            spans: device.buffer(),
        })
    }

    /// `lit` has the nodes of each block of the band, and `owners` the block of each tile.
    pub fn start(&mut self, band: &Band, lit: &[Range<usize>], owners: &[u32]) -> Result<()> {
        self.lit[0].write(&Lighting::table(lit.iter().cloned()))?;
        self.lit[1].write(&Lighting::table(owners.iter().map(|&k| lit[k as usize].clone())))?;
        self.owners.write(owners)?;
        match band.lighting().filter(|_| band.plan.own_dwell) {
            Some(own) => unbound::launch(&band.device, own.spans).write(&mut self.spans),
            None => Ok(()),
        }
    }

    pub fn add(
        &mut self,
        band: &Band,
        chunk: Chunk<'_>,
        adder: &mut Adder<4>,
        sums: &mut Strips,
    ) -> Result<()> {
        let stride = chunk.stride();
        let Chunk { nodes, rows, sights, flights, blocks, len } = chunk;
        let (size, first) = ([nodes.len() * blocks, len], nodes.start as u32);
        cut::launch(&band.device, size, &self.lit[0], first, rows, stride, &self.filter)
            .write_flat(&mut self.pieces)?;
        let feed = Feed {
            pulses: nodes,
            pieces: &self.pieces,
            geometry: &self.geometry,
            row_len: 2 * blocks * len,
            reach: self.reach,
            lighting: Some(Lighting { flights, lit: &self.lit[1], spans: &self.spans }),
            rebase: Some(Rebase { owners: &self.owners, sights, blocks, len }),
        };
        adder(band, &feed, sums)
    }
}

impl Rebase<'_> {
    /// Does nothing to a feed that has none.
    pub fn apply<const MONOMIALS: usize, const TERMS: usize>(
        band: &Band,
        feed: &Feed<'_, TERMS>,
        series: &mut Buffer<[[f32; 2]; MONOMIALS]>,
        origins: &mut Buffer<u32>,
    ) -> Result<()> {
        // Nodes have cubic pieces, and each kernel left out saves seconds of compiling.
        let (true, Some(own)) = (const { TERMS == 4 }, &feed.rebase) else { return Ok(()) };
        rebase::<MONOMIALS>::launch(
            &band.device,
            [band.tiles, feed.pulses.len()],
            series,
            origins,
            feed.geometry,
            feed.pulses.start as u32,
            own.owners,
            own.sights,
            own.blocks as u32,
            own.len as u32,
        )
        .run()
    }
}

/// A launch has a row for each tile and a column for each node. A block's centre is in the middle
/// of its row, and has no phase.
#[kernel]
#[expect(clippy::too_many_arguments)]
fn rebase<const MONOMIALS: usize, B: Backend>(
    at: Index<B>,
    series: &mut Series<MONOMIALS, B>,
    origin: &mut U32<B>,
    geometry: Table<Geometry<B>>,
    first_node: Uniform<B>,
    owners: Table<U32<B>>,
    sights: Table<[F64<B>; 3]>,
    blocks: Uniform<B>,
    len: Uniform<B>,
) {
    let block = owners.uniform_at(at.row());
    let [centre, turns, _] = sights.get(at.column() * blocks + block);
    let first = geometry.get(first_node + at.column())[3][2];
    let start = origin.to_f64() + first - centre + U32::from(len).to_f64();
    let (whole, turns) = (start.floor().max(0.0), series[0][1].to_f64() - turns);
    series[0] = [series[0][0] + (start - whole).to_f32(), part_turn(turns)];
    *origin = whole.to_u32() + block * len * 2;
}

/// A pixel's window runs on past the ends of its dwell, where it would have to be smooth for the
/// nodes. Only pulses from within the dwell are in them.
#[kernel]
fn unbound<B: Backend>([_, _, middle, inverse]: [F32<B>; 4]) -> [F32<B>; 4] {
    [F32::from(0.0), F32::from(f64::INFINITY), middle, inverse]
}
