//! Writes the hashes that `samebits verify` expects.

use anyhow::{Context, Result, ensure};
use samebits::Device;
use samebits_catalog::Function;
use samebits_catalog::verify::{Algorithm, Hashes};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/samebits-catalog/hashes.txt");

pub fn run(check: bool) -> Result<()> {
    let old = std::fs::read_to_string(PATH).context(PATH)?;
    // A build with only some of the functions keeps the lines of the others.
    let mut hashes = match option_env!("SAMEBITS_ONLY") {
        Some(_) => old.parse()?,
        None => Hashes::default(),
    };
    let device = Device::open("cpu")?;
    Function::all().try_for_each(|function| hashes.record(&device, function))?;
    Algorithm::all().try_for_each(|algorithm| hashes.record_algorithm(&device, algorithm))?;
    let new = hashes.to_string();
    // Writing the same text again would make Cargo rebuild the catalog.
    if new == old {
        println!("the hashes are up to date");
        return Ok(());
    }
    let changed = new.lines().filter(|line| !old.lines().any(|old| old == *line));
    changed.for_each(|line| println!("{line}"));
    ensure!(!check, "the committed hashes are out of date; run `cargo xtask hashes`");
    std::fs::write(PATH, new).context(PATH)
}
