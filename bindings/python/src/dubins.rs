//! The compiled part of `samebits.dubins`. Its Python half hands over contiguous arrays of one
//! precision, with a row for each pose or path, and makes those that take the results.

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use crate::process::Process;
use bytemuck::{cast_slice, cast_slice_mut};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArray};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use samebits_dubins::{self as dubins, Direction, Index, Neighbor, Path, Precision};
use std::num::NonZero;
use std::sync::{Mutex, PoisonError, RwLock, TryLockError};

/// The copy to a GPU takes longer than the arithmetic on a CPU, so `auto` should stay there.
const OPERATIONS: f64 = 0.0;

type Array<'py> = Bound<'py, PyUntypedArray>;

impl From<dubins::Error> for Error {
    fn from(error: dubins::Error) -> Self {
        match error {
            dubins::Error::Device(error) => error.into(),
            dubins::Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()).into(),
            _ => Self::value(error),
        }
    }
}

fn read<'py, T: Element>(array: &Array<'py>) -> PyResult<PyReadonlyArrayDyn<'py, T>> {
    array.extract()
}

fn write<'py, T: Element>(array: &Array<'py>) -> PyResult<PyReadwriteArrayDyn<'py, T>> {
    array.extract()
}

fn flat<'a, T: Element>(array: &'a PyReadonlyArrayDyn<T>) -> Result<&'a [T]> {
    array.as_slice().map_err(Error::value)
}

fn is_single(array: &Array) -> bool {
    array.dtype().itemsize() == 4
}

/// Fills `out` with the `distance`, `path` or `tolerance` of starts and goals, or with the `pose` of
/// paths at distances.
#[pyfunction]
fn dubins_pairs(
    what: &str,
    arrays: [Array; 3],
    radius: f64,
    device: Option<&str>,
    threads: Option<i64>,
) -> Result<()> {
    fn run<T: Precision + Element>(
        what: &str,
        [first, second, out]: &[Array; 3],
        radius: T,
        choice: Choice,
    ) -> Result<()> {
        let (py, device) = (out.py(), &choice.open(out.py(), OPERATIONS)?);
        let (first, second, mut out) = (read::<T>(first)?, read::<T>(second)?, write::<T>(out)?);
        let (a, b, out) =
            (flat(&first)?, flat(&second)?, out.as_slice_mut().map_err(Error::value)?);
        call::detached(py, || {
            match what {
                "distance" => dubins::distances(device, cast_slice(a), cast_slice(b), radius, out)?,
                "pose" => dubins::poses_along(device, cast_slice(a), b, cast_slice_mut(out))?,
                "path" => {
                    let paths = dubins::paths(device, cast_slice(a), cast_slice(b), radius)?;
                    out.copy_from_slice(cast_slice(&paths));
                }
                _ => {
                    let pairs = cast_slice(a).iter().cycle().zip(cast_slice(b).iter().cycle());
                    for (tolerance, (&start, &goal)) in out.iter_mut().zip(pairs) {
                        *tolerance = dubins::tolerance(start, goal, radius)?;
                    }
                }
            }
            Ok(())
        })
    }
    call::guarded(|| match (is_single(&arrays[2]), Choice::new(device, threads)?) {
        (true, choice) => run(what, &arrays, radius as f32, choice),
        (false, choice) => run(what, &arrays, radius, choice),
    })
}

/// Evenly spaced poses along one path, end to end.
#[pyfunction]
fn dubins_sample<'py>(
    path: Array<'py>,
    step: f64,
    device: Option<&str>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyAny>> {
    fn run<'py, T: Precision + Element>(
        path: &Array<'py>,
        step: T,
        choice: Choice,
    ) -> Result<Bound<'py, PyAny>> {
        let (py, device) = (path.py(), choice.open(path.py(), OPERATIONS)?);
        let path: Path<T> = cast_slice(flat(&read::<T>(path)?)?)[0];
        let poses = call::detached(py, || Ok(path.sample(&device, step)?))?;
        Ok(PyArray1::from_vec(py, poses.into_flattened()).into_any())
    }
    call::guarded(|| match (is_single(&path), Choice::new(device, threads)?) {
        (true, choice) => run(&path, step as f32, choice),
        (false, choice) => run(&path, step, choice),
    })
}

struct Shared<T> {
    /// It is waited for only without the GIL, so that cannot deadlock.
    index: RwLock<Index<T>>,
    /// Whose threads may hold that lock. This one is held only with the GIL.
    process: Mutex<Process>,
}

/// The distances and ids of neighbours.
type Found<'py> = (Bound<'py, PyAny>, Bound<'py, PyArray1<isize>>);

impl<T: Precision + Element> Shared<T> {
    fn new(radius: T, threads: Option<NonZero<usize>>) -> Result<Self> {
        let index = threads.into_iter().fold(Index::new(radius)?, Index::with_threads);
        Ok(Self { index: RwLock::new(index), process: Process::current().into() })
    }

    /// The lock, unless a thread that a fork left behind would keep the caller waiting for ever.
    fn lock(&self, _: Python, to_add: bool) -> Result<&RwLock<Index<T>>> {
        let mut process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        if *process != Process::current() {
            if !matches!(self.index.try_write(), Err(TryLockError::WouldBlock)) {
                *process = Process::current();
            } else if to_add || matches!(self.index.try_read(), Err(TryLockError::WouldBlock)) {
                return Err(Error::runtime(
                    "another thread was using this Index when the process forked; fork while it is \
                     idle, or use multiprocessing's 'spawn' or 'forkserver' method",
                ));
            }
        }
        Ok(&self.index)
    }

    fn view<R: Send>(&self, py: Python, look: impl FnOnce(&Index<T>) -> R + Send) -> Result<R> {
        let index = self.lock(py, false)?;
        call::detached(py, || Ok(look(&index.read().unwrap_or_else(PoisonError::into_inner))))
    }

    fn add(&self, array: &Array) -> Result<usize> {
        let poses = read::<T>(array)?;
        let (poses, index) = (cast_slice(flat(&poses)?), self.lock(array.py(), true)?);
        call::detached(array.py(), || {
            Ok(index.write().unwrap_or_else(PoisonError::into_inner).add(poses)?.start)
        })
    }

    fn poses<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let poses = self.view(py, |index| index.poses().as_flattened().to_vec())?;
        Ok(PyArray1::from_vec(py, poses).into_any())
    }

    fn nearest<'py>(&self, array: &Array<'py>, k: usize, to: bool) -> Result<Found<'py>> {
        let queries = read::<T>(array)?;
        let queries = cast_slice(flat(&queries)?);
        let found =
            self.view(array.py(), |index| index.nearest_each(queries, k, direction(to)))??;
        Ok(columns(array.py(), &found))
    }

    fn within<'py>(&self, array: &Array<'py>, reach: T, to: bool) -> Result<Vec<Found<'py>>> {
        let (py, queries) = (array.py(), read::<T>(array)?);
        let queries = cast_slice(flat(&queries)?);
        let found = self.view(py, |index| index.within_each(queries, reach, direction(to)))??;
        Ok(found.into_iter().map(|neighbors| columns(py, &neighbors)).collect())
    }
}

fn direction(to: bool) -> Direction {
    if to { Direction::To } else { Direction::From }
}

fn columns<'py, T: Precision + Element>(py: Python<'py>, found: &[Neighbor<T>]) -> Found<'py> {
    let distances = PyArray1::from_iter(py, found.iter().map(|neighbor| neighbor.distance));
    let ids = PyArray1::from_iter(py, found.iter().map(|neighbor| neighbor.id.cast_signed()));
    (distances.into_any(), ids)
}

enum Either {
    Single(Shared<f32>),
    Double(Shared<f64>),
}

/// Evaluates `$body` for whichever precision the index has.
macro_rules! either {
    ($this:ident, |$index:ident| $body:expr) => {
        call::guarded(|| match &$this.0 {
            Either::Single($index) => $body,
            Either::Double($index) => $body,
        })
    };
}

#[pyclass(frozen, module = "samebits._native")]
struct DubinsIndex(Either);

#[pymethods]
impl DubinsIndex {
    #[new]
    fn new(radius: f64, single: bool, threads: Option<i64>) -> Result<Self> {
        let count = |threads: i64| {
            let count = usize::try_from(threads).ok().and_then(NonZero::new);
            count.ok_or_else(|| Error::value(format!("{threads} is not a number of threads")))
        };
        let threads = threads.map(count).transpose()?;
        call::guarded(|| match single {
            true => Ok(Self(Either::Single(Shared::new(radius as f32, threads)?))),
            false => Ok(Self(Either::Double(Shared::new(radius, threads)?))),
        })
    }

    fn __len__(&self, py: Python) -> Result<usize> {
        either!(self, |index| index.view(py, Index::len))
    }

    fn poses<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        either!(self, |index| index.poses(py))
    }

    /// Returns the first id.
    fn add(&self, poses: Array) -> Result<usize> {
        either!(self, |index| index.add(&poses))
    }

    fn nearest<'py>(&self, queries: Array<'py>, k: usize, to: bool) -> Result<Found<'py>> {
        either!(self, |index| index.nearest(&queries, k, to))
    }

    fn within<'py>(&self, queries: Array<'py>, reach: f64, to: bool) -> Result<Vec<Found<'py>>> {
        either!(self, |index| index.within(&queries, reach as _, to))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(dubins_pairs, module)?)?;
    module.add_function(wrap_pyfunction!(dubins_sample, module)?)?;
    module.add_class::<DubinsIndex>()
}
