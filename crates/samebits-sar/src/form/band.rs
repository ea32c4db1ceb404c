//! A band of the image while it is being formed, and the ways to add pulses to it.

use super::anchors::anchor;
use super::backproject::{by_distance, by_series, carry};
use super::earth::{Ground, Lighting, Scene};
use super::factorized::Rebase;
use super::plan::{Plan, Ranging};
use super::profiles::Gates;
use super::reach::Reach;
use super::split::Costs;
use super::tiles::STRIP;
use crate::{Collection, Factoring};
use num_complex::Complex32;
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// Whole rows of tiles.
pub struct Band {
    pub device: Device,
    pub plan: Arc<Plan>,
    pub rows: Range<usize>,
    pub tiles: usize,
    /// Of a level grid's tiles.
    centres: Buffer<[f64; 3]>,
    pub earth: Option<(Arc<Scene>, Ground)>,
    pub gates: Gates,
    /// The pulses that can add to it.
    pub pulses: Range<usize>,
}

pub type Strips = Buffer<[Complex32; STRIP]>;

/// A band's pixels so far, in two parts.
pub struct Sums {
    pub latest: Strips,
    pub totals: Strips,
}

/// A batch of pulses, as the kernels that add them need it.
pub struct Feed<'a, const TERMS: usize> {
    pub pulses: Range<usize>,
    pub pieces: &'a Pieces<TERMS>,
    pub geometry: &'a Buffer<[[f64; 3]; 4]>,
    pub row_len: usize,
    pub reach: Reach,
    /// It is there for a band on the Earth.
    pub lighting: Option<Lighting<'a>>,
    /// It is there if each block of the image has pieces of its own.
    pub rebase: Option<Rebase<'a>>,
}

impl<const TERMS: usize> Feed<'_, TERMS> {
    /// The most pieces in a tile's window. A long one runs to the end of its row.
    pub fn window_len(&self) -> u32 {
        self.reach.window.unwrap_or(self.row_len as u32)
    }
}

/// A way from a band's pulses to its sums.
pub trait Summation<const TERMS: usize>: Send {
    fn factoring(&self) -> Factoring;
    /// What it takes of the host's memory and the device's, if a pulse's pieces take at most
    /// `piece_bytes`.
    fn costs(&self, _piece_bytes: usize) -> [Costs; 2] {
        Default::default()
    }
    /// A batch's pieces will take at most `batch_bytes`.
    fn start(&mut self, _: &Band, _batch_bytes: usize) -> Result<()> {
        Ok(())
    }
    fn add(&mut self, band: &Band, feed: &Feed<'_, TERMS>, sums: &mut Sums) -> Result<()>;
    fn finish(&mut self, _: &Band, _: &mut Sums) -> Result<()> {
        Ok(())
    }
}

/// Adds each pulse to each pixel.
pub struct Exact<const TERMS: usize>(pub Adder<TERMS>, pub Factoring);

impl<const TERMS: usize> Summation<TERMS> for Exact<TERMS> {
    fn factoring(&self) -> Factoring {
        self.1
    }

    fn add(&mut self, band: &Band, feed: &Feed<'_, TERMS>, sums: &mut Sums) -> Result<()> {
        (self.0)(band, feed, &mut sums.latest)?;
        if feed.pulses.end.is_multiple_of(band.plan.block) && feed.pulses.end < band.pulses.end {
            carry::launch(&band.device, &mut sums.latest, &mut sums.totals).run()?;
        }
        Ok(())
    }
}

impl Band {
    pub fn new(
        device: &Device,
        collection: &Collection,
        plan: &Arc<Plan>,
        scene: Option<&Arc<Scene>>,
        rows: Range<usize>,
        reach: Reach,
        pulses: Range<usize>,
    ) -> Result<Self> {
        let (tiling, mut centres, mut earth) = (&plan.tiling, device.buffer(), None);
        match scene {
            Some(scene) => {
                earth = Some((scene.clone(), Ground::new(device, scene, plan, rows.clone())?))
            }
            None => {
                let points = tiling.each_centre(rows.clone()).map(|pixel| tiling.grid.point(pixel));
                centres.write(&points.collect::<Vec<_>>())?;
            }
        }
        let tiles = rows.len() * tiling.counts[0];
        Ok(Self {
            device: device.clone(),
            plan: plan.clone(),
            gates: Gates::new(device, collection, plan, rows.clone(), reach)?,
            pulses: earth.as_ref().and_then(|(_, ground)| ground.pulses.clone()).unwrap_or(pulses),
            rows,
            tiles,
            centres,
            earth,
        })
    }

    pub fn zeros(&self) -> Result<Sums> {
        let zeros = || self.device.zeros(self.tiles * self.plan.tiling.strips());
        Ok(Sums { latest: zeros()?, totals: zeros()? })
    }

    /// How the collection's own pulses light it.
    pub fn lighting(&self) -> Option<Lighting<'_>> {
        self.earth.as_ref().map(|(scene, ground)| ground.lighting(scene))
    }

    /// Some of those pulses, whose pieces were cut by its gates.
    pub fn feed<'a, const TERMS: usize>(
        &'a self,
        pulses: Range<usize>,
        pieces: &'a Pieces<TERMS>,
    ) -> Feed<'a, TERMS> {
        let Gates { ref geometry, row_len, reach, .. } = self.gates;
        Feed { pulses, pieces, geometry, row_len, reach, lighting: self.lighting(), rebase: None }
    }

    /// Adds a batch of pulses whose anchors are ready.
    pub fn add_series<const TERMS: usize, const MONOMIALS: usize, const ORDER: u8, Q: Tier>(
        &self,
        feed: &Feed<'_, TERMS>,
        series: &Buffer<[[f32; 2]; MONOMIALS]>,
        origins: &Buffer<u32>,
        sums: &mut Strips,
    ) -> Result<()> {
        by_series::<TERMS, MONOMIALS, ORDER, Q>::launch(
            &self.device,
            [self.tiles, self.plan.tiling.strips()],
            sums,
            self.plan.tiling.layout(),
            feed.pulses.len() as u32,
            feed.pieces,
            feed.row_len as u32,
            feed.window_len(),
            series,
            origins,
        )
        .run()
    }
}

/// One row of pieces for each pulse of a batch.
pub type Pieces<const TERMS: usize> = Buffer<[Complex32; TERMS]>;

/// Adds a batch of pulses to a band's sums.
pub type Adder<const TERMS: usize> =
    Box<dyn FnMut(&Band, &Feed<'_, TERMS>, &mut Strips) -> Result<()> + Send>;

pub fn draft(device: &Device, ranging: Ranging) -> Adder<2> {
    match ranging {
        Ranging::Straight => series::<2, 6, 1, Rough>(device),
        Ranging::Curved => series::<2, 10, 2, Rough>(device),
        Ranging::Direct => series::<2, 10, 3, Rough>(device),
        Ranging::Exact => Box::new(distances::<2, Rough>),
    }
}

pub fn standard(device: &Device, ranging: Ranging) -> Adder<4> {
    match ranging {
        // The recurrence magnifies the error of the phasors that start it.
        Ranging::Straight | Ranging::Curved => series::<4, 10, 2, Precise>(device),
        Ranging::Direct => series::<4, 10, 3, Rough>(device),
        Ranging::Exact => Box::new(distances::<4, Rough>),
    }
}

pub fn high(device: &Device, ranging: Ranging) -> Adder<4> {
    match ranging {
        Ranging::Exact => Box::new(distances::<4, Precise>),
        _ => series::<4, 10, 3, Precise>(device),
    }
}

fn series<const TERMS: usize, const MONOMIALS: usize, const ORDER: u8, Q: Tier>(
    device: &Device,
) -> Adder<TERMS> {
    let (mut series, mut origins) = (device.buffer(), device.buffer());
    Box::new(move |band, feed, sums| {
        anchor::<MONOMIALS>::launch(
            &band.device,
            [band.tiles, feed.pulses.len()],
            feed.geometry,
            feed.pulses.start as u32,
            &band.centres,
            band.plan.tiling.steps(),
            feed.reach.depth,
        )
        .write((&mut series, &mut origins))?;
        Rebase::apply(band, feed, &mut series, &mut origins)?;
        band.add_series::<TERMS, MONOMIALS, ORDER, Q>(feed, &series, &origins, sums)
    })
}

fn distances<const TERMS: usize, Q: Tier>(
    band: &Band,
    feed: &Feed<'_, TERMS>,
    sums: &mut Strips,
) -> Result<()> {
    by_distance::<TERMS, Q>::launch(
        &band.device,
        [band.tiles, band.plan.tiling.strips()],
        sums,
        band.plan.tiling.layout(),
        feed.pulses.len() as u32,
        feed.pieces,
        feed.row_len as u32,
        feed.geometry,
        feed.pulses.start as u32,
        &band.centres,
        band.plan.tiling.steps(),
    )
    .run()
}
