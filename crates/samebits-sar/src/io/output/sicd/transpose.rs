//! Turns columns, as they arrive, into the rows of a file that may be far larger than memory.
//!
//! Writing each piece of a row in its place would take millions of short, scattered writes. Instead
//! the rows are grouped in strips that fit in memory. Each strip's part of the file first collects
//! that strip's pixels column by column, and at the end is read, transposed and written back.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

/// The big-endian real and imaginary parts.
pub type Pixel = [[u8; 4]; 2];

/// Rows that follow one another in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub rows: Range<usize>,
    pub offset: u64,
}

/// A strip is written back in this many parts.
const PARTS: usize = 4;

/// How many pixels to hold, for an image of these rows and columns.
pub fn room([rows, columns]: [usize; 2]) -> usize {
    /// A write has about the square of the room over the image's pixels. This makes it 64 KiB.
    const PIXELS_A_WRITE: u64 = 8192;
    let pixels = rows as u64 * columns as u64;
    ((pixels * PIXELS_A_WRITE).isqrt().min(pixels) as usize).max(rows).max(columns)
}

pub fn memory(size: [usize; 2]) -> usize {
    (room(size) + (room(size) / PARTS).max(size[1])) * size_of::<Pixel>()
}

pub struct Transposer<F> {
    file: F,
    strips: Vec<Run>,
    columns: usize,
    /// For each strip in turn, its part of each of `batch` columns.
    held: Vec<Pixel>,
    batch: usize,
    written: usize,
    waiting: usize,
}

impl<F: Read + Write + Seek> Transposer<F> {
    /// `room` is at least the pixels of a row, and those of a column.
    pub fn new(file: F, segments: &[Run], columns: usize, room: usize) -> Self {
        let height = room / columns;
        let cut = |&Run { rows: Range { start, end }, offset }: &Run| {
            (start..end).step_by(height).map(move |first| Run {
                rows: first..end.min(first + height),
                offset: offset + bytes(first - start, columns),
            })
        };
        let rows: usize = segments.iter().map(|segment| segment.rows.len()).sum();
        let (strips, held) =
            (segments.iter().flat_map(cut).collect(), vec![Pixel::default(); room]);
        Self { file, strips, columns, held, batch: room / rows, written: 0, waiting: 0 }
    }

    pub fn push(&mut self, column: &[Pixel]) -> io::Result<()> {
        for Run { rows, .. } in &self.strips {
            let at = rows.start * self.batch + rows.len() * self.waiting;
            self.held[at..][..rows.len()].copy_from_slice(&column[rows.clone()]);
        }
        self.waiting += 1;
        if self.waiting == self.batch { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        for Run { rows, offset } in &self.strips {
            let pixels = &self.held[rows.start * self.batch..][..rows.len() * self.waiting];
            self.file.seek(SeekFrom::Start(offset + bytes(rows.len(), self.written)))?;
            self.file.write_all(bytemuck::cast_slice(pixels))?;
        }
        self.written += std::mem::take(&mut self.waiting);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        let (columns, part_rows) = (self.columns, (self.held.len() / PARTS / self.columns).max(1));
        let mut part = vec![Pixel::default(); part_rows * columns];
        for Run { rows, offset } in &self.strips {
            let (height, strip) = (rows.len(), &mut self.held[..rows.len() * columns]);
            self.file.seek(SeekFrom::Start(*offset))?;
            self.file.read_exact(bytemuck::cast_slice_mut(strip))?;
            self.file.seek(SeekFrom::Start(*offset))?;
            for first in (0..height).step_by(part_rows) {
                let part = &mut part[..part_rows.min(height - first) * columns];
                transpose(&strip[first..], height, part, columns);
                self.file.write_all(bytemuck::cast_slice(part))?;
            }
        }
        Ok(())
    }
}

/// Fills rows of `width` pixels from columns that start `stride` apart, in tiles that fit the cache.
fn transpose(columns: &[Pixel], stride: usize, rows: &mut [Pixel], width: usize) {
    const TILE: usize = 64;
    for first in (0..width).step_by(TILE) {
        for (number, row) in rows.chunks_exact_mut(width).enumerate() {
            let from = columns[first * stride + number..].iter().step_by(stride);
            row[first..].iter_mut().take(TILE).zip(from).for_each(|(to, from)| *to = *from);
        }
    }
}

pub fn bytes(rows: usize, columns: usize) -> u64 {
    rows as u64 * columns as u64 * size_of::<Pixel>() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_room_gives_the_same_rows_and_spares_the_headers() {
        let (rows, columns) = (23, 70);
        let pixel = |row: usize, column: usize| [[row as u8; 4], [column as u8; 4]];
        let (mut expected, mut segments) = (Vec::new(), Vec::new());
        for rows in [0..10, 10..20, 20..rows] {
            expected.extend([0xee; 5]);
            segments.push(Run { rows: rows.clone(), offset: expected.len() as u64 });
            let pixels = rows.flat_map(|row| (0..columns).map(move |column| pixel(row, column)));
            expected.extend(pixels.flatten().flatten());
        }
        for room in [70, 141, 500, 700, rows * columns] {
            let mut file = io::Cursor::new(vec![0xee; expected.len()]);
            let mut transposer = Transposer::new(&mut file, &segments, columns, room);
            for column in 0..columns {
                transposer.push(&Vec::from_iter((0..rows).map(|row| pixel(row, column)))).unwrap();
            }
            transposer.finish().unwrap();
            assert!(file.into_inner() == expected, "{room}");
        }
    }
}
