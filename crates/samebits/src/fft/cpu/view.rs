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
    #[inline]
    pub fn zeros() -> Self {
        static ZEROS: [u8; 16] = [0; 16];
        Self { address: ZEROS.as_ptr().cast_mut(), line: 0, step: 0 }
    }

    #[inline]
    pub fn at(self, line: usize, n: usize) -> *mut u8 {
        self.address.wrapping_add(line * self.line + n * self.step)
    }

    #[inline]
    pub fn shifted(self, bytes: usize) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }

    /// The even or the odd elements.
    #[inline]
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
    #[inline]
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
            let (from, to) = (from.at(line, n), to.at(line, n));
            copy_values((from, strides[0] as isize), (to, strides[1] as isize), count, size);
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
}

/// An address, and the bytes from each value there to the next.
type Run = (*mut u8, isize);

/// Copies values of 4, 8 or 16 bytes.
///
/// # Safety
/// They must be readable, and their new places writable and elsewhere.
#[inline(never)]
pub unsafe fn copy_values(from: Run, to: Run, count: usize, size: usize) {
    unsafe fn each<const SIZE: usize>(mut from: Run, mut to: Run, count: usize) {
        for _ in 0..count {
            // SAFETY: passed on to the caller.
            unsafe { to.0.copy_from_nonoverlapping(from.0, SIZE) };
            (from.0, to.0) = (from.0.wrapping_offset(from.1), to.0.wrapping_offset(to.1));
        }
    }
    // SAFETY: passed on to the caller.
    unsafe {
        match size {
            _ if from.1 == to.1 && to.1 == size as isize => {
                to.0.copy_from_nonoverlapping(from.0, count * size);
            }
            4 => each::<4>(from, to, count),
            8 => each::<8>(from, to, count),
            _ => each::<16>(from, to, count),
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
    #[inline]
    pub fn count(self) -> usize {
        (self.total / self.size).max(1)
    }

    #[inline]
    pub fn get(self, number: usize) -> Range<usize> {
        let end = (number + 1) * self.size;
        number * self.size..if end + self.size > self.total { self.total } else { end }
    }
}

/// Places that will soon be read or written, `stride` bytes apart. They need not exist.
#[derive(Clone, Copy)]
pub struct Stream {
    pub address: *const u8,
    pub stride: usize,
}

impl Stream {
    /// Starts to bring `bytes` of the next place into the second cache.
    #[inline(always)]
    pub fn prefetch(&mut self, bytes: usize) {
        for line in 0..bytes.div_ceil(64) {
            let address = self.address.wrapping_add(64 * line);
            // SAFETY: a prefetch has no effect but on the caches, at any address.
            unsafe {
                #[cfg(target_arch = "x86_64")]
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(
                    address.cast(),
                );
                #[cfg(target_arch = "aarch64")]
                std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly));
            }
        }
        self.address = self.address.wrapping_add(self.stride);
    }
}
