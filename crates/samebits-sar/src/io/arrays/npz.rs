//! NumPy's `.npz` archives of arrays.

use super::conversion::{Array, Header, PIECE_BYTES, Parts, Role};
use super::quiet_sink::QuietSink;
use super::variables::Variables;
use crate::error::{Error, Result, require};
use crate::history::PhaseHistory;
use crate::io::failure::file_error;
use npyz::AutoSerialize;
use samebits_files::{element_count, npy};
use samebits_focus::radar::pulse::Pulse;
use std::io::{self, Read, Seek, Write};
use zip::write::SimpleFileOptions;

pub fn read(file: impl Read + Seek, variables: &mut Variables) -> Result<()> {
    let damaged = |cause| Error::Data(format!("it is a truncated or damaged archive ({cause})"));
    let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
    for index in 0..archive.len() {
        let member = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default();
        let name = member.strip_suffix(".npy").unwrap_or(&member).to_string();
        if let Some(role) = variables.role(&name) {
            let member = archive.by_index(index).map_err(|cause| Error::Data(cause.to_string()));
            let array = member.and_then(|mut member| {
                let len = member.size();
                array(&mut member, len, &name, role, variables)
            });
            variables.insert(&name, array);
        }
    }
    Ok(())
}

/// Reads the `found` bytes of a `.npy` file.
fn array(
    mut member: &mut dyn Read,
    found: u64,
    name: &str,
    role: Role,
    variables: &mut Variables,
) -> Result<Array> {
    let npy::Header { shape, column_major, complex, encoding } =
        npy::Header::read(&mut member).map_err(file_error)?;
    let parts = Parts::all(complex);
    let bytes = element_count(&shape).map_err(file_error)? * parts.element_bytes(encoding);
    require!(found > bytes as u64, Data, "it has {found} bytes, but its shape needs {bytes}");
    let header = Header { name: name.into(), role, shape, column_major, complex };
    let mut array = variables.allocate(header, bytes.min(PIECE_BYTES))?;
    array.read(&mut member, encoding, parts)?;
    npy::check_end(member).map_err(file_error)?;
    Ok(array)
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
        let mut buffered = io::BufWriter::new(archive);
        npy::write(&mut buffered, shape, values)?;
        // Dropping it would hide a failure.
        buffered.flush()
    }

    let mut writer = zip::ZipWriter::new(QuietSink::new(sink));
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
