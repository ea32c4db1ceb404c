//! What a height model's stored numbers mean.

use super::geokeys::{FOOT, GeoKeys, SURVEY_FOOT};
use super::tags::Tiff;
use crate::geotiff::codes::GDAL_METADATA;
use samebits_files::{Encoding, Error, Kind, Result, quoted};
use tiff::tags::Tag;

/// In metres. No ground lies further from the ellipsoid, so a value beyond this, such as -9999 or
/// -32768, marks a cell without data even if the file does not say so.
const FURTHEST: f64 = 9_500.0;

pub(super) struct Values {
    no_data: Option<f64>,
    scale: f64,
    offset: f64,
    /// In metres.
    unit: f64,
}

impl Values {
    pub fn new(tiff: &mut Tiff, keys: &GeoKeys, encoding: Encoding) -> Result<Self> {
        let mut no_data = match tiff.text(Tag::GdalNodata)? {
            // Older writers on Windows spell infinity and NaN as `1.#INF` and `1.#QNAN`.
            text if text.contains("1.#") => Some(f64::NAN),
            text => number("no-data value", &text)?,
        };
        if (encoding.kind, encoding.size) == (Kind::Float, 4) {
            no_data = no_data.map(|value| (value as f32).into());
        }
        let metadata = tiff.text(GDAL_METADATA)?;
        let mut scale = number("scale", item(&metadata, "scale"))?;
        let mut offset = number("offset", item(&metadata, "offset"))?;
        // With a vertical coordinate system, GDAL puts these in GeoTIFF's own tags instead.
        let (steps, tie) =
            (tiff.reals(Tag::ModelPixelScaleTag)?, tiff.reals(Tag::ModelTiepointTag)?);
        if let (None, None, &[_, _, step], &[_, _, stored, _, _, height]) =
            (scale, offset, &steps[..], &tie[..])
            && step != 0.0
            && keys.has_vertical_system()
        {
            (scale, offset) = (Some(step), Some(height - stored * step));
        }
        let unit = match keys.vertical_unit()? {
            Some(unit) => unit,
            None => named_unit(item(&metadata, "unittype"))?,
        };
        Ok(Self { no_data, scale: scale.unwrap_or(1.0), offset: offset.unwrap_or(0.0), unit })
    }

    /// In metres, or NaN for no data.
    pub fn height(&self, stored: f64) -> f32 {
        let height = (stored * self.scale + self.offset) * self.unit;
        if Some(stored) != self.no_data && height.abs() <= FURTHEST {
            height as f32
        } else {
            f32::NAN
        }
    }

    /// The height where a sparse file leaves out a strip or tile.
    pub fn of_absent_cells(&self) -> f32 {
        self.height(self.no_data.unwrap_or(0.0))
    }
}

/// The text of the `<Item>` with this role in GDAL's metadata, or nothing.
fn item<'a>(metadata: &'a str, role: &str) -> &'a str {
    let attribute = format!("role=\"{role}\"");
    let mut elements = metadata.split('<').filter_map(|element| element.split_once('>'));
    elements.find(|(tag, _)| tag.contains(&attribute)).map_or("", |(_, text)| text)
}

fn number(what: &str, text: &str) -> Result<Option<f64>> {
    let parsed = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
    parsed.map_err(|_| Error::Read(format!("its {what}, {}, is not a number", quoted(text))))
}

fn named_unit(name: &str) -> Result<f64> {
    let lower = name.trim().to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    match lower.split([' ', '_']).next().unwrap_or_default() {
        "" | "m" | "metre" | "metres" | "meter" | "meters" | "unknown" | "unspecified" => Ok(1.0),
        _ if has(&["foot", "feet", "ft"]) => Ok(if has(&["us"]) { SURVEY_FOOT } else { FOOT }),
        _ => {
            Err(Error::Read(format!("its unit of height, {}, is not metres or feet", quoted(name))))
        }
    }
}
