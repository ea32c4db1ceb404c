//! Apertures from files of named arrays, which are read whole.

use super::array::Variables;
use super::{Autofocus, array_form, gotcha, mat, npz, open_file, unreadable};
use crate::error::require;
use crate::{Error, PhaseHistory, Result};
use std::io::{BufRead, BufReader};
use std::path::Path;

/// Reads one aperture from GOTCHA files, or from arrays in `.npz` or MAT v5 files.
///
/// The format is told by the contents. Pulses follow the order of `paths`, except that GOTCHA files
/// are put in order of azimuth.
pub fn read(
    paths: &[impl AsRef<Path>],
    autofocus: Autofocus,
    _memory: usize,
) -> Result<PhaseHistory> {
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
    let mut file = BufReader::new(open_file(path)?);
    match file.fill_buf().map_err(unreadable)? {
        [] => Err(Error::Data("it is empty".into())),
        [b'P', b'K', ..] => npz::read(file, &array_form::NAMES),
        start if mat::has_signature(start) => {
            mat::read(file, &[&array_form::NAMES[..], &gotcha::NAMES].concat())
        }
        _ => Err(Error::Data("it is not CPHD, an .npz archive or a MAT file".into())),
    }
}
