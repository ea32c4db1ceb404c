//! Backprojection of range profiles.

use super::gpu;
use super::options::{Keywords, named};
use super::watch::{abandonable, watched};
use crate::call;
use crate::dlpack::CudaArray;
use crate::error::Result;
use num_complex::Complex32;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use samebits::prelude::*;
use samebits_sar::{Backprojection, ProfileOptions, Pulse};

#[pyclass(frozen, module = "samebits._native")]
pub struct SarProfiles(Backprojection);

#[kernel]
fn copy<B: Backend>(pixel: C32<B>) -> C32<B> {
    pixel
}

#[pymethods]
impl SarProfiles {
    /// Each row of `pulses` holds `f0`, `df`, `r0`, `x`, `y` and `z`.
    #[new]
    fn new(
        py: Python<'_>,
        pulses: PyReadonlyArray2<'_, f64>,
        bins: (usize, usize, Option<usize>),
        extent: [f64; 4],
        size: [usize; 2],
        phase_reference: Option<String>,
    ) -> Result<Self> {
        let (mut options, count) = (ProfileOptions::default(), bins.0);
        (_, options.first_bin, options.total_bins) = bins;
        options.phase_reference = named("phase_reference", &phase_reference)?.unwrap_or_default();
        let pulse = |&[f0, df, r0, x, y, z]: &[f64; 6]| {
            Pulse::new(f0, df, [x, y, z], [x, y, z]).with_r0(r0)
        };
        let rows = pulses.as_slice().map_err(PyErr::from)?.as_chunks().0;
        let pulses: Vec<_> = call::detached(py, || Ok(rows.iter().map(pulse).collect()))?;
        abandonable(py, move || {
            Ok(Self(Backprojection::new(&pulses, count, extent, size, options)?))
        })
    }

    /// The pixels, row by row.
    fn form<'py>(
        &self,
        py: Python<'py>,
        profiles: PyReadonlyArray2<'py, Complex32>,
        keywords: Keywords<'_>,
        progress: Option<Py<PyAny>>,
    ) -> Result<Bound<'py, PyArray1<Complex32>>> {
        let profiles = profiles.as_slice().map_err(PyErr::from)?;
        let device = keywords.device()?.open(py, self.0.operations())?;
        let pixels = watched(py, progress, |report| self.0.form(&device, profiles, report))?;
        Ok(PyArray1::from_vec(py, pixels))
    }

    fn form_on_gpu(
        &self,
        py: Python<'_>,
        profiles: &CudaArray,
        image: &CudaArray,
        progress: Option<Py<PyAny>>,
    ) -> Result<()> {
        let device = profiles.device(py)?;
        gpu::fill(py, &device, [profiles, image], progress, |profiles, image, report| {
            let pixels = self.0.form_to_buffer(&device, profiles, report)?;
            Ok(copy::launch(&device, &pixels).write(image)?)
        })
    }
}
