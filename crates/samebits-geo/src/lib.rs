//! Places on the Earth: WGS 84 coordinates, the UTM projection, height models and GeoTIFF maps.
//!
//! Every result has the same bits on every platform.

mod dem;
mod geodetic;
pub mod geotiff;
mod utm;

pub use dem::Dem;
pub use geodetic::Geodetic;
pub use utm::Utm;
