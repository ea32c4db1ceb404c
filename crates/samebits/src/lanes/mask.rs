//! Conditions, and the two ways to act on them.

use super::Operand;
use super::operand::operator;
use crate::backend::{Backend, MaskRegister, Pairwise, Select, Value, inlined};

/// One truth value for each lane: the result of a comparison such as `x.lt(0.0)`.
///
/// Lanes may disagree, so a mask cannot steer an `if`. Combine masks with `&`, `|`, `^` and `!`.
#[derive(Clone, Copy)]
#[must_use = "this is a new value; nothing was changed in place"]
pub struct Mask<B: Backend>(pub(crate) B::Mask);

impl<B: Backend> Mask<B> {
    /// `yes` where the mask is set, and `no` elsewhere. Both are computed.
    #[must_use = "this is a new value; nothing was changed in place"]
    #[inline(always)]
    pub fn select<V: Value<B>>(self, yes: impl Operand<V, B>, no: impl Operand<V, B>) -> V {
        yes.lanes().zip(no.lanes(), &Select(self.0))
    }

    /// `unusual()` where the mask is set, and `usual` elsewhere.
    ///
    /// The result is that of [`select`](Self::select), but `unusual` runs only if some lane needs
    /// it. Use it for costly cases that most inputs avoid. A `move` closure lets a CPU keep what
    /// it captures in registers.
    #[must_use = "this is a new value; nothing was changed in place"]
    #[inline(always)]
    pub fn rare<V: Value<B>>(self, usual: V, unusual: impl Fn() -> V) -> V {
        B::rare(self.0, usual, unusual)
    }

    /// A `while` loop: passes each lane's state through `step` for as long as `active` is set for it.
    ///
    /// Each lane leaves on its own, and after 2^32 - 1 steps at the latest.
    ///
    /// ```
    /// # use samebits::prelude::*;
    /// #[kernel]
    /// fn gcd<B: Backend>(a: U32<B>, b: U32<B>) -> U32<B> {
    ///     Mask::repeat_while((a, b), |(_, b)| b.ne(0), |(a, b)| (b, a % b)).0
    /// }
    /// assert_eq!(gcd::call(84, 18), 6);
    /// ```
    #[must_use = "this is a new value; nothing was changed in place"]
    #[inline(always)]
    pub fn repeat_while<V: Value<B>>(
        state: V,
        active: impl Fn(V) -> Self,
        step: impl Fn(V) -> V,
    ) -> V {
        B::repeat_while(
            state,
            #[inline(always)]
            |state| active(state).0,
            step,
        )
    }
}

impl<B: Backend> From<bool> for Mask<B> {
    inlined! { fn from(value: bool) -> Self = Mask(MaskRegister::splat(value)); }
}

macro_rules! logic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident = $apply:ident;)*) => {$(
        operator!(
            [B: Backend] $Op $op $Assign $assign,
            |a: Mask<B>, b: Mask<B>| Mask(a.0.$apply(b.0))
        );
    )*};
}
logic! {
    BitAnd bitand BitAndAssign bitand_assign = and;
    BitOr bitor BitOrAssign bitor_assign = or;
    BitXor bitxor BitXorAssign bitxor_assign = xor;
}

impl<B: Backend> std::ops::Not for Mask<B> {
    type Output = Self;

    inlined! { fn not(self) -> Self = Mask(MaskRegister::not(self.0)); }
}

impl<B: Backend> Value<B> for Mask<B> {
    inlined! {
        fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self = Mask(op.apply(self.0, other.0));
    }
}
