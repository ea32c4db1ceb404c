//! What a fork takes away: the child has no thread but the one that forked, so neither thread pools
//! nor GPU drivers work in it. An exit takes daemon threads away too.

use crate::error::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

static FORKS: AtomicUsize = AtomicUsize::new(0);
static DRIVERS_STARTED: AtomicBool = AtomicBool::new(false);
static DRIVERS_LOST: AtomicBool = AtomicBool::new(false);

/// Tells a process from its ancestors. A `Device` works only in the one that opened it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Process(usize);

impl Process {
    pub fn current() -> Self {
        Self(FORKS.load(Relaxed))
    }

    /// Whether rayon's global pool may have been left behind.
    pub fn is_forked(self) -> bool {
        self.0 > 0
    }
}

/// Must come before any use of a GPU's driver. Fails where that could hang.
pub fn start_drivers() -> Result<()> {
    if DRIVERS_LOST.load(Relaxed) {
        return Err(Error::runtime(
            "GPU drivers do not survive a fork, and the parent of this process had started them; \
             use device='cpu', or multiprocessing's 'spawn' or 'forkserver' method",
        ));
    }
    DRIVERS_STARTED.store(true, Relaxed);
    Ok(())
}

#[pyfunction]
fn after_fork() {
    FORKS.fetch_add(1, Relaxed);
    DRIVERS_LOST.store(DRIVERS_STARTED.load(Relaxed), Relaxed);
}

/// Removes the unfinished files of daemon threads.
extern "C" fn after_exit() {
    samebits_files::abandon_staged();
}

pub fn watch(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    // SAFETY: We hold the GIL, and the function, which is never unloaded, does not use Python.
    unsafe { pyo3::ffi::Py_AtExit(Some(after_exit)) };
    if cfg!(unix) {
        let hook = [("after_in_child", wrap_pyfunction!(after_fork, module)?)].into_py_dict(py)?;
        py.import("os")?.call_method("register_at_fork", (), Some(&hook))?;
    }
    Ok(())
}
