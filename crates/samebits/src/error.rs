//! What can go wrong.

/// The result of anything that touches a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device could not be opened, or a kernel could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error(
        "`{name}` is not a device; use auto, cpu, cpu:scalar, cpu:sse2, cpu:avx2, cpu:avx512, \
         cpu:neon, cuda[:N] or opencl[:N]"
    )]
    UnknownDevice { name: String },

    #[error("device {name} is not available: {reason}")]
    Unavailable { name: String, reason: String },

    #[error("{threads} is not a number of threads from 1 to {limit}")]
    ThreadCount { threads: usize, limit: usize },

    #[error("kernel `{kernel}` needs f64, which device {device} lacks")]
    NeedsF64 { kernel: &'static str, device: String },

    #[error("kernel `{kernel}` runs over {expected} elements, but `{argument}` has {len}")]
    LengthMismatch { kernel: &'static str, argument: &'static str, len: usize, expected: usize },

    #[error("kernel `{kernel}`: `{argument}` has {len} elements, more than the limit of {limit}")]
    TooLong { kernel: &'static str, argument: &'static str, len: usize, limit: usize },

    #[error(
        "kernel `{kernel}` runs on {device}, but `{argument}` belongs to another device ({owner})"
    )]
    WrongDevice { kernel: &'static str, argument: &'static str, owner: String, device: String },

    #[error("kernel `{kernel}` uses a value outside the loop or rare branch that computed it")]
    EscapedValue { kernel: &'static str },

    #[error("a buffer of {len} elements cannot be read into a slice of {slice}")]
    ReadLength { len: usize, slice: usize },

    #[error("{start}..{end} is not a range within a buffer of {len} elements")]
    SliceRange { start: usize, end: usize, len: usize },

    #[error(
        "a buffer's slice of {len} elements cannot take {wanted}; slice as many as are written"
    )]
    SliceLength { len: usize, wanted: usize },

    #[error("an FFT has a length from 1 to {limit}, not {len}")]
    FftLength { len: usize, limit: usize },

    #[error("an array of {axes} axes has no axis {axis} to transform")]
    FftAxis { axis: usize, axes: usize },

    #[error("a real FFT needs at least one axis to transform")]
    FftWithoutAxes,

    #[error("{len} elements are not a whole number of rows of {row}")]
    PartialRow { len: usize, row: usize },

    #[error("index {index}, at position {position}, is out of range for {len} bins")]
    IndexOutOfRange { index: i128, position: usize, len: usize },

    #[error("index {index}, at position {position}, is negative, but bins are counted from 0")]
    NegativeBin { index: i128, position: usize },

    #[error("the sum in bin {bin} does not fit {integer}; use a wider type, or a real one")]
    BinOverflow { bin: usize, integer: String },

    #[error("there is no integer from {low} to {high}; the upper end must not be below the lower")]
    EmptyRange { low: i128, high: i128 },
    #[error("matrices of shapes {a:?} and {b:?} cannot be multiplied: {reason}")]
    MatrixShapes { a: Vec<usize>, b: Vec<usize>, reason: &'static str },

    #[error("`{argument}` of a matrix product has {len} elements, but its shape needs {expected}")]
    MatrixLength { argument: &'static str, len: usize, expected: usize },

    #[error(
        "`{statistic}` overflows {integer}; convert the values to a wider type or to reals first"
    )]
    Overflow { statistic: &'static str, integer: &'static str },

    #[error("`{statistic}` has no value for a line of zero elements")]
    EmptyReduction { statistic: &'static str },

    #[error("`{statistic}` takes no integers from a kernel; convert them in it, as with `to_f64`")]
    IntegerStatistic { statistic: &'static str },

    #[error("{device} has no room for {bytes} more bytes")]
    OutOfMemory { device: String, bytes: u128 },

    #[error("device {device} failed: {message}")]
    Driver { device: String, message: String },
}
