//! Where the pixels are: on a level plane, on a surface or a map of the Earth, or on terrain.

mod coverage;
pub mod pixels;
pub mod placement;
