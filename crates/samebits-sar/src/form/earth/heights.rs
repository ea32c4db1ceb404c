//! Each pixel's height off its tile's slope.
//!
//! Heights are no whole numbers, so whole turns cannot be dropped from their terms. Instead, the
//! sums leave out the phase that a height has for every pulse alike, and get it back in `f64`.

use super::nodes::{CUBIC, cubic_at};
use super::scene::Scene;
use crate::form::tiles::{Layout, Tiling, offset};
use crate::model::turns::part_turn;
use num_complex::Complex32;
use samebits::Result;
use samebits::prelude::*;

/// Over one tile: the DEM's column and row, and the height of the slope in the DEM's own terms.
pub type Chart = [[f64; CUBIC]; 3];

fn dem_size(tiling: &Tiling) -> [u32; 2] {
    tiling.grid.terrain().map_or([0; 2], |terrain| terrain.dem.size().map(|posts| posts as u32))
}

pub fn measure(
    device: &Device,
    scene: &Scene,
    tiling: &Tiling,
    charts: &Buffer<Chart>,
    heights: &mut Buffer<f32>,
) -> Result<()> {
    let size = [charts.len(), tiling.side * tiling.side];
    rounded_height::launch(device, size, tiling.layout(), charts, &scene.dem, dem_size(tiling))
        .write(heights)
}

pub fn restore_phase(
    device: &Device,
    scene: &Scene,
    tiling: &Tiling,
    charts: &Buffer<Chart>,
    turns: &Buffer<f64>,
    pixels: &mut Buffer<Complex32>,
) -> Result<()> {
    let size = [charts.len(), tiling.side * tiling.side];
    let (layout, sign) = (tiling.layout(), -f64::from(scene.collection.sign().value()));
    turn::launch(device, size, pixels, layout, charts, &scene.dem, dem_size(tiling), turns, sign)
        .run()
}

#[kernel]
fn rounded_height<B: Backend>(
    at: Index<B>,
    layout: Layout<B>,
    charts: Table<[[F64<B>; CUBIC]; 3]>,
    dem: Table<F32<B>>,
    dem_size: [U32<B>; 2],
) -> F32<B> {
    height(charts.at(at.row()), offset(at.column(), layout), dem, dem_size).to_f32()
}

#[kernel]
#[expect(clippy::too_many_arguments)]
fn turn<B: Backend>(
    at: Index<B>,
    pixel: &mut C32<B>,
    layout: Layout<B>,
    charts: Table<[[F64<B>; CUBIC]; 3]>,
    dem: Table<F32<B>>,
    dem_size: [U32<B>; 2],
    usual_turns: Table<F64<B>>,
    sign: F64<B>,
) {
    let height = height(charts.at(at.row()), offset(at.column(), layout), dem, dem_size);
    let turns = height * usual_turns.at(at.row()) * sign;
    *pixel *= part_turn(turns).phasor();
}

/// The DEM is interpolated as [`samebits_geo::Dem::height`] does.
#[kernel(helper)]
fn height<B: Backend>(
    [column, row, slope]: [[F64<B>; CUBIC]; 3],
    offset: [F32<B>; 2],
    dem: Table<F32<B>>,
    [columns, rows]: [U32<B>; 2],
) -> F64<B> {
    let split = |cell: F64<B>, posts: U32<B>| {
        let last = posts.to_f64() - 1.0;
        let cell = cell.clamp(0.0, last);
        let post = cell.floor().min(last - 1.0);
        (post.to_u32(), cell - post)
    };
    let (column, across) = split(cubic_at(column, offset), columns);
    let (row, down) = split(cubic_at(row, offset), rows);
    let mix = |a: F64<B>, b: F64<B>, share: F64<B>| (b - a).mul_add(share, a);
    let along = |first: U32<B>| mix(dem.get(first).to_f64(), dem.get(first + 1).to_f64(), across);
    let first = row * columns + column;
    mix(along(first), along(first + columns), down) - cubic_at(slope, offset)
}
