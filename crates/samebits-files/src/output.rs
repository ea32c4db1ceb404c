//! Files that appear whole or not at all.

use crate::{Error, Result};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A file that still has a temporary name, beside its final place.
pub struct Staged {
    file: NamedTempFile,
    /// As the user gave it.
    path: PathBuf,
}

/// Where a path leads, whether or not the file exists. A link keeps pointing at the new file.
pub fn destination(path: &Path) -> PathBuf {
    let in_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

impl Staged {
    /// Writes what is to become the file at `path`. Dropping it leaves no trace.
    pub fn new(
        path: &Path,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<Self> {
        let staged = Self::create(path)?;
        let mut sink = BufWriter::new(staged.file.as_file());
        write(&mut sink).and_then(|()| sink.flush()).map_err(|cause| Error::write(path, cause))?;
        drop(sink);
        staged.sync()?;
        Ok(staged)
    }

    /// An empty file that is to become the file at `path`. Dropping it leaves no trace.
    pub fn create(path: &Path) -> Result<Self> {
        let stage = || {
            let existing = std::fs::metadata(path).ok();
            if let Some(existing) = &existing {
                if !existing.is_file() {
                    return Err(io::Error::other("it is a folder or a special file"));
                }
                // Renaming asks only the folder's permission, and would replace a read-only file.
                File::options().write(true).open(path)?;
            }
            let destination = std::path::absolute(destination(path))?;
            let folder = destination.parent().unwrap_or(&destination);
            // An ordinary new file, so that the user's umask decides who may read it.
            let create = |path: &Path| File::create_new(path);
            let file = tempfile::Builder::new().prefix(".samebits-").make_in(folder, create)?;
            if let Some(existing) = existing {
                file.as_file().set_permissions(existing.permissions())?;
            }
            Ok(file)
        };
        let file = stage().map_err(|cause| Error::write(path, cause))?;
        Ok(Self { file, path: path.into() })
    }

    /// The open file, for a writer to own. All handles share one position.
    pub fn handle(&self) -> Result<File> {
        self.file.as_file().try_clone().map_err(|cause| Error::write(&self.path, cause))
    }

    /// Waits for the data to reach the disk. Some file systems report a full disk no sooner.
    pub fn sync(&self) -> Result<()> {
        self.file.as_file().sync_data().map_err(|cause| Error::write(&self.path, cause))
    }

    /// Gives the file its name.
    pub fn commit(self) -> Result<()> {
        let moved = self.file.persist(destination(&self.path));
        moved.map(drop).map_err(|failure| Error::write(&self.path, failure.error))
    }
}

/// Fails now, before any long work, if `path` cannot be written or is one of `inputs`.
pub fn check_output(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let mut inputs = inputs.iter().flat_map(|input| input.as_ref().canonicalize());
    if path.canonicalize().is_ok_and(|output| inputs.any(|input| input == output)) {
        return Err(Error::write(path, "it is also an input"));
    }
    Staged::create(path).map(drop)
}

/// The extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
