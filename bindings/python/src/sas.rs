//! The compiled part of `samebits.sas`, whose Python half hands over flat, contiguous arrays.

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use samebits::prelude::*;
use samebits_sas::orientation::{jitter, orient};
use samebits_sas::{Model, Moments, Q};

const OPERATIONS_PER_TERM: f64 = 40.0;
const OPERATIONS_PER_ORIENTATION: f64 = 200.0;

impl From<samebits_sas::Error> for Error {
    fn from(error: samebits_sas::Error) -> Self {
        match error {
            samebits_sas::Error::Device(error) => error.into(),
            // As for any unexpected keyword, and as in sasmodels.
            samebits_sas::Error::UnknownParameter { .. }
            | samebits_sas::Error::LeftToSasmodels { .. } => Self::kind(error),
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

/// Raises if the model has no such parameter.
#[pyfunction]
fn sas_check_name(model: &str, name: &str) -> Result<()> {
    match Model::named(model)?.set(name, f64::NAN) {
        Ok(_) | Err(samebits_sas::Error::BadValue { .. }) => Ok(()),
        Err(error) => Err(error.into()),
    }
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
        let (model, q) = (model_with(model, &parameters)?, vectors(&q, qy.as_ref())?);
        let device =
            Choice::new(device, threads)?.open(py, OPERATIONS_PER_TERM * model.work(q)?)?;
        let intensity = interruptibly(py, |stop| model.intensity_until(&device, q, stop))?;
        Ok(PyArray1::from_vec(py, intensity))
    })
}

/// What sasmodels asks of a kernel, apart from q.
#[derive(FromPyObject)]
struct Request {
    model: String,
    parameters: Vec<(String, Value)>,
    /// The name, points and weights of each distribution.
    distributions: Vec<(String, Vec<f64>, Vec<f64>)>,
    cutoff: f64,
    radius_mode: i64,
}

type Curve<'py> = Bound<'py, PyArray1<f64>>;

/// The mean amplitude, its mean square, the effective radius, the volume and the outer volume.
#[pyfunction]
fn sas_moments<'py>(
    request: Request,
    q: PyReadonlyArray1<'py, f64>,
    qy: Option<PyReadonlyArray1<'py, f64>>,
    device: Option<&str>,
    threads: Option<i64>,
) -> Result<(Curve<'py>, Curve<'py>, f64, f64, f64)> {
    let py = q.py();
    call::guarded(|| {
        let mut model = model_with(&request.model, &request.parameters)?;
        for (name, values, weights) in &request.distributions {
            model.set_samples(name, values, weights)?;
        }
        let q = vectors(&q, qy.as_ref())?;
        let device =
            Choice::new(device, threads)?.open(py, OPERATIONS_PER_TERM * model.work(q)?)?;
        let Request { cutoff, radius_mode, .. } = request;
        let Moments { amplitude, squared_amplitude, effective_radius, volume, outer_volume } =
            interruptibly(py, |stop| model.moments(&device, q, cutoff, radius_mode, stop))?;
        let [first, second] = [amplitude, squared_amplitude].map(|v| PyArray1::from_vec(py, v));
        Ok((first, second, effective_radius, volume, outer_volume))
    })
}

fn model_with(name: &str, parameters: &[(String, Value)]) -> Result<Model> {
    let mut model = Model::named(name)?;
    for (name, value) in parameters {
        match value {
            Value::Number(number) => model.set(name, *number)?,
            Value::Name(text) => model.set(name, text.as_str())?,
        };
    }
    Ok(model)
}

fn vectors<'a>(
    q: &'a PyReadonlyArray1<'_, f64>,
    qy: Option<&'a PyReadonlyArray1<'_, f64>>,
) -> Result<Q<'a>> {
    Ok(match qy {
        Some(qy) => Q::Detector(elements(q)?, elements(qy)?),
        None => Q::Lengths(elements(q)?),
    })
}

/// Runs a calculation without the GIL, and stops it when a signal's handler raises.
fn interruptibly<T: Send>(
    py: Python<'_>,
    calculate: impl FnOnce(&mut dyn FnMut() -> bool) -> samebits_sas::Result<T> + Send,
) -> Result<T> {
    call::detached(py, || {
        let (mut check, mut raised) = (call::signal_checks(), None);
        let result = calculate(&mut || {
            raised = raised.take().or_else(|| check().err());
            raised.is_some()
        });
        raised.map_or_else(|| Ok(result?), |error| Err(error.into()))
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

type Rules<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<u32>>);

/// Rows of a polar angle's sine, cosine and weight, and the first row and count of each q.
#[pyfunction]
fn sas_polar_angles<'py>(q: PyReadonlyArray1<'py, f64>, diameter: f64) -> Result<Rules<'py>> {
    let (py, q) = (q.py(), elements(&q)?);
    let (nodes, places) = call::detached(py, || Ok(samebits_sas::polar_rules(q, diameter)?))?;
    let starts = PyArray1::from_iter(py, places.iter().map(|place| place.start as u32));
    let counts = PyArray1::from_iter(py, places.iter().map(|place| place.len() as u32));
    Ok((PyArray1::from_vec(py, nodes.into_flattened()), starts, counts))
}

fn elements<'a>(array: &'a PyReadonlyArray1<'_, f64>) -> Result<&'a [f64]> {
    array.as_slice().map_err(Error::value)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(sas_models, module)?)?;
    module.add_function(wrap_pyfunction!(sas_parameters, module)?)?;
    module.add_function(wrap_pyfunction!(sas_check_name, module)?)?;
    module.add_function(wrap_pyfunction!(sas_intensity, module)?)?;
    module.add_function(wrap_pyfunction!(sas_moments, module)?)?;
    module.add_function(wrap_pyfunction!(sas_polar_angles, module)?)?;
    module.add_function(wrap_pyfunction!(sas_orient, module)?)
}
