//! What the command says on stderr.

use crate::text::spelled;
use samebits_sar::job::Remark;
use std::io::{self, Write};

/// A fault in the options that shows only after they are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Writes a line to stderr, if there is one to write to.
pub fn note(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn remark(remark: &Remark) {
    note(format_args!("{}", spelled(&remark.labelled())));
}
