//! Real and complex functions, as kernels that are ready to launch.
//!
//! ```
//! use samebits::{math, prelude::*};
//!
//! // On arrays, on any device.
//! let y = math::exp::<f32, Fast>::launch(&Device::auto()?, &[0.0, 1.0]).collect()?;
//! // On one number.
//! assert_eq!(y[1], math::exp::<f32, Fast>::call(1.0));
//! assert_eq!(math::scalar::log10(1000.0), 3.0);
//!
//! // In a kernel of your own.
//! #[kernel]
//! fn bell<B: Backend>(x: F32<B>) -> F32<B> {
//!     Fast::exp(-x * x) * x.cos()
//! }
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! [`Tier`] describes their accuracy. A truth value is stored as an `i32` that is 1 or 0.

mod coefficients;
mod correct;
mod double_word;
mod exponent;
mod functions;
mod polynomial;
mod quadrant;
pub(crate) mod rank;
mod table;
pub(crate) mod tier;

pub use coefficients::consts;
pub(crate) use functions::{log::log_of_normal, turns::phasor as phasor_of_turns};

use crate::{Backend, Complex, Float, I32, Real, Tier, kernel};

/// The type that holds a kind of value in memory, as lanes.
macro_rules! stored {
    (Real, $T:ty, $B:ty) => { Real<$T, $B> };
    (Complex, $T:ty, $B:ty) => { Complex<$T, $B> };
    ($integer:ident, $T:ty, $B:ty) => { I32<$B> };
    ($first:ident $second:ident, $T:ty, $B:ty) => { (stored!($first, $T, $B), stored!($second, $T, $B)) };
}

macro_rules! store {
    (Truth, $mask:expr) => {
        $mask.select(1, 0)
    };
    ($($kind:ident)+, $value:expr) => {
        $value
    };
}

macro_rules! kernels {
    ($(
        #[doc = $summary:literal]
        $name:ident($($parameter:ident: $kind:ident $typical:tt),*) -> $($result:ident)+ = $rest:tt;
    )*) => {$(
        #[doc = $summary]
        #[kernel]
        pub fn $name<T: Float, Q: Tier, B: Backend>(
            $($parameter: stored!($kind, T, B)),*
        ) -> stored!($($result)+, T, B) {
            store!($($result)+, Q::$name::<T, B>($($parameter),*))
        }
    )*};
}
crate::__each_function!(kernels);

/// The precise functions on plain numbers, for set-up code whose bits must not depend on the platform.
pub mod scalar {
    use crate::{Float, Precise};

    macro_rules! plain {
        (Real) => { T };
        (Complex) => { num_complex::Complex<T> };
        (Integer) => { i32 };
        (Truth) => { bool };
        ($first:ident $second:ident) => { (plain!($first), plain!($second)) };
    }

    macro_rules! load {
        (Truth, $stored:expr) => {
            $stored != 0
        };
        ($($kind:ident)+, $stored:expr) => {
            $stored
        };
    }

    macro_rules! functions {
        ($(
            #[doc = $summary:literal]
            $name:ident($($parameter:ident: $kind:ident $typical:tt),*) -> $($result:ident)+ = $rest:tt;
        )*) => {$(
            #[doc = $summary]
            pub fn $name<T: Float>($($parameter: plain!($kind)),*) -> plain!($($result)+) {
                load!($($result)+, super::$name::<T, Precise>::call($($parameter),*))
            }
        )*};
    }
    crate::__each_function!(functions);
}
