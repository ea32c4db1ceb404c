//! Counts that all lanes share, and the loop that they drive.

use super::operand::{mixed_operator, operator};
use crate::backend::{Backend, CountOp, Value, inlined};

/// A `u32` that is the same in every lane: a loop count, a loop counter or a row number.
///
/// As a kernel's parameter it takes a `u32` at launch, and a new value never recompiles the
/// kernel. Arithmetic is that of [`U32`](super::U32), with which it also mixes. To compare
/// one, write `U32::from(k).lt(n)`.
#[derive(Clone, Copy)]
#[must_use = "this is a new value; nothing was changed in place"]
pub struct Uniform<B: Backend>(pub(crate) B::Count);

impl<B: Backend> Uniform<B> {
    /// A counted loop: passes `state` through `step` for each counter value in `0..self`.
    ///
    /// An ordinary `for` loop with constant bounds also works in a kernel; a GPU unrolls it.
    #[must_use = "this is a new value; nothing was changed in place"]
    #[inline(always)]
    pub fn fold<V: Value<B>>(self, mut state: V, step: impl Fn(V, Self) -> V) -> V {
        self.repeat::<1, V>(
            &mut state,
            #[inline(always)]
            |state, counter| *state = step(*state, counter),
        );
        state
    }

    /// The same loop for hot code with a large state, which `step` changes in place.
    ///
    /// A GPU takes `UNROLL` steps in each round, so that it can load for one while it computes
    /// another.
    #[inline(always)]
    pub fn repeat<const UNROLL: u32, V: Value<B>>(
        self,
        state: &mut V,
        step: impl Fn(&mut V, Self),
    ) {
        const { assert!(UNROLL > 0, "a round needs at least one step") };
        B::repeat(
            self.0,
            UNROLL,
            state,
            #[inline(always)]
            |state, k| step(state, Uniform(k)),
        );
    }

    inlined! {
        /// The smaller number.
        pub fn min(self, other: impl Into<Self>) -> Self =
            self.with(CountOp::Min, other.into());
        /// The larger number.
        pub fn max(self, other: impl Into<Self>) -> Self =
            self.with(CountOp::Max, other.into());

        fn with(self, op: CountOp, other: Self) -> Self = Uniform(B::combine(op, self.0, other.0));
    }
}

impl<B: Backend> From<u32> for Uniform<B> {
    inlined! { fn from(value: u32) -> Self = Uniform(B::count(value)); }
}

macro_rules! arithmetic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident = |$a:ident, $b:ident| $body:expr;)*) => {$(
        operator!(
            [B: Backend] $Op $op $Assign $assign,
            |$a: Uniform<B>, $b: Uniform<B>| $body
        );
        mixed_operator!([B: Backend] $Op $op $Assign $assign, Uniform<B>, u32);
    )*};
}
arithmetic! {
    Add add AddAssign add_assign = |a, b| a.with(CountOp::Add, b);
    Sub sub SubAssign sub_assign = |a, b| a.with(CountOp::Sub, b);
    Mul mul MulAssign mul_assign = |a, b| a.with(CountOp::Mul, b);
    Div div DivAssign div_assign = |a, b| a.with(CountOp::Div, b.max(1));
    Rem rem RemAssign rem_assign = |a, b| a - a / b * b.max(1);
    BitAnd bitand BitAndAssign bitand_assign = |a, b| a.with(CountOp::And, b);
    Shl shl ShlAssign shl_assign = |a, b| a.with(CountOp::Shl, b & 31);
    Shr shr ShrAssign shr_assign = |a, b| a.with(CountOp::Shr, b & 31);
}
