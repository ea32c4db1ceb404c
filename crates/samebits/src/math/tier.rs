//! The accuracy tiers, and the way from a tier and a name to a function's body.

use super::rank::Rank;
use super::{correct, functions};
use crate::backend::inlined;
use crate::{Backend, Complex, Float, I32, Mask, Operand, Real};

/// The sealed half of [`Tier`]: what a body asks about the tier that it serves. Not public API.
pub trait Grade: Copy + 'static {
    #[doc(hidden)]
    const RANK: Rank;
    #[doc(hidden)]
    const CORRECT: bool = matches!(Self::RANK, Rank::Correct);
    #[doc(hidden)]
    const PRECISE: bool = Self::RANK as u8 <= Rank::Precise as u8;
    #[doc(hidden)]
    const ROUGH: bool = Self::RANK as u8 >= Rank::Rough as u8;
    #[doc(hidden)]
    const NATIVE: bool = matches!(Self::RANK, Rank::Native);
    /// The one of these that stands in this tier's place.
    #[doc(hidden)]
    type Pick<P: Tier, F: Tier, R: Tier, N: Tier>: Tier;
}

/// The tier whose [`Rank`] has this number.
pub type Ranked<const RANK: u8> = <() as Ranking<RANK>>::Tier;

pub trait Ranking<const RANK: u8> {
    type Tier: Tier;
}

macro_rules! tiers {
    ($($(#[$doc:meta])* $Tier:ident picks $Pick:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $Tier {}

        impl Tier for $Tier {}

        impl Grade for $Tier {
            const RANK: Rank = Rank::$Tier;
            type Pick<P: Tier, F: Tier, R: Tier, N: Tier> = $Pick;
        }

        impl Ranking<{ Rank::$Tier as u8 }> for () {
            type Tier = $Tier;
        }
    )*};
}
tiers! {
    /// The true value, rounded to nearest with ties to even: the same bits in every version, and in
    /// every other correctly rounded library.
    ///
    /// Its `f32` functions use `f64`. A call of a function that lacks it does not compile:
    ///
    /// ```compile_fail,E0080
    /// samebits::math::j0::<f32, samebits::Correct>::call(1.0);
    /// ```
    Correct picks P;
    /// Real functions within 1 ULP; complex ones within 4 ULP in each part.
    Precise picks P;
    /// Real functions within 3.5 ULP; complex ones within 4 ULP of the modulus.
    Fast picks F;
    /// Within 2^-14 (`f32`) or 2^-26 (`f64`) of the result's magnitude.
    Rough picks R;
    /// A GPU's own approximate `f32` instructions where it has them, and [`Rough`] elsewhere.
    ///
    /// It has no error bound, and its bits differ between devices.
    Native picks N;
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
    ([f32] $name:ident $arguments:tt) => {
        if const { T::SINGLE && B::TRACES && !Self::CORRECT } {
            if B::approximates(Self::NATIVE) {
                return functions::native::$name $arguments;
            }
        }
    };
    ([] $($call:tt)*) => {};
}

/// Returns the result of a function's correctly rounded body, in each precision that has one.
macro_rules! try_correct {
    ([$($precision:ident)*] $name:ident $arguments:tt) => {$(
        if const { Self::CORRECT && size_of::<T>() == size_of::<$precision>() } {
            return try_correct!(@ $precision $name $arguments).recast();
        }
    )*};
    (@ f32 $name:ident ($($argument:ident),*)) => { correct::single::$name::<B>($($argument.recast()),*) };
    (@ f64 $name:ident ($($argument:ident),*)) => { correct::double::$name::<B>($($argument.recast()),*) };
}

/// Gives a value the type of another precision, which is its own wherever the code runs.
trait Recast<To> {
    fn recast(self) -> To;
}

impl<T: Float, U: Float, B: Backend> Recast<Real<U, B>> for Real<T, B> {
    inlined! { fn recast(self) -> Real<U, B> = self.cast(); }
}

impl<B: Backend> Recast<Self> for I32<B> {
    inlined! { fn recast(self) -> Self = self; }
}

impl<A: Recast<To>, To> Recast<(To, To)> for (A, A) {
    inlined! { fn recast(self) -> (To, To) = (self.0.recast(), self.1.recast()); }
}

/// Makes the precise function a method of its first parameter that is real or complex.
macro_rules! method {
    ([_ $default:tt] $($rest:tt)*) => {};
    ([$method:ident $($default:ident)?] $doc:literal $name:ident ($n:ident Integer $x:ident Real) ($($result:ident)+)) => {
        impl<T: Float, B: Backend> Real<T, B> {
            #[doc = concat!($doc, " This is `", stringify!($x), "`, and the tier is [`Precise`].")]
            #[inline(always)]
            pub fn $method(self, $n: impl Operand<I32<B>, B>) -> lanes!($($result)+) {
                Precise::$name($n, self)
            }
        }
    };
    (
        [$method:ident $($default:ident)?] $doc:literal $name:ident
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
        $name:ident($($parameter:ident: $kind:ident $typical:tt),*) -> $($result:ident)+ = {
            body: $file:ident::$body:ident,
            bodies: $bodies:expr,
            native: $native:tt,
            correct: $correct:tt,
            metric: $metric:tt,
            method: $method:tt,
        };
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
                const {
                    let single = concat!("`", stringify!($name), "` has no `Correct` tier in f32; use `Precise`");
                    let double = concat!("`", stringify!($name), "` has no `Correct` tier in f64; use `Precise`");
                    let exists = $bodies.has(Self::RANK, size_of::<T>());
                    assert!(exists, "{}", if T::SINGLE { single } else { double });
                }
                type ForFast = Ranked<{ $bodies.serving(Rank::Fast, size_of::<f32>()) as u8 }>;
                type ForRough = Ranked<{ $bodies.serving(Rank::Rough, size_of::<f32>()) as u8 }>;
                $(let $parameter = $parameter.lanes();)*
                try_correct!($correct $name($($parameter),*));
                try_native!($native $name($($parameter),*));
                functions::$file::$body::<Self::Pick<Precise, ForFast, ForRough, ForRough>, T, B>($($parameter),*)
            }
        )*}

        $(method!($method $summary $name ($($parameter $kind)*) ($($result)+));)*
    };
}
crate::__each_function!(tier);
