//! A GPU's rate when bound by arithmetic, beside CUDA's functions, and by memory, beside a copy.

use super::Math;
use super::hot_loop::{self, Looped, SCATTER, SHRINK, STEPS, scattered};
use super::table::{cells, headings, ratio, summarise};
use super::workload::is_real;
use crate::bench::time;
use anyhow::Result;
use samebits::{Buffer, Device, Sink, Source};
use samebits_catalog::{Function, Input, Output, Precision, Tier};
use serde_json::{Value, json};

const TIER_NAMES: [&str; 5] = ["correct", "precise", "fast", "rough", "native"];
const REPEATS: usize = 7;
/// Passes over large arrays in each timed run, to hide the wait for the last one.
const PASSES: usize = 4;

/// `f32` or `f64`, and its place in the catalog's types.
trait Number: Looped + From<i16> + Into<f64> {
    const PRECISION: Precision;
    fn input(buffer: &Buffer<Self>) -> Input<'_>;
    fn output(buffer: &mut Buffer<Self>) -> Output<'_>;
}

macro_rules! numbers {
    ($($t:ty: $precision:ident $Variant:ident),*) => {$(
        impl Number for $t {
            const PRECISION: Precision = Precision::$precision;
            fn input(buffer: &Buffer<Self>) -> Input<'_> {
                Input::$Variant(Source::Buffer(buffer))
            }
            fn output(buffer: &mut Buffer<Self>) -> Output<'_> {
                Output::$Variant(Sink::Buffer(buffer))
            }
        }
    )*};
}
numbers!(f32: Single F32, f64: Double F64);

struct Trial<'a> {
    device: &'a Device,
    functions: Vec<&'static Function>,
    /// Of each large array.
    bytes: usize,
    /// Of each compute-bound launch.
    threads: usize,
    /// What `cuda_peer.py` found.
    peer: Value,
}

pub fn run(options: &Math, device: &Device) -> Result<()> {
    println!("{device}");
    let (functions, others): (Vec<_>, Vec<_>) =
        options.functions(hot_loop::NAMES.into_iter()).into_iter().partition(|f| is_real(f));
    others.iter().for_each(|f| println!("skipped: {}: a GPU times only real functions", f.name));
    let bytes = usize::from(options.mebibytes) << 20;
    let mut trial = Trial { device, functions, bytes, threads: bytes >> 8, peer: Value::Null };
    match device.name().strip_prefix("cuda:") {
        Some(number) => {
            trial.peer = options.ask("CUDA", include_str!("cuda_peer.py"), trial.job(number));
        }
        None => println!("skipped: CUDA: it is compared only on a cuda device"),
    }
    trial.compute_bound::<f32>()?;
    trial.memory_bound::<f32>()?;
    if device.has_f64() {
        trial.compute_bound::<f64>()?;
        trial.memory_bound::<f64>()?;
    }
    println!();
    Ok(())
}

/// That of a parameter, or of the last one if there are fewer.
fn range<T: Number>(function: &Function, parameter: usize) -> [T; 2] {
    let parameter = function.parameters[parameter.min(function.parameters.len() - 1)];
    parameter.typical.map(|end| T::from(end as i16))
}

/// A figure for each tier. Tiers that share a body share one measurement.
fn each_tier<T: Number>(
    function: &Function,
    mut measure: impl FnMut(Tier) -> Result<Option<f64>>,
) -> Result<[Option<f64>; 5]> {
    let mut figures = [None; 5];
    let bodies = Tier::ALL.map(|tier| function.body(tier, T::PRECISION));
    for (at, body) in bodies.iter().enumerate() {
        figures[at] = match bodies[..at].iter().position(|earlier| earlier == body) {
            Some(earlier) => figures[earlier],
            None if body.is_none() => None,
            None => measure(Tier::ALL[at])?,
        };
    }
    Ok(figures)
}

impl Trial<'_> {
    fn looped(&self) -> impl Iterator<Item = &'static Function> {
        self.functions.iter().copied().filter(|function| hot_loop::NAMES.contains(&function.name))
    }

    fn job(&self, number: &str) -> Value {
        let ranges = |f: &Function| Value::from_iter(f.parameters.iter().map(|p| p.typical));
        json!({
            "device": number,
            "functions": Value::from_iter(self.looped().map(|f| (f.name, ranges(f)))),
            "threads": self.threads,
            "steps": STEPS,
            "shrink": SHRINK,
            "scatter": SCATTER,
            "bytes": self.bytes,
            "passes": PASSES,
            "repeats": REPEATS,
        })
    }

    fn seconds(&self, mut launch: impl FnMut() -> Result<()>) -> Result<f64> {
        time(REPEATS, || launch().and_then(|()| Ok(self.device.synchronize()?)))
    }

    fn compute_bound<T: Number>(&self) -> Result<()> {
        let (precision, tiers) = (T::PRECISION, headings(&TIER_NAMES, 7));
        println!(
            "\n{precision:<11} {:<66} | times the speed of",
            "compute-bound, billions a second"
        );
        let peers = headings(&["CUDA", "__CUDA", "in f64"], 8);
        println!("{:<11}{tiers}{peers} | CUDA, fast  __CUDA, native  in f64, correct", "");
        let rate = |seconds: f64| self.threads as f64 * f64::from(STEPS) / seconds / 1e9;
        let (mut sums, mut ratios) = (self.device.buffer::<T>(), Vec::new());
        for function in self.looped() {
            let (name, ranges) = (function.name, [0, 1].map(|k| range(function, k)));
            let peer = &self.peer["loops"][precision.to_string()][name];
            let ours = each_tier::<T>(function, |tier| {
                let Some(launch) = hot_loop::find(name, tier) else { return Ok(None) };
                let seconds =
                    self.seconds(|| Ok(launch(self.device, self.threads, ranges, &mut sums)?))?;
                if let (Tier::Precise, Some(theirs)) = (tier, peer["library"]["first_sum"].as_f64())
                {
                    let ours: f64 = sums.to_vec()?[0].into();
                    if ours.is_nan() || (ours - theirs).abs() > 1e-3 * (1.0 + theirs.abs()) {
                        println!("warning: the loops of {name} differ: {ours} against {theirs}");
                    }
                }
                Ok(Some(rate(seconds)))
            })?;
            let theirs = ["library", "intrinsic", "wide"]
                .map(|kind| peer[kind]["seconds"].as_f64().map(rate));
            let [fast, native, correct] =
                [(2, 0), (4, 1), (0, 2)].map(|(a, b)| ratio(ours[a], theirs[b]));
            let (ours, theirs) = (cells(ours, 7, 1), cells(theirs, 8, 1));
            println!(
                "{name:<11}{ours}{theirs} |{}{}{}",
                cells([fast], 10, 2),
                cells([native], 15, 2),
                cells([correct], 16, 2)
            );
            ratios.push((name, fast, correct));
        }
        summarise("fast beside CUDA", "0.85x", ratios.iter().map(|row| (row.0, row.1)));
        summarise("correct beside CUDA's f64", "1x", ratios.iter().map(|row| (row.0, row.2)));
        Ok(())
    }

    fn memory_bound<T: Number>(&self) -> Result<()> {
        let rate =
            |arrays: usize, seconds: f64| (PASSES * arrays * self.bytes) as f64 / seconds / 1e9;
        let copy = self.peer["copy_seconds"].as_f64().map(|seconds| rate(2, seconds));
        let tiers = headings(&TIER_NAMES, 7);
        println!("\n{:<11} {:<47} | times the copy's speed", T::PRECISION, "large arrays, GB/s");
        println!("{:<11}{tiers}{} |{tiers}", "", headings(&["copy"], 7));
        let (len, mut result, mut ratios) =
            (self.bytes / size_of::<T>(), self.device.buffer(), vec![]);
        let mut buffers: Vec<Buffer<T>> = Vec::new();
        for &function in &self.functions {
            buffers.resize_with(function.parameters.len(), || self.device.buffer());
            for (k, buffer) in buffers.iter_mut().enumerate() {
                scattered::<T>::launch(self.device, len, SCATTER[k % 2], range::<T>(function, k))
                    .write(buffer)?;
            }
            let inputs: Vec<_> = buffers.iter().map(T::input).collect();
            let ours = each_tier::<T>(function, |tier| {
                let mut pass = |_| {
                    function.evaluate_into(
                        self.device,
                        tier,
                        &inputs,
                        &mut [T::output(&mut result)],
                    )
                };
                let seconds = self.seconds(|| Ok((0..PASSES).try_for_each(&mut pass)?))?;
                Ok(Some(rate(inputs.len() + 1, seconds)))
            })?;
            let shares = ours.map(|rate| ratio(rate, copy));
            let rates = cells(ours.into_iter().chain([copy]), 7, 1);
            println!("{:<11}{rates} |{}", function.name, cells(shares, 7, 2));
            ratios.extend(shares.map(|share| (function.name, share)));
        }
        summarise("any tier beside a copy", "0.9x", ratios.into_iter());
        Ok(())
    }
}
