//! The radar workloads.

#[path = "../../../crates/samebits-sar/tests/imaging/reference.rs"]
pub mod reference;

use super::{median, time};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use num_complex::Complex64;
use samebits::Device;
use samebits_sar::{Former, Grid, PhaseHistory, Quality, Scenario, Settings, Window};
use std::hash::{DefaultHasher, Hasher};
use std::process::{Command, Stdio};

pub const SPACING: f64 = 0.1;
/// How many random pixels are compared with the matched filter.
const CHECKED: usize = 96;

#[derive(clap::Args)]
pub struct Radar {
    #[arg(long, value_enum, default_value = "small")]
    workload: Workload,
    #[arg(long, value_delimiter = ',', default_value = "auto")]
    devices: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "draft,standard,high")]
    qualities: Vec<Quality>,
    /// Look directions, in degrees from the grid's x axis
    #[arg(long, value_delimiter = ',', default_value = "0,45,90")]
    looks: Vec<f64>,
    /// The receiver's azimuth from the transmitter, in degrees
    #[arg(long, default_value_t = 0.0)]
    bistatic: f64,
    /// The range in metres; nearer antennas need costlier arithmetic
    #[arg(long, default_value_t = Scenario::default().range_m)]
    range: f64,
    /// Threads of a CPU device
    #[arg(long)]
    threads: Option<usize>,
    #[arg(long, default_value_t = 5)]
    repeats: usize,
    /// A Python that has FastSAR (`pip install fastsar`), to run it too
    #[arg(long, value_name = "PYTHON", conflicts_with = "bistatic")]
    fastsar: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Workload {
    /// 1024 pulses of 1024 samples, to 1024 x 1024 pixels
    Small,
    /// 4096 pulses of 2048 samples, to 2048 x 2048 pixels
    Large,
}

impl Workload {
    /// The pulses, the samples in each, and the pixels a side.
    pub fn shape(self) -> (usize, usize, usize) {
        match self {
            Self::Small => (1024, 1024, 1024),
            Self::Large => (4096, 2048, 2048),
        }
    }
}

/// One workload from one direction, and the truth at some of its pixels.
struct Case {
    look: f64,
    history: PhaseHistory,
    grid: Grid,
    /// Columns and rows.
    checked: Vec<[usize; 2]>,
    truth: Vec<Complex64>,
}

impl Radar {
    pub fn run(self) -> Result<()> {
        let open = |name: &String| {
            let request = Device::request().name(name);
            self.threads.map_or(request.clone(), |threads| request.threads(threads)).open()
        };
        let devices = self.devices.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        devices.iter().for_each(|device| println!("{device}"));
        println!(
            "{:<12} {:<9} {:>4} {:>9} {:>8} {:>7} | {:>11} {:>10} {:>12}  hash",
            "device",
            "quality",
            "look",
            "total ms",
            "Gbp/s",
            "SER dB",
            "compress ms",
            "readout ms",
            "kernel Gbp/s"
        );
        for &look in &self.looks {
            let case = self.case(look)?;
            for &quality in &self.qualities {
                devices.iter().try_for_each(|device| self.ours(&case, device, quality))?;
            }
            if let Some(python) = &self.fastsar {
                self.peer(&case, python, &devices)?;
            }
        }
        Ok(())
    }

    fn case(&self, look: f64) -> Result<Case> {
        let (pulses, samples, side) = self.workload.shape();
        let mut scenario = Scenario::default();
        (scenario.pulses, scenario.samples) = (pulses, samples);
        (scenario.look_deg, scenario.bistatic_deg) = (look, self.bistatic);
        scenario.range_m = self.range;
        let history = reference::noise(scenario.collection()?, 1);
        let [first, last] = [0, side - 1].map(|pixel| (pixel as f64 - 0.5 * side as f64) * SPACING);
        let grid = Grid::new([first, last, first, last], [side, side], 0.0)?;
        let mut random = fastrand::Rng::with_seed(2);
        let checked: Vec<_> =
            (0..CHECKED).map(|_| [random.usize(..side), random.usize(..side)]).collect();
        let points: Vec<_> =
            checked.iter().map(|&[column, row]| grid.position(column, row)).collect();
        let truth = reference::matched_filter(&history, &points);
        Ok(Case { look, history, grid, checked, truth })
    }

    /// The total runs from the history on the device to the image on the host.
    fn ours(&self, case: &Case, device: &Device, quality: Quality) -> Result<()> {
        let settings = Settings::new(Window::None, quality);
        let mut former = Former::new(device, case.history.collection(), &case.grid, settings)?;
        let signal = device.upload(case.history.signal())?;
        let total = time(self.repeats, || Ok(former.form(&signal).map(drop)?))?;

        let (image, first) = former.form_timed(&signal)?;
        let mut runs = vec![first];
        for _ in 1..self.repeats {
            runs.push(former.form_timed(&signal)?.1);
        }
        let stage = |of: fn(&samebits_sar::Stages) -> std::time::Duration| {
            median(runs.iter().map(|stages| of(stages).as_secs_f64()).collect())
        };
        let pixel =
            |&[column, row]: &[usize; 2]| image.pixels()[row * case.grid.size()[0] + column];
        let pixels = case.checked.iter().map(pixel).map(reference::widen);
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(image.pixels()));
        println!(
            "{} | {:>11.2} {:>10.2} {:>12.2}  {:08x}",
            case.row(device.name(), &quality.to_string(), total, pixels),
            1e3 * stage(|stages| stages.compression),
            1e3 * stage(|stages| stages.readout),
            case.rate(stage(|stages| stages.backprojection)),
            hasher.finish() >> 32,
        );
        Ok(())
    }

    /// Runs FastSAR's exact modes on the CPU and on CUDA, whichever of these `devices` has.
    fn peer(&self, case: &Case, python: &str, devices: &[Device]) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("history.npz");
        case.history.save(&path)?;
        let has = |kind: &&str| devices.iter().any(|device| device.name().starts_with(kind));
        let job = serde_json::json!({
            "path": path,
            "side": case.grid.size()[0],
            "spacing": SPACING,
            "pixels": case.checked,
            "repeats": self.repeats,
            "backends": Vec::from_iter(["cpu", "cuda"].into_iter().filter(has)),
        });
        let output = Command::new(python)
            .args(["-c", include_str!("fastsar_peer.py"), &job.to_string()])
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot run `{python}`"))?;
        ensure!(output.status.success(), "FastSAR failed");
        let rows: Vec<(String, String, f64, Vec<[f64; 2]>)> =
            serde_json::from_slice(&output.stdout)?;
        for (backend, mode, seconds, pixels) in rows {
            let pixels = pixels.into_iter().map(|[re, im]| Complex64::new(re, im));
            println!("{}", case.row(&format!("fastsar:{backend}"), &mode, seconds, pixels));
        }
        Ok(())
    }
}

impl Case {
    /// Billions of pixel-pulses a second.
    fn rate(&self, seconds: f64) -> f64 {
        let [nx, ny] = self.grid.size();
        (nx * ny * self.history.collection().pulses().len()) as f64 / seconds / 1e9
    }

    fn row(
        &self,
        device: &str,
        mode: &str,
        seconds: f64,
        pixels: impl Iterator<Item = Complex64>,
    ) -> String {
        let (look, rate, ser) =
            (self.look, self.rate(seconds), reference::ser_db(pixels, &self.truth));
        format!("{device:<12} {mode:<9} {look:>4} {:>9.1} {rate:>8.2} {ser:>7.1}", 1e3 * seconds)
    }
}
