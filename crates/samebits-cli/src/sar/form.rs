//! `samebits sar form`.

use crate::devices::DeviceOptions;
use crate::text::{counted, lengths, resolution, rounded};
use crate::{note, values};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use samebits::Device;
use samebits_sar::{
    Autofocus, Collection, Former, Grid, GridRequest, Image, PhaseHistory, Quality, Settings,
    Window,
};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Form {
    /// GOTCHA .mat files, or arrays in .npz or .mat; several files are one aperture
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A .png in decibels, or a complex .npy with a .json beside it; may be repeated
    #[arg(short, long = "output", required = true, value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// Use only the pulses from A up to, but not including, B, counted from 0
    #[arg(long, value_name = "A:B", allow_hyphen_values = true, value_parser = values::range)]
    pulses: Option<[Option<usize>; 2]>,
    /// Whether to apply the autofocus solution stored in the files
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Autofocus>())]
    autofocus: Autofocus,
    #[command(flatten)]
    grid: GridOptions,
    #[command(flatten)]
    imaging: Imaging,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Grid (in metres; the defaults come from the data)")]
struct GridOptions {
    /// The centres of the first and last pixels
    #[arg(long, value_name = "X0,X1,Y0,Y1", allow_hyphen_values = true, value_parser = values::extent)]
    extent: Option<[f64; 4]>,
    /// The number of pixels
    #[arg(long, value_name = "NX,NY", allow_hyphen_values = true, value_parser = values::size)]
    size: Option<[usize; 2]>,
    /// The distance between pixels
    #[arg(long, value_name = "M", conflicts_with = "size")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    spacing: Option<f64>,
    /// The height of the image plane
    #[arg(long, value_name = "Z", default_value_t = 0.0)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    height: f64,
}

/// The options that `form` and `demo` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Imaging")]
pub struct Imaging {
    /// The weighting, across frequency and across pulses
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Window>())]
    window: Window,
    /// At least 42, 75 or 100 dB from the exact matched filter
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Quality>())]
    quality: Quality,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Form {
    pub fn run(self) -> Result<String> {
        let _ = samebits_sar::Outputs::new(&self.outputs, &self.files)?;
        let history = samebits_sar::read(&self.files, self.autofocus)?;
        let [start, end] = self.pulses.unwrap_or_default();
        let (start, end) = (start.unwrap_or(0), end.unwrap_or(history.collection().pulses().len()));
        let history = history.select(start..end)?;
        let grid = self.grid.request().resolve(history.collection())?;
        let device = self.imaging.open(history.collection(), &grid)?;
        let notes =
            [("autofocus", self.autofocus.to_string()), ("pulses", format!("{start}:{end}"))];
        self.imaging.form(&device, &history, grid, &self.outputs, &notes)
    }
}

impl GridOptions {
    fn request(&self) -> GridRequest {
        let request = GridRequest::default().height(self.height);
        let request = self.extent.map_or(request, |extent| request.extent(extent));
        let request = self.size.map_or(request, |size| request.size(size));
        self.spacing.map_or(request, |metres| request.spacing(metres))
    }
}

fn pixel_pulses(collection: &Collection, grid: &Grid) -> f64 {
    let [nx, ny] = grid.size();
    nx as f64 * ny as f64 * collection.pulses().len() as f64
}

impl Imaging {
    pub fn open(&self, collection: &Collection, grid: &Grid) -> samebits::Result<Device> {
        const OPERATIONS_A_PIXEL_PULSE: f64 = 30.0;
        self.device.open(OPERATIONS_A_PIXEL_PULSE * pixel_pulses(collection, grid))
    }

    /// Forms and saves the image, and returns the summary.
    pub fn form(
        &self,
        device: &Device,
        history: &PhaseHistory,
        grid: Grid,
        outputs: &[PathBuf],
        notes: &[(&str, String)],
    ) -> Result<String> {
        let collection = history.collection();
        let outside = 100.0 * collection.share_outside_swath(&grid);
        if outside > 0.0 {
            note(format_args!(
                "warning: about {}% of the grid lies outside the unambiguous range swath of some \
                 pulses, which add nothing there",
                rounded(outside, 2)
            ));
        }

        let start = Instant::now();
        let mut former =
            Former::new(device, collection, &grid, Settings::new(self.window, self.quality))?;
        let image = form_with_bar(&mut former, history)?;
        let seconds = start.elapsed().as_secs_f64();
        let files = samebits_sar::Outputs::new(outputs, &[] as &[PathBuf])?;
        image.save_to(&notes.iter().fold(files, |files, (name, value)| files.note(name, value)))?;

        let names: Vec<_> = outputs.iter().map(|path| path.display().to_string()).collect();
        let [nx, ny] = grid.size();
        Ok(format!(
            "{}: {nx} x {ny} pixels of {}, resolution {}, {}, on {device} in {} s, {} Gbp/s",
            names.join(", "),
            lengths(grid.spacing()),
            resolution(collection.resolution(grid.centre(), self.window)),
            counted(collection.pulses().len(), "pulse"),
            rounded(seconds, 3),
            rounded(pixel_pulses(collection, &grid) / seconds / 1e9, 3),
        ))
    }
}

/// The bar shows on stderr, and only if that is a terminal.
fn form_with_bar(former: &mut Former, history: &PhaseHistory) -> Result<Image> {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("forming {wide_bar} {percent:>3}%, {eta} left")?;
    let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(former.form_with_progress(history.signal(), |share| {
        bar.set_position((share * STEPS as f64) as u64);
        ControlFlow::Continue(())
    })?)
}
