//! `samebits sar demo`.

use super::imaging::{ImagingArgs, write};
use samebits_sar::job::Job;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Demo {
    /// A .png or a .npy; may be repeated
    #[arg(short, long = "output", value_name = "FILE", default_value = "demo.png")]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    imaging: ImagingArgs,
}

impl Demo {
    pub fn run(self) -> anyhow::Result<String> {
        let device = self.imaging.device.open(0.0)?;
        let job = Job::demo(&device, self.imaging.settings(), self.outputs.clone())?;
        Ok(write(&job, &device, &self.outputs)?)
    }
}
