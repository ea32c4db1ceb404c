//! All of `samebits-sar`.

use crate::implement;
use samebits::num_complex::{Complex32, Complex64};
use samebits::{Buffer, Device};
use samebits_sar::*;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::str::FromStr;

implement!(Autofocus, Axes, Method, Mode, PhaseReference, Quality, SampleFormat, Side, Track, Window
    => Copy + Debug + Default + Display + Eq + FromStr<Err = Error> + Hash + Send + Sync);
implement!(Factoring, ProfileOptions, Settings, Sign => Copy + Debug + Default + Eq + Send + Sync);
implement!(Overflight, Pulse, Resolution, Scatterer, Scenario => Copy + Debug + PartialEq + Send + Sync);
implement!(Collection, Coverage, Grid, Image, Overview, PhaseHistory
    => Clone + Debug + PartialEq + Send + Sync);
implement!(Acquisition, ChannelOverview => Clone + Debug + Eq + Send + Sync);
implement!(Backprojection, Outputs, ReadOptions => Clone + Debug + Send + Sync);
implement!(GridRequest, Profiles, Signal => Copy + Debug + Send + Sync);
implement!(Acquisition, GridRequest, Outputs, Overflight, ReadOptions, Scenario => Default);
implement!(Former, ImageWriter => Debug + Send);
implement!(Recording => Debug + Send + Sync);
implement!(Factoring => Display);
implement!(Error => std::error::Error + From<samebits::Error> + Send + Sync + 'static);

const _: f64 = SPEED_OF_LIGHT;
const _: [usize; 3] = [Collection::MAX_PULSES, Collection::MAX_SAMPLES, Former::ROW_STEP];
const _: [usize; 3] = [Grid::MAX_SIDE, Grid::MAX_PIXELS, Backprojection::MAX_BINS];

fn choices(side: Side, sign: Sign) {
    _ = [Autofocus::None, Autofocus::File];
    _ = [Axes::Data, Axes::Utm, Axes::Sicd];
    _ = [Method::Exact, Method::Factorized];
    _ = [Mode::Spotlight, Mode::Sliding, Mode::Stripmap];
    _ = [PhaseReference::Absolute, PhaseReference::R0];
    _ = [Quality::Draft, Quality::Standard, Quality::High];
    _ = [SampleFormat::Cf8, SampleFormat::Ci4, SampleFormat::Ci2];
    _ = [Track::Arc, Track::Line, Track::Rail, Track::Orbit];
    _ = [Window::Taylor, Window::Hann, Window::Hamming, Window::None];
    let (Side::Left | Side::Right) = side;
    let (Sign::Negative | Sign::Positive) = sign;
    let _: i8 = sign.value();
}

fn errors(error: Error) {
    match error {
        Error::Device(cause) => _ = cause as samebits::Error,
        Error::Read { path, cause, .. } | Error::Write { path, cause, .. } => {
            let _: (PathBuf, std::io::Error) = (path, cause);
        }
        Error::Format { path, expected } => _ = (path as PathBuf, expected as &'static str),
        Error::Io(cause) => _ = cause as std::io::Error,
        Error::Data(text) | Error::Grid(text) | Error::Memory(text) => _ = text as String,
        Error::Budget { needed, budget } => _ = [needed, budget, 0_usize],
        _ => {}
    }
    let _: Result<(), Error> = Err(Error::Cancelled);
}

fn open_files(paths: &[PathBuf]) -> Result<PhaseHistory> {
    let mut options = ReadOptions::default();
    options.autofocus = Autofocus::File;
    options.channel = Some(String::new());
    (options.first_pulse, options.end_pulse, options.memory) =
        (0_usize, Some(1_usize), Some(1_usize));
    let _: Recording = Recording::open(&["scene.cphd"], &options)?;
    let recording = Recording::open(paths, &options)?;
    let _: (&Collection, Signal<'_>) = (recording.collection(), recording.signal());
    let _: (usize, Option<Overview>) = (recording.skipped(), recording.overview());
    recording.load()
}

fn overviews(o: Overview, c: ChannelOverview, a: Acquisition) {
    let _: (String, SampleFormat, Vec<ChannelOverview>) = (o.version, o.format, o.channels);
    let _: ([f64; 2], Option<f64>, Range<usize>, Side) = (o.band_hz, o.prf_hz, o.dwell, o.side);
    let _: ([f64; 3], [[f64; 2]; 4], f64, f64) = (o.centre, o.corners, o.duration_s, o.range_m);
    let _: [f64; 4] = [o.grazing_deg, o.azimuth_from_north_deg, o.squint_deg, o.bistatic_deg];
    let _: (String, [String; 2], usize, usize) =
        (c.identifier, c.polarization, c.pulses, c.samples);
    let _: [String; 6] = [a.collector, a.name, a.mode, a.classification, a.start, a.channel];
    let _: (Option<String>, bool) = (a.illuminator, a.bistatic);
    let _: ([String; 2], Vec<String>) = (a.polarization, a.corrections);
}

fn make_data(signal: Vec<Complex32>, x: f64, n: usize) -> Result<()> {
    let mut pulse: Pulse = Pulse::new(x, x, [x; 3], [x; 3]).with_r0(x);
    (pulse.f0, pulse.df, pulse.r0, pulse.tx, pulse.rx) = (x, x, x, [x; 3], [x; 3]);
    let _: Range<f64> = pulse.swath();
    let history = PhaseHistory::new(Collection::new(vec![pulse], n, Sign::Negative)?, signal)?;
    let _: (&Collection, &[Complex32]) = (history.collection(), history.signal());
    history.save("scene.npz")?;
    let _: PhaseHistory = history.select(0..n)?;
    Ok(())
}

fn simulations(device: &Device, x: f64, n: usize) -> Result<()> {
    let mut target = Scatterer::new([x; 3], Complex64::ONE);
    (target.position, target.amplitude) = ([x; 3], Complex64::ONE);
    let mut s = Scenario::default();
    (s.pulses, s.samples, s.track) = (n, n, Track::Line);
    [s.frequency_hz, s.bandwidth_hz, s.range_m] = [x; 3];
    [s.elevation_deg, s.look_deg, s.aperture_deg, s.bistatic_deg] = [x; 4];
    let _: PhaseHistory = simulate(device, s.collection()?, &[target])?;

    let mut o = Overflight::default();
    (o.scenario, o.origin, o.side, o.mode) = (s, [x; 3], Side::Left, Mode::Sliding);
    (o.speed_m_s, o.chirp_rate_hz_s, o.refractivity) = (x, Some(x), x);
    let c: Coverage = o.save(device, &[target], SampleFormat::Ci2, "scene.cphd")?;
    let _: ([f64; 4], f64, Vec<usize>) = (c.area, c.aperture_deg, c.outside);
    Ok(())
}

fn inspect(c: &Collection, grid: &Grid, x: f64, n: usize) -> Result<Collection> {
    let _: (&[Pulse], &Pulse, usize, Sign) = (c.pulses(), c.middle(), c.samples(), c.sign());
    let _: Option<&Acquisition> = c.acquisition();
    let resolution: Resolution = c.resolution([x; 3], Window::Hann);
    let _: [f64; 2] = [resolution.range, resolution.cross_range];
    let _: [f64; 3] =
        [c.share_outside_swath(grid), c.share_outside_dwell(grid), c.pixel_pulses(grid)];
    c.select(0..n)
}

fn grids(collection: &Collection, x: f64, n: usize) -> Result<Grid> {
    let g = Grid::new([x; 4], [n; 2], x)?;
    let _: ([f64; 4], [usize; 2], [f64; 2]) = (g.extent(), g.size(), g.spacing());
    let _: (f64, Axes, Option<f64>) = (g.height(), g.axes(), g.filled_share());
    let _: [[f64; 3]; 2] = [g.position(n, n), g.centre()];
    let request = GridRequest::default().axes(Axes::Utm).extent([x; 4]).height(x);
    request.size([n; 2]).spacing(x).resolve(collection)?.on_dem("srtm.tif", x, n)
}

fn plan(device: &Device, collection: &Collection, grid: &Grid, n: usize) -> Result<Former> {
    let mut settings = Settings::new(Window::Hann, Quality::High);
    (settings.window, settings.quality) = (Window::None, Quality::Draft);
    (settings.method, settings.native) = (Method::Factorized, true);
    let former = Former::new(device, collection, grid, settings)?.with_memory(n);
    let _: usize = Factoring::stages(former.factoring());
    Ok(former)
}

#[derive(Debug)]
struct Silence;

impl Source for Silence {
    fn read(&self, _pulses: Range<usize>, samples: &mut [Complex32]) -> Result<()> {
        samples.fill(Complex32::ZERO);
        Ok(())
    }
}

/// A closure that is neither `Send` nor `'static`, and changes what it borrows.
fn progress(last: &mut f64) -> impl FnMut(f64) -> ControlFlow<()> {
    let local = std::rc::Rc::new(1.0);
    move |share| {
        *last = share * *local;
        ControlFlow::Continue(())
    }
}

fn form(former: &mut Former, host: Vec<Complex32>, mut buffer: Buffer<Complex32>) -> Result<()> {
    let (share, outputs) = (&mut 0.0, Outputs::default());
    let _: [Image; 3] = [former.form(&host)?, former.form(&host[..])?, former.form(&buffer)?];
    for signal in [Signal::Host(&host), Signal::Device(&buffer), Signal::Stream(&Silence)] {
        let _: Image = former.form_with_progress(signal, progress(share))?;
        let _: Vec<Complex32> = former.form_rows(signal, 0..Former::ROW_STEP, progress(share))?;
        former.form_to(signal, &outputs, progress(share))?;
    }
    former.form_into(&host, &mut buffer, progress(share))
}

fn join_pieces(former: &Former, pixels: Vec<Complex32>, outputs: &Outputs) -> Result<Image> {
    let _: (usize, Vec<usize>) = (former.skipped(), former.skipped_pulses().collect());
    let mut writer: ImageWriter = former.writer(outputs)?;
    writer.write_rows(&pixels)?;
    writer.finish()?;
    former.image_of(pixels)
}

fn from_profiles(device: &Device, pulses: &[Pulse], host: Vec<Complex32>, n: usize) -> Result<()> {
    let mut options = ProfileOptions::default();
    (options.first_bin, options.total_bins) = (n, Some(n));
    options.phase_reference = PhaseReference::R0;
    let (job, share) = (Backprojection::new(pulses, n, [0_f64; 4], [n; 2], options)?, &mut 0.0);
    let buffer: Buffer<Complex32> = job.form_to_buffer(device, &host, progress(share))?;
    for profiles in [Profiles::Host(&host), Profiles::Device(&buffer), (&buffer).into()] {
        let _: Vec<Complex32> = job.form(device, profiles, progress(share))?;
    }
    Ok(())
}

fn keep(mut image: Image, inputs: &[&Path], n: usize) -> Result<Vec<Complex32>> {
    let _: (&Grid, Settings, Factoring) = (image.grid(), image.settings(), image.factoring());
    let _: (&[Complex32], Vec<u8>) = (image.pixels(), image.preview(n));
    let _: &mut [Complex32] = image.pixels_mut();
    let outputs: Outputs = Outputs::new(&["scene.tif"], inputs)?.complex()?;
    let _: Axes = outputs.axes(Some(Axes::Utm))?;
    image.save(&["scene.png"])?;
    image.save_to(&outputs)?;
    image.save_with_progress(&outputs, progress(&mut 0.0))?;
    Ok(image.into_pixels())
}
