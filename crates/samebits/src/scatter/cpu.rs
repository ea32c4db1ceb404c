//! Scatter-add on a CPU: short runs of terms go into sums, and those at last into the target.

use super::digits::is_real;
use super::job::{Array, Fault, Job, Terms};
use super::sums::{Sum, Sums, Upcoming, convert};
use crate::cpu::with_standard_floats;
use crate::device::Runner;
use crate::lanes::record::ScalarType;
use crate::{Device, Result};
use bytemuck::cast_slice;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The terms in a run.
const RUN: usize = 1 << 11;
/// Threads have sums of their own if those would get this many terms each.
const TERMS_FOR_OWN_SUMS: usize = 4;

enum Reader<'a> {
    Arrays(Array<'a>, Array<'a>),
    /// With the number of indices that an element gives.
    Kernel(Runner<'a>, usize),
}

/// # Safety
/// The terms and the target must be those of `job`, which is not empty, and in host memory.
pub unsafe fn add(
    device: &Device,
    job: Job,
    mut terms: Terms<'_>,
    target: &mut [u8],
) -> Result<()> {
    let reader = match &mut terms {
        Terms::Arrays(indices, values) => Reader::Arrays(*indices, *values),
        Terms::Kernel(launch, each) => {
            let results = [*each * job.index.bytes(), *each * job.width * job.value.bytes()];
            let shape = launch.check()?;
            // SAFETY: passed on to the caller.
            Reader::Kernel(unsafe { launch.runner(shape, &results) }?, *each)
        }
    };
    match is_real(job.value) {
        true => accumulate::<[f64; 2]>(device, job, &reader, target),
        false => accumulate::<i128>(device, job, &reader, target),
    }
}

/// The number of rows up to the last that `indices` name.
pub fn rows_named(job: Job, indices: Array<'_>) -> Result<usize> {
    let (mut rows, mut named) = ([0; RUN], 0);
    let bytes = &bytes(indices)[..job.count * job.index.bytes()];
    for (first, run) in (0..).step_by(RUN).zip(bytes.chunks(RUN * job.index.bytes())) {
        let rows = &mut rows[..run.len() / job.index.bytes()];
        find_rows(job, first, run, rows).map_err(|fault| job.refuse(fault))?;
        named = rows.iter().fold(named, |named, &row| named.max(row + 1));
    }
    Ok(named as usize)
}

fn bytes(array: Array<'_>) -> &[u8] {
    array.host_bytes().expect("a CPU has only host memory")
}

fn upcoming(job: Job, reader: &Reader<'_>, first: usize) -> Upcoming {
    let of = |array, size: usize| match array {
        Array::Repeated(record) => (record.as_ptr(), 0),
        _ => (bytes(array).as_ptr().wrapping_add(first * size), size),
    };
    match *reader {
        Reader::Arrays(indices, values) => {
            [of(indices, job.index.bytes()), of(values, job.value.bytes())]
        }
        Reader::Kernel(..) => [(std::ptr::from_ref(reader).cast(), 0); 2],
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn accumulate<S: Sum>(
    device: &Device,
    job: Job,
    reader: &Reader<'_>,
    target: &mut [u8],
) -> Result<()> {
    let threads = device.threads();
    let have_own = job.terms() >= TERMS_FOR_OWN_SUMS * threads * job.cells();
    let all_sums: Vec<Mutex<Option<Result<Sums<S>>>>> =
        (0..if have_own { threads + 1 } else { 1 }).map(|_| Mutex::default()).collect();
    let first_fault = Mutex::new(None::<Fault>);
    let each = if let Reader::Kernel(_, each) = *reader { each } else { 1 };
    let run_len = job.count.min(each * RUN.div_ceil(each * job.width));

    let work = |_: &Device, runs: Range<usize>| {
        let thread = rayon::current_thread_index().map_or(0, |number| number + 1);
        let mut run = Run::<S>::new(job, reader, run_len);
        with_standard_floats(|| {
            for first in runs.map(|number| number * run_len) {
                match run.read(job, reader, first..job.count.min(first + run_len)) {
                    Ok((rows, terms)) => {
                        let mut own = lock(&all_sums[thread % all_sums.len()]);
                        if let Ok(sums) = own.get_or_insert_with(|| Sums::new(job)) {
                            sums.add(rows, terms, upcoming(job, reader, first + run_len));
                        }
                    }
                    Err(fault) => {
                        let mut first = lock(&first_fault);
                        *first = Some(first.map_or(fault, |first| first.min(fault)));
                    }
                }
            }
        });
    };
    let runs = job.count.div_ceil(run_len);
    match reader {
        Reader::Arrays(..) if !have_own => work(device, 0..runs),
        _ => device.share(runs, &work),
    }
    if device.is_interrupted() {
        return Ok(());
    }
    if let Some(fault) = *lock(&first_fault) {
        return Err(job.refuse(fault));
    }
    with_standard_floats(|| {
        let mut used = all_sums.iter().filter_map(|sums| lock(sums).take());
        let mut total = used.next().expect("there was a run")?;
        used.try_for_each(|sums| sums.map(|sums| total.merge(sums)))?;
        S::finish(total, job, target)
    })
}

/// Room for a run, which stays in the cache.
struct Run<S: Sum> {
    rows: Vec<u32>,
    terms: Vec<S::Term>,
    /// A kernel's indices and values.
    results: [Vec<u64>; 2],
}

impl<S: Sum> Run<S> {
    fn new(job: Job, reader: &Reader<'_>, len: usize) -> Self {
        let (mut terms, mut results) =
            (vec![S::Term::default(); len * job.width], [vec![], vec![]]);
        match reader {
            Reader::Arrays(_, Array::Repeated(record)) => {
                let period = record.len() / job.value.bytes();
                S::read(job.value, record, &mut terms[..period]);
                (period..terms.len()).for_each(|k| terms[k] = terms[k - period]);
            }
            Reader::Arrays(..) => {}
            Reader::Kernel(..) => results = [vec![0; len], vec![0; terms.len()]],
        }
        Self { rows: vec![0; len], terms, results }
    }

    /// The rows and the terms of the indices at these positions.
    fn read(
        &mut self,
        job: Job,
        reader: &Reader<'_>,
        Range { start, end }: Range<usize>,
    ) -> Result<(&mut [u32], &[S::Term]), Fault> {
        let (indices, values) = match *reader {
            Reader::Arrays(indices, values) => {
                let first = start * job.width * job.value.bytes();
                let is_repeated = matches!(values, Array::Repeated(_));
                let values = (!is_repeated).then(|| &bytes(values)[first..]);
                (&bytes(indices)[start * job.index.bytes()..], values)
            }
            Reader::Kernel(ref runner, each) => {
                let results = self.results.each_mut().map(|result| result.as_mut_ptr().cast());
                // SAFETY: each run is read once, and `new` made room for the longest.
                unsafe { runner.run(start / each..end / each, &results) };
                (cast_slice(&self.results[0]), Some(cast_slice(&self.results[1])))
            }
        };
        let len = end - start;
        let (rows, terms) = (&mut self.rows[..len], &mut self.terms[..len * job.width]);
        find_rows(job, start, indices, rows)?;
        if let Some(values) = values {
            S::read(job.value, values, terms);
        }
        Ok((rows, terms))
    }
}

/// Fills `rows` from `indices`, whose first has the position `first`.
fn find_rows(job: Job, first: usize, indices: &[u8], rows: &mut [u32]) -> Result<(), Fault> {
    let (len, before) = (job.rows as u64, if job.wraps { job.rows as u64 } else { 0 });
    macro_rules! find {
        ($t:ty, $Wide:ty) => {{
            let row = |index: $t| {
                let sign = ((index as $Wide) >> 32 >> 32) as u64;
                (index as u64).wrapping_add(sign & before)
            };
            // Its top bit stays set while the rows are below `len`. SSE2 cannot compare 64 bits.
            let mut within = u64::MAX;
            convert(indices, rows, |index| {
                within &= row(index).wrapping_sub(len) & !row(index);
                row(index) as u32
            });
            let searched: &[$t] = cast_slice(indices);
            let searched = &searched[..if within >> 63 == 0 { rows.len() } else { 0 }];
            let fault = (first..).zip(searched).find(|&(_, &index)| row(index) >= len);
            fault.map_or(Ok(()), |(position, &index)| Err(Fault { position, bits: index as u64 }))
        }};
    }
    match job.index {
        ScalarType::I32 => find!(i32, i64),
        ScalarType::I64 => find!(i64, i64),
        ScalarType::U32 => find!(u32, u64),
        _ => find!(u64, u64),
    }
}
