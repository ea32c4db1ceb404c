//! Reductions of a kernel that was made at run time.

use super::number::{Nan, RecordType};
use super::passes::{Leaves, Request, reduce};
use super::plan::{Integers, Report, Statistic};
use crate::lanes::record::ScalarType;
use crate::launch::{IntoSlots, Lent, Slots, Untyped};
use crate::{Axis, Result};

struct Outputs<'a>(&'a mut [Lent]);

impl<'a> IntoSlots<'a, ()> for Outputs<'a> {
    fn add_to(self, slots: &mut Slots<'a>, _: usize) -> Result<()> {
        self.0.iter_mut().for_each(|output| slots.push("output", output.output()));
        Ok(())
    }
}

impl Untyped<'_> {
    /// What the function of this `name` in NumPy gives for each of the kernel's results. Those are
    /// numbers of one or two scalars. Positions lie side by side, in one output.
    ///
    /// # Safety
    /// The kernel must take its arguments, and have these `results`. The outputs must be dense, and
    /// the device's or in host memory.
    ///
    /// # Panics
    /// If there is no such function, or the outputs' sizes are not those of its results.
    pub unsafe fn reduce(
        self,
        (name, ddof): (&str, f64),
        results: &[(ScalarType, usize)],
        axis: Axis,
        outputs: &mut [Lent],
    ) -> Result<()> {
        let extreme = |largest, report| Statistic::Extreme { largest, nan: Nan::Propagate, report };
        let statistic = match name {
            "sum" => Statistic::Sum(Integers::Widened),
            "mean" => Statistic::Mean,
            "var" => Statistic::Variance,
            "std" => Statistic::StandardDeviation,
            "norm" => Statistic::Norm,
            "min" | "max" => extreme(name == "max", Report::Value),
            "argmin" | "argmax" => extreme(name == "argmax", Report::Position),
            _ => panic!("{name} is not a reduction"),
        };
        let record = |&(scalar, parts): &(ScalarType, usize)| RecordType {
            bytes: parts * scalar.bytes(),
            scalars: (0..parts).map(|part| (part * scalar.bytes(), Some(scalar))).collect(),
            complex: parts == 2,
        };
        let (device, request) = (self.device(), Request { statistic, axis: Some(axis), ddof });
        let types = results.iter().map(record).collect();
        // SAFETY: passed on to the caller.
        unsafe { reduce(Leaves::Kernel(self), types, request, (device, Outputs(outputs))) }
    }
}
