//! What surrounds every call from Python.

use crate::error::{Error, Result};
use pyo3::ffi::{PyObject, PyObject_Call};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use samebits::__private::Interrupt;
use samebits::Device;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Looking for signals takes the GIL, which a busy thread is slow to give up.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Runs the body of a function that Python calls. A panic becomes a `RuntimeError`, and a
/// flush-to-zero mode reaches neither `body` nor the Python code that it calls.
pub fn guarded<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| samebits::with_standard_floats(body))).unwrap_or_else(
        |panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Error::runtime(format!("samebits has a bug: {text}")))
        },
    )
}

/// The same, while other Python threads run.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| guarded(work))
}

/// Lets Python handle its signals now and then, for a caller that has let go of the GIL.
pub fn signal_checks() -> impl FnMut() -> PyResult<()> {
    let mut checked = Instant::now();
    move || {
        if checked.elapsed() >= SIGNAL_INTERVAL {
            Python::try_attach(|py| py.check_signals()).transpose()?;
            checked = Instant::now();
        }
        Ok(())
    }
}

thread_local!(static DEFERRED: Cell<Option<Error>> = const { Cell::new(None) });

/// Carries an exception through the core, to this thread's next [`with_deferred`].
pub fn defer(error: Error) -> samebits::Error {
    DEFERRED.set(Some(error));
    samebits::Error::Driver { device: "Python".into(), message: "it raised an exception".into() }
}

/// Gives `work` a device whose long launches on a CPU let Python handle its signals, and end if a
/// handler raises an exception.
pub fn interruptible<T>(device: &Device, work: impl FnOnce(&Device) -> Result<T>) -> Result<T> {
    with_interrupt(|interrupt| work(&device.with_interrupt(interrupt)))
}

/// The same, for work that passes the interrupt on by itself.
pub fn with_interrupt<T>(work: impl FnOnce(Arc<Interrupt>) -> Result<T>) -> Result<T> {
    let check = Mutex::new(signal_checks());
    let is_raised = move || {
        let checked = check.try_lock().map_or(Ok(()), |mut check| check());
        checked.map_err(|error| defer(error.into())).is_err()
    };
    with_deferred(work(Arc::new(Interrupt::new(is_raised))))
}

/// The outcome of a launch, unless an exception was deferred during it.
pub fn with_deferred<T>(outcome: Result<T>) -> Result<T> {
    DEFERRED.take().map_or(outcome, Err)
}

/// Calls Python code that may let go of the GIL.
///
/// At exit, Python before 3.14 ends a daemon thread by unwinding its stack, and the process would
/// abort when that reached our frames. Here the thread waits instead, as in later versions.
pub fn python<'py>(
    function: &Bound<'py, PyAny>,
    args: &Bound<'py, PyTuple>,
    kwargs: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    struct WaitForExit;
    impl Drop for WaitForExit {
        fn drop(&mut self) {
            loop {
                std::thread::park();
            }
        }
    }
    type Object = *mut PyObject;
    type Declared = unsafe extern "C" fn(Object, Object, Object) -> Object;
    type Unwinding = unsafe extern "C-unwind" fn(Object, Object, Object) -> Object;
    let kwargs = kwargs.map_or(std::ptr::null_mut(), Bound::as_ptr);
    // SAFETY: The two types differ only in allowing an unwind. The objects are alive and of the right
    // types, and the call returns a new reference, or null with an exception.
    unsafe {
        // The optimiser must not see the declaration, which rules an unwind out.
        let call = std::hint::black_box(std::mem::transmute::<Declared, Unwinding>(PyObject_Call));
        let unwound = WaitForExit;
        let result = call(function.as_ptr(), args.as_ptr(), kwargs);
        std::mem::forget(unwound);
        Bound::from_owned_ptr_or_err(function.py(), result)
    }
}

/// Calls `function` rounding to nearest and with subnormals, then restores the thread's mode.
#[pyfunction]
#[pyo3(signature = (function, /, *args, **kwargs))]
pub fn with_standard_floats<'py>(
    function: &Bound<'py, PyAny>,
    args: &Bound<'py, PyTuple>,
    kwargs: Option<&Bound<'py, PyDict>>,
) -> Result<Bound<'py, PyAny>> {
    guarded(|| Ok(python(function, args, kwargs)?))
}
