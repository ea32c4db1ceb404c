//! What can go wrong, with the options that an error names kept as values.

use crate::message::{Message, OptionName, message};
use samebits_focus::error::shortfall;
pub use samebits_focus::error::{Error, Result, collect, no_room, reserve};
use std::path::Path;

/// A failure, with a message in which options are still values.
///
/// `?` converts either way between this and its cause, whose text has the options as they print.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct OptionError {
    /// What kind of failure it is, and of which file or device.
    pub cause: Error,
    /// What to tell the user.
    pub message: Message,
}

impl OptionError {
    /// `kind` is a variant that holds text, such as [`Error::Grid`].
    #[doc(hidden)]
    pub fn new(kind: fn(String) -> Error, message: Message) -> Self {
        Self { cause: kind(message.to_string()), message }
    }

    /// As [`Error::in_file`].
    #[doc(hidden)]
    pub fn in_file(self, path: &Path) -> Self {
        let message = match self.cause {
            Error::Data(_) | Error::Memory(_) => {
                message![format!("{}: ", path.display()), self.message]
            }
            Error::Grid(_) => self.message,
            other => return other.in_file(path).into(),
        };
        Self { cause: self.cause.in_file(path), message }
    }
}

impl From<Error> for OptionError {
    fn from(cause: Error) -> Self {
        let message = match cause {
            Error::Budget { needed, budget } => {
                message![OptionName::Memory, shortfall(needed, budget)]
            }
            _ => cause.to_string().into(),
        };
        Self { cause, message }
    }
}

impl From<samebits::Error> for OptionError {
    fn from(error: samebits::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<OptionError> for Error {
    fn from(error: OptionError) -> Self {
        error.cause
    }
}

/// Returns the error `$kind` unless the condition holds. Its message is formatted; or else it is a
/// list in brackets of words and options, which makes an [`OptionError`].
macro_rules! require {
    ($condition:expr, $kind:ident, [$($part:expr),+ $(,)?]) => {
        match $condition {
            true => {}
            false => {
                let message = $crate::message::message![$($part),+];
                return Err($crate::error::OptionError::new($crate::error::Error::$kind, message));
            }
        }
    };
    ($($formatted:tt)+) => { samebits_focus::error::require!($($formatted)+) };
}
pub(crate) use require;
