//! Development tasks: `cargo xtask --help`.

mod bench;
mod sweep;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Judge the math functions against MPFR, and compare devices on them
    Sweep(sweep::Sweep),
    /// Measure speed
    #[command(subcommand)]
    Bench(bench::Bench),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Sweep(sweep) => sweep.run(),
        Task::Bench(bench) => bench.run(),
    }
}
