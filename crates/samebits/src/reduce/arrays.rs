//! Reductions and prefix sums of arrays that are in memory.

use super::number::{Nan, Number, Ordered, Origin, RecordType, Values};
use super::passes::{Leaves, Request, check_axis, reduce};
use super::plan::{Integers, Report, Statistic};
use super::scan::scan;
use crate::cpu::Host;
use crate::device::{Slot, zeroed_vec};
use crate::launch::{Input, IntoSlots};
use crate::{Axis, Device, Element, F64, I64, Result, Source, Target, U32};

type Lanes<E> = <E as Number>::Lanes;

/// The sum of each line; zero if it is empty.
///
/// A sum of integers is exact, or fails with [`Error::Overflow`](crate::Error::Overflow).
pub fn sum<'a, E: Number>(
    device: &'a Device,
    x: impl Into<Values<'a, E>>,
    axis: Axis,
    out: impl Target<'a, Lanes<E::Sum>>,
) -> Result<()> {
    run(device, x.into(), request(Statistic::Sum(Integers::Widened), axis), out)
}

/// The sum of each line divided by its length; NaN if it is empty. Integers are first rounded to `f64`.
pub fn mean<'a, E: Number>(
    device: &'a Device,
    x: impl Into<Values<'a, E>>,
    axis: Axis,
    out: impl Target<'a, Lanes<E::Mean>>,
) -> Result<()> {
    run_on_reals(device, x.into(), request(Statistic::Mean, axis), out)
}

/// The sum of squared distances from each line's mean, divided by `max(len - ddof, 0)`. Integers are
/// first rounded to `f64`.
pub fn variance<'a, E: Number>(
    device: &'a Device,
    x: impl Into<Values<'a, E>>,
    axis: Axis,
    ddof: f64,
    out: impl Target<'a, Lanes<E::Real>>,
) -> Result<()> {
    run_on_reals(device, x.into(), Request { ddof, ..request(Statistic::Variance, axis) }, out)
}

/// The square root of the [`variance`].
pub fn standard_deviation<'a, E: Number>(
    device: &'a Device,
    x: impl Into<Values<'a, E>>,
    axis: Axis,
    ddof: f64,
    out: impl Target<'a, Lanes<E::Real>>,
) -> Result<()> {
    let request = Request { ddof, ..request(Statistic::StandardDeviation, axis) };
    run_on_reals(device, x.into(), request, out)
}

/// The Euclidean norm of each line, whose squares cannot overflow or underflow. Integers are first
/// rounded to `f64`.
pub fn norm<'a, E: Number>(
    device: &'a Device,
    x: impl Into<Values<'a, E>>,
    axis: Axis,
    out: impl Target<'a, Lanes<E::Real>>,
) -> Result<()> {
    run_on_reals(device, x.into(), request(Statistic::Norm, axis), out)
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $name:ident: $largest:literal, $report:ident, $Result:ty;)*) => {$(
        $(#[$doc])*
        ///
        /// The two zeros are equal. Lines of no elements fail with
        /// [`Error::EmptyReduction`](crate::Error::EmptyReduction).
        pub fn $name<'a, E: Ordered>(
            device: &'a Device,
            x: impl Into<Values<'a, E>>,
            axis: Axis,
            nan: Nan,
            out: impl Target<'a, $Result>,
        ) -> Result<()> {
            let statistic = Statistic::Extreme { largest: $largest, nan, report: Report::$report };
            run(device, x.into(), request(statistic, axis), out)
        }
    )*};
}
extremes! {
    /// The first of the smallest elements of each line.
    min: false, Value, Lanes<E>;
    /// The first of the largest elements of each line.
    max: true, Value, Lanes<E>;
    /// Where in each line the first of its smallest elements is.
    argmin: false, Position, I64<Host>;
    /// Where in each line the first of its largest elements is.
    argmax: true, Position, I64<Host>;
}

/// The [`sum`] of the rounded products of `a` and `b`, which have one shape.
///
/// With integers it is exact, or fails if it or any product overflows 64 bits.
pub fn dot<'a, E: Number>(
    device: &'a Device,
    a: impl Into<Values<'a, E>>,
    b: impl Into<Values<'a, E>>,
    axis: Axis,
    out: impl Target<'a, Lanes<E::Sum>>,
) -> Result<()> {
    sum_products(device, [a.into(), b.into()], false, axis, out)
}

/// The [`dot`] of `a`'s conjugate and `b`.
pub fn vdot<'a, E: Number>(
    device: &'a Device,
    a: impl Into<Values<'a, E>>,
    b: impl Into<Values<'a, E>>,
    axis: Axis,
    out: impl Target<'a, Lanes<E::Sum>>,
) -> Result<()> {
    sum_products(device, [a.into(), b.into()], true, axis, out)
}

/// The prefix sums of each line, in an array of the shape of `x`.
///
/// Element `k` has the bits of the [`sum`] of the line's first `k + 1` elements. Those of integers are
/// exact, or fail with [`Error::Overflow`](crate::Error::Overflow).
pub fn cumsum<'a, E: Number>(
    device: &'a Device,
    x: impl Into<Values<'a, E>>,
    axis: Axis,
    out: impl Target<'a, Lanes<E::Sum>>,
) -> Result<()> {
    let mut filled = Vec::new();
    let x = whole(stored(x.into()), ("cumsum", axis), &mut filled)?;
    scan(device, slot(x), RecordType::of::<E::Lanes>(), axis, out)
}

fn request(statistic: Statistic, axis: Axis) -> Request {
    Request { statistic, axis: Some(axis), ddof: 0.0 }
}

fn stored<E: Element>(values: Values<'_, E>) -> Source<'_, E> {
    match values.0 {
        Origin::Stored(source) => source,
        Origin::Computed(_) => panic!("this takes only arrays that are in memory"),
    }
}

fn slot<E: Element>(array: Source<'_, E>) -> Slot<'_> {
    Input::<E>::input(array)
}

/// The same elements as an array. A single value is repeated in `filled`.
fn whole<'a, E: Element>(
    source: Source<'a, E>,
    (name, axis): (&'static str, Axis),
    filled: &'a mut Vec<E>,
) -> Result<Source<'a, E>> {
    let Source::Value(value) = source else { return Ok(source) };
    check_axis(name, "x", axis.elements(), axis)?;
    *filled = zeroed_vec(axis.elements())?;
    filled.fill(value);
    Ok(Source::Slice(filled))
}

fn key(request: Request) -> (&'static str, Axis) {
    (request.statistic.name(), request.axis.expect("an array comes with its axis"))
}

fn run<'a, E: Number, O>(
    device: &'a Device,
    x: Values<'_, E>,
    request: Request,
    out: impl IntoSlots<'a, O>,
) -> Result<()> {
    let mut filled = Vec::new();
    let leaves = match x.0 {
        Origin::Stored(x) => Leaves::Array(device, slot(whole(x, key(request), &mut filled)?)),
        Origin::Computed(kernel) => Leaves::Kernel(kernel),
    };
    // SAFETY: the caller of `Values::computed` vouches for a kernel.
    unsafe { reduce(leaves, vec![RecordType::of::<E::Lanes>()], request, (device, out)) }
}

/// The same, with stored integers converted on the way.
fn run_on_reals<'a, E: Number, O>(
    device: &'a Device,
    x: Values<'_, E>,
    request: Request,
    out: impl IntoSlots<'a, O>,
) -> Result<()> {
    if const { E::IS_INTEGER }
        && let Origin::Stored(x) = x.0
    {
        let mut filled = Vec::new();
        let leaves = Leaves::Kernel(E::reals(device, whole(x, key(request), &mut filled)?));
        // SAFETY: that kernel gives an `f64`.
        return unsafe {
            reduce(leaves, vec![RecordType::of::<F64<Host>>()], request, (device, out))
        };
    }
    run(device, x, request, out)
}

fn sum_products<'a, E: Number>(
    device: &'a Device,
    factors: [Values<'_, E>; 2],
    conjugate: bool,
    axis: Axis,
    out: impl IntoSlots<'a, Lanes<E::Sum>>,
) -> Result<()> {
    let ([mut a, b], mut filled) = (factors.map(stored), Vec::new());
    if let Source::Value(_) = b {
        a = whole(a, ("dot", axis), &mut filled)?;
    }
    let mut types = vec![RecordType::of::<Lanes<E::Sum>>()];
    types.extend(E::IS_INTEGER.then(RecordType::of::<U32<Host>>));
    let leaves = Leaves::Kernel(E::products(device, [a, b], conjugate));
    let request = request(Statistic::Sum(Integers::Products), axis);
    // SAFETY: these are that kernel's results.
    unsafe { reduce(leaves, types, request, (device, out)) }
}
