//! A function in one precision, and the way to run it on the judge's inputs.

use crate::Format;
use crate::format::narrow;
use anyhow::{Context, Result, ensure};
use num_complex::Complex;
use samebits::Device;
use samebits_catalog::{Array, Dtype, Function, Kind, Precision, Tier};

/// A function's arguments end to end, with a complex one as two numbers. Zeros fill the rest.
pub type Case = [f64; 4];

/// A function's results, laid out likewise.
pub type Found = [f64; 2];

/// A function in one precision.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// The function.
    pub function: &'static Function,
    /// The precision.
    pub precision: Precision,
}

impl Subject {
    /// A function in `f32` and in `f64`.
    pub fn both(function: &'static Function) -> [Self; 2] {
        [Precision::Single, Precision::Double].map(|precision| Self { function, precision })
    }

    /// The limits of its numbers.
    pub fn format(self) -> Format {
        Format::of(self.precision)
    }

    /// The tiers that have a bound and code of their own. Judging these judges all.
    pub fn tiers(self) -> Vec<Tier> {
        let bounded = Tier::ALL.into_iter().filter(|&tier| tier < Tier::Native);
        bounded.filter(|&tier| self.function.has_body(tier, self.precision)).collect()
    }

    /// Whether it takes one real number.
    pub fn is_unary(self) -> bool {
        matches!(self.function.parameters, [only] if only.kind == Kind::Real)
    }

    /// The kind and the typical range of each number in a [`Case`].
    pub fn slots(self) -> impl Iterator<Item = (Kind, [i32; 2])> {
        let parameters = self.function.parameters.iter();
        parameters.flat_map(|p| std::iter::repeat_n((p.kind, p.typical), width(p.kind)))
    }

    /// How many numbers of a [`Found`] it fills.
    pub fn parts(self) -> usize {
        self.function.results.iter().copied().map(width).sum()
    }

    /// The case nearest to `numbers` that the function can take.
    pub fn case(self, numbers: &[f64]) -> Case {
        let mut case = Case::default();
        for ((slot, (kind, _)), &x) in case.iter_mut().zip(self.slots()).zip(numbers) {
            *slot =
                if kind == Kind::Integer { f64::from(x as i32) } else { self.format().round(x) };
        }
        case
    }

    /// The arguments as text that [`parse`](Self::parse) reads back.
    pub fn show(self, case: &Case) -> String {
        let number = |((kind, _), &x): ((Kind, _), &f64)| match kind {
            Kind::Integer => x.to_string(),
            _ => self.format().show(x),
        };
        self.slots().zip(case).map(number).collect::<Vec<_>>().join(", ")
    }

    /// The results as text.
    pub fn show_found(self, found: &Found) -> String {
        found.map(|x| self.format().show(x))[..self.parts()].join(", ")
    }

    /// Reads numbers that are separated by commas.
    pub fn parse(self, text: &str) -> Result<Case> {
        let words: Vec<_> = text.split(',').map(str::trim).collect();
        ensure!(words.len() == self.slots().count(), "`{text}` is not an input of {self}");
        let number = |(word, (kind, _)): (&str, (Kind, _))| match kind.dtype(self.precision) {
            Dtype::F32 | Dtype::C32 => word.parse::<f32>().map(f64::from),
            _ => word.parse(),
        };
        let numbers: Result<Vec<_>, _> = words.into_iter().zip(self.slots()).map(number).collect();
        Ok(self.case(&numbers.with_context(|| format!("`{text}` is not an input of {self}"))?))
    }

    /// The results for each case.
    pub fn evaluate(self, device: &Device, tier: Tier, cases: &[Case]) -> Result<Vec<Found>> {
        let results = self.run(device, tier, &self.arguments(cases))?;
        Ok((0..cases.len()).map(|index| found_at(&results, index)).collect())
    }

    pub(crate) fn run(
        self,
        device: &Device,
        tier: Tier,
        arguments: &[Array],
    ) -> Result<Vec<Array>> {
        let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
        Ok(self.function.evaluate(device, tier, &inputs)?)
    }

    /// One array for each parameter.
    pub(crate) fn arguments(self, cases: &[Case]) -> Vec<Array> {
        let (mut arrays, mut at) = (Vec::new(), 0);
        for parameter in self.function.parameters {
            let cases = cases.iter();
            arrays.push(match parameter.kind.dtype(self.precision) {
                Dtype::F32 => Array::F32(cases.map(|c| narrow(c[at])).collect()),
                Dtype::F64 => Array::F64(cases.map(|c| c[at]).collect()),
                Dtype::I32 => Array::I32(cases.map(|c| c[at] as i32).collect()),
                Dtype::C64 => Array::C64(cases.map(|c| Complex::new(c[at], c[at + 1])).collect()),
                Dtype::C32 => Array::C32(
                    cases.map(|c| Complex::new(narrow(c[at]), narrow(c[at + 1]))).collect(),
                ),
            });
            at += width(parameter.kind);
        }
        arrays
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{} {}", self.precision, self.function.name))
    }
}

fn width(kind: Kind) -> usize {
    if kind == Kind::Complex { 2 } else { 1 }
}

/// One element of each result.
pub(crate) fn found_at(results: &[Array], index: usize) -> Found {
    let mut found = Found::default();
    for (part, array) in results.iter().enumerate() {
        match array {
            Array::F32(values) => found[part] = values[index].into(),
            Array::F64(values) => found[part] = values[index],
            Array::I32(values) => found[part] = values[index].into(),
            Array::C32(values) => found = [values[index].re.into(), values[index].im.into()],
            Array::C64(values) => found = [values[index].re, values[index].im],
        }
    }
    found
}

/// The first element at which two runs differ in any bit.
pub(crate) fn first_difference(ours: &[Array], theirs: &[Array]) -> Option<usize> {
    let differing = ours.iter().zip(theirs).filter(|(a, b)| a.bytes() != b.bytes());
    let index = |(a, b): (&Array, &Array)| {
        let byte = a.bytes().iter().zip(b.bytes()).position(|(a, b)| a != b)?;
        Some(byte / (a.bytes().len() / a.len()))
    };
    differing.filter_map(index).min()
}
