//! NumPy's `.npy` arrays.

use crate::{Encoding, Error, Kind, Numbers, Result, element_count, names_complex_parts};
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

/// What comes before an array's numbers.
pub struct Header {
    /// The length along each axis.
    pub shape: Vec<usize>,
    /// Whether the first index changes fastest, as in Fortran.
    pub column_major: bool,
    /// Whether the numbers are real and imaginary parts in turn.
    pub complex: bool,
    /// How each number, or each part, is stored.
    pub encoding: Encoding,
}

impl Header {
    /// Leaves `source` at the first number.
    pub fn read(source: impl Read) -> Result<Self> {
        let header = npyz::NpyHeader::from_reader(source).map_err(Error::unreadable)?;
        let (encoding, complex) = element(&header.dtype()).map_err(|advice| {
            let dtype = header.dtype().descr();
            Error::Read(format!(
                "its type {dtype} is not an integer, float or complex type of up to 64 bits{advice}"
            ))
        })?;
        let shape = header.shape().iter().map(|&len| len as usize).collect();
        Ok(Self { shape, column_major: header.order() == npyz::Order::Fortran, complex, encoding })
    }
}

/// The encoding and whether it is complex, or else advice to end a message with.
fn element(dtype: &DType) -> Result<(Encoding, bool), &'static str> {
    let dtype = match dtype {
        DType::Plain(dtype) => dtype,
        // NumPy has no complex integers, so receivers' samples come as records.
        DType::Record(fields) => {
            if let [re, im] = &fields[..]
                && names_complex_parts(&re.name, &im.name)
                && re.dtype == im.dtype
                && let (encoding, false) = element(&re.dtype)?
            {
                return Ok((encoding, true));
            }
            return Err(", nor a pair of fields `real` and `imag` of one such type");
        }
        _ => return Err(""),
    };
    let (kind, size, complex) = match (dtype.type_char(), dtype.size_field() as usize) {
        (TypeChar::Int, size @ (1 | 2 | 4 | 8)) => (Kind::Signed, size, false),
        (TypeChar::Uint, size @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, size, false),
        (TypeChar::Float, size @ (2 | 4 | 8)) => (Kind::Float, size, false),
        (TypeChar::Complex, size @ (8 | 16)) => (Kind::Float, size / 2, true),
        (TypeChar::Float | TypeChar::Complex, _) => {
            return Err("; a long double's format depends on the machine that wrote it, \
                        so convert it to float64 or complex128");
        }
        _ => return Err(""),
    };
    Ok((Encoding { kind, size, big_endian: dtype.endianness() == Endianness::Big }, complex))
}

/// Reads an array, which must be all that `source` holds.
pub fn read(mut source: impl Read) -> Result<Array> {
    let Header { shape, column_major, complex, encoding } = Header::read(&mut source)?;
    let count = element_count(&shape)? * (1 + usize::from(complex));
    let numbers = Numbers::read(&mut source, encoding, count)?;
    check_end(source)?;
    Ok(Array { shape, column_major, complex, numbers })
}

/// Fails if anything follows the numbers. Reaching the end also verifies an archive's checksum.
pub fn check_end(mut source: impl Read) -> Result<()> {
    match source.read(&mut [0]).map_err(Error::unreadable)? {
        0 => Ok(()),
        _ => Err(Error::Read("it has more data than its shape".into())),
    }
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
