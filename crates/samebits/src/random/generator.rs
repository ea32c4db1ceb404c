//! Arrays of variates.

use super::fill::{Distribution, Request, fill};
use super::stream::Stream;
use crate::cpu::Host;
use crate::{Backend, Device, Error, Float, Int, Integer, Real, Result, Sink, U64};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

/// A place in one of a seed's 2^64 independent streams.
///
/// Each method writes the elements from `position` on of one of a [`Stream`]'s sequences, and then moves
/// `position` past them. So two calls give what one would, and any part of an array can be made alone.
/// An error changes neither the generator nor `out`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Generator {
    /// Any number. Neighbouring seeds are as independent as any others.
    pub seed: u64,
    /// The stream's number.
    pub stream: u64,
    /// The number of the next element. It wraps.
    pub position: u64,
}

impl Generator {
    /// The start of stream 0.
    pub fn new(seed: u64) -> Self {
        Self { seed, stream: 0, position: 0 }
    }

    /// `len` numbers from 0 up to, but not including, 1.
    pub fn uniform<T: Float>(&mut self, device: &Device, len: usize, out: Sink<T>) -> Result<()> {
        if const { T::SINGLE } {
            self.draw::<Uniforms<T>, 4>(device, len, [0; 2], out)
        } else {
            self.draw::<Uniforms<T>, 2>(device, len, [0; 2], out)
        }
    }

    /// `len` normal variates of mean 0 and variance 1.
    pub fn normal<T: Float>(&mut self, device: &Device, len: usize, out: Sink<T>) -> Result<()> {
        if const { T::SINGLE } {
            self.draw::<Normals<T>, 4>(device, len, [0; 2], out)
        } else {
            self.draw::<Normals<T>, 2>(device, len, [0; 2], out)
        }
    }

    /// `len` exponential variates of mean 1.
    pub fn exponential<T: Float>(
        &mut self,
        device: &Device,
        len: usize,
        out: Sink<T>,
    ) -> Result<()> {
        self.draw::<Exponentials<T>, 2>(device, len, [0; 2], out)
    }

    /// `len` integers, each of `range` being exactly as likely as any other.
    pub fn integers<I: Integer>(
        &mut self,
        device: &Device,
        range: RangeInclusive<I>,
        len: usize,
        out: Sink<I>,
    ) -> Result<()> {
        let [low, high]: [i128; 2] = [(*range.start()).into(), (*range.end()).into()];
        if high < low {
            return Err(Error::EmptyRange { low, high });
        }
        self.draw::<Integers<I>, 2>(device, len, [low as u64, (high - low) as u64], out)
    }

    fn draw<D: Distribution<N>, const N: usize>(
        &mut self,
        device: &Device,
        len: usize,
        [low, span]: [u64; 2],
        out: Sink<<D::Variate as crate::Record>::Element>,
    ) -> Result<()> {
        let Self { seed, stream, position } = *self;
        fill::<D, N>(device, Request { seed, stream, position, low, span }, len, out)?;
        self.position = position.wrapping_add(len as u64);
        Ok(())
    }
}

struct Uniforms<T>(PhantomData<T>);
struct Normals<T>(PhantomData<T>);
struct Exponentials<T>(PhantomData<T>);
struct Integers<I>(PhantomData<I>);

impl<T: Float, const N: usize> Distribution<N> for Uniforms<T> {
    const NAME: &'static str = "uniform";
    type Variate = Real<T, Host>;

    #[inline(always)]
    fn block<B: Backend>(stream: Stream<B>, number: U64<B>, _: [U64<B>; 2]) -> [Real<T, B>; N] {
        stream.uniforms(number)
    }
}

impl<T: Float, const N: usize> Distribution<N> for Normals<T> {
    const NAME: &'static str = "normal";
    type Variate = Real<T, Host>;

    #[inline(always)]
    fn block<B: Backend>(stream: Stream<B>, number: U64<B>, _: [U64<B>; 2]) -> [Real<T, B>; N] {
        stream.normals(number)
    }
}

impl<T: Float> Distribution<2> for Exponentials<T> {
    const NAME: &'static str = "exponential";
    type Variate = Real<T, Host>;

    #[inline(always)]
    fn block<B: Backend>(stream: Stream<B>, number: U64<B>, _: [U64<B>; 2]) -> [Real<T, B>; 2] {
        stream.exponentials(number)
    }
}

impl<I: Integer> Distribution<2> for Integers<I> {
    const NAME: &'static str = "integers";
    type Variate = Int<I, Host>;

    #[inline(always)]
    fn block<B: Backend>(
        stream: Stream<B>,
        number: U64<B>,
        [low, span]: [U64<B>; 2],
    ) -> [Int<I, B>; 2] {
        let [even, odd] = stream.integers(number, span);
        [(low + even).cast(), (low + odd).cast()]
    }
}
