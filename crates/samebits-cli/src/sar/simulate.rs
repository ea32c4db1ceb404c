//! `samebits sar simulate`.

use crate::devices::DeviceOptions;
use crate::report::{Usage, note, remark};
use crate::values;
use num_complex::Complex64;
use samebits_files::{counted, rounded};
use samebits_sar::job::Simulation;
use samebits_sar::{
    Coverage, Mode, Overflight, PhaseHistory, SampleFormat, Scatterer, Scenario, Side, Track,
};
use std::path::PathBuf;

fn usual() -> Scenario {
    Scenario::default()
}

#[derive(clap::Args)]
pub struct Simulate {
    /// The .npz or .cphd to write; in CPHD, x, y and z are east, north and up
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
    #[arg(long, value_name = "HZ", default_value_t = usual().frequency_hz)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    frequency: f64,
    /// The width of the band
    #[arg(long, value_name = "HZ", default_value_t = usual().bandwidth_hz)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    bandwidth: f64,
    /// From the middle of the track to the origin
    #[arg(long, value_name = "M", default_value_t = usual().range_m)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    range: f64,
    /// The antenna's angle above the ground
    #[arg(long, value_name = "DEG", default_value_t = usual().elevation_deg)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    elevation: f64,
    /// The azimuth of the middle of the track, from the x axis towards y
    #[arg(long, value_name = "DEG", default_value_t = usual().look_deg)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    look: f64,
    /// The azimuths that the track spans [default: 4, or less if a moving beam would alias]
    #[arg(long, value_name = "DEG")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    aperture: Option<f64>,
    /// The azimuth from the transmitter to the receiver
    #[arg(long, value_name = "DEG", default_value_t = usual().bistatic_deg)]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    bistatic: f64,
    /// An arc or a line with phase referenced to the origin, a line with r0 = 0, or an orbit
    /// [default: arc; for .cphd, line, or orbit from 150 km up]
    #[arg(long, ignore_case = true, value_parser = values::named::<Track>())]
    track: Option<Track>,
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    earth: OnEarth,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for .cphd")]
struct OnEarth {
    /// The scene centre, with its height above the WGS 84 ellipsoid [default: 45,10,0]
    #[arg(long, value_name = "LAT,LON[,HEIGHT]", allow_hyphen_values = true, value_parser = origin)]
    origin: Option<[f64; 3]>,
    /// The samples: 32-bit floats, or 16- or 8-bit integers [default: cf8]
    #[arg(long, ignore_case = true, value_parser = values::named::<SampleFormat>())]
    format: Option<SampleFormat>,
    /// How the beam moves over the ground [default: spotlight]
    #[arg(long, ignore_case = true, value_parser = values::named::<Mode>())]
    mode: Option<Mode>,
    /// Which way the radar looks [default: right]
    #[arg(long, ignore_case = true, value_parser = values::named::<Side>())]
    side: Option<Side>,
    /// Along an arc or a line [default: 150]
    #[arg(long, value_name = "M/S")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    speed: Option<f64>,
    /// Adds the motion during a chirp to the signal (aFDOP, aFRR1, aFRR2); try 2e13
    #[arg(long, value_name = "HZ/S")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    chirp_rate: Option<f64>,
    /// Adds a troposphere, with this refractivity at the ellipsoid; 315 is usual
    #[arg(long, value_name = "N")]
    #[arg(allow_hyphen_values = true, value_parser = values::number)]
    refractivity: Option<f64>,
}

impl OnEarth {
    fn first_given(&self) -> Option<&'static str> {
        let Self { origin, format, mode, side, speed, chirp_rate, refractivity } = self;
        let options = [
            origin.map(|_| "--origin"),
            format.map(|_| "--format"),
            mode.map(|_| "--mode"),
            side.map(|_| "--side"),
            speed.map(|_| "--speed"),
            chirp_rate.map(|_| "--chirp-rate"),
            refractivity.map(|_| "--refractivity"),
        ];
        options.into_iter().flatten().next()
    }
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

fn origin(text: &str) -> Result<[f64; 3], String> {
    match values::numbers(text)?[..] {
        [latitude, longitude] => Ok([latitude, longitude, 0.0]),
        [latitude, longitude, height] => Ok([latitude, longitude, height]),
        _ => Err("expected two or three numbers".into()),
    }
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<String> {
        let Self { output, pulses, samples, targets, .. } = &self;
        let area = match samebits_files::extension(output).as_str() {
            "npz" => self.write_arrays().map(|()| String::new())?,
            "cphd" => format!(", image area {}", area(&self.write_cphd()?)),
            _ => {
                let (path, expected) = (output.clone(), ".npz or .cphd");
                return Err(samebits_sar::Error::Format { path, expected }.into());
            }
        };
        Ok(format!(
            "{}: {} of {}, {}{area}",
            output.display(),
            counted(*pulses, "pulse"),
            counted(*samples, "sample"),
            counted(targets.len(), "target"),
        ))
    }

    fn scenario(&self, usual_track: Track) -> Scenario {
        let mut scenario = usual();
        scenario.pulses = self.pulses;
        scenario.samples = self.samples;
        scenario.frequency_hz = self.frequency;
        scenario.bandwidth_hz = self.bandwidth;
        scenario.range_m = self.range;
        scenario.elevation_deg = self.elevation;
        scenario.look_deg = self.look;
        scenario.aperture_deg = self.aperture.unwrap_or(scenario.aperture_deg);
        scenario.bistatic_deg = self.bistatic;
        scenario.track = self.track.unwrap_or(usual_track);
        scenario
    }

    fn write_arrays(&self) -> anyhow::Result<()> {
        if let Some(option) = self.earth.first_given() {
            let output = self.output.display();
            return Err(Usage(format!("`{option}` is only for .cphd, not for {output}")).into());
        }
        PhaseHistory::check_output(&self.output)?;
        let (scenario, targets) = (self.scenario(Track::Arc), self.targets.clone());
        let simulation = Simulation { scenario, targets };
        let (history, warning) = simulation.run(&self.device.open(simulation.operations())?)?;
        history.save(&self.output)?;
        warning.iter().for_each(remark);
        Ok(())
    }

    fn write_cphd(&self) -> anyhow::Result<Coverage> {
        const OPERATIONS_AN_ECHO: f64 = 40.0;
        const LOWEST_ORBIT_METRES: f64 = 150e3;
        let earth = &self.earth;
        let height = self.range * samebits::math::scalar::sin(self.elevation.to_radians());
        let in_space = height >= LOWEST_ORBIT_METRES && earth.speed.is_none();
        let mut overflight = Overflight::default();
        overflight.scenario = self.scenario(if in_space { Track::Orbit } else { Track::Line });
        if overflight.scenario.track == Track::Orbit && earth.speed.is_some() {
            return Err(Usage("`--speed` is not for an orbit, where gravity sets it".into()).into());
        }
        overflight.origin = earth.origin.unwrap_or(overflight.origin);
        overflight.side = earth.side.unwrap_or_default();
        overflight.mode = earth.mode.unwrap_or_default();
        overflight.speed_m_s = earth.speed.unwrap_or(overflight.speed_m_s);
        overflight.chirp_rate_hz_s = earth.chirp_rate;
        overflight.refractivity = earth.refractivity.unwrap_or_default();

        let echoes = self.pulses as f64 * self.samples as f64 * self.targets.len() as f64;
        let device = self.device.open(OPERATIONS_AN_ECHO * echoes)?;
        let format = earth.format.unwrap_or_default();
        let coverage = overflight.save(&device, &self.targets, format, &self.output)?;
        if self.aperture.is_some_and(|degrees| coverage.aperture_deg < degrees) {
            note(format_args!(
                "warning: the aperture is narrowed to {}°, or the moving beam would alias; more \
                 --pulses and --samples allow a wider one",
                coverage.aperture_deg
            ));
        }
        if let Some([x, y, z]) = coverage.outside.first().map(|&k| self.targets[k].position) {
            note(format_args!(
                "warning: the target at {x},{y},{z} lies outside the unambiguous image area, {}, \
                 and may image at a false place or not at all; --samples and --pulses set its size",
                area(&coverage)
            ));
        }
        Ok(coverage)
    }
}

fn area(coverage: &Coverage) -> String {
    coverage.area.map(|metres| rounded(metres, 9)).join(",")
}
