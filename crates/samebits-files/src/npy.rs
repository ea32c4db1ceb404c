//! NumPy's `.npy` arrays.

use crate::{Encoding, Error, Kind, Numbers, Result, element_count};
use npyz::{AutoSerialize, DType, Endianness, TypeChar, WriterBuilder};
use std::io::{self, Read, Write};

/// How every `.npy` file starts.
pub const SIGNATURE: &[u8] = b"\x93NUMPY";

/// An array of integers, real numbers or complex numbers.
pub struct Array {
    /// The length along each axis.
    pub shape: Vec<usize>,
    /// Whether the first index changes fastest, as in Fortran.
    pub column_major: bool,
    /// Whether the numbers are real and imaginary parts in turn.
    pub complex: bool,
    /// In the order of the file.
    pub numbers: Numbers,
}

impl Array {
    /// Where in the file an element lies, given its number in row-major order.
    #[inline]
    pub fn place(&self, element: usize) -> usize {
        if !self.column_major {
            return element;
        }
        let step = |(place, rest), &len| (place * len + rest % len, rest / len);
        self.shape.iter().rfold((0, element), step).0
    }
}

/// Reads an array, which must be all that `source` holds.
pub fn read(mut source: impl Read) -> Result<Array> {
    let header = npyz::NpyHeader::from_reader(&mut source).map_err(Error::unreadable)?;
    let unsupported = || {
        let dtype = header.dtype().descr();
        Error::Read(format!(
            "its type {dtype} is not an integer, float or complex type of up to 64 bits"
        ))
    };
    let DType::Plain(dtype) = header.dtype() else { return Err(unsupported()) };
    let (kind, size, parts) = match (dtype.type_char(), dtype.size_field() as usize) {
        (TypeChar::Int, size @ (1 | 2 | 4 | 8)) => (Kind::Signed, size, 1),
        (TypeChar::Uint, size @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, size, 1),
        (TypeChar::Float, size @ (2 | 4 | 8)) => (Kind::Float, size, 1),
        (TypeChar::Complex, size @ (8 | 16)) => (Kind::Float, size / 2, 2),
        _ => return Err(unsupported()),
    };
    let shape: Vec<_> = header.shape().iter().map(|&len| len as usize).collect();
    let encoding = Encoding { kind, size, big_endian: dtype.endianness() == Endianness::Big };
    let numbers = Numbers::read(&mut source, encoding, parts * element_count(&shape)?)?;
    // Reading to the end also verifies an archive's checksum.
    if source.read(&mut [0]).map_err(Error::unreadable)? > 0 {
        return Err(Error::Read("it has more data than its shape".into()));
    }
    let column_major = header.order() == npyz::Order::Fortran;
    Ok(Array { shape, column_major, complex: parts == 2, numbers })
}

/// Writes an array whose values come in row-major order.
pub fn write<T: AutoSerialize>(
    sink: impl Write,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let shape: Vec<_> = shape.iter().map(|&len| len as u64).collect();
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&shape).writer(sink).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}
