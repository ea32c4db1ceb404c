//! A sink that reports only its first failure.
//!
//! A zip writer that is dropped after a failure tries to finish its archive, and complains on stderr
//! if that fails too.

use std::io::{self, Seek, SeekFrom, Write};

/// After a failure it only pretends to write and to seek.
pub struct QuietSink<W> {
    sink: Option<W>,
    position: u64,
    len: u64,
}

impl<W> QuietSink<W> {
    /// `sink` must be empty.
    pub fn new(sink: W) -> Self {
        Self { sink: Some(sink), position: 0, len: 0 }
    }

    fn attempt(&mut self, action: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        self.sink.as_mut().map_or(Ok(()), action).inspect_err(|_| self.sink = None)
    }
}

impl<W: Write> Write for QuietSink<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|sink| sink.write_all(bytes))?;
        self.position += bytes.len() as u64;
        self.len = self.len.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush)
    }
}

impl<W: Seek> Seek for QuietSink<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.attempt(|sink| sink.seek(to).map(drop))?;
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => self.len.saturating_add_signed(step),
        };
        Ok(self.position)
    }
}
