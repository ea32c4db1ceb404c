//! The reference hashes, and the text that holds them.

use super::case::Case;
use super::{Algorithm, Error};
use crate::{Function, Precision};
use samebits::Device;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

const HEADING: &str = "\
# Hashes of the results that `samebits verify` expects. `cargo xtask hashes` writes this file.
# function, precision, precise, fast, rough, and correct if that has code of its own
# An array algorithm has one hash for each precision.";

/// A hash of the reference results for each function, precision and portable tier.
///
/// As text, it has a line for each function and precision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hashes(BTreeMap<[String; 2], Vec<u64>>);

fn key(name: &str, precision: Precision) -> [String; 2] {
    [name.into(), precision.to_string()]
}

impl Hashes {
    /// Those that come with this version of the library.
    pub fn committed() -> Self {
        include_str!("../../hashes.txt").parse().expect("the committed hashes are well formed")
    }

    /// Takes what `device` gives for `function` as the reference.
    pub fn record(&mut self, device: &Device, function: &'static Function) -> crate::Result<()> {
        for case in Case::both(function) {
            let hashes = case.tiers().map(|tier| Ok(case.evaluate(device, tier)?.hash()));
            self.0
                .insert(key(function.name, case.precision), hashes.collect::<crate::Result<_>>()?);
        }
        Ok(())
    }

    /// The same for an array algorithm.
    pub fn record_algorithm(
        &mut self,
        device: &Device,
        algorithm: &Algorithm,
    ) -> crate::Result<()> {
        for precision in [Precision::Single, Precision::Double] {
            self.0.insert(key(algorithm.name, precision), vec![algorithm.hash(device, precision)?]);
        }
        Ok(())
    }

    pub(super) fn named(
        &self,
        function: &'static str,
        precision: Precision,
        count: usize,
    ) -> Result<&[u64], Error> {
        let hashes = self.0.get(&key(function, precision)).map(Vec::as_slice);
        hashes.filter(|hashes| hashes.len() == count).ok_or(Error::NoHash { function, precision })
    }
}

impl FromStr for Hashes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let entry = |line: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            let [function, precision, ref hashes @ ..] = words[..] else { return None };
            let hashes = hashes.iter().map(|word| u64::from_str_radix(word, 16).ok());
            let hashes =
                hashes.collect::<Option<Vec<_>>>().filter(|all| matches!(all.len(), 1 | 3 | 4));
            Some(([function.into(), precision.into()], hashes?))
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
        self.0.iter().try_for_each(|([function, precision], hashes)| {
            write!(f, "{function:<12} {precision}")?;
            hashes.iter().try_for_each(|hash| write!(f, " {hash:016x}"))?;
            writeln!(f)
        })
    }
}
