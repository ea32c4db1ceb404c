//! Programs in which the threads of a GPU's block work together.
//!
//! They compute with the lane types, as kernels do. But each thread loads and stores where it likes, and
//! nothing checks that, so they are the core's own.

use super::pointer::Pointer;
use super::tape::build;
use super::tracer::{Traced, Tracer, Word, define, variables, with_variables};
use crate::backend::Value;
use crate::lanes::record;
use crate::signature::BindingOn;
use crate::{Int, Mask, Record, U32, Uniform};
use samebits_ir::{BlockSize, Memory, Op, Type, Var};

/// One thread's view of its block, while its program is traced.
///
/// All of a block's threads must reach each barrier.
pub(crate) struct Block {
    threads: usize,
    slots: Vec<BindingOn<Tracer>>,
}

impl Block {
    pub(super) fn new(size: BlockSize, slots: Vec<BindingOn<Tracer>>) -> Self {
        build(|builder| builder.set_block(size));
        Self { threads: size.threads, slots }
    }

    /// The number of threads in the block.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The thread's number in its block.
    pub fn thread(&self) -> U32<Tracer> {
        Int(Word::define(Op::Column))
    }

    /// The block's number in the launch.
    pub fn number(&self) -> Uniform<Tracer> {
        Uniform(Word::define(Op::Row))
    }

    /// The count in a slot, or the length of the array that is only read there.
    pub fn count(&self, slot: usize) -> Uniform<Tracer> {
        Uniform(self.slots[slot].count)
    }

    /// The one record in a slot.
    pub fn value<R: Record<Backend = Tracer>>(&self, slot: usize) -> R {
        // SAFETY: the tracer touches no memory.
        unsafe { record::broadcast(self.slots[slot].address) }
    }

    /// The start of the array in a slot.
    pub fn array<R: Record<Backend = Tracer>>(&self, slot: usize) -> Pointer<R> {
        Pointer::new(self.slots[slot].address.pointer(), 0)
    }

    /// A new array that the block's threads share. It starts with any contents.
    pub fn shared<R: Record<Backend = Tracer>>(&self, len: usize) -> Pointer<R> {
        let offset = build(|builder| builder.reserve_shared(len * record::size::<R>()));
        Pointer::new(define(Type::Address(Memory::Shared), Op::Shared), offset)
    }

    /// Waits for all the block's threads, and for their loads and stores.
    pub fn barrier(&self) {
        build(|builder| builder.barrier());
    }

    /// Runs `body` in the threads where `mask` is set.
    pub fn when(&self, mask: Mask<Tracer>, body: impl FnOnce()) {
        self.branch::<Mask<Tracer>>(mask, &mut [], |_| body());
    }

    /// The same, for a body that changes `state`.
    pub fn branch<V: Value<Tracer>>(
        &self,
        mask: Mask<Tracer>,
        state: &mut [V],
        body: impl FnOnce(&mut [V]),
    ) {
        let otherwise = flatten(state);
        build(|builder| builder.open_if(mask.0.0, &otherwise));
        body(state);
        close(state);
    }

    /// Runs `step` for each of `0..count`.
    pub fn for_each(&self, count: Uniform<Tracer>, step: impl FnOnce(Uniform<Tracer>)) {
        self.repeat::<Mask<Tracer>>(count, &mut [], |_, counter| step(counter));
    }

    /// The same, for a step that changes `state`.
    pub fn repeat<V: Value<Tracer>>(
        &self,
        count: Uniform<Tracer>,
        state: &mut [V],
        step: impl FnOnce(&mut [V], Uniform<Tracer>),
    ) {
        let initial = flatten(state);
        let (counter, current) = build(|builder| builder.open_loop(count.0.0, 1, &initial));
        assign(state, current);
        step(state, Uniform(Traced::new(counter)));
        close(state);
    }
}

fn flatten<V: Value<Tracer>>(state: &[V]) -> Vec<Var> {
    state.iter().flat_map(|&value| variables(value)).collect()
}

fn assign<V: Value<Tracer>>(state: &mut [V], vars: Vec<Var>) {
    let each = vars.len().checked_div(state.len()).unwrap_or(0);
    for (k, value) in state.iter_mut().enumerate() {
        *value = with_variables(*value, vars[k * each..][..each].to_vec());
    }
}

/// Ends the innermost branch or loop, and takes its results.
fn close<V: Value<Tracer>>(state: &mut [V]) {
    let next = flatten(state);
    assign(state, build(|builder| builder.close(&next)));
}
