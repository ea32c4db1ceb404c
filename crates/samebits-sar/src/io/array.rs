//! Numeric arrays as files store them: any type, byte order and memory order.

use crate::error::{collect, require, reserve};
use crate::{Error, Result};
use num_complex::Complex64;
use samebits_files::Numbers;

pub enum Values {
    Real(Numbers),
    /// Real and imaginary parts in turn.
    Interleaved(Numbers),
    Split(Numbers, Numbers),
}

pub struct Array {
    /// Its name as the file spells it.
    pub name: String,
    pub shape: Vec<usize>,
    pub column_major: bool,
    pub values: Values,
}

impl Array {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn wrong_shape(&self, expected: impl std::fmt::Display) -> Error {
        let lengths: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        let (name, shape) = (&self.name, lengths.join(", "));
        Error::Data(format!("`{name}` has shape ({shape}), but must be {expected}"))
    }

    fn get(&self, index: usize) -> Complex64 {
        match &self.values {
            Values::Real(re) => re.get(index).into(),
            Values::Interleaved(parts) => {
                Complex64::new(parts.get(2 * index), parts.get(2 * index + 1))
            }
            Values::Split(re, im) => Complex64::new(re.get(index), im.get(index)),
        }
    }

    /// An element of a matrix.
    pub fn at(&self, row: usize, column: usize) -> Complex64 {
        self.get(match self.column_major {
            true => row + column * self.shape[0],
            false => row * self.shape[1] + column,
        })
    }

    fn check_real(&self) -> Result<()> {
        let real = matches!(self.values, Values::Real(_));
        require!(real, Data, "`{}` is complex, but must be real", self.name);
        Ok(())
    }

    /// `count` real numbers from a row or a column, or one number repeated.
    pub fn vector(&self, count: usize, each: &str) -> Result<Vec<f64>> {
        self.check_real()?;
        let len = self.len();
        if len != 1 && !(len == count && self.shape.contains(&count)) {
            return Err(
                self.wrong_shape(format!("one number, or one for each of the {count} {each}"))
            );
        }
        collect((0..count).map(|index| self.get(index % len).re))
    }

    /// `count` positions from the rows of a matrix, or one position repeated.
    pub fn positions(&self, count: usize) -> Result<Vec<[f64; 3]>> {
        self.check_real()?;
        match self.shape[..] {
            [rows, 3] if rows == count => {
                collect((0..count).map(|row| [0, 1, 2].map(|axis| self.at(row, axis).re)))
            }
            _ if self.len() == 3 => {
                collect((0..count).map(|_| [0, 1, 2].map(|axis| self.get(axis).re)))
            }
            _ => Err(self.wrong_shape(format!("({count}, 3): x, y and z for each pulse"))),
        }
    }
}

/// A signal in single precision, from its sample for each pulse and frequency.
pub fn signal(
    pulses: usize,
    samples: usize,
    sample: impl Fn(usize, usize) -> Complex64,
) -> Result<Vec<num_complex::Complex32>> {
    let mut signal = reserve(pulses * samples)?;
    for pulse in 0..pulses {
        let narrow = |z: Complex64| num_complex::Complex32::new(z.re as f32, z.im as f32);
        signal.extend((0..samples).map(|k| narrow(sample(pulse, k))));
    }
    Ok(signal)
}

/// The variables of a file whose names were asked for, in any letter case.
///
/// One that is not a sound numeric array holds its fault, which matters only if it is used.
#[derive(Default)]
pub struct Variables(Vec<(String, Result<Array, String>)>);

impl Variables {
    pub fn insert(&mut self, name: &str, array: Result<Array>) {
        self.0.push((name.into(), array.map_err(|fault| format!("`{name}`: {fault}"))));
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|(found, _)| found.eq_ignore_ascii_case(name))
    }

    /// The variable of exactly this name, or else the only one that differs from it in case.
    pub fn optional(&self, name: &str) -> Result<Option<&Array>> {
        let exact = self.0.iter().any(|(found, _)| found == name);
        let mut matches = self.0.iter().filter(|(found, _)| match exact {
            true => found == name,
            false => found.eq_ignore_ascii_case(name),
        });
        match (matches.next(), matches.next()) {
            (None, _) => Ok(None),
            (Some((_, array)), None) => {
                array.as_ref().map(Some).map_err(|e| Error::Data(e.clone()))
            }
            (Some((a, _)), Some((b, _))) => {
                Err(Error::Data(format!("both `{a}` and `{b}` could be `{name}`")))
            }
        }
    }

    pub fn required(&self, name: &str) -> Result<&Array> {
        self.optional(name)?.ok_or_else(|| Error::Data(format!("it has no `{name}`")))
    }
}
