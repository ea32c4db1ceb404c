//! `samebits header`.

use crate::values;
use anyhow::Result;
use samebits_files::Staged;
use samebits_header::Flavor;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  samebits header -o samebits_math.h
  samebits header --flavor sasmodels -o kernel_header.c")]
pub struct Header {
    /// The whole library, or a replacement for sasmodels' kernel_header.c, sas_Si.c or sas_JN.c
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Flavor>())]
    flavor: Flavor,
    /// The file to write, or - for stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Header {
    pub fn run(self) -> Result<String> {
        let text = samebits_header::text(self.flavor)?;
        if self.output == Path::new("-") {
            return Ok(text.trim_end().into());
        }
        Staged::new(&self.output, |sink| sink.write_all(text.as_bytes()))?.commit()?;
        Ok(format!(
            "{}: the {} header, {} lines",
            self.output.display(),
            self.flavor,
            text.lines().count()
        ))
    }
}
