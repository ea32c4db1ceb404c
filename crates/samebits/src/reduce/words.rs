//! Words of 32 and 64 bits in host memory.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;

/// Bytes that start on a cache line, with any contents.
pub struct Aligned {
    lines: Vec<CacheLine>,
    len: usize,
}

thread_local! {
    /// Clearing new memory would take longer than reducing a tile.
    static SPARE: RefCell<Vec<Vec<CacheLine>>> = const { RefCell::new(Vec::new()) };
}
/// The most that a thread keeps.
const SPARE_BYTES: usize = 512 << 10;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

// SAFETY: it is only bytes, which fill its alignment.
unsafe impl Zeroable for CacheLine {}
// SAFETY: as above.
unsafe impl Pod for CacheLine {}

impl Aligned {
    pub fn new(bytes: usize) -> Self {
        let count = bytes.div_ceil(size_of::<CacheLine>());
        let spare = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            let fitting = (0..spare.len()).filter(|&k| spare[k].len() >= count);
            fitting.min_by_key(|&k| spare[k].len()).map(|k| spare.remove(k))
        });
        let lines = spare.ok().flatten().unwrap_or_else(|| vec![CacheLine::zeroed(); count]);
        Self { lines, len: bytes }
    }
}

impl Drop for Aligned {
    fn drop(&mut self) {
        // A thread that is ending keeps nothing.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            spare.push(std::mem::take(&mut self.lines));
            while spare.iter().map(|lines| size_of_val(&lines[..])).sum::<usize>() > SPARE_BYTES {
                spare.remove(0);
            }
        });
    }
}

impl std::ops::Deref for Aligned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &cast_slice(&self.lines)[..self.len]
    }
}

impl std::ops::DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.lines)[..self.len]
    }
}

/// An array of which each thread writes other parts.
pub struct Disjoint<'a, T>(*mut [T], PhantomData<&'a mut [T]>);

// SAFETY: the callers of `part` keep threads apart.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    pub fn new(array: &'a mut [T]) -> Self {
        Self(array, PhantomData)
    }

    /// # Safety
    /// No other part that is in use may overlap this one.
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn part(&self, range: Range<usize>) -> &mut [T] {
        assert!(range.start <= range.end && range.end <= self.0.len());
        // SAFETY: the range was just checked, and the caller vouches for the rest.
        unsafe { std::slice::from_raw_parts_mut(self.0.cast::<T>().add(range.start), range.len()) }
    }
}

/// How words are spaced.
#[derive(Clone, Copy)]
pub struct Spacing {
    /// Of a word.
    pub bytes: usize,
    /// The bytes from one to the next.
    pub stride: usize,
}

impl Spacing {
    pub fn dense(bytes: usize) -> Self {
        Self { bytes, stride: bytes }
    }

    /// The bytes from the start of the first word to the end of the last.
    pub fn extent(self, count: usize) -> usize {
        count.checked_sub(1).map_or(0, |gaps| gaps * self.stride + self.bytes)
    }
}

/// Copies `count` words, each of which is cut or extended by zeros to its new size.
pub fn copy(from: &[u8], old: Spacing, to: &mut [u8], new: Spacing, count: usize) {
    let (from, to) = (&from[..old.extent(count)], &mut to[..new.extent(count)]);
    let steps = [old.stride / old.bytes, new.stride / new.bytes];
    match (old.bytes, new.bytes) {
        (4, 4) => copy_strided::<u32>(cast_slice(from), cast_slice_mut(to), steps),
        (8, 8) => copy_strided::<u64>(cast_slice(from), cast_slice_mut(to), steps),
        (8, _) => {
            copy_strided::<u32>(cast_slice(from), cast_slice_mut(to), [2 * steps[0], steps[1]])
        }
        _ => {
            let from = cast_slice::<_, u32>(from).iter().step_by(steps[0]);
            let to = cast_slice_mut::<_, u64>(to).iter_mut().step_by(steps[1]);
            to.zip(from).for_each(|(to, &from)| *to = from.into());
        }
    }
}

/// Copies every `steps[0]`-th word to every `steps[1]`-th place, until either array ends.
#[inline(never)]
pub fn copy_strided<W: Copy>(from: &[W], to: &mut [W], steps: [usize; 2]) {
    let count = from.len().div_ceil(steps[0]).min(to.len().div_ceil(steps[1]));
    match steps {
        [1, 1] => to[..count].copy_from_slice(&from[..count]),
        // The parts of complex numbers, which the compiler can vectorize.
        [2, 1] if count > 0 => {
            to.iter_mut().zip(from.as_chunks::<2>().0).for_each(|(to, pair)| *to = pair[0]);
            to[count - 1] = from[2 * (count - 1)];
        }
        _ => {
            let (mut from, mut to) = (from.as_ptr(), to.as_mut_ptr());
            for _ in 0..count {
                // SAFETY: both arrays have `count` such places.
                unsafe { to.write(from.read()) };
                (from, to) = (from.wrapping_add(steps[0]), to.wrapping_add(steps[1]));
            }
        }
    }
}
