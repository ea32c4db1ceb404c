//! Finds and opens devices. An OpenCL device must first pass a test, which launches kernels.

mod request;
mod self_test;
mod survey;

pub use request::{DeviceRequest, repays_a_gpu};
pub use survey::{DeviceInfo, devices};
