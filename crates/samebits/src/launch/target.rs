//! Where a launch writes its results.

use super::argument::{ArrayMut, each};
use super::slot::{Access, Slots};
use crate::device::zeroed_vec;
use crate::{Buffer, Element, Record, Result};

/// Where a kernel that returns `O` can write.
///
/// A `&mut` slice or array must have the launch's length. A `&mut Vec` or `&mut Buffer` is given
/// that length. A kernel that returns a tuple writes to a tuple of these.
#[diagnostic::on_unimplemented(
    message = "the kernel's results cannot be written to a `{Self}`",
    note = "pass a `&mut` slice, `Vec` or `Buffer` of the result's element type, or a tuple of them"
)]
pub trait Target<'a, O>: IntoSlots<'a, O> {}

impl<'a, O, T: IntoSlots<'a, O>> Target<'a, O> for T {}

/// The sealed half of [`Target`].
pub trait IntoSlots<'a, O> {
    fn add_to(self, slots: &mut Slots<'a>, len: usize) -> Result<()>;
}

impl<'a> IntoSlots<'a, ()> for () {
    fn add_to(self, _: &mut Slots<'a>, _: usize) -> Result<()> {
        Ok(())
    }
}

macro_rules! arrays {
    ($([$($generics:tt)*] $Array:ty, |$array:ident, $len:ident, $slots:ident| $fit:expr;)*) => {$(
        impl<'a, R: Record, $($generics)*> IntoSlots<'a, R> for &'a mut $Array {
            fn add_to(self, $slots: &mut Slots<'a>, $len: usize) -> Result<()> {
                let $array = &mut *self;
                $fit;
                $slots.push("output", each::<R::Element>(self.place_mut(), Access::Write));
                Ok(())
            }
        }
    )*};
}
arrays! {
    [] [R::Element], |_array, _len, slots| {};
    [const N: usize] [R::Element; N], |_array, _len, slots| {};
    [] Buffer<R::Element>, |buffer, len, slots| fit(buffer, len, slots)?;
    [] Vec<R::Element>, |vec, len, slots| match vec.len() < len {
        true => *vec = zeroed_vec(len)?,
        false => vec.truncate(len),
    };
}

/// Resizing can lose the contents, so a buffer that the launch will refuse is left alone.
fn fit<E: Element>(buffer: &mut Buffer<E>, len: usize, slots: &Slots<'_>) -> Result<()> {
    slots.check_owner("output", &buffer.storage)?;
    buffer.set_len(len)
}

/// A buffer that takes `N` elements from each lane.
pub(super) struct Flat<'a, E: Element, const N: usize>(pub &'a mut Buffer<E>);

impl<'a, E: Element, R: Record<Element = [E; N]>, const N: usize> IntoSlots<'a, R>
    for Flat<'a, E, N>
{
    fn add_to(self, slots: &mut Slots<'a>, len: usize) -> Result<()> {
        fit(self.0, len * N, slots)?;
        slots.push("output", each::<[E; N]>((self.0.place_mut().0, len), Access::Write));
        Ok(())
    }
}

/// A kernel's result that can be gathered into vectors.
pub trait Collect: Sized {
    type Vecs: Default + 'static;

    fn target(vecs: &mut Self::Vecs) -> impl IntoSlots<'_, Self>;
}

impl<R: Record> Collect for R {
    type Vecs = Vec<R::Element>;

    fn target(vec: &mut Self::Vecs) -> impl IntoSlots<'_, Self> {
        vec
    }
}

macro_rules! tuples {
    ($(($($R:ident $T:ident $k:tt),+))*) => {$(
        impl<'a, $($R: Record, $T: IntoSlots<'a, $R>),+> IntoSlots<'a, ($($R,)+)> for ($($T,)+) {
            fn add_to(self, slots: &mut Slots<'a>, len: usize) -> Result<()> {
                $(self.$k.add_to(slots, len)?;)+
                Ok(())
            }
        }

        impl<$($R: Record),+> Collect for ($($R,)+) {
            type Vecs = ($(Vec<$R::Element>,)+);

            fn target(vecs: &mut Self::Vecs) -> impl IntoSlots<'_, Self> {
                ($(&mut vecs.$k,)+)
            }
        }
    )*};
}
tuples! {
    (R0 T0 0, R1 T1 1)
    (R0 T0 0, R1 T1 1, R2 T2 2)
    (R0 T0 0, R1 T1 1, R2 T2 2, R3 T3 3)
}
