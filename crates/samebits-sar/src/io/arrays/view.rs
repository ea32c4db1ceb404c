//! Another language's arrays, which are checked and converted as a file's are.

use super::conversion::{Header, PIECE_BYTES, Parts};
use super::phase_history;
use super::variables::Variables;
use crate::error::Result;
use crate::history::PhaseHistory;
use num_complex::Complex32;
use samebits_files::Encoding;

/// A contiguous array of any numeric type. It serves the Python package, and may change in any
/// release.
pub struct ArrayView<'a> {
    /// Its name in an `.npz`, such as `signal`.
    pub name: String,
    /// The length along each axis.
    pub shape: Vec<usize>,
    /// Whether the first index changes fastest.
    pub column_major: bool,
    /// Whether the numbers are real and imaginary parts in turn.
    pub complex: bool,
    /// How each number, or each part, is stored.
    pub encoding: Encoding,
    /// Exactly the numbers.
    pub bytes: &'a [u8],
}

impl ArrayView<'_> {
    /// The phase history that a file of these arrays would hold.
    pub fn phase_history(views: Vec<Self>) -> Result<PhaseHistory> {
        phase_history::history(&mut variables(views))
    }

    /// For the array `signal`: the numbers of pulses and of samples in each, and all samples.
    pub fn into_signal(self) -> Result<([usize; 2], Vec<Complex32>)> {
        variables(vec![self]).required("signal")?.into_signal()
    }
}

fn variables(views: Vec<ArrayView<'_>>) -> Variables {
    let mut variables = Variables::new(phase_history::WANTED.into(), false);
    for ArrayView { name, shape, column_major, complex, encoding, bytes } in views {
        let Some(role) = variables.role(&name) else { continue };
        let header = Header { name: name.clone(), role, shape, column_major, complex };
        let array = variables.allocate(header, 0).map(|mut array| {
            let parts = Parts::all(complex);
            let firsts = (0..).step_by(PIECE_BYTES / parts.element_bytes(encoding));
            for (piece, first) in bytes.chunks(PIECE_BYTES).zip(firsts) {
                array.store(first, piece, encoding, parts);
            }
            array
        });
        variables.insert(&name, array);
    }
    variables
}
