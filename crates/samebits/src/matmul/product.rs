//! The shapes of a product, and where its operands' elements are.

use crate::{Error, Result};

/// The shape of the product of matrices of these shapes, each `[batch.., rows, columns]`.
///
/// The batch axes broadcast as NumPy's do: they are matched from the last, and one that is missing or
/// has extent 1 is repeated.
pub fn product_shape(a: &[usize], b: &[usize]) -> Result<Vec<usize>> {
    let refuse = |reason| Error::MatrixShapes { a: a.into(), b: b.into(), reason };
    let ([a_batch @ .., m, k], [b_batch @ .., inner, n]) = (a, b) else {
        return Err(refuse("each needs two axes or more; give a vector an axis of extent 1"));
    };
    if k != inner {
        return Err(refuse("the first must have as many columns as the second has rows"));
    }
    let mut shape = vec![*n, *m];
    for axis in 0..a_batch.len().max(b_batch.len()) {
        shape.push(match [a_batch, b_batch].map(|batch| extent_from_end(batch, axis)) {
            [1, extent] | [extent, 1] => extent,
            [extent, other] if extent == other => extent,
            _ => return Err(refuse("along each batch axis their extents must be equal, or 1")),
        });
    }
    shape.reverse();
    Ok(shape)
}

fn extent_from_end(shape: &[usize], axis: usize) -> usize {
    shape.iter().rev().nth(axis).copied().unwrap_or(1)
}

/// The number of elements in an array, or `usize::MAX` if there are more.
pub fn elements(shape: &[usize]) -> usize {
    shape.iter().fold(1, |all, extent| extent.saturating_mul(all))
}

/// A batch of products of `m` by `k` and `k` by `n` matrices. Its result is dense, and not empty.
pub struct Product {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    /// The reals in an element: 1, or 2 if it is complex.
    pub width: usize,
    pub a: Strides,
    pub b: Strides,
    /// The last axis first.
    pub batch: Vec<BatchAxis>,
}

/// In elements. One of them is 1.
#[derive(Clone, Copy)]
pub struct Strides {
    /// From one row of the first operand to the next, or one column of the second.
    pub outer: usize,
    /// From one term of a sum to the next.
    pub inner: usize,
}

#[derive(Clone, Copy)]
pub struct BatchAxis {
    pub extent: usize,
    /// Of each operand, in elements. It is zero in one that is repeated.
    pub strides: [usize; 2],
}

impl Strides {
    fn new(outer: usize, k: usize, terms_are_adjacent: bool) -> Self {
        match terms_are_adjacent || outer == 1 {
            true => Self { outer: k, inner: 1 },
            false => Self { outer: 1, inner: outer },
        }
    }

    /// Whether a sum's terms are neighbours in memory.
    pub fn is_along_terms(self) -> bool {
        self.inner == 1
    }
}

impl Product {
    /// The shapes have passed [`product_shape`], and no array is too long.
    pub fn new([a, b]: [&[usize]; 2], transposed: [bool; 2], width: usize) -> Self {
        let (m, k, n) = (extent_from_end(a, 1), extent_from_end(a, 0), extent_from_end(b, 0));
        let (mut batch, mut sizes) = (Vec::<BatchAxis>::new(), [m * k, k * n]);
        for axis in 2..a.len().max(b.len()) {
            let extents = [a, b].map(|shape| extent_from_end(shape, axis));
            let extent = extents[0].max(extents[1]);
            let strides = [0, 1].map(|side| if extents[side] == 1 { 0 } else { sizes[side] });
            sizes = [0, 1].map(|side| sizes[side] * extents[side]);
            match batch.last_mut() {
                _ if extent == 1 => {}
                Some(last) if strides == last.strides.map(|stride| stride * last.extent) => {
                    last.extent *= extent;
                }
                _ => batch.push(BatchAxis { extent, strides }),
            }
        }
        let (a, b) = (Strides::new(m, k, !transposed[0]), Strides::new(n, k, transposed[1]));
        // Matrices that lie one below the other and share a right operand are one tall matrix.
        let is_stacked = |axis: &BatchAxis| a.is_along_terms() && axis.strides == [m * k, 0];
        let stacked =
            if batch.first().is_some_and(is_stacked) { batch.remove(0).extent } else { 1 };
        Self { m: m * stacked, n, k, width, a, b, batch }
    }

    pub fn matrices(&self) -> usize {
        self.batch.iter().map(|axis| axis.extent).product()
    }

    /// The elements of the result.
    pub fn len(&self) -> usize {
        self.matrices() * self.m * self.n
    }

    /// The real terms of each sum.
    pub fn terms(&self) -> usize {
        self.k * self.width
    }

    /// Where each operand of one of the batch's products starts.
    #[inline]
    pub fn starts(&self, mut matrix: usize) -> [usize; 2] {
        let (mut a, mut b) = (0, 0);
        for &BatchAxis { extent, strides } in &self.batch {
            let index;
            (matrix, index) =
                if matrix < extent { (0, matrix) } else { (matrix / extent, matrix % extent) };
            (a, b) = (a + index * strides[0], b + index * strides[1]);
        }
        [a, b]
    }
}
