//! Generates the accuracy page from the sweeps' records.

use anyhow::{Context, Result, ensure};
use samebits_catalog::{Function, Precision, Tier};
use samebits_oracle::record::{self, Record};
use samebits_oracle::strided::Stride;
use samebits_oracle::{Measure, Subject, native};
use std::path::{Path, PathBuf};

const PAGE: &str = "docs/accuracy.md";

const BOUNDED_HEADING: &str = "
| Function | Tiers | Bound | Largest error | At | Inputs | Devices |
|---|---|---|---|---|---|---|
";

const NATIVE_HEADING: &str = "
## The native tier

These `f32` functions use the GPU's own approximate instructions. They have no bound, and their bits differ between
GPUs. A CPU runs the rough tier instead. The errors are the largest of any part over the typical range, so those in ULP
are huge where the result passes through zero. The special inputs tried are the zeros, a subnormal number, the
infinities and NaN, with 2 as any second argument. Those listed give a result that the rough tier would not be allowed.

| Function | Range | Absolute error | Error in ULP | At | Special inputs | Inputs | Device |
|---|---|---|---|---|---|---|---|
";

#[derive(clap::Args)]
pub struct Accuracy {
    /// Files from `sweep --record` to merge into the committed one first
    #[arg(conflicts_with = "check")]
    records: Vec<PathBuf>,
    /// Fail if the committed page differs, instead of rewriting it
    #[arg(long)]
    check: bool,
}

impl Accuracy {
    pub fn run(&self) -> Result<()> {
        ensure!(
            option_env!("SAMEBITS_ONLY").is_none(),
            "the page lists every function, so build without SAMEBITS_ONLY"
        );
        for path in &self.records {
            record::merge(Path::new(record::FILE), &record::read(path)?)?;
        }
        let page = page(&record::read(Path::new(record::FILE))?);
        if !self.check {
            return std::fs::write(PAGE, page).with_context(|| format!("writing {PAGE}"));
        }
        let committed = std::fs::read_to_string(PAGE).with_context(|| format!("reading {PAGE}"))?;
        ensure!(committed == page, "{PAGE} is out of date; run `cargo xtask accuracy`");
        Ok(())
    }
}

fn page(records: &[Record]) -> String {
    let subjects = || Function::all().flat_map(Subject::both);
    let find = |subject, tier| records.iter().find(|r| r.is_of(subject) && r.tier == tier);
    let mut page = String::from(include_str!("method.md"));
    for precision in [Precision::Single, Precision::Double] {
        page += &format!("\n## `{precision}`\n{BOUNDED_HEADING}");
        for subject in subjects().filter(|subject| subject.precision == precision) {
            page.extend(subject.tiers().iter().map(|&t| bounded_row(subject, t, find(subject, t))));
        }
    }
    page += NATIVE_HEADING;
    let native = subjects().filter(|&subject| native::applies(subject));
    page.extend(native.map(|subject| native_row(subject, find(subject, Tier::Native))));
    page
}

fn bounded_row(subject: Subject, tier: Tier, record: Option<&Record>) -> String {
    let body = |other| subject.function.body(other, subject.precision);
    let served = Tier::ALL.iter().filter(|&&other| body(other) == Some(tier));
    let served = served.map(Tier::to_string).collect::<Vec<_>>().join(", ");
    let measure = Measure::new(subject, tier);
    let found = record.map_or("not swept | | |".into(), |record| {
        let error = match measure.show(format_args!("{:.3}", record.error)) {
            error if record.error > measure.bound => format!("**{error}, beyond the bound**"),
            _ if record.error == 0.0 => "0".into(),
            _ if record.error < 1e-3 => measure.show(format_args!("{:.0e}", record.error)),
            error => error,
        };
        let input = if record.error == 0.0 { "" } else { &record.input };
        format!("{error} | {input} | {} | {}", count(record.inputs), record.devices)
    });
    format!(
        "| `{}` | {served} | {} | {found} |\n",
        subject.function.name,
        measure.show(measure.bound)
    )
}

fn native_row(subject: Subject, record: Option<&Record>) -> String {
    let ranges = subject.slots().map(|(_, [low, high])| format!("{low} to {high}"));
    let found = record.map_or("not swept | | | | |".into(), |record| {
        let Record { error, input, oddities, devices, .. } = record;
        let error = if *error < 1e4 { format!("{error:.1}") } else { format!("{error:.1e}") };
        let (absolute, inputs) = (record.absolute.unwrap_or(f64::NAN), count(record.inputs));
        format!("{absolute:.1e} | {error} | {input} | {oddities} | {inputs} | {devices}")
    });
    format!(
        "| `{}` | {} | {found} |\n",
        subject.function.name,
        ranges.collect::<Vec<_>>().join(", ")
    )
}

fn count(inputs: u64) -> String {
    match inputs.checked_ilog10() {
        _ if inputs == Stride::ALL.inputs() => "all 2^32".into(),
        Some(power @ 4..) if inputs == 10u64.pow(power) => format!("10^{power}"),
        _ => inputs.to_string(),
    }
}
