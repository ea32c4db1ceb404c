//! The `samebits` command, as a function, so that the Python package can include it.
//!
//! This library serves only the other samebits crates, and may change in any release.

mod completions;
mod devices;
mod eval;
mod header;
mod report;
mod sar;
#[cfg(unix)]
mod signals;
mod text;
mod values;
mod verify;

#[doc(hidden)]
pub use sar::forecast::Forecast;

use clap::Parser;
use report::{Usage, note};
use samebits_sar::job::OptionError;
use std::ffi::OsString;
use std::io::{self, Write};

/// Numeric kernels with the same bits on CPU SIMD, CUDA and OpenCL, and a radar imager built on them
#[derive(Parser)]
#[command(name = "samebits", version)]
enum Command {
    /// List the devices, and say why any is unusable
    Devices(devices::Devices),
    /// Check that a device gives the reference bits for every math function
    Verify(verify::Verify),
    /// Evaluate a math function on numbers, or on .npy arrays
    Eval(eval::Eval),
    /// Write the math library as one header for C, C++, OpenCL and CUDA
    Header(header::Header),
    /// Synthetic aperture radar
    #[command(subcommand)]
    Sar(Box<sar::Command>),
    /// Print a script that lets a shell complete the commands and their options
    Completions(completions::Completions),
}

/// Runs the command, whose name is the first word, and returns its exit status. It takes over the
/// process's signals, and may end the process.
#[doc(hidden)]
pub fn run(mut words: Vec<OsString>) -> u8 {
    #[cfg(unix)]
    signals::watch();
    if words.get(1).is_some_and(|command| command == "eval") {
        eval::shield_negative_numbers(&mut words);
    }
    let report = match Command::parse_from(words) {
        Command::Devices(devices) => Ok(devices.run()),
        Command::Verify(verify) => verify.run(),
        Command::Eval(eval) => eval.run(),
        Command::Header(header) => header.run(),
        Command::Sar(command) => command.run(),
        Command::Completions(completions) => completions.run(),
    };
    let Err(error) = report.and_then(print) else { return 0 };
    // The radar's errors name options, which only the command can spell.
    let (message, error) = match error.downcast() {
        Ok(OptionError { cause, message, .. }) => (text::spelled(&message), cause.into()),
        Err(error) => (format!("{error:#}"), error),
    };
    note(format_args!("error: {message}"));
    if is_usage(&error) { 2 } else { 1 }
}

fn print(report: String) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{report}") {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write to stdout: {error}")
        }
        _ => Ok(()),
    }
}

/// Whether the options are at fault, rather than a file or a device.
fn is_usage(error: &anyhow::Error) -> bool {
    use samebits::Error::{ThreadCount, UnknownDevice};
    use samebits_sar::Error::{Data, Device, Format, Grid};
    let misnamed =
        |error: &samebits::Error| matches!(error, UnknownDevice { .. } | ThreadCount { .. });
    match error.downcast_ref() {
        Some(Grid(_) | Data(_) | Format { .. }) => true,
        Some(Device(error)) => misnamed(error),
        _ => {
            error.is::<Usage>()
                || error.downcast_ref().is_some_and(misnamed)
                || matches!(
                    error.downcast_ref(),
                    Some(
                        samebits_catalog::Error::UnknownFunction { .. }
                            | samebits_catalog::Error::NoTier { .. }
                    )
                )
        }
    }
}
