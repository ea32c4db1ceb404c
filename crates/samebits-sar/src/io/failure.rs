//! From the system's errors to ours.

use crate::Error;
use std::io;
use std::path::Path;

/// The caller adds the file's name.
pub fn unreadable(error: io::Error) -> Error {
    samebits_files::Error::unreadable(error).into()
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| samebits_files::Error::write(path, cause).into()
}
