//! One CPU thread on arrays in its cache, beside SLEEF, libmvec, CORE-MATH and NumPy.

use super::table::{cells, headings, ratio, summarise};
use super::vector_library::{Maker, Routine, VectorLibrary};
use super::workload::{Workload, is_real};
use super::{Math, hot_loop, numpy};
use crate::bench::median;
use anyhow::Result;
use samebits::Device;
use samebits_catalog::{Array, Function, Precision, Tier};
use std::time::Instant;

/// Four of our tiers, then the three libraries.
const CONTENDERS: [&str; 7] = ["correct", "precise", "fast", "rough", "SLEEF", "libmvec", "CORE-M"];
type Figures = [Option<f64>; CONTENDERS.len()];

/// Our contender, its peer, and what is asked of their ratio.
const TARGETS: [(usize, usize, &str); 5] = [
    (0, 6, "3x in f32, 2x in f64"),
    (0, 4, "1x in f32"),
    (1, 4, "1.25x, none under 0.9x"),
    (2, 5, "1.0x, none under 0.7x"),
    (3, 5, "1.5x"),
];

enum Contender<'a> {
    Ours(&'a Device, Tier),
    Peer(Routine<'a>),
}

struct Row {
    workload: Workload,
    nanoseconds: Figures,
    ulps: Figures,
}

pub fn run(options: &Math, device: &Device) -> Result<()> {
    println!("{device}");
    let libraries = [
        (Maker::Sleef, &options.sleef),
        (Maker::Libmvec, &options.libmvec),
        (Maker::CoreMath, &options.core_math),
    ];
    let libraries = libraries.map(|(maker, path)| {
        let library = VectorLibrary::open(maker, path, device);
        library.inspect_err(|cause| println!("skipped: {path}: {cause:#}")).ok()
    });
    let usual = hot_loop::NAMES.into_iter().chain(numpy::USUAL);
    let functions = options.functions(usual);

    for precision in [Precision::Single, Precision::Double] {
        let errors = "largest distance from precise f64, ULP";
        println!(
            "\n{precision:<11} {:<55} | {:<39} | {errors}",
            "ns an element", "times the peer's speed"
        );
        let (all, ours) =
            (headings(&CONTENDERS, 7), headings(&TARGETS.map(|(ours, ..)| CONTENDERS[ours]), 7));
        println!("{:<11}{all} |{ours} |{all}", "");
        println!("{:<67} |{} |", "", headings(&TARGETS.map(|(_, peer, _)| CONTENDERS[peer]), 7));
        let mut rows = Vec::new();
        for &function in &functions {
            let row = Row::measure(function, precision, device, &libraries, options.rounds)?;
            let ratios = TARGETS.map(|(ours, peer, _)| row.speedup(ours, peer));
            let (times, ulps) = (cells(row.nanoseconds, 7, 3), cells(row.ulps, 7, 2));
            println!("{:<11}{times} |{} |{ulps}", function.name, cells(ratios, 7, 2));
            rows.push(row);
        }
        for (ours, peer, target) in TARGETS {
            let what = format!("{} beside {}", CONTENDERS[ours], CONTENDERS[peer]);
            let ratios =
                rows.iter().map(|row| (row.workload.function.name, row.speedup(ours, peer)));
            summarise(&what, target, ratios);
        }
        numpy::compare(options, rows.iter().map(|row| (&row.workload, row.nanoseconds[1])));
    }
    println!();
    Ok(())
}

impl Contender<'_> {
    /// # Safety
    /// A peer must have been found for `workload`.
    unsafe fn evaluate(&self, workload: &mut Workload) -> Result<()> {
        match self {
            Self::Ours(device, tier) => workload.evaluate(device, *tier)?,
            // SAFETY: passed on to the caller.
            Self::Peer(routine) => unsafe { routine.evaluate(workload) },
        }
        Ok(())
    }
}

impl Row {
    fn measure(
        function: &'static Function,
        precision: Precision,
        device: &Device,
        libraries: &[Option<VectorLibrary>; 3],
        rounds: u16,
    ) -> Result<Self> {
        let mut workload = Workload::new(function, precision);
        let ours = [Tier::Correct, Tier::Precise, Tier::Fast, Tier::Rough]
            .map(|tier| function.has(tier, precision).then_some(Contender::Ours(device, tier)));
        let peers = libraries.each_ref().map(|l| l.as_ref()?.find(&workload).map(Contender::Peer));
        let contenders: Vec<_> = ours.into_iter().chain(peers).collect();
        let reference = is_real(function).then(|| reference(&workload, device)).transpose()?;

        let (mut seconds, mut ulps) = (CONTENDERS.map(|_| Vec::new()), Figures::default());
        // Short runs in turn, so that a busy machine slows every contender alike. The scalar one has its
        // rounds afterwards, since a processor is slow to take up wide vectors again after it.
        let last = CONTENDERS.len() - 1;
        let turns = (0..rounds).flat_map(|_| 0..last).chain((0..rounds).map(|_| last));
        for (at, contender) in turns.filter_map(|at| Some((at, contenders[at].as_ref()?))) {
            // SAFETY: the peers were found for this workload.
            let mut evaluate = || unsafe { contender.evaluate(&mut workload) };
            evaluate()?;
            let start = Instant::now();
            evaluate()?;
            seconds[at].push(start.elapsed().as_secs_f64());
            if let (None, Some(reference)) = (ulps[at], &reference) {
                ulps[at] = Some(largest_distance(&workload, reference));
            }
        }
        let each =
            |runs: Vec<_>| (!runs.is_empty()).then(|| 1e9 * median(runs) / workload.len as f64);
        Ok(Self { nanoseconds: seconds.map(each), ulps, workload })
    }

    fn speedup(&self, ours: usize, peer: usize) -> Option<f64> {
        ratio(self.nanoseconds[peer], self.nanoseconds[ours])
    }
}

/// Our precise results in `f64`, which are as good as exact for judging `f32`.
fn reference(workload: &Workload, device: &Device) -> Result<Vec<f64>> {
    let arguments: Vec<_> = workload.arguments.iter().map(|x| Array::F64(x.reals())).collect();
    let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
    let results = workload.function.evaluate(device, Tier::Precise, &inputs)?;
    Ok(bytemuck::pod_collect_to_vec(results[0].bytes()))
}

/// Between the latest results and `reference`, in units in the last place.
fn largest_distance(workload: &Workload, reference: &[f64]) -> f64 {
    let (epsilon, smallest) = match workload.precision {
        Precision::Single => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        Precision::Double => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    let distance = |(found, expected): (f64, &f64)| {
        let power_of_two = f64::from_bits(expected.to_bits() & f64::INFINITY.to_bits());
        (found - expected).abs() / (epsilon * power_of_two.max(smallest))
    };
    workload.results[0].reals().into_iter().zip(reference).map(distance).fold(0.0, f64::max)
}
