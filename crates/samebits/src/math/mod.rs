//! Elementary functions, written once for both precisions and every back end.

mod coefficients;
mod phasor;
mod polynomial;
mod quadrant;
mod sincos;

use crate::backend::inlined;
use crate::{Backend, Complex, Float, Real};

/// A trade between accuracy and speed. Each tier gives the same bits on every device.
///
/// `Rough::phasor(x)` names a tier. Methods such as [`Real::sin`] are [`Precise`].
pub trait Tier: Sealed + 'static {
    /// `exp(2 pi i turns)`: the point on the unit circle, for an angle in turns.
    ///
    /// Whole turns drop out exactly, so large angles cost nothing extra. Infinity gives NaN.
    fn phasor<T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B>;
}

pub trait Sealed {}

/// Real functions within 1 ULP; complex ones within 4 ULP in each part.
#[derive(Clone, Copy, Debug)]
pub enum Precise {}

/// Within 2^-14 (`f32`) or 2^-26 (`f64`) of the result's magnitude.
#[derive(Clone, Copy, Debug)]
pub enum Rough {}

impl Sealed for Precise {}
impl Sealed for Rough {}

impl Tier for Precise {
    inlined! {
        fn phasor<T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B> = phasor::precise(turns);
    }
}

impl Tier for Rough {
    inlined! {
        fn phasor<T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B> = phasor::rough(turns);
    }
}

impl<T: Float, B: Backend> Real<T, B> {
    inlined! {
        /// The sine of an angle in radians, within 1 ULP for every argument.
        pub fn sin(self) -> Self = self.sincos().0;
        /// The cosine of an angle in radians, within 1 ULP for every argument.
        pub fn cos(self) -> Self = self.sincos().1;
        /// The sine and the cosine, for the cost of one.
        pub fn sincos(self) -> (Self, Self) = sincos::precise(self);
        /// `exp(2 pi i self)`. See [`Tier::phasor`].
        pub fn phasor(self) -> Complex<T, B> = Precise::phasor(self);
    }
}
