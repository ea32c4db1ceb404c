//! An image's files, written as its rows arrive, and kept only if all of them are finished.

mod array;
mod map;
mod picture;
mod sicd;
mod writers;

pub use writers::ImageWriter;

use crate::error::{OptionError, require};
use crate::message::OptionName;
use crate::{Axes, Collection, Error, Factoring, Grid, Result, Settings};
use num_complex::Complex32;
use samebits_files::{check_output, destination, extension};
use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Where an image goes. Each path's extension names its format.
///
/// - `.npy` is complex64 of shape (ny, nx), with the grid and settings in a `.json` beside it.
/// - `.png` is the magnitude in decibels, with y upward, averaged down to 8,192 pixels a side.
/// - `.tif` is a GeoTIFF of the amplitude, and needs [`Axes::Utm`].
/// - `.nitf` is SICD, and needs [`Axes::Sicd`].
///
/// No file is replaced until all of them are written.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Outputs {
    files: Vec<(PathBuf, Format)>,
    complex: bool,
    notes: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Npy,
    Json,
    Png,
    GeoTiff,
    Sicd,
}

/// An image without its pixels.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    pub collection: &'a Collection,
    pub grid: &'a Grid,
    pub settings: Settings,
    pub factoring: Factoring,
    pub outputs: &'a Outputs,
}

/// Writes one format. Its bytes must not depend on how the rows are cut into bands.
trait Writer: Send {
    /// Takes the next whole rows. The first is at `y0`.
    fn write_rows(&mut self, pixels: &[Complex32]) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

impl Format {
    /// The only grid that it can hold, if there is just one.
    fn axes(self) -> Option<Axes> {
        match self {
            Self::GeoTiff => Some(Axes::Utm),
            Self::Sicd => Some(Axes::Sicd),
            _ => None,
        }
    }

    /// About the size of the file.
    fn bytes(self, product: &Product<'_>) -> io::Result<u64> {
        let [nx, ny] = product.grid.size();
        match self {
            Self::Json | Self::Png => Ok(0),
            Self::GeoTiff => map::file_bytes(product),
            Self::Npy | Self::Sicd => Ok((nx * ny * size_of::<Complex32>()) as u64),
        }
    }

    /// `file` is to become the one at `path`.
    fn writer(
        self,
        file: File,
        path: &Path,
        product: &Product<'_>,
    ) -> Result<Box<dyn Writer>, OptionError> {
        let writer = match self {
            Self::Npy => array::writer(file, product),
            Self::Json => array::description_writer(file, product),
            Self::Png => picture::writer(file, product),
            Self::GeoTiff => map::writer(file, product),
            Self::Sicd => sicd::writer(file, &sicd::Metadata::new(product)?),
        };
        Ok(writer.map_err(failed(path))?)
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| samebits_files::Error::write(path, cause).into()
}

impl Outputs {
    /// Fails now, before any long work, if a path has no known extension, cannot be written, is given
    /// twice or is one of `inputs`, or if a `.json` that is no image's description would be lost.
    pub fn new(paths: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let format = match extension(path).as_str() {
                "npy" => Format::Npy,
                "png" => Format::Png,
                "tif" | "tiff" => Format::GeoTiff,
                "nitf" | "ntf" | "sicd" => Format::Sicd,
                _ => {
                    let expected = ".npy, .png, .tif or .nitf";
                    return Err(Error::Format { path: path.into(), expected });
                }
            };
            files.push((path.to_owned(), format));
            files.extend(
                (format == Format::Npy).then(|| (path.with_extension("json"), Format::Json)),
            );
        }
        let mut places = HashSet::new();
        for (path, format) in &files {
            check_output(path, inputs)?;
            require!(
                places.insert(destination(path)),
                Data,
                "{} would be written twice",
                path.display()
            );
            if *format == Format::Json {
                array::check_replaceable(path).map_err(failed(path))?;
            }
        }
        Ok(Self { files, complex: false, notes: Vec::new() })
    }

    /// Makes a GeoTIFF hold the complex pixels instead of their amplitude. There must be one.
    pub fn complex(self) -> Result<Self> {
        Ok(self.with_complex(true)?)
    }

    pub(crate) fn with_complex(self, complex: bool) -> Result<Self, OptionError> {
        let has_map = self.files.iter().any(|&(_, format)| format == Format::GeoTiff);
        require!(
            has_map || !complex,
            Data,
            [OptionName::Complex, " applies only to a .tif output"]
        );
        Ok(Self { complex, ..self })
    }

    /// Adds a name and a value to the `.json` and the GeoTIFF, such as how the data were chosen.
    #[doc(hidden)]
    pub fn note(mut self, name: &str, value: impl ToString) -> Self {
        self.notes.push((name.into(), value.to_string()));
        self
    }

    /// The axes that suit every file: `wanted` if it is given, or else those that a format implies.
    pub fn axes(&self, wanted: Option<Axes>) -> Result<Axes> {
        Ok(self.common_axes(wanted)?)
    }

    pub(crate) fn common_axes(&self, wanted: Option<Axes>) -> Result<Axes, OptionError> {
        let needs = || self.files.iter().filter_map(|(path, format)| Some((path, format.axes()?)));
        let chooser = needs().next().filter(|_| wanted.is_none());
        let axes = wanted.or(chooser.map(|(_, axes)| axes)).unwrap_or_default();
        let reason = chooser.map_or(String::new(), |(path, _)| format!(", for {}", path.display()));
        for (path, needed) in needs() {
            require!(
                needed == axes,
                Grid,
                [
                    format!("{} can hold only ", path.display()),
                    needed.option(),
                    format!(", but the grid is `{axes}`{reason}; a .npy or a .png holds any"),
                ]
            );
        }
        Ok(axes)
    }

    /// About the most bytes that the writers hold for `grid`.
    fn memory(&self, grid: &Grid) -> usize {
        let each = |(_, format): &(PathBuf, Format)| match format {
            Format::Npy | Format::Json => 0,
            Format::Png => picture::memory(grid),
            Format::GeoTiff => map::memory(grid),
            Format::Sicd => sicd::memory(grid),
        };
        self.files.iter().map(each).sum()
    }
}
