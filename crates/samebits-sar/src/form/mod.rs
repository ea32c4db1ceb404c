//! Backprojection: pulses to range profiles, and profiles to tiles of pixels.
//!
//! The [`plan`] fixes every rounding from the geometry alone. How the work is then cut into pieces
//! of the image and batches of pulses depends on the device, and changes no bit.

mod anchors;
mod backproject;
mod band;
mod earth;
mod factorized;
mod fft;
mod former;
mod from_profiles;
mod intake;
mod pace;
mod pipeline;
mod plan;
mod profiles;
mod reach;
mod split;
mod strip;
mod tiles;
mod weights;

pub use former::{Former, Signal, Stages};
pub use from_profiles::{Backprojection, PhaseReference, ProfileOptions, Profiles};
