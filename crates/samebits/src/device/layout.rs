//! Where the elements of a broadcast or strided array lie.

use samebits_ir::passes::stride_fields;

/// The place of each element, in row-major order, among the bytes that the array spans.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Each axis's extent, and its stride in bytes, from the innermost on. There is at least one.
    axes: Vec<(usize, isize)>,
    /// The first element's byte.
    start: usize,
}

impl Layout {
    /// Takes the axes from the innermost on, and joins those that follow on from one another. `None`
    /// if records of this size lie one after another.
    pub(crate) fn new(size: usize, axes: impl Iterator<Item = (usize, isize)>) -> Option<Self> {
        let (mut joined, mut last) = (Vec::new(), None::<(usize, isize)>);
        for (extent, stride) in axes.filter(|&(extent, _)| extent != 1) {
            match &mut last {
                _ if extent == 0 => return None,
                Some((len, step)) if step.checked_mul(*len as isize) == Some(stride) => {
                    *len *= extent;
                }
                _ => joined.extend(last.replace((extent, stride))),
            }
        }
        joined.push(last.filter(|&(_, stride)| !joined.is_empty() || stride != size as isize)?);
        let back = |&(extent, stride): &(usize, isize)| (extent - 1) * stride.min(0).unsigned_abs();
        Some(Self { start: joined.iter().map(back).sum(), axes: joined })
    }

    /// The number of elements.
    pub(crate) fn len(&self) -> usize {
        self.axes.iter().map(|(extent, _)| extent).product()
    }

    pub(crate) fn axes(&self) -> usize {
        self.axes.len()
    }

    /// The bytes before the first element.
    pub(crate) fn start(&self) -> usize {
        self.start
    }

    /// The bytes from the lowest record of this size to the end of the highest.
    pub(crate) fn span(&self, size: usize) -> usize {
        let reach = |&(extent, stride): &(usize, isize)| (extent - 1) * stride.unsigned_abs();
        self.axes.iter().map(reach).sum::<usize>() + size
    }

    /// Whether each element's place is a number of records that a GPU can count.
    pub(crate) fn suits_a_gpu(&self, size: usize) -> bool {
        let is_whole = |(_, stride): &(usize, isize)| stride.unsigned_abs().is_multiple_of(size);
        self.axes.iter().all(is_whole) && u32::try_from(self.span(size) / size).is_ok()
    }

    /// What a GPU's program takes from the byte `offset` of its slot.
    pub(crate) fn field(&self, size: usize, offset: usize) -> u32 {
        let axes = self.axes.iter().map(|&(extent, stride)| (extent, stride / size as isize));
        stride_fields(self.start / size, axes)[offset / 4]
    }

    /// The extent and the stride of the innermost axis.
    pub(super) fn row(&self) -> (usize, isize) {
        self.axes[0]
    }

    /// The byte at which an element starts.
    pub(super) fn place(&self, mut element: usize) -> usize {
        self.axes.iter().fold(self.start, |place, &(extent, stride)| {
            let along = element % extent;
            element /= extent;
            place.wrapping_add_signed(along as isize * stride)
        })
    }

    /// Copies `len` records of `size` bytes, from the element `first` on, between the two `ends`.
    ///
    /// # Safety
    /// The array must start the bytes that this spans. Both ends must have those elements.
    pub(super) unsafe fn copy(&self, ends: Ends, size: usize, first: usize, len: usize) {
        // SAFETY: passed on to the caller.
        unsafe {
            match size {
                1 => self.copy_as::<u8>(ends, first, len),
                2 => self.copy_as::<u16>(ends, first, len),
                4 => self.copy_as::<u32>(ends, first, len),
                8 => self.copy_as::<u64>(ends, first, len),
                16 => self.copy_as::<[u64; 2]>(ends, first, len),
                _ => unreachable!("a strided array holds numbers"),
            }
        }
    }

    /// # Safety
    /// As for [`copy`](Self::copy).
    unsafe fn copy_as<T: Copy>(&self, ends: Ends, mut first: usize, mut len: usize) {
        let ((extent, stride), mut dense) = (self.row(), ends.dense.cast::<T>());
        let (rows, row_stride) = self.axes.get(1).copied().unwrap_or((1, 0));
        // Short rows are many, so only the first of each plane is found by division.
        while len > 0 {
            let mut column = first % extent;
            let mut row = ends.array.wrapping_add(self.place(first - column));
            for _ in first / extent % rows..rows {
                let count = len.min(extent - column);
                let at = |k: usize| row.wrapping_offset((column + k) as isize * stride).cast::<T>();
                // SAFETY: passed on to the caller.
                unsafe {
                    if ends.back {
                        (0..count).for_each(|k| at(k).write_unaligned(dense.add(k).read()));
                    } else if stride == 0 {
                        let value = at(0).read_unaligned();
                        (0..count).for_each(|k| dense.add(k).write(value));
                    } else {
                        (0..count).for_each(|k| dense.add(k).write(at(k).read_unaligned()));
                    }
                    dense = dense.add(count);
                }
                (first, len, column) = (first + count, len - count, 0);
                if len == 0 {
                    return;
                }
                row = row.wrapping_offset(row_stride);
            }
        }
    }
}

/// The two places of a copy. `dense` is aligned for its records.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub array: *mut u8,
    pub dense: *mut u8,
    /// Whether the copy goes to the array.
    pub back: bool,
}
