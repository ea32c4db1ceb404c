//! Pulses with the samples that they measured.

use crate::error::{Result, no_room};
use num_complex::Complex32;
use samebits::Device;
use samebits_focus::forward::geometric;
use samebits_focus::forward::scatterer::Scatterer;
use samebits_focus::radar::collection::Collection;
use std::ops::Range;

/// A collection and its samples.
#[derive(Clone, Debug, PartialEq)]
pub struct PhaseHistory {
    collection: Collection,
    signal: Vec<Complex32>,
}

impl PhaseHistory {
    /// `signal` holds the samples of each pulse in turn. All must be finite, and at most 1e36.
    pub fn new(collection: Collection, signal: Vec<Complex32>) -> Result<Self> {
        collection.signal_shape().check_len(signal.len())?;
        collection.signal_shape().check_values(0, &signal)?;
        Ok(Self { collection, signal })
    }

    /// The geometry and frequencies.
    pub fn collection(&self) -> &Collection {
        &self.collection
    }

    /// The samples of each pulse in turn.
    pub fn signal(&self) -> &[Complex32] {
        &self.signal
    }

    /// Keeps only these pulses, counted from zero.
    pub fn select(mut self, pulses: Range<usize>) -> Result<Self> {
        self.collection = self.collection.select(pulses.clone())?;
        let samples = self.collection.samples();
        self.signal.truncate(pulses.end * samples);
        self.signal.drain(..pulses.start * samples);
        Ok(self)
    }

    /// Continues the aperture with the pulses of `next`.
    pub(crate) fn append(&mut self, next: Self) -> Result<()> {
        self.collection.append(&next.collection)?;
        let more = next.signal.len();
        self.signal.try_reserve(more).map_err(|_| no_room::<Complex32>(more))?;
        self.signal.extend(next.signal);
        Ok(())
    }
}

/// What `collection` would measure of `scatterers`, without noise.
pub fn simulate(
    device: &Device,
    collection: Collection,
    scatterers: &[Scatterer],
) -> Result<PhaseHistory> {
    let signal = geometric::signal(device, &collection, scatterers)?;
    PhaseHistory::new(collection, signal)
}
