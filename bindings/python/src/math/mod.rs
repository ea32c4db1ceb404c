//! The math functions. All follow from the catalog's table, under the names of `samebits eval`.

mod chunks;
mod cuda;
mod host;
mod iterator;
mod ndarray;
mod operand;
mod plan;
mod sum;

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use operand::Operand;
use plan::Plan;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use samebits_catalog::{Function as Row, Kind, Meanings, Tier, meanings};
use strum::VariantNames;

/// One for each argument or result. Allocating such lists would be much of a tiny call's time.
type Few<T> = arrayvec::ArrayVec<T, 4>;

const OPTIONS: &str = "out=None, tier='precise', device=None, threads=None";
const USAGE: &str = "\
Arguments are numbers, lists or arrays, and broadcast as in NumPy. Arrays of
CuPy, PyTorch and JAX give results of their own kind, on their own device.

out      An array of the result's dtype to write to, or a tuple for two.
tier     'precise', 'fast', 'rough' or 'native'. All but 'native' give the
         same bits on every device.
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
    #[pyo3(signature = (*args, out=None, tier="precise", device=None, threads=None))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        out: Option<&Bound<'py, PyAny>>,
        tier: &str,
        device: Option<&str>,
        threads: Option<i64>,
    ) -> Result<Bound<'py, PyAny>> {
        call::guarded(|| {
            let (py, function) = (this.py(), this.get());
            let (parsed_tier, choice) = (parse_tier(tier)?, Choice::new(device, threads)?);
            function.check_count(args)?;
            let outs = function.outs(out)?;
            if !args.iter().chain(outs.iter().flatten().cloned()).all(|a| ndarray::is_plain(&a)) {
                let arguments = (this, args, &outs[..], tier, device, threads);
                return Ok(foreign("call", &arguments.into_pyobject(py)?)?);
            }
            let (plan, operands) = function.plan(args)?;
            let arrays = operands.iter().filter_map(Operand::array);
            let arrays = arrays.chain(outs.iter().flatten().filter_map(|out| out.cast().ok()));
            let device = host::device(py, choice, arrays)?;
            let mut results = host::evaluate(py, &plan, &operands, &outs, &device, parsed_tier)?;
            Ok(match results.len() {
                1 => results.remove(0),
                _ => PyTuple::new(py, results)?.into_any(),
            })
        })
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

    /// How these arguments would be converted. An empty array stands for each one on a GPU.
    fn _plan(&self, args: &Bound<'_, PyTuple>) -> Result<Plan> {
        call::guarded(|| {
            self.check_count(args)?;
            Ok(self.plan(args)?.0)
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

    /// What `out=` gives for each result.
    fn outs<'py>(&self, out: Option<&Bound<'py, PyAny>>) -> Result<Few<Option<Bound<'py, PyAny>>>> {
        let count = self.nout();
        match out.map(|out| (out, out.cast::<PyTuple>())) {
            None => Ok((0..count).map(|_| None).collect()),
            Some((_, Ok(tuple))) if tuple.len() == count => {
                Ok(tuple.iter().map(|out| (!out.is_none()).then_some(out)).collect())
            }
            Some((out, Err(_))) if count == 1 => Ok([Some(out.clone())].into_iter().collect()),
            _ => {
                let wanted = if count == 1 { "one array" } else { "a tuple of two arrays" };
                Err(Error::kind(format!("{} needs {wanted} for `out`", self.name)))
            }
        }
    }

    fn plan<'py>(&self, args: &Bound<'py, PyTuple>) -> Result<(Plan, Few<Operand<'py>>)> {
        let operand = |(argument, parameter): (_, &samebits_catalog::Parameter)| {
            Operand::new(argument, self.name, parameter.name)
        };
        let pairs = args.iter().zip(self.meanings.real.parameters);
        let operands = pairs.map(operand).collect::<Result<Few<_>>>()?;
        Ok((Plan::new(self.name, &self.meanings, &operands)?, operands))
    }
}

fn parse_tier(name: &str) -> Result<Tier> {
    let tiers = || Tier::VARIANTS.join(", ");
    name.parse().map_err(|_| Error::value(format!("`{name}` is not a tier; use {}", tiers())))
}

/// Calls the Python code for subclasses, and for the arrays of other libraries.
fn foreign<'py>(name: &str, args: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
    let module = args.py().import(pyo3::intern!(args.py(), "samebits._foreign"))?;
    call::python(&module.getattr(name)?, args, None)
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
    module.add_class::<Function>()?;
    module.add_class::<Plan>()?;
    module.add_function(wrap_pyfunction!(sum::sum, module)?)?;
    module.add_function(wrap_pyfunction!(sum::sum_dtype, module)?)?;
    module.add_function(wrap_pyfunction!(cuda::cuda_sum, module)?)?;
    module.add_function(wrap_pyfunction!(cuda::cuda_widen, module)?)
}
