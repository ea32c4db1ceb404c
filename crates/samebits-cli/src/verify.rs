//! `samebits verify`.

use crate::devices::DeviceOptions;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use samebits_catalog::verify::{Hashes, verify};
use samebits_catalog::{Function, Meanings, meanings};
use samebits_files::{counted, rounded};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Verify {
    /// Check only these, as `eval --list` names them [default: all]
    #[arg(value_name = "FUNCTION")]
    functions: Vec<String>,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Verify {
    pub fn run(self) -> Result<String> {
        let named = self.functions.iter().map(|name| {
            // Only the complex meaning of a name such as `add` has reference bits.
            let Meanings { real, complex } = meanings(name)?;
            Ok(Function::named(real.name).unwrap_or(complex).name)
        });
        let named = named.collect::<Result<Vec<_>>>()?;
        let wanted = |function: &&Function| named.is_empty() || named.contains(&function.name);
        let functions: Vec<_> = Function::all().filter(wanted).collect();
        let (start, device) = (Instant::now(), self.device.request().open()?);

        // The bar shows on stderr, and only if that is a terminal.
        let style = ProgressStyle::with_template("verifying {wide_bar} {pos}/{len} functions")?;
        let bar = ProgressBar::new(functions.len() as u64).with_style(style);
        let bar = bar.with_finish(ProgressFinish::AndClear);
        let summary = verify(&device, &functions, &Hashes::committed(), || bar.inc(1))?;

        let mut report = format!(
            "{device} gives the reference bits: {}, {} of {} inputs, in {} s",
            counted(functions.len(), "function"),
            counted(summary.passed, "check"),
            summary.inputs,
            rounded(start.elapsed().as_secs_f64(), 2),
        );
        if summary.skipped > 0 {
            report +=
                &format!("\nskipped {}: the device lacks f64", counted(summary.skipped, "check"));
        }
        Ok(report)
    }
}
