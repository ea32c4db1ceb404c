//! A Python kernel for one combination of types, as the list of steps that `_kernel/lower.py` makes.

use crate::error::{Error, Result};
use pyo3::prelude::*;
use samebits::__private::{Approximations, Number, Passing, Program, Script, Variable};
use samebits_catalog::{Function, Kind, Precision, Tier};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// Compilers would take minutes for a longer program.
const MOST_OPERATIONS: usize = 200_000;

/// How an argument reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It broadcasts, and each element gets its own value.
    Value,
    /// The whole array, flat in row-major order.
    Table,
    /// It is a shape, which broadcasts. Its slot holds the row-major number of the launch's first
    /// element.
    Index,
}

pub struct Input {
    pub role: Role,
    pub number: Number,
    /// What messages call it.
    pub label: String,
}

/// Its slots are the inputs, and then the outputs.
#[pyclass(frozen, module = "samebits._native")]
pub struct Formula {
    pub name: String,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Number>,
    /// Each with its operands, which count through the values that earlier steps gave.
    steps: Vec<(Step, Vec<usize>)>,
    has_loops: bool,
}

/// All but `Call` and those of loops give one value, or none for `Output`.
enum Step {
    Input(usize),
    Literal(Number, Vec<u64>),
    Read(usize),
    ReadConstant(Number, Vec<u8>),
    Apply(Number, String),
    /// Without a tier of its own, it takes the launch's.
    Call(&'static Function, Precision, Option<Tier>),
    Loop,
    While,
    End,
    Output(usize),
}

/// The operation, the type that it works in, its operands, and what else it needs.
type Written<'py> = (String, String, Vec<usize>, Bound<'py, PyAny>);

#[pymethods]
impl Formula {
    #[new]
    fn new(
        name: String,
        inputs: Vec<(String, String, String)>,
        steps: Vec<Written<'_>>,
    ) -> Result<Self> {
        let mut formula = Self {
            name,
            inputs: Vec::new(),
            outputs: Vec::new(),
            steps: Vec::new(),
            has_loops: false,
        };
        for (role, dtype, label) in inputs {
            let role = match &*role {
                "table" => Role::Table,
                "index" => Role::Index,
                _ => Role::Value,
            };
            let number = if role == Role::Index { Number::U64 } else { number(&dtype)? };
            formula.inputs.push(Input { role, number, label });
        }
        for (operation, dtype, operands, detail) in steps {
            let number = number(&dtype)?;
            let step = match &*operation {
                "input" => Step::Input(detail.extract()?),
                "literal" => Step::Literal(number, detail.extract()?),
                "read" => Step::Read(detail.extract()?),
                "read_constant" => Step::ReadConstant(number, detail.extract()?),
                "call" => {
                    let (name, tier): (String, Option<String>) = detail.extract()?;
                    let tier = tier.map(|tier| tier.parse().map_err(Error::value)).transpose()?;
                    let precision =
                        if number == Number::F32 { Precision::Single } else { Precision::Double };
                    Step::Call(Function::named(&name)?, precision, tier)
                }
                "loop" => Step::Loop,
                "while" => Step::While,
                "end" => Step::End,
                "output" => {
                    formula.outputs.push(number);
                    Step::Output(formula.outputs.len() - 1)
                }
                _ => Step::Apply(number, operation),
            };
            // `jn` takes as many steps as its order.
            formula.has_loops |=
                matches!(step, Step::Loop | Step::Call(Function { name: "jn", .. }, ..));
            formula.steps.push((step, operands));
        }
        Ok(formula)
    }
}

/// The programs of the math functions that a formula calls.
type Callees = HashMap<(&'static str, Precision, Option<Tier>), Program>;

impl Formula {
    pub fn has_loops(&self) -> bool {
        self.has_loops
    }

    /// Its program for slots that are passed as `passing` says.
    pub fn program(
        &self,
        tier: Tier,
        passing: &[Passing],
        approximations: Approximations,
    ) -> Result<Program> {
        let callees = self.callees(tier, approximations)?;
        let write = &mut |script: &mut Script<'_>| self.write(script, &callees);
        Script::record(&self.name, passing, approximations, write).ok_or_else(|| {
            Error::runtime(format!("samebits has a bug: the steps of {} do not fit", self.name))
        })
    }

    fn callees(&self, tier: Tier, approximations: Approximations) -> Result<Callees> {
        let (mut callees, mut operations) = (Callees::new(), self.steps.len());
        for (step, _) in &self.steps {
            let &Step::Call(function, precision, own) = step else { continue };
            let tier = match own.unwrap_or(tier) {
                Tier::Native if approximations == Approximations::Never => Tier::Rough,
                tier => tier,
            };
            let callee = match callees.entry((function.name, precision, own)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(function.__program(tier, precision)?),
            };
            operations += callee.size();
        }
        if operations > MOST_OPERATIONS {
            return Err(Error::value(format!(
                "{} has {operations} operations, and the most is {MOST_OPERATIONS}; Python's loops \
                 are unrolled, so write a long one with `sb.loop`",
                self.name
            )));
        }
        Ok(callees)
    }

    fn write(&self, script: &mut Script<'_>, callees: &Callees) -> Option<()> {
        let mut values: Vec<Variable> = Vec::new();
        for (step, operands) in &self.steps {
            let operands: Vec<_> =
                operands.iter().map(|&k| values.get(k).cloned()).collect::<Option<_>>()?;
            match step {
                &Step::Input(slot) => values.push(match self.inputs.get(slot)? {
                    Input { role: Role::Value, number, .. } => script.input(slot, *number),
                    Input { role: Role::Index, .. } => script.index(slot),
                    Input { role: Role::Table, .. } => return None,
                }),
                Step::Literal(number, bits) => values.push(script.literal(*number, bits)?),
                &Step::Read(slot) => {
                    let table = self.inputs.get(slot).filter(|input| input.role == Role::Table)?;
                    values.push(script.read(slot, table.number, operands.first()?)?);
                }
                Step::ReadConstant(number, table) => {
                    values.push(script.read_constant(table, *number, operands.first()?)?);
                }
                Step::Apply(number, name) => values.push(script.apply(name, *number, &operands)?),
                &Step::Call(function, precision, tier) => {
                    let number = |kind| number_of(kind, precision);
                    let takes: Vec<_> =
                        function.parameters.iter().map(|p| number(p.kind)).collect();
                    let gives: Vec<_> = function.results.iter().copied().map(number).collect();
                    let callee = &callees[&(function.name, precision, tier)];
                    values.extend(script.call(callee, (&takes, &gives), &operands)?);
                }
                Step::Loop => {
                    let (count, initial) = operands.split_first()?;
                    values.extend(script.open_loop(count, initial)?);
                }
                Step::While => script.continue_if(operands.first()?)?,
                Step::End => values.extend(script.close_loop(&operands)?),
                &Step::Output(k) => {
                    let result = operands.first().filter(|x| x.number() == self.outputs[k])?;
                    script.output(self.inputs.len() + k, result);
                }
            }
        }
        Some(())
    }
}

fn number(name: &str) -> Result<Number> {
    Number::named(name).ok_or_else(|| Error::kind(format!("a kernel cannot hold {name}")))
}

fn number_of(kind: Kind, precision: Precision) -> Number {
    match kind {
        Kind::Truth => Number::Bool,
        _ => Number::named(&kind.dtype(precision).to_string()).expect("both have NumPy's names"),
    }
}

/// The parameters and the results of each math function, as NumPy's letters for their kinds.
#[pyfunction]
fn signatures() -> HashMap<&'static str, (String, String)> {
    let letter = |kind: Kind| match kind {
        Kind::Truth => 'b',
        Kind::Integer => 'i',
        Kind::Complex => 'c',
        _ => 'f',
    };
    let signature = |function: &'static Function| {
        let parameters = function.parameters.iter().map(|p| letter(p.kind)).collect();
        (function.name, (parameters, function.results.iter().copied().map(letter).collect()))
    };
    Function::all().map(signature).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Formula>()?;
    module.add_function(wrap_pyfunction!(signatures, module)?)
}
