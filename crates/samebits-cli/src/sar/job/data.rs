//! The options that choose the pulses.

use super::{GridOptions, Remark};
use crate::text::counted;
use crate::values;
use samebits_sar::{Autofocus, Error, Outputs, ReadOptions, Recording, Result};
use std::ops::Range;
use std::path::PathBuf;

/// Which part of the data to use, and in how much memory.
#[derive(Clone, clap::Args)]
pub struct DataOptions {
    /// The CPHD channel [default: the file's reference channel]
    #[arg(long, value_name = "ID")]
    pub channel: Option<String>,
    /// Use only the pulses from A up to, but not including, B, counted from 0
    #[arg(long, value_name = "A:B", allow_hyphen_values = true, value_parser = values::range)]
    pub pulses: Option<[Option<usize>; 2]>,
    /// Whether to apply the autofocus solution stored in the files
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Autofocus>())]
    pub autofocus: Autofocus,
    /// The most memory to use, such as 500M or 2G; it changes no bit [default: half the machine's]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = values::bytes)]
    pub memory: Option<usize>,
}

impl DataOptions {
    /// In bytes. Within a container, its own limit counts as the machine's.
    pub fn memory(&self) -> usize {
        self.memory.unwrap_or_else(|| {
            let mut system = sysinfo::System::new();
            system.refresh_memory();
            let limit = system.cgroup_limits().map(|limits| limits.total_memory);
            (limit.unwrap_or(system.total_memory()) / 2) as usize
        })
    }

    /// Opens the files of one aperture.
    pub fn open(&self, files: &[PathBuf]) -> Result<(Recording, Origin)> {
        let [first, end] = self.pulses.unwrap_or_default();
        let mut options = ReadOptions::default();
        options.autofocus = self.autofocus;
        options.channel = self.channel.clone();
        (options.first_pulse, options.end_pulse) = (first.unwrap_or(0), end);
        options.memory = Some(self.memory());
        let recording = Recording::open(files, &options)?;
        let (first, skipped) = (options.first_pulse, recording.skipped());
        let pulses = first..first + recording.collection().pulses().len() + skipped;
        Ok((recording, Origin { files: files.into(), autofocus: self.autofocus, pulses, skipped }))
    }
}

/// Where an image's pulses came from.
#[derive(Clone, Default)]
pub struct Origin {
    /// None for data that were made in memory.
    pub files: Vec<PathBuf>,
    /// What was applied to them.
    pub autofocus: Autofocus,
    /// Those that were chosen.
    pub pulses: Range<usize>,
    /// How many of those the reader left out.
    pub skipped: usize,
}

impl Origin {
    /// Adds the notes that say how the image was made.
    pub fn annotate(&self, outputs: Outputs, grid: &GridOptions) -> Outputs {
        let pulses = format!("{}:{}", self.pulses.start, self.pulses.end);
        let outputs = outputs.note("autofocus", self.autofocus).note("pulses", pulses);
        match grid.dem.as_ref().and_then(|dem| dem.file_name()) {
            Some(name) => outputs.note("dem", name.display()),
            None => outputs,
        }
    }

    /// Names the file in a fault that showed only while its samples were read.
    pub fn blame(&self, error: Error) -> Error {
        match (error, self.files.first()) {
            (error @ Error::Data(_), Some(path)) => error.in_file(path),
            (other, _) => other,
        }
    }

    /// Counts the pulses that were left out, by the reader or for their `unfit` samples.
    pub fn losses(&self, unfit: usize) -> Option<Remark> {
        (self.skipped + unfit > 0).then(|| {
            Remark::Warning(format!(
                "skipped {} of {}, flagged as invalid or with values that are not finite",
                counted(self.skipped + unfit, "vector"),
                self.pulses.len()
            ))
        })
    }
}
