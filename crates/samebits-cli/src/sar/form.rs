//! `samebits sar form`.

use super::imaging::Imaging;
use crate::text::{counted, rounded};
use crate::{note, values};
use anyhow::Result;
use samebits_sar::{
    Autofocus, Axes, Collection, Error, Grid, GridRequest, Outputs, ReadOptions, Recording,
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Form {
    /// A CPHD file; or GOTCHA .mat files or arrays in .npz or .mat, which together are one aperture
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A .png in decibels, a complex .npy with a .json beside it, a GeoTIFF .tif or a SICD .nitf;
    /// may be repeated
    #[arg(short, long = "output", required = true, value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Make the .tif hold complex pixels instead of their amplitude
    #[arg(long)]
    complex: bool,
    /// The CPHD channel [default: the file's reference channel]
    #[arg(long, value_name = "ID")]
    channel: Option<String>,
    /// Use only the pulses from A up to, but not including, B, counted from 0
    #[arg(long, value_name = "A:B", allow_hyphen_values = true, value_parser = values::range)]
    pulses: Option<[Option<usize>; 2]>,
    /// Whether to apply the autofocus solution stored in the files
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Autofocus>())]
    autofocus: Autofocus,
    /// The most memory to use, such as 500M or 2G; it changes no bit [default: half the machine's]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = values::bytes)]
    memory: Option<usize>,
    #[command(flatten)]
    grid: GridOptions,
    #[command(flatten)]
    imaging: Imaging,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Grid (in metres; the defaults come from the data)")]
struct GridOptions {
    /// What x and y are: the data's own axes, easting and northing, or SICD's rows and columns
    /// [default: utm for a .tif, sicd for a .nitf, or else data]
    #[arg(long, ignore_case = true, value_parser = values::named::<Axes>())]
    grid: Option<Axes>,
    /// The centres of the first and last pixels; for CPHD, from the scene centre
    #[arg(long, value_name = "X0,X1,Y0,Y1", allow_hyphen_values = true, value_parser = values::extent)]
    extent: Option<[f64; 4]>,
    /// The number of pixels
    #[arg(long, value_name = "NX,NY", allow_hyphen_values = true, value_parser = values::size)]
    size: Option<[usize; 2]>,
    /// The distance between pixels
    #[arg(long, value_name = "M", conflicts_with = "size")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    spacing: Option<f64>,
    /// The height of the image plane; for CPHD, above the file's reference surface
    #[arg(long, value_name = "Z", default_value_t = 0.0)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    height: f64,
    /// A GeoTIFF of heights above the WGS 84 ellipsoid, for the pixels to lie on
    #[arg(long, value_name = "FILE", conflicts_with = "height")]
    dem: Option<PathBuf>,
    /// Added to the DEM: the geoid's height at the scene, if the DEM counts from sea level
    #[arg(long, value_name = "M", requires = "dem")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    dem_offset: Option<f64>,
}

impl Form {
    pub fn run(self) -> Result<String> {
        let inputs: Vec<_> = self.files.iter().chain(&self.grid.dem).collect();
        let outputs = Outputs::new(&self.outputs, &inputs)?;
        let axes = outputs.axes(self.grid.grid)?;
        let outputs = if self.complex { outputs.complex()? } else { outputs };
        let memory = self.memory.unwrap_or_else(half_the_memory);
        let [first, end] = self.pulses.unwrap_or_default();
        let mut options = ReadOptions::default();
        options.autofocus = self.autofocus;
        options.channel = self.channel.clone();
        (options.first_pulse, options.end_pulse) = (first.unwrap_or(0), end);
        options.memory = Some(memory);
        let recording = Recording::open(&self.files, &options)?;
        let collection = recording.collection();
        let grid = self.grid.resolve(collection, axes, memory)?;
        warn_of_gaps(collection, &self.grid.expected(collection).unwrap_or(grid.clone()));

        let chosen = collection.pulses().len() + recording.skipped();
        let pulses = format!("{}:{}", options.first_pulse, options.first_pulse + chosen);
        let mut outputs = outputs.note("autofocus", self.autofocus).note("pulses", pulses);
        if let Some(name) = self.grid.dem.as_ref().and_then(|dem| dem.file_name()) {
            outputs = outputs.note("dem", name.display());
        }

        let device = self.imaging.open(collection, &grid)?;
        let job = self.imaging.job(&device, collection, &grid, &self.outputs);
        let (summary, unfit) =
            job.form(recording.signal(), &outputs, memory).map_err(|error| match error {
                Error::Data(cause) => Error::Read { path: self.files[0].clone(), cause },
                other => other,
            })?;
        if recording.skipped() + unfit > 0 {
            note(format_args!(
                "warning: skipped {} of {chosen}, flagged as invalid or with values that are not finite",
                counted(recording.skipped() + unfit, "vector")
            ));
        }
        Ok(summary)
    }
}

/// Within a container, its own limit counts.
fn half_the_memory() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let bytes = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    (bytes / 2) as usize
}

impl GridOptions {
    /// The file's own image area, if the grid is only a box around it, whose corners may be empty.
    fn expected(&self, collection: &Collection) -> Option<Grid> {
        let boxed =
            self.extent.is_none() && self.dem.is_none() && collection.acquisition().is_some();
        let area = GridRequest::default().height(self.height).size([100; 2]);
        boxed.then(|| area.resolve(collection).ok())?
    }

    fn resolve(&self, collection: &Collection, axes: Axes, memory: usize) -> Result<Grid> {
        let request = GridRequest::default().axes(axes).height(self.height);
        let request = self.extent.map_or(request, |extent| request.extent(extent));
        let request = self.size.map_or(request, |size| request.size(size));
        let request = self.spacing.map_or(request, |metres| request.spacing(metres));
        let mut grid = request.resolve(collection)?;
        if let Some(dem) = &self.dem {
            grid = grid.on_dem(dem, self.dem_offset.unwrap_or(0.0), memory)?;
            if self.dem_offset.is_none() {
                note(format_args!(
                    "note: {} is taken as heights above the WGS 84 ellipsoid; if it counts from sea \
                     level, give the geoid's height as `--dem-offset`",
                    dem.display()
                ));
            }
            if let Some(share) = grid.filled_share().filter(|&share| share > 0.0) {
                note(format_args!(
                    "warning: {}% of the cells of {} around the grid have no data, and were filled \
                     from their neighbours",
                    rounded(100.0 * share, 2),
                    dem.display()
                ));
            }
        }
        Ok(grid)
    }
}

fn warn_of_gaps(collection: &Collection, grid: &Grid) {
    let gaps = [
        (
            collection.share_outside_swath(grid),
            "lies outside the unambiguous range swath of some pulses, which add nothing there",
        ),
        (collection.share_outside_dwell(grid), "has no pulse in its dwell, and is left at zero"),
    ];
    for (share, cause) in gaps.into_iter().filter(|&(share, _)| share > 0.0) {
        note(format_args!("warning: about {}% of the grid {cause}", rounded(100.0 * share, 2)));
    }
}
