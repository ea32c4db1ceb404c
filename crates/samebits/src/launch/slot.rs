//! A launch's arguments without their types, and the checks that keep a kernel within them.

use crate::backend::MAX_TABLE_BYTES;
use crate::device::Storage;
use crate::{Device, Error, MAX_LEN, Result};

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

impl Slot<'_> {
    /// The number that a kernel sees in this slot: a count, or a table's length.
    pub(crate) fn count(&self) -> u32 {
        match *self {
            Self::Count(count) => count,
            Self::Table { len, .. } => len as u32,
            _ => 0,
        }
    }

    pub(crate) fn host_address(&mut self) -> *mut u8 {
        match self {
            Self::Shared(bytes) | Self::EmptyTable(bytes) => bytes.as_mut_ptr(),
            Self::Each { place, .. } | Self::Table { place, .. } => place.host_address(),
            Self::Count(_) | Self::Shape(_) => std::ptr::null_mut(),
        }
    }

    fn shape(&self) -> Option<Shape> {
        match *self {
            Self::Shape(shape) => Some(shape),
            Self::Each { len, .. } => Some(Shape::line(len)),
            _ => None,
        }
    }
}

/// The slots of a launch, with the names that errors call them by.
pub struct Slots<'a> {
    pub(super) device: &'a Device,
    kernel: &'static str,
    names: Vec<&'static str>,
    slots: Vec<Slot<'a>>,
}

impl<'a> Slots<'a> {
    pub(super) fn new(device: &'a Device, kernel: &'static str) -> Self {
        Self { device, kernel, names: Vec::new(), slots: Vec::new() }
    }

    pub(super) fn push(&mut self, name: &'static str, slot: Slot<'a>) {
        self.names.push(name);
        self.slots.push(slot);
    }

    pub(super) fn as_mut_slice(&mut self) -> &mut [Slot<'a>] {
        &mut self.slots
    }

    /// The shape that the arguments agree on. With only single values, that is one element.
    pub(super) fn check(&self) -> Result<Shape> {
        let declared = self.slots.iter().filter(|slot| matches!(slot, Slot::Shape(_)));
        let shape = declared.chain(&self.slots).find_map(Slot::shape);
        let shape = shape.unwrap_or(Shape::line(1));
        let kernel = self.kernel;
        for (&argument, slot) in self.names.iter().zip(&self.slots) {
            let (len, limit) = match *slot {
                Slot::Table { len, size, .. } => {
                    (len, MAX_LEN.min((MAX_TABLE_BYTES / size as u64) as usize))
                }
                _ => (slot.shape().map_or(0, Shape::len), MAX_LEN),
            };
            if len > limit {
                return Err(Error::TooLong { kernel, argument, len, limit });
            }
            if slot.shape().is_some() {
                self.check_len(argument, len, shape.len())?;
            }
            if let Slot::Each { place, .. } | Slot::Table { place, .. } = slot
                && let Some(storage) = place.storage()
            {
                self.check_owner(argument, storage)?;
            }
        }
        Ok(shape)
    }

    pub(super) fn check_len(
        &self,
        argument: &'static str,
        len: usize,
        expected: usize,
    ) -> Result<()> {
        match len == expected {
            true => Ok(()),
            false => Err(Error::LengthMismatch { kernel: self.kernel, argument, len, expected }),
        }
    }

    pub(super) fn check_owner(&self, argument: &'static str, storage: &Storage) -> Result<()> {
        if storage.device().shares_memory_with(self.device) {
            return Ok(());
        }
        let (owner, device) = (storage.device().name().into(), self.device.name().into());
        Err(Error::WrongDevice { kernel: self.kernel, argument, owner, device })
    }
}
