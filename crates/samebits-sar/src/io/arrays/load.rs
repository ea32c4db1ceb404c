//! Apertures from files of named arrays, which are read whole.

use super::variables::Variables;
use super::{gotcha, mat5, mat73, npz, phase_history};
use crate::error::{Error, OptionError, Result, require};
use crate::history::PhaseHistory;
use crate::io::failure::{file_error, unreadable};
use crate::io::read_options::Autofocus;
use crate::message::{OptionName, message};
use samebits_files::{Bytes, open_file};
use std::io::{BufRead, BufReader};
use std::path::Path;

/// Reads one aperture from GOTCHA files, or from arrays in `.npz` or MAT files.
///
/// The format is told by the contents. Pulses follow the order of `paths`, except that GOTCHA files
/// are put in order of azimuth. Files that would take more than `memory` bytes are refused unread.
pub fn load(
    paths: &[impl AsRef<Path>],
    autofocus: Autofocus,
    memory: usize,
) -> Result<PhaseHistory, OptionError> {
    let surveys = survey(paths, memory)?;
    let mut parts = Vec::new();
    let mut all_gotcha = true;
    for (path, survey) in paths.iter().map(AsRef::as_ref).zip(surveys) {
        let part = read_one(path, survey, autofocus);
        let (history, is_gotcha) = part.map_err(|cause| cause.in_file(path))?;
        parts.push((path, history));
        all_gotcha &= is_gotcha;
    }
    if all_gotcha {
        gotcha::sort_by_azimuth(&mut parts);
    }
    let (_, mut whole) = parts.remove(0);
    for (path, part) in parts {
        whole.append(part).map_err(|cause| cause.in_file(path))?;
    }
    Ok(whole)
}

/// Reads the arrays' headers, and checks that what they need fits the memory.
fn survey(paths: &[impl AsRef<Path>], memory: usize) -> Result<Vec<Variables>, OptionError> {
    let mut surveys = Vec::new();
    let (mut kept, mut passing, mut first_beyond) = (0, 0, None);
    for (number, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let survey = Variables::new([phase_history::WANTED, gotcha::WANTED].concat(), true);
        let survey = fill(survey, path).map_err(|cause| cause.in_file(path))?;
        let need = survey.need;
        surveys.push(survey);
        kept += need.kept;
        // Joining a part to the others copies it.
        let copy = if paths.len() > 1 { need.kept } else { 0 };
        passing = copy.max(need.passing + need.buffer).max(passing);
        if kept + passing > memory {
            first_beyond.get_or_insert(number);
        }
    }
    let Some(number) = first_beyond else { return Ok(surveys) };
    let (need, memory) = (Bytes((kept + passing) as u64), Bytes(memory as u64));
    let subject = match paths.len() {
        1 => "it is read whole, and needs".into(),
        count => format!("the {count} files are read whole, and together need"),
    };
    let cause = format!("{subject} {need}, but only {memory} of memory is allowed; raise ");
    let error = OptionError::new(Error::Memory, message![cause, OptionName::Memory]);
    Err(error.in_file(paths[number].as_ref()))
}

/// The history, and whether the file is one of GOTCHA's.
fn read_one(path: &Path, survey: Variables, autofocus: Autofocus) -> Result<(PhaseHistory, bool)> {
    let mut variables = fill(survey.after_survey(), path)?;
    if variables.contains("data.fp") && !variables.contains("signal") {
        return Ok((gotcha::history(&mut variables, autofocus)?, true));
    }
    let history = phase_history::history(&mut variables)?;
    require!(autofocus == Autofocus::None, Data, "it has no autofocus solution to apply");
    Ok((history, false))
}

fn fill(mut variables: Variables, path: &Path) -> Result<Variables> {
    let mut file = BufReader::new(open_file(path).map_err(file_error)?);
    match file.fill_buf().map_err(unreadable)? {
        [] => Err(Error::Data("it is empty".into())),
        [b'P', b'K', ..] => npz::read(file, &mut variables),
        start if mat5::has_signature(start) => match mat5::is_version_7_3(start) {
            true => mat73::read(path, &mut variables),
            false => mat5::read(file, &mut variables),
        },
        _ => Err(Error::Data(
            "it is not CPHD, an .npz archive or a MAT file of version 5 to 7.3; save arrays with \
             NumPy's `savez`, or with `save -v7` in MATLAB or Octave"
                .into(),
        )),
    }?;
    Ok(variables)
}
