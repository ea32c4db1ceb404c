//! Ranges of an image's rows, which a cluster's workers form and its client joins.

use super::former::SarFormer;
use super::image::SarImage;
use super::job::SarJob;
use super::watch::watched;
use crate::call;
use crate::devices::Choice;
use crate::error::Result;
use num_complex::Complex32;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use samebits_sar::{Error, Former, Signal, Source};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The pixels, the numbers of the pulses that were skipped, and whether any that was read was not.
type Piece<Pixels> = (Pixels, Vec<usize>, bool);

/// A stream that notes which pulses are read.
#[derive(Debug)]
struct Noted<'a>(&'a dyn Source, Mutex<BTreeSet<usize>>);

impl Source for Noted<'_> {
    fn read(&self, pulses: Range<usize>, samples: &mut [Complex32]) -> samebits_sar::Result<()> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner).extend(pulses.clone());
        self.0.read(pulses, samples)
    }
}

#[pyfunction]
pub fn sar_piece<'py>(
    py: Python<'py>,
    job: &SarJob,
    former: &SarFormer,
    rows: (usize, usize),
    progress: Option<Py<PyAny>>,
) -> Result<Piece<Bound<'py, PyArray1<Complex32>>>> {
    let noted = match job.samples.signal() {
        Signal::Stream(source) => Some(Noted(source, Mutex::default())),
        _ => None,
    };
    let (pixels, skipped) = former.with_former(py, &former.device(py)?, |former| {
        let pixels = watched(py, progress, |report| {
            let signal = noted.as_ref().map_or(job.samples.signal(), |it| Signal::Stream(it));
            former.form_rows(signal, rows.0..rows.1, report).map_err(|e| job.origin.blame(e))
        })?;
        Ok((pixels, Vec::from_iter(former.skipped_pulses())))
    })?;
    let any_fit = noted.is_none_or(|Noted(_, read)| {
        read.into_inner().unwrap_or_else(PoisonError::into_inner).len() > skipped.len()
    });
    Ok((PyArray1::from_vec(py, pixels), skipped, any_fit))
}

/// The image that `pieces` yields in order, and any more warnings.
#[pyfunction]
pub fn sar_join(job: &SarJob, pieces: &Bound<'_, PyAny>) -> Result<(SarImage, Vec<String>)> {
    let (len, budget) = (job.plan.grid.size().iter().product::<usize>(), job.plan.memory);
    let needed = len * size_of::<Complex32>();
    if needed > budget {
        return Err(Error::Budget { needed, budget }.into());
    }
    let (former, mut pixels) = (plan(pieces.py(), job)?, Vec::new());
    pixels.try_reserve_exact(len).map_err(|_| {
        PyMemoryError::new_err(format!("main memory has no room for an image of {needed} bytes"))
    })?;
    let unfit = drain(job, pieces, |rows| {
        pixels.extend_from_slice(rows);
        Ok(())
    })?;
    let image =
        SarImage::new(former.image_of(pixels)?, job.origin.clone(), job.grid_options.clone());
    Ok((image, job.last_warnings(former.factoring(), unfit)))
}

/// The same into the job's outputs, a piece at a time.
#[pyfunction]
pub fn sar_join_to(job: &SarJob, pieces: &Bound<'_, PyAny>) -> Result<Vec<String>> {
    let (py, former) = (pieces.py(), plan(pieces.py(), job)?);
    let factoring = former.factoring();
    let mut writer = call::detached(py, move || Ok(former.writer(&job.outputs)?))?;
    let unfit = drain(job, pieces, |rows| writer.write_rows(rows))?;
    call::detached(py, || Ok(writer.finish()?))?;
    Ok(job.last_warnings(factoring, unfit))
}

/// The plan is the same on every device, and the client need not have the workers'.
fn plan(py: Python<'_>, job: &SarJob) -> Result<Former> {
    job.plan.former(py, Choice::new(Some("cpu"), None)?.open(py, 0.0)?)
}

/// Hands each piece's pixels to `take`, and counts the pulses that any of them skipped.
fn drain(
    job: &SarJob,
    pieces: &Bound<'_, PyAny>,
    mut take: impl FnMut(&[Complex32]) -> samebits_sar::Result<()> + Send,
) -> Result<usize> {
    let (mut unfit, mut sound) = (BTreeSet::new(), false);
    let py = pieces.py();
    let next = py.import("builtins")?.getattr("next")?;
    let or_none = PyTuple::new(py, [pieces.clone(), py.None().into_bound(py)])?;
    while let Some((pixels, skipped, any_fit)) = call::python(&next, &or_none, None)?
        .extract::<Option<Piece<PyReadonlyArray1<'_, Complex32>>>>()?
    {
        let pixels = pixels.as_slice().map_err(PyErr::from)?;
        call::detached(py, || Ok(take(pixels)?))?;
        unfit.extend(skipped);
        sound |= any_fit;
    }
    if !sound && !unfit.is_empty() {
        let cause = "every pulse that the grid needs has samples that are not finite";
        return Err(job.origin.blame(Error::Data(cause.into())).into());
    }
    Ok(unfit.len())
}
