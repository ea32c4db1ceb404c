//! From a kernel and its arguments to a run on a device.

mod argument;
#[cfg(test)]
mod block_tests;
mod dynamic;
#[cfg(test)]
mod faults;
mod slices;
mod slots;
mod target;
mod untyped;

pub use argument::{Argument, Given, IntoSlot, given};
pub(crate) use argument::{ArrayMut, Input, reads, updates, writes};
pub use dynamic::{Sink, Source};
pub(crate) use slots::Slots;
pub(crate) use target::IntoSlots;
pub use target::Target;
pub use untyped::{Lent, Untyped};

use crate::code::Code;
use crate::signature::{Kernel, Parameters};
use crate::{Buffer, Device, Element, Record, Result};
use argument::GivenList;
use std::marker::PhantomData;
use target::{Collect, Flat};

/// A kernel and its arguments, ready to run. `name::launch(&device, ..)` makes one.
///
/// Nothing runs until a method says where the results go. A GPU may still be at work when that
/// method returns; later launches and reads wait for it.
#[must_use = "a launch does nothing until `collect`, `write`, `sum` or the like is called"]
pub struct Launch<'a, K> {
    /// One slot for each of `K`'s parameters, of the kind and size that its type asks for.
    slots: Slots<'a>,
    kernel: PhantomData<K>,
}

/// Pairs `K` with one argument for each of its parameters.
pub fn launch<'a, K: Kernel>(
    device: &'a Device,
    arguments: impl GivenList<'a, K::Parameters>,
) -> Launch<'a, K> {
    const { assert!(K::Parameters::INDICES <= 1, "a kernel has at most one `Index` parameter") };
    let mut slots = Slots::new(device, K::NAME);
    arguments.each_slot(&mut |name, slot| slots.push(name, slot));
    Launch { slots, kernel: PhantomData }
}

impl<'a, K: Kernel> Launch<'a, K> {
    /// Runs the kernel and returns its results in a `Vec`, or one `Vec` for each of a tuple.
    pub fn collect(self) -> Result<<K::Output as Collect>::Vecs>
    where
        K::Output: Collect,
    {
        let mut vecs = Default::default();
        self.finish(K::Output::target(&mut vecs))?;
        Ok(vecs)
    }

    /// Runs the kernel and writes its results to `target`. See [`Target`] for what that can be.
    pub fn write(self, target: impl Target<'a, K::Output>) -> Result<()> {
        self.finish(target)
    }

    /// Runs a kernel that returns an array, and writes the arrays end to end into `buffer`.
    pub fn write_flat<E: Element, const N: usize>(self, buffer: &'a mut Buffer<E>) -> Result<()>
    where
        K::Output: Record<Element = [E; N]>,
    {
        self.finish(Flat::<E, N>(buffer))
    }

    fn finish(self, target: impl IntoSlots<'a, K::Output>) -> Result<()> {
        // SAFETY: the types of `launch` and `target` match the slots to `K`.
        unsafe { finish(self.slots, target, const { &Code::of::<K>() }) }
    }
}

/// Kernels that return the same type share one copy of this.
///
/// # Safety
/// The slots and the target must be those that `kernel` takes.
#[inline(never)]
unsafe fn finish<'a, O>(
    mut slots: Slots<'a>,
    target: impl IntoSlots<'a, O>,
    kernel: &Code,
) -> Result<()> {
    let shape = slots.check()?;
    target.check(&slots, shape.len())?;
    target.add_to(&mut slots, shape.len())?;
    if shape.len() == 0 {
        return Ok(());
    }
    // SAFETY: the checks match the slots to the shape and the device.
    unsafe { slots.device.run(kernel, shape, slots.as_mut_slice()) }
}

impl<K: Kernel<Output = ()>> Launch<'_, K> {
    /// Runs a kernel that returns nothing, and only updates its `&mut` arguments.
    pub fn run(self) -> Result<()> {
        self.finish(())
    }
}
