//! Long work that lets other Python threads run, reports its progress, and answers Ctrl-C.

use crate::call::{self, SIGNAL_INTERVAL};
use crate::error::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

/// Takes the share of the work that is done, and says whether to go on.
pub type Report<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

/// Runs work that reports to `progress`. An exception from that, or from a signal's handler, cancels
/// the work, and is raised once that has cleaned up.
pub fn watched<T: Send, E: Into<Error>>(
    py: Python<'_>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(Report<'_>) -> Result<T, E> + Send,
) -> Result<T> {
    call::detached(py, || follow(progress.as_ref(), work))
}

/// The same, for a caller that has let go of the GIL.
pub fn follow<T, E: Into<Error>>(
    progress: Option<&Py<PyAny>>,
    work: impl FnOnce(Report<'_>) -> Result<T, E>,
) -> Result<T> {
    let (mut last, mut raised) = (Instant::now(), None);
    let result = work(&mut |share| {
        if last.elapsed() >= SIGNAL_INTERVAL || (share == 1.0 && progress.is_some()) {
            let report = |py: Python<'_>| {
                py.check_signals()?;
                let Some(progress) = progress else { return Ok(()) };
                call::python(progress.bind(py), &PyTuple::new(py, [share])?, None).map(drop)
            };
            raised = Python::try_attach(report).and_then(PyResult::err);
            last = Instant::now();
        }
        if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    raised.map_or_else(|| result.map_err(Into::into), |error| Err(error.into()))
}

/// Runs work that cannot be stopped, and that writes no file. After Ctrl-C it is left to finish on
/// its own thread.
pub fn abandonable<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().spawn(move || drop(sender.send(call::guarded(work))));
    thread.map_err(|cause| Error::runtime(format!("cannot start a thread: {cause}")))?;
    let mut check = call::signal_checks();
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => check()?,
                result => return result.map_err(Error::runtime)?,
            }
        }
    })
}
