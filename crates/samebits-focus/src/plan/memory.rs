//! The memory that a step of the work takes, as a function of the slab and the batch.

use num_complex::Complex32;
use std::ops::Add;

pub const COMPLEX: usize = size_of::<Complex32>();

/// Bytes in one memory: `fixed + pulses * pulse + rows * (row + pulses * pulse_and_row)`, for a batch
/// of pulses and a slab of rows of tiles.
#[derive(Clone, Copy, Default)]
pub struct Bytes {
    pub fixed: usize,
    pub pulse: usize,
    pub row: usize,
    pub pulse_and_row: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub host: Bytes,
    pub device: Bytes,
}

impl Bytes {
    pub fn of(self, pulses: usize, rows: usize) -> usize {
        self.fixed + pulses * self.pulse + rows * (self.row + pulses * self.pulse_and_row)
    }

    /// How many rows of tiles fit in `room` beside a batch.
    pub fn rows(self, room: usize, pulses: usize) -> usize {
        (room - self.of(pulses, 0)) / (self.row + pulses * self.pulse_and_row)
    }
}

impl Footprint {
    /// Tables are made on the host and copied, so they count on both sides.
    pub fn of_tables(fixed: usize) -> Self {
        let bytes = Bytes { fixed, ..Bytes::default() };
        Self { host: bytes, device: bytes }
    }

    pub fn on_device(device: Bytes) -> Self {
        Self { device, ..Self::default() }
    }
}

impl Add for Bytes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            pulse: self.pulse + other.pulse,
            row: self.row + other.row,
            pulse_and_row: self.pulse_and_row + other.pulse_and_row,
        }
    }
}

impl Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { host: self.host + other.host, device: self.device + other.device }
    }
}
