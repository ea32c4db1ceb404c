//! The accuracy tiers, and the way from a tier and a name to a function's body.

use super::functions;
use crate::{Backend, Complex, Float, I32, Mask, Operand, Real};

/// The sealed half of [`Tier`]: what a body asks about the tier that it serves. Not public API.
pub trait Grade: Copy + 'static {
    #[doc(hidden)]
    const PRECISE: bool;
    #[doc(hidden)]
    const ROUGH: bool;
    #[doc(hidden)]
    const NATIVE: bool;
    /// The one of these that stands in this tier's place.
    #[doc(hidden)]
    type Pick<P: Tier, F: Tier, R: Tier, N: Tier>: Tier;
}

macro_rules! tiers {
    ($($(#[$doc:meta])* $Tier:ident: $precise:literal, $rough:literal, $native:literal, $Pick:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $Tier {}

        impl Tier for $Tier {}

        impl Grade for $Tier {
            const PRECISE: bool = $precise;
            const ROUGH: bool = $rough;
            const NATIVE: bool = $native;
            type Pick<P: Tier, F: Tier, R: Tier, N: Tier> = $Pick;
        }
    )*};
}
tiers! {
    /// Real functions within 1 ULP; complex ones within 4 ULP in each part.
    Precise: true, false, false, P;
    /// Real functions within 3.5 ULP; complex ones within 4 ULP of the modulus.
    Fast: false, false, false, F;
    /// Within 2^-14 (`f32`) or 2^-26 (`f64`) of the result's magnitude.
    Rough: false, true, false, R;
    /// A GPU's own approximate `f32` instructions where it has them, and [`Rough`] elsewhere.
    ///
    /// It has no error bound, and its bits differ between devices.
    Native: false, true, true, N;
}

/// The type that holds a kind of value in a kernel.
macro_rules! lanes {
    (Real) => { Real<T, B> };
    (Complex) => { Complex<T, B> };
    (Integer) => { I32<B> };
    (Truth) => { Mask<B> };
    ($first:ident $second:ident) => { (lanes!($first), lanes!($second)) };
}

/// Returns the result of a function's native body, where it has one and that applies.
macro_rules! try_native {
    (Native, $name:ident $arguments:tt) => {
        if const { T::SINGLE && B::TRACES } {
            if B::approximates(Self::NATIVE) {
                return functions::native::$name $arguments;
            }
        }
    };
    ($($other:tt)*) => {};
}

/// Makes the precise function a method of its first parameter that is real or complex.
macro_rules! method {
    (_ $($rest:tt)*) => {};
    ($method:ident $doc:literal $name:ident ($n:ident Integer $x:ident Real) ($($result:ident)+)) => {
        impl<T: Float, B: Backend> Real<T, B> {
            #[doc = concat!($doc, " This is `", stringify!($x), "`, and the tier is [`Precise`].")]
            #[inline(always)]
            pub fn $method(self, $n: impl Operand<I32<B>, B>) -> lanes!($($result)+) {
                Precise::$name($n, self)
            }
        }
    };
    (
        $method:ident $doc:literal $name:ident
        ($first:ident $Lanes:ident $($parameter:ident $kind:ident)*) ($($result:ident)+)
    ) => {
        impl<T: Float, B: Backend> $Lanes<T, B> {
            #[doc = concat!($doc, " This is `", stringify!($first), "`, and the tier is [`Precise`].")]
            #[inline(always)]
            pub fn $method(self $(, $parameter: impl Operand<lanes!($kind), B>)*) -> lanes!($($result)+) {
                Precise::$name(self $(, $parameter)*)
            }
        }
    };
}

macro_rules! tier {
    ($(
        #[doc = $summary:literal]
        $name:ident($($parameter:ident: $kind:ident $typical:tt),*) -> $($result:ident)+
            = $file:ident::$body:ident, [$precise:ident $fast:ident $rough:ident $native:ident],
            $metric:ident, $method:tt;
    )*) => {
        /// A trade between accuracy and speed, and the math functions that make it.
        ///
        /// `Fast::pow(x, 2.5)` names a tier; methods such as [`Real::sin`] are [`Precise`]. The bounds
        /// hold for every argument. All tiers but [`Native`] give the same bits on every device,
        /// and C's results for zeros, infinities and NaN from every real function.
        pub trait Tier: Grade {$(
            #[doc = $summary]
            #[inline(always)]
            fn $name<T: Float, B: Backend>($($parameter: impl Operand<lanes!($kind), B>),*) -> lanes!($($result)+) {
                $(let $parameter = $parameter.lanes();)*
                try_native!($native, $name($($parameter),*));
                functions::$file::$body::<Self::Pick<$precise, $fast, $rough, $native>, T, B>($($parameter),*)
            }
        )*}

        $(method!($method $summary $name ($($parameter $kind)*) ($($result)+));)*
    };
}
crate::__each_function!(tier);
