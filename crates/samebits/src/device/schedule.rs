//! Splits a launch over threads. What runs where cannot change a result.

use super::interrupt::Interrupt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::Thread;
use std::time::{Duration, Instant};

/// Work shorter than this is not worth handing to another thread.
const TASK_TIME: Duration = Duration::from_micros(25);
/// Work that this long a sample puts at many tasks' time is shared without a closer look.
const GLANCE: Duration = Duration::from_micros(4);
/// How long the caller looks out for its helpers before it sleeps. Waking it would take long enough
/// for them to fall asleep too, and to be late for the next launch.
const PATIENCE: Duration = Duration::from_micros(300);
/// How often a caller that waits polls its interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Runs a range of a launch's units of work.
type Job<'a> = &'a (dyn Fn(Range<usize>) + Sync);

pub enum Threads {
    One,
    Own(rayon::ThreadPool),
    /// Rayon's global pool, or the pool that the caller is in.
    Ambient,
}

impl Threads {
    pub fn new(count: Option<usize>) -> Result<Self, rayon::ThreadPoolBuildError> {
        Ok(match count {
            None => Self::Ambient,
            Some(1) => Self::One,
            Some(n) => Self::Own(rayon::ThreadPoolBuilder::new().num_threads(n).build()?),
        })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::One => 1,
            Self::Own(pool) => pool.current_num_threads(),
            Self::Ambient => rayon::current_num_threads(),
        }
    }

    /// Runs each of `0..total` once, before it returns. A kernel's cost is unknown, so the calling
    /// thread times the first few. While it waits for the others, it polls `interrupt`.
    pub fn run(&self, total: usize, job: Job<'_>, interrupt: Option<&Interrupt>) {
        if matches!(self, Self::One) {
            return job(0..total);
        }
        let (start, mut done) = (Instant::now(), 0);
        let grain = loop {
            let end = total.min(4 * done + 1);
            job(done..end);
            done = end;
            if total - done <= done {
                return job(done..total);
            }
            let spent = start.elapsed();
            let grain = (done as f64 * TASK_TIME.div_duration_f64(spent.max(GLANCE))) as usize;
            if spent >= TASK_TIME || (spent >= GLANCE && total > 32 * grain) {
                break grain.max(1);
            }
        };
        self.run_by(done..total, grain, job, interrupt);
    }

    /// Runs each of `units` once, in runs of at least `grain`.
    pub fn run_by(
        &self,
        units: Range<usize>,
        grain: usize,
        job: Job<'_>,
        interrupt: Option<&Interrupt>,
    ) {
        let threads = self.count().min(units.len().div_ceil(grain));
        if threads <= 1 {
            return job(units);
        }
        let helping = (threads - 1).into();
        let queue = &Queue { next: units.start.into(), end: units.end, grain, threads, helping };
        match self {
            Self::Own(pool) => pool.in_place_scope(|scope| queue.share(scope, job, interrupt)),
            _ => rayon::in_place_scope(|scope| queue.share(scope, job, interrupt)),
        }
    }
}

/// The units that are left. Threads take long runs at first and short ones at the end, so that they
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

/// Says that a thread has finished, even by a panic.
struct Helper<'a> {
    helping: &'a AtomicUsize,
    /// The thread to wake, if it may be polling.
    caller: Option<Thread>,
}

impl Drop for Helper<'_> {
    fn drop(&mut self) {
        self.helping.fetch_sub(1, Relaxed);
        self.caller.iter().for_each(Thread::unpark);
    }
}

impl Queue {
    fn share<'a>(&'a self, scope: &rayon::Scope<'a>, job: Job<'a>, interrupt: Option<&Interrupt>) {
        for _ in 1..self.threads {
            let caller = interrupt.map(|_| std::thread::current());
            scope.spawn(move |_| {
                let _helper = Helper { helping: &self.helping, caller };
                self.work(job);
            });
        }
        self.work(job);
        let idle = Instant::now();
        while self.helping.load(Relaxed) > 0 && idle.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
        // Only the caller can learn of an interrupt.
        while self.helping.load(Relaxed) > 0 && interrupt.is_some_and(|asked| !asked.poll()) {
            std::thread::park_timeout(POLL_INTERVAL);
        }
    }

    fn work(&self, job: Job<'_>) {
        let after = |first: usize| {
            let len = self.grain.max((self.end - first) / (4 * self.threads));
            self.end.min(first + len)
        };
        let claim = |first| (first < self.end).then(|| after(first));
        while let Ok(first) = self.next.fetch_update(Relaxed, Relaxed, claim) {
            job(first..after(first));
        }
    }
}
