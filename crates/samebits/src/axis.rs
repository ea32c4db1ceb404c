//! The lines of an array.

/// One axis of a dense, row-major array of shape `(outer, len, inner)`.
///
/// The array has `outer * inner` lines of `len` elements. Element `k` of line `(i, j)` is at
/// `(i * len + k) * inner + j`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// The product of the extents before the axis.
    pub outer: usize,
    /// The extent of the axis.
    pub len: usize,
    /// The product of the extents after it.
    pub inner: usize,
}

impl Axis {
    /// The one line of a flat array.
    pub const fn flat(len: usize) -> Self {
        Self { outer: 1, len, inner: 1 }
    }

    /// Axis number `axis` of an array of this shape, if it has one.
    pub fn of(shape: &[usize], axis: usize) -> Option<Self> {
        let (before, [len, after @ ..]) = shape.split_at_checked(axis)? else { return None };
        let product = |extents: &[usize]| extents.iter().fold(1, |all, n| n.saturating_mul(all));
        Some(Self { outer: product(before), len: *len, inner: product(after) })
    }

    /// The number of lines, or `usize::MAX` if there are more.
    pub const fn lines(self) -> usize {
        self.outer.saturating_mul(self.inner)
    }

    /// The number of elements in the array, or `usize::MAX` if there are more.
    pub const fn elements(self) -> usize {
        self.lines().saturating_mul(self.len)
    }
}
