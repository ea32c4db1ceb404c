//! Lets each block of threads copy the windows of a loop to its shared memory.
//!
//! The loop takes a run of a few steps at a time. The block splits into as many teams, and each
//! team fills one step's slot: a header for each window, and then the windows' records.

use super::rewrite::{Rewriter, Word};
use crate::op::Binary::{Add, Div, Eq, Lt, Max, Min, Mul, Sub};
use crate::op::{Op, Type, Var};
use crate::program::{Control, Parameter, Part, Program, Statement, View, Window};

/// The widest load, and so the alignment of everything in a slot.
const ALIGNMENT: usize = 16;
/// A window's last record and its length.
const HEADER: usize = 8;
/// The loads that a thread has in flight while it copies.
const IN_FLIGHT: usize = 8;

/// The most records in a window, as a launch knows it.
#[derive(Clone, Copy, PartialEq)]
enum Length {
    Fixed(u32),
    /// The count in this slot of the launch.
    Given(usize),
}

/// A loop that can be staged.
pub struct StagedLoop {
    counter: Var,
    /// Which statement of its body names the windows.
    position: usize,
    /// The record size and the length of each window.
    windows: Vec<(usize, Length)>,
}

/// A block of `threads` takes this many steps at a time, each with a slot of this size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Staging {
    threads: usize,
    steps: usize,
    slot_bytes: usize,
}

impl Staging {
    /// The most steps whose slots of `needed` bytes fit in `room`.
    pub fn fitting(threads: usize, room: usize, needed: u64) -> Option<Self> {
        let with =
            |steps| Self { threads, steps, slot_bytes: room / steps / ALIGNMENT * ALIGNMENT };
        // Longer runs gain little, and with one step a block would wait as long as it works.
        [16, 8, 4, 2].map(with).into_iter().find(|staging| staging.slot_bytes as u64 >= needed)
    }
}

impl StagedLoop {
    /// The size of a slot. `count` gives the launch's count in one of its own slots.
    pub fn slot_bytes(&self, count: impl Fn(usize) -> u32) -> u64 {
        let window = |&(size, length): &(usize, Length)| {
            let most = match length {
                Length::Fixed(records) => records,
                Length::Given(slot) => count(slot),
            };
            (size as u64 * u64::from(most.max(1))).next_multiple_of(ALIGNMENT as u64)
        };
        self.header_bytes() as u64 + self.windows.iter().map(window).sum::<u64>()
    }

    fn header_bytes(&self) -> usize {
        (HEADER * self.windows.len()).next_multiple_of(ALIGNMENT)
    }

    /// `None` if the body has no windows, or the launch cannot know how long one is.
    fn of(program: &Program, counter: Var, body: &[Statement]) -> Option<Self> {
        let (position, windows) =
            body.iter().enumerate().find_map(|(k, statement)| match statement {
                Statement::Windows(windows) => Some((k, windows)),
                _ => None,
            })?;
        let describe = |(window, _): &(Window, View)| {
            let length = match program.op(window.most) {
                Op::Literal(records) => Length::Fixed(records as u32),
                Op::Parameter(number) => match program.parameters[number] {
                    Parameter { slot, part: Part::Count, .. } => Length::Given(slot),
                    _ => return None,
                },
                _ => return None,
            };
            let uniform = window.source.vars().into_iter().all(|var| program.is_uniform(var));
            uniform.then_some((window.size, length))
        };
        Some(Self {
            counter,
            position,
            windows: windows.iter().map(describe).collect::<Option<_>>()?,
        })
    }
}

/// The loops that can be staged: all threads reach them together, with the shared memory free.
pub fn loops(program: &Program) -> Vec<StagedLoop> {
    fn within(program: &Program, statements: &[Statement]) -> Vec<StagedLoop> {
        let each = |statement: &Statement| {
            let Statement::Block(block) = statement else { return vec![] };
            let Control::Loop { counter, .. } = block.control else { return vec![] };
            if block.breaks().next().is_some() {
                return vec![];
            }
            let staged = StagedLoop::of(program, counter, &block.body);
            staged.map_or_else(|| within(program, &block.body), |staged| vec![staged])
        };
        statements.iter().flat_map(each).collect()
    }
    within(program, &program.body)
}

/// Makes each view of a window the window itself.
pub fn read_in_place(to: &mut Rewriter<'_>, statement: &Statement) -> bool {
    let Statement::Windows(windows) = statement else { return false };
    for (window, view) in windows {
        to.set_all(view.vars(), &to.get_all(&window.source.vars()));
    }
    true
}

pub fn stage(
    to: &mut Rewriter<'_>,
    statement: &Statement,
    loops: &[StagedLoop],
    staging: Staging,
) -> bool {
    let Statement::Block(block) = statement else { return false };
    let Control::Loop { counter, count, .. } = block.control else { return false };
    let Some(staged) = loops.iter().find(|staged| staged.counter == counter) else { return false };
    let (before, [Statement::Windows(windows), after @ ..]) = block.body.split_at(staged.position)
    else {
        unreachable!("that is where the windows are");
    };
    // The statements before the windows find them, and are copied for the team and for the step.
    let begin_step = |to: &mut Rewriter<'_>, number, state: &[Var]| -> Vec<Window> {
        to.set(counter, number);
        to.set_state(block, state);
        to.statements(before);
        windows.iter().map(|&(window, _)| to.window(window)).collect()
    };
    let (slots, steps) = (Slots { staged, staging }, staging.steps);
    to.reserve_shared(steps * staging.slot_bytes);

    let (count, initial) = (to.get(count), to.initial_state(block));
    let (whole, rest) = (to.word(count, Div, steps), to.remainder(count, steps));
    let partial = to.word(rest, Min, 1);
    let runs = to.word(whole, Add, partial);
    let state = to.repeat(runs, &initial, |to, run, state| {
        let first = to.word(run, Mul, steps);
        let left = to.word(count, Sub, first);

        let (thread, members) = (to.thread(staging.threads), staging.threads / steps);
        let (team, member) = (to.word(thread, Div, members), to.remainder(thread, members));
        // Teams beyond the loop's end copy its last step again.
        let last = to.word(left, Sub, 1);
        let ahead = to.word(team, Min, last);
        let number = to.word(first, Add, ahead);
        let sources = begin_step(to, number, &state);
        slots.fill(to, &sources, team, member);

        // Found afresh after the barriers, so that the loop shares nothing with the copying.
        let left = to.word(count, Sub, first);
        let steps = to.word(left, Min, steps);
        to.repeat(steps, &state, |to, k, state| {
            let number = to.word(first, Add, k);
            let sources = begin_step(to, number, &state);
            for ((_, view), copy) in windows.iter().zip(slots.views(to, &sources, k)) {
                to.set_all(view.vars(), &copy.vars());
            }
            to.finish_body(block, after)
        })
    });
    to.set_state(block, &state);
    true
}

/// The shared memory of one loop.
struct Slots<'a> {
    staged: &'a StagedLoop,
    staging: Staging,
}

impl Slots<'_> {
    /// Where slot `number` starts, and where each window's records do.
    fn places(&self, to: &mut Rewriter<'_>, windows: &[Window], number: Var) -> (Var, Vec<Var>) {
        let slot = to.shared(number, self.staging.slot_bytes);
        let mut next = to.advance(slot, 1, self.staged.header_bytes());
        let records = |window: &Window| {
            let most = to.word(window.most, Max, 1);
            let bytes = to.word(most, Mul, window.size);
            let padded = to.word(bytes, Add, ALIGNMENT - 1);
            let (start, units) = (next, to.word(padded, Div, ALIGNMENT));
            next = to.advance(start, units, ALIGNMENT);
            start
        };
        (slot, windows.iter().map(records).collect())
    }

    /// One member's share of filling its team's slot.
    fn fill(&self, to: &mut Rewriter<'_>, windows: &[Window], team: Var, member: Var) {
        // The slot has room for `most` records, whatever the window claims.
        let clamped = |&Window { source, size, most }: &Window| {
            let room = to.word(most, Max, 1);
            let end = to.word(room, Sub, 1);
            let (last, len) = (to.word(source.last, Min, end), to.word(source.len, Min, most));
            Window { source: View { last, len, ..source }, size, most }
        };
        let windows: Vec<_> = windows.iter().map(clamped).collect();
        let (slot, records) = self.places(to, &windows, team);
        to.builder.barrier();
        // The smallest go first: their loads overlap whatever load finds the larger ones.
        let mut order: Vec<_> = (0..windows.len()).collect();
        order.sort_by_key(|&k| matches!(self.staged.windows[k].1, Length::Given(_)));
        for k in order {
            self.copy(to, windows[k], self.staged.windows[k].1, records[k], member);
        }
        let leads = to.word(member, Eq, 0);
        to.when(leads, |to| {
            for (k, Window { source, .. }) in windows.iter().enumerate() {
                to.builder.store(&[source.last, source.len], slot, k * HEADER);
            }
        });
        to.builder.barrier();
    }

    /// One member's share of copying a window to `records`.
    fn copy(
        &self,
        to: &mut Rewriter<'_>,
        window: Window,
        length: Length,
        records: Var,
        member: Var,
    ) {
        // Records are aligned to the largest power of two in their size, up to the widest load.
        let unit = 1 << (window.size | ALIGNMENT).trailing_zeros();
        let (per_record, members) = (window.size / unit, self.staging.threads / self.staging.steps);
        let len = to.word(window.source.last, Add, 1);
        let units = to.word(len, Mul, per_record);
        let round = |to: &mut Rewriter<'_>, start: Var, loads: usize| {
            let from = to.advance(window.source.address, start, unit);
            let into = to.advance(records, start, unit);
            for ahead in (0..loads).map(|k| k * members) {
                let place = to.word(start, Add, ahead);
                let exists = to.word(place, Lt, units);
                to.when(exists, |to| {
                    let words = to.builder.load(Type::W32, unit / 4, from, ahead * unit);
                    to.builder.store(&words, into, ahead * unit);
                });
            }
        };
        if let Length::Fixed(most) = length
            && let loads @ ..=IN_FLIGHT = (most.max(1) as usize * per_record).div_ceil(members)
        {
            return round(to, member, loads);
        }
        let last = to.word(units, Sub, 1);
        let whole = to.word(last, Div, IN_FLIGHT * members);
        let rounds = to.word(whole, Add, 1);
        to.repeat(rounds, &[], |to, counter, _| {
            let done = to.word(counter, Mul, IN_FLIGHT * members);
            let start = to.word(done, Add, member);
            round(to, start, IN_FLIGHT);
            vec![]
        });
    }

    /// The copies in slot `number`.
    fn views(&self, to: &mut Rewriter<'_>, windows: &[Window], number: Var) -> Vec<View> {
        let (slot, records) = self.places(to, windows, number);
        let view = |(k, address): (usize, Var)| {
            let header = to.builder.load(Type::W32, 2, slot, k * HEADER);
            // A lone record then needs no clamping.
            let lone = self.staged.windows[k].1 == Length::Fixed(1);
            View { address, last: if lone { 0.var(to) } else { header[0] }, len: header[1] }
        };
        records.into_iter().enumerate().map(view).collect()
    }
}
