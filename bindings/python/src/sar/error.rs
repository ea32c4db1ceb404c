//! The radar crate's errors and warnings, as Python users expect them.

use crate::error::Error;
use pyo3::exceptions::{PyIsADirectoryError, PyMemoryError, PyOSError};
use samebits_cli::sar::job::{Remark, respell};
use samebits_sar::{Factoring, Method, Settings};

impl From<samebits_sar::Error> for Error {
    fn from(error: samebits_sar::Error) -> Self {
        use samebits_sar::Error::{Budget, Device, Memory, Read, Write};
        if let Read { path, cause, .. } | Write { path, cause, .. } = &error
            && let Some(number) = cause.raw_os_error()
        {
            // As from `open`: Python picks the subclass, such as `FileNotFoundError`.
            let text = cause.to_string().replace(&format!(" (os error {number})"), "");
            return PyOSError::new_err((number, text, path.as_os_str().to_owned())).into();
        }
        let message = in_python(&error.to_string());
        match error {
            Budget { .. } | Memory(_) => PyMemoryError::new_err(message).into(),
            Device(error) => error.into(),
            Read { path, .. } | Write { path, .. } if path.is_dir() => {
                PyIsADirectoryError::new_err(message).into()
            }
            Write { .. } => PyOSError::new_err(message).into(),
            _ => Self::value(message),
        }
    }
}

pub fn warnings(remarks: impl IntoIterator<Item = Remark>) -> Vec<String> {
    let text = |(Remark::Note(text) | Remark::Warning(text))| in_python(&text);
    remarks.into_iter().map(text).collect()
}

/// The command says this in its summary, which Python does not print.
pub fn fallback(settings: Settings, factoring: Factoring) -> Option<String> {
    let Settings { method, .. } = settings;
    (method != Method::Exact && factoring.stages() == 0)
        .then(|| format!("`method` is \"{method}\", but the image is {factoring}"))
}

/// Spells `--grid utm` as `grid="utm"`.
fn in_python(message: &str) -> String {
    respell(message, |name, value| match value {
        "" => format!("`{name}`"),
        number if number.parse::<f64>().is_ok() => format!("`{name}={number}`"),
        word => format!("`{name}={word:?}`"),
    })
}
