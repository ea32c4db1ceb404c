//! The wanted arrays of a file, whatever its format.

use super::conversion::{Array, Header, Role};
use crate::error::{Error, Result, require};
use crate::io::failure::file_error;
use samebits_files::element_count;

/// A larger array has its shape checked before it is read, since it may expand from next to nothing.
const FEW_ELEMENTS: usize = 1 << 20;

/// A name to look for, such as `data.af.r_correct` for a struct's field, and its array's role.
pub type Wanted = (&'static str, Role);

/// The bytes that reading a file takes.
#[derive(Clone, Copy, Default)]
pub struct MemoryNeed {
    /// For its phase history.
    pub kept: usize,
    /// Besides, until that is made.
    pub passing: usize,
    /// Besides, for the pieces of one array at a time.
    pub buffer: usize,
}

/// The variables of a file whose names were asked for, in any letter case.
pub struct Variables {
    wanted: Vec<Wanted>,
    /// Whether only to tally the need, and read no numbers.
    surveying: bool,
    pub need: MemoryNeed,
    /// The most pulses or samples of any signal so far.
    longest: usize,
    /// The most numbers that a parameter could need.
    most_numbers: usize,
    /// One that is not a sound numeric array holds its fault, which matters only if it is used.
    found: Vec<(String, Result<Array>)>,
}

impl Variables {
    pub fn new(wanted: Vec<Wanted>, surveying: bool) -> Self {
        let (need, found) = (MemoryNeed::default(), Vec::new());
        Self { wanted, surveying, need, longest: 0, most_numbers: usize::MAX, found }
    }

    /// An empty set for reading the file that this one surveyed.
    pub fn after_survey(self) -> Self {
        Self { most_numbers: 3 * self.longest, ..Self::new(self.wanted, false) }
    }

    /// Absent if the name is not wanted.
    pub fn role(&self, name: &str) -> Option<Role> {
        self.wanted
            .iter()
            .find(|(wanted, _)| wanted.eq_ignore_ascii_case(name))
            .map(|&(_, role)| role)
    }

    /// Whether a struct of this name could hold a wanted field.
    pub fn leads_to_wanted(&self, name: &str) -> bool {
        let prefix = format!("{}.", name.to_ascii_lowercase());
        self.wanted.iter().any(|(wanted, _)| wanted.starts_with(&prefix))
    }

    /// Gives `fault` to each wanted field of a struct that is not entered.
    pub fn refuse_fields(&mut self, name: &str, fault: &str) {
        let prefix = format!("{}.", name.to_ascii_lowercase());
        for (field, _) in self.wanted.clone() {
            if field.starts_with(&prefix) {
                self.keep(field, Err(Error::Data(fault.into())));
            }
        }
    }

    pub fn is_surveying(&self) -> bool {
        self.surveying
    }

    /// An array for a reader to fill, with the help of `buffer` bytes. A survey gives a fault instead.
    pub fn allocate(&mut self, header: Header, buffer: usize) -> Result<Array> {
        self.check_shape(&header)?;
        let ([kept, passing], need) = (header.bytes()?, &mut self.need);
        need.kept += kept;
        need.passing += passing;
        need.buffer = need.buffer.max(buffer);
        if self.surveying {
            Err(Error::Data("it was not read".into()))
        } else {
            Array::zeros(header)
        }
    }

    fn check_shape(&mut self, header: &Header) -> Result<()> {
        let count = element_count(&header.shape).map_err(file_error)?;
        if header.role == Role::Parameter {
            require!(
                count <= self.most_numbers.max(FEW_ELEMENTS),
                Data,
                "it has {count} numbers, which is more than the signal has use for"
            );
            return Ok(());
        }
        match header.check_signal() {
            Ok([pulses, samples]) => self.longest = self.longest.max(pulses).max(samples),
            Err(fault) if count > FEW_ELEMENTS => return Err(fault),
            Err(_) => {}
        }
        Ok(())
    }

    pub fn insert(&mut self, name: &str, array: Result<Array>) {
        self.keep(name, array.map_err(|fault| fault.about(format_args!("`{name}`"))));
    }

    /// Two of one name are ambiguous already, so a file cannot fill the memory with more.
    fn keep(&mut self, name: &str, array: Result<Array>) {
        if self.found.iter().filter(|(found, _)| found == name).count() < 2 {
            self.found.push((name.into(), array));
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.found.iter().any(|(found, _)| found.eq_ignore_ascii_case(name))
    }

    /// Takes the variable of exactly this name, or else the only one that differs from it in case.
    pub fn optional(&mut self, name: &str) -> Result<Option<Array>> {
        let exact = self.found.iter().any(|(found, _)| found == name);
        let mut matches = self.found.extract_if(.., |(found, _)| match exact {
            true => found == name,
            false => found.eq_ignore_ascii_case(name),
        });
        match (matches.next(), matches.next()) {
            (None, _) => Ok(None),
            (Some((_, array)), None) => array.map(Some),
            (Some((a, _)), Some((b, _))) => {
                Err(Error::Data(format!("both `{a}` and `{b}` could be `{name}`")))
            }
        }
    }

    pub fn required(&mut self, name: &str) -> Result<Array> {
        self.optional(name)?.ok_or_else(|| Error::Data(format!("it has no `{name}`")))
    }
}
