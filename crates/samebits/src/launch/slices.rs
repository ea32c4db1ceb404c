//! Parts of buffers as arguments and targets.

use super::argument::{Array, ArrayMut, Input};
use super::slots::Slots;
use super::target::IntoSlots;
use super::{Sink, Source};
use crate::device::{BufferSlice, BufferSliceMut, Part, Place, Slot};
use crate::{Element, Record, Result};

impl<E: Element> BufferSlice<'_, E> {
    /// The slice as the input of an array algorithm.
    pub fn source(&self) -> Source<'_, E> {
        match &self.0 {
            Part::Host(slice) => Source::Slice(slice),
            Part::Gpu(buffer) => Source::Buffer(buffer),
        }
    }
}

impl<E: Element> BufferSliceMut<'_, E> {
    /// The slice as the output of an array algorithm.
    pub fn sink(&mut self) -> Sink<'_, E> {
        match &mut self.part {
            Part::Host(slice) => Sink::Slice(slice),
            Part::Gpu(buffer) => Sink::Buffer(buffer),
        }
    }
}

impl<'a, E: Element> From<&'a mut BufferSliceMut<'_, E>> for Sink<'a, E> {
    fn from(slice: &'a mut BufferSliceMut<'_, E>) -> Self {
        slice.sink()
    }
}

impl<'a, E: Element> Array<'a, E> for &'a BufferSlice<'_, E> {
    fn place(self) -> (Place<'a>, usize) {
        match &self.0 {
            Part::Host(slice) => Array::<E>::place(*slice),
            Part::Gpu(buffer) => buffer.place(),
        }
    }
}

impl<'a, E: Element> Input<'a, E> for &'a BufferSlice<'_, E> {
    fn input(self) -> Slot<'a> {
        self.source().input()
    }
}

impl<'a, E: Element> ArrayMut<'a, E> for &'a mut BufferSliceMut<'_, E> {
    fn place_mut(self) -> (Place<'a>, usize) {
        self.sink().place_mut()
    }
}

impl<'a, R: Record> IntoSlots<'a, R> for &'a mut BufferSliceMut<'_, R::Element> {
    fn check(&self, slots: &Slots<'a>, len: usize) -> Result<()> {
        if let Part::Gpu(buffer) = &self.part {
            slots.check_owner("output", &buffer.storage)?;
        }
        slots.check_len("output", self.len(), len)
    }

    fn add_to(self, slots: &mut Slots<'a>, len: usize) -> Result<()> {
        IntoSlots::<R>::add_to(self.sink(), slots, len)
    }
}
