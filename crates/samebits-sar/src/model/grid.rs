//! The pixels of an image.

use super::collection::MAX_METRES;
use super::vector::{Patch, Point};
use super::{Collection, default_grid};
use crate::Result;
use crate::error::require;

/// A level grid of pixels along the data's x and y axes. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    extent: [f64; 4],
    size: [usize; 2],
    height: f64,
}

impl Grid {
    /// The most pixels along one axis.
    pub const MAX_SIDE: usize = 1 << 20;
    /// The most pixels in all.
    pub const MAX_PIXELS: usize = 1 << 31;

    /// `extent` is `[x0, x1, y0, y1]`, the centres of the first and last pixels, and `size` is
    /// `[nx, ny]`. An axis with one pixel starts and ends at the same place.
    pub fn new(extent: [f64; 4], size: [usize; 2], height: f64) -> Result<Self> {
        check_extent(extent)?;
        check_height(height)?;
        let [nx, ny] = size;
        require!(nx > 0 && ny > 0, Grid, "a grid of {nx} x {ny} pixels is empty");
        require!(
            nx.max(ny) <= Self::MAX_SIDE && nx * ny <= Self::MAX_PIXELS,
            Grid,
            "a grid of {nx} x {ny} pixels is too large: the limits are {} a side and {} in all",
            Self::MAX_SIDE,
            Self::MAX_PIXELS
        );
        for (name, pixels, [first, last]) in
            [("x", nx, ends(extent, 0)), ("y", ny, ends(extent, 1))]
        {
            require!(
                pixels == 1 || first < last,
                Grid,
                "the extent is empty along {name}, from {first} to {last}, but has {pixels} pixels"
            );
            require!(
                pixels > 1 || first == last,
                Grid,
                "one pixel along {name} cannot be centred at both {first} and {last}"
            );
        }
        Ok(Self { extent, size, height })
    }

    /// `[x0, x1, y0, y1]`: the centres of the first and last pixels.
    pub fn extent(&self) -> [f64; 4] {
        self.extent
    }

    /// `[nx, ny]`.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The z of every pixel.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// The distance between pixels along x and y; zero along an axis with one pixel.
    pub fn spacing(&self) -> [f64; 2] {
        [0, 1].map(|axis| {
            let [first, last] = ends(self.extent, axis);
            (last - first) / (self.size[axis] - 1).max(1) as f64
        })
    }

    /// Where the pixel in this column and row is.
    pub fn position(&self, column: usize, row: usize) -> [f64; 3] {
        let ([x0, _, y0, _], [dx, dy]) = (self.extent, self.spacing());
        [x0 + column as f64 * dx, y0 + row as f64 * dy, self.height]
    }

    /// The middle of the extent.
    pub fn centre(&self) -> [f64; 3] {
        self.patch().centre()
    }

    pub(crate) fn patch(&self) -> Patch {
        patch(self.extent, self.height)
    }

    /// Up to `most` by `most` pixels, evenly spread, the corners among them.
    pub(crate) fn lattice(&self, most: usize) -> impl Iterator<Item = Point> {
        let spread = move |pixels: usize| {
            let steps = pixels.min(most) - 1;
            (0..=steps).map(move |step| step * (pixels - 1) / steps.max(1))
        };
        let [nx, ny] = self.size;
        spread(ny).flat_map(move |row| spread(nx).map(move |column| self.position(column, row)))
    }
}

fn ends(extent: [f64; 4], axis: usize) -> [f64; 2] {
    [extent[2 * axis], extent[2 * axis + 1]]
}

fn patch([x0, x1, y0, y1]: [f64; 4], height: f64) -> Patch {
    Patch { low: [x0, y0], high: [x1, y1], height }
}

fn check_extent(extent: [f64; 4]) -> Result<()> {
    require!(
        extent.iter().all(|metres| metres.abs() <= MAX_METRES),
        Grid,
        "the extent {extent:?} is not within {MAX_METRES:e} m"
    );
    for (name, [first, last]) in [("x", ends(extent, 0)), ("y", ends(extent, 1))] {
        require!(
            first <= last,
            Grid,
            "the extent is empty along {name}: it runs from {first} down to {last}"
        );
    }
    Ok(())
}

fn check_height(height: f64) -> Result<()> {
    require!(
        height.abs() <= MAX_METRES,
        Grid,
        "the height {height:?} is not within {MAX_METRES:e} m"
    );
    Ok(())
}

/// A grid of which any part may be left to the data.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct GridRequest {
    extent: Option<[f64; 4]>,
    sampling: Option<Sampling>,
    height: f64,
}

#[derive(Clone, Copy, Debug)]
enum Sampling {
    Size([usize; 2]),
    Spacing(f64),
}

impl GridRequest {
    /// `[x0, x1, y0, y1]`. The default is the largest square that every pulse sees without
    /// ambiguity, around the origin; or to the left of a rail that runs through the origin.
    pub fn extent(self, extent: [f64; 4]) -> Self {
        Self { extent: Some(extent), ..self }
    }

    /// `[nx, ny]`, in place of a spacing.
    pub fn size(self, size: [usize; 2]) -> Self {
        Self { sampling: Some(Sampling::Size(size)), ..self }
    }

    /// The distance between pixels, in place of a size. The grid starts at `x0` and `y0`, and ends
    /// at the last pixel within the extent. The default samples the image 1.5 times finer than
    /// its spectrum needs, with at most 8,192 pixels a side.
    pub fn spacing(self, metres: f64) -> Self {
        Self { sampling: Some(Sampling::Spacing(metres)), ..self }
    }

    /// The z of every pixel. The default is zero.
    pub fn height(self, metres: f64) -> Self {
        Self { height: metres, ..self }
    }

    /// Fills in what was left open.
    pub fn resolve(self, collection: &Collection) -> Result<Grid> {
        check_height(self.height)?;
        let extent =
            self.extent.map_or_else(|| default_grid::extent(collection, self.height), Ok)?;
        check_extent(extent)?;
        match self.sampling {
            Some(Sampling::Size(size)) => Grid::new(extent, size, self.height),
            Some(Sampling::Spacing(metres)) => spaced(extent, metres, self.height),
            None => {
                let size = default_grid::size(collection, patch(extent, self.height));
                Grid::new(extent, size, self.height)
            }
        }
    }
}

fn spaced(mut extent: [f64; 4], spacing: f64, height: f64) -> Result<Grid> {
    /// An extent this close to a whole number of steps is one, whatever rounding made of it.
    const SLACK: f64 = 1e-6;
    require!(
        spacing > 0.0 && spacing.is_finite(),
        Grid,
        "the spacing {spacing:?} is not a positive length"
    );
    let size = [0, 1].map(|axis| {
        let [first, last] = ends(extent, axis);
        let exact = (last - first) / spacing;
        let steps = (exact + SLACK).floor();
        if steps == 0.0 || exact - steps > SLACK {
            extent[2 * axis + 1] = first + steps * spacing;
        }
        steps + 1.0
    });
    require!(
        size.iter().all(|&pixels| pixels <= Grid::MAX_SIDE as f64),
        Grid,
        "the spacing {spacing:?} makes the grid too large: the limit is {} pixels a side",
        Grid::MAX_SIDE
    );
    Grid::new(extent, size.map(|pixels| pixels as usize), height)
}
