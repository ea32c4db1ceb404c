//! A recipe with its tables on a device.

use super::recipe::{Kind, Packing, Recipe};
use super::stages::Job;
use super::{cpu, gpu};
use crate::backend::MOST_LANES;
use crate::{Axis, Buffer, Device, Error, MAX_LEN, Result};
use num_complex::{Complex32, Complex64};
use std::sync::OnceLock;

/// The transform of lines of one length. That of complex lines serves both directions.
pub struct Plan {
    /// The bytes in a real number.
    pub word: usize,
    pub recipe: Recipe,
    pub tables: Buffer<u8>,
    /// A GPU's, by direction and by whether the lines are strided.
    launches: [[OnceLock<Vec<gpu::Launch>>; 2]; 2],
}

/// Whether an array of `axis` and its transform by `recipe` are within the limits.
pub fn check_size(recipe: &Recipe, axis: Axis, argument: &'static str) -> Result<()> {
    let longest = axis.len.max(recipe.len).max(recipe.points);
    let len = axis.lines().saturating_mul(longest.max(recipe.packings[1].elements(recipe.len)));
    match len <= MAX_LEN {
        true => Ok(()),
        false => Err(Error::TooLong { kernel: "fft", argument, len, limit: MAX_LEN }),
    }
}

impl Plan {
    pub fn new(device: &Device, word: usize, recipe: Recipe) -> Result<Self> {
        if word == 8 && !device.has_f64() {
            return Err(Error::NeedsF64 { kernel: "fft", device: device.name().into() });
        }
        // The caller's device may be interrupted, and its tables would then be wrong for good.
        let host = Device::request().name("cpu").threads(1).open()?;
        let size = 2 * word;
        // A CPU loads a twiddle for each lane, even if it is idle.
        let mut tables = host.zeros::<u8>((recipe.entries + MOST_LANES) * size)?;
        let bytes = tables.on_host_mut().expect("they are on the host");
        recipe.fill_tables(&host, |place, Complex64 { re, im }| {
            let entry = &mut bytes[place * size..][..size];
            match word {
                4 => {
                    entry.copy_from_slice(bytemuck::bytes_of(&Complex32::new(re as f32, im as f32)))
                }
                _ => entry.copy_from_slice(bytemuck::bytes_of(&[re, im])),
            }
        })?;
        if let Some(bluestein) = recipe.bluestein {
            let place = bluestein.filter * size..(bluestein.filter + recipe.points) * size;
            let (direct, mut filter) = (recipe.direct(), host.upload(&bytes[place.clone()])?);
            let filter = filter.on_host_mut().expect("it is on the host");
            let (direction, axis) = (Kind::Ifft.direction(), Axis::flat(recipe.points));
            let job = Job { recipe: &direct, direction, axis, scale: 1.0, word, in_place: true };
            cpu::Schedule::new(&host, job, bytes)?.run(None, filter);
            bytes[place].copy_from_slice(filter);
        }
        if !device.is_cpu() {
            tables = device.upload(bytes)?;
        }
        Ok(Self { word, recipe, tables, launches: Default::default() })
    }

    /// `kind` is the recipe's, or its inverse if that is complex.
    pub fn job(&self, kind: Kind, axis: Axis, scale: f64) -> Job<'_> {
        let Self { word, ref recipe, .. } = *self;
        let scale = if recipe.packings[0] == Packing::Half { 2.0 * scale } else { scale };
        Job { recipe, direction: kind.direction(), axis, scale, word, in_place: false }
    }

    /// The launches of one of its jobs, on its own GPU.
    pub fn launches(&self, device: &Device, job: Job<'_>) -> &[gpu::Launch] {
        let launches = &self.launches[job.direction as usize][usize::from(job.axis.inner > 1)];
        launches.get_or_init(|| gpu::launches(job, device.block_limits().expect("it is a GPU")))
    }
}
