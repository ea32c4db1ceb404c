//! Lists every device, usable or not.

use super::request::{open_cpu, open_cuda, open_opencl};
use crate::Error;
use crate::cpu::Level;
use crate::device::{cuda, opencl};

/// One device that [`devices`] found, or looked for in vain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What [`Device::open`](crate::Device::open) calls it.
    pub name: String,
    /// Whether it opens.
    pub usable: bool,
    /// What it is if it is usable, and otherwise why it is not.
    pub detail: String,
    /// Whether it is usable for kernels that need `f64`.
    pub has_f64: bool,
}

/// Tries to open every CPU level and every CUDA and OpenCL device.
pub fn devices() -> Vec<DeviceInfo> {
    // Where a driver has no device, opening the first one gives the reason.
    let cuda = 0..cuda::count().unwrap_or(0).max(1);
    let opencl = 0..opencl::list().map_or(0, |listed| listed.len()).max(1);
    (Level::ALL.into_iter().map(|level| open_cpu(level, None)))
        .chain(cuda.map(open_cuda))
        .chain(opencl.map(open_opencl))
        .map(|opened| match opened {
            Ok(device) => DeviceInfo {
                name: device.name().into(),
                usable: true,
                detail: device.description(),
                has_f64: device.has_f64(),
            },
            Err(Error::Unavailable { name, reason }) => {
                DeviceInfo { name, usable: false, detail: reason, has_f64: false }
            }
            Err(other) => unreachable!("opening a device reports it as unavailable: {other}"),
        })
        .collect()
}
