//! The programs that one device has met, each with what the device has made of it.

use super::slot::{Access, Slot};
use crate::Result;
use crate::code::{Code, CodeId};
use crate::cpu::with_standard_floats;
use crate::trace::{Approximations, Passing};
use rustc_hash::FxHashMap;
use samebits_ir::{Program, passes};
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

/// Programs are kept by content, so equal ones are prepared once. A launch finds its own by its
/// kernel, without tracing or hashing it again.
pub struct Programs<T> {
    by_kernel: Memo<(CodeId, Vec<Form>, Approximations), Cached<T>>,
    by_content: Memo<Arc<Program>, Cached<T>>,
}

pub struct Cached<T> {
    pub program: Arc<Program>,
    pub prepared: T,
}

impl<T> Default for Programs<T> {
    fn default() -> Self {
        Self { by_kernel: Memo::default(), by_content: Memo::default() }
    }
}

impl<T> Programs<T> {
    /// The program of `kernel` for slots of these forms.
    pub fn get(
        &self,
        kernel: &Code,
        forms: Vec<Form>,
        approximations: Approximations,
        prepare: impl FnOnce(&Program) -> T,
    ) -> Result<Arc<Cached<T>>> {
        self.by_kernel.get((kernel.id(), forms, approximations), |(_, forms, _)| {
            let (passing, axes): (Vec<_>, Vec<_>) =
                forms.iter().map(|f| (f.passing, f.axes)).unzip();
            let mut program = kernel.trace(&passing, approximations)?;
            if axes.iter().any(|&axes| axes > 0) {
                program = with_standard_floats(|| passes::strided(&program, &axes));
            }
            let program = Arc::new(program);
            self.by_content.get(program, |program| {
                let prepared = with_standard_floats(|| prepare(program));
                Ok(Arc::new(Cached { program: program.clone(), prepared }))
            })
        })
    }
}

/// All that a program depends on in a slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form {
    pub passing: Passing,
    /// Those of a strided array, or 0.
    axes: usize,
}

impl Form {
    pub fn of(slot: &Slot<'_>) -> Self {
        let axes = if let Slot::Strided { layout, .. } = slot { layout.axes() } else { 0 };
        Self { passing: passing(slot), axes }
    }

    pub fn dense(passing: Passing) -> Self {
        Self { passing, axes: 0 }
    }
}

pub fn passing(slot: &Slot<'_>) -> Passing {
    match slot {
        Slot::Shared(_) | Slot::Count(_) | Slot::Shape(_) => Passing::ByValue,
        Slot::Each { access, .. } | Slot::Strided { access, .. } if *access != Access::Read => {
            Passing::Writable
        }
        _ => Passing::ReadOnly,
    }
}

/// Values that are made when first asked for.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    /// No lock is held during `make`, so threads compile side by side. The first to finish wins.
    pub fn get(&self, key: K, make: impl FnOnce(&K) -> Result<Arc<V>>) -> Result<Arc<V>> {
        let map = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = map().get(&key) {
            return Ok(known.clone());
        }
        let made = make(&key)?;
        Ok(map().entry(key).or_insert(made).clone())
    }
}
