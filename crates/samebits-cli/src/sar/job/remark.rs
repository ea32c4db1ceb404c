//! Notes and warnings, and their options in other languages.

use crate::note;

/// Something that the user should know, and that does not stop the work.
pub enum Remark {
    /// An assumption that was made.
    Note(String),
    /// A fault in the result.
    Warning(String),
}

impl Remark {
    pub(crate) fn print(&self) {
        match self {
            Self::Note(text) => note(format_args!("note: {text}")),
            Self::Warning(text) => note(format_args!("warning: {text}")),
        }
    }
}

/// Rewrites the options that an error or a remark names. For `` `--dem-offset 3` ``, `spell` gets
/// `dem_offset` and `3`; the value may be empty.
pub fn respell(message: &str, spell: impl Fn(&str, &str) -> String) -> String {
    let mut parts = message.split("`--");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |all, part| {
        let Some((option, rest)) = part.split_once('`') else { return all + "`--" + part };
        let (name, value) = option.split_once(' ').unwrap_or((option, ""));
        all + &spell(&name.replace('-', "_"), value) + rest
    })
}
