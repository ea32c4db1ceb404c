//! Arguments whose results are too close to a tie for the correct tier's estimates.
//!
//! Only one argument in 2^15 takes that tier's accurate path, so the others would leave it unchecked.

use crate::{Array, Function};

const SINGLE: &[(&str, &[f32])] = &[
    ("sin", &[3.2427526]),
    ("cos", &[0.00024414063]),
    ("sincos", &[3.2427526]),
    ("tan", &[0.45853713]),
    ("sinpi", &[1.9685335e-6]),
    ("cospi", &[-7.771237e-5]),
    ("asin", &[0.11229347]),
    ("acos", &[-2.2252532e-7]),
    ("atan", &[62919780.0]),
    ("atan2", &[4e-45, 2.0]),
    ("exp", &[-2.9802322e-8]),
    ("exp2", &[-150.0]),
    ("exp10", &[-1.29429845e-8]),
    ("expm1", &[-5.9604645e-8]),
    ("log", &[1.2535965e18]),
    ("log2", &[5.096218e-39]),
    ("log10", &[4.9576e26]),
    ("log1p", &[-8.4293696e-8]),
    ("pow", &[66049.0, 1.5]),
    ("pow", &[1.0000001, 0.5]),
    ("powr", &[66049.0, 1.5]),
    ("powr", &[1.0000001, 0.5]),
    ("pown", &[4097.0, 2.0]),
    ("pown", &[0.99999994, -1.0]),
    ("rsqrt", &[1.1754942e-38]),
    ("cbrt", &[6.488945e-38]),
    ("hypot", &[-374.32077, 441.65723]),
    ("sinh", &[0.0014648438]),
    ("cosh", &[-0.00034526698]),
    ("tanh", &[9.010913]),
    ("asinh", &[6.2679825e17]),
    ("acosh", &[6.2679825e17]),
    ("atanh", &[-0.26627567]),
    ("erf", &[-3.919206]),
    ("erfc", &[-5.2823243e-8]),
    ("tgamma", &[3.3881316e-21]),
    ("lgamma", &[7.742079e35]),
    ("lgamma", &[-2.4570248]),
];

const DOUBLE: &[(&str, &[f64])] = &[
    ("sin", &[1.5919688288290955e-6]),
    ("cos", &[2.9186312204606263e-6]),
    ("tan", &[8.909460845425671e-7]),
    ("exp", &[1.1102230246251565e-16]),
    ("exp", &[-740.600619608788]),
    ("log", &[1.0000000000000817]),
];

/// Puts the function's near ties in place of the last of its arguments.
pub fn insert(function: &Function, arguments: &mut [Array]) {
    fn put<T: Copy, E>(
        values: &mut [E],
        of: (&str, usize),
        all: &[(&str, &[T])],
        cast: fn(T) -> E,
    ) {
        let cases = all.iter().filter(|(name, _)| *name == of.0);
        values.iter_mut().rev().zip(cases).for_each(|(value, (_, case))| *value = cast(case[of.1]));
    }
    for (parameter, array) in arguments.iter_mut().enumerate() {
        let of = (function.name, parameter);
        match array {
            Array::F32(values) => put(values, of, SINGLE, |x| x),
            Array::F64(values) => put(values, of, DOUBLE, |x| x),
            Array::I32(values) => put(values, of, SINGLE, |n| n as i32),
            Array::C32(_) | Array::C64(_) => {}
        }
    }
}
