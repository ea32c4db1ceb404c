//! The numbers by which GeoTIFF names its keys and their values.

use tiff::tags::Tag;

pub const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
pub const DATUM: u16 = 2050;
pub const PRIME_MERIDIAN: u16 = 2051;
pub const ANGULAR_UNITS: u16 = 2054;
pub const SEMI_MAJOR_AXIS: u16 = 2057;
pub const INVERSE_FLATTENING: u16 = 2059;
pub const PRIME_LONGITUDE: u16 = 2061;
pub const PROJECTED_SYSTEM: u16 = 3072;
pub const PROJECTION: u16 = 3074;
pub const LINEAR_UNITS: u16 = 3076;
pub const VERTICAL_SYSTEM: u16 = 4096;
pub const VERTICAL_DATUM: u16 = 4098;
pub const VERTICAL_UNITS: u16 = 4099;

/// A model type.
pub const PROJECTED: u16 = 1;
/// The raster type whose coordinates are those of the pixels' corners.
pub const PIXEL_IS_AREA: u16 = 1;
/// The raster type whose coordinates are those of the pixels' centres.
pub const PIXEL_IS_POINT: u16 = 2;
pub const METRE: u16 = 9001;
/// In place of any code: further keys give the details.
pub const USER_DEFINED: u16 = 32767;
