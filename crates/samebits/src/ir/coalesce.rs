//! Sends a kernel's wide results through shared memory.
//!
//! Threads that each store a wide record touch many cache lines in every instruction, and reach about
//! a third of the memory's bandwidth. A block's records lie end to end, so after an exchange its threads
//! can store neighbouring words instead.

use super::{Binary, Memory, Op, Program, Sharing, Statement, Transfer, Type, Var};
use std::ops::RangeInclusive;

/// What a thread moves at a time. A gap of as much after each record spreads them over the banks.
const UNIT: usize = 16;
/// Narrower records gain little, and the shared memory for wider ones would leave too few blocks.
const SIZES: RangeInclusive<usize> = 4 * UNIT..=11 * UNIT;

/// An array with a wide record for each element, and the address of this thread's.
#[derive(Clone, Copy)]
struct Output {
    array: Var,
    address: Var,
    size: usize,
    /// In a block.
    threads: usize,
}

impl Output {
    fn shared_bytes(self) -> usize {
        self.threads * (self.size + UNIT)
    }
}

impl Program {
    /// The output whose last store this is, if it is wide and its block fits.
    fn finished(
        &self,
        statement: &Statement,
        Sharing { threads, room, .. }: Sharing,
    ) -> Option<Output> {
        let Statement::Store(Transfer { address, offset, ref values }) = *statement else {
            return None;
        };
        if values.len() * self.type_of(values[0]).bytes() != UNIT {
            return None;
        }
        let Op::Advance { address: array, records, size } = self.definition(address)? else {
            return None;
        };
        let output = Output { array, address, size, threads };
        let wide = SIZES.contains(&size) && size.is_multiple_of(UNIT) && offset + UNIT == size;
        (wide && Some(records) == self.record && output.shared_bytes() <= room).then_some(output)
    }

    pub(crate) fn can_coalesce(&self, sharing: Sharing) -> bool {
        self.statements.iter().any(|statement| self.finished(statement, sharing).is_some())
    }

    /// Outputs are stored in turn, outside any loop or branch.
    pub(super) fn coalesce(&mut self, sharing: Sharing) {
        let finished = |statement| self.finished(statement, sharing);
        let outputs: Vec<_> = self.statements.iter().filter_map(finished).collect();
        let mut shared = None;
        for statement in std::mem::take(&mut self.statements) {
            let output =
                |transfer: &Transfer| outputs.iter().find(|o| o.address == transfer.address);
            match statement {
                Statement::Store(transfer) if output(&transfer).is_some() => {
                    let (output, offset) =
                        (*output(&transfer).expect("it is one"), transfer.offset);
                    let address = *shared.get_or_insert_with(|| self.open(output));
                    self.statements.push(Statement::Store(Transfer { address, ..transfer }));
                    if offset + UNIT == output.size {
                        self.flush(output);
                        shared = None;
                    }
                }
                other => self.statements.push(other),
            }
        }
    }

    /// Waits until the shared memory is free, and gives this thread's place in it.
    fn open(&mut self, output: Output) -> Var {
        self.shared_bytes = self.shared_bytes.max(output.shared_bytes());
        self.statements.push(Statement::Barrier);
        let (start, thread) =
            (self.define(Type::Address(Memory::Shared), Op::Shared), self.thread(output.threads));
        self.advance(start, thread, output.size + UNIT)
    }

    /// Stores the block's records.
    fn flush(&mut self, Output { array, size, threads, .. }: Output) {
        self.statements.push(Statement::Barrier);
        let (start, thread) =
            (self.define(Type::Address(Memory::Shared), Op::Shared), self.thread(threads));
        let record = self.record.expect("a trace numbers its element");
        let first = self.define(Type::W32, Op::Binary(Binary::Sub, record, thread));
        let block = self.advance(array, first, size);
        let address = self.advance(block, thread, UNIT);
        for round in 0..size / UNIT {
            let unit = self.with(thread, Binary::Add, round * threads);
            let gaps = self.with(unit, Binary::Div, size / UNIT);
            let place = self.define(Type::W32, Op::Binary(Binary::Add, unit, gaps));
            let from = self.advance(start, place, UNIT);
            let values: Vec<_> = (0..UNIT / 4).map(|_| self.variable(Type::W32)).collect();
            let load = Transfer { values: values.clone(), address: from, offset: 0 };
            let store = Transfer { values, address, offset: round * threads * UNIT };
            self.statements.extend([Statement::Load(load), Statement::Store(store)]);
        }
    }

    fn thread(&mut self, threads: usize) -> Var {
        let column = self.define(Type::W32, Op::Column);
        self.with(column, Binary::And, threads - 1)
    }

    fn with(&mut self, word: Var, op: Binary, number: usize) -> Var {
        let number = self.define(Type::W32, Op::Literal(number as u64));
        self.define(Type::W32, Op::Binary(op, word, number))
    }

    fn advance(&mut self, address: Var, records: Var, size: usize) -> Var {
        self.define(self.type_of(address), Op::Advance { address, records, size })
    }

    fn define(&mut self, ty: Type, op: Op) -> Var {
        let var = self.variable(ty);
        self.statements.push(Statement::Define(var, op));
        var
    }
}
