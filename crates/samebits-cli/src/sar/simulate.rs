//! `samebits sar simulate`.

use crate::devices::DeviceOptions;
use crate::text::counted;
use crate::{note, values};
use num_complex::Complex64;
use samebits_sar::{Collection, Grid, PhaseHistory, Scatterer, Scenario, Track, simulate};
use std::path::PathBuf;

fn usual() -> Scenario {
    Scenario::default()
}

#[derive(clap::Args)]
pub struct Simulate {
    /// The .npz to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A point target in metres, with its complex amplitude (default 1); may be repeated
    #[arg(long = "target", value_name = "X,Y[,Z[,RE[,IM]]]", default_value = "0,0")]
    #[arg(allow_hyphen_values = true, value_parser = target)]
    targets: Vec<Scatterer>,
    /// The number of pulses
    #[arg(long, value_name = "P", default_value_t = usual().pulses)]
    #[arg(allow_hyphen_values = true, value_parser = values::count)]
    pulses: usize,
    /// The frequency samples in a pulse
    #[arg(long, value_name = "N", default_value_t = usual().samples)]
    #[arg(allow_hyphen_values = true, value_parser = values::count)]
    samples: usize,
    /// The centre of the band
    #[arg(long, value_name = "HZ", default_value_t = usual().frequency_hz, allow_hyphen_values = true)]
    frequency: f64,
    /// The width of the band
    #[arg(long, value_name = "HZ", default_value_t = usual().bandwidth_hz, allow_hyphen_values = true)]
    bandwidth: f64,
    /// From the middle of the track to the origin
    #[arg(long, value_name = "M", default_value_t = usual().range_m, allow_hyphen_values = true)]
    range: f64,
    /// The antenna's angle above the ground
    #[arg(long, value_name = "DEG", default_value_t = usual().elevation_deg, allow_hyphen_values = true)]
    elevation: f64,
    /// The azimuth of the middle of the track, from the x axis towards y
    #[arg(long, value_name = "DEG", default_value_t = usual().look_deg, allow_hyphen_values = true)]
    look: f64,
    /// The azimuths that the track spans
    #[arg(long, value_name = "DEG", default_value_t = usual().aperture_deg, allow_hyphen_values = true)]
    aperture: f64,
    /// The azimuth from the transmitter to the receiver
    #[arg(long, value_name = "DEG", default_value_t = usual().bistatic_deg, allow_hyphen_values = true)]
    bistatic: f64,
    /// An arc or a line with phase referenced to the origin, or a line with r0 = 0
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Track>())]
    track: Track,
    #[command(flatten)]
    device: DeviceOptions,
}

fn target(text: &str) -> Result<Scatterer, String> {
    let (given, mut all) = (values::numbers(text)?, [0.0, 0.0, 0.0, 1.0, 0.0]);
    if !(2..=all.len()).contains(&given.len()) {
        return Err("expected from two to five numbers".into());
    }
    all[..given.len()].copy_from_slice(&given);
    let [x, y, z, re, im] = all;
    Ok(Scatterer::new([x, y, z], Complex64::new(re, im)))
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<String> {
        const OPERATIONS_AN_ECHO: f64 = 200.0;
        PhaseHistory::check_output(&self.output)?;
        let mut scenario = usual();
        scenario.pulses = self.pulses;
        scenario.samples = self.samples;
        scenario.frequency_hz = self.frequency;
        scenario.bandwidth_hz = self.bandwidth;
        scenario.range_m = self.range;
        scenario.elevation_deg = self.elevation;
        scenario.look_deg = self.look;
        scenario.aperture_deg = self.aperture;
        scenario.bistatic_deg = self.bistatic;
        scenario.track = self.track;
        let collection = scenario.collection()?;

        let Self { output, pulses, samples, targets, .. } = &self;
        let echoes = (pulses * samples) as f64 * targets.len() as f64;
        let device = self.device.open(OPERATIONS_AN_ECHO * echoes)?;
        let history = simulate(&device, collection, targets)?;
        history.save(output)?;
        warn_of_aliasing(history.collection(), targets);
        Ok(format!(
            "{}: {} of {}, {}",
            output.display(),
            counted(*pulses, "pulse"),
            counted(*samples, "sample"),
            counted(targets.len(), "target"),
        ))
    }
}

fn warn_of_aliasing(collection: &Collection, targets: &[Scatterer]) {
    let outside = |&[x, y, z]: &[f64; 3]| {
        Grid::new([x, x, y, y], [1, 1], z).is_ok_and(|at| collection.share_outside_swath(&at) > 0.0)
    };
    if let Some([x, y, z]) = targets.iter().map(|target| target.position).find(outside) {
        note(format_args!(
            "warning: the target at {x},{y},{z} lies outside the unambiguous range swath, and will \
             image at a false range; more --samples widen the swath"
        ));
    }
}
