//! What `add`, `sub`, `mul`, `div` and `conj` mean for real arguments. Taken as complex, an infinite
//! one would give a NaN. Rust and C have operators for these, so they are not in the core's table.

use crate::array::Element;
use crate::function::Kernel;
use crate::{ErrorMetric, Function, Kind, Parameter};
use samebits::__private::{Bodies, Code};
use samebits::prelude::*;

macro_rules! functions {
    ($($summary:literal $name:ident($($parameter:ident),*) = $result:expr;)*) => {
        $(#[kernel]
        fn $name<T: Float, B: Backend>($($parameter: Real<T, B>),*) -> Real<T, B> {
            $result
        })*

        pub static OF_REALS: &[Function] = &[$(Function {
            name: stringify!($name),
            summary: $summary,
            parameters: &[$(
                Parameter { name: stringify!($parameter), kind: Kind::Real, typical: [-10, 10] }
            ),*],
            results: &[Kind::Real],
            metric: ErrorMetric::Exact,
            bodies: Bodies { exact: true, skipped: &[], native: &[], correct: &[] },
            kernels: [
                [functions!(@ $name($($parameter),*), f32); crate::Tier::ALL.len()],
                [functions!(@ $name($($parameter),*), f64); crate::Tier::ALL.len()],
            ],
        }),*];
    };
    (@ $name:ident($($parameter:ident),*), $T:ty) => {
        Kernel {
            run: |device, inputs, outputs| {
                let &[$($parameter),*] = inputs else { unreachable!("numbers are checked") };
                let launch = $name::<$T>::launch(device, $(<$T>::source($parameter)),*);
                launch.write(<$T>::sink(&mut outputs[0]))
            },
            code: const { &Code::of::<$name<$T>>() },
        }
    };
}

functions! {
    "The sum." add(z, w) = z + w;
    "The difference." sub(z, w) = z - w;
    "The product." mul(z, w) = z * w;
    "The quotient." div(z, w) = z / w;
    "The conjugate." conj(z) = z;
}
