//! The checks that keep a kernel within a launch's arguments.

use crate::backend::MAX_TABLE_BYTES;
use crate::device::{Place, Shape, Slot, Storage};
use crate::{Device, Error, MAX_LEN, Result};

/// The slots of a launch, with the names that errors call them by.
pub struct Slots<'a> {
    pub(super) device: &'a Device,
    kernel: &'static str,
    names: Vec<&'static str>,
    slots: Vec<Slot<'a>>,
    /// The number of elements, unless the slots tell it.
    len: Option<usize>,
}

impl<'a> Slots<'a> {
    pub(crate) fn new(device: &'a Device, kernel: &'static str) -> Self {
        Self { device, kernel, names: Vec::new(), slots: Vec::new(), len: None }
    }

    pub(super) fn of_len(device: &'a Device, kernel: &'static str, len: usize) -> Self {
        Self { len: Some(len), ..Self::new(device, kernel) }
    }

    pub(crate) fn as_slice(&self) -> &[Slot<'a>] {
        &self.slots
    }

    pub(crate) fn into_vec(self) -> Vec<Slot<'a>> {
        self.slots
    }

    pub(crate) fn push(&mut self, name: &'static str, slot: Slot<'a>) {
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
        let shape = self.len.map(Shape::line).or(shape).unwrap_or(Shape::line(1));
        let kernel = self.kernel;
        if let Some(len) = self.len.filter(|&len| len > MAX_LEN) {
            return Err(Error::TooLong { kernel, argument: "shape", len, limit: MAX_LEN });
        }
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
            if let Some(storage) = slot.place().and_then(Place::storage) {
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
        self.device.check_owner(self.kernel, argument, storage)
    }
}
