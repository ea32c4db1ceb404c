//! Judges the math functions, and compares devices on them.

use anyhow::{Result, ensure};
use samebits::Device;
use samebits_catalog::{Function, Precision, Tier};
use samebits_oracle::record::{self, Record};
use samebits_oracle::sample::{self, Finding};
use samebits_oracle::strided::{self, Stride};
use samebits_oracle::{Judge, Measure, Subject, native};
use std::path::PathBuf;
use std::time::Instant;

const QUICK_SAMPLES: usize = 40_000;
const FULL_SAMPLES: usize = 10_000_000;
const CORRECT_SAMPLES: usize = 100_000_000;
const NATIVE_SAMPLES: usize = 1_000_000;

/// A quick sweep takes one `f32` in 2^10.
const QUICK_SKIPPED_BITS: u32 = 10;

/// Tiers that are swept together.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Tiers {
    Correct,
    Others,
}

impl Tiers {
    fn of(tier: Tier) -> Self {
        if tier == Tier::Correct { Self::Correct } else { Self::Others }
    }
}

#[derive(clap::Args)]
pub struct Sweep {
    /// The default is all of them
    functions: Vec<String>,
    /// The first is judged, and the others must give its bits
    #[arg(long, value_delimiter = ',', default_value = "cpu")]
    devices: Vec<String>,
    /// Only f32, or only f64
    #[arg(long)]
    precision: Option<Precision>,
    /// Only the correct tier, or only the others
    #[arg(long, value_enum)]
    only: Option<Tiers>,
    /// How many inputs are drawn [default: 40000; with --exhaustive 10^7, or 10^8 for the correct tier]
    #[arg(long)]
    samples: Option<usize>,
    /// Take all 2^32 inputs of each one-argument f32 function, and a large sample of every other
    #[arg(long)]
    exhaustive: bool,
    /// Another seed draws other samples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Merge each function's results into this file as soon as it is done
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = record::FILE)]
    record: Option<PathBuf>,
    /// Pass over what that file already has
    #[arg(long, requires = "record")]
    resume: bool,
}

impl Sweep {
    pub fn run(&self) -> Result<()> {
        let devices = self.devices.iter().map(|name| Device::open(name));
        let devices = devices.collect::<Result<Vec<_>, _>>()?;
        let judges = self.judges()?;
        let mut complaints = Vec::new();
        for judge in &judges {
            let start = Instant::now();
            let (findings, inputs) = self.sweep(judge, &devices)?;
            let mut records: Vec<_> = findings
                .iter()
                .map(|found| report(judge.subject, found, inputs, &devices))
                .collect();
            let gpu = devices.iter().find(|device| !device.is_cpu());
            if let Some(gpu) =
                gpu.filter(|_| native::applies(judge.subject) && !is_of_correct(judge))
            {
                records.push(report_native(judge, gpu, self.samples(judge).min(NATIVE_SAMPLES))?);
            }
            for complaint in findings.iter().flat_map(|finding| finding.complaints(judge)) {
                println!("FAILED: {complaint}");
                complaints.push(complaint);
            }
            println!(
                "{:16}{inputs} inputs in {:.1} s",
                judge.subject,
                start.elapsed().as_secs_f64()
            );
            if let Some(path) = &self.record {
                record::merge(path, &records)?;
            }
        }
        ensure!(complaints.is_empty(), "the sweep failed:\n{}", complaints.join("\n"));
        Ok(())
    }

    fn judges(&self) -> Result<Vec<Judge>> {
        let functions: Vec<_> = match &self.functions[..] {
            [] => Function::all().collect(),
            names => names.iter().map(|name| Function::named(name)).collect::<Result<_, _>>()?,
        };
        let done = match &self.record {
            Some(path) if self.resume && path.exists() => record::read(path)?,
            _ => Vec::new(),
        };
        let subjects = functions.into_iter().flat_map(Subject::both);
        let mut judges = Vec::new();
        for subject in subjects.filter(|s| self.precision.is_none_or(|only| only == s.precision)) {
            for group in [Tiers::Correct, Tiers::Others] {
                let mut judge = Judge::new(subject)?;
                judge.tiers.retain(|&tier| Tiers::of(tier) == group);
                let is_done =
                    done.iter().any(|old| old.is_of(subject) && Tiers::of(old.tier) == group);
                if self.only.is_none_or(|only| only == group) && !judge.tiers.is_empty() && !is_done
                {
                    judges.push(judge);
                }
            }
        }
        Ok(judges)
    }

    fn samples(&self, judge: &Judge) -> usize {
        self.samples.unwrap_or(match self.exhaustive {
            true if is_of_correct(judge) => CORRECT_SAMPLES,
            true => FULL_SAMPLES,
            false => QUICK_SAMPLES,
        })
    }

    /// The findings, and the number of inputs behind them.
    fn sweep(&self, judge: &Judge, devices: &[Device]) -> Result<(Vec<Finding>, u64)> {
        let samples = self.samples(judge);
        if !strided::applies(judge.subject) {
            return Ok((sample::sweep(judge, devices, samples, self.seed)?, samples as u64));
        }
        // Even beside all inputs, a sample checks the special values and the quicker reference.
        let (stride, samples) = match self.exhaustive {
            true => (Stride::ALL, QUICK_SAMPLES),
            false => (Stride::thinned(QUICK_SKIPPED_BITS), samples),
        };
        let mut findings = strided::sweep(judge, devices, stride)?;
        let sampled = sample::sweep(judge, devices, samples, self.seed)?;
        findings.iter_mut().zip(sampled).for_each(|(finding, more)| finding.add(more));
        Ok((findings, (stride.inputs() + samples as u64).min(Stride::ALL.inputs())))
    }
}

fn is_of_correct(judge: &Judge) -> bool {
    judge.tiers == [Tier::Correct]
}

/// Prints a finding, and gives its record.
fn report(subject: Subject, finding: &Finding, inputs: u64, devices: &[Device]) -> Record {
    let (tier, error, input) =
        (finding.tier, finding.worst.error, subject.show(&finding.worst.case));
    let measure = Measure::new(subject, tier);
    let (shown, bound) = (measure.show(format_args!("{error:.3}")), measure.show(measure.bound));
    println!("{subject:16}{tier:8}{shown:>14} of {bound:10} at {input}");
    let agreeing = if finding.difference.is_none() { devices } else { &devices[..1] };
    Record {
        function: subject.function.name.into(),
        precision: subject.precision,
        tier,
        error,
        input,
        inputs,
        devices: agreeing.iter().map(Device::name).collect::<Vec<_>>().join(", "),
        absolute: None,
        oddities: String::new(),
    }
}

fn report_native(judge: &Judge, gpu: &Device, samples: usize) -> Result<Record> {
    let (subject, tier) = (judge.subject, Tier::Native);
    let native::Survey { ulps, absolute, oddities } = native::survey(judge, gpu, samples)?;
    let (error, input, oddities) = (ulps.error, subject.show(&ulps.case), oddities.join("; "));
    println!(
        "{subject:16}{tier:8}{error:10.3} ULP at {input}; {absolute:.2e} absolute; {oddities}"
    );
    Ok(Record {
        function: subject.function.name.into(),
        precision: subject.precision,
        tier,
        error,
        input,
        inputs: samples as u64,
        devices: gpu.to_string(),
        absolute: Some(absolute),
        oddities,
    })
}
