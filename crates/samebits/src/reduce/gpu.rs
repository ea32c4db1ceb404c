//! A pass over the lines on a GPU.
//!
//! A thread combines each of its items in registers, and its block combines those in shared memory.

use super::plan::{Field, Input, Output, Place, Plan};
use super::tiles::{
    Address, Index, Item, Position, RUN, SharedNodes, Tile, branch, counts, lanes, resized, select,
};
use crate::device::{self, BlockLimits, Slot};
use crate::launch::{reads, updates, writes};
use crate::trace::{Block, Tracer, build};
use crate::{Axis, Device, Result, U64, Uniform};
use samebits_ir::passes::Inlined;
use samebits_ir::{Program, Var};
use std::ops::Range;
use std::sync::Arc;

/// The bytes of input that a thread should take, which keeps memory busy.
const BYTES_PER_THREAD: usize = 128;
/// The most that its items' nodes should take of shared memory.
const NODE_BYTES_PER_THREAD: usize = 64;
/// The most instructions that its copies of a kernel should have.
const INLINED_SIZE: usize = 2048;
/// The threads that fill a multiprocessor.
const RESIDENT_THREADS: usize = 2048;

/// The tile that suits a pass over `input`.
pub fn tile(limits: BlockLimits, plan: &Plan, axis: Axis, input: &Input<'_>) -> Result<Tile> {
    let bytes = match input {
        Input::Nodes(_) => plan.fields.iter().map(|of| of.sizes.word * of.sizes.words).sum(),
        _ => plan.element_bytes(),
    };
    let mut share = (BYTES_PER_THREAD / bytes).max(1);
    if let Input::Kernel(kernel, _) = input {
        // A slow kernel needs all of the device's threads. Few choices make few programs.
        let spare = match axis.elements() / (limits.multiprocessors * RESIDENT_THREADS).max(1) {
            0..4 => 1,
            4..32 => 4,
            _ => share,
        };
        let most = spare.min(INLINED_SIZE / kernel.program(plan.inputs.len())?.size().max(1));
        share = share.min(most).max(1);
    }
    let run = 1 << share.min(RUN).ilog2();
    Ok(Tile::new(limits, axis, run, share.min(run * NODE_BYTES_PER_THREAD / plan.widest_node())))
}

enum Source {
    /// Whether its items are aligned for loads of several elements.
    Array(bool),
    /// With the slots of its results.
    Kernel(Arc<Program>, Range<usize>),
    Nodes,
}

#[derive(Clone, Copy, Hash)]
enum Destination {
    Nodes,
    Overflows,
    Results,
}

/// Makes a node of each tile's part of each line.
///
/// # Safety
/// A kernel must have the arguments that it takes, and the results that the plan names. Arrays must
/// have the lengths that the plan and the axis give them.
pub unsafe fn pass(
    device: &Device,
    plan: &Plan,
    (axis, tile): (Axis, Tile),
    input: Input<'_>,
    output: Output<'_>,
) -> Result<()> {
    let (mut name, mut kernel_key) = (plan.statistic.name(), None);
    let (mut span, mut columns, mut pitches, mut scale) = (1, 1, [0; 2], [0; 2]);
    let (source, mut slots) = match input {
        Input::Array(slot) => {
            let aligned = tile.adjacent && tile.whole_runs && slot.alignment() == 16;
            (Source::Array(aligned), vec![slot])
        }
        Input::Kernel(kernel, shape) => {
            (name, columns) = (kernel.code.name, shape.columns);
            kernel_key = Some((kernel.code.id(), kernel.passing()));
            let (program, slots) = (kernel.program(plan.inputs.len())?, kernel.slots.into_vec());
            (Source::Kernel(program, slots.len()..slots.len() + plan.inputs.len()), slots)
        }
        Input::Nodes(nodes) => {
            (span, pitches[0]) = (nodes.span, nodes.pitch);
            (Source::Nodes, vec![reads(nodes.words)])
        }
    };
    let mut staged = Vec::new();
    let (destination, outputs) = match output {
        Output::Nodes(nodes) => {
            pitches[1] = nodes.pitch;
            (Destination::Nodes, vec![writes(nodes.words)])
        }
        Output::Overflows(words) => (Destination::Overflows, vec![updates(words)]),
        Output::Results(arrays, bits) => {
            scale = bits;
            (Destination::Results, stage(device, arrays, &mut staged)?)
        }
    };
    let (blocks, extents) = tile.cover(name, axis);
    let first_slot = slots.len();
    let numbers = counts(&[span, columns, pitches[0], pitches[1]]);
    slots.extend([extents, numbers, Slot::Shared(bytemuck::bytes_of(&scale).into())]);
    slots.extend(outputs);
    let reading = (std::mem::discriminant(&source), matches!(source, Source::Array(true)));
    let key = (plan.statistic, &plan.inputs, tile, reading, kernel_key, destination);
    let trace = |block: &Block| {
        let [span, columns, from_pitch, to_pitch] = block.value::<[Index; 4]>(first_slot + 1);
        let span = if let Source::Nodes = source { span } else { 1.into() };
        let pass = Pass { block, plan, at: Position::new(block, tile, first_slot), span };
        let items: Vec<_> = (0..tile.rounds).map(|round| pass.at.item(round)).collect();
        let read = |item| pass.read(&source, item, columns, from_pitch);
        let elements: Vec<_> = items.iter().map(read).collect();
        let roots = pass.climb(&items, &elements);
        pass.deliver(destination, &roots, first_slot + 2, to_pitch);
    };
    // SAFETY: the key has all that the trace depends on. Its threads read only elements that exist, or
    // else the first, and each node or result is written by one of them.
    unsafe { device.run_blocks(blocks, &key, &mut slots, &trace) }?;
    drop(slots);
    staged.iter_mut().try_for_each(|(bytes, copy)| copy.read(bytemuck::cast_slice_mut(bytes)))
}

type Staged<'a> = (&'a mut [u8], device::Scratch<u32>);

/// Puts scratch memory in place of the results' arrays if they are the host's. A launch would allocate
/// for them, which takes longer than a large reduction.
fn stage<'a, 'b: 'a>(
    device: &Device,
    arrays: Vec<Slot<'b>>,
    staged: &'a mut Vec<Staged<'b>>,
) -> Result<Vec<Slot<'a>>> {
    let mut resident = Vec::new();
    for array in arrays {
        resident.push(match array {
            Slot::Each { place: device::Place::HostMut(bytes), .. } => {
                let copy = device.scratch(bytes.len() / 4)?;
                staged.push((bytes, copy));
                None
            }
            other => Some(other),
        });
    }
    let mut copies = staged.iter_mut().map(|(_, copy)| writes(&mut **copy));
    Ok(resident.into_iter().filter_map(|slot| slot.or_else(|| copies.next())).collect())
}

/// The words of a node.
pub type Node = Vec<Var>;

/// The nodes of an array's item, by element and then by field. The array's records are numbers.
pub fn read_array(block: &Block, plan: &Plan, item: &Item, aligned: bool) -> Vec<Vec<Node>> {
    let (array, size) = (Address::of_slot(block, 0), plan.element_bytes());
    let (bytes, fields) = (plan.fields[0].leaf.bytes, plan.fields.len());
    let load = |&first: &Index, len: usize| array.at(first, size).load_run(bytes, len * fields);
    let leaves = match aligned {
        true => load(&item.elements[0], item.elements.len()),
        false => item.elements.iter().flat_map(|element| load(element, 1)).collect(),
    };
    leaves.chunks(fields).map(|leaves| lift(plan, leaves)).collect()
}

fn lift(plan: &Plan, leaves: &[Var]) -> Vec<Node> {
    plan.fields.iter().zip(leaves).map(|(field, &leaf)| field.tree.lift(leaf)).collect()
}

struct Pass<'a> {
    block: &'a Block,
    plan: &'a Plan,
    at: Position,
    /// The leaves under each element.
    span: Index,
}

impl Pass<'_> {
    /// The nodes of an item, by element and then by field.
    fn read(&self, source: &Source, item: &Item, columns: Index, pitch: Index) -> Vec<Vec<Node>> {
        let Self { block, plan, .. } = *self;
        match source {
            Source::Array(aligned) => read_array(block, plan, item, *aligned),
            Source::Kernel(kernel, captured) => (item.elements.iter().zip(&item.exist))
                .map(|(&element, &exists)| {
                    let compute = || self.compute(kernel, element, columns, captured.clone());
                    // Without a branch, the loads of all copies can be under way at once.
                    if kernel.is_straight() && !kernel.updates(captured.clone()) {
                        return lift(plan, &compute());
                    }
                    let zero = |field: &Field| resized(Index::from(0).0.0, field.leaf.bytes);
                    let zeros: Vec<_> = plan.fields.iter().map(zero).collect();
                    lift(plan, &branch(exists, &zeros, compute))
                })
                .collect(),
            Source::Nodes => {
                let nodes = Address::of_slot(block, 0);
                let node = |field: &Field, element: Index| {
                    let bytes = field.sizes.word;
                    let word = |plane| nodes.plane(plane, pitch).at(element, bytes).load(bytes);
                    (field.plane..field.plane + field.sizes.words).map(word).collect()
                };
                let nodes = |&element| plan.fields.iter().map(|of| node(of, element)).collect();
                item.elements.iter().map(nodes).collect()
            }
        }
    }

    /// Each field's leaf, from a copy of the kernel.
    fn compute(
        &self,
        kernel: &Program,
        element: Index,
        columns: Index,
        captured: Range<usize>,
    ) -> Vec<Var> {
        let first = captured.start;
        let at = Inlined { element: element.0.0, columns: columns.0.0, first_slot: 0, captured };
        let results = build(|builder| builder.inline(kernel, at));
        let leaf = |&Field { leaf, .. }: &Field| {
            let place = (first + leaf.array, leaf.offset);
            let result = results.iter().rfind(|result| (result.slot, result.offset) == place);
            resized(result.expect("a kernel stores all its results").value, leaf.bytes)
        };
        self.plan.fields.iter().map(leaf).collect()
    }

    /// The root of a power of two of neighbours, each of which stands for `rows` elements.
    fn fold(&self, field: &Field, mut nodes: Vec<Node>, mut rows: usize) -> Node {
        while nodes.len() > 1 {
            let span = Uniform((self.span * rows as u32).0);
            nodes =
                nodes.chunks(2).map(|pair| field.tree.combine(&pair[0], &pair[1], span)).collect();
            rows *= 2;
        }
        nodes.remove(0)
    }

    /// The roots of the tile's lines, by field and then by round.
    fn climb(&self, items: &[Item], elements: &[Vec<Vec<Node>>]) -> Vec<Vec<Node>> {
        let Self { block, plan, ref at, .. } = *self;
        let Tile { threads, run, width, whole_runs, .. } = at.tile;
        let most = if plan.widest_node() <= 8 { 16 } else { 8 };
        // Each stage's nodes, the number of them, and how many it combines.
        let (mut stages, mut count, mut depth) = (Vec::new(), at.tile.items(), at.tile.depth);
        while depth > 1 {
            let fan = depth.min(most);
            stages.push((SharedNodes::new(block, count, plan.widest_node()), count, fan));
            (count, depth) = (count / fan, depth / fan);
        }
        let climb = |(number, field): (usize, &Field)| {
            let nothing = field.tree.nothing();
            let of_item = |(item, elements): (&Item, &Vec<Vec<Node>>)| {
                let nodes = elements.iter().map(|fields| fields[number].clone());
                if whole_runs {
                    return select(item.exist[0], &self.fold(field, nodes.collect(), 1), &nothing);
                }
                let present = |(node, &exists): (Node, _)| select(exists, &node, &nothing);
                self.fold(field, nodes.zip(&item.exist).map(present).collect(), 1)
            };
            let mut nodes: Vec<_> = items.iter().zip(elements).map(of_item).collect();
            if number > 0 && stages.len() == 1 {
                block.barrier();
            }
            let mut rows = run;
            for &(shared, count, fan) in &stages {
                for (round, node) in nodes.iter().enumerate() {
                    at.among(count, &[], || {
                        shared.store(at.thread, round * threads, node);
                        Vec::new()
                    });
                }
                block.barrier();
                let above = |round| {
                    let first = at.first_below(round, fan);
                    let size = [field.sizes.word, field.sizes.words];
                    let below = (0..fan).map(|k| shared.load(first, k * width, size));
                    self.fold(field, below.collect(), rows)
                };
                let rounds = 0..(count / fan).div_ceil(threads);
                nodes =
                    rounds.map(|round| at.among(count / fan, &nothing, || above(round))).collect();
                rows *= fan;
            }
            nodes
        };
        plan.fields.iter().enumerate().map(climb).collect()
    }

    /// The scales are in slot `scales`, and the outputs follow.
    fn deliver(&self, destination: Destination, roots: &[Vec<Node>], scales: usize, pitch: Index) {
        let Self { block, plan, ref at, .. } = *self;
        let scale = block.value::<[U64<Tracer>; 2]>(scales);
        let output = |number: usize| Address::of_slot(block, scales + 1 + number);
        for round in 0..roots[0].len() {
            let line = at.line(at.number(round), 1);
            let (node, lines) = (at.node(line, at.part), (at.tile.groups * at.tile.width) as u32);
            let finish = |number: usize, field: &Field| {
                let nothing = field.tree.nothing();
                let imaginary =
                    if field.is_real_part { &roots[number + 1][round] } else { &nothing };
                field.tree.finish([&roots[number][round], imaginary], scale[field.sizes.word / 8])
            };
            let store = |word: Var, place: Place| {
                let record = output(place.array).at(node, plan.outputs[place.array]);
                record.plus(place.offset).store(&[resized(word, place.bytes)]);
            };
            block.when(line.exists & at.number(round).lt(lines), || {
                for (number, field) in plan.fields.iter().enumerate() {
                    match destination {
                        Destination::Nodes => {
                            for (plane, &word) in (field.plane..).zip(&roots[number][round]) {
                                output(0)
                                    .plane(plane, pitch)
                                    .at(node, field.sizes.word)
                                    .store(&[word]);
                            }
                        }
                        Destination::Overflows if field.limit.is_none() => {}
                        Destination::Overflows => {
                            let overflowed = lanes::<u64>(finish(number, field)[1]).ne(0);
                            block.when(overflowed, || flag(output(0).plus(4 * number)));
                        }
                        Destination::Results => {
                            for (word, place) in finish(number, field).into_iter().zip(field.stores)
                            {
                                place.into_iter().for_each(|place| store(word, place));
                            }
                        }
                    }
                }
                if let Destination::Results = destination {
                    plan.gaps.iter().for_each(|&gap| store(Index::from(0).0.0, gap));
                }
            });
        }
    }
}

/// Sets a word to one. Any number of threads may, since nothing else is written there.
pub fn flag(word: Address) {
    word.store(&[Index::from(1).0.0]);
}
