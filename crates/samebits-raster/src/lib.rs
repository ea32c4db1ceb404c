//! Reads height models from files, and writes GeoTIFF maps.
//!
//! It serves only the other samebits crates, and may change in any release.

mod dem;
pub mod geotiff;

pub use dem::read_dem;
