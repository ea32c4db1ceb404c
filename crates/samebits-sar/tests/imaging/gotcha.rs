//! The measured GOTCHA data.

use crate::accuracy::{judge, scattered};
use crate::machine::{devices, test_data};
use crate::read;
use crate::reference::{matched_filter, ser_db};
use crate::{cpu, factorized, form, form_on, peak, pixel, same_bits};
use samebits_sar::{Autofocus, Grid, GridRequest, PhaseHistory, Quality, Settings, Window};

fn history(degrees: [u32; 4], autofocus: Autofocus) -> Option<PhaseHistory> {
    let folder = test_data("gotcha")?;
    let paths = degrees.map(|degree| folder.join(format!("data_3dsar_pass1_az{degree:03}_HH.mat")));
    Some(read(&paths, autofocus).unwrap())
}

/// The position and power of the brightest point within a metre.
fn reflector(history: &PhaseHistory, [x, y]: [f64; 2]) -> ([f64; 3], f64) {
    let grid = Grid::new([x - 1.0, x + 1.0, y - 1.0, y + 1.0], [201, 201], 0.0).unwrap();
    let image = form(history, &grid, Window::Taylor, Quality::Standard);
    let [column, row] = peak(&image);
    (grid.position(column, row), pixel(&image, [column, row]).norm_sqr())
}

const REFLECTORS: [[f64; 2]; 2] = [[-15.60, 21.61], [-27.81, 38.82]];

#[test]
fn every_quality_meets_its_ratio() {
    let Some(history) = history([1, 2, 3, 4], Autofocus::None) else { return };
    let grid = GridRequest::default().resolve(history.collection()).unwrap();
    judge("GOTCHA", &history, &grid, &scattered(&grid, 1500));
}

#[test]
fn every_factorized_quality_meets_its_ratio() {
    let Some(history) = history([1, 2, 3, 4], Autofocus::None) else { return };
    let grid = GridRequest::default().resolve(history.collection()).unwrap();
    let chosen = scattered(&grid, 300);
    let points: Vec<_> = chosen.iter().map(|&[column, row]| grid.position(column, row)).collect();
    let truth = matched_filter(&history, &points);
    let images = factorized::compare("GOTCHA", &history, &grid, Window::None, [1, 1, 0]);
    for (image, (quality, required)) in images.iter().zip(factorized::QUALITIES) {
        let ser = ser_db(chosen.iter().map(|&place| pixel(image, place)), &truth);
        assert!(ser >= required, "{quality}: {ser:.1} dB");
    }
}

#[test]
fn the_reflectors_are_within_five_centimetres() {
    let Some(history) = history([1, 2, 3, 4], Autofocus::None) else { return };
    assert_eq!((history.collection().pulses().len(), history.collection().samples()), (469, 424));
    for [x, y] in REFLECTORS {
        let ([found_x, found_y, _], _) = reflector(&history, [x, y]);
        println!("({x}, {y}) is at ({found_x:.2}, {found_y:.2})");
        assert!((found_x - x).hypot(found_y - y) < 0.05);
    }
}

/// Either correction alone would lose 21 dB.
#[test]
fn autofocus_changes_the_data_and_keeps_the_focus() {
    let Some(plain) = history([1, 2, 3, 4], Autofocus::None) else { return };
    let focused = history([1, 2, 3, 4], Autofocus::File).unwrap();
    assert!(plain.signal() != focused.signal() && plain.collection() != focused.collection());
    let gain = reflector(&focused, REFLECTORS[0]).1 / reflector(&plain, REFLECTORS[0]).1;
    assert!((0.8..2.0).contains(&gain), "{gain}");
}

#[test]
fn every_device_forms_the_same_bytes() {
    let Some(history) = history([1, 2, 3, 4], Autofocus::File) else { return };
    let grid = Grid::new([-25.0, -5.0, 15.0, 28.0], [100, 65], 0.0).unwrap();
    let expected = form_on(&cpu(), &history, &grid, Settings::default());
    for device in devices().iter().filter(|device| device.has_f64()) {
        let image = form_on(device, &history, &grid, Settings::default());
        assert!(same_bits(&image, &expected), "{device}");
    }
}

#[test]
fn the_order_of_the_files_does_not_matter() {
    let Some(sorted) = history([1, 2, 3, 4], Autofocus::None) else { return };
    assert!(history([3, 1, 4, 2], Autofocus::None).unwrap() == sorted);
}
