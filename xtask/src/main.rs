//! Development tasks: `cargo xtask --help`.

mod bench;
mod sweep;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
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
        Task::Sweep { devices } => sweep::run(&devices),
        Task::Bench(bench) => bench.run(),
    }
}
