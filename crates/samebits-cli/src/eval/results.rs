//! Prints a function's results, or saves them.

use crate::report::Usage;
use crate::text::shape_text;
use anyhow::{Result, ensure};
use samebits_catalog::{Array, Function, Kind};
use samebits_files::{Staged, check_output, destination, extension, npy};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A line for each result: its value, and its bits.
pub fn print(function: &Function, results: &[Array]) -> String {
    let line = |(result, kind): (&Array, &Kind)| match (result, kind) {
        (Array::I32(truths), Kind::Truth) => (truths[0] != 0).to_string(),
        _ => format!("{} {}", result.value_text(0), result.bits_text(0)),
    };
    results.iter().zip(function.results).map(line).collect::<Vec<_>>().join("\n")
}

pub fn check_outputs(outputs: &[PathBuf], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let mut seen = HashSet::new();
    for path in outputs {
        let misuse = |cause| Usage(format!("cannot write {}: {cause}", path.display()));
        ensure!(extension(path) == "npy", misuse("its name must end in .npy"));
        check_output(path, inputs)?;
        ensure!(seen.insert(destination(path)), misuse("it is named for two results"));
    }
    Ok(())
}

/// Writes all the files or none, and says what they hold.
pub fn save(
    function: &Function,
    results: &[Array],
    shape: &[usize],
    paths: &[PathBuf],
) -> Result<String> {
    let stage = |((result, &kind), path): ((&Array, &Kind), &PathBuf)| {
        Staged::new(path, |sink| write(sink, result, kind, shape))
    };
    let staged = results.iter().zip(function.results).zip(paths).map(stage);
    Staged::commit_all(staged.collect::<Result<_, _>>()?)?;

    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let dtype = |(result, kind): (&Array, &Kind)| match kind {
        Kind::Truth => "bool".into(),
        _ => result.dtype().to_string(),
    };
    let mut dtypes: Vec<String> = results.iter().zip(function.results).map(dtype).collect();
    dtypes.dedup();
    Ok(format!("{}: {} of shape {}", names.join(", "), dtypes.join(", "), shape_text(shape)))
}

fn write(sink: impl Write, result: &Array, kind: Kind, shape: &[usize]) -> io::Result<()> {
    match result {
        Array::F32(values) => npy::write(sink, shape, values),
        Array::F64(values) => npy::write(sink, shape, values),
        Array::C32(values) => npy::write(sink, shape, values),
        Array::C64(values) => npy::write(sink, shape, values),
        Array::I32(truths) if kind == Kind::Truth => {
            npy::write(sink, shape, truths.iter().map(|&t| t != 0))
        }
        Array::I32(values) => npy::write(sink, shape, values),
    }
}
