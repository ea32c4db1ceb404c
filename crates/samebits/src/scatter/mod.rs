//! Adds values to the bins that indices name.
//!
//! Each bin becomes the exact sum of its old value and all that is added to it, rounded once. So no order
//! of summation is more accurate, and the result depends on neither the order nor the device.
//!
//! ```
//! use samebits::{Device, Sink, Source, scatter};
//!
//! let (mut bins, indices, values) = ([0.5, 0.0], [0, 1, 0, -1, 0], [1e30, 2.0, 1.0, 3.0, -1e30]);
//! let target = Sink::Slice(&mut bins);
//! scatter::add_at(&Device::auto()?, target, Source::Slice(&indices), Source::Slice(&values))?;
//! assert_eq!(bins, [1.5f32, 5.0]);
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! [`Launch::add_at`] does the same with the results of a kernel.

mod cache;
mod checks;
mod cpu;
mod digits;
mod gpu;
mod job;
mod programs;
mod sums;

use crate::cpu::Host;
use crate::device::Slot;
use crate::lanes::record::{ScalarType, size};
use crate::launch::{ArrayMut, Lent, Untyped};
use crate::signature::Kernel;
use crate::{
    Complex, Device, Element, Float, Int, Integer, Launch, Real, Record, Result, Sink, Source,
};
use checks::Target;
use job::Array;

/// What a bin holds: `f32`, `f64`, a `Complex` of either, or an [`Integer`]. It is sealed.
pub trait Addend: sealed::Addend {}

/// The indices that a kernel returns: integer lanes, or an array of them. It is sealed.
pub trait Indices: sealed::Indices {}

/// The values that a kernel returns: real, complex or integer lanes, or arrays of them. It is sealed.
pub trait Addends: sealed::Addends {}

impl<T: sealed::Addend> Addend for T {}
impl<T: sealed::Indices> Indices for T {}
impl<T: sealed::Addends> Addends for T {}

mod sealed {
    use super::*;

    pub trait Addend: Element {
        type Lanes: Record<Element = Self>;
    }

    pub trait Indices: Record {}

    pub trait Addends: Record {
        /// One of its numbers.
        type Lanes: Record;
    }

    macro_rules! addends {
        ($($t:ty: $Lanes:ident),*) => {$(
            impl Addend for $t {
                type Lanes = $Lanes<$t, Host>;
            }
        )*};
    }
    addends!(f32: Real, f64: Real, u32: Int, i32: Int, u64: Int, i64: Int);

    impl<T: Float> Addend for num_complex::Complex<T> {
        type Lanes = Complex<T, Host>;
    }

    impl<I: Integer> Indices for Int<I, Host> {}
    impl<I: Integer, const N: usize> Indices for [Int<I, Host>; N] {}

    impl<T: Float> Addends for Real<T, Host> {
        type Lanes = Self;
    }

    impl<T: Float> Addends for Complex<T, Host> {
        type Lanes = Self;
    }

    impl<I: Integer> Addends for Int<I, Host> {
        type Lanes = Self;
    }

    impl<A: Addends, const N: usize> Addends for [A; N] {
        type Lanes = A::Lanes;
    }
}

fn scalar<R: Record>() -> ScalarType {
    R::scalar(0).expect("a record starts with a scalar")
}

fn rows_of<R: Record>(sink: Sink<'_, R::Element>, width: usize) -> Target<'_> {
    let ((place, len), scalar) = (sink.place_mut(), scalar::<R>());
    Target { place, len, scalar, parts: size::<R>() / scalar.bytes(), width }
}

/// `target[indices[k]] += values[k]` for every `k`, as NumPy's `add.at`.
///
/// A negative index counts from the end. An index out of range, or an integer sum that does not fit, is
/// an error that leaves `target` as it was. `target` keeps its length.
pub fn add_at<V: Addend, I: Integer>(
    device: &Device,
    target: Sink<'_, V>,
    indices: Source<'_, I>,
    values: Source<'_, V>,
) -> Result<()> {
    add_rows_at(device, target, 1, indices, values)
}

/// `target[indices[k], :] += values[k, :]` for rows of `width`, and otherwise as [`add_at`].
pub fn add_rows_at<V: Addend, I: Integer>(
    device: &Device,
    target: Sink<'_, V>,
    width: usize,
    indices: Source<'_, I>,
    values: Source<'_, V>,
) -> Result<()> {
    let indices = (scalar::<Int<I, Host>>(), Array::of(&indices));
    // SAFETY: the types come from those of the arrays.
    unsafe {
        checks::add_arrays(device, rows_of::<V::Lanes>(target, width), indices, Array::of(&values))
    }
}

/// The sum of the weights that each of the indices 0, 1, 2 and so on has, as NumPy's `bincount`.
///
/// The weight `Source::Value(1u64)` counts them. There are as many sums as [`bins`] says.
pub fn bincount<V: Addend, I: Integer>(
    device: &Device,
    indices: Source<'_, I>,
    weights: Source<'_, V>,
    min_len: usize,
    mut out: Sink<'_, V>,
) -> Result<()> {
    let mut sums = device.zeros(bins(device, indices, min_len)?)?;
    add_at(device, Sink::Buffer(&mut sums), indices, weights)?;
    out.prepare(device, "bincount", sums.len())?;
    match out {
        Sink::Slice(slice) => sums.read(slice),
        Sink::Vec(vec) => sums.read(vec),
        Sink::Buffer(buffer) => buffer.copy_from(&sums),
    }
}

/// One more than the greatest index, or `min_len` if that is more. A negative index is an error.
pub fn bins<I: Integer>(device: &Device, indices: Source<'_, I>, min_len: usize) -> Result<usize> {
    checks::bins(device, scalar::<Int<I, Host>>(), Array::of(&indices), min_len)
}

impl<'a, I: Indices, V: Addends, K: Kernel<Output = (I, V)>> Launch<'a, K> {
    /// Runs a kernel that returns `(index, value)`, and adds each value to that bin of `target`.
    ///
    /// An element may give `N` of each, as `([index; N], [value; N])`. A value that is itself an array is
    /// added to a row of as many bins. The rules are those of [`add_at`], but the kernel's `&mut`
    /// arguments are updated even if an index is refused.
    pub fn add_at(self, target: impl Into<Sink<'a, <V::Lanes as Record>::Element>>) -> Result<()> {
        let (each, width) = const {
            let (each, numbers) =
                (size::<I>() / size_of::<I::Word>(), size::<V>() / size::<V::Lanes>());
            assert!(
                numbers.is_multiple_of(each),
                "a kernel returns a value for each of its indices"
            );
            (each, numbers / each)
        };
        let target = rows_of::<V::Lanes>(target.into(), width);
        // SAFETY: the types and sizes come from the kernel's.
        unsafe { checks::add_results(self.untyped(), target, scalar::<I>(), each) }
    }
}

impl Untyped<'_> {
    /// [`Launch::add_at`] for a kernel whose results are one index of type `index`, and one number
    /// with this many `parts` of type `scalar`.
    ///
    /// # Safety
    /// The kernel must take its arguments, and have those results. The target must hold such numbers.
    ///
    /// # Panics
    /// If the target is not dense.
    pub unsafe fn add_at(
        self,
        index: ScalarType,
        (scalar, parts): (ScalarType, usize),
        target: &mut Lent,
    ) -> Result<()> {
        let Slot::Each { place, len, .. } = target.output() else { panic!("a target is dense") };
        let target = Target { place, len, scalar, parts, width: 1 };
        // SAFETY: passed on to the caller.
        unsafe { checks::add_results(self, target, index, 1) }
    }
}
