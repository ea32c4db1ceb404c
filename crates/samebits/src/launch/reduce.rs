//! Reductions over a launch's results.
//!
//! All use one tree: neighbours are combined in pairs, then those pairs in pairs, and an element
//! without a partner moves up unchanged. So the result depends on nothing but the values.

use super::argument::{Given, each, given};
use super::{Launch, launch};
use crate::backend::{Backend, Carried, Register, Select, Value};
use crate::cpu::Host;
use crate::device::{Access, Place};
use crate::lanes::record::{Fieldwise, Record};
use crate::lanes::two_sum;
use crate::signature::{Kernel, Output, Parameters};
use crate::{Buffer, Device, Float, Index, Mask, Real, Result, U32, Uniform, kernel};
use bytemuck::Zeroable;
use std::marker::PhantomData;

/// How many nodes one lane combines. Any power of two gives the same tree.
const GROUP: usize = 8;

type ElementOf<R> = <R as Record>::Element;

impl<K: Kernel<Output: Record>> Launch<'_, K> {
    /// The sum of the results, field by field; zero if there are none.
    ///
    /// Summing in pairs makes the error grow only with the logarithm of the length.
    pub fn sum(self) -> Result<ElementOf<K::Output>> {
        let device = self.slots.device;
        let sum = reduce::<Sum<K::Output>>(device, &self.leaves()?)?;
        Ok(sum.unwrap_or_else(Zeroable::zeroed))
    }

    /// The sum of the results, as accurate as if taken in twice the precision and then rounded.
    pub fn sum_compensated(self) -> Result<ElementOf<K::Output>> {
        let device = self.slots.device;
        let sum = reduce::<Compensate<K::Output>>(device, &self.leaves()?)?;
        Ok(sum.map_or_else(Zeroable::zeroed, |[sum, _]| sum))
    }

    /// The results, in a buffer with room for whole groups.
    fn leaves(self) -> Result<Buffer<ElementOf<K::Output>>> {
        let mut leaves = padded(self.slots.device, self.slots.check()?.len())?;
        self.write(&mut leaves)?;
        Ok(leaves)
    }
}

impl<T: Float, K: Kernel<Output = Real<T, Host>>> Launch<'_, K> {
    /// The index and value of the first of the smallest results.
    ///
    /// NaN is passed over, and the two zeros are equal. `None` if no result is a number.
    pub fn argmin(self) -> Result<Option<(usize, T)>> {
        let device = self.slots.device;
        let values = self.leaves()?;
        let Some(least) = reduce::<Least<Real<T, Host>>>(device, &values)? else {
            return Ok(None);
        };
        let matches = index_if_equal::<T>::launch(device, values.len(), &values, least).leaves()?;
        let first = reduce::<Least<U32<Host>>>(device, &matches)?;
        Ok(first.filter(|&index| index != u32::MAX).map(|index| (index as usize, least)))
    }
}

#[kernel]
fn index_if_equal<T: Float, B: Backend>(at: Index<B>, x: Real<T, B>, wanted: Real<T, B>) -> U32<B> {
    x.eq(wanted).select(at.element(), u32::MAX)
}

fn padded<E: crate::Element>(device: &Device, len: usize) -> Result<Buffer<E>> {
    device.zeros(len.next_multiple_of(GROUP))
}

/// The root of the tree over `leaves`, which came from [`padded`].
fn reduce<T: Tree>(
    device: &Device,
    leaves: &Buffer<ElementOf<T::Leaf>>,
) -> Result<Option<ElementOf<T::Node>>> {
    let mut nodes = climb::<T>(device, leaves)?;
    while nodes.len() > 1 {
        nodes = climb::<T::Above>(device, &nodes)?;
    }
    Ok(nodes.to_vec()?.pop())
}

fn climb<T: Tree>(
    device: &Device,
    below: &Buffer<ElementOf<T::Leaf>>,
) -> Result<Buffer<ElementOf<T::Node>>> {
    let groups = below.len().div_ceil(GROUP);
    assert!(below.capacity() >= groups * GROUP);
    let whole_groups = (Place::Buffer(&below.storage), groups);
    let slot = each::<[ElementOf<T::Leaf>; GROUP]>(whole_groups, Access::Read);
    let count = (given("count", below.len() as u32), ());
    let arguments = (given("at", groups), (Given::new(slot), count));
    launch::<Climb<T>>(device, arguments).leaves()
}

/// A way to combine values.
trait Tree: 'static {
    type Leaf: Record;
    type Node: Record;
    /// The same tree, starting from its nodes.
    type Above: Tree<Leaf = Self::Node, Node = Self::Node>;

    fn lift<B: Backend>(leaf: On<Self::Leaf, B>) -> On<Self::Node, B>;
    fn combine<B: Backend>(left: On<Self::Node, B>, right: On<Self::Node, B>) -> On<Self::Node, B>;
}

type On<R, B> = <R as Record>::On<B>;

/// The kernel that combines each group into one node.
struct Climb<T>(PhantomData<T>);

impl<T: Tree> Kernel for Climb<T> {
    const NAME: &'static str = "reduction";
    type Parameters = (Index<Host>, ([T::Leaf; GROUP], (Uniform<Host>, ())));
    type Output = T::Node;

    #[inline(always)]
    fn run<B: Backend>(
        &mut (at, (leaves, (count, ()))): &mut <Self::Parameters as Parameters>::On<B>,
    ) -> <T::Node as Output>::On<B> {
        let present = count - at.element() * GROUP as u32;
        let mut nodes = [T::lift::<B>(leaves[0]); GROUP];
        for k in 1..GROUP {
            nodes[k] = T::lift::<B>(leaves[k]);
        }
        for level in 0..GROUP.ilog2() {
            for pair in 0..GROUP >> (level + 1) {
                let (left, right) = (nodes[2 * pair], nodes[2 * pair + 1]);
                let paired: Mask<B> = present.gt((2 * pair as u32 + 1) << level);
                nodes[pair] = T::combine::<B>(left, right).zip(left, &Select(paired.0));
            }
        }
        nodes[0]
    }
}

/// Defines a [`Fieldwise`] operation.
macro_rules! fieldwise {
    ($Op:ident<$N:literal>, |$numbers:pat_param| $result:expr) => {
        struct $Op;

        impl Fieldwise<$N> for $Op {
            #[inline(always)]
            fn apply<R: Register<B>, B: Backend>(&self, $numbers: [R; $N]) -> R {
                $result
            }
        }
    };
}
fieldwise!(Add<2>, |[a, b]| a.add(b));
fieldwise!(Smaller<2>, |[a, b]| {
    let replaced = Mask::<B>(b.lt(a)) | !Mask(a.eq(a));
    Carried::select(replaced.0, b, a)
});
fieldwise!(CompensatedTotal<4>, |numbers| compensated_sum(numbers)[0]);
fieldwise!(CompensatedError<4>, |numbers| compensated_sum(numbers)[1]);

/// The total and the error of two such pairs.
#[inline(always)]
fn compensated_sum<R: Register<B>, B: Backend>([a, a_error, b, b_error]: [R; 4]) -> [R; 2] {
    let (sum, error) = two_sum(a, b);
    let (total, error) = two_sum(sum, error.add(a_error.add(b_error)));
    // An infinite sum makes its error NaN.
    [Carried::select(error.eq(error), total, sum), error]
}

/// Defines a tree whose nodes are its leaves' type, from what it does to one field.
macro_rules! fieldwise_tree {
    ($Tree:ident, $Op:ident) => {
        struct $Tree<R>(PhantomData<R>);

        impl<R: Record + 'static> Tree for $Tree<R> {
            type Leaf = R;
            type Node = R;
            type Above = Self;

            #[inline(always)]
            fn lift<B: Backend>(leaf: R::On<B>) -> R::On<B> {
                leaf
            }

            #[inline(always)]
            fn combine<B: Backend>(left: R::On<B>, right: R::On<B>) -> R::On<B> {
                Record::fieldwise([&left, &right], &$Op)
            }
        }
    };
}
fieldwise_tree!(Sum, Add);
fieldwise_tree!(Least, Smaller);

/// A sum whose nodes are a rounded total and its error.
struct Compensate<R>(PhantomData<R>);
struct Compensated<R>(PhantomData<R>);

impl<R: Record + 'static> Tree for Compensate<R> {
    type Leaf = R;
    type Node = [R; 2];
    type Above = Compensated<R>;

    #[inline(always)]
    fn lift<B: Backend>(leaf: R::On<B>) -> [R::On<B>; 2] {
        [leaf, Record::zero()]
    }

    #[inline(always)]
    fn combine<B: Backend>(left: [R::On<B>; 2], right: [R::On<B>; 2]) -> [R::On<B>; 2] {
        Compensated::<R>::combine::<B>(left, right)
    }
}

impl<R: Record + 'static> Tree for Compensated<R> {
    type Leaf = [R; 2];
    type Node = [R; 2];
    type Above = Self;

    #[inline(always)]
    fn lift<B: Backend>(leaf: [R::On<B>; 2]) -> [R::On<B>; 2] {
        leaf
    }

    #[inline(always)]
    fn combine<B: Backend>(left: [R::On<B>; 2], right: [R::On<B>; 2]) -> [R::On<B>; 2] {
        let parts = [&left[0], &left[1], &right[0], &right[1]];
        [Record::fieldwise(parts, &CompensatedTotal), Record::fieldwise(parts, &CompensatedError)]
    }
}
