//! Reductions of a kernel's results, which are never stored.

use super::number::{Nan, Results};
use super::passes::{Leaves, Request, reduce};
use super::plan::{Integers, Report, Statistic};
use crate::cpu::Host;
use crate::launch::{IntoSlots, Untyped};
use crate::signature::{Kernel, Output};
use crate::{Axis, Error, Float, I64, Int, Integer, Launch, Real, Record, Result, Target};
use std::marker::PhantomData;

type Plain<O> = <O as Output>::Plain;
type Magnitudes<K> = <<K as Kernel>::Output as Results>::Magnitudes;

/// The lines of a launch's results, each of which is to become one value. [`Launch::along`] makes it.
///
/// A line has the bits that it would have as a whole launch. Each method does for every line what
/// [`Launch`]'s of that name does, and writes to a [`Target`] with an element for each.
#[must_use = "a launch does nothing until `sum`, `mean` or the like is called"]
pub struct Lines<'a, O> {
    kernel: Untyped<'a>,
    axis: Option<Axis>,
    results: PhantomData<O>,
}

impl<'a, O: Results> Lines<'a, O> {
    /// The sums.
    pub fn sum(self, target: impl Target<'a, O>) -> Result<()> {
        self.run(Statistic::Sum(Integers::Kept), 0.0, target)
    }

    /// The sums, as accurate as if taken in twice the precision.
    pub fn sum_compensated(self, target: impl Target<'a, O>) -> Result<()> {
        self.run(Statistic::CompensatedSum, 0.0, target)
    }

    /// The means.
    pub fn mean(self, target: impl Target<'a, O>) -> Result<()> {
        self.run(Statistic::Mean, 0.0, target)
    }

    /// The variances, whose divisor is the length less `ddof`.
    pub fn variance(self, ddof: f64, target: impl Target<'a, O::Magnitudes>) -> Result<()> {
        self.run(Statistic::Variance, ddof, target)
    }

    /// The Euclidean norms.
    pub fn norm(self, target: impl Target<'a, O::Magnitudes>) -> Result<()> {
        self.run(Statistic::Norm, 0.0, target)
    }

    /// The smallest values.
    pub fn min(self, nan: Nan, target: impl Target<'a, O>) -> Result<()> {
        self.run(Statistic::Extreme { largest: false, nan, report: Report::Value }, 0.0, target)
    }

    /// The largest values.
    pub fn max(self, nan: Nan, target: impl Target<'a, O>) -> Result<()> {
        self.run(Statistic::Extreme { largest: true, nan, report: Report::Value }, 0.0, target)
    }

    /// Where in its line the first of the smallest values is. Each line gets one position for each
    /// scalar of a result, in their order in memory.
    pub fn argmin(self, nan: Nan, target: impl Target<'a, I64<Host>>) -> Result<()> {
        self.run(Statistic::Extreme { largest: false, nan, report: Report::Position }, 0.0, target)
    }

    /// The same for the first of the largest values.
    pub fn argmax(self, nan: Nan, target: impl Target<'a, I64<Host>>) -> Result<()> {
        self.run(Statistic::Extreme { largest: true, nan, report: Report::Position }, 0.0, target)
    }

    fn run<'b, R>(
        self,
        statistic: Statistic,
        ddof: f64,
        target: impl IntoSlots<'b, R>,
    ) -> Result<()>
    where
        'a: 'b,
    {
        let (device, request) =
            (self.kernel.device(), Request { statistic, axis: self.axis, ddof });
        // SAFETY: the kernel came from a launch, whose results are `O`.
        unsafe { reduce(Leaves::Kernel(self.kernel), O::types(), request, (device, target)) }
    }

    /// The result of the only line.
    fn single<R: Results>(self, statistic: Statistic, ddof: f64) -> Result<Plain<R>> {
        let mut result = R::zeroed();
        self.run(statistic, ddof, R::single(&mut result))?;
        Ok(result)
    }
}

/// Reductions. Arrays, structs and tuples are taken field by field. So are complex numbers, except that
/// one which is not in an array or a struct has a real variance and norm.
impl<'a, K: Kernel<Output: Results>> Launch<'a, K> {
    /// The results as an array of the shape that `axis` gives, to be reduced along it.
    pub fn along(self, axis: Axis) -> Lines<'a, K::Output> {
        Lines { axis: Some(axis), ..self.whole() }
    }

    /// The sum of the results; zero if there are none.
    ///
    /// Summing in pairs makes the error grow only with the logarithm of the length. A sum of integers
    /// is exact, or fails with [`Error::Overflow`] if it does not fit their type.
    pub fn sum(self) -> Result<Plain<K::Output>> {
        self.whole().single::<K::Output>(Statistic::Sum(Integers::Kept), 0.0)
    }

    /// The sum of the results, as accurate as if taken in twice the precision and then rounded.
    pub fn sum_compensated(self) -> Result<Plain<K::Output>> {
        self.whole().single::<K::Output>(Statistic::CompensatedSum, 0.0)
    }

    /// The sum divided by the number of results; NaN if there are none. Integers are refused.
    pub fn mean(self) -> Result<Plain<K::Output>> {
        self.whole().single::<K::Output>(Statistic::Mean, 0.0)
    }

    /// The sum of squared distances from the mean, divided by the number of results less `ddof`.
    /// Integers are refused.
    pub fn variance(self, ddof: f64) -> Result<Plain<Magnitudes<K>>> {
        self.whole().single::<Magnitudes<K>>(Statistic::Variance, ddof)
    }

    /// The root of the sum of squares, which themselves cannot overflow or underflow. Integers are
    /// refused.
    pub fn norm(self) -> Result<Plain<Magnitudes<K>>> {
        self.whole().single::<Magnitudes<K>>(Statistic::Norm, 0.0)
    }

    /// The first of the smallest results. NaN is passed over, and the two zeros are equal. Without
    /// results it fails with [`Error::EmptyReduction`].
    pub fn min(self) -> Result<Plain<K::Output>> {
        self.whole().single::<K::Output>(extreme(false, Report::Value), 0.0)
    }

    /// The same for the largest.
    pub fn max(self) -> Result<Plain<K::Output>> {
        self.whole().single::<K::Output>(extreme(true, Report::Value), 0.0)
    }

    fn whole(self) -> Lines<'a, K::Output> {
        Lines { kernel: self.untyped(), axis: None, results: PhantomData }
    }
}

fn extreme(largest: bool, report: Report) -> Statistic {
    Statistic::Extreme { largest, nan: Nan::Skip, report }
}

impl<T: PartialEq, K: Kernel<Output: Record<Element = T> + Single>> Launch<'_, K> {
    /// The index and value of the first of the smallest results.
    ///
    /// NaN is passed over, and the two zeros are equal. `None` if no result is a number.
    pub fn argmin(self) -> Result<Option<(usize, T)>> {
        self.position(false)
    }

    /// The same for the largest.
    pub fn argmax(self) -> Result<Option<(usize, T)>> {
        self.position(true)
    }

    fn position(self, largest: bool) -> Result<Option<(usize, T)>> {
        match self.whole().single::<(K::Output, I64<Host>)>(extreme(largest, Report::Both), 0.0) {
            Ok((value, index)) => Ok(value.eq(&value).then_some((index as usize, value))),
            Err(Error::EmptyReduction { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// One real or integer.
pub trait Single {}

impl<T: Float> Single for Real<T, Host> {}
impl<T: Integer> Single for Int<T, Host> {}
