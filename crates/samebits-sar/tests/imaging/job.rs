//! The job gives what the steps give, and its errors and remarks keep their options as values.

use crate::{cpu, form_on, same_bits};
use samebits_sar::job::{Input, Job, Message, OptionName, OptionValue, Options, Remark};
use samebits_sar::{
    Axes, Error, GridRequest, Overflight, PhaseHistory, SampleFormat, Scatterer, Scenario, Window,
    simulate,
};
use std::ops::ControlFlow;

const EXTENT: [f64; 4] = [-4.0, 4.0, -3.0, 5.0];

fn scenario() -> Scenario {
    let mut scenario = Scenario::default();
    (scenario.pulses, scenario.samples) = (64, 64);
    scenario
}

fn targets() -> [Scatterer; 1] {
    [Scatterer::new([2.0, -1.0, 0.0], 1.0.into())]
}

fn history() -> PhaseHistory {
    simulate(&cpu(), scenario().collection().unwrap(), &targets()).unwrap()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    options.grid.extent = Some(EXTENT);
    change(&mut options);
    options
}

fn names(message: &Message) -> Vec<OptionName> {
    message.options().map(|(name, _)| name).collect()
}

#[test]
fn every_input_gives_the_image_of_the_steps() {
    let (history, folder) = (history(), tempfile::tempdir().unwrap());
    let path = folder.path().join("scene.npz");
    history.save(&path).unwrap();
    let options = options(|options| {
        (options.data.first_pulse, options.data.end_pulse) = (5, Some(50));
        (options.grid.height, options.settings.window) = (Some(0.5), Window::Hann);
    });
    let part = history.clone().select(5..50).unwrap();
    let grid = GridRequest::default().extent(EXTENT).height(0.5).resolve(part.collection());
    let expected = form_on(&cpu(), &part, &grid.unwrap(), options.settings);

    for input in [
        Input::files([&path]),
        Input::Borrowed(history.collection().clone(), history.signal()),
        Input::Loaded(history.clone().into()),
    ] {
        let job = Job::new(input, &options).unwrap();
        let mut former = job.setup().former(&cpu()).unwrap();
        let (formed, warnings) = job.form(&mut former, |_| ControlFlow::Continue(())).unwrap();
        assert!(same_bits(&formed.image, &expected) && warnings.is_empty());
        assert!(formed.description().contains(r#""pulses":"5:50""#));
    }
    let short = Input::Borrowed(history.collection().clone(), &history.signal()[1..]);
    assert!(matches!(Job::new(short, &options).unwrap_err().cause, Error::Data(_)));
}

#[test]
fn conflicts_name_their_options_before_any_file_is_opened() {
    use OptionName::{Complex, Dem, DemOffset, Height, Size, Spacing};
    let named = |change: fn(&mut Options)| {
        names(&Job::new(Input::files(["absent.npz"]), &options(change)).unwrap_err().message)
    };
    assert_eq!(
        named(|o| (o.grid.size, o.grid.spacing) = (Some([9; 2]), Some(1.0))),
        [Spacing, Size]
    );
    assert_eq!(
        named(|o| (o.grid.height, o.grid.dem) = (Some(0.0), Some("a".into()))),
        [Height, Dem]
    );
    assert_eq!(named(|o| o.grid.dem_offset = Some(1.0)), [DemOffset, Dem]);
    assert_eq!(named(|o| o.complex = true), [Complex]);
    assert_eq!(named(|_| ()), []);
}

#[test]
fn a_file_whose_name_looks_like_an_option_keeps_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("`--grid utm`.npz");
    history().save(&path).unwrap();
    let error = Job::new(Input::files([&path]), &options(|o| o.data.memory = Some(9))).unwrap_err();
    assert!(matches!(error.cause, Error::Memory(_)), "{error:?}");
    let text = error.message.spelled(|name, _| format!("<{name}>"));
    assert!(text.starts_with(path.to_str().unwrap()) && text.ends_with("raise <memory>"), "{text}");
}

#[test]
fn advice_carries_its_value() {
    let (folder, mut overflight) = (tempfile::tempdir().unwrap(), Overflight::default());
    let path = folder.path().join("scene.cphd");
    (overflight.scenario.pulses, overflight.scenario.samples) = (64, 64);
    overflight.save(&cpu(), &targets(), SampleFormat::Cf8, &path).unwrap();
    let write = |spacing| {
        let outputs = vec![folder.path().join("scene.nitf")];
        let options = options(|o| (o.outputs, o.grid.spacing) = (outputs, Some(spacing)));
        let job = Job::new(Input::files([&path]), &options)?;
        assert_eq!(job.setup().grid.axes(), Axes::Sicd);
        job.write(&mut job.setup().former(&cpu())?, |_| ControlFlow::Continue(()))
    };
    let message = write(2.0).unwrap_err().message;
    let Some((OptionName::Spacing, Some(&OptionValue::Number(advised)))) = message.options().next()
    else {
        panic!("{message}")
    };
    assert_eq!(write(advised).unwrap(), []);
}

#[test]
fn a_remark_names_its_option() {
    let swapped = options(|o| o.grid.extent = Some([-4.0, -4.0, 4.0, 4.0]));
    let job = Job::new(Input::Loaded(history().into()), &swapped).unwrap();
    let [Remark::Warning(message)] = job.remarks() else { panic!("{:?}", job.remarks()) };
    assert_eq!(names(message), [OptionName::Extent]);
}
