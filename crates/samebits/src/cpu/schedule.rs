//! Splits a launch over threads, and finishes each row's last, partial vector.

use super::instruction_set::Level;
use super::span::{Compiled, CpuBinding, Span};
use super::with_standard_floats;
use crate::launch::{Access, Binding, Kernel, Shape, Slot};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Work shorter than this is not worth handing to another thread.
const TASK_TIME: Duration = Duration::from_micros(25);
/// Work that this long a sample puts at many tasks' time is shared without a closer look.
const GLANCE: Duration = Duration::from_micros(4);
/// How long the caller looks out for its helpers before it sleeps. Waking it would take long enough
/// for them to fall asleep too, and to be late for the next launch.
const PATIENCE: Duration = Duration::from_micros(300);

pub(crate) struct Cpu {
    pub level: Level,
    threads: Threads,
}

enum Threads {
    One,
    Own(rayon::ThreadPool),
    /// Rayon's global pool, or the pool that the caller is in.
    Ambient,
}

impl Cpu {
    /// `level` must have passed [`Level::check`].
    pub fn new(level: Level, threads: Option<usize>) -> Result<Self, rayon::ThreadPoolBuildError> {
        let threads = match threads {
            None => Threads::Ambient,
            Some(1) => Threads::One,
            Some(n) => Threads::Own(rayon::ThreadPoolBuilder::new().num_threads(n).build()?),
        };
        Ok(Self { level, threads })
    }

    pub fn threads(&self) -> usize {
        match &self.threads {
            Threads::One => 1,
            Threads::Own(pool) => pool.current_num_threads(),
            Threads::Ambient => rayon::current_num_threads(),
        }
    }

    /// # Safety
    /// `slots` must be those of `K`'s parameters and outputs, in host memory, and fit `shape`.
    pub unsafe fn run<K: Kernel>(&self, shape: Shape, slots: &mut [Slot<'_>]) {
        // SAFETY: passed on to the caller.
        unsafe { self.schedule(Compiled::new::<K>(self.level), shape, slots) };
    }

    /// A kernel's cost is unknown, so the calling thread times its first vectors. What runs where
    /// cannot change a result.
    ///
    /// # Safety
    /// As for [`run`](Self::run), with `kernel` that of its `K`.
    unsafe fn schedule(&self, kernel: Compiled, shape: Shape, slots: &mut [Slot<'_>]) {
        // SAFETY: passed on to the caller. Each vector is run once, and all before this returns.
        let job = &unsafe { Job::new(kernel, shape, slots) };
        let total = job.shape.rows * job.vectors_per_row();
        if matches!(self.threads, Threads::One) {
            return job.run(0..total);
        }
        let (start, mut done) = (Instant::now(), 0);
        let grain = loop {
            let end = total.min(4 * done + 1);
            job.run(done..end);
            done = end;
            if total - done <= done {
                return job.run(done..total);
            }
            let spent = start.elapsed();
            let grain = (done as f64 * TASK_TIME.div_duration_f64(spent.max(GLANCE))) as usize;
            if spent >= TASK_TIME || (spent >= GLANCE && total > 32 * grain) {
                break grain.max(1);
            }
        };
        let threads = self.threads().min((total - done).div_ceil(grain));
        let queue =
            &Queue { next: done.into(), end: total, grain, threads, helping: (threads - 1).into() };
        match &self.threads {
            Threads::Own(pool) => pool.in_place_scope(|scope| queue.share(scope, job)),
            _ => rayon::in_place_scope(|scope| queue.share(scope, job)),
        }
    }
}

/// The vectors that are left. Threads take long runs at first and short ones at the end, so that they
/// keep to neighbouring data and yet finish together.
struct Queue {
    next: AtomicUsize,
    end: usize,
    /// The shortest run.
    grain: usize,
    /// The caller is one of them.
    threads: usize,
    /// The other threads that have not finished.
    helping: AtomicUsize,
}

impl Queue {
    fn share<'a>(&'a self, scope: &rayon::Scope<'a>, job: &'a Job) {
        for _ in 1..self.threads {
            scope.spawn(|_| {
                self.work(job);
                self.helping.fetch_sub(1, Relaxed);
            });
        }
        self.work(job);
        let idle = Instant::now();
        while self.helping.load(Relaxed) > 0 && idle.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
    }

    fn work(&self, job: &Job) {
        let after = |first: usize| {
            let len = self.grain.max((self.end - first) / (4 * self.threads));
            self.end.min(first + len)
        };
        let claim = |first| (first < self.end).then(|| after(first));
        while let Ok(first) = self.next.fetch_update(Relaxed, Relaxed, claim) {
            job.run(first..after(first));
        }
    }
}

/// A slot that holds one record for each element.
struct Stream {
    slot: usize,
    size: usize,
    written: bool,
}

struct Job {
    kernel: Compiled,
    shape: Shape,
    bindings: Vec<CpuBinding>,
    streams: Vec<Stream>,
}

// SAFETY: the bindings point at plain data, and each element is written by one thread alone.
unsafe impl Sync for Job {}

impl Job {
    /// # Safety
    /// `slots` must suit `kernel`, fit `shape` and outlive the job. Only the shape's vectors may be
    /// run, and none by two threads.
    unsafe fn new(kernel: Compiled, shape: Shape, slots: &mut [Slot<'_>]) -> Self {
        let mut streams = Vec::new();
        let bindings = (slots.iter_mut().enumerate())
            .map(|(number, slot)| {
                if let Slot::Each { size, access, .. } = *slot {
                    let written = access != Access::Read;
                    streams.push(Stream { slot: number, size, written });
                }
                Binding {
                    address: slot.host_address(),
                    count: slot.count(),
                    shared: matches!(slot, Slot::Shared(_)),
                }
            })
            .collect();
        Self { kernel, shape, bindings, streams }
    }

    fn vectors_per_row(&self) -> usize {
        self.shape.columns.div_ceil(self.kernel.lanes)
    }

    /// Runs `vectors`, numbered through all rows.
    fn run(&self, mut vectors: Range<usize>) {
        let (lanes, columns) = (self.kernel.lanes, self.shape.columns);
        let per_row = self.vectors_per_row();
        with_standard_floats(|| {
            while !vectors.is_empty() {
                let (row, first) = (vectors.start / per_row, vectors.start % per_row);
                let whole = (columns / lanes - first).min(vectors.len());
                let span = Span {
                    row: row as u32,
                    first_column: (first * lanes) as u32,
                    columns: columns as u32,
                    first_record: (row * columns + first * lanes) as u32,
                    vectors: whole.max(1) as u32,
                };
                match whole {
                    0 => self.run_partial(span, columns % lanes),
                    // SAFETY: the span lies within the shape, which the slots fit.
                    _ => unsafe { (self.kernel.run)(&self.bindings, span) },
                }
                vectors.start += span.vectors as usize;
            }
        });
    }

    /// Runs one vector on copies of its `count` elements. Spare lanes repeat the first, since
    /// zeros could take a rare branch that no element needs.
    fn run_partial(&self, span: Span, count: usize) {
        let lanes = self.kernel.lanes;
        let mut copies = vec![0u8; self.streams.iter().map(|s| s.size * lanes).sum()];
        let mut bindings = self.bindings.clone();
        let original = |stream: &Stream| {
            let address = self.bindings[stream.slot].address;
            address.wrapping_add(span.first_record as usize * stream.size)
        };
        // SAFETY: `count` records follow each original, and each copy has room for a whole vector.
        unsafe {
            let mut copy = copies.as_mut_ptr();
            for stream in &self.streams {
                copy.copy_from_nonoverlapping(original(stream), count * stream.size);
                for spare in count..lanes {
                    copy.add(spare * stream.size).copy_from_nonoverlapping(copy, stream.size);
                }
                bindings[stream.slot].address = copy;
                copy = copy.add(lanes * stream.size);
            }
            (self.kernel.run)(&bindings, Span { first_record: 0, ..span });
            for stream in self.streams.iter().filter(|stream| stream.written) {
                let copy = bindings[stream.slot].address;
                copy.copy_to_nonoverlapping(original(stream), count * stream.size);
            }
        }
    }
}
