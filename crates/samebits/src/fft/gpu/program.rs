//! The program of a launch. Each thread keeps the values of a few butterflies in its registers.

use super::arrays::{Arrays, Column, Value};
use super::banks::Layout;
use super::index::Offset;
use super::launches::Round;
use crate::fft::arithmetic::Direction;
use crate::fft::butterfly::butterfly;
use crate::trace::{Pointer, Tracer};
use crate::{Float, Mask};

/// Butterfly `j` of the block's column `b`.
#[derive(Clone, Copy)]
struct Item {
    b: Offset,
    j: Offset,
    column: Column,
    /// A thread that has too few repeats the last, but stores nothing.
    exists: Option<Mask<Tracer>>,
}

/// A thread's items, if each column has `count`.
fn items(arrays: Arrays<'_>, count: usize, across: bool) -> Vec<Item> {
    let (batch, threads) = (arrays.launch.batch, arrays.launch.threads);
    let item = |first: usize| {
        let number = Offset::below(arrays.block.thread(), threads) + first;
        let (number, exists) = number.clamped(batch * count);
        let (slow, fast) = number.divided(if across { batch } else { count });
        let (b, j) = if across { (fast, slow) } else { (slow, fast) };
        Item { b, j, column: arrays.column(b), exists }
    };
    (0..batch * count).step_by(threads).map(item).collect()
}

impl Item {
    /// Runs `body` if this has results to store in global memory.
    fn if_stored(self, arrays: Arrays<'_>, body: impl FnOnce()) {
        let column = self.column.exists;
        arrays.block.when(self.exists.map_or(column, |item| item & column), body);
    }

    /// Where its column's point `p` is in shared memory.
    fn place(self, layout: Layout, p: Offset) -> Offset {
        self.b * layout.pitch + p + p.divided(layout.period).0 * layout.gap
    }

    /// The number in its line of its column's result `p`.
    fn output(self, arrays: Arrays<'_>, p: Offset) -> Offset {
        let stage = &arrays.launch.stage;
        (self.column.m * stage.points + p) * stage.done + self.column.l
    }

    /// The point of its first result.
    fn first_result(self, round: Round) -> Offset {
        let (m, l) = self.j.divided(round.done);
        m * (round.radix * round.done) + l
    }
}

pub fn trace<T: Float>(arrays: Arrays<'_>) {
    let Arrays { block, launch, .. } = arrays;
    let Some(&last) = launch.rounds.last() else {
        let Item { column, .. } = items(arrays, 1, true)[0];
        let untangle = || arrays.untangle::<T>(column, column.l, &|n| arrays.load(column, n));
        return block.when(column.exists, untangle);
    };
    let (stage, untangling) = (&launch.stage, Round { radix: 1, across: launch.strided, ..last });
    let readers = launch.rounds[1..].iter().chain(launch.untangles().then_some(&untangling));
    let between = |(&writer, &reader)| Layout::between(launch, writer, reader);
    let layouts: Vec<_> = launch.rounds.iter().zip(readers).map(between).collect();
    let pitch = layouts.iter().map(|layout| layout.pitch).max().unwrap_or(0);
    let shared: Option<Pointer<Value<T>>> = (pitch > 0).then(|| block.shared(launch.batch * pitch));
    let at = |place: Offset| place.within(shared.expect("there is an exchange"));

    for (number, &round) in launch.rounds.iter().enumerate() {
        let read = |item: Item, p: Offset| match number {
            0 => arrays
                .load(item.column, (p * stage.left + item.column.m) * stage.done + item.column.l),
            _ => at(item.place(layouts[number - 1], p)).load(),
        };
        let items = items(arrays, stage.points / round.radix, round.across);
        let inputs: Vec<_> = items.iter().map(|&item| inputs(arrays, round, item, &read)).collect();
        let is_last = number + 1 == launch.rounds.len();
        let compute = |(&item, inputs)| results(arrays, (round, is_last), item, inputs);
        let results: Vec<_> = items.iter().zip(inputs).map(compute).collect();

        let Some(layout) = layouts.get(number) else {
            for (item, results) in items.into_iter().zip(results) {
                let first = item.first_result(round);
                let store = |(k, value): (usize, Value<T>)| {
                    arrays.store(item.column, item.output(arrays, first + k * round.done), value);
                };
                item.if_stored(arrays, || results.into_iter().for_each(store));
            }
            return;
        };
        if number > 0 {
            block.barrier();
        }
        for (item, results) in items.into_iter().zip(results) {
            let (m, l) = item.j.divided(round.done);
            let first = item.b * layout.pitch + m * (layout.period + layout.gap) + l;
            let store = |(k, value): (usize, Value<T>)| at(first + k * round.done).store(value);
            match item.exists {
                Some(exists) => block.when(exists, || results.into_iter().for_each(store)),
                None => results.into_iter().for_each(store),
            }
        }
        block.barrier();
    }
    for item in items(arrays, launch.to.values / 2 + 1, untangling.across) {
        let read = |p| at(item.place(layouts[layouts.len() - 1], p)).load();
        item.if_stored(arrays, || arrays.untangle(item.column, item.j, &read));
    }
}

fn inputs<T: Float>(
    arrays: Arrays<'_>,
    round: Round,
    item: Item,
    read: &dyn Fn(Item, Offset) -> Value<T>,
) -> Vec<Value<T>> {
    let stride = arrays.launch.stage.points / round.radix;
    let mut inputs: Vec<_> = (0..round.radix).map(|n| read(item, item.j + n * stride)).collect();
    if round.direction == Direction::Forward {
        inputs[1..].reverse();
    }
    inputs
}

/// The results of a butterfly that are ever used, each with its number.
fn results<T: Float>(
    arrays: Arrays<'_>,
    (round, is_last): (Round, bool),
    item: Item,
    mut values: Vec<Value<T>>,
) -> Vec<(usize, Value<T>)> {
    let (stage, direction) = (&arrays.launch.stage, round.direction);
    match round.radix {
        16 => transform::<16, T>(&mut values),
        9 => transform::<9, T>(&mut values),
        8 => transform::<8, T>(&mut values),
        7 => transform::<7, T>(&mut values),
        5 => transform::<5, T>(&mut values),
        4 => transform::<4, T>(&mut values),
        3 => transform::<3, T>(&mut values),
        2 => transform::<2, T>(&mut values),
        _ => {}
    }
    let m = item.j.divided(round.done).0 * stage.left + item.column.m;
    let left = stage.points / (round.radix * round.done) * stage.left;
    let first = item.first_result(round);
    let result = |(k, mut value): (usize, Value<T>)| {
        let n = item.output(arrays, first + k * round.done);
        if let Some(twiddles) = round.twiddles.filter(|_| k > 0) {
            value *= arrays.entry(twiddles + (k - 1) * left, m, direction);
        }
        if let Some(filter) = round.filter {
            value *= arrays.entry(filter, n, direction);
        }
        Some((k, if is_last { arrays.finish(n, value)? } else { value }))
    };
    values.into_iter().enumerate().filter_map(result).collect()
}

fn transform<const RADIX: usize, T: Float>(values: &mut [Value<T>]) {
    let values: &mut [_; RADIX] = values.try_into().expect("there is one for each input");
    *values = butterfly(*values);
}
