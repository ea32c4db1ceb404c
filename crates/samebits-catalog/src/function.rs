//! One function of the library: what it takes and gives, and how to run it.

use crate::rows::ROWS;
use crate::{Array, Dtype, Error, Input, Kind, Output, Precision, Result, Tier};
use samebits::__private::{Approximations, Bodies, Code, Passing, Program};
use samebits::Device;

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
    /// The result, or its distance from the larger argument if that is larger.
    LogSum,
    /// The height of the oscillation that the result is part of; 4 ULP.
    Envelope,
    /// The same for a function of any order; 32 ULP up to order 100.
    OrderEnvelope,
    /// The result; 4 ULP.
    Integral,
    /// Each part of the result in the precise tier, and its modulus in the others.
    Complex,
    /// The modulus of a power, times that of its exponent if that is above 1.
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
    pub code: &'static Code,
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
    pub(crate) bodies: Bodies,
    /// For each precision and tier. [`Function::kernel`] knows which are valid.
    pub(crate) kernels: [[Kernel; Tier::ALL.len()]; 2],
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

    /// Whether it has this tier. Only `Correct` can be missing.
    pub fn has(&self, tier: Tier, precision: Precision) -> bool {
        self.bodies.has(tier.rank(), Kind::Real.dtype(precision).size())
    }

    /// Fails unless it has this tier.
    pub fn require(&self, tier: Tier, precision: Precision) -> Result<()> {
        match self.has(tier, precision) {
            true => Ok(()),
            false => Err(Error::NoTier {
                function: self.name,
                tier,
                precision,
                in_single: self.has(tier, Precision::Single),
            }),
        }
    }

    /// The tier whose code runs for `tier` on a GPU, if it has that. A CPU runs `Rough` for `Native`.
    pub fn body(&self, tier: Tier, precision: Precision) -> Option<Tier> {
        let serving = self.bodies.serving(tier.rank(), Kind::Real.dtype(precision).size());
        self.has(tier, precision).then_some(Tier::ALL[serving as usize])
    }

    /// Whether this tier has code of its own.
    pub fn has_body(&self, tier: Tier, precision: Precision) -> bool {
        self.body(tier, precision) == Some(tier)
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
        Ok((self.kernel(tier, precision)?.run)(device, inputs, outputs)?)
    }

    /// Its operations on a GPU, with each argument passed by value. The C header is printed from it.
    #[doc(hidden)]
    pub fn __program(&self, tier: Tier, precision: Precision) -> Result<Program> {
        let inputs = self.parameters.iter().map(|_| Passing::ByValue);
        let passing: Vec<_> =
            inputs.chain(self.results.iter().map(|_| Passing::Writable)).collect();
        Ok(self.__code(tier, precision)?.trace(&passing, Approximations::NativeTier)?)
    }

    /// Its kernel, for a launch without types.
    #[doc(hidden)]
    pub fn __code(&self, tier: Tier, precision: Precision) -> Result<&'static Code> {
        Ok(self.kernel(tier, precision)?.code)
    }

    fn kernel(&self, tier: Tier, precision: Precision) -> Result<Kernel> {
        self.require(tier, precision)?;
        Ok(self.kernels[precision as usize][tier as usize])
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
