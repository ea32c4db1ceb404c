//! Scatter-add on a GPU: threads add the pieces of their terms to sums of digits, atomically.
//!
//! | If | Then |
//! |---|---|
//! | The target has few cells | Threads spread over copies of the sums |
//! | Many terms go to a few of many cells | Each block first sums those itself |
//! | It has more rows than are named | A hash table gives sums to only those |
//! | The sums would take much more memory than the terms | Each of several passes takes some cells |
//! | A kernel has too few terms to fill sums of every digit | Its results are stored, and then are arrays |

use super::cache::MOST_PIECES;
use super::digits::{is_real, is_signed, reach};
use super::job::{Array, Fault, Job, NAME, Terms};
use super::programs::{Numbers, REPORT_COPIES, REPORT_WORDS, Report, THREADS, Thread};
use crate::device::{Access, Blocks, Place, Scratch, Slot, Storage};
use crate::lanes::record::ScalarType;
use crate::launch::{Untyped, reads, updates};
use crate::{Device, Result};
use std::hash::Hash;
use std::ops::Range;

/// The sums of a pass have at most two words for each term, within these bounds.
const PASS_WORDS: [usize; 2] = [1 << 22, 1 << 28];
/// A kernel adds to sums of every digit if those have no more words than this, or than it has terms.
const FEW_WORDS: usize = 1 << 20;
/// With this many cells in all copies, threads seldom wait for one another.
const SPREAD_CELLS: usize = 1 << 16;
const MOST_COPIES: usize = 1 << 10;
/// Threads take several terms each, unless that would leave fewer than these.
const ADDING_THREADS: usize = 1 << 20;
/// A survey has about this many threads, each of which reports once.
const SURVEY_THREADS: usize = 1 << 18;

/// # Safety
/// The terms and the target must be those of `job`, which is not empty, and in host memory or this
/// device's.
pub unsafe fn add(device: &Device, job: Job, terms: Terms<'_>, target: Place<'_>) -> Result<()> {
    let mut copy = None;
    let (storage, host) = match target {
        Place::BufferMut(storage) => (storage, None),
        Place::HostMut(bytes) => (&mut copy.insert(upload(device, bytes)?).storage, Some(bytes)),
        _ => unreachable!("a target is mutable"),
    };
    let mut scatter = Scatter::new(device, job)?;
    match terms {
        Terms::Arrays(indices, values) => scatter.arrays(indices, values, storage),
        // SAFETY: passed on to the caller.
        Terms::Kernel(launch, each) => unsafe { scatter.kernel(launch, each, storage) },
    }?;
    match (host, copy) {
        (Some(bytes), Some(copy)) => copy.read(bytes),
        _ => Ok(()),
    }
}

/// The number of rows up to the last that `indices` name.
pub fn rows_named(device: &Device, job: Job, indices: Array<'_>) -> Result<usize> {
    let mut copy = None;
    let indices = resident(device, indices, &mut copy)?;
    let mut scatter = Scatter::new(device, job)?;
    Ok(scatter.survey(indices, indices)?[Report::Rows as usize] as usize)
}

fn upload(device: &Device, bytes: &[u8]) -> Result<Scratch<u8>> {
    let mut copy = device.scratch(bytes.len())?;
    copy.write(bytes)?;
    Ok(copy)
}

/// The array on the device, in `copy` if it was not there.
fn resident<'a>(
    device: &Device,
    array: Array<'a>,
    copy: &'a mut Option<Scratch<u8>>,
) -> Result<Array<'a>> {
    Ok(match array.host_bytes() {
        Some(bytes) => Array::Buffer(&copy.insert(upload(device, bytes)?).storage),
        None => array,
    })
}

struct Scatter<'a> {
    device: &'a Device,
    job: Job,
    numbers: Numbers,
    report: Scratch<u64>,
}

impl<'a> Scatter<'a> {
    fn new(device: &'a Device, job: Job) -> Result<Self> {
        let numbers = Numbers { value_mask: u32::MAX, ..Numbers::default() };
        let report = device.scratch(REPORT_WORDS * REPORT_COPIES)?;
        let mut scatter = Self { device, job, numbers, report };
        scatter.report = scatter.zeros(REPORT_WORDS * REPORT_COPIES)?;
        Ok(scatter)
    }

    fn arrays(
        &mut self,
        indices: Array<'_>,
        values: Array<'_>,
        target: &mut Storage,
    ) -> Result<()> {
        let (job, mut copies) = (self.job, (None, None));
        self.numbers.value_mask = values.mask(job.value);
        let mut indices = resident(self.device, indices, &mut copies.0)?;
        let values = resident(self.device, values, &mut copies.1)?;
        let found = self.survey(indices, values)?;
        let high = found[Report::HighDigit as usize] as u32;
        let low = high.min(!found[Report::LowDigit as usize] as u32);
        self.set_digits(if is_real(job.value) { low..high } else { reach(job.value) });

        let named = (job.rows > 2 * job.count).then(|| self.name_rows(indices)).transpose()?;
        if let Some((_, places)) = &named {
            indices = Array::Buffer(&places.storage);
        }
        let (names, cells) = (named.as_ref().map(|(names, _)| names), self.job.cells());
        let words = (2 * job.terms()).clamp(PASS_WORDS[0], PASS_WORDS[1]);
        let step = words / self.numbers.planes as usize;
        // Integers are written only once all are known to fit.
        let checks_first = !is_real(job.value) && step < cells;
        for writes in [false, true].into_iter().filter(|&writes| writes || checks_first) {
            for first in (0..cells).step_by(step) {
                let mut sums = self.start_pass(first..cells.min(first + step))?;
                let [indices, values] = [indices.slot(self.job.index), values.slot(job.value)];
                let slots = [indices, values, updates(&mut *sums)];
                self.take_rounds(job.terms(), 1);
                self.run("add_at_arrays", job.terms(), (), slots, &|thread| thread.add_arrays())?;
                self.end_pass(&mut sums, names, target, writes)?;
            }
            if !writes {
                self.read_report()?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`add`].
    unsafe fn kernel(
        &mut self,
        launch: Untyped<'_>,
        each: usize,
        target: &mut Storage,
    ) -> Result<()> {
        let (job, shape, code) = (self.job, launch.check()?, launch.code);
        self.set_digits(reach(job.value));
        let words = job.cells() * self.numbers.planes as usize;
        if !(1..=job.terms().clamp(FEW_WORDS, PASS_WORDS[1])).contains(&words) {
            let sizes = [each * job.index.bytes(), each * job.width * job.value.bytes()];
            let [indices, values] = sizes.map(|size| self.device.scratch::<u8>(shape.len() * size));
            let mut results = [indices?, values?];
            let mut slots = launch.into_slots();
            slots.extend(results.iter_mut().zip(sizes).map(|(result, size)| {
                let place = Place::BufferMut(&mut result.storage);
                Slot::Each { place, size, len: shape.len(), access: Access::Write }
            }));
            // SAFETY: the arguments were checked, and the caller vouches for the results' sizes.
            unsafe { self.device.run(code, shape, &mut slots) }?;
            drop(slots);
            let [indices, values] = results.each_ref().map(|result| Array::Buffer(&result.storage));
            return self.arrays(indices, values, target);
        }
        let (program, kernel) =
            (launch.program(2)?, (code.id(), launch.passing(), job.index, job.width, each));
        self.numbers.extent = shape.columns as u32;
        let (mut sums, arguments) = (self.start_pass(0..job.cells())?, launch.into_slots());
        let count = arguments.len();
        let slots = [updates(&mut *sums)].into_iter().chain(arguments);
        self.take_rounds(shape.len(), each);
        self.run(code.name, shape.len(), kernel, slots, &|thread| {
            thread.add_results(job, &program, count, each)
        })?;
        self.read_report()?;
        self.end_pass(&mut sums, None, target, true)
    }

    fn survey(&mut self, indices: Array<'_>, values: Array<'_>) -> Result<[u64; REPORT_WORDS]> {
        let job = self.job;
        self.numbers.rounds = job.terms().div_ceil(SURVEY_THREADS) as u32;
        let slots = [indices.slot(job.index), values.slot(job.value)];
        self.run("add_at_survey", job.terms(), (), slots, &|thread| thread.survey())?;
        self.read_report()
    }

    /// Makes the job one whose rows are places in a table of those that are named. Gives that table, and
    /// the new indices.
    fn name_rows(&mut self, indices: Array<'_>) -> Result<(Scratch<u64>, Scratch<u32>)> {
        let (job, rows) = (self.job, 2 * self.job.count);
        let (mut names, mut places) = (self.zeros(rows / 2)?, self.device.scratch(job.count)?);
        self.numbers.extent = rows as u32;
        let slots = [indices.slot(job.index), updates(&mut *names), updates(&mut *places)];
        self.run("add_at_names", job.count, (), slots, &|thread| thread.name_rows())?;
        self.job = Job { index: ScalarType::U32, rows, ..job };
        self.numbers.has_names = 1;
        Ok((names, places))
    }

    /// Sets the rounds of the next launch, whose items have `each` terms for one cell at most.
    fn take_rounds(&mut self, items: usize, each: usize) {
        self.numbers.rounds =
            (items / ADDING_THREADS).min(MOST_PIECES / (each * THREADS)).max(1) as u32;
    }

    fn set_digits(&mut self, Range { start: low, end: high }: Range<u32>) {
        let planes = high - low + u32::from(is_real(self.job.value));
        self.numbers = Numbers { low, high, planes, ..self.numbers };
    }

    /// Gives sums for these cells.
    fn start_pass(&mut self, cells: Range<usize>) -> Result<Scratch<u64>> {
        let words = cells.len() * self.numbers.planes as usize;
        let copies = (SPREAD_CELLS / cells.len()).min(self.job.terms() / (8 * words));
        let copies = 1 << copies.clamp(1, MOST_COPIES).ilog2();
        let (first_cell, cells) = (cells.start as u32, cells.len() as u32);
        self.numbers = Numbers { first_cell, cells, copies, ..self.numbers };
        self.zeros(copies as usize * words)
    }

    /// Adds the sums to the target, or only reports whether they fit.
    fn end_pass(
        &mut self,
        sums: &mut Scratch<u64>,
        names: Option<&Scratch<u64>>,
        target: &mut Storage,
        writes: bool,
    ) -> Result<()> {
        let Numbers { cells, planes, copies, .. } = self.numbers;
        let later_words = ((copies - 1) * planes * cells) as usize;
        self.run("add_at_merge", later_words, (), [updates(&mut **sums)], &|thread| {
            thread.merge()
        })?;
        let mut finish = |scatter: &mut Self, writes: bool| {
            let (size, len) = (scatter.job.value.bytes(), scatter.job.cells());
            let target =
                Slot::Each { place: Place::BufferMut(target), size, len, access: Access::Update };
            // Without names, their slot is not read.
            let slots = [reads(&**sums), target, reads(&**names.unwrap_or(sums))];
            scatter.numbers.writes = writes.into();
            scatter.run("add_at_finish", cells as usize, (), slots, &|thread| thread.finish())
        };
        if writes && !is_real(self.job.value) && cells as usize == self.job.cells() {
            finish(self, false)?;
            self.read_report()?;
        }
        finish(self, writes)
    }

    /// Waits for the report, and fails if it names a bad index or an overflow.
    fn read_report(&self) -> Result<[u64; REPORT_WORDS]> {
        let mut copies = [[0u64; REPORT_COPIES]; REPORT_WORDS];
        self.report.read(copies.as_flattened_mut())?;
        let words = copies.map(|copies| copies.into_iter().fold(0, u64::max));
        let [low, high, overflow] = [Report::FaultLow, Report::FaultHigh, Report::Overflow]
            .map(|word| words[word as usize]);
        if low != 0 {
            let fault =
                Fault { position: (!low >> 32) as usize, bits: high << 32 | low << 32 >> 32 };
            return Err(self.job.refuse(fault));
        }
        if overflow != 0 {
            return Err(self.job.overflow(!(overflow as u32) as usize));
        }
        Ok(words)
    }

    fn zeros(&mut self, words: usize) -> Result<Scratch<u64>> {
        let mut zeros = self.device.scratch(words.next_multiple_of(2))?;
        self.run("add_at_clear", words.div_ceil(2), (), [updates(&mut *zeros)], &|thread| {
            thread.clear()
        })?;
        Ok(zeros)
    }

    /// Runs a program over `items`. `variant` is what it depends on, besides the type of the values.
    fn run<'s>(
        &mut self,
        name: &'static str,
        items: usize,
        variant: impl Hash,
        own_slots: impl IntoIterator<Item = Slot<'s>>,
        body: &dyn Fn(&Thread),
    ) -> Result<()> {
        let Job { index, value, rows, width, wraps, .. } = self.job;
        let numbers = Numbers {
            items: items as u32,
            rows: rows as u32,
            index_words: index.bytes() as u32 / 4,
            index_is_signed: is_signed(index).into(),
            before: if wraps { rows as u32 } else { 0 },
            width: width as u32,
            ..self.numbers
        };
        let count =
            items.div_ceil(THREADS * std::mem::take(&mut self.numbers.rounds).max(1) as usize);
        let mut slots =
            vec![Slot::Shared(bytemuck::bytes_of(&numbers).into()), updates(&mut *self.report)];
        own_slots.into_iter().for_each(|slot| slots.push(slot));
        let blocks = Blocks { name, count, threads: THREADS, resident: 0 };
        // SAFETY: the programs take their places from the numbers, which describe these arrays, and check
        // every index and digit. Words that several threads change are changed atomically.
        unsafe {
            self.device.run_blocks(blocks, &(NAME, value, variant), &mut slots, &|block| {
                body(&Thread::new(block, value))
            })
        }
    }
}
