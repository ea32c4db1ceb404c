//! Launches whose kernel and types are known only at run time.

use super::Launch;
use super::slots::Slots;
use crate::code::Code;
use crate::device::{Access, Form, Layout, Place, Runner, Shape, Slot, Storage};
use crate::signature::Kernel;
use crate::{Device, Result};
use samebits_ir::Program;
use std::sync::Arc;

/// A kernel with its arguments, but without their types or its outputs.
pub struct Untyped<'a> {
    pub(crate) slots: Slots<'a>,
    pub(crate) code: &'a Code,
}

/// An array in another library's memory, in any layout.
pub struct Lent {
    memory: Memory,
    /// The bytes in an element.
    size: usize,
    len: usize,
    /// `None` if the elements lie one after another.
    layout: Option<Layout>,
}

enum Memory {
    Host(*mut [u8]),
    Cuda(Storage),
}

// SAFETY: it is only an address, for which its maker vouches on any thread.
unsafe impl Send for Lent {}

impl Lent {
    /// The array whose first element is at `address`: on this CUDA device, or else in host memory.
    /// `axes` has each one's extent and its stride in bytes, from the innermost on.
    ///
    /// # Safety
    /// The bytes between its elements must be one allocation, and last until this is dropped and its
    /// launches have finished. Until then nothing else may write them, or read them if a launch does.
    pub unsafe fn new(
        cuda: Option<&Device>,
        address: usize,
        size: usize,
        axes: impl Iterator<Item = (usize, isize)> + Clone,
    ) -> Result<Self> {
        let len = axes.clone().map(|(extent, _)| extent).product();
        let layout = Layout::new(size, axes);
        let (before, bytes) =
            layout.as_ref().map_or((0, len * size), |l| (l.start(), l.span(size)));
        let memory = match cuda {
            // SAFETY: passed on to the caller.
            Some(device) => Memory::Cuda(unsafe { device.borrow_bytes(address - before, bytes) }?),
            None => {
                let start = std::ptr::with_exposed_provenance_mut(address - before);
                Memory::Host(std::ptr::slice_from_raw_parts_mut(start, bytes))
            }
        };
        Ok(Self { memory, size, len, layout })
    }

    fn place(&self) -> Place<'_> {
        match &self.memory {
            // SAFETY: the caller of `new` vouches for these bytes.
            Memory::Host(bytes) => Place::Host(unsafe { &**bytes }),
            Memory::Cuda(storage) => Place::Buffer(storage),
        }
    }

    fn place_mut(memory: &mut Memory) -> Place<'_> {
        match memory {
            // SAFETY: the caller of `new` vouches for these bytes.
            Memory::Host(bytes) => Place::HostMut(unsafe { &mut **bytes }),
            Memory::Cuda(storage) => Place::BufferMut(storage),
        }
    }

    /// The slot through which a launch writes it.
    pub(crate) fn output(&mut self) -> Slot<'_> {
        Self::slot(Self::place_mut(&mut self.memory), [self.size, self.len], self.layout.clone())
    }

    fn slot<'a>(place: Place<'a>, [size, len]: [usize; 2], layout: Option<Layout>) -> Slot<'a> {
        let access = match place {
            Place::Host(_) | Place::Buffer(_) => Access::Read,
            Place::HostMut(_) | Place::BufferMut(_) => Access::Write,
        };
        match layout {
            None => Slot::Each { place, size, len, access },
            Some(layout) => Slot::Strided { place, size, access, layout },
        }
    }
}

impl<'a, K: Kernel> Launch<'a, K> {
    #[doc(hidden)]
    pub fn untyped(self) -> Untyped<'a> {
        Untyped { slots: self.slots, code: const { &Code::of::<K>() } }
    }
}

impl<'a> Untyped<'a> {
    /// A launch of `len` elements, which has no arguments yet.
    pub fn new(device: &'a Device, code: &'a Code, len: usize) -> Self {
        Self { slots: Slots::of_len(device, code.name, len), code }
    }

    /// Adds one record for all elements. One of a byte or two is zero-extended.
    pub fn value(&mut self, record: &[u8]) {
        let mut bytes = vec![0; record.len().max(4)];
        bytes[..record.len()].copy_from_slice(record);
        self.slots.push("argument", Slot::Shared(bytes));
    }

    /// Adds an array with a record for each element.
    pub fn array(&mut self, array: &'a Lent) {
        let slot = Lent::slot(array.place(), [array.size, array.len], array.layout.clone());
        self.slots.push("argument", slot);
    }

    /// Adds a table.
    ///
    /// # Panics
    /// If its records do not lie one after another.
    pub fn table(&mut self, table: &'a Lent) {
        assert!(table.layout.is_none(), "a table is dense");
        let slot = match table.len {
            0 => Slot::EmptyTable(vec![0; table.size]),
            len => Slot::Table { place: table.place(), size: table.size, len },
        };
        self.slots.push("table", slot);
    }

    /// Runs the kernel.
    ///
    /// # Safety
    /// The arguments and `outputs` must be those that it takes. No two elements of an output may
    /// share memory.
    pub unsafe fn write(self, outputs: &mut [Lent]) -> Result<()> {
        let Untyped { mut slots, code } = self;
        outputs.iter_mut().for_each(|output| slots.push("output", output.output()));
        let shape = slots.check()?;
        if shape.len() == 0 {
            return Ok(());
        }
        // SAFETY: the check matches the slots to the shape and the device.
        unsafe { slots.device.run(code, shape, slots.as_mut_slice()) }
    }

    pub(crate) fn device(&self) -> &'a Device {
        self.slots.device
    }

    pub(crate) fn into_slots(self) -> Vec<Slot<'a>> {
        self.slots.into_vec()
    }

    /// The shape that the arguments agree on.
    pub(crate) fn check(&self) -> Result<Shape> {
        self.slots.check()
    }

    /// How each argument reaches the kernel, which has a program for each combination.
    pub(crate) fn passing(&self) -> Vec<Form> {
        self.slots.as_slice().iter().map(Form::of).collect()
    }

    /// On a GPU, the program whose slots are the arguments and then this many outputs.
    pub(crate) fn program(&self, results: usize) -> Result<Arc<Program>> {
        self.device().program(self.code, self.slots.as_slice(), results)
    }

    /// On a CPU, a way to compute any range of the elements.
    ///
    /// # Safety
    /// The arguments must be those that the kernel takes, and `shape` come from [`check`](Self::check).
    /// `results` must have the bytes in a record of each of its results.
    pub(crate) unsafe fn runner(&mut self, shape: Shape, results: &[usize]) -> Result<Runner<'_>> {
        // SAFETY: passed on to the caller.
        unsafe { self.device().runner(self.code, shape, self.slots.as_mut_slice(), results) }
    }
}
