//! One function of the library: what it takes and gives, and how to run it.

use crate::rows::ROWS;
use crate::{Array, Dtype, Error, Input, Kind, Output, Precision, Result};
use samebits::__private::{Approximations, Passing, Program};
use samebits::Device;

/// A trade between accuracy and speed. [`samebits::Tier`] describes each.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Tier {
    /// [`samebits::Precise`].
    #[default]
    Precise,
    /// [`samebits::Fast`].
    Fast,
    /// [`samebits::Rough`].
    Rough,
    /// [`samebits::Native`].
    Native,
}

/// What a function's error is measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorMetric {
    /// Nothing: the result is exact or correctly rounded.
    Exact,
    /// The real result.
    Value,
    /// The result, or for a negative argument the larger of the result and 1.
    LogGamma,
    /// The height of the oscillation that the result is part of; 4 ULP.
    Envelope,
    /// The same for a function of any order; 32 ULP up to order 100.
    OrderEnvelope,
    /// The result; 4 ULP.
    Integral,
    /// Each part of the result in the precise tier, and its modulus in the others.
    Complex,
    /// The modulus of `z^n`, times `|n|`.
    Power,
}

/// One of a function's parameters.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its kind.
    pub kind: Kind,
    /// The range in which it, or each of its parts, typically lies.
    pub typical: [i32; 2],
}

/// One function in one precision and tier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    /// Takes arguments of its own number and types.
    pub run: fn(&Device, &[Input<'_>], &mut [Output<'_>]) -> samebits::Result<()>,
    pub trace: fn(&[Passing], Approximations) -> samebits::Result<Program>,
}

/// A function of the math library.
#[derive(Debug)]
pub struct Function {
    /// Its name in Rust and C. Those of complex arguments start with `c`, as in `cexp`.
    pub name: &'static str,
    /// What it computes, in Markdown.
    pub summary: &'static str,
    /// What it takes.
    pub parameters: &'static [Parameter],
    /// What it gives.
    pub results: &'static [Kind],
    /// What its error is measured against.
    pub metric: ErrorMetric,
    pub(crate) bodies: [Tier; 4],
    /// For each precision and tier.
    pub(crate) kernels: [[Kernel; 4]; 2],
}

impl Function {
    /// Every function.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        ROWS.iter().flatten()
    }

    /// The function of this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().find(|function| function.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<_> = Self::all().map(|function| function.name).collect();
            Error::UnknownFunction { name: name.into(), known: known.join(" ") }
        })
    }

    /// The tier whose code runs for `tier` on a GPU. A CPU runs `Rough` for `Native`.
    pub fn body(&self, tier: Tier, precision: Precision) -> Tier {
        match (self.bodies[tier as usize], precision) {
            (Tier::Native, Precision::Double) => self.bodies[Tier::Rough as usize],
            (body, _) => body,
        }
    }

    /// Computes one array for each result.
    pub fn evaluate(
        &self,
        device: &Device,
        tier: Tier,
        inputs: &[Input<'_>],
    ) -> Result<Vec<Array>> {
        let precision = precision_of(inputs);
        let empty = |kind: &Kind| Array::empty(kind.dtype(precision));
        let mut results: Vec<_> = self.results.iter().map(empty).collect();
        let mut outputs: Vec<_> = results.iter_mut().map(Array::output).collect();
        self.evaluate_into(device, tier, inputs, &mut outputs)?;
        Ok(results)
    }

    /// Writes each result to its output. All real and complex arrays must have one precision.
    pub fn evaluate_into(
        &self,
        device: &Device,
        tier: Tier,
        inputs: &[Input<'_>],
        outputs: &mut [Output<'_>],
    ) -> Result<()> {
        let precision = precision_of(inputs);
        let parameters = self.parameters.iter().map(|p| (p.name, p.kind.dtype(precision)));
        self.check("arguments", parameters, inputs.iter().map(Input::dtype))?;
        let results = self.results.iter().map(|kind| ("output", kind.dtype(precision)));
        self.check("outputs", results, outputs.iter().map(Output::dtype))?;
        Ok((self.kernels[precision as usize][tier as usize].run)(device, inputs, outputs)?)
    }

    /// Its operations on a GPU, with each argument passed by value. The C header is printed from it.
    #[doc(hidden)]
    pub fn __program(&self, tier: Tier, precision: Precision) -> Result<Program> {
        let inputs = self.parameters.iter().map(|_| Passing::ByValue);
        let passing: Vec<_> =
            inputs.chain(self.results.iter().map(|_| Passing::Writable)).collect();
        Ok((self.kernels[precision as usize][tier as usize].trace)(
            &passing,
            Approximations::NativeTier,
        )?)
    }

    fn check(
        &self,
        what: &'static str,
        expected: impl ExactSizeIterator<Item = (&'static str, Dtype)>,
        found: impl ExactSizeIterator<Item = Dtype>,
    ) -> Result<()> {
        let function = self.name;
        if expected.len() != found.len() {
            let (expected, found) = (expected.len(), found.len());
            return Err(Error::Count { function, what, expected, found });
        }
        match expected.zip(found).find(|((_, expected), found)| expected != found) {
            Some(((argument, expected), found)) => {
                Err(Error::Dtype { function, argument, expected, found })
            }
            None => Ok(()),
        }
    }
}

/// That of the first argument that has one.
fn precision_of(inputs: &[Input<'_>]) -> Precision {
    inputs.iter().find_map(|input| input.dtype().precision()).unwrap_or(Precision::Double)
}
