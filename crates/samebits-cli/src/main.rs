//! The `samebits` command.

mod devices;
mod sar;
mod text;
mod values;

use clap::Parser;
use std::io::{self, Write};
use std::process::ExitCode;

/// Numeric kernels with the same bits on CPU SIMD, CUDA and OpenCL, and a radar imager built on them
#[derive(Parser)]
#[command(name = "samebits", version)]
enum Command {
    /// List the devices, and say why any is unusable
    Devices(devices::Devices),
    /// Synthetic aperture radar
    #[command(subcommand)]
    Sar(Box<sar::Command>),
}

fn main() -> ExitCode {
    let report = match Command::parse() {
        Command::Devices(devices) => Ok(devices.run()),
        Command::Sar(command) => command.run(),
    };
    let Err(error) = report.and_then(print) else { return ExitCode::SUCCESS };
    note(format_args!("error: {error:#}"));
    ExitCode::from(if is_usage(&error) { 2 } else { 1 })
}

fn print(report: String) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{report}") {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes a line to stderr, if there is one to write to.
fn note(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Whether the options are at fault, rather than a file or a device.
fn is_usage(error: &anyhow::Error) -> bool {
    use samebits::Error::{ThreadCount, UnknownDevice};
    matches!(error.downcast_ref(), Some(UnknownDevice { .. } | ThreadCount { .. }))
        || matches!(
            error.downcast_ref(),
            Some(
                samebits_sar::Error::Grid(_)
                    | samebits_sar::Error::Data(_)
                    | samebits_sar::Error::Format { .. }
            )
        )
}
