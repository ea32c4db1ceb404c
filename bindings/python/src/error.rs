//! From our errors to Python's ordinary exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{
    PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A Python exception. Being our own type, it lets `?` convert the errors of our crates.
pub struct Error(PyErr);

impl Error {
    pub fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    pub fn runtime(message: impl ToString) -> Self {
        Self(PyRuntimeError::new_err(message.to_string()))
    }

    /// A `TypeError`.
    pub fn kind(message: impl ToString) -> Self {
        Self(PyTypeError::new_err(message.to_string()))
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<samebits::Error> for Error {
    fn from(error: samebits::Error) -> Self {
        use samebits::Error::*;
        match error {
            UnknownDevice { .. }
            | ThreadCount { .. }
            | LengthMismatch { .. }
            | TooLong { .. }
            | FftLength { .. }
            | FftWithoutAxes
            | NegativeBin { .. }
            | EmptyReduction { .. }
            | MatrixShapes { .. } => Self::value(error),
            IndexOutOfRange { .. } => Self(PyIndexError::new_err(error.to_string())),
            Overflow { .. } | BinOverflow { .. } => {
                Self(PyOverflowError::new_err(error.to_string()))
            }
            OutOfMemory { .. } => Self(PyMemoryError::new_err(error.to_string())),
            _ => Self::runtime(error),
        }
    }
}

impl From<samebits_catalog::Error> for Error {
    fn from(error: samebits_catalog::Error) -> Self {
        match error {
            samebits_catalog::Error::Device(error) => error.into(),
            samebits_catalog::Error::NoTier { .. } => Self::value(error),
            _ => Self::kind(error),
        }
    }
}
