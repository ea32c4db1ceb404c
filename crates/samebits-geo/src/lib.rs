//! Places on the Earth: WGS 84 coordinates, the UTM projection, height models and GeoTIFF maps.
//!
//! Every result has the same bits on every platform.
//!
//! It serves only the other samebits crates, and may change in any release.

mod dem;
mod geodetic;
pub mod geotiff;
mod utm;

pub use dem::Dem;
pub use geodetic::{EQUATORIAL_RADIUS, Geodetic, POLAR_RADIUS};
pub use utm::Utm;
