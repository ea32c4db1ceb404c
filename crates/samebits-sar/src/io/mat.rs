//! Numeric arrays and structs in MAT files of versions 5 to 7, compressed or not.
//!
//! The reader enters only the structs that lead to a wanted name, which also bounds the nesting.

use super::array::{Array, Header, PIECE_BYTES, Parts};
use super::unreadable;
use super::variables::Variables;
use crate::error::require;
use crate::{Error, Result};
use samebits_files::{Encoding, Kind, element_count};
use std::io::{self, BufRead, Read, Seek, SeekFrom};

const HEADER_LEN: usize = 128;
const VERSION_5: u16 = 0x0100;
const VERSION_7_3: u16 = 0x0200;

const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;

const STRUCT_CLASS: u32 = 2;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u32> = 6..=15;
/// MATLAB's own objects, such as strings and tables. Their headers have no dimensions.
const OPAQUE_CLASS: u32 = 17;
const COMPLEX_FLAG: u32 = 0x0800;

/// The most bytes of dimensions, of a name, or of a struct's field names.
const MAX_METADATA: usize = 1 << 20;

pub fn has_signature(start: &[u8]) -> bool {
    start.starts_with(b"MATLAB") || matches!(start.get(126..HEADER_LEN), Some(b"IM" | b"MI"))
}

/// Whether the header is only a preface to an HDF5 file.
pub fn is_version_7_3(start: &[u8]) -> bool {
    start.first_chunk().is_some_and(|header| version(header).0 == VERSION_7_3)
}

/// The version, and whether the file is big-endian.
fn version(&[.., a, b, order, _]: &[u8; HEADER_LEN]) -> (u16, bool) {
    let big_endian = order == b'M';
    (u16::from_le_bytes(if big_endian { [b, a] } else { [a, b] }), big_endian)
}

pub fn read(mut file: impl BufRead + Seek, variables: &mut Variables) -> Result<()> {
    let mut header = [0; HEADER_LEN];
    file.read_exact(&mut header).map_err(unreadable)?;
    let (version, big_endian) = version(&header);
    require!(version == VERSION_5, Data, "it is not a MAT file of version 5 to 7.3");

    let mut reader = Reader { big_endian, variables };
    let (mut place, end) = (HEADER_LEN as u64, file.seek(SeekFrom::End(0)).map_err(unreadable)?);
    while place < end {
        file.seek(SeekFrom::Start(place)).map_err(unreadable)?;
        let (kind, len) = (reader.word(&mut file)?, u64::from(reader.word(&mut file)?));
        place += 8 + len;
        require!(place <= end, Data, "it is truncated: it has {end} bytes, but needs {place}");
        let mut body = file.by_ref().take(len);
        match kind {
            MATRIX => reader.matrix(&mut body, None).map(drop)?,
            COMPRESSED => reader.compressed(flate2::bufread::ZlibDecoder::new(body))?,
            _ => return Err(Error::Data(format!("it is damaged: a variable has the type {kind}"))),
        }
    }
    Ok(())
}

struct Reader<'a> {
    big_endian: bool,
    variables: &'a mut Variables,
}

/// The start of a data element.
struct Tag {
    kind: u32,
    len: usize,
    /// The bytes after its data, up to the next element.
    padding: usize,
}

impl Reader<'_> {
    fn word(&self, source: &mut dyn Read) -> Result<u32> {
        let mut bytes = [0; 4];
        source.read_exact(&mut bytes).map_err(unreadable)?;
        Ok(if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    fn tag(&self, source: &mut dyn Read) -> Result<Tag> {
        let first = self.word(source)?;
        // Up to four bytes of data may share the tag's eight.
        let (kind, len, used) = match first >> 16 {
            0 => (first, self.word(source)? as usize, 0),
            len => (first & 0xffff, len as usize, 4),
        };
        Ok(Tag { kind, len, padding: (used + len).wrapping_neg() % 8 })
    }

    fn metadata(&self, source: &mut dyn Read) -> Result<Vec<u8>> {
        let Tag { len, padding, .. } = self.tag(source)?;
        require!(len <= MAX_METADATA, Data, "it is damaged: a variable's header has {len} bytes");
        let mut bytes = vec![0; len];
        source.read_exact(&mut bytes).map_err(unreadable)?;
        skip(source.take(padding as u64))?;
        Ok(bytes)
    }

    fn words(&self, source: &mut dyn Read) -> Result<Vec<usize>> {
        let bytes = self.metadata(source)?;
        bytes.chunks(4).map(|mut word| Ok(self.word(&mut word)? as usize)).collect()
    }

    fn compressed(&mut self, mut source: impl Read) -> Result<()> {
        let Tag { kind, len, .. } = self.tag(&mut source)?;
        let wanted = kind == MATRIX && self.matrix(&mut source.by_ref().take(len as u64), None)?;
        if wanted && !self.variables.is_surveying() {
            // The checksum comes last.
            skip(source.take(len as u64 + 8))?;
        }
        Ok(())
    }

    /// Reads a variable, or the field `path` of a struct. Returns whether any of it was wanted.
    fn matrix(&mut self, source: &mut dyn Read, path: Option<&str>) -> Result<bool> {
        let flags = self.words(source)?.first().map_or(0, |&flags| flags as u32);
        let class = flags & 0xff;
        let shape = if class == OPAQUE_CLASS { Vec::new() } else { self.words(source)? };
        let own_name = text(&self.metadata(source)?);
        let name = path.unwrap_or(&own_name);

        if let Some(role) = self.variables.role(name) {
            let complex = flags & COMPLEX_FLAG != 0;
            let header = Header { name: name.into(), role, shape, column_major: true, complex };
            let array = self.numeric(source, class, header);
            self.variables.insert(name, array);
        } else if class == STRUCT_CLASS && self.variables.leads_to_wanted(name) {
            require!(
                shape == [1, 1],
                Data,
                "`{name}` is a struct array of shape {shape:?}, but must be a single struct"
            );
            self.fields(source, name)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn fields(&mut self, source: &mut dyn Read, name: &str) -> Result<()> {
        let name_len = self.words(source)?.first().map_or(1, |&len| len.max(1));
        for field in self.metadata(source)?.chunks(name_len) {
            let Tag { kind, len, .. } = self.tag(source)?;
            require!(
                kind == MATRIX,
                Data,
                "it is damaged: a field of `{name}` has the type {kind}"
            );
            let mut body = source.take(len as u64);
            // An empty field has no header.
            if len > 0 {
                self.matrix(&mut body, Some(&format!("{name}.{}", text(field))))?;
            }
            skip(body)?;
        }
        Ok(())
    }

    fn numeric(&mut self, source: &mut dyn Read, class: u32, header: Header) -> Result<Array> {
        require!(NUMERIC_CLASSES.contains(&class), Data, "it is not a full numeric array");
        let count = element_count(&header.shape)?;
        let (encoding, padding) = self.encoding(source, count)?;
        let mut array = self.variables.allocate(header, PIECE_BYTES.min(8 * count))?;
        array.read(&mut *source, encoding, Parts::Real)?;
        if array.header.complex {
            skip(source.take(padding as u64))?;
            let (encoding, _) = self.encoding(source, count)?;
            array.read(source, encoding, Parts::Imaginary)?;
        }
        Ok(array)
    }

    /// How `count` numbers are stored, and the padding after them. MATLAB may use a narrower type
    /// than an array's class, so the tag decides.
    fn encoding(&self, source: &mut dyn Read, count: usize) -> Result<(Encoding, usize)> {
        let Tag { kind, len, padding } = self.tag(source)?;
        let (kind, size) = match kind {
            1 => (Kind::Signed, 1),
            2 => (Kind::Unsigned, 1),
            3 => (Kind::Signed, 2),
            4 => (Kind::Unsigned, 2),
            5 => (Kind::Signed, 4),
            6 => (Kind::Unsigned, 4),
            7 => (Kind::Float, 4),
            9 => (Kind::Float, 8),
            12 => (Kind::Signed, 8),
            13 => (Kind::Unsigned, 8),
            _ => return Err(Error::Data(format!("its numbers have the unknown type {kind}"))),
        };
        require!(
            len == count * size,
            Data,
            "it has {len} bytes, but its shape needs {}",
            count * size
        );
        Ok((Encoding { kind, size, big_endian: self.big_endian }, padding))
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

fn skip(mut source: impl Read) -> Result<()> {
    io::copy(&mut source, &mut io::sink()).map(drop).map_err(unreadable)
}
