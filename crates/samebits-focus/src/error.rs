//! What can go wrong.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of reading, forming or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be read, imaged or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device failed.
    #[error(transparent)]
    Device(#[from] samebits::Error),

    /// A file could not be read, or its contents are at fault. In the second case, the cause is of
    /// the kind [`io::ErrorKind::InvalidData`].
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },

    /// A file could not be written. Whatever had its name is unchanged.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },

    /// An output's name has no extension that suits what is to be written.
    #[error("cannot write {}: its name must end in {expected}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// The extensions that would do.
        expected: &'static str,
    },

    /// The system failed to give a `Source` its samples.
    #[error(transparent)]
    Io(io::Error),

    /// A phase history, or the description of one, has a bad shape or value.
    #[error("{0}")]
    Data(String),

    /// The grid is empty, too large or cannot be derived.
    #[error("{0}")]
    Grid(String),

    /// Not even the smallest piece of the work fits the memory that it was allowed.
    #[error("`memory`{}", shortfall(*needed, *budget))]
    Budget {
        /// The fewest bytes that would do.
        needed: usize,
        /// The bytes that were allowed.
        budget: usize,
    },

    /// An input needs more memory than it was allowed, or than there is.
    #[error("{0}")]
    Memory(String),

    /// The progress callback asked to stop.
    #[error("image formation was cancelled")]
    Cancelled,
}

/// How a budget falls short, in words that follow its name.
pub fn shortfall(needed: usize, budget: usize) -> String {
    let (allowed, needed) = (budget as f64 / f64::from(1 << 20), needed.div_ceil(1 << 20));
    format!(" allows {allowed:.1}M, but this image needs at least {needed}M")
}

#[doc(hidden)]
impl Error {
    /// A fault in the contents of the file at `path`.
    pub fn read(path: &Path, cause: impl Into<String>) -> Self {
        let cause = io::Error::new(io::ErrorKind::InvalidData, cause.into());
        Self::Read { path: path.into(), cause }
    }

    pub fn write(path: PathBuf, cause: io::Error) -> Self {
        Self::Write { path, cause }
    }

    /// Names the file from which this error came.
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Data(cause) => Self::read(path, cause),
            Self::Io(cause) => Self::Read { path: path.into(), cause },
            other if other.lacks_memory() => other.about(path.display()),
            other => other,
        }
    }

    /// A fault in the data, or a lack of memory for them, after the name of their part.
    pub fn about(self, part: impl Display) -> Self {
        let kind = if self.lacks_memory() { Self::Memory } else { Self::Data };
        kind(format!("{part}: {self}"))
    }

    fn lacks_memory(&self) -> bool {
        matches!(self, Self::Memory(_) | Self::Device(samebits::Error::OutOfMemory { .. }))
    }
}

/// Returns the error `$kind`, with a formatted message, unless the condition holds.
#[macro_export]
#[doc(hidden)]
macro_rules! __require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::error::Error::$kind(format!($($message)+)).into()),
        }
    };
}
pub use __require as require;

/// An empty vector with room for `len` elements, or an error where `Vec` would abort.
pub fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    vec.try_reserve_exact(len).map_err(|_| no_room::<T>(len))?;
    Ok(vec)
}

/// The items in a vector, or an error where `collect` would abort.
pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vec = reserve(items.len())?;
    vec.extend(items);
    Ok(vec)
}

pub fn no_room<T>(len: usize) -> Error {
    let bytes = len as u128 * size_of::<T>() as u128;
    samebits::Error::OutOfMemory { device: "main memory".into(), bytes }.into()
}
