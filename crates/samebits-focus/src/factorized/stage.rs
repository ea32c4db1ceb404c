//! One stage at work: it takes batches of inputs, and gives chunks of virtual pulses as they are finished.

use super::decimation::Decimation;
use super::filter::TAPS;
use super::kernels::{
    InputRowsArgs, MergeWeightsArgs, PlainResampling, RowBatch, RowBatchArgs, Rows, RowsArgs,
    ShiftsArgs, find_shift, merge, resample, shift,
};
use super::sampling::RangeSampling;
use crate::backprojection::illumination::PulseTables;
use crate::plan::profile_model::PlainRangePhase;
use crate::profiles::batch::ProfileBatch;
use crate::radar::troposphere::PlainSite;
use num_complex::Complex32;
use samebits::prelude::*;
use samebits::{Argument, Host, Result};
use std::collections::VecDeque;
use std::ops::Range;

/// What the stages of one image share.
pub struct Shared {
    pub device: Device,
    pub sampling: RangeSampling,
    pub filter: Buffer<[f32; TAPS]>,
}

/// The finished rows of some virtual pulses.
pub struct Chunk<'a> {
    pub pulses: Range<usize>,
    /// Every virtual pulse of the stage.
    pub tables: &'a PulseTables,
    /// For each of `pulses`, the echo from each subimage's centre.
    pub centres: &'a Buffer<PlainRangePhase>,
    pub subimages: usize,
    pub row_len: usize,
    samples: &'a Buffer<Complex32>,
}

impl<'a> Chunk<'a> {
    pub fn rows(&self) -> impl Argument<'a, Rows<Host>> + use<'a> {
        // The last chunk has room for more pulses than it has.
        let stride = (self.samples.len() / self.subimages) as u32;
        RowsArgs { samples: self.samples, stride, len: self.row_len as u32 }
    }
}

pub fn row_batch<'a>(
    taken: &'a Buffer<u32>,
    pulses: &Range<usize>,
) -> impl Argument<'a, RowBatch<Host>> + use<'a> {
    RowBatchArgs { taken, first_pulse: pulses.start as u32, pulses: pulses.len() as u32 }
}

pub type Sink<'a> = &'a mut dyn FnMut(Chunk<'_>) -> Result<()>;

/// A stage's subimages that hold one slab of the image.
pub struct SlabSubimages {
    pub centres: Buffer<PlainSite>,
    /// Range tables of the inputs that each takes, and of its virtual pulses.
    pub inputs: Buffer<u32>,
    pub outputs: Buffer<u32>,
    /// Which of the previous stage's subimages each is in.
    pub parents: Buffer<u32>,
    /// The virtual pulses in a chunk.
    pub chunk: usize,
}

pub struct Stage {
    pub decimation: Decimation,
    tables: PulseTables,
    weights: MergeWeightsArgs<Buffer<u32>, Buffer<f32>>,
    row_len: usize,
    subimages: SlabSubimages,

    centres: Buffer<PlainRangePhase>,
    shifts: ShiftsArgs<Buffer<[f32; TAPS]>, Buffer<Complex32>, Buffer<u32>>,
    /// The last batch of inputs, around this stage's subimages.
    inputs: Buffer<Complex32>,
    /// The chunks that wait for more inputs, each with its number.
    open: VecDeque<(usize, Buffer<Complex32>)>,
    spare: Vec<Buffer<Complex32>>,
}

impl Stage {
    /// It has no subimages until it [turns to](Self::turn_to) a slab.
    pub fn new(
        device: &Device,
        row_len: usize,
        decimation: Decimation,
        tables: PulseTables,
    ) -> Result<Self> {
        let (inputs, weights) =
            (device.upload(&decimation.table())?, device.upload(&decimation.weights)?);
        let [none, outputs, parents] = [(); 3].map(|()| device.buffer());
        Ok(Self {
            decimation,
            tables,
            weights: MergeWeightsArgs { inputs, weights },
            row_len,
            subimages: SlabSubimages {
                centres: device.buffer(),
                inputs: none,
                outputs,
                parents,
                chunk: 1,
            },
            centres: device.buffer(),
            shifts: ShiftsArgs {
                taps: device.buffer(),
                phasors: device.buffer(),
                starts: device.buffer(),
            },
            inputs: device.buffer(),
            open: VecDeque::new(),
            spare: Vec::new(),
        })
    }

    /// Forgets any unfinished image.
    pub fn reset(&mut self) {
        self.spare.extend(self.open.drain(..).map(|(_, rows)| rows));
    }

    pub fn turn_to(&mut self, subimages: SlabSubimages) {
        self.spare.clear();
        self.subimages = subimages;
    }

    /// Takes a batch of the collection's own pulses, which `tables` describe.
    pub fn take_profiles(
        &mut self,
        shared: &Shared,
        profiles: &ProfileBatch<'_, 4>,
        tables: &PulseTables,
        resamplings: &Buffer<PlainResampling>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let (Shared { device, sampling, .. }, pulses) = (shared, &profiles.pulses);
        sampling.locate(device, tables, pulses, &self.subimages.centres, &mut self.centres)?;
        let (size, batch) =
            ([self.centres.len(), self.row_len], row_batch(&self.subimages.inputs, pulses));
        resample::launch(device, size, batch, &self.centres, resamplings, profiles.argument())
            .write(&mut self.inputs)?;
        self.merge(shared, pulses, sink)
    }

    /// Takes a chunk from the stage before.
    pub fn take(&mut self, shared: &Shared, chunk: Chunk<'_>, sink: Sink<'_>) -> Result<()> {
        let (Shared { device, sampling, filter }, pulses) = (shared, &chunk.pulses);
        let SlabSubimages { centres: sites, inputs, parents, .. } = &self.subimages;
        sampling.locate(device, chunk.tables, pulses, sites, &mut self.centres)?;
        let ShiftsArgs { taps, phasors, starts } = &mut self.shifts;
        let (size, spare) =
            ([pulses.len(), sites.len()], chunk.row_len as f64 - self.row_len as f64);
        find_shift::launch(
            device,
            size,
            &self.centres,
            parents,
            chunk.subimages as u32,
            chunk.centres,
            filter,
            spare,
        )
        .write((&mut *taps, &mut *phasors, &mut *starts))?;
        let shifts = ShiftsArgs { taps: &*taps, phasors: &*phasors, starts: &*starts };
        let size = [self.centres.len(), self.row_len];
        shift::launch(device, size, row_batch(inputs, pulses), shifts, parents, chunk.rows())
            .write(&mut self.inputs)?;
        self.merge(shared, pulses, sink)
    }

    fn merge(&mut self, shared: &Shared, inputs: &Range<usize>, sink: Sink<'_>) -> Result<()> {
        let (outputs, chunk) = (self.decimation.taking(inputs), self.subimages.chunk);
        let touched = outputs.start / chunk..outputs.end.div_ceil(chunk);
        self.flush(shared, touched.start, sink)?;
        for number in touched {
            let size = [chunk * self.subimages.centres.len(), self.row_len];
            let place = self.open.iter().position(|open| open.0 == number);
            if place.is_none() {
                let rows =
                    self.spare.pop().map_or_else(|| shared.device.zeros(size[0] * size[1]), Ok)?;
                self.open.push_back((number, rows));
            }
            let last = self.open.len() - 1;
            merge::launch(
                &shared.device,
                size,
                &mut self.open[place.unwrap_or(last)].1,
                u32::from(place.is_some()),
                row_batch(&self.subimages.outputs, &(number * chunk..(number + 1) * chunk)),
                MergeWeightsArgs { inputs: &self.weights.inputs, weights: &self.weights.weights },
                InputRowsArgs {
                    samples: &self.inputs,
                    first: inputs.start as u32,
                    count: inputs.len() as u32,
                },
            )
            .run()?;
            if self.decimation.inputs[self.pulses_of(number).end - 1].end <= inputs.end {
                self.flush(shared, number + 1, sink)?;
            }
        }
        Ok(())
    }

    fn pulses_of(&self, number: usize) -> Range<usize> {
        let chunk = self.subimages.chunk;
        number * chunk..self.decimation.places.len().min((number + 1) * chunk)
    }

    /// Hands on the open chunks whose numbers are below `end`.
    pub fn flush(&mut self, shared: &Shared, end: usize, sink: Sink<'_>) -> Result<()> {
        while let Some((number, rows)) = self.open.pop_front_if(|open| open.0 < end) {
            let (pulses, sites, tables) =
                (self.pulses_of(number), &self.subimages.centres, &self.tables);
            shared.sampling.locate(&shared.device, tables, &pulses, sites, &mut self.centres)?;
            let (centres, subimages, row_len) = (&self.centres, sites.len(), self.row_len);
            sink(Chunk { pulses, tables, centres, subimages, row_len, samples: &rows })?;
            self.spare.push(rows);
        }
        Ok(())
    }
}
