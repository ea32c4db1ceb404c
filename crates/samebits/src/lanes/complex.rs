//! Complex lanes and their arithmetic.

use super::operand::operator;
use super::{Float, Operand, Real};
use crate::backend::{Backend, Pairwise, Value, inlined};
use crate::{Fast, Tier};

/// One complex number for each lane. In memory it is a `num_complex::Complex`.
///
/// `(a + b i) * (c + d i)` is `fma(a, c, -(b d)) + fma(a, d, b c) i`, so a part that cancels keeps the
/// rounding error of one product. `/` neither overflows nor underflows unless its result does, and
/// is within 4 ULP of the result's modulus. [`Precise`](crate::Precise) has a `cmul` and a `cdiv`
/// that are accurate in each part.
#[derive(Clone, Copy)]
#[must_use = "this is a new value; nothing was changed in place"]
pub struct Complex<T: Float, B: Backend> {
    /// The real part.
    pub re: Real<T, B>,
    /// The imaginary part.
    pub im: Real<T, B>,
}

/// Single-precision complex lanes.
pub type C32<B> = Complex<f32, B>;
/// Double-precision complex lanes.
pub type C64<B> = Complex<f64, B>;

impl<T: Float, B: Backend> Complex<T, B> {
    inlined! {
        /// `re + i im`.
        pub fn new(re: impl Operand<Real<T, B>, B>, im: impl Operand<Real<T, B>, B>) -> Self =
            Self { re: re.lanes(), im: im.lanes() };
        /// The conjugate.
        pub fn conj(self) -> Self = Self::new(self.re, -self.im);
        /// `self * i`, exactly.
        pub fn mul_i(self) -> Self = Self::new(-self.im, self.re);
        /// The squared modulus.
        pub fn norm_sqr(self) -> Real<T, B> = self.re.mul_add(self.re, self.im * self.im);
        /// The nearest number of another precision.
        pub fn cast<U: Float>(self) -> Complex<U, B> =
            Complex::new(self.re.cast::<U>(), self.im.cast::<U>());

        /// `self * factor + term`, in four fused operations.
        pub fn mul_add(self, factor: Self, term: Self) -> Self = Self::new(
            self.re.mul_add(factor.re, (-self.im).mul_add(factor.im, term.re)),
            self.re.mul_add(factor.im, self.im.mul_add(factor.re, term.im)),
        );
        /// `self * factor + term` for a real factor, each part rounded once.
        pub fn scale_add(self, factor: impl Operand<Real<T, B>, B>, term: Self) -> Self = {
            let factor = factor.lanes();
            Self::new(self.re.mul_add(factor, term.re), self.im.mul_add(factor, term.im))
        };
    }
}

macro_rules! arithmetic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident |$a:ident, $b:ident: $B:ty| $body:expr;)*) => {$(
        operator!(
            [T: Float, B: Backend] $Op $op $Assign $assign,
            |$a: Complex<T, B>, $b: $B| $body
        );
    )*};
}
arithmetic! {
    Add add AddAssign add_assign |a, b: Complex<T, B>| Complex::new(a.re + b.re, a.im + b.im);
    Sub sub SubAssign sub_assign |a, b: Complex<T, B>| Complex::new(a.re - b.re, a.im - b.im);
    Mul mul MulAssign mul_assign |a, b: Complex<T, B>| Complex::new(
        a.re.mul_add(b.re, -(a.im * b.im)),
        a.re.mul_add(b.im, a.im * b.re),
    );
    Div div DivAssign div_assign |a, b: Complex<T, B>| Fast::cdiv(a, b);
}

/// Mixes complex numbers with real lanes and with constants, on either side.
macro_rules! with_reals {
    ($($R:ty),*) => {$(
        arithmetic! {
            Add add AddAssign add_assign |a, b: $R| Complex::new(a.re + b, a.im);
            Sub sub SubAssign sub_assign |a, b: $R| Complex::new(a.re - b, a.im);
            Mul mul MulAssign mul_assign |a, b: $R| Complex::new(a.re * b, a.im * b);
            Div div DivAssign div_assign |a, b: $R| Complex::new(a.re / b, a.im / b);
        }
        with_reals!(@ $R, Add add |a, b| b + a);
        with_reals!(@ $R, Sub sub |a, b| Complex::new(a - b.re, -b.im));
        with_reals!(@ $R, Mul mul |a, b| b * a);
        with_reals!(@ $R, Div div |a, b| Complex::new(a, 0.0) / b);
    )*};
    (@ $R:ty, $Op:ident $op:ident |$a:ident, $b:ident| $body:expr) => {
        impl<T: Float, B: Backend> std::ops::$Op<Complex<T, B>> for $R {
            type Output = Complex<T, B>;

            #[inline(always)]
            fn $op(self, $b: Complex<T, B>) -> Complex<T, B> {
                let $a = self;
                $body
            }
        }
    };
}
with_reals!(Real<T, B>, f64);

impl<T: Float, B: Backend> std::ops::Neg for Complex<T, B> {
    type Output = Self;

    inlined! { fn neg(self) -> Self = Self::new(-self.re, -self.im); }
}

impl<T: Float, B: Backend> Value<B> for Complex<T, B> {
    inlined! {
        fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self =
            Self::new(self.re.zip(other.re, op), self.im.zip(other.im, op));
    }
}
