//! From the system's errors to ours.

use crate::error::Error;
use std::io;
use std::path::Path;

pub fn file_error(error: samebits_files::Error) -> Error {
    match error {
        samebits_files::Error::Read(cause) => Error::Data(cause),
        samebits_files::Error::Io(cause) => Error::Io(cause),
        samebits_files::Error::Memory(cause) => Error::Memory(cause),
        samebits_files::Error::Write { path, cause } => Error::write(path, cause),
    }
}

/// The caller adds the file's name.
pub fn unreadable(error: io::Error) -> Error {
    file_error(samebits_files::Error::unreadable(error))
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::write(path.into(), cause)
}
