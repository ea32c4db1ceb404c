//! `samebits devices`, and the options that choose one.

use crate::values;
use samebits::{Device, DeviceInfo, DeviceRequest};

#[derive(clap::Args)]
pub struct Devices {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(self) -> String {
        let devices = samebits::devices();
        if self.json {
            let entry = |device: &DeviceInfo| {
                serde_json::json!({
                    "name": device.name,
                    "usable": device.usable,
                    "f64": device.has_f64,
                    "detail": device.detail,
                })
            };
            return format!("{:#}", devices.iter().map(entry).collect::<serde_json::Value>());
        }
        let line = |device: &DeviceInfo| {
            let status = match (device.usable, device.has_f64) {
                (false, _) => "unusable",
                (true, false) => "no f64",
                (true, true) => "ready",
            };
            format!("{:<11} {status:<9} {}", device.name, device.detail)
        };
        devices.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// auto, cpu, cpu:scalar, cpu:sse2, cpu:avx2, cpu:avx512, cpu:neon, cuda[:N] or opencl[:N]
    /// [default: $SAMEBITS_DEVICE, or else auto]
    #[arg(long, value_name = "D")]
    device: Option<String>,
    /// Threads of a CPU device [default: one for each core]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = values::count)]
    threads: Option<usize>,
}

impl DeviceOptions {
    /// Opens the device for a job that needs `f64` and about this many operations.
    pub fn open(&self, operations: f64) -> samebits::Result<Device> {
        self.request().needs_f64().operations(operations).open()
    }

    pub fn request(&self) -> DeviceRequest {
        let mut request = Device::request();
        if let Some(name) = &self.device {
            request = request.name(name);
        }
        if let Some(threads) = self.threads {
            request = request.threads(threads);
        }
        request
    }
}
