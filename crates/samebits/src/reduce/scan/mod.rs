//! Prefix sums, each on the tree that sums that prefix alone. This is Sklansky's scan.
//!
//! With `k = 2^a + 2^b + ...` and `a > b`, the elements before number `k` fall into aligned blocks of
//! those lengths. If their sums are `A`, `B` and so on, the result is `A + (B + (... + x[k]))`. They are
//! called the *left sums* of `k`. A Fenwick array holds all of them: its entry `k - 1` is the last left
//! sum of `k`.
//!
//! Where a line is shared out, one pass sums its parts, and another adds their left sums.

mod cpu;
mod gpu;
mod loops;

use super::number::RecordType;
use super::passes::{check_array, overflow};
use super::plan::{Integers, Plan, Statistic};
use crate::device::Slot;
use crate::launch::{IntoSlots, Slots};
use crate::{Axis, Device, Result};

const STATISTIC: Statistic = Statistic::Sum(Integers::Wrapped);

/// `x` is an array of numbers of type `of`, and `target` takes their sums.
pub fn scan<'a, O>(
    device: &'a Device,
    x: Slot<'_>,
    of: RecordType,
    axis: Axis,
    target: impl IntoSlots<'a, O>,
) -> Result<()> {
    check_array(device, STATISTIC.name(), &x, axis)?;
    let mut slots = Slots::new(device, STATISTIC.name());
    target.check(&slots, axis.elements())?;
    if axis.elements() == 0 {
        return target.add_to(&mut slots, 0);
    }
    let mut target = Some(target);
    run(device, x, of, axis, &mut || {
        let mut slots = Slots::new(device, STATISTIC.name());
        target.take().expect("it is asked for once").add_to(&mut slots, axis.elements())?;
        Ok(slots.into_vec().remove(0))
    })
}

/// `output` is asked for once no sum is known to overflow.
fn run<'a>(
    device: &Device,
    x: Slot<'_>,
    of: RecordType,
    axis: Axis,
    output: &mut dyn FnMut() -> Result<Slot<'a>>,
) -> Result<()> {
    let scalar = of.scalars[0].1.expect("a number has no gap");
    let plan = Plan::new(STATISTIC, vec![of])?;
    let mut output = |overflows: bool| {
        if overflows {
            return Err(overflow(STATISTIC, scalar));
        }
        let slot = output()?;
        assert!(matches!(slot, Slot::Each { size, len, .. }
            if size == plan.outputs[0] && len == axis.elements()));
        Ok(slot)
    };
    match (device.level(), device.block_limits()) {
        (Some(level), _) => {
            cpu::scan(device, level, (scalar, plan.fields.len(), axis), &x, &mut output)
        }
        (_, limits) => {
            gpu::scan(device, limits.expect("it is a GPU"), (&plan, scalar, axis), &x, &mut output)
        }
    }
}
