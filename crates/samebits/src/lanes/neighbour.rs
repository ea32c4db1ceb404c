//! Reads at fixed steps from an element, in a table that has the launch's shape.

use super::{Index3, Mask, Record, Table, U32, Uniform, record};
use crate::backend::{Backend, Edge, GridAxis, MOST_LANES, Machine, Window, inlined};
use std::mem::MaybeUninit;

/// What lies beyond the ends of an axis `a b c d`. The names are SciPy's.
#[derive(Clone, Copy)]
pub enum Boundary<R> {
    /// `a a | a b c d | d d`, which SciPy calls `nearest`.
    Clamp,
    /// `c d | a b c d | a b`
    Wrap,
    /// `c b | a b c d | c b`
    Mirror,
    /// `b a | a b c d | d c`
    Reflect,
    /// `k k | a b c d | k k`
    Constant(R),
}

/// One rule for all axes.
impl<R: Copy, const N: usize> From<Boundary<R>> for [Boundary<R>; N] {
    inlined! { fn from(rule: Boundary<R>) -> Self = [rule; N]; }
}

/// A step along an axis: an `i32`, or a [`Uniform`] that is read as one. It is sealed.
pub trait Offset<B: Backend>: Copy + Step<B> {}

pub trait Step<B: Backend> {
    fn step(self) -> Uniform<B>;
}

impl<B: Backend> Offset<B> for i32 {}
impl<B: Backend> Offset<B> for Uniform<B> {}

impl<B: Backend> Step<B> for i32 {
    inlined! { fn step(self) -> Uniform<B> = self.cast_unsigned().into(); }
}

impl<B: Backend> Step<B> for Uniform<B> {
    inlined! { fn step(self) -> Self = self; }
}

/// A table that has the launch's shape, seen from each lane's element along the last `N` axes.
#[derive(Clone, Copy)]
pub struct Neighbours<R: Record, const N: usize> {
    table: Table<R>,
    at: Index3<R::Backend>,
    rules: [Boundary<R>; N],
    /// The element's plane and row, as a program finds them.
    traced_place: Option<[U32<R::Backend>; 2]>,
}

/// For planes, rows and columns.
type Steps<R> = [Uniform<<R as Record>::Backend>; 3];

impl<R: Record> Table<R> {
    /// The records around each lane's element, in a table that has the launch's shape.
    ///
    /// `boundary` is one [`Boundary`], or an array with one for each of the last one, two or three axes.
    #[inline(always)]
    pub fn neighbours<const N: usize>(
        self,
        at: Index3<R::Backend>,
        boundary: impl Into<[Boundary<R>; N]>,
    ) -> Neighbours<R, N> {
        const { assert!(matches!(N, 1..=3), "a grid has one, two or three axes") };
        // A GPU would divide before its first load, even in a grid of one plane.
        let traced_place = R::Backend::TRACES.then(|| {
            let row = U32::from(at.flat.row);
            row.ge(at.rows).rare([0.into(), row], || [row / at.rows, row % at.rows])
        });
        Neighbours { table: self, at, rules: boundary.into(), traced_place }
    }
}

impl<R: Record, const N: usize> Neighbours<R, N> {
    /// The record at `offset`, which has a step of any size for each axis. Away from the edges this is
    /// nearly as fast as [`Table::along`].
    #[inline(always)]
    pub fn get(&self, offset: [impl Offset<R::Backend>; N]) -> R {
        let (Self { table, at, .. }, mut steps) = (*self, [Uniform::from(0); 3]);
        for k in 0..N {
            steps[3 - N + k] = offset[k].step();
        }
        if const { R::Backend::TRACES } {
            return self.traced(steps);
        }
        let offset = (at.flat.row + steps[0] * at.rows + steps[1]) * at.columns() + steps[2];
        let (Window { address, last, size, .. }, first) =
            (table.window(), offset + at.flat.first_column);
        if !R::Backend::interior(self.axes(steps), [first.0, last]) {
            // Only these copies are in memory, so the usual path stores nothing.
            return Self::at_edges(*self, [steps[0], steps[1], steps[2]]);
        }
        // SAFETY: the table has a record for each lane there.
        unsafe { record::load(R::Backend::advance(address, first.0, size)) }
    }

    /// A program has one lane. It takes a branch only for a step of more than one that passes an edge,
    /// so the nearest neighbours need none, and a GPU loads them all at once.
    fn traced(&self, steps: Steps<R>) -> R {
        let (at, mut position, mut is_far) = (self.at, self.at.element(), Mask::from(false));
        let lens = [at.planes, at.rows, at.columns()];
        let strides = [at.rows * at.columns(), at.columns(), 1.into()];
        for axis in 3 - N..3 {
            let (step, last) = (U32::from(steps[axis]), U32::from(lens[axis] - 1));
            let back = match self.edges()[axis] {
                Edge::Clamp | Edge::Reflect => 0.into(),
                Edge::Wrap => last,
                Edge::Mirror => last.min(1),
            };
            let is_inside = self.is_inside(steps, axis);
            let moved: U32<R::Backend> = is_inside.select(step, (0 - step) * back);
            position = step.eq(0).select(position, position + moved * strides[axis]);
            is_far |= (step + 1).gt(2) & !is_inside;
        }
        let record = is_far.rare(self.table.get(position), || {
            let [plane, row, column] =
                [0, 1, 2].map(|k| fold(self.axes(steps)[k], self.edges()[k]));
            self.table.get((plane * at.rows + row) * at.columns() + column)
        });
        self.with_constants(steps, record)
    }

    /// A CPU's neighbours anywhere.
    #[cold]
    #[inline(never)]
    fn at_edges(self, steps: Steps<R>) -> R {
        R::Backend::enter(
            #[inline(always)]
            || {
                let mut spare = MaybeUninit::<[R::Element; MOST_LANES]>::uninit();
                let (Window { address, last, size, .. }, spare) =
                    (self.table.window(), spare.as_mut_ptr().cast());
                let (axes, edges) = (self.axes(steps), self.edges());
                // SAFETY: the records are the table's, and either they or the spare ones fill the lanes.
                let record = unsafe {
                    record::load(R::Backend::neighbours((address, last), axes, edges, size, spare))
                };
                self.with_constants(steps, record)
            },
        )
    }

    #[inline(always)]
    fn axes(&self, steps: Steps<R>) -> [GridAxis<<R::Backend as Machine>::Count>; 3] {
        let at = self.at;
        [
            GridAxis { place: at.plane.0, step: steps[0].0, len: at.planes.0 },
            GridAxis { place: at.row.0, step: steps[1].0, len: at.rows.0 },
            GridAxis { place: at.flat.first_column.0, step: steps[2].0, len: at.flat.columns.0 },
        ]
    }

    #[inline(always)]
    fn is_inside(&self, steps: Steps<R>, axis: usize) -> Mask<R::Backend> {
        let at = self.at;
        let [plane, row] = self.traced_place.unwrap_or([at.plane.into(), at.row.into()]);
        let places = [plane, row, at.column()];
        (places[axis] + steps[axis]).lt([at.planes, at.rows, at.columns()][axis])
    }

    /// The rules for all three axes. Where there is a constant, any record will do.
    #[inline(always)]
    fn edges(&self) -> [Edge; 3] {
        let mut edges = [Edge::Clamp; 3];
        for k in 0..N {
            edges[3 - N + k] = match self.rules[k] {
                Boundary::Clamp | Boundary::Constant(_) => Edge::Clamp,
                Boundary::Wrap => Edge::Wrap,
                Boundary::Mirror => Edge::Mirror,
                Boundary::Reflect => Edge::Reflect,
            };
        }
        edges
    }

    #[inline(always)]
    fn with_constants(&self, steps: Steps<R>, mut record: R) -> R {
        for k in 0..N {
            if let Boundary::Constant(constant) = self.rules[k] {
                record = self.is_inside(steps, 3 - N + k).select(record, constant);
            }
        }
        record
    }
}

/// In a program, the place within an axis that stands for the one at its step.
fn fold<B: Backend>(axis: GridAxis<B::Count>, edge: Edge) -> U32<B> {
    let [place, step, len] =
        [axis.place, axis.step, axis.len].map(|count| U32::from(Uniform(count)));
    let (wanted, last, is_before) = (place + step, len - 1, step.cast::<i32>().lt(0));
    // A period of zero is 2^32.
    let periodic = |distance: U32<B>, period: U32<B>| {
        (wanted.ge(len) & distance.gt(period - 1)).rare(distance, || distance % period)
    };
    // Both of these are counted from the end that was passed: outwards from beyond it, and inwards.
    let outwards: U32<B> = is_before.select(!wanted, wanted - len);
    let inwards = match edge {
        Edge::Clamp => 0.into(),
        Edge::Wrap => last - periodic(outwards, len),
        Edge::Mirror => {
            let turned = periodic(outwards + 1, (2 * last).max(1));
            turned.min(2 * last - turned)
        }
        Edge::Reflect => {
            let turned = periodic(outwards, 2 * len);
            turned.min(2 * len - 1 - turned)
        }
    };
    wanted.lt(len).select(wanted, is_before.select::<U32<B>>(inwards, last - inwards))
}
