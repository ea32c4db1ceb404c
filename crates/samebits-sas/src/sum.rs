//! The one kernel of each model: the squared amplitude, summed over orientations and sizes.
//!
//! An orientation is a *tilt*, which places the c axis, and then a *spin* about that axis. What
//! depends only on the tilt is computed once for all spins.

use crate::ensemble::Ensemble;
use crate::orientation::axial;
use crate::{Error, Form, Result, Symmetry};
use samebits::prelude::*;

/// Where the detector's x and y axes lie in the particle's frame.
#[derive(Clone, Copy, Record)]
pub(crate) struct Tilt<B: Backend> {
    pub x: [F64<B>; 3],
    pub y: [F64<B>; 3],
    pub weight: F64<B>,
}

/// The cosine and sine of a turn about c, and a weight.
pub(crate) type Spin = [f64; 3];

/// Tables for the kernel.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    pub tilts: &'a [PlainTilt],
    pub spins: &'a [Spin],
    pub ensemble: &'a Ensemble,
}

/// Adds the terms at each point of the detector to its sum.
pub(crate) type Launcher = fn(&Device, &mut [f64], &[[f64; 2]], Terms<'_>) -> samebits::Result<()>;

pub(crate) fn launch<F: Form<N>, const N: usize>(
    device: &Device,
    sums: &mut [f64],
    points: &[[f64; 2]],
    Terms { tilts, spins, ensemble }: Terms<'_>,
) -> samebits::Result<()> {
    let Ensemble { values, weights, edges: [a, b, c], .. } = ensemble;
    let sizes = SizesArgs { values: values.as_chunks::<N>().0, weights, a, b, c };
    scatter::<F, N>::launch(device, sums, points, tilts, spins, sizes).run()
}

/// An [`Ensemble`] inside the kernel.
#[derive(Clone, Copy, Arguments)]
struct Sizes<const N: usize, B: Backend> {
    values: Table<[F64<B>; N]>,
    weights: Table<F64<B>>,
    /// The lengths and weights of each edge.
    a: Table<[F64<B>; 2]>,
    b: Table<[F64<B>; 2]>,
    c: Table<[F64<B>; 2]>,
}

#[kernel]
fn scatter<F: Form<N>, const N: usize, B: Backend>(
    sum: &mut F64<B>,
    point: [F64<B>; 2],
    tilts: Table<Tilt<B>>,
    spins: Table<[F64<B>; 3]>,
    sizes: Sizes<N, B>,
) {
    let (Sizes { values, weights, a, b, c }, zero) = (sizes, F64::from(0.0));
    let section = |q: [F64<B>; 3]| {
        weights
            .len()
            .fold(zero, |sum, k| F::amplitude(q, values.at(k)).square().mul_add(weights.at(k), sum))
    };
    *sum = tilts.len().fold(*sum, |sum, k| {
        let tilt = tilts.at(k);
        let along = |axis: usize| point[0].mul_add(tilt.x[axis], point[1] * tilt.y[axis]);
        let [x, y, qc] = [along(0), along(1), along(2)];
        let spun = match const { matches!(F::SYMMETRY, Symmetry::Triaxial) } {
            false => section([axial([x, y, qc])[0], zero, qc]),
            true => spins.len().fold(zero, |sum, k| {
                let [cos, sin, weight] = spins.at(k);
                let (qa, qb) = (x.mul_add(cos, y * sin), y.mul_add(cos, -(x * sin)));
                let sides = match const { [F::EDGES[0].is_some(), F::EDGES[1].is_some()] } {
                    [true, true] => slabs([qa, qb], [a, b]),
                    [true, false] => slabs([qa], [a]),
                    [false, true] => slabs([qb], [b]),
                    [false, false] => F64::from(1.0),
                };
                (section([qa, qb, qc]) * weight).mul_add(sides, sum)
            }),
        };
        let term = if const { F::EDGES[2].is_some() } { spun * slabs([qc], [c]) } else { spun };
        term.mul_add(tilt.weight, sum)
    });
}

/// The product, over `K` edges, of the mean of `(length sinc(q length / 2))²`. It takes one division.
#[kernel(inline)]
fn slabs<const K: usize, B: Backend>(q: [F64<B>; K], lengths: [Table<[F64<B>; 2]>; K]) -> F64<B> {
    // Most edges have one length. Outside their loops, the first sines overlap in time.
    let (mut halves, mut firsts) = (q, q);
    for edge in 0..K {
        // So small a q is as good as zero, and its fourth power does not underflow.
        halves[edge] = q[edge].abs().mul_add(0.5, 1e-50);
        firsts[edge] = wave(halves[edge], lengths[edge].at(Uniform::from(0)));
    }
    let (mut top, mut bottom) = (F64::from(1.0), F64::from(1.0));
    for edge in 0..K {
        let rest = lengths[edge].len() - 1;
        top *= rest.fold(firsts[edge], |sum, k| sum + wave(halves[edge], lengths[edge].at(k + 1)));
        bottom *= halves[edge];
    }
    top * (1.0 / bottom.square())
}

#[kernel(inline)]
fn wave<B: Backend>(half_q: F64<B>, [length, weight]: [F64<B>; 2]) -> F64<B> {
    Fast::sin(half_q * length).square() * weight
}

/// Runs a model's kernel in launches short enough for the caller to stop between them.
pub(crate) struct Runner<'a> {
    pub device: &'a Device,
    pub launch: Launcher,
    pub stop: &'a mut dyn FnMut() -> bool,
}

impl Runner<'_> {
    /// The most points in a launch, and about the most terms: a fraction of a second's work.
    pub fn capacity(&self) -> (usize, f64) {
        if self.device.has_own_memory() { (1 << 20, 1e10) } else { (1 << 16, 5e7) }
    }

    /// The sum of the terms at each point. The cuts between launches do not change its order.
    pub fn sums(&mut self, points: &[[f64; 2]], terms: Terms<'_>) -> Result<Vec<f64>> {
        let (most_points, most_terms) = self.capacity();
        let pairs = (most_terms / terms.ensemble.terms(terms.spins.len())) as usize;
        // Whole vectors of any processor.
        let columns = pairs.clamp(1, most_points).next_multiple_of(16);
        let mut sums = vec![0.0; points.len()];
        for (sums, points) in sums.chunks_mut(columns).zip(points.chunks(columns)) {
            // A few points leave lanes idle, and take as long as many.
            let busy = points.len().max(most_points / 64);
            for tilts in terms.tilts.chunks((pairs / busy).max(1)) {
                if (self.stop)() {
                    return Err(Error::Cancelled);
                }
                (self.launch)(self.device, sums, points, Terms { tilts, ..terms })?;
            }
        }
        Ok(sums)
    }
}
