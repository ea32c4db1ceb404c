//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What is wrong with the data being read. The caller knows their name, and adds it.
    #[error("{0}")]
    Read(String),

    /// A file could not be written. Whatever had its name is unchanged.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
}

impl Error {
    /// A failure to read.
    pub fn unreadable(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Read("it is truncated".into()),
            _ => Self::Read(error.to_string()),
        }
    }

    /// A failure to write the file at `path`.
    pub fn write(path: &Path, cause: impl ToString) -> Self {
        Self::Write { path: path.into(), cause: cause.to_string() }
    }
}
