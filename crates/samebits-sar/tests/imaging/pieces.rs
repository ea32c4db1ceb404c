//! Slabs of rows and batches of pulses change no bit.

use crate::reference::noise;
use crate::{cpu, same_bits, scenes};
use samebits_sar::{
    Backprojection, Former, Grid, Outputs, ProfileOptions, Quality, Settings, Window,
};
use std::ops::ControlFlow;

#[test]
fn of_a_phase_history() {
    // The last is near enough to need exact distances. All overhang the swath.
    for view in [(10e3, 60.0), (10e3, 150.0), (30.0, 60.0)] {
        let collection = scenes::collection(|s| {
            ((s.range_m, s.look_deg), s.pulses, s.samples) = (view, 300, 40)
        });
        let history = noise(collection, 2);
        let grid = Grid::new([-4.0, 4.0, -9.0, 9.0], [70, 150], 0.0).unwrap();
        for quality in [Quality::Draft, Quality::High] {
            let settings = Settings::new(Window::Taylor, quality);
            let mut former = Former::new(&cpu(), history.collection(), &grid, settings).unwrap();
            let whole = former.form(history.signal()).unwrap();
            for (rows, pulses) in [(64, 128), (128, 1), (192, 8)] {
                former = former.__with_split(rows, pulses);
                let image = former.form(history.signal()).unwrap();
                assert!(same_bits(&image, &whole), "{view:?}, {quality}, {rows}, {pulses}");
            }
        }
    }
}

#[test]
fn of_range_profiles() {
    let go_on = |_| ControlFlow::Continue(());
    // The last is near enough to need exact distances. All overhang the gate.
    for view in [(10e3, 60.0), (10e3, 150.0), (10.0, 60.0)] {
        let of_length = |samples| {
            scenes::collection(|s| {
                ((s.range_m, s.look_deg), s.pulses, s.samples) = (view, 1100, samples)
            })
        };
        let (collection, profiles) = (of_length(24), noise(of_length(50), 3));
        let (extent, options) = ([-2.0, 2.0, -9.0, 9.0], ProfileOptions::default());
        let job = Backprojection::new(collection.pulses(), 50, extent, [40, 150], options).unwrap();
        let whole = job.form(&cpu(), profiles.signal(), go_on).unwrap();
        for (rows, pulses) in [(64, 1024), (128, 1)] {
            let job = job.clone().__with_split(rows, pulses);
            let image = job.form_to_buffer(&cpu(), profiles.signal(), go_on).unwrap();
            let bits = bytemuck::cast_slice::<_, u8>;
            assert!(bits(&image.to_vec().unwrap()) == bits(&whole), "{view:?}, {rows}, {pulses}");
        }
    }
}

#[test]
fn rows_formed_apart_join_to_the_same_image_and_files() {
    let go_on = |_| ControlFlow::Continue(());
    let history = noise(scenes::collection(|s| (s.pulses, s.samples) = (40, 40)), 4);
    let grid = Grid::new([-1.0, 1.0, -4.0, 4.0], [9, 600], 0.0).unwrap();
    let mut former = Former::new(&cpu(), history.collection(), &grid, Settings::default()).unwrap();
    let whole = former.form(history.signal()).unwrap();
    let [last, first] =
        [256..600, 0..256].map(|rows| former.form_rows(history.signal(), rows, go_on).unwrap());
    assert!(same_bits(&former.image_of([&first[..], &last].concat()).unwrap(), &whole));
    for rows in [0..0, 64..256, 0..300, 512..768, 600..600] {
        let error = former.form_rows(history.signal(), rows.clone(), go_on).unwrap_err();
        assert!(error.to_string().starts_with(&format!("rows {rows:?} are not")), "{error}");
    }
    assert!(former.image_of(first.clone()).is_err());

    let folder = tempfile::tempdir().unwrap();
    let [joined, saved] = ["joined.png", "saved.png"].map(|name| folder.path().join(name));
    let outputs = Outputs::new(&[&joined], &[] as &[&str]).unwrap();
    let mut short = former.writer(&outputs).unwrap();
    short.write_rows(&first).unwrap();
    assert!(short.write_rows(&last[1..]).is_err() && short.write_rows(whole.pixels()).is_err());
    assert!(short.finish().unwrap_err().to_string().starts_with("only 256 of the image's 600"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let mut writer = former.writer(&outputs).unwrap();
    [first, last].iter().for_each(|rows| writer.write_rows(rows).unwrap());
    writer.finish().unwrap();
    whole.save(&[&saved]).unwrap();
    assert!(std::fs::read(joined).unwrap() == std::fs::read(saved).unwrap());
}
