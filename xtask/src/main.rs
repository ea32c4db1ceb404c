//! Development tasks: `cargo xtask --help`.

mod accuracy;
#[cfg(feature = "bench")]
mod bench;
mod hashes;
mod sweep;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Judge the math functions against MPFR, and compare devices on them
    Sweep(sweep::Sweep),
    /// Regenerate the hashes that `samebits verify` expects
    Hashes {
        /// Fail if the committed file differs, instead of rewriting it
        #[arg(long)]
        check: bool,
    },
    /// Merge sweeps' records, and generate docs/accuracy.md from them
    Accuracy(accuracy::Accuracy),
    /// Measure speed
    #[cfg(feature = "bench")]
    #[command(subcommand)]
    Bench(bench::Bench),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Sweep(sweep) => sweep.run(),
        Task::Hashes { check } => hashes::run(check),
        Task::Accuracy(accuracy) => accuracy.run(),
        #[cfg(feature = "bench")]
        Task::Bench(bench) => bench.run(),
    }
}
