//! `samebits verify`.

use crate::devices::DeviceOptions;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use samebits_catalog::verify::{Algorithm, Hashes, verify, verify_algorithm};
use samebits_catalog::{Function, Meanings, meanings};
use samebits_files::{counted, rounded};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Verify {
    /// Check only these, as `eval --list` names them, or the array algorithms sum, cumsum, add_at,
    /// matmul, fft and random [default: all]
    #[arg(value_name = "FUNCTION")]
    functions: Vec<String>,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Verify {
    pub fn run(self) -> Result<String> {
        let all = self.functions.is_empty();
        let is = |algorithm: &Algorithm, name: &String| name.eq_ignore_ascii_case(algorithm.name);
        let chosen =
            |algorithm: &&Algorithm| all || self.functions.iter().any(|n| is(algorithm, n));
        let algorithms: Vec<_> = Algorithm::all().filter(chosen).collect();
        let named = self.functions.iter().filter(|name| !algorithms.iter().any(|a| is(a, name)));
        let named = named.map(|name| {
            // Only the complex meaning of a name such as `add` has reference bits.
            let Meanings { real, complex } = meanings(name)?;
            Ok(Function::named(real.name).unwrap_or(complex).name)
        });
        let named = named.collect::<Result<Vec<_>>>()?;
        let wanted = |function: &&Function| all || named.contains(&function.name);
        let functions: Vec<_> = Function::all().filter(wanted).collect();
        let (start, device) = (Instant::now(), self.device.request().open()?);

        // The bar shows on stderr, and only if that is a terminal.
        let style = ProgressStyle::with_template("verifying {wide_bar} {pos}/{len}")?;
        let bar = ProgressBar::new((functions.len() + algorithms.len()) as u64).with_style(style);
        let (bar, hashes) = (bar.with_finish(ProgressFinish::AndClear), Hashes::committed());
        let summary = verify(&device, &functions, &hashes, || bar.inc(1))?;
        let mut skipped = summary.skipped;
        for algorithm in &algorithms {
            skipped += verify_algorithm(&device, algorithm, &hashes)?;
            bar.inc(1);
        }

        let mut parts = Vec::new();
        if !functions.is_empty() {
            let (functions, checks) =
                (counted(functions.len(), "function"), counted(summary.passed, "check"));
            parts.push(format!("{functions}, {checks} of {} inputs", summary.inputs));
        }
        if !algorithms.is_empty() {
            parts.push(counted(algorithms.len(), "array algorithm"));
        }
        let (parts, seconds) = (parts.join(", and "), rounded(start.elapsed().as_secs_f64(), 2));
        let mut report = format!("{device} gives the reference bits: {parts}, in {seconds} s");
        if skipped > 0 {
            report += &format!("\nskipped {}: the device lacks f64", counted(skipped, "check"));
        }
        Ok(report)
    }
}
