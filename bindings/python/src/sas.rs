//! The compiled part of `samebits.sas`, whose Python half hands over flat, contiguous arrays.

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use samebits::prelude::*;
use samebits_sas::orientation::{jitter, orient};
use samebits_sas::{Model, Q};

const OPERATIONS_PER_TERM: f64 = 40.0;
const OPERATIONS_PER_ORIENTATION: f64 = 200.0;

impl From<samebits_sas::Error> for Error {
    fn from(error: samebits_sas::Error) -> Self {
        match error {
            samebits_sas::Error::Device(error) => error.into(),
            // As for any unexpected keyword, and as in sasmodels.
            samebits_sas::Error::UnknownParameter { .. } => Self::kind(error),
            _ => Self::value(error),
        }
    }
}

#[derive(FromPyObject)]
enum Value {
    Number(f64),
    Name(String),
}

#[pyfunction]
fn sas_models() -> Vec<&'static str> {
    Model::all().iter().map(Model::name).collect()
}

/// A parameter's name, default, unit and limits, and whether it takes a distribution.
type Row = (&'static str, f64, &'static str, (f64, f64), bool);

#[pyfunction]
fn sas_parameters(model: &str) -> Result<Vec<Row>> {
    let model = Model::named(model)?;
    let parameters = model.parameters();
    Ok(parameters
        .map(|p| (p.name, p.default, p.unit, p.limits.into(), p.is_polydisperse()))
        .collect())
}

#[pyfunction]
fn sas_intensity<'py>(
    model: &str,
    parameters: Vec<(String, Value)>,
    q: PyReadonlyArray1<'py, f64>,
    qy: Option<PyReadonlyArray1<'py, f64>>,
    device: Option<&str>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let py = q.py();
    call::guarded(|| {
        let mut model = Model::named(model)?;
        for (name, value) in &parameters {
            match value {
                Value::Number(number) => model.set(name, *number)?,
                Value::Name(text) => model.set(name, text.as_str())?,
            };
        }
        let q = match &qy {
            Some(qy) => Q::Detector(elements(&q)?, elements(qy)?),
            None => Q::Lengths(elements(&q)?),
        };
        let device =
            Choice::new(device, threads)?.open(py, OPERATIONS_PER_TERM * model.work(q)?)?;
        let intensity = call::detached(py, || {
            let (mut check, mut raised) = (call::signal_checks(), None);
            let result = model.intensity_until(&device, q, || {
                raised = raised.take().or_else(|| check().err());
                raised.is_some()
            });
            raised.map_or_else(|| Ok(result?), |error| Err(error.into()))
        })?;
        Ok(PyArray1::from_vec(py, intensity))
    })
}

#[kernel]
fn orient_row<B: Backend>(row: [F64<B>; 8]) -> [F64<B>; 3] {
    let [qx, qy, theta, phi, psi, dtheta, dphi, dpsi] = row;
    jitter(orient(qx, qy, [theta, phi, psi]), [dtheta, dphi, dpsi])
}

/// Three numbers for each eight of `rows`.
#[pyfunction]
fn sas_orient<'py>(
    rows: PyReadonlyArray1<'py, f64>,
    device: Option<&str>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let py = rows.py();
    call::guarded(|| {
        let rows = elements(&rows)?.as_chunks::<8>().0;
        let operations = OPERATIONS_PER_ORIENTATION * rows.len() as f64;
        let device = Choice::new(device, threads)?.open(py, operations)?;
        let q = call::detached(py, || Ok(orient_row::launch(&device, rows).collect()?))?;
        Ok(PyArray1::from_vec(py, q.into_flattened()))
    })
}

fn elements<'a>(array: &'a PyReadonlyArray1<'_, f64>) -> Result<&'a [f64]> {
    array.as_slice().map_err(Error::value)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(sas_models, module)?)?;
    module.add_function(wrap_pyfunction!(sas_parameters, module)?)?;
    module.add_function(wrap_pyfunction!(sas_intensity, module)?)?;
    module.add_function(wrap_pyfunction!(sas_orient, module)?)
}
