//! A kernel without its type, as devices take it: compiled with this crate, or made at run time.

use crate::Result;
use crate::compiled::{Vectorized, vectorized};
use crate::cpu::{Level, with_standard_floats};
use crate::routine::{Compiler, Routine};
use crate::signature::Kernel;
use crate::trace::{Approximations, Passing, trace};
use samebits_ir::Program;
use std::any::TypeId;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// A kernel without its type.
pub struct Code {
    pub(crate) name: &'static str,
    origin: Origin,
}

/// Tells a kernel from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum CodeId {
    Typed(TypeId),
    Built(u64),
}

enum Origin {
    Typed {
        id: TypeId,
        trace: fn(&[Passing], Approximations) -> Result<Program>,
        vectorized: fn(Level) -> Option<Vectorized>,
    },
    Built(Box<Built>),
}

type Trace = dyn Fn(&[Passing], Approximations) -> Result<Program> + Send + Sync;

struct Built {
    number: u64,
    trace: Box<Trace>,
    compiler: &'static dyn Compiler,
    /// All CPU devices share these, those of a forked process too.
    routines: Known<(Level, Vec<Passing>), Arc<Routine>>,
}

impl Code {
    /// The kernel `K`.
    pub const fn of<K: Kernel>() -> Self {
        let (id, name) = (TypeId::of::<K>(), K::NAME);
        Self { name, origin: Origin::Typed { id, trace: trace::<K>, vectorized: vectorized::<K> } }
    }

    /// A kernel whose simplified program `trace` gives, for each way of passing its slots.
    pub fn built(
        name: &str,
        compiler: &'static dyn Compiler,
        trace: impl Fn(&[Passing], Approximations) -> Result<Program> + Send + Sync + 'static,
    ) -> Self {
        static BUILT: AtomicU64 = AtomicU64::new(0);
        let (number, trace) = (BUILT.fetch_add(1, Relaxed), Box::new(trace));
        let built = Built { number, trace, compiler, routines: Known::new() };
        Self { name: lasting(name), origin: Origin::Built(Box::new(built)) }
    }

    /// Its program, with the slots passed in these ways.
    pub fn trace(&self, passing: &[Passing], approximations: Approximations) -> Result<Program> {
        match &self.origin {
            Origin::Typed { trace, .. } => trace(passing, approximations),
            Origin::Built(built) => with_standard_floats(|| (built.trace)(passing, approximations)),
        }
    }

    pub(crate) fn id(&self) -> CodeId {
        match &self.origin {
            Origin::Typed { id, .. } => CodeId::Typed(*id),
            Origin::Built(built) => CodeId::Built(built.number),
        }
    }

    /// `None` unless it was compiled for this level. Panics if this processor lacks the level.
    pub(crate) fn vectorized(&self, level: Level) -> Option<Vectorized> {
        match &self.origin {
            Origin::Typed { vectorized, .. } => vectorized(level),
            Origin::Built(_) => None,
        }
    }

    /// The CPU's form of a kernel that was made at run time. `level` must have passed its check.
    pub(crate) fn routine(
        &self,
        level: Level,
        passing: impl Iterator<Item = Passing> + Clone,
    ) -> Option<Result<Arc<Routine>>> {
        let Origin::Built(built) = &self.origin else { return None };
        let is_wanted = |(known_level, known): &(Level, Vec<Passing>)| {
            *known_level == level && known.iter().copied().eq(passing.clone())
        };
        let make = || {
            let passing: Vec<_> = passing.clone().collect();
            let program = self.trace(&passing, Approximations::Never)?;
            // LLVM, too, folds constants with this thread's arithmetic.
            let routine = with_standard_floats(|| Routine::new(&program, level, built.compiler))?;
            Ok(built.routines.add((level, passing), Arc::new(routine)).clone())
        };
        Some(built.routines.find(is_wanted).cloned().map_or_else(make, Ok))
    }
}

impl std::fmt::Debug for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Code").field(&self.name).finish()
    }
}

/// Errors hold a kernel's name for ever, so one copy of each is kept.
fn lasting(name: &str) -> &'static str {
    static NAMES: Known<String, ()> = Known::new();
    let known = NAMES.entries().find(|entry| entry.key == name);
    &known.unwrap_or_else(|| NAMES.append(name.into(), ())).key
}

/// A list that only grows. Reading takes no lock, which a fork could leave taken.
struct Known<K, V>(OnceLock<Box<Entry<K, V>>>);

struct Entry<K, V> {
    key: K,
    value: V,
    rest: Known<K, V>,
}

impl<K, V> Known<K, V> {
    const fn new() -> Self {
        Self(OnceLock::new())
    }

    fn entries(&self) -> impl Iterator<Item = &Entry<K, V>> {
        std::iter::successors(self.0.get(), |entry| entry.rest.0.get()).map(|entry| &**entry)
    }

    fn find(&self, is_wanted: impl Fn(&K) -> bool) -> Option<&V> {
        self.entries().find(|entry| is_wanted(&entry.key)).map(|entry| &entry.value)
    }

    fn add(&self, key: K, value: V) -> &V {
        &self.append(key, value).value
    }

    fn append(&self, key: K, value: V) -> &Entry<K, V> {
        let (mut new, mut end) = (Some(Box::new(Entry { key, value, rest: Self::new() })), self);
        loop {
            let entry = end.0.get_or_init(|| new.take().expect("it is placed once"));
            if new.is_none() {
                return entry;
            }
            end = &entry.rest;
        }
    }
}
