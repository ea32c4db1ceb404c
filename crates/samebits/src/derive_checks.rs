//! Lets a derive turn a field that lacks a trait into one error.
//!
//! A failed constant is reported once, and the compiler says nothing more of a type that depends on
//! it. So a derive asserts on [`Probe`] in a constant, and names each field's type through [`Checked`].

#![expect(missing_docs, reason = "only the derives use it")]

use crate::signature::Parameters;
use crate::{Host, Record, Value};
use std::marker::PhantomData;

/// Tells which traits `T` has: an inherent constant hides that of [`Lacks`] only where it applies.
pub struct Probe<T>(PhantomData<T>);

pub trait Lacks {
    const COPY: bool = false;
    const VALUE: bool = false;
    const RECORD: bool = false;
    const PARAMETER: bool = false;
}

impl<T> Lacks for Probe<T> {}

impl<T: Copy> Probe<T> {
    pub const COPY: bool = true;
}

impl<T: Value<Host>> Probe<T> {
    pub const VALUE: bool = true;
}

impl<T: Record> Probe<T> {
    pub const RECORD: bool = true;
}

impl<T: Parameters> Probe<T> {
    pub const PARAMETER: bool = true;
}

/// `T`, once `CHECK` has been evaluated.
pub type Checked<T, const CHECK: bool> = <T as After<CHECK>>::Type;

pub trait After<const CHECK: bool> {
    type Type;
}

impl<T> After<true> for T {
    type Type = T;
}
