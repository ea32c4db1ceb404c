//! Splits a launch over threads. What runs where cannot change a result.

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
    /// thread times the first few.
    pub fn run(&self, total: usize, job: Job<'_>) {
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
        let threads = self.count().min((total - done).div_ceil(grain));
        let queue =
            &Queue { next: done.into(), end: total, grain, threads, helping: (threads - 1).into() };
        match self {
            Self::Own(pool) => pool.in_place_scope(|scope| queue.share(scope, job)),
            _ => rayon::in_place_scope(|scope| queue.share(scope, job)),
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

impl Queue {
    fn share<'a>(&'a self, scope: &rayon::Scope<'a>, job: Job<'a>) {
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
