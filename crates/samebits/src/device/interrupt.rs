//! Stops a launch on a CPU before its end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};

/// A question that launches put now and then to the thread that made it: whether to give up.
///
/// Only that thread is asked, because Python handles signals on no other.
pub struct Interrupt {
    stopped: AtomicBool,
    caller: ThreadId,
    ask: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Interrupt {
    /// `ask` must not panic.
    pub fn new(ask: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { stopped: false.into(), caller: thread::current().id(), ask: Box::new(ask) }
    }

    /// Whether the answer has been yes.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// The same, after asking again if this is the caller's thread.
    pub fn poll(&self) -> bool {
        if !self.is_stopped() && thread::current().id() == self.caller && (self.ask)() {
            self.stopped.store(true, Relaxed);
        }
        self.is_stopped()
    }
}
