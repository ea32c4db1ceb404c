//! The pixels of an image.

use crate::error::Result;
use samebits_focus::grid::pixels::PixelGrid;
use samebits_focus::grid::placement::Axes;

/// Evenly spaced pixels. Lengths are in metres.
///
/// [`Grid::new`] makes a level one along the axes of the pulses' positions, and
/// [`GridRequest`](crate::GridRequest) one that follows the Earth.
// A type of this crate, so that it can have a method that reads a DEM.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid(pub(crate) PixelGrid);

impl Grid {
    /// The most pixels along one axis.
    pub const MAX_SIDE: usize = PixelGrid::MAX_SIDE;
    /// The most pixels in all.
    pub const MAX_PIXELS: usize = PixelGrid::MAX_PIXELS;

    /// `extent` is `[x0, x1, y0, y1]`, the centres of the first and last pixels, and `size` is
    /// `[nx, ny]`. An axis with one pixel starts and ends at the same place.
    pub fn new(extent: [f64; 4], size: [usize; 2], height: f64) -> Result<Self> {
        PixelGrid::new(extent, size, height).map(Self)
    }

    /// `[x0, x1, y0, y1]`: the centres of the first and last pixels.
    pub fn extent(&self) -> [f64; 4] {
        self.0.extent()
    }

    /// `[nx, ny]`.
    pub fn size(&self) -> [usize; 2] {
        self.0.size()
    }

    /// How far the pixels lie above the grid's surface, unless a DEM places them.
    pub fn height(&self) -> f64 {
        self.0.height()
    }

    /// The distance between pixels along x and y; zero along an axis with one pixel.
    pub fn spacing(&self) -> [f64; 2] {
        self.0.spacing()
    }

    /// What x and y are.
    pub fn axes(&self) -> Axes {
        self.placement().map_or(Axes::Data, |placement| placement.axes)
    }

    /// Where the pixel in this column and row is, in the coordinates of the pulses' positions.
    pub fn position(&self, column: usize, row: usize) -> [f64; 3] {
        self.0.position(column, row)
    }

    /// The position of the middle of the extent.
    pub fn centre(&self) -> [f64; 3] {
        self.0.centre()
    }

    /// The share of the DEM's cells around the grid that had no data and were filled in, if the
    /// grid follows a DEM.
    pub fn filled_share(&self) -> Option<f64> {
        self.terrain().map(|terrain| terrain.dem.filled_share())
    }
}

#[doc(hidden)]
impl std::ops::Deref for Grid {
    type Target = PixelGrid;

    fn deref(&self) -> &PixelGrid {
        &self.0
    }
}
