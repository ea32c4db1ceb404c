//! Reads at fixed steps from an element, in a table that has the launch's shape.

use super::{Index3, Record, Table, U32, Uniform};
use crate::backend::{Backend, inlined};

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
        let (mut steps, mut rules) = ([Uniform::from(0); 3], [Boundary::Clamp; 3]);
        let boundary = boundary.into();
        for k in 0..N {
            (steps[3 - N + k], rules[3 - N + k]) = (offset[k].step(), boundary[k]);
        }
        let (places, lengths) = (places(at), lengths(at));
        let mut outside = (places[2] + steps[2]).ge(lengths[2]);
        for axis in 3 - N..2 {
            outside |= (places[axis] + steps[axis]).ge(lengths[axis]);
        }
        let row = at.flat().row() + steps[0] * at.rows() + steps[1];
        let inside = self.along(at.flat(), row * at.columns() + steps[2]);
        outside.rare(inside, self.beyond(at, 3 - N, steps, rules))
    }

    /// The neighbours of lanes that may be at an edge. All of a kernel's reads share one copy of this.
    #[inline(always)]
    fn beyond(
        self,
        at: Index3<R::Backend>,
        first_axis: usize,
        steps: [Uniform<R::Backend>; 3],
        rules: [Boundary<R>; 3],
    ) -> impl Fn() -> R {
        #[inline(always)]
        move || {
            let (places, lengths) = (places(at), lengths(at));
            let mut inside = places;
            for axis in 0..3 {
                if axis >= first_axis {
                    inside[axis] = fold(places[axis], steps[axis], lengths[axis], &rules[axis]);
                }
            }
            let mut record =
                self.get((inside[0] * lengths[1] + inside[1]) * lengths[2] + inside[2]);
            for axis in 0..3 {
                if let Boundary::Constant(constant) = rules[axis] {
                    record =
                        (places[axis] + steps[axis]).lt(lengths[axis]).select(record, constant);
                }
            }
            record
        }
    }
}

inlined! {
    fn places<B: Backend>(at: Index3<B>) -> [U32<B>; 3] = [at.plane().into(), at.row().into(), at.column()];
    fn lengths<B: Backend>(at: Index3<B>) -> [U32<B>; 3] =
        [at.planes().into(), at.rows().into(), at.columns().into()];
}

/// The place within an axis that stands for `place + step`.
#[inline(always)]
fn fold<R, B: Backend>(place: U32<B>, step: Uniform<B>, len: U32<B>, rule: &Boundary<R>) -> U32<B> {
    let (wanted, last) = (place + step, len - 1);
    let is_before = U32::from(step).cast::<i32>().lt(0);
    // Both of these are counted from the end that was passed: outwards from beyond it, and inwards.
    let outwards: U32<B> = is_before.select(!wanted, wanted - len);
    let inwards = match rule {
        Boundary::Clamp | Boundary::Constant(_) => 0.into(),
        Boundary::Wrap => last - periodic(outwards, len, wanted.ge(len)),
        Boundary::Mirror => {
            let turned = periodic(outwards + 1, (2 * last).max(1), wanted.ge(len));
            turned.min(2 * last - turned)
        }
        Boundary::Reflect => {
            let turned = periodic(outwards, 2 * len, wanted.ge(len));
            turned.min(2 * len - 1 - turned)
        }
    };
    wanted.lt(len).select(wanted, is_before.select::<U32<B>>(inwards, last - inwards))
}

/// `distance % period` where `needed`. A period of zero is 2^32.
#[inline(always)]
fn periodic<B: Backend>(distance: U32<B>, period: U32<B>, needed: super::Mask<B>) -> U32<B> {
    (needed & distance.gt(period - 1)).rare(
        distance,
        #[inline(always)]
        move || distance % period,
    )
}
