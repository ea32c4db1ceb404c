//! The program that the tracing thread is writing.

use samebits_ir::{Builder, Program};
use std::cell::RefCell;

/// Which tiers take a GPU's approximate instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Approximations {
    /// None, as on a CPU.
    #[default]
    Never,
    /// Only [`Native`](crate::Native).
    NativeTier,
    /// All.
    Always,
}

#[derive(Default)]
pub(super) struct Tape {
    builder: Builder,
    pub approximations: Approximations,
    /// Whether this is within a step that is traced only to be checked.
    pub rehearsing: bool,
}

thread_local!(static TAPE: RefCell<Tape> = RefCell::default());

/// Runs `body` on a fresh tape. `None` if it used a value outside its block, as one smuggled out in
/// a `Cell` can be.
pub(super) fn record(
    name: &str,
    approximations: Approximations,
    body: impl FnOnce(),
) -> Option<Program> {
    // A kernel may itself launch one while it is being traced.
    let outer =
        TAPE.replace(Tape { builder: Builder::new(name), approximations, rehearsing: false });
    body();
    TAPE.replace(outer).builder.finish()
}

pub(super) fn with<R>(action: impl FnOnce(&mut Tape) -> R) -> R {
    TAPE.with_borrow_mut(action)
}

pub(crate) fn build<R>(action: impl FnOnce(&mut Builder) -> R) -> R {
    with(|tape| action(&mut tape.builder))
}
