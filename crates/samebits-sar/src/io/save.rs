//! Chooses the format from a file's name, and writes all of a result's files or none.

use super::{npz, picture};
use crate::{Error, Image, PhaseHistory, Result};
use samebits_files::{Staged, check_output, extension, npy};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
enum Format {
    Npy,
    Json,
    Png,
}

/// The files that saving an image to `paths` makes.
fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<(PathBuf, Format)>> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        match extension(path).as_str() {
            "npy" => files
                .extend([(path.into(), Format::Npy), (path.with_extension("json"), Format::Json)]),
            "png" => files.push((path.into(), Format::Png)),
            _ => return Err(Error::Format { path: path.into(), expected: ".npy or .png" }),
        }
    }
    Ok(files)
}

impl Image {
    /// Writes the image to each of `paths`, in the format that its extension names.
    ///
    /// - `.npy` is complex64 of shape (ny, nx), with the grid and settings in a `.json` beside it.
    /// - `.png` is the magnitude in decibels, with y upward.
    ///
    /// No file is replaced until all of them are written.
    pub fn save(&self, paths: &[impl AsRef<Path>]) -> Result<()> {
        self.save_with_notes(paths, &[])
    }

    /// The same, adding names and values to the `.json`, such as how the data were chosen.
    pub fn save_with_notes(
        &self,
        paths: &[impl AsRef<Path>],
        notes: &[(&str, String)],
    ) -> Result<()> {
        let stage = |(path, format): (PathBuf, Format)| {
            Staged::new(&path, |sink| self.write(sink, format, notes))
        };
        let staged = files(paths)?.into_iter().map(stage).collect::<Result<Vec<_>, _>>()?;
        Ok(staged.into_iter().try_for_each(Staged::commit)?)
    }

    /// Fails now, before any long work, if [`save`](Self::save) could not write to `paths`, or
    /// would replace one of `inputs`.
    pub fn check_outputs(paths: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<()> {
        Ok(files(paths)?.iter().try_for_each(|(path, _)| check_output(path, inputs))?)
    }

    fn write(
        &self,
        mut sink: impl Write,
        format: Format,
        notes: &[(&str, String)],
    ) -> io::Result<()> {
        let [nx, ny] = self.grid.size();
        match format {
            Format::Npy => npy::write(sink, &[ny, nx], self.pixels.iter().copied()),
            Format::Png => picture::write(sink, self),
            Format::Json => {
                let mut description = serde_json::json!({
                    "samebits": env!("CARGO_PKG_VERSION"),
                    "grid": "data",
                    "extent": self.grid.extent(),
                    "size": self.grid.size(),
                    "spacing": self.grid.spacing(),
                    "height": self.grid.height(),
                    "window": self.settings.window.to_string(),
                    "quality": self.settings.quality.to_string(),
                    "method": "exact",
                });
                for (name, value) in notes {
                    description[name] = value.as_str().into();
                }
                writeln!(sink, "{description:#}")
            }
        }
    }
}

impl PhaseHistory {
    /// Writes the arrays that [`read`](crate::read) reads, to a path that ends in `.npz`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_output(path)?;
        Ok(Staged::new(path, |sink| npz::write_history(sink, self))?.commit()?)
    }

    /// Fails now, before any long work, if [`save`](Self::save) could not write to `path`.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if extension(path) != "npz" {
            return Err(Error::Format { path: path.into(), expected: ".npz" });
        }
        Ok(Staged::new(path, |_| Ok(())).map(drop)?)
    }
}
