//! The options that place the pixels.

use super::Remark;
use crate::text::rounded;
use crate::values;
use samebits_sar::{Axes, Collection, Grid, GridRequest, Outputs, Result};
use std::path::PathBuf;

/// Where the pixels are.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Grid (in metres; the defaults come from the data)")]
pub struct GridOptions {
    /// What x and y are: the data's own axes, easting and northing, or SICD's rows and columns
    /// [default: utm for a .tif, sicd for a .nitf, or else data]
    #[arg(long, ignore_case = true, value_parser = values::named::<Axes>())]
    pub grid: Option<Axes>,
    /// The centres of the first and last pixels; for CPHD, from the scene centre
    #[arg(long, value_name = "X0,X1,Y0,Y1", allow_hyphen_values = true, value_parser = values::extent)]
    pub extent: Option<[f64; 4]>,
    /// The number of pixels
    #[arg(long, value_name = "NX,NY", allow_hyphen_values = true, value_parser = values::size)]
    pub size: Option<[usize; 2]>,
    /// The distance between pixels
    #[arg(long, value_name = "M", conflicts_with = "size")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    pub spacing: Option<f64>,
    /// The height of the image plane; for CPHD, above the file's reference surface
    #[arg(long, value_name = "Z", default_value_t = 0.0)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    pub height: f64,
    /// A GeoTIFF of heights above the WGS 84 ellipsoid, for the pixels to lie on
    #[arg(long, value_name = "FILE", conflicts_with = "height")]
    pub dem: Option<PathBuf>,
    /// Added to the DEM: the geoid's height at the scene, if the DEM counts from sea level
    #[arg(long, value_name = "M", requires = "dem")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    pub dem_offset: Option<f64>,
}

impl GridOptions {
    /// The files to write, none of which may be an input, and the axes that suit them.
    pub fn outputs(
        &self,
        paths: &[PathBuf],
        inputs: &[PathBuf],
        complex: bool,
    ) -> Result<(Outputs, Axes)> {
        let inputs: Vec<_> = inputs.iter().chain(&self.dem).collect();
        let outputs = Outputs::new(paths, &inputs)?;
        let axes = outputs.axes(self.grid)?;
        Ok((if complex { outputs.complex()? } else { outputs }, axes))
    }

    /// The grid, and what is doubtful or missing on it.
    pub fn resolve(
        &self,
        collection: &Collection,
        axes: Axes,
        memory: usize,
    ) -> Result<(Grid, Vec<Remark>)> {
        let request = GridRequest::default().axes(axes).height(self.height);
        let request = self.extent.map_or(request, |extent| request.extent(extent));
        let request = self.size.map_or(request, |size| request.size(size));
        let request = self.spacing.map_or(request, |metres| request.spacing(metres));
        let (mut grid, mut remarks) = (request.resolve(collection)?, Vec::new());
        let corrections = collection.acquisition().into_iter().flat_map(|it| &it.corrections);
        remarks.extend(corrections.cloned().map(Remark::Note));
        // As from X0,Y0,X1,Y1, the order of GDAL's bounds.
        if self.size.is_none() && grid.size() == [1, 1] {
            let advice = "the grid is a single pixel; `--extent` is in the order X0,X1,Y0,Y1";
            remarks.push(Remark::Warning(advice.into()));
        }
        if let Some(dem) = &self.dem {
            grid = grid.on_dem(dem, self.dem_offset.unwrap_or(0.0), memory)?;
            if self.dem_offset.is_none() {
                remarks.push(Remark::Note(format!(
                    "{} is taken as heights above the WGS 84 ellipsoid; if it counts from sea \
                     level, give the geoid's height as `--dem-offset`",
                    dem.display()
                )));
            }
            if let Some(share) = grid.filled_share().filter(|&share| share > 0.0) {
                remarks.push(Remark::Warning(format!(
                    "{}% of the cells of {} around the grid have no data, and were filled from \
                     their neighbours",
                    rounded(100.0 * share, 2),
                    dem.display()
                )));
            }
        }
        remarks.extend(gaps(collection, self.expected(collection).as_ref().unwrap_or(&grid)));
        Ok((grid, remarks))
    }

    /// The file's own image area, if the grid is only a box around it, whose corners may be empty.
    fn expected(&self, collection: &Collection) -> Option<Grid> {
        let boxed =
            self.extent.is_none() && self.dem.is_none() && collection.acquisition().is_some();
        let area = GridRequest::default().height(self.height).size([100; 2]);
        boxed.then(|| area.resolve(collection).ok())?
    }
}

fn gaps(collection: &Collection, grid: &Grid) -> impl Iterator<Item = Remark> + use<> {
    let gaps = [
        (
            collection.share_outside_swath(grid),
            "lies outside the unambiguous range swath of some pulses, which add nothing there",
        ),
        (collection.share_outside_dwell(grid), "has no pulse in its dwell, and is left at zero"),
    ];
    gaps.into_iter().filter(|&(share, _)| share > 0.0).map(|(share, cause)| {
        Remark::Warning(format!("about {}% of the grid {cause}", rounded(100.0 * share, 2)))
    })
}
