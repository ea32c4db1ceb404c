//! Drapes a grid over a height model.

use crate::error::require;
use crate::model::grid::check_height;
use crate::model::placement::{Terrain, outline};
use crate::{Axes, Error, Grid, Result};
use samebits_geo::Dem;
use std::path::Path;
use std::sync::Arc;

impl Grid {
    /// Moves each pixel straight up or down to the height that a GeoTIFF gives there, plus `offset`.
    ///
    /// The sum is taken as metres above the WGS 84 ellipsoid. The file must cover the grid, and only
    /// that part is read. It is refused if that needs more than half of `memory` bytes.
    pub fn on_dem(mut self, path: impl AsRef<Path>, offset: f64, memory: usize) -> Result<Self> {
        let (path, extent, height) = (path.as_ref(), self.extent(), self.height());
        check_height(offset)?;
        let Some(placement) = self.placement.as_mut().map(Arc::make_mut) else {
            return Err(Error::Grid(
                "`--dem` needs data that have a place on the Earth, as CPHD has".into(),
            ));
        };
        require!(
            placement.axes != Axes::Sicd,
            Grid,
            "SICD's grid is a plane, and cannot follow `--dem`; write a .tif with `--complex`, or \
             give `--height` instead"
        );
        let place = |[x, y]: [f64; 2]| placement.earth.geodetic(placement.point([x, y, height]));
        let edge: Vec<_> = outline(extent).map(place).collect();
        // The device gets a copy.
        let dem =
            Dem::read(path, &edge, memory / 2).map_err(|cause| Error::from(cause).in_file(path))?;
        let terrain = Terrain::new(dem, offset);
        check_range(terrain.range).map_err(|cause| cause.in_file(path))?;
        placement.terrain = Some(Arc::new(terrain));
        Ok(self)
    }
}

/// A no-data value that the file does not declare would pass for a height.
fn check_range([lowest, highest]: [f64; 2]) -> Result<()> {
    require!(
        lowest >= -2e3 && highest <= 1e4,
        Data,
        "its heights under the grid, with the offset, run from {lowest:?} to {highest:?} m, which \
         is beyond any ground; is its no-data value declared?"
    );
    Ok(())
}
