//! Writes a simulation as CPHD 1.1.0, a few pulses at a time.

mod geometry;
mod metadata;

use super::header::TERMINATOR;
use super::pvp::Pvp;
use super::samples::SampleFormat;
use crate::error::{Error, Result};
use crate::io::failure::{file_error, unwritable};
use crate::simulate::collection::{CollectionSimulator, USABLE};
use crate::simulate::overflight::{Coverage, Overflight};
use metadata::{RELEASE, record_bytes};
use num_complex::Complex32;
use samebits::Device;
use samebits_files::{Staged, extension};
use samebits_focus::forward::full_model::Synthesis;
use samebits_focus::forward::scatterer::Scatterer;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

/// Room for the longest header.
const XML_OFFSET: u64 = 384;
const ALIGNMENT: u64 = 64;

impl Overflight {
    /// Writes the echoes of `scatterers`, without noise, to a path that ends in `.cphd`.
    ///
    /// It takes about 20 MB of memory whatever the file's size, and every device writes the
    /// same bytes.
    ///
    /// ```
    /// use samebits_sar::{Overflight, ReadOptions, Recording, SampleFormat, Scatterer};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let (device, path) = (samebits::Device::open("cpu")?, folder.path().join("scene.cphd"));
    /// let target = Scatterer::new([2.0, -3.0, 0.0], 1.0.into());
    /// Overflight::default().save(&device, &[target], SampleFormat::Ci4, &path)?;
    /// let recording = Recording::open(&[path], &ReadOptions::default())?;
    /// assert_eq!(recording.collection().pulses().len(), 512);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(
        &self,
        device: &Device,
        scatterers: &[Scatterer],
        format: SampleFormat,
        path: impl AsRef<Path>,
    ) -> Result<Coverage> {
        let path = path.as_ref();
        if extension(path) != "cphd" {
            return Err(Error::Format { path: path.into(), expected: ".cphd" });
        }
        let simulator = CollectionSimulator::new(self)?;
        let (outline, frame) = (simulator.outline()?, &simulator.frame);
        let synthesis = Synthesis::new(&outline, scatterers)?;
        let (count, samples) = (self.scenario.pulses, self.scenario.samples);
        let three = [0, 1, 2].map(|k| Pvp::new(&outline.pulses()[k], frame, USABLE));
        let xml = metadata::xml(&simulator, &three, format);

        let sizes = [record_bytes(format), samples * format.bytes()].map(|bytes| bytes as u64);
        let parameters =
            (XML_OFFSET + (xml.len() + TERMINATOR.len()) as u64).next_multiple_of(ALIGNMENT);
        let offsets =
            [parameters, (parameters + count as u64 * sizes[0]).next_multiple_of(ALIGNMENT)];
        let header = format!(
            "CPHD/1.1.0\n\
             XML_BLOCK_SIZE := {}\nXML_BLOCK_BYTE_OFFSET := {XML_OFFSET}\n\
             PVP_BLOCK_SIZE := {}\nPVP_BLOCK_BYTE_OFFSET := {}\n\
             SIGNAL_BLOCK_SIZE := {}\nSIGNAL_BLOCK_BYTE_OFFSET := {}\n\
             CLASSIFICATION := {}\nRELEASE_INFO := {RELEASE}\n{TERMINATOR}",
            xml.len(),
            count as u64 * sizes[0],
            offsets[0],
            count as u64 * sizes[1],
            offsets[1],
            simulator.acquisition().classification,
        );

        let staged = Staged::create(path).map_err(file_error)?;
        staged.check_room(offsets[1] + count as u64 * sizes[1]).map_err(file_error)?;
        let mut file = staged.handle().map_err(file_error)?;
        // What this skips reads as zeros, which is the padding.
        let mut put = |offset: u64, bytes: &[u8]| {
            let written = file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes));
            written.map_err(unwritable(path))
        };
        put(0, header.as_bytes())?;
        put(XML_OFFSET, (xml + TERMINATOR).as_bytes())?;

        let batch = synthesis.batch(samples).min(count);
        let mut signal = vec![Complex32::ZERO; batch * samples];
        let mut stored = vec![0; batch * samples * format.bytes()];
        for first in (0..count).step_by(batch) {
            let pulses: Vec<_> =
                (first..count.min(first + batch)).map(|n| simulator.pulse(n)).collect();
            let signal = &mut signal[..pulses.len() * samples];
            let stored = &mut stored[..signal.len() * format.bytes()];
            synthesis.make(device, &pulses, signal)?;
            let mut records = Vec::new();
            let rows = signal.chunks(samples).zip(stored.chunks_mut(sizes[1] as usize));
            for (pulse, (row, bytes)) in pulses.iter().zip(rows) {
                let mut parameters = Pvp::new(pulse, frame, USABLE);
                parameters.scale = format.encode(row, bytes);
                let checked = parameters.check(samples);
                checked.map_err(|cause| Error::Data(format!("CPHD cannot hold this: {cause}")))?;
                let words = parameters.words().into_iter().chain([parameters.scale]);
                records.extend(words.flat_map(f64::to_be_bytes).take(record_bytes(format)));
            }
            put(offsets[0] + first as u64 * sizes[0], &records)?;
            put(offsets[1] + first as u64 * sizes[1], stored)?;
        }
        drop(file);
        staged.commit().map_err(file_error)?;
        Ok(simulator.coverage(scatterers))
    }
}
