//! Rewritings of a program. None changes a bit of its results.
//!
//! Each copies the program through a `Rewriter`, which folds constants, shares common
//! subexpressions and drops dead code on the way. A pass is a rule for the statements that it
//! does not copy as they are.

mod call;
mod coalesce;
mod fold;
mod inline;
mod nan;
mod prune;
mod rewrite;
mod scalar;
mod sharing;
mod stage;
mod stride;
mod unroll;

pub use inline::{Captured, Inlined};
pub use sharing::{Sharing, SharingNeeds};
pub use stride::stride_fields;

use crate::program::Program;
use rewrite::{Reuse, Rule, rewrite};

/// The program without constant expressions, repeats and dead code.
pub fn simplify(program: &Program) -> Program {
    apply(program, Reuse::Nearby, &|_, _| false)
}

/// The program as the PTX and OpenCL printers take it. `sharing` must come from this program's
/// [`SharingNeeds`].
pub fn for_gpu(program: &Program, sharing: Option<Sharing>) -> Program {
    let staging = sharing.and_then(|sharing| sharing.staging);
    let staged = staging.map_or(Vec::new(), |_| stage::loops(program));
    let wide = sharing.map_or(Vec::new(), |sharing| coalesce::outputs(program, sharing.group));
    apply(program, Reuse::Nearby, &|to, statement| {
        staging.is_some_and(|staging| stage::stage(to, statement, &staged, staging))
            || coalesce::coalesce(to, statement, &wide)
            || stage::read_in_place(to, statement)
            || unroll::unroll(to, statement)
            || nan::select_hidden_nan(to, statement)
    })
}

/// The program as the interpreter takes it.
pub(crate) fn for_cpu(program: &Program) -> Program {
    apply(program, Reuse::Nearby, &stage::read_in_place)
}

/// The program as the LLVM printer takes it.
pub(crate) fn for_llvm(program: &Program) -> Program {
    apply(program, Reuse::Nearby, &|to, statement| {
        stage::read_in_place(to, statement) || nan::select_hidden_nan(to, statement)
    })
}

/// The program for arrays with this many `axes` in each slot, or 0 where records lie one after
/// another. The others take the fields that [`stride_fields`] gives.
pub fn strided(program: &Program, axes: &[usize]) -> Program {
    apply(program, Reuse::Nearby, &|to, statement| stride::stride(to, statement, axes))
}

/// The program as the C printer takes it.
pub(crate) fn for_c(program: &Program) -> Program {
    apply(program, Reuse::Everywhere, &|to, statement| {
        stage::read_in_place(to, statement)
            || scalar::one_element(to, statement)
            || scalar::split_lookups(to, statement)
            || nan::select_between_bits(to, statement)
    })
}

/// The second copy drops what the first has left dead.
fn apply(program: &Program, reuse: Reuse, rule: Rule<'_>) -> Program {
    rewrite(&rewrite(program, reuse, rule), reuse, &|_, _| false)
}
