//! A recipe with its tables on a device, and the arrays that it reads and writes.

use super::recipe::{Kind, Packing, Recipe};
use super::stages::Job;
use super::{cpu, gpu};
use crate::backend::MOST_LANES;
use crate::cpu::{Level, with_standard_floats};
use crate::device::{Place, zeroed_vec};
use crate::{Axis, Buffer, Device, Error, Float, MAX_LEN, Result};
use num_complex::{Complex32, Complex64};
use std::sync::OnceLock;

/// All the code that depends on the precision. It is compiled in the crate that names the precision.
#[derive(Clone, Copy)]
pub struct Precision {
    /// The bytes in a real number.
    pub word: usize,
    kernels: fn(Level) -> cpu::Kernels,
    trace: fn(gpu::Arrays<'_>),
}

impl Precision {
    pub fn of<T: Float>() -> Self {
        Self { word: size_of::<T>(), kernels: cpu::Kernels::of::<T>, trace: gpu::trace::<T> }
    }

    pub fn check(self, device: &Device) -> Result<()> {
        match self.word == 4 || device.has_f64() {
            true => Ok(()),
            false => Err(Error::NeedsF64 { kernel: "fft", device: device.name().into() }),
        }
    }
}

/// The transform of lines of one length. That of complex lines serves both directions.
pub struct Plan {
    pub precision: Precision,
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
    pub fn new(device: &Device, precision: Precision, recipe: Recipe) -> Result<Self> {
        // The caller's device may be interrupted, and its tables would then be wrong for good.
        let host = Device::request().name("cpu").threads(1).open()?;
        let (word, size) = (precision.word, 2 * precision.word);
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
            let (direct, mut filter) = (recipe.direct(), zeroed_vec::<u64>(place.len() / 8)?);
            let (direction, axis) = (Kind::Ifft.direction(), Axis::flat(recipe.points));
            let job = Job { recipe: &direct, direction, axis, scale: 1.0, word };
            let kernels = (precision.kernels)(host.level().expect("it is a CPU"));
            let filter = bytemuck::cast_slice_mut(&mut filter);
            cpu::run((&host, kernels), job, bytes, (&bytes[place.clone()], filter))?;
            bytes[place].copy_from_slice(filter);
        }
        if !device.is_cpu() {
            tables = device.upload(bytes)?;
        }
        Ok(Self { precision, recipe, tables, launches: Default::default() })
    }

    /// Transforms the lines of `from`, and multiplies them by `scale`.
    ///
    /// # Safety
    /// `device` must be the plan's, and `kind` the recipe's or its complex inverse. `axis` is not empty, and
    /// has passed [`check_size`]. The arrays are in host memory or the device's, are aligned for their
    /// elements, and hold the input and the output.
    pub unsafe fn run(
        &self,
        device: &Device,
        (kind, axis): (Kind, Axis),
        scale: f64,
        from: Place<'_>,
        to: Place<'_>,
    ) -> Result<()> {
        let Self { precision, recipe, tables, launches } = self;
        let scale = if recipe.packings[0] == Packing::Half { 2.0 * scale } else { scale };
        let job = Job { recipe, direction: kind.direction(), axis, scale, word: precision.word };
        let [from_bytes, to_bytes] = [0, 1].map(|side| {
            let words = if recipe.packings[side].is_real() { 1 } else { 2 };
            axis.lines() * job.lens()[side] * words * job.word
        });
        let Some(limits) = device.block_limits() else {
            let to = match to {
                Place::HostMut(bytes) => Some(bytes),
                Place::BufferMut(storage) => storage.host_bytes_mut(),
                _ => None,
            };
            let (Some(level), Some(tables), Some(from), Some(to)) =
                (device.level(), tables.on_host(), from.host_bytes(), to)
            else {
                unreachable!("a CPU has only host memory");
            };
            let arrays = (&from[..from_bytes], &mut to[..to_bytes]);
            return cpu::run((device, (precision.kernels)(level)), job, tables, arrays);
        };

        let launches = &launches[job.direction as usize][usize::from(axis.inner > 1)];
        let launches = launches.get_or_init(|| gpu::launches(job, limits));
        let mut uploaded;
        let from = match from.storage() {
            Some(storage) => storage,
            None => {
                uploaded = device.scratch(from_bytes)?;
                uploaded.write(from.host_bytes().expect("it is no buffer"))?;
                &uploaded.storage
            }
        };
        // SAFETY: passed on to the caller.
        let run = |to: &mut _| unsafe {
            gpu::run((device, precision.trace), (job, launches), &tables.storage, (from, to))
        };
        with_standard_floats(|| match to {
            Place::BufferMut(storage) => run(storage),
            Place::HostMut(bytes) => {
                let mut results = device.scratch(to_bytes)?;
                run(&mut results.storage)?;
                results.read(bytes)
            }
            _ => unreachable!("an output is writable"),
        })
    }
}
