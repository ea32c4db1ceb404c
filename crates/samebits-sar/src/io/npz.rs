//! NumPy's `.npz` archives of arrays.

use super::array::{Array, Values, Variables};
use crate::{Error, PhaseHistory, Pulse, Result};
use npyz::AutoSerialize;
use samebits_files::npy;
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

fn array(source: impl Read, name: &str) -> Result<Array> {
    let npy::Array { shape, column_major, complex, numbers } = npy::read(source)?;
    let values = if complex { Values::Interleaved(numbers) } else { Values::Real(numbers) };
    Ok(Array { name: name.into(), shape, column_major, values })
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
        npy::write(io::BufWriter::new(archive), shape, values)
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
