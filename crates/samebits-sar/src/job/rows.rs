//! One image in ranges of rows, which several machines form and one joins.

use super::formed::Formed;
use super::remark::Remark;
use super::steps::Job;
use crate::error::{Error, OptionError, Result, reserve};
use crate::former::Former;
use crate::io::output::ImageWriter;
use num_complex::Complex32;
use samebits_focus::radar::signal::{Signal, Source};
use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

/// What became of the pulses that some rows needed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The numbers of those that were left out, because their samples are not finite.
    pub skipped: BTreeSet<usize>,
    /// Whether any other was added.
    pub any_added: bool,
}

impl Tally {
    /// Takes in the tally of more rows.
    pub fn merge(&mut self, more: Self) {
        self.skipped.extend(more.skipped);
        self.any_added |= more.any_added;
    }
}

/// A stream that notes which pulses are read.
#[derive(Debug)]
struct Noted<'a>(&'a dyn Source, Mutex<BTreeSet<usize>>);

impl Source for Noted<'_> {
    fn read(&self, pulses: Range<usize>, samples: &mut [Complex32]) -> Result<()> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner).extend(pulses.clone());
        self.0.read(pulses, samples)
    }
}

impl Job<'_> {
    /// Some rows of the image, cut as for [`Former::form_rows`].
    pub fn form_rows(
        &self,
        former: &mut Former,
        rows: Range<usize>,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<(Vec<Complex32>, Tally), OptionError> {
        let noted = match self.input.signal() {
            Signal::Stream(source) => Some(Noted(source, Mutex::default())),
            _ => None,
        };
        let signal = noted.as_ref().map_or(self.input.signal(), |noted| Signal::Stream(noted));
        let pixels = former.form_rows(signal, rows, progress);
        let pixels = pixels.map_err(|error| self.input.origin.blame(error))?;
        let skipped: BTreeSet<_> = former.skipped_pulses().collect();
        let any_added = noted.is_none_or(|Noted(_, read)| {
            read.into_inner().unwrap_or_else(PoisonError::into_inner).len() > skipped.len()
        });
        Ok((pixels, Tally { skipped, any_added }))
    }

    /// An empty vector with room for all the rows, if they fit the budget.
    pub fn room_for_rows(&self) -> Result<Vec<Complex32>, OptionError> {
        let ([nx, ny], budget) = (self.setup().grid.size(), self.setup().memory);
        match nx * ny * size_of::<Complex32>() {
            needed if needed > budget => Err(Error::Budget { needed, budget }.into()),
            _ => Ok(reserve(nx * ny)?),
        }
    }

    /// What [`form`](Self::form) gives, from all the rows in turn and their merged tally.
    pub fn join(
        &self,
        former: &Former,
        pixels: Vec<Complex32>,
        tally: &Tally,
    ) -> Result<(Formed, Vec<Remark>), OptionError> {
        let (warnings, image) = (self.skip_warnings(tally)?, former.image_of(pixels)?);
        Ok((Formed { image, provenance: self.provenance.clone() }, warnings))
    }

    /// Ends as [`write`](Self::write) does, once the [`writer`](Self::writer) has all the rows.
    pub fn finish(&self, writer: ImageWriter, tally: &Tally) -> Result<Vec<Remark>, OptionError> {
        let warnings = self.skip_warnings(tally)?;
        writer.finish()?;
        Ok(warnings)
    }

    fn skip_warnings(&self, tally: &Tally) -> Result<Vec<Remark>, OptionError> {
        let origin = &self.input.origin;
        if !tally.any_added && !tally.skipped.is_empty() {
            let cause = "every pulse that the grid needs has samples that are not finite";
            return Err(origin.blame(Error::Data(cause.into())));
        }
        Ok(origin.skip_warnings(tally.skipped.len()))
    }
}
