//! Where a raster's cells lie on the Earth.

use crate::geodetic::{Geodetic, wrap};
use crate::utm::Utm;

/// What a raster's map coordinates mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Longitude and latitude in degrees.
    Degrees {
        /// Longitudes run half a turn each way from this one.
        middle: f64,
    },
    /// Easting and northing in metres.
    Utm(Utm),
}

impl Projection {
    /// The map coordinates of a place.
    pub fn project(self, at: Geodetic) -> [f64; 2] {
        match self {
            Self::Degrees { middle } => [middle + wrap(at.longitude - middle), at.latitude],
            Self::Utm(utm) => utm.project(at),
        }
    }
}

/// An affine map from columns and rows to map coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeoTransform {
    /// What the map coordinates are.
    pub projection: Projection,
    /// The first post.
    pub origin: [f64; 2],
    /// The steps to the next column and to the next row.
    pub steps: [[f64; 2]; 2],
}

impl GeoTransform {
    /// The map coordinates of a fractional column and row.
    pub fn map(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|k| self.origin[k] + column * self.steps[0][k] + row * self.steps[1][k])
    }

    /// The signed area of a cell.
    pub fn area(&self) -> f64 {
        let [column, row] = self.steps;
        column[0] * row[1] - column[1] * row[0]
    }

    /// The fractional column and row of a place.
    pub fn cell(&self, at: Geodetic) -> [f64; 2] {
        let [x, y] = self.projection.project(at);
        let [x, y] = [x - self.origin[0], y - self.origin[1]];
        let ([column, row], area) = (self.steps, self.area());
        [(x * row[1] - y * row[0]) / area, (y * column[0] - x * column[1]) / area]
    }
}
