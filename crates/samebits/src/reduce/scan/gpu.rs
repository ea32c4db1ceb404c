//! Prefix sums on a GPU.
//!
//! A thread sums within each of its items. It then adds the item's left sums from a Fenwick array in
//! shared memory, and its tile's from one in global memory.

use crate::device::{Access, BlockLimits, Blocks, Place, Scratch, Slot};
use crate::lanes::record::ScalarType;
use crate::launch::{reads, updates};
use crate::reduce::gpu::{Node, flag, read_array};
use crate::reduce::passes::Cut;
use crate::reduce::plan::{Field, Input, Nodes, Plan};
use crate::reduce::tiles::{
    Address, Index, Item, Position, RUN, SharedNodes, Tile, counts, lanes, select,
};
use crate::trace::{Block, Tracer, build};
use crate::{Axis, Device, Mask, Result, U64};
use samebits_ir::Var;

/// The bytes of sums that a thread keeps in registers.
const BYTES_PER_THREAD: usize = 128;
/// The entries of a Fenwick array that a thread combines at a time.
const FAN: usize = 16;

/// What becomes of the prefix sums.
#[derive(Clone, Copy, Hash)]
enum Destination {
    /// Whether each item is aligned for stores of several elements.
    Array(bool),
    /// A word is set if one of them overflows.
    Overflow { signed: bool },
}

/// `output` is told whether a sum overflows, and gives an array for all of them.
pub fn scan<'a>(
    device: &Device,
    limits: BlockLimits,
    (plan, scalar, axis): (&Plan, ScalarType, Axis),
    x: &Slot<'_>,
    output: &mut dyn FnMut(bool) -> Result<Slot<'a>>,
) -> Result<()> {
    let mut uploaded = None;
    let storage = match x.place() {
        Some(&Place::Buffer(storage)) => storage,
        place => {
            let words = bytemuck::cast_slice(place.and_then(Place::host_bytes).unwrap_or_default());
            let copy = uploaded.insert(device.scratch::<u32>(words.len())?);
            copy.write(words)?;
            &copy.storage
        }
    };
    let (size, len) = (plan.element_bytes(), axis.elements());
    let x = || Slot::Each { place: Place::Buffer(storage), size, len, access: Access::Read };
    let share = BYTES_PER_THREAD / plan.outputs[0];
    let tile = Tile::new(limits, axis, RUN, share);
    let mut fenwick = None;
    if axis.len > tile.rows() {
        // SAFETY: there is no kernel, and the array is all of the axis.
        let nodes = unsafe { Cut::Gpu(tile).nodes(device, (plan, axis), Input::Array(x())) }?;
        let parts = Axis { len: axis.len.div_ceil(tile.rows()), ..axis };
        make_fenwick(device, plan, (parts, tile.threads), fenwick.insert(nodes))?;
    }
    let is_exact = !matches!(scalar, ScalarType::F32 | ScalarType::F64);
    let run = |destination: Destination, output: Slot<'_>| {
        let aligned = tile.adjacent && tile.whole_runs && x().alignment() == 16;
        let (blocks, extents) = tile.cover("cumsum", axis);
        let mut slots = vec![x(), extents, output];
        slots.extend(fenwick.iter().flat_map(|of| [reads(&*of.words), counts(&[of.pitch])]));
        let key = (&plan.inputs, tile, aligned, fenwick.is_some(), destination);
        let trace = |block: &Block| {
            let scan = Scan { block, plan, at: Position::new(block, tile, 1), is_exact };
            scan.run(aligned, fenwick.is_some(), destination);
        };
        // SAFETY: the key has all that the trace depends on. Its threads read only elements that exist,
        // or else the first, and write only their own.
        unsafe {
            device.run_blocks(Blocks { name: "prefix_sums", ..blocks }, &key, &mut slots, &trace)
        }
    };
    let mut overflows = false;
    if matches!(scalar, ScalarType::I64 | ScalarType::U64) {
        let mut word = device.scratch::<u32>(1)?;
        word.write(&[0])?;
        run(Destination::Overflow { signed: scalar == ScalarType::I64 }, updates(&mut *word))?;
        overflows = word.to_vec()? != [0];
    }
    let out = output(overflows)?;
    let aligned = tile.adjacent && (tile.whole_runs || axis.outer == 1) && out.alignment() == 16;
    run(Destination::Array(aligned), out)
}

fn add(field: &Field, left: Var, right: Var) -> Var {
    field.tree.combine(&[left], &[right], 0.into())[0]
}

/// Turns a power of two of neighbouring sums into their Fenwick array. The even ones stay as they are.
fn sweep_up(field: &Field, sums: &mut [Var]) {
    for end in 1..=sums.len() {
        for level in 0..end.trailing_zeros() {
            sums[end - 1] = add(field, sums[end - 1 - (1 << level)], sums[end - 1]);
        }
    }
}

/// The same for the sums of all parts of each line, several levels at a time.
fn make_fenwick(
    device: &Device,
    plan: &Plan,
    (axis, threads): (Axis, usize),
    nodes: &mut Nodes<Scratch<u64>>,
) -> Result<()> {
    let trace = |block: &Block| {
        let [total, len, inner, fans, stride, pitch] = block.value::<[Index; 6]>(1);
        let number = Index::from(block.number()) * threads as u32 + block.thread();
        let (stack, column) = (number / inner, number % inner);
        let (group, fan) = (stack / fans, stack % fans);
        let rows: Vec<_> = (1..=FAN as u32).map(|k| (fan * FAN as u32 + k) * stride - 1).collect();
        block.when(number.lt(total), || {
            for field in &plan.fields {
                let (plane, bytes) =
                    (Address::of_slot(block, 0).plane(field.plane, pitch), field.sizes.word);
                let place =
                    |row: Index| plane.at((group * len + row.min(len - 1)) * inner + column, bytes);
                let mut sums: Vec<_> = rows.iter().map(|&row| place(row).load(bytes)).collect();
                sweep_up(field, &mut sums);
                for (&row, &sum) in rows.iter().zip(&sums).skip(1).step_by(2) {
                    block.when(row.lt(len), || place(row).store(&[sum]));
                }
            }
        });
    };
    // The last part is no other's left sum.
    let strides = std::iter::successors(Some(1), |stride| Some(stride * FAN));
    for stride in strides.take_while(|stride| 2 * stride < axis.len) {
        let fans = axis.len.div_ceil(FAN * stride);
        let total = axis.lines() * fans;
        let blocks =
            Blocks { name: "fenwick", count: total.div_ceil(threads), threads, resident: 0 };
        let numbers = counts(&[total, axis.len, axis.inner, fans, stride, nodes.pitch]);
        let mut slots = [updates(&mut *nodes.words), numbers];
        // SAFETY: the key has all that the trace depends on. Each thread has other rows, which exist.
        unsafe { device.run_blocks(blocks, &plan.inputs, &mut slots, &trace) }?;
    }
    Ok(())
}

/// The slots are the array, the extents, the output, and perhaps the parts' Fenwick array and its pitch.
struct Scan<'a> {
    block: &'a Block,
    plan: &'a Plan,
    at: Position,
    /// Whether the order of additions is free.
    is_exact: bool,
}

/// One field's words, by round and then by element.
type Sums = Vec<Vec<Var>>;

impl Scan<'_> {
    fn run(&self, aligned: bool, has_parts: bool, destination: Destination) {
        let Self { block, plan, ref at, is_exact } = *self;
        let items: Vec<_> = (0..at.tile.rounds).map(|round| at.item(round)).collect();
        let terms: Vec<_> =
            items.iter().map(|item| read_array(block, plan, item, aligned)).collect();
        let mut all = Vec::new();
        for (number, field) in plan.fields.iter().enumerate() {
            let within = |terms: &Vec<Vec<Node>>| {
                sklansky(field, terms.iter().map(|fields| fields[number][0]).collect())
            };
            let mut sums: Sums = terms.iter().map(within).collect();
            let shared = self.share(field, &sums);
            // Exact left sums are added up first, and then added once.
            let mut totals = vec![field.tree.nothing(); sums.len()];
            let growing = if is_exact { &mut totals } else { &mut sums };
            self.add_from_tile(field, shared, growing);
            if has_parts {
                self.add_from_parts(field, growing);
            }
            for (sums, total) in sums.iter_mut().zip(totals).filter(|_| is_exact) {
                add_to_all(field, total[0], sums);
            }
            all.push(sums);
        }
        let output = Address::of_slot(block, 2);
        for (round, item) in items.iter().enumerate() {
            match destination {
                Destination::Array(aligned) => self.store(item, &all, round, (output, aligned)),
                Destination::Overflow { signed } => {
                    let mut any = Mask::from(false);
                    for (k, &exists) in item.exist.iter().enumerate() {
                        let [term, sum] =
                            [terms[round][k][0][0], all[0][round][k]].map(lanes::<u64>);
                        any |= exists & overflowed(term, sum, signed);
                    }
                    block.when(any, || flag(output));
                }
            }
        }
    }

    /// The Fenwick array of the items of each of the tile's lines.
    fn share(&self, field: &Field, sums: &Sums) -> Option<SharedNodes> {
        let Self { block, ref at, .. } = *self;
        let Tile { threads, depth, width, .. } = at.tile;
        let (size, items) = ([field.sizes.word, 1], at.tile.items());
        let shared = (depth > 1).then(|| SharedNodes::new(block, items, field.sizes.word))?;
        for (round, sums) in sums.iter().enumerate() {
            shared.store(at.thread, round * threads, &sums[sums.len() - 1..]);
        }
        block.barrier();
        let mut stride = 1;
        // The sum of a whole line is no left sum.
        while 2 * stride < depth {
            let fan = FAN.min(depth / stride);
            let count = items / (fan * stride);
            for round in 0..count.div_ceil(threads) {
                at.among(count, &[], || {
                    let first = at.first_below(round, fan * stride);
                    let more = |k: usize| ((k + 1) * stride - 1) * width;
                    let mut sums: Vec<_> =
                        (0..fan).map(|k| shared.load(first, more(k), size)[0]).collect();
                    sweep_up(field, &mut sums);
                    (1..fan).step_by(2).for_each(|k| shared.store(first, more(k), &sums[k..=k]));
                    Vec::new()
                });
            }
            block.barrier();
            stride *= fan;
        }
        Some(shared)
    }

    /// Adds each item's left sums within its tile.
    fn add_from_tile(&self, field: &Field, shared: Option<SharedNodes>, sums: &mut Sums) {
        let (Some(shared), Position { tile, thread, .. }) = (shared, &self.at) else { return };
        let (size, column) = ([field.sizes.word, 1], *thread & (tile.width as u32 - 1));
        // An item has a left sum for each of these bits that is set in its number.
        for bit in (0..tile.depth.ilog2()).map(|level| tile.width << level) {
            for (round, sums) in sums.iter_mut().enumerate() {
                let first = round * tile.threads;
                if bit < tile.threads {
                    let has_one = (*thread & bit as u32).ne(0);
                    let place = (*thread & !(bit as u32 - 1)) - tile.width as u32 + column;
                    let left = shared.load(has_one.select(place, 0), first, size);
                    add_to_all(field, select(has_one, &left, &field.tree.nothing())[0], sums);
                } else if first & bit != 0 {
                    let more = (first & !(bit - 1)) - tile.width + (first & (tile.width - 1));
                    add_to_all(field, shared.load(column, more, size)[0], sums);
                }
            }
        }
    }

    /// Adds the left sums of the tile. A thread's items are all of one line if that has several tiles.
    fn add_from_parts(&self, field: &Field, sums: &mut Sums) {
        let Self { block, ref at, .. } = *self;
        let mut line = at.line(at.thread, at.tile.depth);
        line.column = line.column.min(at.inner - 1);
        let plane = Address::of_slot(block, 3).plane(field.plane, block.value(4));
        let (initial, most) =
            ([&[at.part.0.0], &sums.concat()[..]].concat(), Index::from(u32::BITS));
        let (_, mut state) = build(|builder| builder.open_loop(most.0.0, 1, &initial));
        let end = lanes::<u32>(state[0]);
        let done = end.eq(0);
        build(|builder| builder.break_if(done.0.0));
        let left = plane.at(at.node(line, end - 1), field.sizes.word).load(field.sizes.word);
        add_to_all(field, left, &mut state[1..]);
        state[0] = (end & (end - 1)).0.0;
        let results = build(|builder| builder.close(&state));
        *sums = results[1..].chunks(sums[0].len()).map(Vec::from).collect();
    }

    fn store(&self, item: &Item, all: &[Sums], round: usize, (array, aligned): (Address, bool)) {
        let Self { block, plan, ref at, .. } = *self;
        let record = |k: usize| {
            let finish = |(field, sums): (&Field, &Sums)| {
                field.tree.finish([&sums[round][k..=k], &field.tree.nothing()], 0.into())[0]
            };
            plan.fields.iter().zip(all).map(finish).collect::<Vec<_>>()
        };
        let records: Vec<_> = (0..at.tile.run).map(record).collect();
        let place = |k: usize| array.at(item.elements[k], plan.outputs[0]);
        let is_whole = item.exist[at.tile.run - 1];
        let one_by_one = || {
            for (k, record) in records.iter().enumerate() {
                block.when(item.exist[k], || place(k).store(record));
            }
        };
        match (aligned, at.tile.whole_runs) {
            (true, whole_runs) => {
                block.when(is_whole, || place(0).store(&records.concat()));
                if !whole_runs {
                    block.when(!is_whole & item.exist[0], one_by_one);
                }
            }
            (false, true) => block.when(is_whole, || {
                records.iter().enumerate().for_each(|(k, record)| place(k).store(record));
            }),
            (false, false) => one_by_one(),
        }
    }
}

fn add_to_all(field: &Field, left: Var, sums: &mut [Var]) {
    sums.iter_mut().for_each(|sum| *sum = add(field, left, *sum));
}

/// The prefix sums of a power of two of terms.
fn sklansky(field: &Field, mut sums: Vec<Var>) -> Vec<Var> {
    for size in (0..sums.len().ilog2()).map(|level| 1 << level) {
        for pair in sums.chunks_mut(2 * size) {
            add_to_all(field, pair[size - 1], &mut pair[size..]);
        }
    }
    sums
}

/// Whether adding `term` overflowed on the way to `sum`. A line's first overflow always shows.
fn overflowed(term: U64<Tracer>, sum: U64<Tracer>, signed: bool) -> Mask<Tracer> {
    match signed {
        true => (((sum - term) ^ sum) & (term ^ sum)).cast::<i64>().lt(0),
        false => sum.lt(term),
    }
}
