//! What `sar form` decides between its options and the library: defaults, notes and warnings.

use crate::text::{counted, rounded};
use crate::{note, values};
use samebits_sar::{
    Autofocus, Axes, Collection, Error, Grid, GridRequest, Method, Outputs, ReadOptions, Recording,
    Result,
};
use std::ops::Range;
use std::path::PathBuf;

/// Something that the user should know, and that does not stop the work.
pub enum Remark {
    /// An assumption that was made.
    Note(String),
    /// A fault in the result.
    Warning(String),
}

impl Remark {
    pub(super) fn print(&self) {
        match self {
            Self::Note(text) => note(format_args!("note: {text}")),
            Self::Warning(text) => note(format_args!("warning: {text}")),
        }
    }
}

/// Rewrites the options that an error or a remark names. For `` `--dem-offset 3` ``, `spell` gets
/// `dem_offset` and `3`; the value may be empty.
pub fn respell(message: &str, spell: impl Fn(&str, &str) -> String) -> String {
    let mut parts = message.split("`--");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |all, part| {
        let Some((option, rest)) = part.split_once('`') else { return all + "`--" + part };
        let (name, value) = option.split_once(' ').unwrap_or((option, ""));
        all + &spell(&name.replace('-', "_"), value) + rest
    })
}

/// Which part of the data to use, and in how much memory.
#[derive(Clone, clap::Args)]
pub struct DataOptions {
    /// The CPHD channel [default: the file's reference channel]
    #[arg(long, value_name = "ID")]
    pub channel: Option<String>,
    /// Use only the pulses from A up to, but not including, B, counted from 0
    #[arg(long, value_name = "A:B", allow_hyphen_values = true, value_parser = values::range)]
    pub pulses: Option<[Option<usize>; 2]>,
    /// Whether to apply the autofocus solution stored in the files
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Autofocus>())]
    pub autofocus: Autofocus,
    /// The most memory to use, such as 500M or 2G; it changes no bit [default: half the machine's]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = values::bytes)]
    pub memory: Option<usize>,
}

impl DataOptions {
    /// In bytes. Within a container, its own limit counts as the machine's.
    pub fn memory(&self) -> usize {
        self.memory.unwrap_or_else(|| {
            let mut system = sysinfo::System::new();
            system.refresh_memory();
            let limit = system.cgroup_limits().map(|limits| limits.total_memory);
            (limit.unwrap_or(system.total_memory()) / 2) as usize
        })
    }

    /// Opens the files of one aperture.
    pub fn open(&self, files: &[PathBuf]) -> Result<(Recording, Origin)> {
        let [first, end] = self.pulses.unwrap_or_default();
        let mut options = ReadOptions::default();
        options.autofocus = self.autofocus;
        options.channel = self.channel.clone();
        (options.first_pulse, options.end_pulse) = (first.unwrap_or(0), end);
        options.memory = Some(self.memory());
        let recording = Recording::open(files, &options)?;
        let (first, skipped) = (options.first_pulse, recording.skipped());
        let pulses = first..first + recording.collection().pulses().len() + skipped;
        Ok((recording, Origin { files: files.into(), autofocus: self.autofocus, pulses, skipped }))
    }
}

/// Where an image's pulses came from.
#[derive(Clone, Default)]
pub struct Origin {
    /// None for data that were made in memory.
    pub files: Vec<PathBuf>,
    /// What was applied to them.
    pub autofocus: Autofocus,
    /// Those that were chosen.
    pub pulses: Range<usize>,
    /// How many of those the reader left out.
    pub skipped: usize,
}

impl Origin {
    /// Adds the notes that say how the image was made.
    pub fn annotate(&self, outputs: Outputs, grid: &GridOptions) -> Outputs {
        let pulses = format!("{}:{}", self.pulses.start, self.pulses.end);
        let outputs = outputs.note("autofocus", self.autofocus).note("pulses", pulses);
        match grid.dem.as_ref().and_then(|dem| dem.file_name()) {
            Some(name) => outputs.note("dem", name.display()),
            None => outputs,
        }
    }

    /// Names the file in a fault that showed only while its samples were read.
    pub fn blame(&self, error: Error) -> Error {
        match (error, self.files.first()) {
            (Error::Data(cause), Some(path)) => Error::read(path, cause),
            (other, _) => other,
        }
    }

    /// Counts the pulses that were left out, by the reader or for their `unfit` samples.
    pub fn losses(&self, unfit: usize) -> Option<Remark> {
        (self.skipped + unfit > 0).then(|| {
            Remark::Warning(format!(
                "skipped {} of {}, flagged as invalid or with values that are not finite",
                counted(self.skipped + unfit, "vector"),
                self.pulses.len()
            ))
        })
    }
}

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

/// Roughly the arithmetic in an image, by which `auto` chooses a device.
pub fn operations(collection: &Collection, grid: &Grid, method: Method) -> f64 {
    const OPERATIONS_A_PIXEL_PULSE: f64 = 30.0;
    /// A factorized pixel costs about as much as an exact one of this many pulses.
    const FACTORIZED_PULSES: f64 = 300.0;
    let ([nx, ny], exact) = (grid.size(), collection.pixel_pulses(grid));
    let pixel_pulses = match method {
        Method::Factorized => exact.min((nx * ny) as f64 * FACTORIZED_PULSES),
        _ => exact,
    };
    // Either method transforms every pulse, oversampled at least four times.
    let bins = 4 * collection.samples().next_power_of_two();
    let transform = 5.0 * bins as f64 * f64::from(bins.ilog2());
    OPERATIONS_A_PIXEL_PULSE * pixel_pulses + transform * collection.pulses().len() as f64
}
