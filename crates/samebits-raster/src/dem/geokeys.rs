//! GeoTIFF's description of a coordinate system.

use super::tags::Tiff;
use crate::geotiff::codes::*;
use samebits_files::{Error, Result};
use samebits_geo::{EQUATORIAL_RADIUS, FLATTENING, GeoTransform, Projection, Utm};
use std::collections::BTreeMap;
use tiff::tags::Tag;

/// In metres.
pub(super) const FOOT: f64 = 0.3048;
pub(super) const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// The keys that have a number as their value.
pub(super) struct GeoKeys {
    codes: BTreeMap<u16, u16>,
    reals: BTreeMap<u16, f64>,
}

impl GeoKeys {
    pub fn read(tiff: &mut Tiff) -> Result<Self> {
        let directory = tiff.integers(Tag::GeoKeyDirectoryTag)?;
        let reals = tiff.reals(Tag::GeoDoubleParamsTag)?;
        let mut keys = Self { codes: BTreeMap::new(), reals: BTreeMap::new() };
        for &[key, place, _count, value] in directory.as_chunks().0.iter().skip(1) {
            match (Tag::from_u16_exhaustive(place as u16), reals.get(value as usize)) {
                (Tag::Unknown(0), _) if value != 0 => {
                    _ = keys.codes.insert(key as u16, value as u16)
                }
                (Tag::GeoDoubleParamsTag, Some(&real)) => _ = keys.reals.insert(key as u16, real),
                _ => {}
            }
        }
        Ok(keys)
    }

    /// Where the posts lie.
    pub fn frame(&self, tiff: &mut Tiff) -> Result<GeoTransform> {
        let projection = self.projection()?;
        let matrix = tiff.reals(Tag::ModelTransformationTag)?;
        let scale = tiff.reals(Tag::ModelPixelScaleTag)?;
        let ties = tiff.reals(Tag::ModelTiepointTag)?;
        let (tie, origin, steps) = match (&scale[..], &ties[..], &matrix[..]) {
            // GDAL takes the rows to run south whatever the sign of their scale, and so do its users.
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => {
                ([column, row], [x, y], [[dx, 0.0], [0.0, -dy.abs()]])
            }
            (_, _, &[a, b, _, x, c, d, _, y, ..]) => ([0.0; 2], [x, y], [[a, c], [b, d]]),
            _ => return Err(unusable("it has no regular grid on the map")),
        };
        let mut frame = GeoTransform { projection, origin, steps };
        let post = if self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        frame.origin = frame.map(tie.map(|tie| post - tie));
        // No map has larger numbers, and these keep all later arithmetic in range.
        let sane = |&x: &f64| x.abs() < 1e9;
        if !(steps.as_flattened().iter().chain(&frame.origin).all(sane)
            && frame.area().abs() > 1e-24)
        {
            return Err(Error::Read("its pixel size or origin is damaged".into()));
        }
        Ok(frame)
    }

    pub fn has_vertical_system(&self) -> bool {
        [VERTICAL_SYSTEM, VERTICAL_DATUM, VERTICAL_UNITS]
            .iter()
            .any(|&key| self.code(key).is_some())
    }

    /// The metres in a unit of height, if the keys tell.
    pub fn vertical_unit(&self) -> Result<Option<f64>> {
        // GeoTIFF 1.1 gives only the vertical system, so EPSG's that count feet upward are listed.
        match (self.code(VERTICAL_UNITS), self.code(VERTICAL_SYSTEM)) {
            (Some(METRE), _) => Ok(Some(1.0)),
            (Some(9002), _) | (None, Some(5754 | 6130..=6132 | 8050 | 8228)) => Ok(Some(FOOT)),
            (Some(9003), _) | (None, Some(5702 | 6360 | 8052 | 10919)) => Ok(Some(SURVEY_FOOT)),
            (Some(unit), _) => {
                Err(Error::Read(format!("its unit of height, EPSG:{unit}, is not metres or feet")))
            }
            (None, _) => Ok(None),
        }
    }

    /// NAD83 and ETRS89 are taken for WGS 84, as GDAL does by default. They differ from it by 1 to
    /// 2 m on their own plates, which is small beside a height model's own errors.
    fn projection(&self) -> Result<Projection> {
        let named = |code: u16| unusable(&format!("its coordinate system is EPSG:{code}"));
        let custom = || unusable("its coordinate system is a custom one");
        let utm = |code: u16| Utm::from_epsg(code.into()).map(Projection::Utm);
        let projected = self.code(PROJECTED_SYSTEM);
        if projected.is_some() || self.code(MODEL_TYPE) == Some(PROJECTED) {
            if self.code(LINEAR_UNITS).is_some_and(|unit| unit != METRE) {
                return Err(unusable("its map coordinates are not in metres"));
            }
            return match (projected.unwrap_or(USER_DEFINED), self.code(PROJECTION)) {
                (USER_DEFINED, Some(code @ 16001..=16160)) if self.is_wgs_84() => {
                    utm(code - 16000 + 32600).ok_or_else(custom)
                }
                (USER_DEFINED, _) => Err(custom()),
                (code @ (26901..=26923 | 25828..=25838), _) => {
                    utm(32600 + code % 100).ok_or_else(custom)
                }
                (code @ 6330..=6348, _) => utm(code - 6330 + 32601).ok_or_else(custom),
                (code, _) => utm(code).ok_or_else(|| named(code)),
            };
        }
        let in_degrees = matches!(self.code(ANGULAR_UNITS), None | Some(9102 | 9122));
        match self.code(GEOGRAPHIC_SYSTEM) {
            _ if !in_degrees => Err(unusable("its map coordinates are not in degrees")),
            _ if self.is_wgs_84() => Ok(Projection::Degrees { middle: 0.0 }),
            Some(USER_DEFINED) => Err(custom()),
            Some(code) => Err(named(code)),
            None => Err(Error::Read(
                "it names no coordinate system; set one with `gdal_translate -a_srs`".into(),
            )),
        }
    }

    fn is_wgs_84(&self) -> bool {
        let near = |key, value: f64| self.reals.get(&key).is_some_and(|x| (x - value).abs() < 1e-3);
        let by_size = near(SEMI_MAJOR_AXIS, EQUATORIAL_RADIUS)
            && near(INVERSE_FLATTENING, 1.0 / FLATTENING)
            && self.code(DATUM).is_none_or(|datum| datum == USER_DEFINED);
        let from_greenwich = matches!(self.code(PRIME_MERIDIAN), None | Some(8901))
            && self.reals.get(&PRIME_LONGITUDE).is_none_or(|&longitude| longitude == 0.0);
        match self.code(GEOGRAPHIC_SYSTEM).unwrap_or(USER_DEFINED) {
            // WGS 84 and its realisations, then NAD83 and ETRS89.
            4326 | 4979 | 9053..=9057 | 9754 | 9755 | 10605 | 10606 => true,
            4269 | 6318 | 6319 | 4258 | 4937 => true,
            USER_DEFINED => from_greenwich && (self.code(DATUM) == Some(6326) || by_size),
            _ => false,
        }
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.codes.get(&key).copied()
    }
}

fn unusable(cause: &str) -> Error {
    Error::Read(format!(
        "{cause}, and EPSG:4326 or UTM is needed; \
         convert it with `gdalwarp -t_srs EPSG:4326 -r bilinear`"
    ))
}
