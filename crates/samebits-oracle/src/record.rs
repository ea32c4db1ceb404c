//! The results of sweeps, as a file of tab-separated values.

use crate::Subject;
use anyhow::{Context, Result, bail};
use samebits_catalog::{Precision, Tier};
use std::path::Path;

/// Where the committed records are, from the root of the repository.
pub const FILE: &str = "docs/accuracy.tsv";

const HEADER: &str = "function\tprecision\ttier\terror\tinput\tinputs\tdevices\tabsolute\toddities";

/// What a sweep found for one function, precision and tier.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The function's name.
    pub function: String,
    /// The precision.
    pub precision: Precision,
    /// The tier.
    pub tier: Tier,
    /// The largest error, in the unit of the tier's bound, or in ULP for the native tier.
    pub error: f64,
    /// Its input, as [`Subject::show`] writes it.
    pub input: String,
    /// How many inputs were tried.
    pub inputs: u64,
    /// The devices that gave the same bits for all of them.
    pub devices: String,
    /// The native tier's largest absolute error.
    pub absolute: Option<f64>,
    /// What the native tier does with special inputs.
    pub oddities: String,
}

impl Record {
    /// Whether it is about this function and precision.
    pub fn is_of(&self, subject: Subject) -> bool {
        self.function == subject.function.name && self.precision == subject.precision
    }

    fn parse(line: &str) -> Result<Self> {
        let fields: Vec<_> = line.split('\t').collect();
        let [function, precision, tier, error, input, inputs, devices, ref native @ ..] =
            fields[..]
        else {
            bail!("it has only {} fields", fields.len());
        };
        Ok(Self {
            function: function.into(),
            precision: precision.parse()?,
            tier: tier.parse()?,
            error: error.parse()?,
            input: input.into(),
            inputs: inputs.parse()?,
            devices: devices.into(),
            absolute: native.first().map(|absolute| absolute.parse()).transpose()?,
            oddities: native.get(1).copied().unwrap_or_default().into(),
        })
    }

    fn line(&self) -> String {
        let Self { function, precision, tier, error, input, inputs, devices, .. } = self;
        let native = self.absolute.map(|absolute| format!("\t{absolute:.3e}\t{}", self.oddities));
        let native = native.as_deref().unwrap_or_default().trim_end();
        format!(
            "{function}\t{precision}\t{tier}\t{error:.6e}\t{input}\t{inputs}\t{devices}{native}\n"
        )
    }

    /// A sweep without a GPU leaves the native tier's record alone. The correct tier is swept apart too.
    fn is_replaced_by(&self, new: &Self) -> bool {
        let key = |r: &Self| (r.precision, r.tier == Tier::Native, r.tier == Tier::Correct);
        self.function == new.function && key(self) == key(new)
    }
}

/// The records in a file.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    let parse = |(index, line)| {
        Record::parse(line).with_context(|| format!("line {} of {}", index + 1, path.display()))
    };
    text.lines().enumerate().filter(|(_, line)| *line != HEADER).map(parse).collect()
}

/// Adds records to a file, in place of its older ones of the same function and precision.
pub fn merge(path: &Path, new: &[Record]) -> Result<()> {
    let mut records = if path.exists() { read(path)? } else { Vec::new() };
    records.retain(|old| !new.iter().any(|new| old.is_replaced_by(new)));
    records.extend_from_slice(new);
    records.sort_by_key(|r| (r.function.clone(), r.precision as u8, r.tier as u8));
    let text = format!("{HEADER}\n{}", records.iter().map(Record::line).collect::<String>());
    // A sweep may be stopped at any moment, and must not take the earlier records with it.
    let draft = path.with_extension("draft");
    std::fs::write(&draft, text)
        .and_then(|()| std::fs::rename(&draft, path))
        .with_context(|| format!("writing {}", path.display()))
}
