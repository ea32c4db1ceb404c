//! The part of a raster that a scene needs.

use samebits_files::{Error, Result};
use samebits_geo::{GeoTransform, Geodetic, Projection, wrap};
use std::ops::Range;

/// In cells, beyond the posts that enclose the outline.
const MARGIN: f64 = 2.0;
/// In cells: rounding must not put a point on the raster's very edge outside it.
const SLACK: f64 = 1e-6;

pub(super) struct Window {
    /// Its origin is the window's first post.
    pub frame: GeoTransform,
    pub size: [usize; 2],
    pub rows: Range<usize>,
    /// The raster's columns, each run with the window's column at which it starts. There are two
    /// runs where the window crosses the seam of a raster that circles the Earth.
    pub runs: Vec<(Range<usize>, usize)>,
}

impl Window {
    pub fn around(outline: &[Geodetic], mut frame: GeoTransform, size: [usize; 2]) -> Result<Self> {
        if size.contains(&1) {
            let [columns, rows] = size;
            return Err(Error::Read(format!("it has {columns} x {rows} cells, and needs 2 x 2")));
        }
        let placed = |at: &Geodetic| at.latitude.is_finite() && at.longitude.is_finite();
        let Some(start) = outline.first().filter(|_| outline.iter().all(placed)) else {
            return Err(Error::Read("the scene has no outline on the Earth".into()));
        };
        let centre = frame.map(size.map(|len| (len - 1) as f64 / 2.0));
        if let Projection::Degrees { middle } = &mut frame.projection {
            *middle = centre[0] + wrap(start.longitude - centre[0]);
            let [[west, east], _] = bounds(outline.iter().map(|&at| frame.projection.project(at)));
            if east - west > 180.0 {
                return Err(Error::Read("its longitudes cannot map a scene around a pole".into()));
            }
        }
        let period = columns_in_a_turn(&frame).filter(|&period| period <= size[0]);

        let cells: Vec<_> = outline.iter().map(|&at| frame.cell(at)).collect();
        let endless = [period.is_some(), false];
        let covered = |cell: &[f64; 2], axis: usize| {
            endless[axis] || (-0.5 - SLACK..=size[axis] as f64 - 0.5 + SLACK).contains(&cell[axis])
        };
        if !cells.iter().all(|cell| covered(cell, 0) && covered(cell, 1)) {
            let scene = extent(outline, start.longitude);
            let (corners, middle) = corners(&frame, size);
            let model = extent(&corners, middle);
            return Err(Error::Read(format!(
                "it does not cover the scene: it spans {model}, and the scene spans {scene}"
            )));
        }
        let spans = bounds(cells.into_iter());
        let [columns, rows] = [0, 1].map(|axis| {
            let [low, high] = spans[axis];
            let (start, end) = ((low.floor() - MARGIN) as i64, (high.ceil() + MARGIN + 1.0) as i64);
            if endless[axis] { start..end } else { start.max(0)..end.min(size[axis] as i64) }
        });

        let (mut runs, mut width) = (Vec::new(), 0);
        let period = period.unwrap_or(size[0]);
        while let left @ 1.. = (columns.end - columns.start) as usize - width {
            let start = (columns.start + width as i64).rem_euclid(period as i64) as usize;
            let len = left.min(period - start);
            runs.push((start..start + len, width));
            width += len;
        }
        frame.origin = frame.map([columns.start as f64, rows.start as f64]);
        let rows = rows.start as usize..rows.end as usize;
        Ok(Self { frame, size: [width, rows.len()], rows, runs })
    }
}

/// The number of columns after which the longitudes repeat, if that is a whole number.
fn columns_in_a_turn(frame: &GeoTransform) -> Option<usize> {
    let (Projection::Degrees { .. }, [[step, 0.0], [0.0, _]]) = (frame.projection, frame.steps)
    else {
        return None;
    };
    let columns = 360.0 / step.abs();
    // Steps are often stored with too few digits.
    (columns >= 2.0 && (columns - columns.round()).abs() < 0.01).then(|| columns.round() as usize)
}

/// The raster's outer corners, and a longitude amid them.
fn corners(frame: &GeoTransform, size: [usize; 2]) -> ([Geodetic; 4], f64) {
    let place = |shares: [f64; 2]| {
        let [x, y] = frame.map([0, 1].map(|axis| shares[axis] * size[axis] as f64 - 0.5));
        match frame.projection {
            Projection::Degrees { .. } => Geodetic { latitude: y, longitude: x, height: 0.0 },
            Projection::Utm(utm) => utm.unproject([x, y], 0.0),
        }
    };
    ([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(place), place([0.5, 0.5]).longitude)
}

/// The latitudes and longitudes that places around the longitude `middle` span.
fn extent(places: &[Geodetic], middle: f64) -> String {
    let unwrapped = Projection::Degrees { middle };
    let [[west, east], [south, north]] = bounds(places.iter().map(|&at| unwrapped.project(at)));
    format!("latitudes {south:.5} to {north:.5} and longitudes {west:.5} to {east:.5}")
}

/// The least and greatest of each coordinate.
fn bounds(points: impl Iterator<Item = [f64; 2]>) -> [[f64; 2]; 2] {
    points.fold([[f64::INFINITY, f64::NEG_INFINITY]; 2], |bounds, point| {
        [0, 1].map(|axis| [bounds[axis][0].min(point[axis]), bounds[axis][1].max(point[axis])])
    })
}
