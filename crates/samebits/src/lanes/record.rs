//! Lane values that have a layout in memory, and their loads and stores.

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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a value that a kernel can load or store",
    note = "use lane types such as `F32<B>`, `U32<B>`, `C32<B>` or arrays of them",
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
    #[doc(hidden)]
    type Register: Register<Self::Backend>;
    /// The number of scalars in an element.
    #[doc(hidden)]
    const WIDTH: usize;

    #[doc(hidden)]
    fn fill(register: Self::Register) -> Self;
    #[doc(hidden)]
    fn field(&mut self, field: usize) -> &mut Self::Register;
    #[doc(hidden)]
    fn canonical(register: Self::Register) -> Self::Register;
}

pub trait Sealed {}

impl<T: Float, B: Backend> Sealed for Real<T, B> {}
impl<T: Integer, B: Backend> Sealed for Int<T, B> {}
impl<T: Float, B: Backend> Sealed for Complex<T, B> {}
impl<R: Record, const N: usize> Sealed for [R; N] {}

impl<T: Float, B: Backend> Record for Real<T, B> {
    type Element = T;
    type Backend = B;
    type On<C: Backend> = Real<T, C>;
    type Register = T::Register<B>;
    const WIDTH: usize = 1;

    inlined! {
        fn fill(register: Self::Register) -> Self = Real(register);
        fn field(&mut self, _: usize) -> &mut Self::Register = &mut self.0;
        fn canonical(register: Self::Register) -> Self::Register = Self::fill(register).canonical().0;
    }
}

impl<T: Integer, B: Backend> Record for Int<T, B> {
    type Element = T;
    type Backend = B;
    type On<C: Backend> = Int<T, C>;
    type Register = T::Register<B>;
    const WIDTH: usize = 1;

    inlined! {
        fn fill(register: Self::Register) -> Self = Int(register);
        fn field(&mut self, _: usize) -> &mut Self::Register = &mut self.0;
        fn canonical(register: Self::Register) -> Self::Register = register;
    }
}

impl<T: Float, B: Backend> Record for Complex<T, B> {
    type Element = num_complex::Complex<T>;
    type Backend = B;
    type On<C: Backend> = Complex<T, C>;
    type Register = T::Register<B>;
    const WIDTH: usize = 2;

    inlined! {
        fn fill(register: Self::Register) -> Self = Complex::new(Real(register), Real(register));
        fn field(&mut self, field: usize) -> &mut Self::Register =
            if field == 0 { &mut self.re.0 } else { &mut self.im.0 };
        fn canonical(register: Self::Register) -> Self::Register =
            <Real<T, B> as Record>::canonical(register);
    }
}

impl<R: Record, const N: usize> Record for [R; N] {
    type Element = [R::Element; N];
    type Backend = R::Backend;
    type On<C: Backend> = [R::On<C>; N];
    type Register = R::Register;
    const WIDTH: usize = {
        assert!(N > 0, "a record cannot be an empty array");
        N * R::WIDTH
    };

    inlined! {
        fn fill(register: R::Register) -> Self = [R::fill(register); N];
        fn field(&mut self, field: usize) -> &mut R::Register =
            self[field / R::WIDTH].field(field % R::WIDTH);
        fn canonical(register: R::Register) -> R::Register = R::canonical(register);
    }
}

pub(crate) type Address<R> = <<R as Record>::Backend as Machine>::Address;
pub(crate) type Places<R> = <<R as Record>::Backend as Machine>::Places;

/// The most scalars of a record that one aligned access of up to 16 bytes can move.
const fn piece<R: Record>() -> usize {
    let scalar = size_of::<R::Element>() / R::WIDTH;
    match R::WIDTH % 4 {
        0 if scalar == 4 => 4,
        0 | 2 => 2,
        _ => 1,
    }
}

/// Runs `$body` for each piece of a record `$R`, with its size `$W` and its first `$field`.
macro_rules! each_piece {
    ($R:ty, |$W:ident, $field:ident| $body:expr) => {
        if const { piece::<$R>() == 4 } {
            each_piece!(@ 4, $R, $W, $field, $body)
        } else if const { piece::<$R>() == 2 } {
            each_piece!(@ 2, $R, $W, $field, $body)
        } else {
            each_piece!(@ 1, $R, $W, $field, $body)
        }
    };
    (@ $size:literal, $R:ty, $W:ident, $field:ident, $body:expr) => {{
        const $W: usize = $size;
        for number in 0..<$R>::WIDTH / $W {
            let $field = number * $W;
            $body
        }
    }};
}

#[inline(always)]
pub(crate) fn zero<R: Record>() -> R {
    R::fill(Register::splat(bytemuck::Zeroable::zeroed()))
}

#[inline(always)]
fn put<R: Record, const W: usize>(record: &mut R, field: usize, piece: [R::Register; W]) {
    for k in 0..W {
        *record.field(field + k) = piece[k];
    }
}

/// # Safety
/// As for [`Register::broadcast`].
#[inline(always)]
pub(crate) unsafe fn broadcast<R: Record>(address: Address<R>) -> R {
    let mut record = zero();
    each_piece!(R, |W, field| {
        // SAFETY: passed on to the caller.
        let piece = unsafe { Register::broadcast::<W>(address, field) };
        put(&mut record, field, piece);
    });
    record
}

/// # Safety
/// As for [`Register::load`].
#[inline(always)]
pub(crate) unsafe fn load<R: Record>(address: Address<R>) -> R {
    let mut record = zero();
    each_piece!(R, |W, field| {
        // SAFETY: passed on to the caller.
        let piece = unsafe { Register::load::<W>(address, R::WIDTH, field) };
        put(&mut record, field, piece);
    });
    record
}

/// # Safety
/// As for [`Register::gather`].
#[inline(always)]
pub(crate) unsafe fn gather<R: Record>(address: Address<R>, places: &Places<R>) -> R {
    let places = R::Backend::recall(places);
    let mut record = zero();
    each_piece!(R, |W, field| {
        // SAFETY: passed on to the caller.
        let piece = unsafe { Register::gather::<W>(address, places, R::WIDTH, field) };
        put(&mut record, field, piece);
    });
    record
}

/// Stores `record`, with every NaN made the same.
///
/// # Safety
/// As for [`Register::store`].
#[inline(always)]
pub(crate) unsafe fn store<R: Record>(address: Address<R>, mut record: R) {
    each_piece!(R, |W, field| {
        let mut piece = [*record.field(field); W];
        for k in 0..W {
            piece[k] = R::canonical(*record.field(field + k));
        }
        // SAFETY: passed on to the caller.
        unsafe { Register::store::<W>(address, R::WIDTH, field, piece) };
    });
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
