//! Rules that average over all directions of q.
//!
//! The intensity of a particle of diameter D has next to no spherical harmonics beyond degree qD.
//! Gauss-Legendre's rule in the cosine of the polar angle, and even steps in the azimuth, are exact
//! up to a degree. Symmetry leaves one octant, in which each node is worth four degrees.

use crate::error::{Error, Result};
use crate::sum::Spin;
use samebits::math::consts::PI;
use samebits::math::scalar::{cbrt, sincos};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// The largest q times diameter in an orientation average.
pub(crate) const MAX_PHASE: f64 = 1e6;

/// The nodes in a quarter turn that average an intensity whose q times diameter is `phase`.
pub(crate) fn nodes_for(phase: f64) -> usize {
    // Harmonics fall away as Bessel functions do, over a width of the cube root.
    let degree = phase + 9.0 * cbrt(phase) + 4.0;
    round_up((degree / 4.0).ceil() as usize)
}

/// The sine, cosine and weight of the polar angles of several rules, and where each q's lie among them.
type PolarRules = (Vec<[f64; 3]>, Vec<Range<usize>>);

/// The rules that average a particle of this diameter at each q, for the Python package's own forms.
pub fn polar_rules(q: &[f64], diameter: f64) -> Result<PolarRules> {
    if let Some(&q) = q.iter().find(|&q| !(0.0..=MAX_PHASE).contains(&(q * diameter))) {
        return Err(Error::TooLarge { q, diameter, limit: MAX_PHASE });
    }
    let (mut nodes, mut starts) = (Vec::new(), BTreeMap::new());
    let place = |q: &f64| {
        let count = nodes_for(q * diameter);
        let start = *starts.entry(count).or_insert_with(|| {
            nodes.extend(polar_angles(count).iter().map(|node| [node.sin, node.cos, node.weight]));
            nodes.len() - count
        });
        start..start + count
    };
    let places = q.iter().map(place).collect();
    Ok((nodes, places))
}

/// The next of four sizes an octave, so that few rules are made.
pub(crate) fn round_up(needed: usize) -> usize {
    needed.next_multiple_of(1 << needed.ilog2().saturating_sub(2))
}

/// Even steps through a quarter turn.
pub(crate) fn azimuths(count: usize) -> Vec<Spin> {
    let weight = 1.0 / count as f64;
    let angles = (0..count).map(|k| sincos(0.5 * PI * weight * (k as f64 + 0.5)));
    angles.map(|(sin, cos)| [cos, sin, weight]).collect()
}

/// A polar angle and its weight.
pub(crate) struct Node {
    pub sin: f64,
    pub cos: f64,
    pub weight: f64,
}

/// The upper half of the Gauss-Legendre rule of twice `count` nodes, with weights that sum to one.
pub(crate) fn polar_angles(count: usize) -> Rc<[Node]> {
    thread_local! {
        // A shared table would need a lock, which a forked process could find taken.
        static RULES: RefCell<BTreeMap<usize, Rc<[Node]>>> = RefCell::default();
    }
    RULES.with_borrow_mut(|rules| {
        rules.entry(count).or_insert_with(|| gauss_legendre(count).into()).clone()
    })
}

/// Enough terms of a Taylor series to cross half a wave.
const TERMS: usize = 32;

/// Steps from each root of Legendre's polynomial to the next along the Taylor series that its
/// differential equation gives, as Glaser, Liu and Rokhlin do. That takes linear time.
fn gauss_legendre(count: usize) -> Vec<Node> {
    let degree = 2.0 * count as f64;
    // The place is held as 1 - x, which keeps its digits near the pole.
    let (mut gap, mut value, mut slope) = (1.0, 1.0, 0.0);
    let mut nodes = Vec::with_capacity(count);
    for root in (1..=count).rev() {
        let (guess, _) = sincos(0.5 * PI * (root as f64 - 0.25) / (degree + 0.5));
        let step = gap - 2.0 * guess * guess;

        let mut series = [0.0; TERMS];
        (series[0], series[1]) = (value, slope * step);
        let scale = step / (gap * (2.0 - gap));
        for power in 0..TERMS - 2 {
            let k = power as f64;
            let first = 2.0 * (1.0 - gap) * (k + 1.0) * (k + 1.0) * series[power + 1];
            let second = (k - degree) * (k + degree + 1.0) * step * series[power];
            series[power + 2] = (first + second) * (scale / ((k + 1.0) * (k + 2.0)));
        }
        let at =
            |t: f64| (series.iter().rev()).fold((0.0, 0.0), |(p, d), c| (p * t + c, d * t + p));
        let steps = (0..5).fold(1.0, |t, _| t - at(t).0 / at(t).1);

        // Going on from the rounded place keeps its error out of the next root.
        let next = gap - steps * step;
        let (p, d) = at((gap - next) / step);
        (gap, value, slope) = (next, p, d / step);
        let sin_squared = gap * (2.0 - gap);
        let weight = 1.0 / (sin_squared * slope * slope);
        nodes.push(Node { sin: sin_squared.sqrt(), cos: 1.0 - gap, weight });
    }
    let total: f64 = nodes.iter().map(|node| node.weight).sum();
    nodes.iter_mut().for_each(|node| node.weight /= total);
    nodes
}
