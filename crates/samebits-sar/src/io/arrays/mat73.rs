//! Numeric arrays and structs in MAT files of version 7.3, which are HDF5 behind a preface.
//!
//! A struct is a group, and an array is a dataset with its dimensions reversed. As in `mat5`, the
//! reader enters only the structs that lead to a wanted name.

use super::conversion::{Array, Header, PIECE_BYTES, Parts, Role};
use super::variables::Variables;
use crate::error::{Error, Result, require};
use crate::io::failure::file_error;
use hdf5_pure::{Dataset, Datatype, DatatypeByteOrder, FloatingPointLayout, Group};
use samebits_files::{Encoding, Kind, element_count, excerpt, names_complex_parts};
use std::path::Path;

/// Deflate can do no better, so an array that is larger still has a damaged shape.
const MOST_COMPRESSION: u64 = 1032;
/// A chunk may reach beyond its array, but HDF5's own tools keep chunks below this.
const USUAL_CHUNK_BYTES: usize = 1 << 20;
/// About what `hdf5_pure` holds for each chunk.
const INDEX_BYTES: usize = 256;
const NOT_NUMERIC: &str = "it is not a full numeric array";

pub fn read(path: &Path, variables: &mut Variables) -> Result<()> {
    let file = hdf5_pure::File::open_streaming(path).map_err(damaged)?;
    let most_bytes = file.file_size().saturating_mul(MOST_COMPRESSION) as usize;
    Reader { variables, most_bytes }.group(&file.root(), "")
}

struct Reader<'a> {
    variables: &'a mut Variables,
    /// What the file could expand to.
    most_bytes: usize,
}

impl Reader<'_> {
    fn group(&mut self, group: &Group, prefix: &str) -> Result<()> {
        for member in group.datasets().map_err(damaged)? {
            let name = format!("{prefix}{member}");
            if let Some(role) = self.variables.role(&name) {
                let dataset = group.dataset(&member).map_err(damaged);
                let array = dataset.and_then(|dataset| self.array(&dataset, &name, role));
                self.variables.insert(&name, array);
            }
        }
        for member in group.groups().map_err(damaged)? {
            let name = format!("{prefix}{member}");
            if self.variables.role(&name).is_some() {
                self.variables.insert(&name, Err(Error::Data(NOT_NUMERIC.into())));
            } else if self.variables.leads_to_wanted(&name) {
                self.group(&group.group(&member).map_err(damaged)?, &format!("{name}."))?;
            }
        }
        Ok(())
    }

    fn array(&mut self, dataset: &Dataset, name: &str, role: Role) -> Result<Array> {
        let attributes = dataset.attrs().map_err(damaged)?;
        let class = attributes.get("MATLAB_class").and_then(|class| class.as_str());
        let datatype = dataset.datatype().map_err(damaged)?;
        // A cell array holds references too, but has a class.
        let struct_array = class.is_none() && matches!(datatype, Datatype::Reference { .. });
        require!(!struct_array, Data, "it is a field of a struct array, not of a single struct");
        // Text and objects are stored as integers.
        require!(class.is_none_or(is_numeric), Data, "{NOT_NUMERIC}");
        let (encoding, complex) = element(&datatype).ok_or(Error::Data(NOT_NUMERIC.into()))?;
        let parts = Parts::all(complex);

        let reversed = |lengths: Vec<u64>| lengths.iter().rev().map(|&len| len as usize).collect();
        let shape: Vec<_> = match attributes.get("MATLAB_empty").and_then(|flag| flag.as_u64()) {
            // The dataset then holds the dimensions.
            Some(1..) => vec![0, 0],
            _ => reversed(dataset.shape().map_err(damaged)?),
        };
        let chunk: Vec<_> = reversed(dataset.chunk_shape().map_err(damaged)?.unwrap_or_default());
        let size = parts.element_bytes(encoding);
        let (count, chunk_bytes) = (
            element_count(&shape).map_err(file_error)?,
            element_count(&chunk).map_err(file_error)? * size,
        );
        require!(
            count * size <= self.most_bytes
                && chunk_bytes <= self.most_bytes.max(USUAL_CHUNK_BYTES),
            Data,
            "its shape {shape:?}, in chunks of {chunk:?}, is more than the file can hold"
        );

        let chunks = count_chunks(dataset, chunk_bytes)?;

        // A piece is made of whole chunks, so that none is expanded twice.
        let columns = shape.last().map_or(1, |&len| len.max(1));
        let column_len = (count / columns).max(1);
        let chunk_columns = chunk.last().map_or(1, |&len| len.max(1));
        let step = (PIECE_BYTES / (column_len * size)).max(1);
        let step = step.next_multiple_of(chunk_columns).min(columns);
        // A chunk is held as stored, expanded and unshuffled.
        let buffer = step * column_len * size + 3 * chunk_bytes + chunks * INDEX_BYTES;

        let header = Header { name: name.into(), role, shape, column_major: true, complex };
        let mut array = self.variables.allocate(header, buffer)?;
        for first in (0..count).step_by(step * column_len) {
            let bytes = dataset.read_raw_rows((first / column_len) as u64, step as u64);
            let (bytes, len) = (bytes.map_err(damaged)?, (count - first).min(step * column_len));
            require!(bytes.len() == len * size, Data, "its data do not match its shape");
            array.store(first, &bytes, encoding, parts);
        }
        Ok(array)
    }
}

/// Also checks their stored sizes, which `hdf5_pure` would allocate on trust.
fn count_chunks(dataset: &Dataset, chunk_bytes: usize) -> Result<usize> {
    let chunks = if dataset.is_chunked() { dataset.chunks().map_err(damaged)? } else { Vec::new() };
    let stored = chunks.iter().map(|chunk| chunk.storage_size).max().unwrap_or(0);
    // Data that do not compress grow a little.
    require!(
        stored <= 2 * chunk_bytes as u64 + 1024,
        Data,
        "it is damaged: a chunk of {chunk_bytes} bytes is stored in {stored}"
    );
    Ok(chunks.len())
}

fn is_numeric(class: &str) -> bool {
    let bits = class.trim_start_matches('u').strip_prefix("int");
    matches!(class, "double" | "single" | "logical")
        || matches!(bits, Some("8" | "16" | "32" | "64"))
}

/// How each number or part is stored, and whether it is complex.
fn element(datatype: &Datatype) -> Option<(Encoding, bool)> {
    let Datatype::Compound { size, members } = datatype else {
        return Some((encoding(datatype)?, false));
    };
    let [re, im] = &members[..] else { return None };
    let part = encoding(&re.datatype).filter(|&part| Some(part) == encoding(&im.datatype))?;
    let packed =
        [re.byte_offset, im.byte_offset, (*size).into()] == [0, 1, 2].map(|k| k * part.size as u64);
    (packed && names_complex_parts(&re.name, &im.name)).then_some((part, true))
}

fn encoding(datatype: &Datatype) -> Option<Encoding> {
    let (kind, size, order) = match datatype {
        Datatype::FixedPoint { size: size @ (1 | 2 | 4 | 8), byte_order, layout }
            if u32::from(layout.bit_precision) == 8 * size =>
        {
            (if layout.signed { Kind::Signed } else { Kind::Unsigned }, size, byte_order)
        }
        Datatype::FloatingPoint { size, byte_order, layout } => match (size, *layout) {
            (4, FloatingPointLayout::IEEE754_BINARY32)
            | (8, FloatingPointLayout::IEEE754_BINARY64) => (Kind::Float, size, byte_order),
            _ => return None,
        },
        _ => return None,
    };
    let big_endian = match order {
        DatatypeByteOrder::LittleEndian => false,
        DatatypeByteOrder::BigEndian => true,
        DatatypeByteOrder::Vax => return None,
    };
    Some(Encoding { kind, size: *size as usize, big_endian })
}

fn damaged(cause: hdf5_pure::Error) -> Error {
    Error::Data(format!("its HDF5 data are truncated, damaged or unsupported ({})", excerpt(cause)))
}
