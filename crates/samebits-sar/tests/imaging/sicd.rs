//! SICD's metadata, held to its pixels.

use crate::cpu;
use crate::read;
use crate::sicd_file::SicdFile;
use num_complex::Complex64;
use samebits_geo::Geodetic;
use samebits_sar::{
    Autofocus, Axes, Error, Former, GridRequest, Image, Mode, Outputs, Overflight, PhaseHistory,
    Quality, SPEED_OF_LIGHT, SampleFormat, Scatterer, Side, Track, Window,
};
use std::f64::consts::TAU;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const RAISED: [f64; 3] = [1.5, -2.0, 2.0];

struct Scene {
    folder: tempfile::TempDir,
    history: PhaseHistory,
}

impl Scene {
    fn new(overflight: &Overflight) -> Self {
        Self::altered(overflight, ["CPHD"; 2])
    }

    /// Replaces some of the CPHD file's text by as many other bytes.
    fn altered(overflight: &Overflight, [old, new]: [&str; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (path, target) = (folder.path().join("scene.cphd"), Scatterer::new(RAISED, 1.0.into()));
        overflight.save(&cpu(), &[target], SampleFormat::Cf8, &path).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(old.as_bytes()) {
                bytes[at..][..old.len()].copy_from_slice(new.as_bytes());
            }
        }
        std::fs::write(&path, bytes).unwrap();
        Self { history: read(&[path], Autofocus::None).unwrap(), folder }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("image.nitf")
    }

    fn form(&self, request: GridRequest, window: Window) -> Image {
        let grid = request.axes(Axes::Sicd).resolve(self.history.collection()).unwrap();
        crate::form(&self.history, &grid, window, Quality::Standard)
    }

    fn save(&self, image: &Image) -> SicdFile {
        image.save(&[self.path()]).unwrap();
        SicdFile::read(&self.path())
    }

    fn refusal(&self, request: GridRequest) -> String {
        let outcome = self.form(request, Window::Taylor).save(&[self.path()]);
        let Err(Error::Grid(message)) = outcome else { panic!("{outcome:?}") };
        assert!(!self.path().exists());
        message
    }
}

fn overflight(change: impl FnOnce(&mut Overflight)) -> Overflight {
    let mut overflight = Overflight::default();
    let scenario = &mut overflight.scenario;
    (scenario.pulses, scenario.samples, scenario.aperture_deg) = (192, 64, 1.0);
    (scenario.bandwidth_hz, scenario.look_deg) = (200e6, 70.0);
    change(&mut overflight);
    overflight
}

fn geometries() -> [(&'static str, Overflight); 6] {
    let orbit =
        |it: &mut Overflight| (it.scenario.track, it.scenario.range_m) = (Track::Orbit, 7e5);
    [
        ("spotlight in air", overflight(|it| it.refractivity = 315.0)),
        ("left", overflight(|it| (it.side, it.origin) = (Side::Left, [-16.8, 180.0, 120.0]))),
        ("orbit", overflight(orbit)),
        ("sliding", overflight(|it| it.mode = Mode::Sliding)),
        ("stripmap", overflight(|it| (it.mode, it.scenario.pulses) = (Mode::Stripmap, 600))),
        ("bistatic", overflight(|it| it.scenario.bistatic_deg = 35.0)),
    ]
}

/// Far finer than the resolution, and with an SCP that is neither the scene centre nor the target.
fn fine() -> GridRequest {
    GridRequest::default().extent([-7.0, 5.0, -5.0, 6.0]).size([121, 100]).height(0.5)
}

fn brightest(file: &SicdFile) -> [usize; 2] {
    file.cells().max_by(|&a, &b| file.pixel(a).norm().total_cmp(&file.pixel(b).norm())).unwrap()
}

/// The pixels along an axis through `cell`.
fn cut(file: &SicdFile, cell: [usize; 2], axis: usize) -> Vec<Complex64> {
    let at = |k| if axis == 0 { [k, cell[1]] } else { [cell[0], k] };
    (0..file.size[axis]).map(|k| file.pixel(at(k))).collect()
}

/// In pixels.
fn half_power_width(cut: &[Complex64], peak: usize) -> f64 {
    let level = |k: usize| cut[k].norm() / cut[peak].norm() - 0.5f64.sqrt();
    let crossings = (1..cut.len()).filter(|&k| level(k - 1) * level(k) < 0.0);
    let places: Vec<_> =
        crossings.map(|k| k as f64 - level(k) / (level(k) - level(k - 1))).collect();
    assert_eq!(places.len(), 2);
    places[1] - places[0]
}

#[test]
fn a_raised_target_has_the_place_width_and_spectrum_that_the_metadata_give() {
    for (name, overflight) in geometries() {
        let scene = Scene::new(&overflight);
        let file = scene.save(&scene.form(fine(), Window::Taylor));
        let [latitude, longitude, height] = overflight.origin;
        let origin = Geodetic { latitude, longitude, height };
        let offset = |k: usize| (0..3).map(|m| RAISED[m] * origin.axes()[m][k]).sum::<f64>();
        let expected = file.project([0, 1, 2].map(|k| origin.ecf()[k] + offset(k)));
        let (cell, spacing, sign) = (brightest(&file), file.grid("SS"), file.grid("Sgn"));
        let place = file.places()(cell);
        for (axis, axis_name) in ["Row", "Col"].into_iter().enumerate() {
            let cut = cut(&file, cell, axis);
            let [before, at, after] = [0, 1, 2].map(|k| cut[cell[axis] + k - 1].norm().ln());
            let shift = 0.5 * (before - after) / (before - 2.0 * at + after);
            let miss = place[axis] + shift * spacing[axis] - expected[axis];
            assert!(miss.abs() < 0.005, "{name}, {axis_name}: {miss} m off");

            let width = half_power_width(&cut, cell[axis]) * spacing[axis];
            let ratio = width / file.grid("ImpRespWid")[axis];
            assert!((ratio - 1.0).abs() < 0.01, "{name}, {axis_name}: {ratio} times as wide");

            let turns = (cut[cell[axis] + 1] / cut[cell[axis] - 1]).arg() / TAU;
            let claimed = file.polynomial(&format!("Grid/{axis_name}/DeltaKCOAPoly"))(place);
            let miss = -sign[axis] * turns / (2.0 * spacing[axis]) - claimed;
            let bandwidth = file.grid("ImpRespBW")[axis];
            assert!(miss.abs() < 0.002 * bandwidth, "{name}, {axis_name}: {miss} cycles a metre");
        }
        let side = if overflight.side == Side::Left { "L" } else { "R" };
        assert_eq!(file.text("SCPCOA/SideOfTrack"), side, "{name}");
        assert!((file.number("SCPCOA/GrazeAng") - 45.0).abs() < 2.0, "{name}");
    }
}

#[test]
fn a_window_is_named_unless_the_support_is_far_from_a_rectangle() {
    let curved = overflight(|it| {
        let scenario = &mut it.scenario;
        (scenario.frequency_hz, scenario.bandwidth_hz, scenario.aperture_deg) = (500e6, 80e6, 50.0);
        scenario.track = Track::Arc;
    });
    for (overflight, window, name) in [
        (overflight(|_| ()), Window::None, "UNIFORM"),
        (overflight(|_| ()), Window::Hann, "HANNING"),
        (curved, Window::None, "PROJECTED_UNIFORM"),
    ] {
        let scene = Scene::new(&overflight);
        let file = scene.save(&scene.form(fine().height(RAISED[2]), window));
        assert_eq!(file.text("Grid/Row/WgtType/WindowName"), name);
        let cell = brightest(&file);
        let width = half_power_width(&cut(&file, cell, 0), cell[0]) * file.grid("SS")[0];
        assert!((width / file.grid("ImpRespWid")[0] - 1.0).abs() < 0.01, "{name}: {width}");
    }
}

#[test]
fn the_pixels_are_the_image_transposed_and_less_its_carrier() {
    let scene = Scene::new(&overflight(|it| it.scenario.bistatic_deg = 20.0));
    let image = scene.form(fine().extent([-7.0, 5.0, -5.0, 30.0]), Window::None);
    let file = scene.save(&image);
    assert_eq!(file.size, image.grid().size());
    let (carrier, sign, places) = (file.grid("KCtr"), file.grid("Sgn"), file.places());
    for cell in file.cells() {
        let turns: f64 = (0..2).map(|k| sign[k] * carrier[k] * places(cell)[k]).sum();
        let expected = crate::pixel(&image, cell) * Complex64::cis(TAU * turns);
        assert!((file.pixel(cell) - expected).norm() <= 1e-7 * expected.norm(), "{cell:?}");
    }
}

#[test]
fn a_few_of_the_pulses_are_described_as_well_as_all() {
    let mut scene = Scene::new(&overflight(|_| ()));
    scene.history = scene.history.select(86..106).unwrap();
    let file = scene.save(&scene.form(fine().extent([-1.0, 1.0, -0.5, 0.5]), Window::Taylor));
    let slope = file.polynomial("Grid/Col/DeltaKCOAPoly")([0.0, 1.0]);
    let expected = 2.0 * 9.6e9 / SPEED_OF_LIGHT / file.number("SCPCOA/SlantRange");
    assert!((slope / expected - 1.0).abs() < 0.01, "{slope}");

    let mut scene = Scene::new(&overflight(|it| it.mode = Mode::Stripmap));
    scene.history = scene.history.select(50..150).unwrap();
    let mostly_unlit = fine().extent([-1.0, 1.0, -400.0, 400.0]).size([5, 2000]);
    let file = scene.save(&scene.form(mostly_unlit, Window::Taylor));
    let [start, end] =
        ["TStartProc", "TEndProc"].map(|at| file.number(&format!("ImageFormation/{at}")));
    let (times, places) = (file.polynomial("Grid/TimeCOAPoly"), file.places());
    for time in file.cells().map(|cell| times(places(cell))) {
        assert!((time - 0.5 * (start + end)).abs() < 0.65 * (end - start), "{time}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_bands() {
    let scene = Scene::new(&overflight(|it| it.scenario.pulses = 16));
    let image = scene.form(fine().size([700, 900]), Window::Taylor);
    scene.save(&image);
    let whole = std::fs::read(scene.path()).unwrap();
    let outputs = Outputs::new(&[scene.path()], &[] as &[&Path]).unwrap();
    let form_within = |bytes| {
        Former::new(&cpu(), scene.history.collection(), image.grid(), image.settings())?
            .with_memory(bytes)
            .form_to(scene.history.signal(), &outputs, |_| ControlFlow::Continue(()))
    };
    let Err(Error::Budget { needed, .. }) = form_within(1) else { panic!("one byte is enough") };
    form_within(needed).unwrap();
    assert!(std::fs::read(scene.path()).unwrap() == whole);
}

#[test]
fn the_collections_text_stays_text() {
    let scene = Scene::altered(&overflight(|_| ()), ["POINT_TARGETS", "a&lt;é&amp;b"]);
    let file = scene.save(&scene.form(fine(), Window::Taylor));
    assert_eq!(file.text("CollectionInfo/CoreName"), "a<é&b");
    assert_eq!(&file.headers[25..120], format!("{:94}U", "20250101000000SICD: a<?&b"));

    let scene = Scene::altered(&overflight(|_| ()), ["UNCLASSIFIED", "SECRET//TEST"]);
    let headers = scene.save(&scene.form(fine(), Window::Taylor)).headers;
    assert_eq!([&headers[119..120], &headers[540..541]], ["S"; 2]);
    assert!(headers.contains("SECRET//TEST"));
}

#[test]
fn what_sicd_cannot_describe_is_refused() {
    let mut scene = Scene::new(&overflight(|_| ()));
    let line = fine().extent([-7.0, 5.0, 1.0, 1.0]).size([50, 1]);
    assert!(scene.refusal(line).contains("50 x 1"));
    let aside = fine().extent([-5.0, 5.0, 9000.0, 9010.0]);
    assert!(scene.refusal(aside).contains("away from the radar"));

    let message = scene.refusal(fine().spacing(2.0));
    let (_, advice) = message.split_once("`spacing = ").unwrap();
    let advised: f64 = advice.split_once('`').unwrap().0.parse().unwrap();
    assert!(scene.refusal(fine().spacing(1.1 * advised)).contains("alias"));
    scene.save(&scene.form(fine().spacing(advised), Window::Taylor));
    std::fs::remove_file(scene.path()).unwrap();

    scene.history = scene.history.select(7..8).unwrap();
    assert!(scene.refusal(fine()).contains("two pulses"));
    let scene = Scene::altered(&overflight(|_| ()), ["UNCLASSIFIED", "HUSH, PLEASE"]);
    assert!(scene.refusal(fine()).contains("HUSH, PLEASE"));
}
