//! Sends a kernel's wide results through shared memory.
//!
//! Threads that each store a wide record touch many cache lines in every instruction, and reach about
//! a third of the memory's bandwidth. A block's records lie end to end, so after an exchange its threads
//! can store neighbouring words instead.

use super::rewrite::Rewriter;
use crate::op::Binary::{Add, Div, Sub};
use crate::op::{Op, Type, Var};
use crate::program::{Program, Statement, Stream, Transfer};
use std::ops::RangeInclusive;

/// What a thread moves at a time. A gap of as much after each record spreads them over the banks.
const UNIT: usize = 16;
/// Narrower records gain little, and the shared memory for wider ones would leave too few blocks.
const SIZES: RangeInclusive<usize> = 4 * UNIT..=11 * UNIT;

/// A block of threads, and the most bytes that they may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub threads: usize,
    pub room: usize,
}

/// A stream of wide records, and the stores that fill one. They may differ in width and type.
pub struct Output<'a> {
    stream: Stream,
    stores: Vec<&'a Transfer>,
    threads: usize,
}

impl Output<'_> {
    fn shared_bytes(&self) -> usize {
        self.threads * (self.stream.size + UNIT)
    }

    /// Whether the stores write each byte once, in order.
    fn is_filled(&self, program: &Program) -> bool {
        let after = |end, store: &&Transfer| {
            let bytes = store.values.len() * program.type_of(store.values[0]).bytes();
            (store.offset == end).then_some(end + bytes)
        };
        self.stores.iter().try_fold(0, after) == Some(self.stream.size)
    }
}

/// The outputs that are wide and fit the group's room. Each is stored whole, with no other store and
/// no block in between.
pub fn outputs(program: &Program, Group { threads, room }: Group) -> Vec<Output<'_>> {
    let mut outputs = Vec::new();
    for straight in program.body.split(|statement| matches!(statement, Statement::Block(_))) {
        let stores = straight.iter().filter_map(|statement| match statement {
            Statement::Store(store) => Some(store),
            _ => None,
        });
        for stores in stores.collect::<Vec<_>>().chunk_by(|a, b| a.address == b.address) {
            let stream = program.stream(stores[0].address);
            outputs.extend(stream.map(|stream| Output { stream, stores: stores.into(), threads }));
        }
    }
    outputs.retain(|output| {
        let size = output.stream.size;
        let wide = SIZES.contains(&size) && size.is_multiple_of(UNIT);
        wide && output.shared_bytes() <= room && output.is_filled(program)
    });
    outputs
}

/// Sends an output's stores to shared memory, and after the last one stores the block's records.
pub fn coalesce(to: &mut Rewriter<'_>, statement: &Statement, outputs: &[Output<'_>]) -> bool {
    let Statement::Store(store) = statement else { return false };
    let is_this = |other: &&Transfer| std::ptr::eq(*other, store);
    let Some(output) = outputs.iter().find(|output| output.stores.iter().any(is_this)) else {
        return false;
    };
    if store.offset == 0 {
        to.reserve_shared(output.shared_bytes());
        to.builder.barrier();
    }
    let thread = to.thread(output.threads);
    let own = to.shared(thread, output.stream.size + UNIT);
    to.builder.store(&to.get_all(&store.values), own, store.offset);
    if output.stores.last().is_some_and(is_this) {
        flush(to, output, thread);
    }
    true
}

fn flush(to: &mut Rewriter<'_>, output: &Output<'_>, thread: Var) {
    let (Stream { array, size }, threads) = (output.stream, output.threads);
    to.builder.barrier();
    let element = to.define(Type::W32, Op::Element);
    let first = to.word(element, Sub, thread);
    let records = to.advance(to.get(array), first, size);
    let address = to.advance(records, thread, UNIT);
    for round in 0..size / UNIT {
        let unit = to.word(thread, Add, round * threads);
        let gaps = to.word(unit, Div, size / UNIT);
        let place = to.word(unit, Add, gaps);
        let from = to.shared(place, UNIT);
        let words = to.builder.load(Type::W32, UNIT / 4, from, 0);
        to.builder.store(&words, address, round * threads * UNIT);
    }
}
