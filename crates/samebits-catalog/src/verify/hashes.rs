//! The reference hashes, and the text that holds them.

use super::case::Case;
use super::{Error, TIERS};
use crate::Function;
use samebits::Device;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

const HEADING: &str = "\
# Hashes of the results that `samebits verify` expects. `cargo xtask hashes` writes this file.
# function, precision, precise, fast, rough";

/// A hash of the reference results for each function, precision and portable tier.
///
/// As text, it has a line for each function and precision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hashes(BTreeMap<[String; 2], [u64; TIERS.len()]>);

fn key(case: &Case) -> [String; 2] {
    [case.function.name.into(), case.precision.to_string()]
}

impl Hashes {
    /// Those that come with this version of the library.
    pub fn committed() -> Self {
        include_str!("../../hashes.txt").parse().expect("the committed hashes are well formed")
    }

    /// Takes what `device` gives for `function` as the reference.
    pub fn record(&mut self, device: &Device, function: &'static Function) -> crate::Result<()> {
        for case in Case::both(function) {
            let [precise, fast, rough] = TIERS.map(|tier| case.evaluate(device, tier));
            self.0.insert(key(&case), [precise?.hash(), fast?.hash(), rough?.hash()]);
        }
        Ok(())
    }

    pub(super) fn of(&self, case: &Case) -> Result<[u64; TIERS.len()], Error> {
        let missing = Error::NoHash { function: case.function.name, precision: case.precision };
        self.0.get(&key(case)).copied().ok_or(missing)
    }
}

impl FromStr for Hashes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let entry = |line: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            let [function, precision, precise, fast, rough] = words[..] else { return None };
            let hash = |word| u64::from_str_radix(word, 16).ok();
            Some(([function.into(), precision.into()], [hash(precise)?, hash(fast)?, hash(rough)?]))
        };
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let entries =
            lines.map(|line| entry(line).ok_or_else(|| Error::Malformed { line: line.into() }));
        entries.collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Hashes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING}")?;
        self.0.iter().try_for_each(|([function, precision], [precise, fast, rough])| {
            writeln!(f, "{function:<12} {precision} {precise:016x} {fast:016x} {rough:016x}")
        })
    }
}
