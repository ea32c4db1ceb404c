//! Arguments and targets whose form is chosen at run time.

use super::argument::{ArrayMut, Input};
use super::slots::Slots;
use super::target::IntoSlots;
use crate::device::{Place, Slot, zeroed_vec};
use crate::{Buffer, Device, Element, Error, MAX_LEN, Record, Result};

/// Any [`Argument`](crate::Argument) for a parameter that is a [`Record`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Source<'a, E: Element> {
    /// One value for all elements.
    Value(E),
    /// An array in host memory.
    Slice(&'a [E]),
    /// An array on the device.
    Buffer(&'a Buffer<E>),
}

impl<'a, E: Element> Input<'a, E> for Source<'a, E> {
    fn input(self) -> Slot<'a> {
        match self {
            Self::Value(value) => Input::<E>::input(value),
            Self::Slice(slice) => Input::<E>::input(slice),
            Self::Buffer(buffer) => Input::<E>::input(buffer),
        }
    }
}

/// Any [`Target`](crate::Target) for a result that is a [`Record`].
#[non_exhaustive]
pub enum Sink<'a, E: Element> {
    /// Host memory of the launch's length.
    Slice(&'a mut [E]),
    /// Host memory that is given the launch's length.
    Vec(&'a mut Vec<E>),
    /// An array on the device, which is given the launch's length.
    Buffer(&'a mut Buffer<E>),
}

impl<E: Element> Sink<'_, E> {
    /// The same place, for one launch.
    pub fn reborrow(&mut self) -> Sink<'_, E> {
        match self {
            Self::Slice(slice) => Sink::Slice(slice),
            Self::Vec(vec) => Sink::Vec(vec),
            Self::Buffer(buffer) => Sink::Buffer(buffer),
        }
    }
}

impl<'a, E: Element> Sink<'a, E> {
    /// Gives it the length of what `kernel` is about to write, or else leaves it as it is and fails.
    pub(crate) fn prepare(
        &mut self,
        device: &Device,
        kernel: &'static str,
        len: usize,
    ) -> Result<()> {
        let argument = "output";
        match self {
            _ if len > MAX_LEN => {
                return Err(Error::TooLong { kernel, argument, len, limit: MAX_LEN });
            }
            Self::Slice(slice) if slice.len() != len => {
                return Err(Error::LengthMismatch {
                    kernel,
                    argument,
                    len: slice.len(),
                    expected: len,
                });
            }
            Self::Slice(_) => {}
            Self::Vec(vec) if vec.len() < len => **vec = zeroed_vec(len)?,
            Self::Vec(vec) => vec.truncate(len),
            Self::Buffer(buffer) => {
                device.check_owner(kernel, argument, &buffer.storage)?;
                buffer.set_len(len)?;
            }
        }
        Ok(())
    }

    /// The elements, unless they are in a buffer that is empty or on a GPU.
    pub(crate) fn on_host(self) -> Option<&'a mut [E]> {
        match self {
            Self::Slice(slice) => Some(slice),
            Self::Vec(vec) => Some(vec),
            Self::Buffer(buffer) => buffer.on_host_mut(),
        }
    }
}

macro_rules! sinks {
    ($([$($generics:tt)*] $Array:ty: $Variant:ident),*) => {$(
        impl<'a, E: Element, $($generics)*> From<&'a mut $Array> for Sink<'a, E> {
            fn from(array: &'a mut $Array) -> Self {
                Self::$Variant(array)
            }
        }
    )*};
}
sinks!([] [E]: Slice, [const N: usize] [E; N]: Slice, [] Vec<E>: Vec, [] Buffer<E>: Buffer);

impl<'a, E: Element> ArrayMut<'a, E> for Sink<'a, E> {
    fn place_mut(self) -> (Place<'a>, usize) {
        match self {
            Self::Slice(slice) => slice.place_mut(),
            Self::Vec(vec) => vec.place_mut(),
            Self::Buffer(buffer) => buffer.place_mut(),
        }
    }
}

impl<'a, R: Record> IntoSlots<'a, R> for Sink<'a, R::Element> {
    fn check(&self, slots: &Slots<'a>, len: usize) -> Result<()> {
        match self {
            Self::Slice(slice) => IntoSlots::<R>::check(slice, slots, len),
            Self::Vec(vec) => IntoSlots::<R>::check(vec, slots, len),
            Self::Buffer(buffer) => IntoSlots::<R>::check(buffer, slots, len),
        }
    }

    fn add_to(self, slots: &mut Slots<'a>, len: usize) -> Result<()> {
        match self {
            Self::Slice(slice) => IntoSlots::<R>::add_to(slice, slots, len),
            Self::Vec(vec) => IntoSlots::<R>::add_to(vec, slots, len),
            Self::Buffer(buffer) => IntoSlots::<R>::add_to(buffer, slots, len),
        }
    }
}
