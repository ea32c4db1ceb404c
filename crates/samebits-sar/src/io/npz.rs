//! NumPy's `.npy` arrays, and `.npz` archives of them.

use super::array::{Array, Encoding, Kind, Numbers, Values, Variables, element_count};
use super::unreadable;
use crate::error::require;
use crate::{Error, PhaseHistory, Pulse, Result};
use npyz::{AutoSerialize, DType, Endianness, TypeChar, WriterBuilder};
use std::io::{self, Read, Seek, Write};
use zip::write::SimpleFileOptions;

pub fn read(file: impl Read + Seek, wanted: &[&str]) -> Result<Variables> {
    let damaged = |cause| Error::Data(format!("it is a truncated or damaged archive ({cause})"));
    let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
    let mut variables = Variables::default();
    for index in 0..archive.len() {
        let member = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default();
        let name = member.strip_suffix(".npy").unwrap_or(&member).to_string();
        if wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(&name)) {
            let member = archive.by_index(index).map_err(|cause| Error::Data(cause.to_string()));
            variables.insert(&name, member.and_then(|member| array(member, &name)));
        }
    }
    Ok(variables)
}

fn array(mut source: impl Read, name: &str) -> Result<Array> {
    let header = npyz::NpyHeader::from_reader(&mut source).map_err(unreadable)?;
    let unsupported = || {
        let dtype = header.dtype().descr();
        Error::Data(format!(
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
    // Reading to the end also verifies the checksum.
    require!(
        source.read(&mut [0]).map_err(unreadable)? == 0,
        Data,
        "it has more data than its shape"
    );
    Ok(Array {
        name: name.into(),
        shape,
        column_major: header.order() == npyz::Order::Fortran,
        values: if parts == 1 { Values::Real(numbers) } else { Values::Interleaved(numbers) },
    })
}

pub fn write_array<T: AutoSerialize>(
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

pub fn write_history(sink: impl Write + Seek, history: &PhaseHistory) -> io::Result<()> {
    fn add<T: AutoSerialize>(
        archive: &mut zip::ZipWriter<impl Write + Seek>,
        name: &str,
        shape: &[usize],
        values: impl IntoIterator<Item = T>,
    ) -> io::Result<()> {
        let stored =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), stored.large_file(true))?;
        write_array(io::BufWriter::new(archive), shape, values)
    }

    let mut writer = zip::ZipWriter::new(sink);
    let (archive, collection) = (&mut writer, history.collection());
    let (pulses, count) = (collection.pulses(), collection.pulses().len());
    let each = |field: fn(&Pulse) -> f64| pulses.iter().map(field);
    add(archive, "signal", &[count, collection.samples()], history.signal().iter().copied())?;
    add(archive, "f0", &[count], each(|pulse| pulse.f0))?;
    add(archive, "df", &[count], each(|pulse| pulse.df))?;
    add(archive, "r0", &[count], each(|pulse| pulse.r0))?;
    add(archive, "tx", &[count, 3], pulses.iter().flat_map(|pulse| pulse.tx))?;
    add(archive, "rx", &[count, 3], pulses.iter().flat_map(|pulse| pulse.rx))?;
    add(archive, "sign", &[], [collection.sign().value()])?;
    writer.finish()?.flush()
}
