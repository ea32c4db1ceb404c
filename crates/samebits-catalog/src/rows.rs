//! Turns the core's table of functions into data, and so compiles their kernels.

use crate::array::Element;
use crate::function::Kernel;
use crate::{ErrorMetric, Function, Kind, Parameter};
use num_complex::Complex;
use samebits::__private::{Bodies, Code, Rank, Ranked};
use samebits::{Float, Tier, math};

/// Whether to compile a function. Building with `SAMEBITS_ONLY=exp,log` leaves out all others, so
/// that work on one takes seconds.
pub const fn wanted(name: &str) -> bool {
    let Some(list) = option_env!("SAMEBITS_ONLY") else { return true };
    let (list, name) = (list.as_bytes(), name.as_bytes());
    let (mut at, mut matched) = (0, 0);
    while at < list.len() && !(list[at] == b',' && matched == name.len()) {
        matched = match list[at] {
            b',' => 0,
            letter if matched < name.len() && letter == name[matched] => matched + 1,
            _ => usize::MAX,
        };
        at += 1;
    }
    matched == name.len()
}

/// The type in memory of a kind of value.
macro_rules! element {
    (Real, $T:ty) => { $T };
    (Complex, $T:ty) => { Complex<$T> };
    ($integer:ident, $T:ty) => { i32 };
}

/// A function's kernels for each precision and tier: those of the tier that serves it.
macro_rules! kernels {
    ($name:ident ($($parameter:ident $kind:ident)*) ($($result:ident)*), $bodies:expr) => {{
        // Being generic, this is checked once, and compiled once for tiers that share a body.
        const fn kernel<T: Float + Element, Q: Tier>() -> Kernel
        where
            Complex<T>: Element,
        {
            Kernel {
                run: |device, inputs, outputs| {
                    let &[$($parameter),*] = inputs else { unreachable!("numbers are checked") };
                    let mut outputs = outputs.iter_mut();
                    let mut next = || outputs.next().expect("numbers are checked");
                    math::$name::<T, Q>::launch(device, $(<element!($kind, T)>::source($parameter)),*)
                        .write(($(<element!($result, T)>::sink(next())),*))
                },
                code: const { &Code::of::<math::$name<T, Q>>() },
            }
        }
        const BODIES: Bodies = $bodies;
        [kernels!(f32), kernels!(f64)]
    }};
    ($T:ty) => { kernels!($T: Correct Precise Fast Rough Native) };
    ($T:ty: $($Q:ident)*) => {
        [$(kernel::<$T, Ranked<{ BODIES.serving(Rank::$Q, size_of::<$T>()) as u8 }>>()),*]
    };
}

macro_rules! rows {
    ($(
        #[doc = $summary:literal]
        $name:ident($($parameter:ident: $kind:ident $typical:expr),*) -> $($result:ident)+ = {
            body: $body:path,
            bodies: $bodies:expr,
            native: $native:tt,
            correct: $correct:tt,
            metric: [$metric:ident $($default:ident)?],
            method: $method:tt,
        };
    )*) => {
        pub static ROWS: &[Option<Function>] = &[$(match wanted(stringify!($name)) {
            false => None,
            true => Some(Function {
                name: stringify!($name),
                summary: $summary.trim_ascii(),
                parameters: &[$(
                    Parameter { name: stringify!($parameter), kind: Kind::$kind, typical: $typical }
                ),*],
                results: &[$(Kind::$result),+],
                metric: ErrorMetric::$metric,
                bodies: $bodies,
                kernels: kernels!($name ($($parameter $kind)*) ($($result)+), $bodies),
            }),
        }),*];
    };
}
samebits::__each_function!(rows);
