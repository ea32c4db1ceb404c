//! Loads and stores. Memory may have any alignment.

use super::{Printer, Value, numbers, scalar_name, type_name};
use crate::op::{Memory, Op, Type};
use crate::print::list;
use crate::program::Transfer;

/// What a transfer moves in each lane.
#[derive(Clone, Copy)]
struct Scalars {
    /// The type in memory.
    stored: &'static str,
    bytes: usize,
    count: usize,
    offset: usize,
}

impl Scalars {
    fn fill(self, size: usize) -> bool {
        self.offset == 0 && self.count * self.bytes == size
    }
}

impl Printer<'_> {
    fn scalars(&self, transfer: &Transfer) -> Scalars {
        let ty = self.program.type_of(transfer.values[0]);
        let (stored, bytes) = match self.program.narrow(transfer.address) {
            Some(1) => ("i8", 1),
            Some(_) => ("i16", 2),
            None => (scalar_name(ty), ty.bytes()),
        };
        Scalars { stored, bytes, count: transfer.values.len(), offset: transfer.offset }
    }

    /// The first lane's record, if the transfer moves whole records of a stream.
    fn streamed(&mut self, transfer: &Transfer, scalars: Scalars) -> Option<Value> {
        let stream = self.program.stream(transfer.address).filter(|s| scalars.fill(s.size))?;
        let array = self.get(stream.array);
        let element = self.convert("zext", &Value::new("i32", "%element"), "i64");
        Some(self.advance(&array, &element, stream.size))
    }

    /// Where scalar `k` is.
    fn field(&mut self, address: &Value, scalars: Scalars, k: usize) -> Value {
        self.advance(address, &Value::new("i64", scalars.offset + k * scalars.bytes), 1)
    }

    pub(super) fn load(&mut self, transfer: &Transfer) {
        let (program, scalars) = (self.program, self.scalars(transfer));
        let values = if program.is_uniform(transfer.address) {
            // Some lane is active, or its block would have been left.
            let (address, stored) = (self.get(transfer.address), scalars.stored);
            let load = |k| {
                let at = self.field(&address, scalars, k);
                self.emit(stored, None, format!("load {stored}, {at}, align 1"))
            };
            (0..scalars.count).map(load).collect()
        } else if let Some(first) = self.streamed(transfer, scalars) {
            self.load_records(&first, scalars)
        } else if let Op::Advance { address, records, size } = program.op(transfer.address)
            && program.is_uniform(address)
        {
            let (table, records) = (self.get(address), self.vector(records));
            let is_given = program.type_of(address) != Type::Address(Memory::Constant);
            self.look_up(&table, &records, size, scalars, is_given && scalars.fill(size))
        } else {
            let addresses = self.get(transfer.address);
            self.gather(&addresses, scalars, &self.active.clone())
        };
        for (&var, value) in transfer.values.iter().zip(values) {
            let value = self.convert("zext", &value, scalar_name(program.type_of(var)));
            self.set(var, value);
        }
    }

    /// Loads a record for each lane, from `first` on.
    fn load_records(&mut self, first: &Value, scalars: Scalars) -> Vec<Value> {
        let (Scalars { stored, count, .. }, lanes) = (scalars, self.lanes);
        let ty = type_name(stored, Some(lanes * count));
        let all = self.emit(stored, Some(lanes * count), format!("load {ty}, {first}, align 1"));
        let part = |k| self.shuffle([&all, &all], numbers((0..lanes).map(|lane| lane * count + k)));
        (0..count).map(part).collect()
    }

    fn shuffle(&mut self, [a, b]: [&Value; 2], order: Value) -> Value {
        self.emit(a.scalar, order.lanes, format!("shufflevector {a}, {b}, {order}"))
    }

    /// Reads a table. Lanes that are not active read its first record, which every table has.
    /// Neighbouring lanes may well read neighbouring records, as a stencil's do.
    fn look_up(
        &mut self,
        table: &Value,
        records: &Value,
        size: usize,
        scalars: Scalars,
        may_stream: bool,
    ) -> Vec<Value> {
        let records = self.select(&self.active.clone(), records, &records.constant("i32", 0));
        let gather = |this: &mut Self| {
            // No table passes 2^31 records, so they can be taken as signed, as a gather takes them.
            let addresses = this.advance(table, &records, size);
            this.gather(&addresses, scalars, &records.constant("i1", true))
        };
        if !may_stream {
            return gather(self);
        }
        let first = self.emit("i32", None, format!("extractelement {records}, i32 0"));
        let consecutive = self.counted_from(first.clone());
        let differs = self.compare("icmp ne", &records, &consecutive);
        let is_scattered = self.any(&differs);
        self.either(&is_scattered, &mut |this, is_scattered| {
            if is_scattered {
                return gather(this);
            }
            let first = this.advance(table, &first, size);
            this.load_records(&first, scalars)
        })
    }

    fn gather(&mut self, addresses: &Value, scalars: Scalars, mask: &Value) -> Vec<Value> {
        let zero = addresses.constant(scalars.stored, "zeroinitializer");
        let name = format!("masked.gather.{}.{}", zero.suffix(), addresses.suffix());
        let gather = |k| {
            let at = self.field(addresses, scalars, k);
            self.call(&name, &zero, &[&at, &Value::new("i32", 1), mask, &zero])
        };
        (0..scalars.count).map(gather).collect()
    }

    pub(super) fn store(&mut self, transfer: &Transfer) {
        let (scalars, lanes) = (self.scalars(transfer), self.lanes);
        let stored = |&var| {
            let value = self.vector(var);
            self.convert("trunc", &value, scalars.stored)
        };
        let mut values: Vec<_> = transfer.values.iter().map(stored).collect();
        if self.depth == 0
            && let Some(first) = self.streamed(transfer, scalars)
        {
            while let [Value { lanes: Some(len), .. }, _, ..] = values[..] {
                let join = |pair: &[Value]| self.shuffle([&pair[0], &pair[1]], numbers(0..2 * len));
                values = values.chunks(2).map(join).collect();
            }
            let count = scalars.count;
            let order = numbers((0..lanes * count).map(|at| at % count * lanes + at / count));
            let all = self.shuffle([&values[0], &values[0]], order);
            return self.line(format!("store {all}, {first}, align 1"));
        }
        let addresses = self.vector(transfer.address);
        for (k, value) in values.iter().enumerate() {
            let name = format!("llvm.masked.scatter.{}.{}", value.suffix(), addresses.suffix());
            let at = self.field(&addresses, scalars, k);
            let arguments = [value, &at, &Value::new("i32", 1), &self.active.clone()];
            let types = list(arguments.map(Value::ty));
            self.declarations.insert(format!("declare void @{name}({types})\n"));
            self.line(format!("call void @{name}({})", list(arguments)));
        }
    }
}
