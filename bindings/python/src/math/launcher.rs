//! A Python kernel for one combination of types, which is called as the math functions are.

use super::ndarray::{Array, Value, as_array, dense, number_descr};
use super::plan::{Callee, Feed, Plan, Planned};
use super::view::Shape;
use super::{Callable, Few, Options, invoke, operand, parse_tier};
use crate::call;
use crate::dlpack::CudaArray;
use crate::error::{Error, Result};
use crate::formula::{Formula, Input, Role};
use crate::llvm::Llvmlite;
use numpy::prelude::*;
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use samebits::__private::{Code, Number};
use samebits_catalog::Tier;
use std::sync::OnceLock;

/// A formula, and what has been compiled from it.
#[pyclass(frozen, module = "samebits._native")]
pub struct Launcher {
    formula: Py<Formula>,
    /// For each tier.
    codes: [OnceLock<Code>; Tier::ALL.len()],
}

#[pymethods]
impl Launcher {
    #[new]
    fn new(formula: Py<Formula>) -> Self {
        Self { formula, codes: Default::default() }
    }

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

    #[getter(__name__)]
    fn dunder_name(&self) -> &str {
        self.name()
    }

    /// The number of results.
    #[getter]
    fn nout(&self) -> usize {
        self.results()
    }

    /// For each argument, "value", "table" or "index".
    #[getter]
    fn _roles(&self) -> Vec<&'static str> {
        let name = |input: &Input| match input.role {
            Role::Value => "value",
            Role::Table => "table",
            Role::Index => "index",
        };
        self.formula().inputs.iter().map(name).collect()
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
}

impl Launcher {
    pub fn formula(&self) -> &Formula {
        self.formula.get()
    }

    /// That of a tier that a plan has been made for.
    pub fn code(&self, tier: Tier) -> &Code {
        self.codes[tier as usize].get().expect("planning makes the code")
    }

    fn make_code(&self, py: Python<'_>, tier: Tier) {
        self.codes[tier as usize].get_or_init(|| {
            let formula = self.formula.clone_ref(py);
            Code::built(self.name(), &Llvmlite, move |passing, approximations| {
                formula.get().program(tier, passing, approximations).map_err(call::defer)
            })
        });
    }
}

impl Callable for Launcher {
    fn name(&self) -> &str {
        &self.formula().name
    }

    fn results(&self) -> usize {
        self.formula().outputs.len()
    }

    fn check_count(&self, args: &Bound<'_, PyTuple>) -> Result<()> {
        let (name, takes, given) = (self.name(), self.formula().inputs.len(), args.len());
        match given == takes {
            true => Ok(()),
            false => Err(Error::kind(format!("{name} takes {takes} arguments, not {given}"))),
        }
    }

    fn plan<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        tier: Tier,
    ) -> Result<Planned<'py>> {
        let formula = this.get().formula();
        this.get().make_code(this.py(), tier);
        let (mut feeds, mut arrays) = (Few::new(), Few::new());
        for (argument, input) in args.iter().zip(&formula.inputs) {
            let (feed, array) = feed(&argument, input)?;
            feeds.push(feed);
            arrays.extend(array);
        }
        let (callee, results) = (Callee::Kernel(this.clone().unbind(), tier), &formula.outputs);
        Ok(Planned { plan: Plan { callee, feeds, results: Few::from_slice(results) }, arrays })
    }
}

/// How an argument reaches the kernel, and its array if that is in main memory.
fn feed<'py>(argument: &Bound<'py, PyAny>, input: &Input) -> Result<(Feed, Option<Array<'py>>)> {
    let &Input { role, number, ref label } = input;
    let whole = if role == Role::Table { Feed::Table(number) } else { Feed::Array(number) };
    match role {
        Role::Index => return Ok((Feed::Index(shape(argument, label)?), None)),
        Role::Value if operand::number_class(argument).is_some() => {
            return Ok((Feed::Value(convert(argument, input)?, number), None));
        }
        _ if argument.is_exact_instance_of::<CudaArray>() => return Ok((whole, None)),
        _ => {}
    }
    let (array, wanted) = (as_array(argument)?, number_descr(argument.py(), number));
    let found = array.dtype();
    if !b"biufc".contains(&found.kind()) {
        return Err(Error::kind(format!("{label} has dtype {found}, but needs numbers")));
    }
    Ok(match role {
        Role::Table => (whole, Some(dense(array, &wanted)?)),
        _ if array.ndim() == 0 => (Feed::Value(Value::of(&array, &wanted)?, number), None),
        _ => (whole, Some(array)),
    })
}

fn shape(argument: &Bound<'_, PyAny>, label: &str) -> Result<Shape> {
    const MOST_AXES: usize = 64;
    let extents = argument.extract::<Vec<isize>>().or_else(|_| argument.extract().map(|n| vec![n]));
    let refusal = || format!("{label} must be a shape, such as 100 or (3, 4), not {argument:?}");
    let extents = extents.map_err(|_| Error::kind(refusal()))?;
    let shape = extents.into_iter().map(usize::try_from).collect::<Result<Shape, _>>();
    shape.ok().filter(|shape| shape.len() <= MOST_AXES).ok_or_else(|| Error::value(refusal()))
}

/// A Python number in the type that the kernel has chosen for it, as NumPy 2 converts it.
fn convert(value: &Bound<'_, PyAny>, Input { number, label, .. }: &Input) -> Result<Value> {
    macro_rules! whole {
        ($t:ty) => {
            value.extract::<$t>().map(Value::new).map_err(|_| {
                let dtype = number.name();
                PyOverflowError::new_err(format!("{label} is {value}, which {dtype} cannot hold"))
                    .into()
            })
        };
    }
    match number {
        Number::Bool => Ok(Value::new(u8::from(value.is_truthy()?))),
        Number::I8 => whole!(i8),
        Number::U8 => whole!(u8),
        Number::I16 => whole!(i16),
        Number::U16 => whole!(u16),
        Number::I32 => whole!(i32),
        Number::U32 => whole!(u32),
        Number::I64 => whole!(i64),
        Number::U64 => whole!(u64),
        Number::F32 | Number::F64 => {
            operand::rounded(value.extract::<f64>()?.into(), *number, value, label)
        }
        Number::C32 | Number::C64 => operand::rounded(value.extract()?, *number, value, label),
    }
}
