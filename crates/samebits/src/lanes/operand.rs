//! Plain constants as operands, and the operator impls that accept them.

use super::{Float, Int, Real, U32, Uniform};
use crate::backend::{Backend, Value, inlined};

/// A `V`, or a constant that stands for one: `f64` for reals of either precision, and the
/// integer's own type for integers. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as `{V}`",
    note = "real constants are `f64`, as in `2.0`; convert lanes with `to_f32()` or `to_f64()`",
    note = "a complex constant is written `Complex::new(1.0, 0.0)`"
)]
pub trait Operand<V, B> {
    // A supertrait would seal it too, but would take over the message above.
    #[doc(hidden)]
    const SEAL: Seal;

    /// The value in every lane.
    fn lanes(self) -> V;
}

pub struct Seal;

impl<V: Value<B>, B: Backend> Operand<V, B> for V {
    const SEAL: Seal = Seal;

    inlined! { fn lanes(self) -> V = self; }
}

impl<T: Float, B: Backend> Operand<Real<T, B>, B> for f64 {
    const SEAL: Seal = Seal;

    inlined! { fn lanes(self) -> Real<T, B> = self.into(); }
}

impl<B: Backend> Operand<U32<B>, B> for Uniform<B> {
    const SEAL: Seal = Seal;

    inlined! { fn lanes(self) -> U32<B> = self.into(); }
}

macro_rules! integer_operands {
    ($($t:ty)*) => {$(
        impl<B: Backend> Operand<Int<$t, B>, B> for $t {
            const SEAL: Seal = Seal;

            inlined! { fn lanes(self) -> Int<$t, B> = self.into(); }
        }
    )*};
}
integer_operands!(u32 i32 u64 i64);

/// Implements a binary operator and its assigning form.
macro_rules! operator {
    (
        [$($generics:tt)*] $Op:ident $op:ident $Assign:ident $assign:ident,
        |$a:ident: $Left:ty, $b:ident: $Right:ty| $body:expr
    ) => {
        impl<$($generics)*> std::ops::$Op<$Right> for $Left {
            type Output = Self;

            #[inline(always)]
            #[allow(clippy::suspicious_arithmetic_impl, reason = "shifts mask their amount")]
            fn $op(self, $b: $Right) -> Self {
                let $a = self;
                $body
            }
        }

        impl<$($generics)*> std::ops::$Assign<$Right> for $Left {
            #[inline(always)]
            fn $assign(&mut self, $b: $Right) {
                *self = std::ops::$Op::$op(*self, $b);
            }
        }
    };
}

/// Extends an operator of `$Lanes` to a `$Plain` on either side, converted with `From`.
macro_rules! mixed_operator {
    (
        [$($generics:tt)*] $Op:ident $op:ident $Assign:ident $assign:ident,
        $Lanes:ty, $Plain:ty
    ) => {
        $crate::lanes::operand::operator!(
            [$($generics)*] $Op $op $Assign $assign,
            |a: $Lanes, b: $Plain| std::ops::$Op::$op(a, <$Lanes>::from(b))
        );

        impl<$($generics)*> std::ops::$Op<$Lanes> for $Plain {
            type Output = $Lanes;

            #[inline(always)]
            fn $op(self, other: $Lanes) -> $Lanes {
                std::ops::$Op::$op(<$Lanes>::from(self), other)
            }
        }
    };
}
pub(crate) use {mixed_operator, operator};
