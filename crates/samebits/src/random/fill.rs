//! Fills an array from blocks of variates, wherever in a block it starts and ends.

use super::stream::Stream;
use crate::cpu::Host;
use crate::device::{Blocks, Slot};
use crate::launch::{given, launch, writes};
use crate::signature::{Kernel, Parameters};
use crate::trace::{Block, Tracer};
use crate::{Backend, Device, Index, Record, Result, Sink, U32, U64};
use std::any::TypeId;
use std::marker::PhantomData;

/// In each of a GPU's blocks.
const THREADS: usize = 256;
/// How many of Philox's blocks a GPU's thread computes.
const ROUNDS: usize = 8;

/// A way to make `N` variates from each of Philox's blocks.
pub trait Distribution<const N: usize>: 'static {
    const NAME: &'static str;
    type Variate: Record;

    /// `range` is the least value of an integer, and how far above it the greatest lies.
    fn block<B: Backend>(
        stream: Stream<B>,
        number: U64<B>,
        range: [U64<B>; 2],
    ) -> [<Self::Variate as Record>::On<B>; N];
}

#[derive(Clone, Copy)]
pub struct Request {
    pub seed: u64,
    pub stream: u64,
    /// The number of the first element.
    pub position: u64,
    pub low: u64,
    pub span: u64,
}

/// A [`Request`] as a kernel takes it.
type Fields<B> = [U64<B>; 5];
type ElementOf<D, const N: usize> = <<D as Distribution<N>>::Variate as Record>::Element;

impl Request {
    /// Those of the array's part from `offset` on.
    fn fields(self, offset: usize) -> [u64; 5] {
        [self.seed, self.stream, self.position.wrapping_add(offset as u64), self.low, self.span]
    }
}

/// The block that lies `blocks` after the one with the request's first element.
#[inline(always)]
fn variates<D: Distribution<N>, const N: usize, B: Backend>(
    [seed, stream, position, low, span]: Fields<B>,
    blocks: U32<B>,
) -> [<D::Variate as Record>::On<B>; N] {
    let number = (position + blocks.cast::<u64>() * N as u64) >> N.ilog2();
    D::block(Stream::new(seed, stream), number, [low, span])
}

pub fn fill<D: Distribution<N>, const N: usize>(
    device: &Device,
    request: Request,
    len: usize,
    mut out: Sink<ElementOf<D, N>>,
) -> Result<()> {
    out.prepare(device, D::NAME, len)?;
    if len == 0 {
        Ok(())
    } else if device.is_cpu() {
        on_cpu::<D, N>(device, request, out.on_host().expect("a CPU has only host memory"))
    } else {
        on_gpu::<D, N>(device, request, len, writes(out))
    }
}

/// The kernel whose elements are whole blocks.
struct WholeBlocks<D, const N: usize>(PhantomData<D>);

impl<D: Distribution<N>, const N: usize> Kernel for WholeBlocks<D, N> {
    const NAME: &'static str = D::NAME;
    type Parameters = (Index<Host>, (Fields<Host>, ()));
    type Output = [D::Variate; N];

    #[inline(always)]
    fn run<B: Backend>(
        &mut (at, (request, ())): &mut <Self::Parameters as Parameters>::On<B>,
    ) -> [<D::Variate as Record>::On<B>; N] {
        B::enter(
            #[inline(always)]
            || variates::<D, N, B>(request, at.column()),
        )
    }
}

fn on_cpu<D: Distribution<N>, const N: usize>(
    device: &Device,
    request: Request,
    out: &mut [ElementOf<D, N>],
) -> Result<()> {
    let run = |offset: usize, blocks: &mut [[ElementOf<D, N>; N]]| {
        let arguments = (given("at", blocks.len()), (given("request", request.fields(offset)), ()));
        launch::<WholeBlocks<D, N>>(device, arguments).write(blocks)
    };
    let (len, skipped) = (out.len(), request.position as usize % N);
    let (head, rest) = out.split_at_mut(len.min((N - skipped) % N));
    let (whole, tail) = rest.as_chunks_mut::<N>();
    run(head.len(), whole)?;
    for (offset, skipped, part) in [(0, skipped, head), (len - tail.len(), 0, tail)] {
        if !part.is_empty() {
            let mut block = [bytemuck::Zeroable::zeroed()];
            run(offset, &mut block)?;
            part.copy_from_slice(&block[0][skipped..][..part.len()]);
        }
    }
    Ok(())
}

fn on_gpu<D: Distribution<N>, const N: usize>(
    device: &Device,
    request: Request,
    len: usize,
    out: Slot<'_>,
) -> Result<()> {
    let skipped = request.position as usize % N;
    let is_aligned = skipped == 0 && out.alignment() >= N * size_of::<ElementOf<D, N>>();
    let count = (skipped + len).div_ceil(N * THREADS * ROUNDS);
    let fields = Slot::Shared(bytemuck::bytes_of(&request.fields(0)).to_vec());
    let mut slots = [fields, Slot::Count(len as u32), out];
    let program = |block: &Block| {
        let (request, len) = (block.value::<Fields<Tracer>>(0), block.count(1));
        let out = block.array::<<D::Variate as Record>::On<Tracer>>(2);
        let store =
            |place: U32<Tracer>, value| block.when(place.lt(len), || out.at(place).store(value));
        let tile = (!is_aligned).then(|| block.shared(N * THREADS));
        block.for_each((ROUNDS as u32).into(), |round| {
            let (first, thread) =
                ((block.number() * ROUNDS as u32 + round) * THREADS as u32, block.thread());
            let values = variates::<D, N, _>(request, first + thread);
            let Some(tile) = tile else {
                let place = (first + thread) * N as u32;
                let is_whole = (place + N as u32).le(len);
                block.when(is_whole, || out.at(place).store_run(&values));
                return block
                    .when(!is_whole, || (0..).zip(values).for_each(|(k, x)| store(place + k, x)));
            };
            // Single stores are quick only if neighbouring threads make neighbouring ones.
            tile.at(thread * N as u32).store_run(&values);
            block.barrier();
            let start = first * N as u32 - request[2].cast::<u32>() % N as u32;
            for k in (0..N * THREADS).step_by(THREADS) {
                store(start + thread + k as u32, tile.at(thread).plus(k).load());
            }
            block.barrier();
        });
    };
    let blocks = Blocks { name: D::NAME, count, threads: THREADS, resident: 0 };
    // SAFETY: the key has the distribution. Each place has one thread, and is below `len`: those before
    // the array wrap. Whole stores are made only where the array and its blocks are aligned.
    unsafe { device.run_blocks(blocks, &(TypeId::of::<D>(), is_aligned), &mut slots, &program) }
}
