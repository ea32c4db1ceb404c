//! Streams a band's pulses through the stages.
//!
//! A stage holds only the nodes that still wait for inputs, so memory does not grow with the pulses.

use super::blocks::Blocks;
use super::design::{Design, Level};
use super::edges::Edges;
use super::filter::TAPS;
use super::leaves::Leaves;
use super::nodes::Nodes;
use super::stage::{Chunk, Scope, Shared, Sink, Stage};
use crate::form::band::{Adder, Band, Feed, Summation, Sums};
use crate::form::earth::{Flights, LIFTED, Lighting, Station};
use crate::form::split::{COMPLEX, Costs};
use crate::{Collection, Factoring};
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;

/// The fewest nodes in a chunk. With at least [`TAPS`], a node's inputs keep few chunks open.
const LEAST_CHUNK: usize = 16;

pub struct Tree {
    design: Design,
    /// Every pulse of the collection on the lattice, and what takes its own profile there.
    flights: Flights,
    changes: Buffer<[[f64; 3]; 2]>,
    filter: Buffer<[f32; TAPS]>,
    stages: Vec<Stage>,
    leaves: Leaves,
    edges: Option<Edges>,
    adder: Adder<4>,
    /// The rows of tiles and the bytes of a batch that the stages are ready for.
    ready: Option<(Range<usize>, usize)>,
}

impl Tree {
    pub fn new(
        device: &Device,
        collection: &Collection,
        design: Design,
        adder: Adder<4>,
    ) -> Result<Self> {
        let Design { filter, track, pulses, .. } = &design;
        let mut stages: Vec<Stage> = Vec::new();
        for level in &design.levels {
            let nodes = match stages.last() {
                Some(before) => Nodes::new(filter, level.spacing, &before.nodes.places, 0),
                None => Nodes::new(filter, level.spacing, &track.places, pulses.start),
            };
            let stations: Vec<_> = nodes.places.iter().map(|&place| track.at(place)).collect();
            stages.push(Stage::new(device, level, nodes, Flights::new(device, &stations)?)?);
        }
        // No block takes the pulses before the track.
        let before = std::iter::repeat_n(bytemuck::Zeroable::zeroed(), pulses.start);
        let stations: Vec<Station> = before.chain(design.stations.iter().copied()).collect();
        let change = |number: usize| {
            let stretch = number.checked_sub(pulses.start).map_or(1.0, |k| track.stretches[k]);
            design.lattice.change(collection, &design.plan, number, stretch)
        };
        Ok(Self {
            flights: Flights::new(device, &stations)?,
            changes: device.upload(&(0..pulses.end).map(change).collect::<Vec<_>>())?,
            filter: device.upload(&filter.terms.map(|taps| taps.map(|term| term as f32)))?,
            leaves: Leaves::new(device, &design, &stages[stages.len() - 1].nodes.places)?,
            stages,
            edges: None,
            adder,
            ready: None,
            design,
        })
    }

    /// The bytes of one input to a level for one row of its blocks.
    fn input_bytes(level: &Level) -> usize {
        level.blocks.counts[0] * (COMPLEX * level.len + 128)
    }

    /// For each node of a stage's chunk: the bytes of one row of blocks, for each level that has any.
    fn node_bytes(&self, stage: usize) -> [(&Level, usize); 2] {
        let (levels, tiles) = (&self.design.levels, self.design.tiles.counts[0]);
        let (level, own) = (&levels[stage], Self::input_bytes(&levels[stage]));
        let next = levels.get(stage + 1).map(|next| (next, Self::input_bytes(next)));
        let pieces_and_anchors = 8 * own + level.blocks.side * tiles * (LIFTED + 1) * COMPLEX;
        [(level, 3 * own), next.unwrap_or((level, pieces_and_anchors))]
    }

    /// Gives each stage the blocks that hold the band.
    fn turn_to(&mut self, band: &Band, batch_bytes: usize) -> Result<()> {
        let (Design { levels, tiles, lattice, plan, .. }, device) = (&self.design, &band.device);
        let roots = &levels[0].blocks;
        let mut lit: Vec<_> =
            roots.holding(&band.rows).map(|k| roots.each[k].core.clone()).collect();
        let mut before = roots;
        let owners = |larger: &Blocks, blocks: &Blocks| -> Vec<u32> {
            let first = larger.holding(&band.rows).start;
            blocks.holding(&band.rows).map(|k| (larger.around(blocks, k) - first) as u32).collect()
        };
        for (number, Level { blocks, .. }) in levels.iter().enumerate() {
            let parents = owners(before, blocks);
            let inputs: Vec<_> =
                parents.iter().map(|&parent| lit[parent as usize].clone()).collect();
            let nodes = &self.stages[number].nodes;
            lit = inputs.iter().map(|inputs| nodes.taking(inputs)).collect();
            let centres = blocks.each[blocks.holding(&band.rows)].iter();
            let sites: Vec<_> =
                centres.map(|block| lattice.site(blocks.patch(block).centre())).collect();

            let bytes = |(level, row): (&Level, usize)| {
                row * level.blocks.holding(&band.rows).len() / level.blocks.counts[0]
            };
            let most = batch_bytes / self.node_bytes(number).map(bytes).iter().sum::<usize>();
            let count = nodes.places.len();
            let scope = Scope {
                sites: device.upload(&sites)?,
                inputs: device.upload(&Lighting::table(inputs.into_iter()))?,
                nodes: device.upload(&Lighting::table(lit.iter().cloned()))?,
                parents: device.upload(&parents)?,
                chunk: count.div_ceil(count.div_ceil(most.max(LEAST_CHUNK))),
            };
            self.stages[number].start(Some(scope));
            before = blocks;
        }
        self.leaves.start(band, &lit, &owners(before, tiles))?;
        if let Some((scene, ground)) = band.earth.as_ref().filter(|_| plan.own_dwell) {
            let cores =
                tiles.holding(&band.rows).map(|k| roots.each[roots.around(tiles, k)].core.clone());
            let both: Vec<_> =
                ground.dwells.iter().zip(cores).map(|(lit, core)| [lit.clone(), core]).collect();
            self.edges = Some(Edges::new(device, &both, scene.flights.times.len())?);
        }
        Ok(())
    }
}

/// Hands a chunk down through `stages`, and what the last one gives to `sink`.
fn descend(
    shared: &Shared<'_>,
    stages: &mut [Stage],
    chunk: Chunk<'_>,
    sink: Sink<'_>,
) -> Result<()> {
    let Some((stage, later)) = stages.split_first_mut() else { return sink(chunk) };
    stage.take(shared, chunk, &mut |chunk| descend(shared, later, chunk, sink))
}

/// Nodes are added to the latest sums, and single pulses to the totals. The order of additions to
/// each is then the same for any batches.
impl Summation<4> for Tree {
    fn factoring(&self) -> Factoring {
        self.design.factoring
    }

    fn costs(&self, piece_bytes: usize) -> [Costs; 2] {
        let (root, plan) = (&self.design.levels[0], &self.design.plan);
        let pixels = plan.tiling.counts[0] * plan.tiling.side * plan.tiling.side;
        // The tables of pulses and blocks are made on the host and copied.
        let fixed = 600 * self.design.pulses.end + 200 * plan.tiling.count();
        // A band's blocks overhang it by up to two rows of them.
        let mut costs = Costs {
            fixed,
            pulse: self.stages.len() * piece_bytes + 2 * Self::input_bytes(root),
            row: usize::from(plan.own_dwell) * pixels * size_of::<[f32; 4]>(),
            anchors: Self::input_bytes(root).div_ceil(root.blocks.side),
        };
        for (level, bytes) in (0..self.stages.len()).flat_map(|stage| self.node_bytes(stage)) {
            costs.fixed += 2 * LEAST_CHUNK * bytes * usize::from(level.blocks.side > 1);
            costs.row += LEAST_CHUNK * bytes.div_ceil(level.blocks.side);
        }
        [Costs { fixed, ..Costs::default() }, costs]
    }

    fn start(&mut self, band: &Band, batch_bytes: usize) -> Result<()> {
        let wanted = Some((band.rows.clone(), batch_bytes));
        self.stages.iter_mut().for_each(|stage| stage.start(None));
        if self.ready.take() != wanted {
            self.turn_to(band, batch_bytes)?;
        }
        self.ready = wanted;
        Ok(())
    }

    fn add(&mut self, band: &Band, feed: &Feed<'_, 4>, sums: &mut Sums) -> Result<()> {
        let Self { design, filter, stages, leaves, edges, adder, .. } = self;
        if let Some(edges) = edges {
            edges.add(band, adder, feed, &mut sums.totals)?;
        }
        let shared = Shared { device: &band.device, lattice: &design.lattice, filter };
        let (first, later) = stages.split_first_mut().expect("a design has a stage");
        first.take_pulses(&shared, feed, (&self.flights, &self.changes), &mut |chunk| {
            descend(&shared, later, chunk, &mut |chunk| {
                leaves.add(band, chunk, adder, &mut sums.latest)
            })
        })
    }

    fn finish(&mut self, band: &Band, sums: &mut Sums) -> Result<()> {
        let Self { design, filter, stages, leaves, adder, .. } = self;
        let shared = Shared { device: &band.device, lattice: &design.lattice, filter };
        let mut rest = &mut stages[..];
        while let Some((stage, later)) = rest.split_first_mut() {
            stage.flush(&shared, usize::MAX, &mut |chunk| {
                descend(&shared, later, chunk, &mut |chunk| {
                    leaves.add(band, chunk, adder, &mut sums.latest)
                })
            })?;
            rest = later;
        }
        Ok(())
    }
}
