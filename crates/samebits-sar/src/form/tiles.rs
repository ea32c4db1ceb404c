//! Square tiles of pixels, and which lane works on which pixel.
//!
//! A lane computes a strip of pixels along the tile's `j` axis, and its neighbours lie along `i`.
//! Of x and y, `i` is the one nearer to cross-range, and each strip is shifted along `j` so that
//! neighbouring lanes sit at nearly the same range. They then read the same few profile bins.

use crate::model::vector::Patch;
use crate::{Collection, Grid};
use samebits::prelude::*;
use std::ops::Range;

/// The pixels that one lane computes.
pub const STRIP: usize = 8;

pub type Strip<B> = [C32<B>; STRIP];

/// The fractional bits of [`Tiling::shear`].
const SHEAR_BITS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    grid: Grid,
    /// The pixels along a tile's side.
    pub side: usize,
    /// The tiles along x and y. The last ones overhang the grid.
    pub counts: [usize; 2],
    /// Whether `i` runs along y.
    transposed: bool,
    /// How far along `j` a strip shifts for each step along `i`.
    shear: i32,
}

/// What a kernel needs to place a strip in its tile: the side's logarithm, and the shear.
pub type Layout<B> = [U32<B>; 2];

impl Tiling {
    pub const SIDES: [usize; 3] = [64, 32, 16];

    pub fn new(collection: &Collection, grid: &Grid, side: usize) -> Self {
        let (gradient, spacing) = (collection.middle().gradient(grid.centre()), grid.spacing());
        let [along_x, along_y] = [0, 1].map(|axis| gradient[axis] * spacing[axis]);
        let transposed = along_x.abs() > along_y.abs();
        let slope = if transposed { -along_y / along_x } else { -along_x / along_y };
        let shear = (slope * f64::from(1 << SHEAR_BITS)).round() as i32;
        let counts = grid.size().map(|pixels| pixels.div_ceil(side));
        Self { grid: *grid, side, counts, transposed, shear }
    }

    pub fn count(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// The lanes that share a tile.
    pub fn strips(&self) -> usize {
        self.side * self.side / STRIP
    }

    pub fn layout(&self) -> [u32; 2] {
        [self.side.ilog2(), self.shear.cast_unsigned()]
    }

    /// One pixel's step along `i` and along `j`.
    pub fn steps(&self) -> [[f64; 3]; 2] {
        let [dx, dy] = self.grid.spacing();
        let (along_x, along_y) = ([dx, 0.0, 0.0], [0.0, dy, 0.0]);
        if self.transposed { [along_y, along_x] } else { [along_x, along_y] }
    }

    /// The distance from a tile's centre pixel to its farthest one.
    pub fn radius(&self) -> f64 {
        let [dx, dy] = self.grid.spacing();
        0.5 * self.side as f64 * (dx * dx + dy * dy).sqrt()
    }

    fn centre(&self, column: usize, row: usize) -> [f64; 3] {
        let [column, row] = [column, row].map(|tile| tile * self.side + self.side / 2);
        self.grid.position(column, row)
    }

    /// The centre pixel of each tile in these rows of tiles.
    pub fn each_centre(&self, rows: Range<usize>) -> Vec<[f64; 3]> {
        rows.flat_map(|row| (0..self.counts[0]).map(move |column| self.centre(column, row)))
            .collect()
    }

    /// The rectangle that holds those centres.
    pub fn centres(&self, rows: Range<usize>) -> Patch {
        let [x0, y0, height] = self.centre(0, rows.start);
        let [x1, y1, _] = self.centre(self.counts[0] - 1, rows.end - 1);
        Patch { low: [x0, y0], high: [x1, y1], height }
    }

    /// Turns strips into rows of pixels, for `height` rows from the top of a row of tiles on.
    pub fn untile(
        &self,
        device: &Device,
        strips: &Buffer<num_complex::Complex32>,
        height: usize,
        image: &mut Buffer<num_complex::Complex32>,
    ) -> samebits::Result<()> {
        let size = [height, self.grid.size()[0]];
        let (across, transposed) = (self.counts[0] as u32, u32::from(self.transposed));
        untile::launch(device, size, strips, self.layout(), across, transposed).write(image)
    }
}

#[kernel(helper)]
fn shift<B: Backend>(i: U32<B>, shear: U32<B>) -> U32<B> {
    (i * shear + (1 << (SHEAR_BITS - 1))) >> SHEAR_BITS
}

/// The `i` of a strip and the `j` of each of its pixels, counted from the tile's centre pixel.
#[kernel(helper)]
pub fn offsets<B: Backend>(
    strip: U32<B>,
    [side_bits, shear]: Layout<B>,
) -> (F32<B>, [F32<B>; STRIP]) {
    let side = U32::from(1) << side_bits;
    let centred = |place: U32<B>| ((place & (side - 1)) - (side >> 1)).cast::<i32>().to_f32();
    let first = (strip >> side_bits) * STRIP as u32 + shift(strip & (side - 1), shear);
    let mut js = [F32::from(0.0); STRIP];
    for k in 0..STRIP {
        js[k] = centred(first + k as u32);
    }
    (centred(strip), js)
}

/// The inverse of [`offsets`].
#[kernel]
fn untile<B: Backend>(
    at: Index<B>,
    strips: Table<C32<B>>,
    [side_bits, shear]: Layout<B>,
    tiles_across: Uniform<B>,
    transposed: U32<B>,
) -> C32<B> {
    let (x, y) = (at.column(), U32::from(at.row()));
    let last = (U32::from(1) << side_bits) - 1;
    let tile = (y >> side_bits) * tiles_across + (x >> side_bits);
    let (i, j) = transposed.ne(0).select::<(U32<B>, U32<B>)>((y & last, x), (x & last, y));
    let along = (j - shift(i, shear)) & last;
    let strip = ((along >> STRIP.ilog2()) << side_bits) + i;
    strips.get((tile << (2 * side_bits)) + strip * STRIP as u32 + (along & (STRIP as u32 - 1)))
}
