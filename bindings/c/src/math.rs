//! The array functions, two for each row of the core's table, and sums.

use crate::device::samebits_device;
use crate::pointer;
use crate::status::{Failure, Result, guarded, samebits_status};
use samebits_catalog::{Dtype, Function, Input, Kind, Output, Precision, Tier};
use std::ffi::c_int;
use std::ops::Range;

/// A trade between accuracy and speed.
pub type samebits_tier = c_int;
/// 1 ULP for most functions.
pub const SAMEBITS_PRECISE: samebits_tier = 0;
/// 3.5 ULP.
pub const SAMEBITS_FAST: samebits_tier = 1;
/// 14 bits in single precision, and 26 in double.
pub const SAMEBITS_ROUGH: samebits_tier = 2;
/// A GPU's own instructions. This tier alone may give other bits on another device.
pub const SAMEBITS_NATIVE: samebits_tier = 3;
/// Rounded to nearest. A function that lacks this tier gives `SAMEBITS_ERROR_ARGUMENT`.
pub const SAMEBITS_CORRECT: samebits_tier = 4;
const TIERS: [(c_int, Tier); 5] = [
    (SAMEBITS_PRECISE, Tier::Precise),
    (SAMEBITS_FAST, Tier::Fast),
    (SAMEBITS_ROUGH, Tier::Rough),
    (SAMEBITS_NATIVE, Tier::Native),
    (SAMEBITS_CORRECT, Tier::Correct),
];

/// It has the layout of `float _Complex` and `std::complex<float>`.
#[repr(C)]
pub struct samebits_complexf {
    pub re: f32,
    pub im: f32,
}

/// It has the layout of `double _Complex` and `std::complex<double>`.
#[repr(C)]
pub struct samebits_complex {
    pub re: f64,
    pub im: f64,
}

/// One of a call's arrays.
struct Span {
    name: &'static str,
    start: *mut u8,
    dtype: Dtype,
    addresses: Range<usize>,
}

impl Span {
    fn new(name: &'static str, start: *mut u8, dtype: Dtype, count: usize) -> Result<Self> {
        let alignment = if dtype.precision() == Some(Precision::Double) { 8 } else { 4 };
        pointer::check_span(name, start.addr(), count, [dtype.size(), alignment])?;
        Ok(Self {
            name,
            start,
            dtype,
            addresses: start.addr()..start.addr() + count * dtype.size(),
        })
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.addresses.start < other.addresses.end && other.addresses.start < self.addresses.end
    }

    fn bytes(&self, part: &Range<usize>) -> *mut [u8] {
        let start = self.start.wrapping_add(part.start * self.dtype.size());
        std::ptr::slice_from_raw_parts_mut(start, part.len() * self.dtype.size())
    }
}

/// `arrays` are the function's arguments and then its results. Safe under the header's contract.
unsafe fn evaluate(
    (name, precision): (&str, Precision),
    device: *const samebits_device,
    tier: samebits_tier,
    count: usize,
    arrays: &[(&'static str, *mut u8)],
) -> Result {
    let (function, tier) = (Function::named(name)?, pointer::choice("tier", tier, &TIERS)?);
    function.require(tier, precision)?;
    // SAFETY: passed on to the caller.
    let device = unsafe { samebits_device::or_default(device) }?.for_arrays();
    let kinds = function.parameters.iter().map(|p| p.kind).chain(function.results.iter().copied());
    let span =
        |(&(name, start), kind): (_, Kind)| Span::new(name, start, kind.dtype(precision), count);
    let spans = arrays.iter().zip(kinds).map(span).collect::<Result<Vec<_>>>()?;
    let (arguments, results) = spans.split_at(function.parameters.len());
    for (number, result) in results.iter().enumerate() {
        let shifted = arguments.iter().filter(|argument| argument.addresses != result.addresses);
        if let Some(other) = shifted.chain(&results[..number]).find(|span| span.overlaps(result)) {
            return Err(Failure::argument(format!(
                "`{}` overlaps `{}`; a result may only take the exact place of an argument",
                result.name, other.name
            )));
        }
    }

    // Parts keep a GPU's memory, and the copies of arguments that are overwritten, small.
    let overwritten = |argument: &Span| results.iter().any(|result| result.overlaps(argument));
    let step = if arguments.iter().any(overwritten) { 1 << 20 } else { 1 << 24 };
    let mut copies = vec![Vec::<u64>::new(); arguments.len()];
    for part in (0..count).step_by(step).map(|first| first..count.min(first + step)) {
        let inputs = arguments.iter().zip(&mut copies).map(|(argument, copy)| {
            // SAFETY: the array is valid, and is copied now if a result will overwrite it.
            let mut bytes = unsafe { &*argument.bytes(&part) };
            if overwritten(argument) {
                copy.resize(bytes.len().div_ceil(size_of::<u64>()), 0);
                let room = &mut bytemuck::cast_slice_mut(copy)[..bytes.len()];
                room.copy_from_slice(bytes);
                bytes = room;
            }
            Input::slice(argument.dtype, bytes).expect("the alignment was checked")
        });
        let inputs: Vec<_> = inputs.collect();
        let outputs = results.iter().map(|result| {
            // SAFETY: the array is valid, and no input or other output refers to it.
            let bytes = unsafe { &mut *result.bytes(&part) };
            Output::slice(result.dtype, bytes).expect("the alignment was checked")
        });
        function.evaluate_into(device, tier, &inputs, &mut outputs.collect::<Vec<_>>())?;
    }
    Ok(())
}

/// One export. `generate.py` declares each with the types of its arrays.
macro_rules! export {
    ($name:ident $suffix:literal $precision:ident [$($parameter:ident)*] $one:ident) => {
        export!(@ $name $suffix $precision $($parameter)* result);
    };
    ($name:ident $suffix:literal $precision:ident [$($parameter:ident)*] $one:ident $two:ident) => {
        export!(@ $name $suffix $precision $($parameter)* result1 result2);
    };
    (@ $name:ident $suffix:literal $precision:ident $($array:ident)*) => {
        const _: () = {
            #[unsafe(export_name = concat!("samebits_", stringify!($name), $suffix))]
            unsafe extern "C" fn export(
                device: *const samebits_device,
                tier: samebits_tier,
                count: usize,
                $($array: *mut u8),*
            ) -> samebits_status {
                let function = (stringify!($name), Precision::$precision);
                // SAFETY: the header's contract.
                unsafe { call(function, device, tier, count, &[$((stringify!($array), $array)),*]) }
            }
        };
    };
}

/// Keeps each export to a few instructions.
#[inline(never)]
unsafe fn call(
    function: (&str, Precision),
    device: *const samebits_device,
    tier: samebits_tier,
    count: usize,
    arrays: &[(&'static str, *mut u8)],
) -> samebits_status {
    // SAFETY: passed on to the caller.
    guarded(|| unsafe { evaluate(function, device, tier, count, arrays) })
}

macro_rules! exports {
    ($(
        #[doc = $summary:literal]
        $name:ident($($parameter:ident: $kind:ident $typical:expr),*) -> $($result:ident)+ = $rest:tt;
    )*) => {$(
        export!($name "f" Single [$($parameter)*] $($result)+);
        export!($name "" Double [$($parameter)*] $($result)+);
    )*};
}
samebits::__each_function!(exports);
