//! Files in and out.

mod array;
mod array_form;
mod gotcha;
mod mat;
mod npz;
mod picture;
mod save;

use crate::error::require;
use crate::{Error, PhaseHistory, Result};
use array::Variables;
use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// Whether to apply the autofocus solution that comes with the data.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Autofocus {
    /// Use the data as measured.
    #[default]
    None,
    /// Apply the corrections in a GOTCHA file's `af` field.
    File,
}

/// Reads one aperture from GOTCHA files, or from arrays in `.npz` or MAT v5 files.
///
/// The format is told by the contents. Pulses follow the order of `paths`, except that GOTCHA files
/// are put in order of azimuth.
pub fn read(paths: &[impl AsRef<Path>], autofocus: Autofocus) -> Result<PhaseHistory> {
    require!(!paths.is_empty(), Data, "there is no file to read");
    check_distinct(paths)?;
    let mut parts = Vec::new();
    let mut all_gotcha = true;
    for path in paths.iter().map(AsRef::as_ref) {
        let (history, is_gotcha) = read_one(path, autofocus).map_err(|e| Error::read(path, e))?;
        parts.push((path, history));
        all_gotcha &= is_gotcha;
    }
    if all_gotcha {
        gotcha::sort_by_azimuth(&mut parts);
    }
    let (_, mut whole) = parts.remove(0);
    for (path, part) in parts {
        whole.append(part).map_err(|cause| Error::read(path, cause))?;
    }
    Ok(whole)
}

/// Overlapping wildcards would repeat part of the aperture, and spoil the image without a sign.
fn check_distinct(paths: &[impl AsRef<Path>]) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let new = path.canonicalize().map_or(true, |file| seen.insert(file));
        require!(new, Data, "{} is given more than once", path.display());
    }
    Ok(())
}

/// The history, and whether the file is one of GOTCHA's.
fn read_one(path: &Path, autofocus: Autofocus) -> Result<(PhaseHistory, bool)> {
    let variables = variables(path)?;
    if variables.contains("data.fp") && !variables.contains("signal") {
        return Ok((gotcha::history(&variables, autofocus)?, true));
    }
    let history = array_form::history(&variables)?;
    require!(autofocus == Autofocus::None, Data, "it has no autofocus solution to apply");
    Ok((history, false))
}

fn variables(path: &Path) -> Result<Variables> {
    let is_file = path.metadata().map_err(unreadable)?.is_file();
    require!(is_file, Data, "it is a folder, a pipe or a device, not a file");
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    match file.fill_buf().map_err(unreadable)? {
        [] => Err(Error::Data("it is empty".into())),
        [b'P', b'K', ..] => npz::read(file, &array_form::NAMES),
        start if mat::has_signature(start) => {
            mat::read(file, &[&array_form::NAMES[..], &gotcha::NAMES].concat())
        }
        _ => Err(Error::Data(
            "it is neither an .npz archive nor a MAT file of version 5 to 7".into(),
        )),
    }
}

fn unreadable(error: std::io::Error) -> Error {
    samebits_files::Error::unreadable(error).into()
}
