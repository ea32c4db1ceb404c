//! Small-angle scattering models, with the parameters and conventions of sasmodels and the same bits
//! on every device.
//!
//! ```
//! use samebits::Device;
//! use samebits_sas::Model;
//!
//! let mut cylinder = Model::named("cylinder")?;
//! cylinder.set("radius", 25.0)?.set("radius_pd", 0.1)?.set("radius_pd_type", "schulz")?;
//! let curve = cylinder.intensity(&Device::auto()?, &[0.001, 0.01, 0.1])?;
//! assert!(curve[0] > curve[1] && curve[1] > curve[2]);
//! # Ok::<(), samebits_sas::Error>(())
//! ```
//!
//! A [`Form`] describes a new particle, and [`orientation`] serves kernels of your own.

mod convergence;
mod cutoff;
mod dispersion;
mod ensemble;
mod error;
mod form;
mod hull;
mod intensity;
mod model;
mod models;
mod moments;
pub mod orientation;
mod parameter;
mod quadrature;
mod sampling;
mod sum;

pub use error::{Error, Result};
pub use form::{Form, Symmetry};
pub use intensity::Q;
pub use model::{Model, Value};
#[doc(hidden)]
pub use moments::Moments;
pub use parameter::Parameter;
#[doc(hidden)]
pub use quadrature::polar_rules;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scattering.md")]
struct Page;
