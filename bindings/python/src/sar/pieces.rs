//! Ranges of an image's rows, which a cluster's workers form and its client joins.

use super::former::SarFormer;
use super::image::SarImage;
use super::job::{SarJob, plan};
use super::watch::watched;
use crate::call;
use crate::devices::Choice;
use crate::error::Result;
use num_complex::Complex32;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use samebits_sar::Former;
use samebits_sar::job::Tally;

/// The pixels, and the fields of their tally.
type Piece<Pixels> = (Pixels, Vec<usize>, bool);

#[pyfunction]
pub fn sar_piece<'py>(
    py: Python<'py>,
    job: &SarJob,
    former: &SarFormer,
    rows: (usize, usize),
    progress: Option<Py<PyAny>>,
) -> Result<Piece<Bound<'py, PyArray1<Complex32>>>> {
    let (pixels, tally) = former.with_former(py, &former.device(py)?, |former| {
        watched(py, progress, |report| job.job.form_rows(former, rows.0..rows.1, report))
    })?;
    Ok((PyArray1::from_vec(py, pixels), Vec::from_iter(tally.skipped), tally.any_added))
}

/// The image that `pieces` yields in order, and any more warnings.
#[pyfunction]
pub fn sar_join(job: &SarJob, pieces: &Bound<'_, PyAny>) -> Result<(SarImage, Vec<String>)> {
    let (mut pixels, former) = (job.job.room_for_rows()?, plan_on_cpu(pieces.py(), job)?);
    let tally = drain(pieces, |rows| {
        pixels.extend_from_slice(rows);
        Ok(())
    })?;
    let (formed, remarks) = job.job.join(&former, pixels, &tally)?;
    Ok((SarImage(formed), job.last_warnings(&former, remarks)))
}

/// The same into the job's outputs, a piece at a time.
#[pyfunction]
pub fn sar_join_to(job: &SarJob, pieces: &Bound<'_, PyAny>) -> Result<Vec<String>> {
    let (py, former) = (pieces.py(), plan_on_cpu(pieces.py(), job)?);
    let (mut writer, former) = call::detached(py, move || Ok((job.job.writer(&former)?, former)))?;
    let tally = drain(pieces, |rows| writer.write_rows(rows))?;
    let remarks = call::detached(py, || Ok(job.job.finish(writer, &tally)?))?;
    Ok(job.last_warnings(&former, remarks))
}

/// The plan is the same on every device, and the client need not have the workers'.
fn plan_on_cpu(py: Python<'_>, job: &SarJob) -> Result<Former> {
    plan(py, job.job.setup(), Choice::new(Some("cpu"), None)?.open(py, 0.0)?)
}

/// Hands each piece's pixels to `take`, and merges their tallies.
fn drain(
    pieces: &Bound<'_, PyAny>,
    mut take: impl FnMut(&[Complex32]) -> samebits_sar::Result<()> + Send,
) -> Result<Tally> {
    let (py, mut tally) = (pieces.py(), Tally::default());
    let next = py.import("builtins")?.getattr("next")?;
    let or_none = PyTuple::new(py, [pieces.clone(), py.None().into_bound(py)])?;
    while let Some((pixels, skipped, any_added)) = call::python(&next, &or_none, None)?
        .extract::<Option<Piece<PyReadonlyArray1<'_, Complex32>>>>()?
    {
        let pixels = pixels.as_slice().map_err(PyErr::from)?;
        call::detached(py, || Ok(take(pixels)?))?;
        tally.merge(Tally { skipped: skipped.into_iter().collect(), any_added });
    }
    Ok(tally)
}
