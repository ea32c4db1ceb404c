//! Lane values that have a layout in memory, and their loads and stores.

use super::word::Word;
use super::{Complex, Float, Int, Integer, Real};
use crate::backend::{Backend, Machine, Pairwise, Register, Value, inlined};

/// Plain data that a [`Buffer`](crate::Buffer) can hold.
pub trait Element: bytemuck::Pod + Send + Sync {}

impl<T: bytemuck::Pod + Send + Sync> Element for T {}

/// A lane value that can be read from and written to memory.
///
/// | In a kernel | In memory |
/// |---|---|
/// | `F32<B>`, `F64<B>` | `f32`, `f64` |
/// | `U32<B>`, `I32<B>`, `U64<B>`, `I64<B>` | `u32`, `i32`, `u64`, `i64` |
/// | `C32<B>`, `C64<B>` | `num_complex::Complex<f32>`, `num_complex::Complex<f64>` |
/// | an array of records | an array of their elements |
/// | a struct `Name<B>` that [derives](macro@crate::Record) it | `PlainName` |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a value that a kernel can load or store",
    note = "use lane types such as `F32<B>`, `U32<B>`, `C32<B>`, arrays of them, or a struct with `#[derive(Record)]`",
    note = "mark a function that only other kernels call with `#[kernel(helper)]`"
)]
pub trait Record: Value<Self::Backend> + Sealed {
    /// What one lane's value is in memory.
    type Element: Element;
    #[doc(hidden)]
    type Backend: Backend;
    /// The same record on another back end.
    #[doc(hidden)]
    type On<C: Backend>: Record<Backend = C, Element = Self::Element>;
    /// The real of a complex number, and otherwise the same record.
    #[doc(hidden)]
    type Magnitude: Record;
    /// Its first scalar.
    #[doc(hidden)]
    type Word: Word;
    /// Whether it has scalars of both 32 and 64 bits.
    #[doc(hidden)]
    const MIXED: bool;

    #[doc(hidden)]
    fn zero() -> Self;
    /// Whether the scalar at this byte of the element has 64 bits.
    #[doc(hidden)]
    fn is_double(byte: usize) -> bool;
    /// The type of that scalar, or `None` in a gap.
    #[doc(hidden)]
    fn scalar(byte: usize) -> Option<ScalarType>;
    /// That scalar as it is stored, with every NaN made the same. `W` is of its size.
    #[doc(hidden)]
    fn word<W: Word>(&self, byte: usize) -> W::Lanes<Self::Backend>;
    #[doc(hidden)]
    fn set_word<W: Word>(&mut self, byte: usize, word: W::Lanes<Self::Backend>);
}

/// The types that records are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum ScalarType {
    F32,
    F64,
    I32,
    U32,
    I64,
    U64,
}

impl ScalarType {
    /// Its size in memory.
    pub const fn bytes(self) -> usize {
        if matches!(self, Self::F32 | Self::I32 | Self::U32) { 4 } else { 8 }
    }
}

/// Only the derive implements it outside this crate.
pub trait Sealed {}

impl<T: Float, B: Backend> Sealed for Real<T, B> {}
impl<T: Integer, B: Backend> Sealed for Int<T, B> {}
impl<T: Float, B: Backend> Sealed for Complex<T, B> {}
impl<R: Record, const N: usize> Sealed for [R; N] {}

macro_rules! numbers {
    ($(
        $Lanes:ident<$Kind:ident>: |$x:ident| $stored:expr, $types:expr,
        $Single:ty: $single:ident $of_single:ident, $Double:ty: $double:ident $of_double:ident;
    )*) => {$(
        impl<T: $Kind, B: Backend> Record for $Lanes<T, B> {
            type Element = T;
            type Backend = B;
            type On<C: Backend> = $Lanes<T, C>;
            type Magnitude = Self;
            type Word = T::Word;
            const MIXED: bool = false;

            inlined! {
                fn zero() -> Self = $Lanes(Register::splat(bytemuck::Zeroable::zeroed()));
                fn is_double(_: usize) -> bool = size_of::<T>() == 8;
                fn scalar(_: usize) -> Option<ScalarType> = Some($types[size_of::<T>() / 8]);
                fn word<W: Word>(&self, _: usize) -> W::Lanes<B> = {
                    let $x = *self;
                    if const { size_of::<T>() == 4 } {
                        <$Single>::reinterpret::<W, B>(T::$single::<B>($stored.0))
                    } else {
                        <$Double>::reinterpret::<W, B>(T::$double::<B>($stored.0))
                    }
                };
                fn set_word<W: Word>(&mut self, _: usize, word: W::Lanes<B>) -> () =
                    self.0 = if const { size_of::<T>() == 4 } {
                        T::$of_single::<B>(W::reinterpret::<$Single, B>(word))
                    } else {
                        T::$of_double::<B>(W::reinterpret::<$Double, B>(word))
                    };
            }
        }
    )*};
}
numbers! {
    Real<Float>: |x| x.canonical(), [ScalarType::F32, ScalarType::F64],
        f32: single of_single, f64: double of_double;
    Int<Integer>: |x| x,
        if T::SIGNED { [ScalarType::I32, ScalarType::I64] } else { [ScalarType::U32, ScalarType::U64] },
        u32: low_word of_w32, u64: zero_extend of_w64;
}

impl<T: Float, B: Backend> Record for Complex<T, B> {
    type Element = num_complex::Complex<T>;
    type Backend = B;
    type On<C: Backend> = Complex<T, C>;
    type Magnitude = Real<T, B>;
    type Word = T::Word;
    const MIXED: bool = false;

    inlined! {
        fn zero() -> Self = Self { re: Record::zero(), im: Record::zero() };
        fn is_double(_: usize) -> bool = size_of::<T>() == 8;
        fn scalar(_: usize) -> Option<ScalarType> = Real::<T, B>::scalar(0);
        fn word<W: Word>(&self, byte: usize) -> W::Lanes<B> =
            if byte == 0 { &self.re } else { &self.im }.word::<W>(0);
        fn set_word<W: Word>(&mut self, byte: usize, word: W::Lanes<B>) -> () =
            if byte == 0 { &mut self.re } else { &mut self.im }.set_word::<W>(0, word);
    }
}

impl<R: Record, const LEN: usize> Record for [R; LEN] {
    type Element = [R::Element; LEN];
    type Backend = R::Backend;
    type On<C: Backend> = [R::On<C>; LEN];
    type Magnitude = Self;
    type Word = R::Word;
    const MIXED: bool = {
        assert!(LEN > 0, "a record cannot be an empty array");
        R::MIXED
    };

    inlined! {
        fn zero() -> Self = [R::zero(); LEN];
        fn is_double(byte: usize) -> bool = R::is_double(byte % size::<R>());
        fn scalar(byte: usize) -> Option<ScalarType> = R::scalar(byte % size::<R>());
        fn word<W: Word>(&self, byte: usize) -> W::Lanes<R::Backend> =
            self[byte / size::<R>()].word::<W>(byte % size::<R>());
        fn set_word<W: Word>(&mut self, byte: usize, word: W::Lanes<R::Backend>) -> () =
            self[byte / size::<R>()].set_word::<W>(byte % size::<R>(), word);
    }
}

pub(crate) type Address<R> = <<R as Record>::Backend as Machine>::Address;
pub(crate) type Places<R> = <<R as Record>::Backend as Machine>::Places;

/// The bytes of a record in memory.
#[inline(always)]
pub const fn size<R: Record>() -> usize {
    size_of::<R::Element>()
}

/// The most scalars of a record that one aligned access of up to 16 bytes can move.
const fn piece<R: Record>() -> usize {
    let scalar = size_of::<R::Word>();
    match size::<R>() / scalar % 4 {
        0 if scalar == 4 => 4,
        0 | 2 => 2,
        _ => 1,
    }
}

/// A way to move `N` words of a record of `width`, from its `field`-th on.
trait Transfer<R: Record> {
    /// # Safety
    /// As for the method of [`Register`] that it calls.
    unsafe fn piece<W: Word, const N: usize>(&self, record: &mut R, width: usize, field: usize);
}

/// # Safety
/// As for [`Transfer::piece`].
#[inline(always)]
unsafe fn transfer<R: Record>(mut record: R, how: impl Transfer<R>) -> R {
    macro_rules! pieces {
        ($N:literal) => {{
            let width = size::<R>() / size_of::<R::Word>();
            for number in 0..width / $N {
                how.piece::<R::Word, $N>(&mut record, width, number * $N);
            }
        }};
    }
    // SAFETY: passed on to the caller. The pieces lie within the record.
    unsafe {
        if const { R::MIXED } {
            // Each eight bytes hold one double word or two single ones.
            let width = size::<R>() / 8;
            for field in 0..width {
                match R::is_double(8 * field) {
                    true => how.piece::<u64, 1>(&mut record, width, field),
                    false => how.piece::<u32, 2>(&mut record, 2 * width, 2 * field),
                }
            }
        } else if const { piece::<R>() == 4 } {
            pieces!(4)
        } else if const { piece::<R>() == 2 } {
            pieces!(2)
        } else {
            pieces!(1)
        }
    }
    record
}

/// Defines a function that reads a record by the method of [`Register`] of the same name.
macro_rules! reader {
    ($name:ident($($argument:ident: $Type:ident),*), |$width:pat_param, $field:ident| $($passed:expr),*) => {
        /// # Safety
        /// As for the method of [`Register`] of the same name.
        #[inline(always)]
        pub(crate) unsafe fn $name<R: Record>($($argument: $Type<R>),*) -> R {
            struct Read<R: Record>($($Type<R>),*);

            impl<R: Record> Transfer<R> for Read<R> {
                #[inline(always)]
                unsafe fn piece<W: Word, const N: usize>(&self, record: &mut R, $width: usize, $field: usize) {
                    let &Read($($argument),*) = self;
                    // SAFETY: passed on to the caller.
                    let words = unsafe { W::Lanes::<R::Backend>::$name::<N>($($passed),*) };
                    for k in 0..N {
                        record.set_word::<W>(($field + k) * size_of::<W>(), words[k]);
                    }
                }
            }
            // SAFETY: passed on to the caller.
            unsafe { transfer(R::zero(), Read::<R>($($argument),*)) }
        }
    };
}
reader!(broadcast(address: Address), |_, field| address, field);
reader!(load(address: Address), |width, field| address, width, field);
reader!(gather(address: Address, places: Places), |width, field| address, places, width, field);

/// Stores `record`, with every NaN made the same.
///
/// # Safety
/// As for [`Register::store`].
#[inline(always)]
pub(crate) unsafe fn store<R: Record>(address: Address<R>, record: R) {
    struct Write<R: Record>(Address<R>);

    impl<R: Record> Transfer<R> for Write<R> {
        #[inline(always)]
        unsafe fn piece<W: Word, const N: usize>(
            &self,
            record: &mut R,
            width: usize,
            field: usize,
        ) {
            let mut words = [record.word::<W>(field * size_of::<W>()); N];
            for k in 1..N {
                words[k] = record.word::<W>((field + k) * size_of::<W>());
            }
            // SAFETY: passed on to the caller.
            unsafe { Register::store::<N>(self.0, width, field, words) };
        }
    }
    // SAFETY: passed on to the caller.
    let _ = unsafe { transfer(record, Write::<R>(address)) };
}

impl<T: Float, B: Backend> Value<B> for Real<T, B> {
    inlined! {
        fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self = Real(op.apply(self.0, other.0));
    }
}

impl<T: Integer, B: Backend> Value<B> for Int<T, B> {
    inlined! {
        fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self = Int(op.apply(self.0, other.0));
    }
}

impl<V: Value<B>, B: Backend, const N: usize> Value<B> for [V; N] {
    #[inline(always)]
    fn zip(mut self, other: Self, op: &impl Pairwise<B>) -> Self {
        for k in 0..N {
            self[k] = self[k].zip(other[k], op);
        }
        self
    }
}

macro_rules! tuple_values {
    ($(($($V:ident $k:tt),+))*) => {$(
        impl<B: Backend, $($V: Value<B>),+> Value<B> for ($($V,)+) {
            inlined! {
                fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self =
                    ($(self.$k.zip(other.$k, op),)+);
            }
        }
    )*};
}
tuple_values! {
    (P 0, Q 1)
    (P 0, Q 1, R 2)
    (P 0, Q 1, R 2, S 3)
    (P 0, Q 1, R 2, S 3, T 4)
    (P 0, Q 1, R 2, S 3, T 4, U 5)
}
