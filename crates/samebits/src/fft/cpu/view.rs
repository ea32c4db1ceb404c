//! Lines in memory, and plain copies between them.

use std::ops::Range;

/// Element `n` of line `i` is `i * line + n * step` bytes after `address`.
#[derive(Clone, Copy)]
pub struct View {
    pub address: *mut u8,
    pub line: usize,
    pub step: usize,
}

// SAFETY: it is only an address. Whoever reads or writes there says why that is no race.
unsafe impl Sync for View {}

impl View {
    /// Lines of zeros, which must not be written.
    pub fn zeros() -> Self {
        static ZEROS: [u8; 16] = [0; 16];
        Self { address: ZEROS.as_ptr().cast_mut(), line: 0, step: 0 }
    }

    pub fn at(self, line: usize, n: usize) -> *mut u8 {
        self.address.wrapping_add(line * self.line + n * self.step)
    }

    pub fn shifted(self, bytes: usize) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }

    /// The even or the odd elements.
    pub fn alternate(self, first: usize) -> Self {
        Self { step: 2 * self.step, ..self.shifted(first * self.step) }
    }
}

/// The lines that a thread takes through all the steps at once.
#[derive(Clone, Copy)]
pub struct Bundle {
    pub lines: usize,
    /// Whether the lines are neighbours in memory, rather than each line's elements.
    pub across: bool,
}

impl Bundle {
    /// Its lines of `len` elements of `size` bytes, without gaps.
    pub fn dense(self, address: *mut u8, len: usize, size: usize) -> View {
        let (line, step) = if self.across { (1, self.lines) } else { (len, 1) };
        View { address, line: line * size, step: step * size }
    }

    /// Copies `size` bytes of each of the elements `range`.
    ///
    /// # Safety
    /// They must be readable at `from`, and writable at `to`.
    pub unsafe fn copy(self, [from, to]: [View; 2], range: Range<usize>, size: usize) {
        // SAFETY: passed on to the caller.
        let run = |line, n, count, strides: [usize; 2]| unsafe {
            let lanes = Lanes { address: from.at(line, n), stride: strides[0] as isize, count };
            lanes.copy_to((to.at(line, n), strides[1] as isize), size);
        };
        if self.across {
            range.for_each(|n| run(0, n, self.lines, [from.line, to.line]));
        } else if !range.is_empty() {
            (0..self.lines).for_each(|i| run(i, range.start, range.len(), [from.step, to.step]));
        }
    }
}

/// `count` values, `stride` bytes apart.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub address: *mut u8,
    pub stride: isize,
    pub count: usize,
}

impl Lanes {
    #[inline(always)]
    pub fn shifted(self, bytes: isize) -> Self {
        Self { address: self.address.wrapping_offset(bytes), ..self }
    }

    /// Copies values of 4, 8 or 16 bytes to an address, with the given stride.
    ///
    /// # Safety
    /// They must be readable, and their new places writable and elsewhere.
    #[inline(never)]
    pub unsafe fn copy_to(self, to: (*mut u8, isize), size: usize) {
        // SAFETY: passed on to the caller.
        unsafe {
            match size {
                _ if [self.stride, to.1] == [size as isize; 2] => {
                    to.0.copy_from_nonoverlapping(self.address, self.count * size);
                }
                4 => self.copy_each::<4>(to),
                8 => self.copy_each::<8>(to),
                _ => self.copy_each::<16>(to),
            }
        }
    }

    /// # Safety
    /// As for [`copy_to`](Self::copy_to).
    unsafe fn copy_each<const SIZE: usize>(mut self, (mut to, stride): (*mut u8, isize)) {
        for _ in 0..self.count {
            // SAFETY: passed on to the caller.
            unsafe { to.copy_from_nonoverlapping(self.address, SIZE) };
            (self, to) = (self.shifted(self.stride), to.wrapping_offset(stride));
        }
    }
}

/// A count that is cut into pieces of about one size. The last also takes what is left over.
#[derive(Clone, Copy)]
pub struct Pieces {
    pub total: usize,
    pub size: usize,
}

impl Pieces {
    pub fn count(self) -> usize {
        (self.total / self.size).max(1)
    }

    pub fn get(self, number: usize) -> Range<usize> {
        let end = (number + 1) * self.size;
        number * self.size..if end + self.size > self.total { self.total } else { end }
    }
}
