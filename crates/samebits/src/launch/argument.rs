//! What a launch accepts for each type of parameter.

use crate::cpu::Host;
use crate::device::{Access, Place, Shape, Slot};
use crate::signature::{Group, Updated};
use crate::{Buffer, Element, Index, Index3, Record, Table, Uniform};
use std::marker::PhantomData;

/// What a launch accepts for a kernel's parameter of type `P`.
///
/// | Parameter | Argument |
/// |---|---|
/// | a [`Record`], such as `F32<B>` | an array with a value for each element, or one value for all |
/// | `&mut` a record | a `&mut` array, updated in place |
/// | [`Table`] | an array of any length |
/// | [`Uniform`] | a `u32` |
/// | [`Index`] | the number of elements, or `[rows, columns]` |
/// | [`Index3`] | the same, or `[planes, rows, columns]` |
/// | a struct `Name<B>` that derives [`Arguments`](crate::Arguments) | a `NameArgs` that holds one of these in each field |
///
/// An array is a reference to a slice, a `Vec`, a Rust array, a [`Buffer`] or a [slice](Buffer::slice) of one.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be passed for this parameter of the kernel",
    note = "`F32<B>` takes one `f32`, or `&[f32]`, `&Vec<f32>` or `&Buffer<f32>`; others likewise",
    note = "a `Table` takes only such an array, and a `&mut` parameter a `&mut` one",
    note = "`Uniform<B>` takes a `u32`, and `Index<B>` a `usize` or `[rows, columns]`",
    note = "a struct `Name<B>` takes `PlainName` if it derives `Record`, or `NameArgs` if `Arguments`"
)]
pub trait Argument<'a, P>: IntoSlot<'a, P> {}

#[diagnostic::do_not_recommend]
impl<'a, P, A: IntoSlot<'a, P>> Argument<'a, P> for A {}

/// The hidden half of [`Argument`].
pub trait IntoSlot<'a, P> {
    /// The argument without its own type.
    fn into_slot(self) -> Given<'a, P>;
}

/// An array of `E`, or a single one.
pub trait Input<'a, E> {
    fn input(self) -> Slot<'a>;
}

/// A borrowed array of `E`.
pub trait Array<'a, E> {
    fn place(self) -> (Place<'a>, usize);
}

/// A mutably borrowed array of `E`.
pub trait ArrayMut<'a, E> {
    fn place_mut(self) -> (Place<'a>, usize);
}

pub(super) fn each<E>((place, len): (Place<'_>, usize), access: Access) -> Slot<'_> {
    Slot::Each { place, size: size_of::<E>(), len, access }
}

/// An array that a program reads anywhere. An empty one has a record of zeros.
pub(crate) fn reads<'a, E>(array: impl Array<'a, E>) -> Slot<'a> {
    let size = size_of::<E>();
    match array.place() {
        (_, 0) => Slot::EmptyTable(vec![0; size]),
        (place, len) => Slot::Table { place, size, len },
    }
}

/// An array, not empty, that a program for blocks writes whole.
pub(crate) fn writes<'a, E>(array: impl ArrayMut<'a, E>) -> Slot<'a> {
    each::<E>(array.place_mut(), Access::Write)
}

/// An array, not empty, that a program for blocks reads and writes.
pub(crate) fn updates<'a, E>(array: impl ArrayMut<'a, E>) -> Slot<'a> {
    each::<E>(array.place_mut(), Access::Update)
}

macro_rules! host_arrays {
    ($([$($generics:tt)*] $Array:ty),*) => {$(
        impl<'a, E: Element, $($generics)*> Array<'a, E> for &'a $Array {
            fn place(self) -> (Place<'a>, usize) {
                (Place::Host(bytemuck::cast_slice(&self[..])), self.len())
            }
        }

        impl<'a, E: Element, $($generics)*> ArrayMut<'a, E> for &'a mut $Array {
            fn place_mut(self) -> (Place<'a>, usize) {
                let len = self.len();
                (Place::HostMut(bytemuck::cast_slice_mut(&mut self[..])), len)
            }
        }

        impl<'a, E: Element, $($generics)*> Input<'a, E> for &'a $Array {
            fn input(self) -> Slot<'a> {
                each::<E>(self.place(), Access::Read)
            }
        }

        impl<'a, E: Element, $($generics)*> Array<'a, E> for &'a mut $Array {
            fn place(self) -> (Place<'a>, usize) {
                <&$Array>::place(self)
            }
        }

        impl<'a, E: Element, $($generics)*> Input<'a, E> for &'a mut $Array {
            fn input(self) -> Slot<'a> {
                each::<E>(self.place(), Access::Read)
            }
        }
    )*};
}
host_arrays!([] [E], [] Vec<E>, [const N: usize] [E; N]);

impl<'a, E: Element> Array<'a, E> for &'a Buffer<E> {
    fn place(self) -> (Place<'a>, usize) {
        (Place::Buffer(&self.storage), self.len())
    }
}

impl<'a, E: Element> ArrayMut<'a, E> for &'a mut Buffer<E> {
    fn place_mut(self) -> (Place<'a>, usize) {
        let len = self.len();
        (Place::BufferMut(&mut self.storage), len)
    }
}

impl<'a, E: Element> Input<'a, E> for &'a Buffer<E> {
    fn input(self) -> Slot<'a> {
        each::<E>(self.place(), Access::Read)
    }
}

impl<'a, E: Element> Input<'a, E> for E {
    fn input(self) -> Slot<'a> {
        Slot::Shared(bytemuck::bytes_of(&self).to_vec())
    }
}

impl<'a, R: Record, A: Input<'a, R::Element>> IntoSlot<'a, R> for A {
    fn into_slot(self) -> Given<'a, R> {
        Given::new(self.input())
    }
}

impl<'a, R: Record, A: ArrayMut<'a, R::Element>> IntoSlot<'a, Updated<R>> for A {
    fn into_slot(self) -> Given<'a, Updated<R>> {
        Given::new(each::<R::Element>(self.place_mut(), Access::Update))
    }
}

impl<'a, R: Record, A: Array<'a, R::Element>> IntoSlot<'a, Table<R>> for A {
    fn into_slot(self) -> Given<'a, Table<R>> {
        Given::new(reads(self))
    }
}

impl<'a> IntoSlot<'a, Uniform<Host>> for u32 {
    fn into_slot(self) -> Given<'a, Uniform<Host>> {
        Given::new(Slot::Count(self))
    }
}

impl<'a> IntoSlot<'a, Index<Host>> for usize {
    fn into_slot(self) -> Given<'a, Index<Host>> {
        Given::new(Slot::Shape(Shape::line(self)))
    }
}

impl<'a> IntoSlot<'a, Index<Host>> for [usize; 2] {
    fn into_slot(self) -> Given<'a, Index<Host>> {
        let [rows, columns] = self;
        Given::new(Slot::Shape(Shape { rows, columns }))
    }
}

impl<'a> IntoSlot<'a, Index3<Host>> for [usize; 3] {
    fn into_slot(self) -> Given<'a, Index3<Host>> {
        let [planes, rows, columns] = self;
        // A count that does not fit belongs to a launch that is empty, or too long.
        let shape = Slot::Shape(Shape { rows: planes.saturating_mul(rows), columns });
        let slots = [shape, Slot::Count(planes as u32), Slot::Count(rows as u32)];
        Given(Contents::Fields(slots.map(|slot| ("", slot)).into()), PhantomData)
    }
}

impl<'a> IntoSlot<'a, Index3<Host>> for [usize; 2] {
    fn into_slot(self) -> Given<'a, Index3<Host>> {
        IntoSlot::<Index3<Host>>::into_slot([1, self[0], self[1]])
    }
}

impl<'a> IntoSlot<'a, Index3<Host>> for usize {
    fn into_slot(self) -> Given<'a, Index3<Host>> {
        IntoSlot::<Index3<Host>>::into_slot([1, 1, self])
    }
}

/// An argument for a parameter of type `P`.
pub struct Given<'a, P>(Contents<'a>, PhantomData<P>);

/// Slots, with the names that errors call them by.
enum Contents<'a> {
    One(&'static str, Slot<'a>),
    Fields(Vec<(&'static str, Slot<'a>)>),
}

impl<'a, P> Given<'a, P> {
    /// `slot` must be of the kind and record size that `P` reads.
    pub(super) fn new(slot: Slot<'a>) -> Self {
        Self(Contents::One("", slot), PhantomData)
    }
}

impl<'a, G: Group> Given<'a, G> {
    /// The arguments of a group's fields.
    pub fn group(fields: impl GivenList<'a, G::Fields>) -> Self {
        let mut slots = Vec::new();
        fields.each_slot(&mut |name, slot| slots.push((name, slot)));
        Self(Contents::Fields(slots), PhantomData)
    }
}

/// Names an argument. The fields of a group keep their own names.
pub fn given<'a, P>(name: &'static str, argument: impl Argument<'a, P>) -> Given<'a, P> {
    let mut given = argument.into_slot();
    match &mut given.0 {
        Contents::One(own, _) => *own = name,
        Contents::Fields(fields) => {
            fields.iter_mut().filter(|(own, _)| own.is_empty()).for_each(|(own, _)| *own = name);
        }
    }
    given
}

/// Arguments for the list of parameters `L`.
pub trait GivenList<'a, L> {
    fn each_slot(self, take: &mut dyn FnMut(&'static str, Slot<'a>));
}

impl<'a> GivenList<'a, ()> for () {
    fn each_slot(self, _: &mut dyn FnMut(&'static str, Slot<'a>)) {}
}

impl<'a, P, L, Rest: GivenList<'a, L>> GivenList<'a, (P, L)> for (Given<'a, P>, Rest) {
    fn each_slot(self, take: &mut dyn FnMut(&'static str, Slot<'a>)) {
        self.0.0.each_slot(take);
        self.1.each_slot(take);
    }
}

impl<'a> Contents<'a> {
    fn each_slot(self, take: &mut dyn FnMut(&'static str, Slot<'a>)) {
        match self {
            Self::One(name, slot) => take(name, slot),
            Self::Fields(fields) => fields.into_iter().for_each(|(name, slot)| take(name, slot)),
        }
    }
}
