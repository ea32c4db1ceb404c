//! Grids that are given, derived and refused.

use crate::scenes;
use samebits_sar::{Collection, Error, GridRequest, Pulse, Sign};

fn square() -> GridRequest {
    GridRequest::default().extent([-1.0, 1.0, 2.0, 2.35])
}

#[test]
fn a_spacing_is_kept_and_the_extent_trimmed() {
    let grid = square().spacing(0.1).resolve(&scenes::airborne().0).unwrap();
    assert_eq!(grid.size(), [21, 4]);
    assert_eq!(grid.extent()[..3], [-1.0, 1.0, 2.0]);
    assert!(grid.spacing().iter().all(|spacing| (spacing - 0.1).abs() < 1e-12));
}

#[test]
fn the_default_grid_is_unambiguous_and_samples_the_resolution() {
    for (collection, _) in [scenes::airborne(), scenes::rail(), scenes::bistatic(), scenes::drone()]
    {
        let grid = GridRequest::default().resolve(&collection).unwrap();
        assert_eq!(collection.share_outside_swath(&grid), 0.0);
        assert_eq!(grid.centre(), [0.0; 3]);
        let resolution = collection.resolution([0.0; 3], samebits_sar::Window::None);
        let pixels_in_a_cell = resolution.range.min(resolution.cross_range) / grid.spacing()[0];
        assert!((1.2..2.5).contains(&pixels_in_a_cell), "{pixels_in_a_cell}");
        assert!(grid.size()[0] > 20, "{grid:?}");
    }
}

#[test]
fn a_rail_through_the_origin_looks_to_its_left() {
    let pulse = |k: i32| {
        let antenna = [f64::from(k) * 0.001, 0.0, 0.0];
        Pulse::new(76e9, 15e6, antenna, antenna).with_r0(0.0)
    };
    let collection =
        Collection::new((-100..=100).map(pulse).collect(), 256, Sign::Positive).unwrap();
    let grid = GridRequest::default().resolve(&collection).unwrap();
    let [x0, x1, y0, y1] = grid.extent();
    assert!(x0 == -x1 && x1 > 2.0 && y0 > 0.5 && y1 > 7.0, "{grid:?}");
    assert_eq!(collection.share_outside_swath(&grid), 0.0);
}

#[test]
fn bad_grids_are_refused_by_name() {
    let extent = |extent| GridRequest::default().extent(extent);
    let cases = [
        (square().size([0, 5]), "0 x 5 pixels is empty"),
        (square().size([100_000, 100_000]), "too large"),
        (square().size([usize::MAX, usize::MAX]), "too large"),
        (square().size([1, 5]), "one pixel along x"),
        (square().spacing(1e-300), "spacing 1e-300 makes the grid too large"),
        (square().spacing(0.0), "spacing 0.0"),
        (square().spacing(f64::NAN), "spacing NaN"),
        (square().height(f64::INFINITY), "height inf"),
        (extent([1.0, -1.0, 0.0, 1.0]), "empty along x"),
        (extent([0.0, 1.0, 3.0, 3.0]).size([5, 5]), "empty along y"),
        (extent([0.0, f64::NAN, 0.0, 1.0]), "NaN"),
        (GridRequest::default().height(5000.0), "the extent must be given"),
    ];
    for (request, expected) in cases {
        let error = request.resolve(&scenes::airborne().0).unwrap_err();
        assert!(matches!(error, Error::Grid(_)) && error.to_string().contains(expected), "{error}");
    }
}
