//! What is added to what, without their types.

use super::digits::is_signed;
use crate::device::{Place, Slot, Storage};
use crate::lanes::record::ScalarType;
use crate::launch::Untyped;
use crate::{Device, Element, Error, MAX_LEN, Result, Source};

/// The name in messages.
pub const NAME: &str = "add_at";

/// Each of `count` indices names one of the target's rows, and has a term for each of its cells.
#[derive(Clone, Copy)]
pub struct Job {
    pub index: ScalarType,
    /// A cell's. A complex number is two cells.
    pub value: ScalarType,
    pub count: usize,
    pub rows: usize,
    /// The cells in a row.
    pub width: usize,
    /// Whether negative indices count from the end.
    pub wraps: bool,
}

/// Where the indices and terms come from.
pub enum Terms<'a> {
    Arrays(Array<'a>, Array<'a>),
    /// A kernel that gives this many indices for each element, and then their terms.
    Kernel(Untyped<'a>, usize),
}

/// Scalars that are only read.
#[derive(Clone, Copy)]
pub enum Array<'a> {
    Host(&'a [u8]),
    Buffer(&'a Storage),
    /// One or two scalars, over and over.
    Repeated(&'a [u8]),
}

/// An index that names no row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub position: usize,
    /// With the sign extended.
    pub bits: u64,
}

impl Job {
    pub fn cells(self) -> usize {
        self.rows * self.width
    }

    pub fn terms(self) -> usize {
        self.count.saturating_mul(self.width)
    }

    pub fn check_size(self) -> Result<()> {
        let lens = [("indices", self.count), ("values", self.terms()), ("target", self.cells())];
        match lens.into_iter().find(|&(_, len)| len > MAX_LEN) {
            Some((argument, len)) => {
                Err(Error::TooLong { kernel: NAME, argument, len, limit: MAX_LEN })
            }
            None => Ok(()),
        }
    }

    pub fn refuse(self, Fault { position, bits }: Fault) -> Error {
        let index = if is_signed(self.index) { bits.cast_signed().into() } else { bits.into() };
        match index < 0 && !self.wraps {
            true => Error::NegativeBin { index, position },
            false => Error::IndexOutOfRange { index, position, len: self.rows },
        }
    }

    pub fn overflow(self, cell: usize) -> Error {
        let sign = if is_signed(self.value) { 'i' } else { 'u' };
        Error::BinOverflow { bin: cell, integer: format!("{sign}{}", 8 * self.value.bytes()) }
    }
}

impl<'a> Array<'a> {
    /// With its number of elements, unless it is one value for all.
    pub fn of<E: Element>(source: &'a Source<'_, E>) -> (Self, Option<usize>) {
        match source {
            Source::Value(value) => (Self::Repeated(bytemuck::bytes_of(value)), None),
            Source::Slice(slice) => (Self::Host(bytemuck::cast_slice(slice)), Some(slice.len())),
            Source::Buffer(buffer) => (Self::Buffer(&buffer.storage), Some(buffer.len())),
        }
    }

    pub fn check_owner(self, device: &Device, argument: &'static str) -> Result<()> {
        match self {
            Self::Buffer(storage) => device.check_owner(NAME, argument, storage),
            _ => Ok(()),
        }
    }

    /// Unless they are on a GPU.
    pub fn host_bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Host(bytes) | Self::Repeated(bytes) => Some(bytes),
            Self::Buffer(storage) => storage.host_bytes(),
        }
    }

    /// The bits that are kept of a scalar's number, to give its place.
    pub fn mask(self, ty: ScalarType) -> u32 {
        match self {
            Self::Repeated(bytes) => (bytes.len() / ty.bytes() - 1) as u32,
            _ => u32::MAX,
        }
    }

    pub fn slot(self, ty: ScalarType) -> Slot<'a> {
        let place = match self {
            Self::Host(bytes) | Self::Repeated(bytes) => Place::Host(bytes),
            Self::Buffer(storage) => Place::Buffer(storage),
        };
        Slot::Table { place, size: ty.bytes(), len: 1 }
    }
}
