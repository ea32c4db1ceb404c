//! All that a SICD file says of its pixels, or the reason why it could not say it truly.

use super::aperture::Apertures;
use super::date::Date;
use super::geometry::Geometry;
use super::plane::Plane;
use super::spectrum::Spectrum;
use super::tracks::Tracks;
use super::{OTHER_FORMATS, Product, fit, security};
use crate::error::require;
use crate::model::default_grid::two_digits;
use crate::model::dwell::Polynomial;
use crate::model::earth::Earth;
use crate::model::vector::{dot, subtract};
use crate::{Error, Result, Settings, Sign};
use samebits_geo::Geodetic;
use std::ops::Range;

pub struct Metadata<'a> {
    pub earth: &'a Earth,
    pub settings: Settings,
    /// CPHD's sign is also that of the transform from the image to its spectrum.
    pub sign: Sign,
    pub start: Date<'a>,
    /// NITF's letter for the classification.
    pub class: char,
    pub plane: Plane,
    pub corners: [Geodetic; 4],
    /// The pulses that add to some pixel.
    pub used: Range<usize>,
    /// `TimeCOAPoly`.
    pub centre_time: Polynomial,
    pub tracks: Tracks,
    pub geometry: Geometry,
    pub spectra: [Spectrum; 2],
}

/// An edition of the standard.
pub struct Version {
    pub number: &'static str,
    pub date: &'static str,
}

impl<'a> Metadata<'a> {
    pub fn new(&Product { collection, grid, settings, .. }: &Product<'a>) -> Result<Self> {
        let plane = Plane::new(grid)?;
        let refuse = |why: &str| Error::Grid(format!("{why}; {OTHER_FORMATS}"));
        let earth = collection.earth().ok_or_else(|| refuse("SICD needs a place on the Earth"))?;
        let (start, marking) = (&earth.acquisition.start, &earth.acquisition.classification);
        let start = Date::parse(start).ok_or_else(|| {
            refuse(&format!("SICD needs a time in UTC, but `CollectionStart` is {start:?}"))
        })?;
        let class = security::class(marking).ok_or_else(|| {
            refuse(&format!("NITF has no security class for the `Classification` {marking:?}"))
        })?;

        let apertures = Apertures { collection, earth, plane, cosines: settings.window.cosines() };
        let used = used_pulses(&apertures)?;
        let (centre_time, scp) = (centre_time(&apertures), plane.frame.origin);
        let tracks = Tracks::new(earth, collection.pulses(), used.clone(), scp);
        let geometry = Geometry::new(&tracks, scp, centre_time.at([0.0; 2]));
        check_geometry(&geometry, &plane)?;
        let spectra = Spectrum::of_both_axes(&apertures, settings.window);
        check_sampling(&spectra, &plane)?;
        let (sign, corners) = (collection.sign(), plane.ground_corners(geometry.slant_normal));
        Ok(Self {
            earth,
            settings,
            sign,
            start,
            class,
            plane,
            corners,
            used,
            centre_time,
            tracks,
            geometry,
            spectra,
        })
    }

    /// More readers know the older edition, but it has no bistatic geometry and no radar below the
    /// scene.
    pub fn version(&self) -> Version {
        match self.geometry.bistatic.is_some() || self.geometry.arp.graze < 0.0 {
            true => Version { number: "1.4.0", date: "2023-10-26T00:00:00Z" },
            false => Version { number: "1.3.0", date: "2021-11-30T00:00:00Z" },
        }
    }
}

fn used_pulses(apertures: &Apertures<'_>) -> Result<Range<usize>> {
    let at_scp = apertures.pulses([0.0; 2]);
    require!(
        at_scp.len() >= 2,
        Grid,
        "SICD needs two pulses or more in the dwell at the middle of the grid, but there are {}: \
         choose more `--pulses` or another `--extent`, or write a .tif or a .npy",
        at_scp.len()
    );
    let each = apertures.plane.lattice().into_iter().map(|place| apertures.pulses(place));
    let join =
        |all: Range<usize>, lit: Range<usize>| all.start.min(lit.start)..all.end.max(lit.end);
    let used = each.filter(|lit| !lit.is_empty()).fold(at_scp, join);
    let first = apertures.earth.vectors[used.start].times[0];
    require!(
        first >= 0.0,
        Grid,
        "SICD has no times before the collection's start, but a `TxTime` is {first}; {OTHER_FORMATS}"
    );
    Ok(used)
}

fn centre_time(apertures: &Apertures<'_>) -> Polynomial {
    let places = apertures.plane.lattice();
    let sample = |&place: &[f64; 2]| {
        let [start, end] = apertures.dwell(place);
        (0.5 * (start + end), apertures.importance(place))
    };
    let (times, importance): (Vec<_>, Vec<_>) = places.iter().map(sample).unzip();
    let [start, end] = apertures.dwell([0.0; 2]);
    fit::surface(&places, &times, &importance, 1e-5 * (end - start))
}

fn check_geometry(geometry: &Geometry, plane: &Plane) -> Result<()> {
    /// Slower than this, in metres a second, a track is only its rounding errors.
    const LEAST_SPEED: f64 = 1e-6;
    const MOST_SLOPE: f64 = 89.9;
    let state = geometry.arp.state;
    require!(
        dot(state.velocity, state.velocity) > LEAST_SPEED * LEAST_SPEED
            && geometry.slope < MOST_SLOPE,
        Grid,
        "SICD needs a radar that moves past the middle of the grid, on one side of it; {OTHER_FORMATS}"
    );
    let [down, across, _] =
        plane.frame.local_direction(subtract(plane.frame.origin, state.position));
    require!(
        down > across.abs(),
        Grid,
        "SICD's rows must run away from the radar, but in the middle of the grid they run more \
         across its view: choose an `--extent` nearer the scene centre, or write a .tif"
    );
    Ok(())
}

fn check_sampling(spectra: &[Spectrum; 2], plane: &Plane) -> Result<()> {
    let [x, y] = spectra.each_ref().map(|axis| 1.0 / axis.span.max(axis.bandwidth));
    require!(
        x.min(y) > 0.0 && x.max(y).is_finite(),
        Grid,
        "SICD needs resolution along both axes, which these pulses do not give; {OTHER_FORMATS}"
    );
    let [dx, dy] = plane.spacing;
    // Another spacing moves the SCP a little, and with it the limit.
    let suggest = |limit: f64| two_digits(0.999 * limit);
    require!(
        dx <= x && dy <= y,
        Grid,
        "pixels {dx:.3} x {dy:.3} m apart alias the image's spectrum, which SICD does not allow: \
         use `--spacing {}` or finer, or write a .tif or a .npy",
        suggest(x.min(y))
    );
    Ok(())
}
