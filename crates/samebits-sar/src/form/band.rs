//! A band of the image while it is being formed, and the ways to add pulses to it.

use super::anchors::anchor;
use super::backproject::{by_distance, by_series};
use super::plan::{Plan, Ranging};
use super::profiles::Gates;
use super::tiles::{STRIP, Tiling};
use crate::Collection;
use num_complex::Complex32;
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;

/// Whole rows of tiles, and their sums.
pub struct Band {
    device: Device,
    tiling: Tiling,
    pub rows: Range<usize>,
    pub centres: Buffer<[f64; 3]>,
    pub gates: Gates,
    pub sums: Buffer<[Complex32; STRIP]>,
    pub totals: Buffer<[Complex32; STRIP]>,
}

impl Band {
    pub fn new(
        device: &Device,
        collection: &Collection,
        plan: &Plan,
        rows: Range<usize>,
    ) -> Result<Self> {
        let tiling = plan.tiling.clone();
        let centres = tiling.each_centre(rows.clone()).map(|pixel| tiling.grid.point(pixel));
        let centres = device.upload(&centres.collect::<Vec<_>>())?;
        let strips = centres.len() * tiling.strips();
        Ok(Self {
            device: device.clone(),
            gates: Gates::new(device, collection, plan, tiling.centres(rows.clone()))?,
            sums: device.zeros(strips)?,
            totals: device.zeros(strips)?,
            tiling,
            centres,
            rows,
        })
    }
}

/// One row of pieces for each pulse of a batch.
pub type Pieces<const TERMS: usize> = Buffer<[Complex32; TERMS]>;

/// Adds a batch of pulses to a band's sums.
pub type Adder<const TERMS: usize> =
    Box<dyn FnMut(&mut Band, Range<usize>, &Pieces<TERMS>) -> Result<()> + Send>;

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
    Box::new(move |band, pulses, pieces| {
        let (tiling, tiles) = (&band.tiling, band.centres.len());
        anchor::<MONOMIALS>::launch(
            &band.device,
            [tiles, pulses.len()],
            &band.gates.geometry,
            pulses.start as u32,
            &band.centres,
            tiling.steps(),
            tiling.radius(),
        )
        .write((&mut series, &mut origins))?;
        by_series::<TERMS, MONOMIALS, ORDER, Q>::launch(
            &band.device,
            [tiles, tiling.strips()],
            &mut band.sums,
            tiling.layout(),
            pulses.len() as u32,
            pieces,
            band.gates.row_len as u32,
            &series,
            &origins,
        )
        .run()
    })
}

fn distances<const TERMS: usize, Q: Tier>(
    band: &mut Band,
    pulses: Range<usize>,
    pieces: &Pieces<TERMS>,
) -> Result<()> {
    by_distance::<TERMS, Q>::launch(
        &band.device,
        [band.centres.len(), band.tiling.strips()],
        &mut band.sums,
        band.tiling.layout(),
        pulses.len() as u32,
        pieces,
        band.gates.row_len as u32,
        &band.gates.geometry,
        pulses.start as u32,
        &band.centres,
        band.tiling.steps(),
    )
    .run()
}
