//! What can be reduced.

use super::terms::Terms;
use crate::cpu::Host;
use crate::lanes::record::{ScalarType, size};
use crate::launch::{IntoSlots, Untyped};
use crate::signature::Output;
use crate::{Buffer, BufferSlice, Complex, Element, Float, Int, Real, Record, Source};

/// What a minimum or a maximum makes of NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nan {
    /// The first NaN wins, as in NumPy's `min` and `argmin`.
    Propagate,
    /// It loses to any number. A line of nothing else gives NaN, at position 0.
    Skip,
}

/// A real, complex or integer element. It is sealed.
///
/// | `Self` | `Sum` | `Mean` | `Real` |
/// |---|---|---|---|
/// | `f32`, `f64` | `Self` | `Self` | `Self` |
/// | `Complex<T>` | `Self` | `Self` | `T` |
/// | `i32`, `i64` | `i64` | `f64` | `f64` |
/// | `u32`, `u64` | `u64` | `f64` | `f64` |
pub trait Number: Terms {
    /// The type of its sums and dot products.
    type Sum: Number;
    /// The type of its means.
    type Mean: Number;
    /// The type of its variances and norms.
    type Real: Number + Float;
    /// The same number in a kernel.
    type Lanes: Record<Element = Self, Backend = Host>;
}

/// A [`Number`] that is not complex.
pub trait Ordered: Number {}

macro_rules! numbers {
    ($($t:ty: $Lanes:ty, $Sum:ty, $Mean:ty, $Real:ty $(, $Ordered:ident)?;)*) => {$(
        impl Number for $t {
            type Sum = $Sum;
            type Mean = $Mean;
            type Real = $Real;
            type Lanes = $Lanes;
        }

        $(impl $Ordered for $t {})?
    )*};
}
numbers! {
    f32: Real<f32, Host>, Self, Self, Self, Ordered;
    f64: Real<f64, Host>, Self, Self, Self, Ordered;
    num_complex::Complex<f32>: Complex<f32, Host>, Self, Self, f32;
    num_complex::Complex<f64>: Complex<f64, Host>, Self, Self, f64;
    i32: Int<i32, Host>, i64, f64, f64, Ordered;
    i64: Int<i64, Host>, i64, f64, f64, Ordered;
    u32: Int<u32, Host>, u64, f64, f64, Ordered;
    u64: Int<u64, Host>, u64, f64, f64, Ordered;
}

/// The elements of an array. A reference to a slice, a `Vec`, a Rust array, a [`Buffer`] or a part of
/// one converts into this, and so does a [`Source`].
pub struct Values<'a, E: Element>(pub(super) Origin<'a, E>);

pub(super) enum Origin<'a, E: Element> {
    Stored(Source<'a, E>),
    Computed(Untyped<'a>),
}

impl<'a, E: Element> Values<'a, E> {
    /// The results of a kernel that was made at run time, for all but `cumsum`, `dot` and `vdot`.
    ///
    /// # Safety
    /// Its arguments must be those that it takes, and it must have one result, of type `E`.
    #[doc(hidden)]
    pub unsafe fn computed(kernel: Untyped<'a>) -> Self {
        Self(Origin::Computed(kernel))
    }
}

macro_rules! values {
    ($([$($generics:tt)*] $From:ty: $wrap:path;)*) => {$(
        impl<'a, E: Element, $($generics)*> From<$From> for Values<'a, E> {
            fn from(array: $From) -> Self {
                Self(Origin::Stored($wrap(array)))
            }
        }
    )*};
}
values! {
    [] &'a [E]: Source::Slice;
    [] &'a Vec<E>: Source::Slice;
    [const N: usize] &'a [E; N]: Source::Slice;
    [] &'a Buffer<E>: Source::Buffer;
    [] &'a BufferSlice<'_, E>: BufferSlice::source;
    [] Source<'a, E>: std::convert::identity;
}

/// The type of a record, for code that is not compiled for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordType {
    pub bytes: usize,
    /// Each one's offset and type. A gap has no type, and four bytes.
    pub scalars: Vec<(usize, Option<ScalarType>)>,
    /// Whether it is one complex number.
    pub complex: bool,
}

impl RecordType {
    pub fn of<R: Record>() -> Self {
        Self::new(size::<R>(), size::<R::Magnitude>() < size::<R>(), R::scalar)
    }

    fn new(bytes: usize, complex: bool, scalar: fn(usize) -> Option<ScalarType>) -> Self {
        let after = |&offset: &usize| Some(offset + scalar(offset).map_or(4, ScalarType::bytes));
        let offsets = std::iter::successors(Some(0), after).take_while(|&offset| offset < bytes);
        Self { bytes, scalars: offsets.map(|offset| (offset, scalar(offset))).collect(), complex }
    }
}

/// A kernel's results that can be reduced: a [`Record`](trait@Record), or a tuple of them. It is
/// sealed.
pub trait Results: Output {
    /// The same, with a real in place of each complex number.
    type Magnitudes: Results;

    #[doc(hidden)]
    fn types() -> Vec<RecordType>;
    /// A target for one element.
    #[doc(hidden)]
    fn single(plain: &mut Self::Plain) -> impl IntoSlots<'_, Self> + Sized
    where
        Self: Sized;
}

impl<R: Record> Results for R {
    type Magnitudes = R::Magnitude;

    fn types() -> Vec<RecordType> {
        vec![RecordType::of::<R>()]
    }

    fn single(plain: &mut R::Element) -> impl IntoSlots<'_, Self> + Sized {
        std::slice::from_mut(plain)
    }
}

macro_rules! tuples {
    ($(($($R:ident $k:tt),+))*) => {$(
        impl<$($R: Record),+> Results for ($($R,)+) {
            type Magnitudes = ($($R::Magnitude,)+);

            fn types() -> Vec<RecordType> {
                vec![$(RecordType::of::<$R>()),+]
            }

            fn single(plain: &mut Self::Plain) -> impl IntoSlots<'_, Self> + Sized {
                ($(std::slice::from_mut(&mut plain.$k),)+)
            }
        }
    )*};
}
tuples! {
    (R0 0, R1 1)
    (R0 0, R1 1, R2 2)
    (R0 0, R1 1, R2 2, R3 3)
}
