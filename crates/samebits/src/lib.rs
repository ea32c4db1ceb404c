//! Write a numeric kernel once; it runs on CPU vector units, CUDA and OpenCL, and gives the same
//! bits on all of them.
//!
//! ```
//! use samebits::prelude::*;
//!
//! #[kernel]
//! fn chirp<B: Backend>(t: F32<B>, rate: F32<B>) -> F32<B> {
//!     (1.0 - t) * (rate * t * t).sin()
//! }
//!
//! let t = [0.0, 0.25, 0.5, 0.75];
//! let y = chirp::launch(&Device::auto()?, &t, 40.0).collect()?;
//! assert_eq!(y[2], chirp::call(0.5, 40.0));
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! [`kernel`] explains what a kernel is, [`Argument`] what a launch takes, and [`Launch`] where its
//! results go.

// Lets `#[kernel]` name this crate from inside it.
extern crate self as samebits;

mod backend;
mod cpu;
mod device;
mod emit;
mod error;
mod ir;
mod lanes;
mod launch;
pub mod math;

pub use backend::{Backend, Value};
pub use cpu::with_standard_floats;
pub use device::{Buffer, Device, DeviceInfo, DeviceRequest, devices};
pub use error::{Error, Result};
pub use lanes::{
    C32, C64, Compensated, Complex, Element, F32, F64, Float, I32, I64, Index, Int, Integer, Mask,
    Operand, Real, Record, Table, U32, U64, Uniform,
};
pub use launch::{Argument, Launch, Sink, Source, Target};
pub use math::tier::{Fast, Native, Precise, Rough, Tier};
pub use num_complex;

/// Makes a function that is generic over a [`Backend`] a kernel.
///
/// The function computes one element, and other kernels call it as they would any function. A type
/// of the same name appears beside it, with the function's other generic parameters:
///
/// - `name::launch(&device, arguments..)` gives a [`Launch`] over whole arrays.
/// - `name::call(arguments..)` runs it once on plain values, with the same bits. An [`Index`] takes
///   the element's number there, and makes it the last of a single row.
///
/// Parameters are the types that [`Argument`] lists. The result is a [`Record`], a tuple of up to
/// four, or nothing. `#[kernel(helper)]` marks a function or method that only kernels call; it may
/// have any signature. A method may take its back end from the `impl` block, if it is named `B`.
/// `#[kernel(inline)]` marks a helper that is copied into every caller, however many there are.
///
/// On a GPU the function runs once, to record its operations. It should depend on nothing but its
/// arguments and constants.
pub use samebits_macros::kernel;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/kernels.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/math.md")]
struct MathPage;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// The most elements in one launch, and the most records in a table.
pub const MAX_LEN: usize = 1 << 31;

/// Everything that writing and launching a kernel needs.
pub mod prelude {
    pub use crate::{
        Backend, Buffer, C32, C64, Compensated, Complex, Device, F32, F64, Fast, Float, I32, I64,
        Index, Int, Mask, Native, Precise, Real, Rough, Table, Tier, U32, U64, Uniform, kernel,
    };
}

/// What `#[kernel]` expands to, and what the C header is printed from. Not part of the public
/// interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::cpu::{Host, call};
    pub use crate::device::repays_a_gpu;
    pub use crate::launch::{Kernel, Output, Parameter, Parameters, Updated, given, launch};

    pub mod ir {
        pub use crate::backend::Approximation;
        pub use crate::ir::*;
    }

    #[inline(always)]
    pub fn enter<B: crate::Backend, R>(body: impl FnOnce() -> R) -> R {
        B::enter(body)
    }
}
