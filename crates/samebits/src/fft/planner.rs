//! NumPy's transforms, with a cache of their plans.

use super::chain::Chain;
use super::plan::{Plan, check_size};
use super::recipe::{Kind, Recipe};
use super::transform::{Sweep, Transform, elements};
use crate::device::{Interrupt, Place, zeroed_vec};
use crate::launch::ArrayMut;
use crate::{Axis, Device, Element, Error, Float, Result, Sink, Source};
use num_complex::Complex;
use std::sync::{Arc, Mutex, PoisonError};

/// The most that a planner keeps, besides its latest plan.
const KEPT_PLANS: usize = 64;
const KEPT_BYTES: usize = 256 << 20;

/// NumPy's transforms on one device, in `f32` or `f64`. Threads may share it.
///
/// A line's bits depend on nothing but that line. Along several axes, the result is that of one axis
/// after another. Each method checks its arguments before it writes anything.
///
/// It keeps the plans of the latest 64 lengths, as far as their tables fit in 256 MiB.
pub struct Planner {
    device: Device,
    /// The latest is last.
    plans: Arc<Mutex<Vec<Arc<Plan>>>>,
}

impl Planner {
    /// A planner without plans.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), plans: Arc::default() }
    }

    /// The same planner, whose transforms on a CPU poll `interrupt`.
    #[doc(hidden)]
    pub fn with_interrupt(&self, interrupt: Arc<Interrupt>) -> Self {
        Self { device: self.device.with_interrupt(interrupt), plans: self.plans.clone() }
    }

    /// NumPy's `fft` and `fftn`: `out[k] = sum over j of x[j] exp(-2 pi i j k / n)` along each axis.
    pub fn fft<T: Float>(
        &self,
        x: Source<'_, Complex<T>>,
        transform: Transform<'_>,
        out: Sink<'_, Complex<T>>,
    ) -> Result<()> {
        self.run((Kind::Fft, size_of::<T>()), x, transform, out)
    }

    /// NumPy's `ifft` and `ifftn`, the inverse of [`fft`](Self::fft).
    pub fn ifft<T: Float>(
        &self,
        x: Source<'_, Complex<T>>,
        transform: Transform<'_>,
        out: Sink<'_, Complex<T>>,
    ) -> Result<()> {
        self.run((Kind::Ifft, size_of::<T>()), x, transform, out)
    }

    /// NumPy's `rfft` and `rfftn`: of the last of the axes, only the first `n / 2 + 1` bins.
    pub fn rfft<T: Float>(
        &self,
        x: Source<'_, T>,
        transform: Transform<'_>,
        out: Sink<'_, Complex<T>>,
    ) -> Result<()> {
        self.run((Kind::Rfft, size_of::<T>()), x, transform, out)
    }

    /// NumPy's `irfft` and `irfftn`, the inverse of [`rfft`](Self::rfft). An odd length must be given.
    ///
    /// The imaginary parts of bins 0 and `n / 2`, which a real line's would not have, are ignored.
    pub fn irfft<T: Float>(
        &self,
        x: Source<'_, Complex<T>>,
        transform: Transform<'_>,
        out: Sink<'_, T>,
    ) -> Result<()> {
        self.run((Kind::Irfft, size_of::<T>()), x, transform, out)
    }

    fn run<X: Element, Y: Element>(
        &self,
        (kind, word): (Kind, usize),
        x: Source<'_, X>,
        transform: Transform<'_>,
        mut out: Sink<'_, Y>,
    ) -> Result<()> {
        let (mut sweeps, shape) = transform.sweeps(kind)?;
        let (count, results) = (elements(transform.shape), elements(&shape));
        let mismatch = |argument, len, expected| match len == expected {
            true => Ok(()),
            false => Err(Error::LengthMismatch { kernel: "fft", argument, len, expected }),
        };
        match x {
            Source::Value(_) => {}
            Source::Slice(slice) => mismatch("x", slice.len(), count)?,
            Source::Buffer(buffer) => {
                mismatch("x", buffer.len(), count)?;
                self.device.check_owner("fft", "x", &buffer.storage)?;
            }
        }
        match &out {
            Sink::Slice(slice) => mismatch("out", slice.len(), results)?,
            Sink::Vec(_) => {}
            Sink::Buffer(buffer) => self.device.check_owner("fft", "out", &buffer.storage)?,
        }
        let plans = self.prepare(word, &mut sweeps, [count, results])?;
        if results == 0 {
            return out.prepare(&self.device, "fft", 0);
        }
        let jobs = plans.iter().zip(&sweeps);
        let jobs =
            jobs.map(|(plan, sweep)| (&**plan, plan.job(sweep.kind, sweep.axis, sweep.scale)));
        let chain = Chain::new(&self.device, &jobs.collect::<Vec<_>>())?;

        let mut filled;
        let from = match x {
            Source::Slice(slice) if count > 0 => Place::Host(bytemuck::cast_slice(slice)),
            Source::Buffer(buffer) if count > 0 => Place::Buffer(&buffer.storage),
            _ => {
                filled = zeroed_vec(sweeps[0].axis.elements())?;
                if let (Source::Value(value), 1..) = (x, count) {
                    filled.fill(value);
                }
                Place::Host(bytemuck::cast_slice(&filled))
            }
        };
        out.prepare(&self.device, "fft", results)?;
        // SAFETY: the arrays were checked, or made for the sweeps.
        unsafe { chain.run(from, out.place_mut().0) }
    }

    /// The plan of each sweep. It leaves no sweeps if there are no results, and otherwise some, whose
    /// inputs are not empty: an empty array is to be replaced by zeros.
    fn prepare(
        &self,
        word: usize,
        sweeps: &mut Vec<Sweep>,
        [count, results]: [usize; 2],
    ) -> Result<Vec<Arc<Plan>>> {
        if results == 0 {
            sweeps.clear();
        } else if sweeps.is_empty() {
            let axis = Axis { outer: count, len: 1, inner: 1 };
            sweeps.push(Sweep { kind: Kind::Fft, len: 1, axis, scale: 1.0 });
        }
        for Sweep { axis: Axis { outer, len, inner }, .. } in sweeps.iter_mut() {
            [outer, len, inner].into_iter().for_each(|extent| *extent = 1.max(*extent));
        }
        // All are checked before any is made, which can take long.
        let known = |sweep: &Sweep| {
            let plan = self.find(word, sweep);
            match &plan {
                Some(plan) => check_size(&plan.recipe, sweep.axis, "x"),
                None => check_size(&Recipe::new(sweep.kind, sweep.len), sweep.axis, "x"),
            }
        };
        sweeps.iter().try_for_each(known)?;
        sweeps.iter().map(|sweep| self.plan(word, sweep)).collect()
    }

    /// The sweep's plan, if it is kept. It becomes the latest.
    fn find(&self, word: usize, sweep: &Sweep) -> Option<Arc<Plan>> {
        let key = (word, sweep.len, sweep.kind.packings(sweep.len));
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |plan: &Arc<Plan>| (plan.word, plan.recipe.len, plan.recipe.packings) == key;
        let place = plans.iter().rposition(fits)?;
        plans[place..].rotate_left(1);
        plans.last().cloned()
    }

    fn plan(&self, word: usize, sweep: &Sweep) -> Result<Arc<Plan>> {
        if let Some(plan) = self.find(word, sweep) {
            return Ok(plan);
        }
        let plan = Arc::new(Plan::new(&self.device, word, Recipe::new(sweep.kind, sweep.len))?);
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = |plans: &[Arc<Plan>]| plans.iter().map(|plan| plan.tables.len()).sum::<usize>();
        while plans.len() >= KEPT_PLANS || bytes(&plans) > KEPT_BYTES {
            plans.remove(0);
        }
        plans.push(plan.clone());
        Ok(plan)
    }
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Planner(on {})", self.device.name())
    }
}
