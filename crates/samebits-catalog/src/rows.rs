//! Turns the core's table of functions into data, and so compiles their kernels.

use crate::array::Element;
use crate::function::Kernel;
use crate::{ErrorMetric, Function, Kind, Parameter};
use samebits::__private::{Rank, Ranked};
use samebits::math;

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
    (Complex, $T:ty) => { num_complex::Complex<$T> };
    ($integer:ident, $T:ty) => { i32 };
}

macro_rules! kernel {
    ($name:ident ($($parameter:ident $kind:ident)*) ($($result:ident)*), $T:ty, $Q:ty) => {
        Kernel {
            run: |device, inputs, outputs| {
                let &[$($parameter),*] = inputs else { unreachable!("numbers are checked") };
                let mut outputs = outputs.iter_mut();
                let mut next = || outputs.next().expect("numbers are checked");
                math::$name::<$T, $Q>::launch(device, $(<element!($kind, $T)>::source($parameter)),*)
                    .write(($(<element!($result, $T)>::sink(next())),*))
            },
            code: const { &samebits::__private::Code::of::<math::$name<$T, $Q>>() },
        }
    };
}

/// For each tier, the kernel of the one that serves it.
macro_rules! kernels {
    ($signature:tt, $T:ty, $bodies:expr) => {
        kernels!($signature, $T, $bodies, Correct Precise Fast Rough Native)
    };
    ($signature:tt, $T:ty, $bodies:expr, $($Q:ident)*) => {
        [$(kernels!(@ $signature, $T, Ranked<{ $bodies.serving(Rank::$Q, size_of::<$T>()) as u8 }>)),*]
    };
    (@ {$($signature:tt)*}, $T:ty, $Q:ty) => { kernel!($($signature)*, $T, $Q) };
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
                kernels: [
                    kernels!({$name ($($parameter $kind)*) ($($result)+)}, f32, $bodies),
                    kernels!({$name ($($parameter $kind)*) ($($result)+)}, f64, $bodies),
                ],
            }),
        }),*];
    };
}
samebits::__each_function!(rows);
