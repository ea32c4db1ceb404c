//! A user's crate, written for samebits 0.1.0.
//!
//! Its doctests are that release's examples. Its modules name the stable crates' public items with
//! their types, and pass by compiling.

#![expect(dead_code, reason = "nothing here is called")]

mod dubins;
mod kernels;
mod sar;
mod sas;

#[cfg(doctest)]
mod examples {
    #[doc = include_str!("../0.1.0/README.md")]
    struct Readme;
    #[doc = include_str!("../0.1.0/reference.md")]
    struct Reference;
    #[doc = include_str!("../0.1.0/docs/dubins.md")]
    struct Dubins;
    #[doc = include_str!("../0.1.0/docs/kernels.md")]
    struct Kernels;
    #[doc = include_str!("../0.1.0/docs/math.md")]
    struct Math;
    #[doc = include_str!("../0.1.0/docs/scattering.md")]
    struct Scattering;
}

/// Compiles if each type has all the traits.
macro_rules! implement {
    ($($Type:ty),+ => $($traits:tt)+) => {
        const _: () = {
            const fn check<T: $($traits)+>() {}
            $(check::<$Type>();)+
        };
    };
}
use implement;
