//! Opens inputs.

use crate::{Error, Result};
use std::fs::File;
use std::path::Path;

/// Opens a regular file. A pipe cannot seek, and opening one could wait forever.
pub fn open_file(path: &Path) -> Result<File> {
    if !path.metadata().map_err(Error::unreadable)?.is_file() {
        return Err(Error::Read("it is a folder, a pipe or a device, not a file".into()));
    }
    File::open(path).map_err(Error::unreadable)
}
