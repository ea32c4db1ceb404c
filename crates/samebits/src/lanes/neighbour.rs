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

impl<R: Record> Table<R> {
    /// The record at `offset` from each lane's element, in a table that has the launch's shape.
    ///
    /// `offset` has a step, of any size, for each of the last one, two or three axes. `boundary` is one
    /// [`Boundary`], or an array with one for each step. Away from the edges this is as fast as
    /// [`along`](Self::along).
    #[inline(always)]
    pub fn neighbour<const N: usize>(
        self,
        at: Index3<R::Backend>,
        offset: [impl Offset<R::Backend>; N],
        boundary: impl Into<[Boundary<R>; N]>,
    ) -> R {
        const { assert!(matches!(N, 1..=3), "an offset has one, two or three steps") };
        let (mut steps, rules) = ([Uniform::from(0); 3], boundary.into());
        for k in 0..N {
            steps[3 - N + k] = offset[k].step();
        }
        let offset = (at.flat.row + steps[0] * at.rows + steps[1]) * at.columns() + steps[2];
        if const { R::Backend::TRACES } {
            // A program has one lane, which takes a branch only if it steps over an edge.
            let axes = axes(at, steps);
            let is_outside = (3 - N..3).map(|k| !is_inside(at, steps, k)).reduce(|a, b| a | b);
            return is_outside.expect("there is a step").rare(self.along(at.flat, offset), || {
                let place = |k: usize| fold(axes[k], edges(rules)[k]);
                let record = self.get((place(0) * at.rows + place(1)) * at.columns() + place(2));
                with_constants(record, at, steps, rules)
            });
        }
        let (Window { address, last, size, .. }, first) =
            (self.window(), offset + at.flat.first_column);
        if !R::Backend::interior(axes(at, steps), [first.0, last]) {
            return self.at_edges(at, steps, rules);
        }
        // SAFETY: the table has a record for each lane there.
        unsafe { record::load(R::Backend::advance(address, first.0, size)) }
    }

    /// A CPU's neighbours anywhere.
    #[cold]
    #[inline(never)]
    fn at_edges<const N: usize>(
        self,
        at: Index3<R::Backend>,
        steps: [Uniform<R::Backend>; 3],
        rules: [Boundary<R>; N],
    ) -> R {
        R::Backend::enter(
            #[inline(always)]
            || {
                let mut spare = MaybeUninit::<[R::Element; MOST_LANES]>::uninit();
                let (Window { address, last, size, .. }, spare) =
                    (self.window(), spare.as_mut_ptr().cast());
                // SAFETY: the records are this table's, and either they or the spare ones fill the lanes.
                let record = unsafe {
                    record::load(R::Backend::neighbours(
                        (address, last),
                        axes(at, steps),
                        edges(rules),
                        size,
                        spare,
                    ))
                };
                with_constants(record, at, steps, rules)
            },
        )
    }
}

#[inline(always)]
fn axes<B: Backend>(at: Index3<B>, steps: [Uniform<B>; 3]) -> [GridAxis<B::Count>; 3] {
    [
        GridAxis { place: at.plane.0, step: steps[0].0, len: at.planes.0 },
        GridAxis { place: at.row.0, step: steps[1].0, len: at.rows.0 },
        GridAxis { place: at.flat.first_column.0, step: steps[2].0, len: at.flat.columns.0 },
    ]
}

#[inline(always)]
fn is_inside<B: Backend>(at: Index3<B>, steps: [Uniform<B>; 3], axis: usize) -> Mask<B> {
    let places = [at.plane.into(), at.row.into(), at.column()];
    (places[axis] + steps[axis]).lt([at.planes, at.rows, at.columns()][axis])
}

/// The rules for all three axes. Where there is a constant, any record will do.
#[inline(always)]
fn edges<R, const N: usize>(rules: [Boundary<R>; N]) -> [Edge; 3] {
    let mut edges = [Edge::Clamp; 3];
    for k in 0..N {
        edges[3 - N + k] = match rules[k] {
            Boundary::Clamp | Boundary::Constant(_) => Edge::Clamp,
            Boundary::Wrap => Edge::Wrap,
            Boundary::Mirror => Edge::Mirror,
            Boundary::Reflect => Edge::Reflect,
        };
    }
    edges
}

#[inline(always)]
fn with_constants<R: Record, const N: usize>(
    mut record: R,
    at: Index3<R::Backend>,
    steps: [Uniform<R::Backend>; 3],
    rules: [Boundary<R>; N],
) -> R {
    for k in 0..N {
        if let Boundary::Constant(constant) = rules[k] {
            record = is_inside(at, steps, 3 - N + k).select(record, constant);
        }
    }
    record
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
