//! Each pixel's height above its tile's plane.
//!
//! Heights are not whole numbers, so whole turns cannot be dropped from their coefficients. Instead, the
//! sums leave out `exp(2 pi i kz h)`, with `kz` the tile's mean vertical wavenumber. It is the same for
//! every pulse, and is put back at the end, in `f64`.

use crate::geometry::phase::wrap_turns;
use crate::plan::interpolation::{CUBIC, cubic_at};
use crate::plan::tiling::{TileLayout, pixel_offset};
use samebits::prelude::*;

/// Cubics over one tile.
#[derive(Clone, Copy, Record)]
pub struct TileOnDem<B: Backend> {
    /// The DEM's fractional column and row.
    pub column: [F64<B>; CUBIC],
    pub row: [F64<B>; CUBIC],
    /// The height of the tile's plane, in the DEM's own terms.
    pub plane: [F64<B>; CUBIC],
}

/// A launch with these has a row for each tile and a column for each of its pixels.
#[derive(Clone, Copy, Arguments)]
pub struct DrapedTiles<B: Backend> {
    pub layout: TileLayout<B>,
    pub tiles: Table<TileOnDem<B>>,
    pub dem: Table<F32<B>>,
    /// Its columns and rows.
    pub dem_size: [U32<B>; 2],
}

#[kernel]
pub fn pixel_height<B: Backend>(at: Index<B>, tiles: DrapedTiles<B>) -> F32<B> {
    height(at, tiles).to_f32()
}

#[kernel]
pub fn restore_phase<B: Backend>(
    at: Index<B>,
    pixel: &mut C32<B>,
    tiles: DrapedTiles<B>,
    vertical_wavenumbers: Table<F64<B>>,
    sign: F64<B>,
) {
    *pixel *= wrap_turns(height(at, tiles) * vertical_wavenumbers.at(at.row()) * sign).phasor();
}

/// The DEM is interpolated as [`samebits_geo::Dem::height`] does.
#[kernel(helper)]
fn height<B: Backend>(at: Index<B>, draped: DrapedTiles<B>) -> F64<B> {
    let DrapedTiles { layout, tiles, dem, dem_size: [columns, rows] } = draped;
    let (tile, offset) = (tiles.at(at.row()), pixel_offset(at.column(), layout));
    let split = |cell: F64<B>, posts: U32<B>| {
        let last = posts.to_f64() - 1.0;
        let cell = cell.clamp(0.0, last);
        let post = cell.floor().min(last - 1.0);
        (post.to_u32(), cell - post)
    };
    let (column, across) = split(cubic_at(tile.column, offset), columns);
    let (row, down) = split(cubic_at(tile.row, offset), rows);
    let mix = |a: F64<B>, b: F64<B>, share: F64<B>| (b - a).mul_add(share, a);
    let along = |first: U32<B>| mix(dem.get(first).to_f64(), dem.get(first + 1).to_f64(), across);
    let first = row * columns + column;
    mix(along(first), along(first + columns), down) - cubic_at(tile.plane, offset)
}
