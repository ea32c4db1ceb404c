//! Numeric arrays, converted piece by piece from any type, byte order and memory order.
//!
//! A signal goes straight to its final form, so that reading it takes hardly more than holding it.

use crate::error::{Error, Result, collect, no_room};
use crate::io::failure::{file_error, unreadable};
use num_complex::Complex32;
use samebits_files::{Encoding, element_count};
use samebits_focus::radar::collection::Collection;
use samebits_focus::radar::pulse::Pulse;
use std::io::Read;

/// The bytes converted at a time. A piece should span many columns, to transpose quickly.
pub const PIECE_BYTES: usize = 1 << 22;

/// What an array is for, which decides how it is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Real numbers in double precision.
    Parameter,
    /// A matrix of complex samples in single precision.
    Signal { pulse_axis: usize },
}

/// What a file says of an array before its numbers.
pub struct Header {
    /// Its name as the file spells it.
    pub name: String,
    pub role: Role,
    pub shape: Vec<usize>,
    pub column_major: bool,
    pub complex: bool,
}

/// Which parts of each element a run of stored numbers holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    Real,
    Imaginary,
    /// Real and imaginary in turn.
    Both,
}

impl Parts {
    /// For formats that keep an element's parts together.
    pub fn all(complex: bool) -> Self {
        if complex { Self::Both } else { Self::Real }
    }

    pub fn element_bytes(self, encoding: Encoding) -> usize {
        encoding.size * if self == Self::Both { 2 } else { 1 }
    }
}

impl Header {
    pub fn wrong_shape(&self, expected: impl std::fmt::Display) -> Error {
        let lengths: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        let (name, shape) = (&self.name, lengths.join(", "));
        Error::Data(format!("`{name}` has shape ({shape}), but must be {expected}"))
    }

    /// Pulses and samples, if it is a signal and a matrix.
    fn signal_size(&self) -> Option<[usize; 2]> {
        match (self.role, &self.shape[..]) {
            (Role::Signal { pulse_axis }, shape @ [_, _]) => {
                Some([shape[pulse_axis], shape[1 - pulse_axis]])
            }
            _ => None,
        }
    }

    /// Pulses and samples, if it is a signal that can be imaged.
    pub fn check_signal(&self) -> Result<[usize; 2]> {
        let Some([pulses, samples]) = self.signal_size() else {
            return Err(self.wrong_shape(match self.role {
                Role::Signal { pulse_axis: 0 } => "(pulses, samples)",
                _ => "(samples, pulses)",
            }));
        };
        Collection::check_size(pulses, samples)?;
        Ok([pulses, samples])
    }

    /// The bytes that it comes to in a phase history, and those needed only until that is made.
    pub fn bytes(&self) -> Result<[usize; 2]> {
        // Each pulse's nine parameters are first gathered in vectors of their own.
        const GATHERED: usize = 9 * size_of::<f64>();
        let values = element_count(&self.shape).map_err(file_error)? * size_of::<Complex32>();
        Ok(match self.signal_size().filter(|_| values > 0) {
            Some([pulses, _]) => [values + pulses * size_of::<Pulse>(), pulses * GATHERED],
            None => [0, values],
        })
    }
}

enum Values {
    /// In the order of the file.
    Real(Vec<f64>),
    /// Pulse by pulse.
    Signal(Vec<Complex32>),
}

pub struct Array {
    pub header: Header,
    values: Values,
}

impl Array {
    pub fn zeros(header: Header) -> Result<Self> {
        let len = element_count(&header.shape).map_err(file_error)?;
        let values = match header.signal_size() {
            Some(_) => bytemuck::try_zeroed_vec(len).map(Values::Signal),
            None => bytemuck::try_zeroed_vec(len).map(Values::Real),
        };
        Ok(Self { header, values: values.map_err(|()| no_room::<Complex32>(len))? })
    }

    pub fn len(&self) -> usize {
        self.header.shape.iter().product()
    }

    /// Reads these parts of all elements.
    pub fn read(&mut self, mut source: impl Read, encoding: Encoding, parts: Parts) -> Result<()> {
        let (len, size) = (self.len(), parts.element_bytes(encoding));
        let mut piece = Vec::new();
        for first in (0..len).step_by(PIECE_BYTES / size) {
            piece.resize(PIECE_BYTES.min((len - first) * size), 0);
            source.read_exact(&mut piece).map_err(unreadable)?;
            self.store(first, &piece, encoding, parts);
        }
        Ok(())
    }

    /// Converts these parts of a run of elements, of which `first` come before it in the file.
    pub fn store(&mut self, first: usize, bytes: &[u8], encoding: Encoding, parts: Parts) {
        let count = bytes.len() / parts.element_bytes(encoding);
        let signal = match &mut self.values {
            Values::Signal(signal) => signal,
            // A complex parameter is refused if it is used, so its values do not matter.
            Values::Real(values) => {
                let run = values[first..first + count].iter_mut();
                return run.enumerate().for_each(|(k, value)| *value = encoding.get(bytes, k));
            }
        };
        let number = |k| encoding.get(bytes, k) as f32;
        let convert = |k, sample: &mut Complex32| match parts {
            Parts::Real => sample.re = number(k),
            Parts::Imaginary => sample.im = number(k),
            Parts::Both => *sample = Complex32::new(number(2 * k), number(2 * k + 1)),
        };
        let fastest_axis = usize::from(!self.header.column_major);
        match self.header.signal_size() {
            Some([pulses, samples])
                if self.header.role == (Role::Signal { pulse_axis: fastest_axis }) =>
            {
                for start in 0..count.min(pulses) {
                    let (pulse, sample) = ((first + start) % pulses, (first + start) / pulses);
                    let row = &mut signal[pulse * samples + sample..];
                    (start..count)
                        .step_by(pulses)
                        .zip(row)
                        .for_each(|(k, sample)| convert(k, sample));
                }
            }
            _ => (0..count).zip(&mut signal[first..]).for_each(|(k, sample)| convert(k, sample)),
        }
    }

    /// The numbers of pulses and of samples in each, and all samples.
    pub fn into_signal(self) -> Result<([usize; 2], Vec<Complex32>)> {
        match (self.header.check_signal()?, self.values) {
            (size, Values::Signal(signal)) => Ok((size, signal)),
            (_, Values::Real(_)) => unreachable!("a signal's matrix is kept as samples"),
        }
    }

    fn reals(&self) -> Result<&[f64]> {
        match &self.values {
            Values::Real(values) if !self.header.complex => Ok(values),
            _ => Err(Error::Data(format!("`{}` is complex, but must be real", self.header.name))),
        }
    }

    /// `count` real numbers from a row or a column, or one number repeated.
    pub fn vector(&self, count: usize, each: &str) -> Result<Vec<f64>> {
        let (values, len) = (self.reals()?, self.len());
        if len != 1 && !(len == count && self.header.shape.contains(&count)) {
            let expected = format!("one number, or one for each of the {count} {each}");
            return Err(self.header.wrong_shape(expected));
        }
        collect((0..count).map(|index| values[index % len]))
    }

    /// `count` positions from the rows of a matrix, or one position repeated.
    pub fn positions(&self, count: usize) -> Result<Vec<[f64; 3]>> {
        let (values, header) = (self.reals()?, &self.header);
        let [row_step, axis_step] = match header.shape[..] {
            [rows, 3] if rows == count && header.column_major => [1, count],
            [rows, 3] if rows == count => [3, 1],
            _ if values.len() == 3 => [0, 1],
            _ => return Err(header.wrong_shape(format!("({count}, 3): x, y and z for each pulse"))),
        };
        collect(
            (0..count).map(|row| [0, 1, 2].map(|axis| values[row * row_step + axis * axis_step])),
        )
    }
}
