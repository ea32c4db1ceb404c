//! Arrays of any layout, in main memory or a GPU's: how they broadcast, and the pieces of a launch.

use super::Few;
use crate::error::{Error, Result};
use samebits::__private::Lent;
use samebits::Device;
use std::ops::Range;

pub type Shape = Few<usize>;

/// Where the elements of an array are.
#[derive(Clone)]
pub struct View {
    /// That of the first element.
    pub address: usize,
    /// The bytes in an element.
    pub size: usize,
    pub shape: Shape,
    /// In bytes.
    pub strides: Few<isize>,
}

impl View {
    /// `len` elements, one after another.
    pub fn line(address: *const u8, size: usize, len: usize) -> Self {
        let (shape, strides) = (Few::from_slice(&[len]), Few::from_slice(&[size as isize]));
        Self { address: address.expose_provenance(), size, shape, strides }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The same elements along one axis. It must be dense.
    pub fn flat(&self) -> Self {
        Self { address: self.address, ..Self::line(std::ptr::null(), self.size, self.len()) }
    }

    /// These elements of a flat array, if it has them.
    pub fn part(self, first: usize, len: usize) -> Option<Self> {
        let (address, shape) = (self.address + first * self.size, Few::from_slice(&[len]));
        (first + len <= self.len()).then_some(Self { address, shape, ..self })
    }

    /// The extent and stride of each axis that has more than one element, from the innermost on.
    fn axes(&self) -> impl Iterator<Item = (usize, isize)> + Clone {
        let axes = self.shape.iter().copied().zip(self.strides.iter().copied());
        axes.rev().filter(|&(extent, _)| extent > 1)
    }

    /// From the first byte of any element to the last.
    pub fn span(&self) -> Range<usize> {
        if self.len() == 0 {
            return 0..0;
        }
        self.axes().fold(self.address..self.address + self.size, |span, (extent, stride)| {
            let reach = (extent - 1) * stride.unsigned_abs();
            if stride < 0 { span.start - reach..span.end } else { span.start..span.end + reach }
        })
    }

    /// Whether their spans share a byte, which their elements may not.
    pub fn meets(&self, other: &Self) -> bool {
        let (a, b) = (self.span(), other.span());
        a.start < b.end && b.start < a.end
    }

    /// Whether its elements lie one after another in row-major order.
    pub fn is_dense(&self) -> bool {
        let next = |step, (extent, stride)| (stride == step as isize).then_some(step * extent);
        self.axes().try_fold(self.size, next).is_some() || self.len() == 0
    }

    /// Whether it is sure that no two elements share a byte.
    pub fn is_one_to_one(&self) -> bool {
        let mut axes: Few<_> = self.axes().map(|(n, stride)| (stride.unsigned_abs(), n)).collect();
        axes.sort_unstable();
        let next =
            |span, &(stride, n): &(usize, usize)| (stride >= span).then(|| span + stride * (n - 1));
        axes.iter().try_fold(self.size, next).is_some() || self.len() == 0
    }

    /// The stride along an axis of a shape that it broadcasts to, which is counted from the last.
    fn stride(&self, back: usize) -> isize {
        let axis = self.shape.len().checked_sub(back + 1).filter(|&axis| self.shape[axis] > 1);
        axis.map_or(0, |axis| self.strides[axis])
    }

    /// All of it, which must be dense.
    ///
    /// # Safety
    /// As for [`Lent::new`].
    pub unsafe fn lend_whole(&self, cuda: Option<&Device>) -> Result<Lent> {
        let axis = std::iter::once((self.len(), self.size as isize));
        // SAFETY: passed on to the caller.
        Ok(unsafe { Lent::new(cuda, self.address, self.size, axis) }?)
    }
}

/// The shape that the arguments of the function `name` broadcast to, which its `outs` must have.
pub fn broadcast<'a>(
    name: &str,
    arguments: impl Iterator<Item = &'a [usize]> + Clone,
    outs: impl Iterator<Item = &'a [usize]> + Clone,
) -> Result<Shape> {
    let all = || arguments.clone().chain(outs.clone());
    let mut common = Shape::from_elem(1, all().map(<[usize]>::len).max().unwrap_or(0));
    for shape in all() {
        for (common, &extent) in common.iter_mut().rev().zip(shape.iter().rev()) {
            if *common == 1 {
                *common = extent;
            } else if extent != 1 && extent != *common {
                let shapes: Vec<_> = all().map(text).collect();
                let shapes = shapes.join(" ");
                return Err(Error::value(format!("{name} cannot broadcast the shapes {shapes}")));
            }
        }
    }
    if let Some(found) = outs.clone().find(|&found| *found != *common) {
        let (found, common) = (text(found), text(&common));
        return Err(Error::value(format!(
            "`out` of {name} has shape {found}, but the arguments broadcast to {common}"
        )));
    }
    let len = common.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent.max(1)));
    match len.is_some_and(|len| isize::try_from(len).is_ok()) {
        true => Ok(common),
        false => Err(Error::value(format!("{name} cannot count {} elements", text(&common)))),
    }
}

/// As Python prints a tuple.
fn text(shape: &[usize]) -> String {
    let extents: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", extents.join(", "), if shape.len() == 1 { "," } else { "" })
}

/// The order in which launches go through a shape.
pub struct Walk {
    /// From the innermost on: each one's extent, and its number counted from the shape's last.
    axes: Few<(usize, usize)>,
}

/// Consecutive elements of a walk: all of its first few axes, and a part of the next.
#[derive(Clone, Copy)]
pub struct Piece {
    pub first: usize,
    pub len: usize,
}

impl Walk {
    pub fn row_major(shape: &[usize]) -> Self {
        Self { axes: shape.iter().rev().copied().zip(0..).collect() }
    }

    /// With these axes from the outermost on, if they are all of the shape's.
    pub fn in_order(shape: &[usize], order: &[usize]) -> Option<Self> {
        let is_whole = order.len() == shape.len() && (0..shape.len()).all(|k| order.contains(&k));
        let axis = |&axis: &usize| (shape[axis], shape.len() - 1 - axis);
        is_whole.then(|| Self { axes: order.iter().rev().map(axis).collect() })
    }

    /// In the order of the arrays' memory, if they agree on one.
    pub fn following<'a>(shape: &[usize], views: impl Iterator<Item = &'a View> + Clone) -> Self {
        let mut walk = Self::row_major(shape);
        if shape.len() < 2 || views.clone().all(|view| walk.follows(view)) {
            return walk;
        }
        if let Some(model) = views.clone().find(|view| !walk.follows(view)) {
            let distance = |back| model.stride(back).unsigned_abs().wrapping_sub(1);
            walk.axes.sort_by_key(|&(_, back)| distance(back));
        }
        if views.clone().all(|view| walk.follows(view)) { walk } else { Self::row_major(shape) }
    }

    /// The array's stride along each axis that it does not broadcast, with its extent.
    fn steps(&self, view: &View) -> impl Iterator<Item = (usize, isize)> {
        let steps = self.axes.iter().map(|&(extent, back)| (extent, view.stride(back)));
        steps.filter(|&(_, stride)| stride != 0)
    }

    fn follows(&self, view: &View) -> bool {
        self.steps(view).map(|(_, stride)| stride.unsigned_abs()).is_sorted()
    }

    /// Whether it goes through the array's memory in order, with no gaps.
    pub fn fills(&self, view: &View) -> bool {
        let next = |step, (extent, stride)| (stride == step as isize).then_some(step * extent);
        self.steps(view).try_fold(view.size, next).is_some()
    }

    /// The strides of a new array that it fills.
    pub fn strides(&self, size: usize) -> Few<isize> {
        let (mut strides, mut step) = (Few::from_elem(0, self.axes.len()), size);
        for &(extent, back) in &self.axes {
            strides[self.axes.len() - 1 - back] = step as isize;
            step = step.wrapping_mul(extent.max(1));
        }
        strides
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|(extent, _)| extent).product()
    }

    /// All its elements, at most `most` at a time.
    pub fn pieces(&self, most: usize) -> impl Iterator<Item = Piece> + use<> {
        let (total, mut inner, mut outer) = (self.len(), 1, 1);
        for &(extent, _) in &self.axes {
            (inner, outer) = (outer, outer * extent);
            if outer > most {
                break;
            }
        }
        let piece = move |first: usize| {
            let len = || (most / inner * inner).min(outer - first % outer);
            (first < total).then(|| Piece { first, len: len() })
        };
        std::iter::successors(piece(0), move |last| piece(last.first + last.len))
    }

    /// A piece of an array that broadcasts to its shape.
    ///
    /// # Safety
    /// As for [`Lent::new`].
    pub unsafe fn lend(&self, view: &View, piece: Piece, cuda: Option<&Device>) -> Result<Lent> {
        let (mut address, mut axes) = (view.address, Few::new());
        let Piece { mut first, mut len } = piece;
        for &(extent, back) in &self.axes {
            let (stride, taken) = (view.stride(back), len.min(extent));
            address = address.wrapping_add_signed((first % extent) as isize * stride);
            axes.push((taken, stride));
            (first, len) = (first / extent, len / taken);
        }
        // SAFETY: passed on to the caller.
        Ok(unsafe { Lent::new(cuda, address, view.size, axes.iter().copied()) }?)
    }
}
