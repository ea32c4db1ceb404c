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

    /// The system failed to read it. The caller adds the name here too.
    #[error(transparent)]
    Io(io::Error),

    /// It needs more memory than it may have, or than there is.
    #[error("{0}")]
    Memory(String),

    /// A file could not be written. Whatever had its name is unchanged.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

impl Error {
    /// A failure to read.
    pub fn unreadable(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Read("it is truncated".into()),
            _ if error.raw_os_error().is_some() => Self::Io(error),
            _ => Self::Read(error.to_string()),
        }
    }

    /// A failure to write the file at `path`.
    pub fn write(path: &Path, cause: io::Error) -> Self {
        Self::Write { path: path.into(), cause }
    }
}
