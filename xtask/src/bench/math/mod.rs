//! The math functions beside SLEEF, libmvec, CORE-MATH, NumPy and CUDA's own.

mod cpu;
mod gpu;
mod hot_loop;
mod numpy;
mod table;
mod vector_library;
mod workload;

use anyhow::Result;
use samebits::Device;
use samebits_catalog::Function;

#[derive(clap::Args)]
pub struct Math {
    /// [default: sin cos tan acos atan2 exp expm1 log pow erf, and on a CPU cdiv csqrt]
    #[arg(value_name = "FUNCTION", value_parser = Function::named)]
    functions: Vec<&'static Function>,
    #[arg(long, value_delimiter = ',', default_value = "cpu")]
    devices: Vec<String>,
    /// SLEEF's shared library
    #[arg(long, value_name = "PATH", default_value = "libsleef.so.3")]
    sleef: String,
    /// glibc's vector math library
    #[arg(long, value_name = "PATH", default_value = "libmvec.so.1")]
    libmvec: String,
    /// A shared library of CORE-MATH's functions, as `xtask/bench` builds it
    #[arg(long, value_name = "PATH", default_value = "libcoremath.so")]
    core_math: String,
    /// A Python that has NumPy and SciPy, and CuPy for a CUDA device
    #[arg(long, default_value = "python3")]
    python: String,
    /// How many times a CPU runs each contender
    #[arg(long, default_value_t = 101, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The size of each array on a GPU. Compute-bound loops shrink with it
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..=4096))]
    mebibytes: u16,
}

impl Math {
    pub fn run(self) -> Result<()> {
        for name in &self.devices {
            let device = Device::request().name(name).threads(1).open()?;
            match device.is_cpu() {
                true => cpu::run(&self, &device)?,
                false => gpu::run(&self, &device)?,
            }
        }
        Ok(())
    }

    /// The functions that were named, or else those of `usual` that this build has.
    fn functions<'a>(&self, usual: impl Iterator<Item = &'a str>) -> Vec<&'static Function> {
        match self.functions.is_empty() {
            true => usual.flat_map(Function::named).collect(),
            false => self.functions.clone(),
        }
    }

    /// What a script prints for `job`, or nothing if this machine cannot run it.
    fn ask(&self, peer: &str, script: &str, job: serde_json::Value) -> serde_json::Value {
        super::ask(peer, &self.python, script, job).unwrap_or_default()
    }
}
