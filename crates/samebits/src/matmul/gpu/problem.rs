//! A product as a GPU's programs take it: what they are compiled for, and what a launch passes.

use crate::device::Slot;
use crate::matmul::product::{Product, Strides};
use crate::trace::{Block, Pointer, Tracer};
use crate::{Complex, Float, Real, U32, Uniform};
use std::ops::Range;

pub type Word = U32<Tracer>;
pub type Count = Uniform<Tracer>;
pub type Number<T> = Real<T, Tracer>;

/// The bytes in the widest load.
pub const VECTOR_BYTES: usize = 16;

/// The slots of the two operands come first, then that of the sums, and then the counts.
const SUMS: usize = 2;

/// What a program is compiled for.
#[derive(Clone, Copy, Hash)]
pub struct Form {
    /// The bytes in a real.
    pub size: usize,
    /// The reals in an element.
    pub width: usize,
    pub operands: [Layout; 2],
    pub batch_axes: usize,
}

/// How an operand can be read.
#[derive(Clone, Copy, Hash)]
pub struct Layout {
    /// Whether a sum's terms are neighbours in memory. Otherwise those of neighbouring sums are.
    pub is_along_terms: bool,
    /// The neighbouring elements that one aligned load takes.
    pub vector: usize,
}

impl Form {
    pub fn new(product: &Product, size: usize, alignments: [usize; 2]) -> Self {
        let layout = |strides: Strides, outer: usize, alignment: usize| {
            let (is_along_terms, vector) =
                (strides.is_along_terms(), VECTOR_BYTES / (size * product.width));
            let line = if is_along_terms { product.k } else { outer };
            let is_aligned = alignment == VECTOR_BYTES && line.is_multiple_of(vector);
            Layout { is_along_terms, vector: if is_aligned { vector } else { 1 } }
        };
        let operands = [
            layout(product.a, product.m, alignments[0]),
            layout(product.b, product.n, alignments[1]),
        ];
        Self { size, width: product.width, operands, batch_axes: product.batch.len() }
    }
}

/// What one launch computes: some strips of rows of the result, each in parts along the terms. Unless
/// there is only one, the parts are stored one after another, as `[part][element]`.
pub struct Launch {
    pub strips: Range<usize>,
    /// The strips' elements of the result.
    pub elements: Range<usize>,
    pub parts: usize,
    /// The elements along the terms in each part.
    pub span: usize,
}

impl Launch {
    /// The slots that [`Problem::new`] reads after the arrays.
    pub fn counts<'a>(&self, product: &Product) -> impl Iterator<Item = Slot<'a>> {
        let origin = if self.parts == 1 { 0 } else { self.elements.start };
        let &Product { m, n, k, .. } = product;
        let fixed =
            [m, n, k, self.strips.start, origin, self.elements.len(), self.parts, self.span];
        let axes =
            product.batch.iter().flat_map(|axis| [axis.extent, axis.strides[0], axis.strides[1]]);
        fixed.into_iter().chain(axes).map(|count| Slot::Count(count as u32))
    }
}

/// A product and a [`Launch`], inside a program.
pub struct Problem<T: Float> {
    pub m: Count,
    pub n: Count,
    pub k: Count,
    pub first_strip: Count,
    /// The element of the result that is first among the sums.
    origin: Count,
    pub elements: Count,
    pub parts: Count,
    pub span: Count,
    pub operands: [Operand<T>; 2],
    sums: Elements<T>,
    /// Each axis's extent and strides, the last axis first.
    batch: Vec<[Count; 3]>,
}

#[derive(Clone, Copy)]
pub struct Operand<T: Float> {
    pub layout: Layout,
    pub elements: Elements<T>,
    /// Its rows if it is the left one, and else its columns.
    pub extent: Count,
    /// As in [`Strides`].
    pub outer: Count,
    pub inner: Count,
}

/// An array of real or complex elements.
#[derive(Clone, Copy)]
pub struct Elements<T: Float> {
    start: Pointer<Number<T>>,
    width: usize,
}

impl<T: Float> Elements<T> {
    /// The reals from this element on.
    pub fn at(self, element: Word) -> Pointer<Number<T>> {
        match self.width {
            1 => self.start.at(element),
            _ => self.start.cast::<Complex<T, Tracer>>().at(element).cast(),
        }
    }
}

impl<T: Float> Problem<T> {
    pub fn new(block: &Block, form: Form) -> Self {
        let mut slots = SUMS + 1..;
        let mut count = || block.count(slots.next().expect("the range has no end"));
        let [m, n, k, first_strip, origin, elements, parts, span] = [(); 8].map(|()| count());
        let batch = (0..form.batch_axes).map(|_| [(); 3].map(|()| count())).collect();
        let array = |slot| Elements { start: block.array(slot), width: form.width };
        let operands = [(0, m), (1, n)].map(|(side, extent)| {
            let layout: Layout = form.operands[side];
            let (outer, inner) =
                if layout.is_along_terms { (k, 1.into()) } else { (1.into(), extent) };
            Operand { layout, elements: array(side), extent, outer, inner }
        });
        Self {
            m,
            n,
            k,
            first_strip,
            origin,
            elements,
            parts,
            span,
            operands,
            sums: array(SUMS),
            batch,
        }
    }

    /// Where each operand of one of the batch's products starts.
    pub fn starts(&self, mut matrix: Word) -> [Word; 2] {
        let mut starts = [Word::from(0); 2];
        for (number, &[extent, a, b]) in self.batch.iter().enumerate() {
            let index = if number + 1 == self.batch.len() { matrix } else { matrix % extent };
            starts = [starts[0] + index * a, starts[1] + index * b];
            matrix /= extent;
        }
        starts
    }

    /// Where one part's sum for an element of the result goes.
    pub fn sum(&self, part: Word, element: Word) -> Pointer<Number<T>> {
        self.sums.at(part * self.elements + element - self.origin)
    }
}
