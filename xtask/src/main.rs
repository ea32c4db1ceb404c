//! Development tasks: `cargo xtask --help`.

mod coefficients;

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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Coefficients { check } => coefficients::run(check),
    }
}
