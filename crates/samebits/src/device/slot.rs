//! A launch's arguments without their types.

use super::layout::Layout;
use super::storage::Storage;
use samebits_ir::{Parameter, Part};

/// The elements of a launch, row by row.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    pub fn line(len: usize) -> Self {
        Self { rows: 1, columns: len }
    }

    pub fn len(self) -> usize {
        self.rows.saturating_mul(self.columns)
    }
}

/// Where an array is.
pub enum Place<'a> {
    Host(&'a [u8]),
    HostMut(&'a mut [u8]),
    Buffer(&'a Storage),
    BufferMut(&'a mut Storage),
}

impl Place<'_> {
    pub(crate) fn storage(&self) -> Option<&Storage> {
        match self {
            Self::Buffer(storage) => Some(storage),
            Self::BufferMut(storage) => Some(storage),
            _ => None,
        }
    }

    /// The bytes, unless they are on a GPU.
    pub(crate) fn host_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Host(bytes) => Some(bytes),
            Self::HostMut(bytes) => Some(bytes),
            _ => self.storage()?.host_bytes(),
        }
    }

    /// The same, if they may be written.
    pub(crate) fn host_bytes_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Self::HostMut(bytes) => Some(bytes),
            Self::BufferMut(storage) => storage.host_bytes_mut(),
            Self::Host(_) | Self::Buffer(_) => None,
        }
    }

    fn host_address(&mut self) -> *mut u8 {
        let address = match self {
            Self::HostMut(bytes) => Some(bytes.as_mut_ptr()),
            Self::BufferMut(storage) => storage.host_bytes_mut().map(|bytes| bytes.as_mut_ptr()),
            _ => self.host_bytes().map(|bytes| bytes.as_ptr().cast_mut()),
        };
        address.expect("a CPU launch has only host memory")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Update,
}

/// One argument or output. `size` is the bytes in a record, and `len` the number of records.
pub enum Slot<'a> {
    /// One record for all elements.
    Shared(Vec<u8>),
    /// One record for each element.
    Each {
        place: Place<'a>,
        size: usize,
        len: usize,
        access: Access,
    },
    /// The same, of an array that is broadcast or strided. `place` has all the bytes that it spans.
    Strided {
        place: Place<'a>,
        size: usize,
        access: Access,
        layout: Layout,
    },
    Table {
        place: Place<'a>,
        size: usize,
        len: usize,
    },
    /// A table without records, and the zeros that reading it gives.
    EmptyTable(Vec<u8>),
    Count(u32),
    Shape(Shape),
}

impl<'a> Slot<'a> {
    /// Where its array is, if it has one.
    pub(crate) fn place(&self) -> Option<&Place<'a>> {
        match self {
            Self::Each { place, .. } | Self::Strided { place, .. } | Self::Table { place, .. } => {
                Some(place)
            }
            _ => None,
        }
    }

    /// The number that a kernel sees in this slot: a count, or a table's length.
    pub(crate) fn count(&self) -> u32 {
        match *self {
            Self::Count(count) => count,
            Self::Table { len, .. } => len as u32,
            _ => 0,
        }
    }

    /// The bits that a parameter takes from this slot, unless it takes an address.
    pub(crate) fn value(&self, parameter: &Parameter) -> Option<u64> {
        match (parameter.part, self) {
            (Part::Count, _) => Some(self.count().into()),
            (Part::Field(offset), Self::Shared(record)) => {
                let (mut bits, len) = ([0; 8], parameter.ty.bytes());
                bits[..len].copy_from_slice(&record[offset..offset + len]);
                Some(u64::from_le_bytes(bits))
            }
            (Part::Field(offset), Self::Strided { size, layout, .. }) => {
                Some(layout.field(*size, offset).into())
            }
            _ => None,
        }
    }

    /// The widest access, of up to 16 bytes, that a GPU can make at the start of this array.
    pub(crate) fn alignment(&self) -> usize {
        let (Self::Each { place, .. } | Self::Table { place, .. }) = self else { return 16 };
        let address = place.storage().and_then(|storage| storage.gpu_memory()?.cuda_address());
        1 << (address.unwrap_or(0) | 16).trailing_zeros()
    }

    pub(crate) fn host_address(&mut self) -> *mut u8 {
        match self {
            Self::Shared(bytes) | Self::EmptyTable(bytes) => bytes.as_mut_ptr(),
            Self::Each { place, .. } | Self::Strided { place, .. } | Self::Table { place, .. } => {
                place.host_address()
            }
            Self::Count(_) | Self::Shape(_) => std::ptr::null_mut(),
        }
    }

    pub(crate) fn shape(&self) -> Option<Shape> {
        match *self {
            Self::Shape(shape) => Some(shape),
            Self::Each { len, .. } => Some(Shape::line(len)),
            Self::Strided { ref layout, .. } => Some(Shape::line(layout.len())),
            _ => None,
        }
    }
}
