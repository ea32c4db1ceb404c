//! The math functions. All follow from the catalog's table, under the names of `samebits eval`.

use super::operand::{Class, Operand};
use super::plan::{Callee, Feed, Plan, Planned};
use super::{Callable, Few, Options, invoke, ndarray, parse_tier};
use crate::call;
use crate::error::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use samebits::__private::Number;
use samebits_catalog::{Function as Row, Kind, Meanings, Parameter, Precision, Tier, meanings};

const OPTIONS: &str = "out=None, tier='precise', device=None, threads=None";
const USAGE: &str = "\
Arguments are numbers, lists or arrays, and broadcast as in NumPy. Arrays of
CuPy, PyTorch and JAX give results of their own kind, on their own device.

out      An array of the result's dtype to write to, or a tuple for two.
tier     'correct', 'precise', 'fast', 'rough' or 'native'. All but 'native'
         give the same bits on every device. Not every function has 'correct'.
device   'auto', 'cpu', 'cuda', 'opencl' or a name from `devices()`. The
         default is SAMEBITS_DEVICE, or else 'auto'.
threads  The threads of a CPU device. The default is one for each core.";

/// A math function, which is called like a NumPy ufunc.
#[pyclass(frozen, dict, weakref, module = "samebits._native")]
struct Function {
    name: &'static str,
    meanings: Meanings,
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*args, out=None, tier=None, device=None, threads=None))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        out: Option<&Bound<'py, PyAny>>,
        tier: Option<&str>,
        device: Option<&str>,
        threads: Option<i64>,
    ) -> Result<Bound<'py, PyAny>> {
        invoke(this, args, out, Options { tier, device, threads })
    }

    /// The number of arguments.
    #[getter]
    fn nin(&self) -> usize {
        self.meanings.real.parameters.len()
    }

    /// The number of results.
    #[getter]
    fn nout(&self) -> usize {
        self.meanings.real.results.len()
    }

    /// Each argument is a "value", and so broadcasts.
    #[getter]
    fn _roles(&self) -> Vec<&'static str> {
        vec!["value"; self.nin()]
    }

    /// How these arguments would be converted. A `CudaArray` stands for each one on a GPU.
    #[pyo3(signature = (args, tier))]
    fn _plan(
        this: &Bound<'_, Self>,
        args: &Bound<'_, PyTuple>,
        tier: Option<&str>,
    ) -> Result<Plan> {
        call::guarded(|| {
            this.get().check_count(args)?;
            Ok(Self::plan(this, args, parse_tier(tier)?)?.plan)
        })
    }

    #[getter]
    fn __signature__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let model = format!("lambda {}, /, *, {OPTIONS}: None", self.parameters());
        let model = py.import("builtins")?.call_method1("eval", (model, PyDict::new(py)))?;
        py.import("inspect")?.call_method1("signature", (model,))
    }

    fn __repr__(&self) -> String {
        format!("<samebits function '{}'>", self.name)
    }

    /// Pickles it by name.
    fn __reduce__(&self) -> &'static str {
        self.name
    }
}

impl Function {
    fn parameters(&self) -> String {
        let names: Vec<_> = self.meanings.real.parameters.iter().map(|p| p.name).collect();
        names.join(", ")
    }

    fn doc(&self) -> String {
        let Meanings { real, complex } = self.meanings;
        let other = match real.parameters[0].kind {
            Kind::Complex => " Real arguments are taken as complex.".into(),
            _ if real.name == complex.name => String::new(),
            _ => format!("\n\nOf a complex argument, as `{}`: {}", complex.name, complex.summary),
        };
        let (name, parameters, summary) = (self.name, self.parameters(), real.summary);
        format!("{name}({parameters}, /, *, {OPTIONS})\n\n{summary}{other}\n\n{USAGE}")
    }
}

impl Callable for Function {
    fn name(&self) -> &str {
        self.name
    }

    fn results(&self) -> usize {
        self.nout()
    }

    fn check_count(&self, args: &Bound<'_, PyTuple>) -> Result<()> {
        let (name, takes, given) = (self.name, self.nin(), args.len());
        if given == takes {
            return Ok(());
        }
        let plural = if takes == 1 { "" } else { "s" };
        let parameters = self.parameters();
        Err(Error::kind(format!(
            "{name}({parameters}) takes {takes} positional argument{plural}, but was given {given}"
        )))
    }

    /// Chooses the meaning and the precision, by NumPy 2's rules of promotion.
    fn plan<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        tier: Tier,
    ) -> Result<Planned<'py>> {
        let Self { name, ref meanings } = *this.get();
        let operand =
            |(argument, parameter): (_, &Parameter)| Operand::new(argument, name, parameter.name);
        let pairs = args.iter().zip(meanings.real.parameters);
        let operands = pairs.map(operand).collect::<Result<Few<_>>>()?;
        let complex = operands.iter().any(|operand| operand.class == Class::Complex);
        let function = if complex { meanings.complex } else { meanings.real };
        let pairs = || operands.iter().zip(function.parameters.iter().map(|p| p.kind));
        for (operand, kind) in pairs() {
            let needed = match (kind, operand.class) {
                (Kind::Integer, Class::Real | Class::Complex) => "an integer",
                (Kind::Real, Class::Complex) => "real",
                _ => continue,
            };
            let given = if operand.class == Class::Real { "a float" } else { "complex" };
            return Err(Error::kind(format!("{} must be {needed}, not {given}", operand.label)));
        }
        let inexact =
            pairs().filter(|(_, kind)| *kind != Kind::Integer).map(|(operand, _)| operand);
        let precision = promote(inexact);
        let feed = |(operand, kind): (&Operand<'py>, Kind)| {
            let dtype = kind.dtype(precision);
            let (value, number) = (operand.convert(dtype)?, ndarray::number(dtype));
            Ok(value.map_or(Feed::Array(number), |value| Feed::Value(value, number)))
        };
        let result = |kind: &Kind| match kind {
            Kind::Truth => Number::Bool,
            _ => ndarray::number(kind.dtype(precision)),
        };
        let plan = Plan {
            callee: Callee::Function(name, function, function.__code(tier, precision)?),
            feeds: pairs().map(feed).collect::<Result<_>>()?,
            results: function.results.iter().map(result).collect(),
        };
        Ok(Planned { plan, arrays: operands.iter().filter_map(Operand::array).cloned().collect() })
    }
}

fn promote<'a, 'py: 'a>(operands: impl Iterator<Item = &'a Operand<'py>> + Clone) -> Precision {
    let typed = || operands.clone().filter(|operand| operand.precision.is_some());
    // A Python number adapts to arrays of its own class or above: beside integers a float is double.
    let rank = |operand: &Operand<'_>| operand.class.min(Class::Real);
    let adapts = typed().map(rank).max() == operands.clone().map(rank).max();
    let single = typed().map(|operand| operand.precision == Some(Precision::Single)).min();
    if adapts && single == Some(true) { Precision::Single } else { Precision::Double }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let functions = PyDict::new(module.py());
    let names = Row::all().flat_map(|row| [Some(row.name), row.name.strip_prefix('c')]).flatten();
    for (name, meanings) in names.filter_map(|name| Some((name, meanings(name).ok()?))) {
        let function = Bound::new(module.py(), Function { name, meanings })?;
        function.setattr("__module__", "samebits")?;
        function.setattr("__name__", name)?;
        function.setattr("__qualname__", name)?;
        function.setattr("__doc__", function.get().doc())?;
        functions.set_item(name, function)?;
    }
    module.add("functions", functions)?;
    module.add_class::<Function>()
}
