//! Development tasks: `cargo xtask --help`.

mod bench;
mod coefficients;
mod sweep;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Regenerate the math library's constants (needs Sollya)
    Coefficients {
        /// Fail if the committed file differs, instead of rewriting it
        #[arg(long)]
        check: bool,
    },
    /// Check the math functions on all 2^32 single-precision inputs
    Sweep {
        /// The first is judged, and the others must give its bits
        #[arg(long, value_delimiter = ',', default_value = "cpu")]
        devices: Vec<String>,
    },
    /// Measure speed
    #[command(subcommand)]
    Bench(bench::Bench),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Coefficients { check } => coefficients::run(check),
        Task::Sweep { devices } => sweep::run(&devices),
        Task::Bench(bench) => bench.run(),
    }
}
