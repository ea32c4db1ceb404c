//! Indices whose constant part is kept apart, since an instruction adds that to an address for nothing.

use crate::trace::{Pointer, Tracer};
use crate::{Mask, Record, U32};
use std::ops::{Add, Mul};

/// `lane + offset`, where `lane` is at most `most`.
#[derive(Clone, Copy)]
pub struct Offset {
    pub lane: U32<Tracer>,
    most: usize,
    pub offset: usize,
}

impl Offset {
    /// `lane` is below `count`.
    pub fn below(lane: U32<Tracer>, count: usize) -> Self {
        Self { lane: if count == 1 { 0.into() } else { lane }, most: count - 1, offset: 0 }
    }

    pub fn value(self) -> U32<Tracer> {
        self.lane + self.offset as u32
    }

    /// Whether it is zero, unless it never is.
    pub fn is_zero(self) -> Option<Mask<Tracer>> {
        (self.offset == 0).then(|| self.lane.eq(0))
    }

    /// The nearest index below `count`, and whether that is this one, unless it always is.
    pub fn clamped(self, count: usize) -> (Self, Option<Mask<Tracer>>) {
        if self.offset + self.most < count {
            return (self, None);
        }
        let value = self.value();
        (Self::below(value.min(count as u32 - 1), count), Some(value.lt(count as u32)))
    }

    /// `total - self`, which must be known not to be negative.
    pub fn taken_from(self, total: usize) -> Self {
        Self { lane: self.most as u32 - self.lane, offset: total - self.offset - self.most, ..self }
    }

    /// The quotient and the remainder.
    pub fn divided(self, divisor: usize) -> (Self, Self) {
        let (whole, rest) = (self.offset / divisor, Self { offset: self.offset % divisor, ..self });
        let most = rest.offset + rest.most;
        if most < divisor {
            return (Self::below(0.into(), 1) + whole, rest);
        }
        let quotient = quotient(rest.value(), most as u64, divisor as u64);
        let remainder = match divisor.is_power_of_two() {
            true => rest.value() & (divisor as u32 - 1),
            false => rest.value() - quotient * divisor as u32,
        };
        (Self::below(quotient, most / divisor + 1) + whole, Self::below(remainder, divisor))
    }

    /// The place of this index in an array.
    pub fn within<R: Record<Backend = Tracer>>(self, array: Pointer<R>) -> Pointer<R> {
        const LARGEST_OFFSET: usize = 1 << 26;
        match self.offset <= LARGEST_OFFSET {
            true => array.at(self.lane).plus(self.offset),
            false => array.at(self.value()),
        }
    }
}

/// Divides a number of at most `most`. A small one takes only a product and a shift.
fn quotient(number: U32<Tracer>, most: u64, divisor: u64) -> U32<Tracer> {
    let factors = (0..32).map(|shift| (shift, (1u64 << shift).div_ceil(divisor)));
    let mut exact = factors.filter(|&(shift, factor)| {
        (factor * divisor - (1 << shift)) * most < 1 << shift && factor * most < 1 << 32
    });
    exact
        .next()
        .map_or_else(|| number / divisor as u32, |(by, factor)| (number * factor as u32) >> by)
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (most, offset) = (self.most + other.most, self.offset + other.offset);
        Self { lane: self.lane + other.lane, most, offset }
    }
}

impl Add<usize> for Offset {
    type Output = Self;

    fn add(self, more: usize) -> Self {
        Self { offset: self.offset + more, ..self }
    }
}

impl Mul<usize> for Offset {
    type Output = Self;

    fn mul(self, by: usize) -> Self {
        Self { lane: self.lane * by as u32, most: self.most * by, offset: self.offset * by }
    }
}
