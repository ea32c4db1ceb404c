//! The loads and stores of a program for blocks. Nothing checks their places.

use super::tape::build;
use super::tracer::{Address, Tracer, define, variables, with_variables};
use crate::lanes::record::{self, size};
use crate::{Int, Integer, Mask, Operand, Record, U32};
use samebits_ir::{Atomic, Memory, Op, Type, Unary, Var};
use std::marker::PhantomData;

/// A thread's place in an array of records, in global or shared memory.
#[derive(Clone, Copy)]
pub(crate) struct Pointer<R> {
    base: Var,
    /// In bytes. An instruction adds it for nothing.
    offset: usize,
    record: PhantomData<R>,
}

impl<R: Record<Backend = Tracer>> Pointer<R> {
    pub(super) fn new(base: Var, offset: usize) -> Self {
        Self { base, offset, record: PhantomData }
    }

    /// The place `index` records further on.
    pub fn at(self, index: impl Operand<U32<Tracer>, Tracer>) -> Self {
        Self { base: advance(self.base, index.lanes(), size::<R>()), ..self }
    }

    /// The same for a constant, of less than 2 GiB.
    pub fn plus(self, records: usize) -> Self {
        Self { offset: self.offset + records * size::<R>(), ..self }
    }

    /// The same place, as one of other records.
    pub fn cast<Q: Record<Backend = Tracer>>(self) -> Pointer<Q> {
        Pointer::new(self.base, self.offset)
    }

    /// The address as one variable.
    pub fn address(self) -> Var {
        match self.offset {
            0 => self.base,
            offset => advance(self.base, (offset as u32).into(), 1),
        }
    }

    pub fn load(self) -> R {
        self.load_run(1)[0]
    }

    /// The record where `mask` is set. The other threads touch no memory, and get `otherwise`.
    pub fn load_if(self, mask: Mask<Tracer>, otherwise: R) -> R {
        mask.rare(otherwise, || self.load())
    }

    /// Every NaN is made the same, except in shared memory.
    pub fn store(self, record: R) {
        self.store_run(&[record]);
    }

    /// Loads `count` neighbours. The place must be aligned to the largest power of two, up to 16, that
    /// divides their bytes.
    pub fn load_run(self, count: usize) -> Vec<R> {
        if const { R::MIXED } {
            // SAFETY: the tracer touches no memory.
            let load = |k| unsafe { record::load(Address::Pointer(self.plus(k).address())) };
            return (0..count).map(load).collect();
        }
        let zero = R::zero();
        let fields = variables(zero);
        let words = load_words(self.base, self.offset, &fields.repeat(count));
        words.chunks(fields.len()).map(|record| with_variables(zero, record.into())).collect()
    }

    /// Stores neighbours, at a place that is aligned as for [`load_run`](Self::load_run).
    pub fn store_run(self, records: &[R]) {
        if const { R::MIXED } {
            for (k, &record) in records.iter().enumerate() {
                // SAFETY: the tracer touches no memory.
                unsafe { record::store(Address::Pointer(self.plus(k).address()), record) };
            }
            return;
        }
        let words: Vec<_> = records.iter().flat_map(|&record| variables(record)).collect();
        store_words(self.base, self.offset, &words);
    }
}

impl<T: Integer> Pointer<Int<T, Tracer>> {
    /// Changes the word in one step, which no other thread's can interrupt. A claim gives what it was.
    pub fn atomic(self, op: Atomic, value: Int<T, Tracer>) -> Option<Int<T, Tracer>> {
        let (address, var) = (self.address(), variables(value)[0]);
        build(|builder| builder.atomic(op, address, var))
            .map(|found| with_variables(value, vec![found]))
    }

    /// Stores `name` if the word is zero, and tells whether the word is `name` now.
    pub fn claim(self, name: Int<T, Tracer>) -> Mask<Tracer> {
        let found = self.atomic(Atomic::Claim, name).expect("a claim gives what it found");
        found.eq(Int::wrap(0)) | found.eq(name)
    }
}

fn type_of(var: Var) -> Type {
    build(|builder| builder.type_of(var))
}

fn advance(address: Var, records: U32<Tracer>, size: usize) -> Var {
    define(type_of(address), Op::Advance { address, records: records.0.0, size })
}

fn bitcast(var: Var, ty: Type) -> Var {
    if type_of(var) == ty { var } else { define(ty, Op::Unary(Unary::Bitcast, var)) }
}

/// The type in which `words` move, and how many of them one access takes.
fn access(words: &[Var]) -> (Type, usize) {
    let ty = type_of(words[0]);
    (ty, 1 << (words.len() | (16 / ty.bytes())).trailing_zeros())
}

/// Loads scalars of the types of `like`, which all have one size.
fn load_words(base: Var, offset: usize, like: &[Var]) -> Vec<Var> {
    let (ty, width) = access(like);
    let load = |first| build(|builder| builder.load(ty, width, base, offset + first * ty.bytes()));
    let words = (0..like.len()).step_by(width).flat_map(load);
    words.zip(like).map(|(word, &like)| bitcast(word, type_of(like))).collect()
}

fn store_words(base: Var, offset: usize, words: &[Var]) {
    let (ty, width) = access(words);
    let is_result = type_of(base) != Type::Address(Memory::Shared);
    let stored = |&word: &Var| match type_of(word) {
        real @ (Type::F32 | Type::F64) if is_result => {
            bitcast(define(real, Op::Unary(Unary::Canonicalize, word)), ty)
        }
        _ => bitcast(word, ty),
    };
    for (number, piece) in words.chunks(width).enumerate() {
        let piece: Vec<_> = piece.iter().map(stored).collect();
        build(|builder| builder.store(&piece, base, offset + number * width * ty.bytes()));
    }
}
