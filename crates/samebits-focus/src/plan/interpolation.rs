//! Polynomial interpolation over a tile. The full signal model is evaluated in `f64` at a few nodes, and
//! the polynomial through them takes the place of a Taylor series.

use super::tiling::Tiling;
use crate::geometry::vector::Point;
use samebits::prelude::*;
use std::f64::consts::FRAC_1_SQRT_2;

/// The terms of a cubic in `i` and `j`.
pub const CUBIC: usize = 10;
/// With those to second order that hold `h`, a pixel's height above its tile's plane.
pub const CUBIC_AND_HEIGHT: usize = 14;
/// The terms of a cubic in `i`, `j` and `h`.
pub const CUBIC_3D: usize = 20;

/// The Padua points of degree three, at which interpolation is nearly the best fit on a square.
const PADUA: [[f64; 2]; CUBIC] = [
    [1.0, FRAC_1_SQRT_2],
    [1.0, -FRAC_1_SQRT_2],
    [0.5, 1.0],
    [0.5, 0.0],
    [0.5, -1.0],
    [-0.5, FRAC_1_SQRT_2],
    [-0.5, -FRAC_1_SQRT_2],
    [-1.0, 1.0],
    [-1.0, 0.0],
    [-1.0, -1.0],
];

/// The further nodes: which of those each is above, and by what share of the half width in `h`.
const OFF_PLANE: [(usize, f64); CUBIC_3D - CUBIC] = [
    (0, 1.0),
    (1, 1.0),
    (8, 1.0),
    (3, -1.0),
    (3, 1.0),
    (7, 1.0),
    (9, 1.0),
    (7, -1.0),
    (9, -1.0),
    (3, -0.5),
];

/// In the order of an anchor's coefficients.
fn monomials([i, j, h]: [f64; 3]) -> [f64; CUBIC_3D] {
    let (ii, ij, jj, hh) = (i * i, i * j, j * j, h * h);
    let level = [1.0, i, j, ii, ij, jj, ii * i, ii * j, i * jj, jj * j];
    let upward = [h, h * i, h * j, hh, h * ii, h * ij, h * jj, hh * i, hh * j, hh * h];
    std::array::from_fn(|k| if k < CUBIC { level[k] } else { upward[k - CUBIC] })
}

#[derive(Clone, Debug)]
pub struct InterpolationNodes {
    /// The `i`, `j` and `h` of each node, and the node that it is above.
    pub places: Vec<([f64; 3], usize)>,
    /// For each node, what its value adds to each coefficient.
    pub weights: Vec<[f64; CUBIC_3D]>,
    half_widths: [f64; 2],
}

impl InterpolationNodes {
    /// As many nodes as `terms`. `residual` is how far pixels are off their tile's plane.
    pub fn new(tiling: &Tiling, terms: usize, residual: f64) -> Self {
        let [i, j] = tiling.half_widths();
        // Nodes that were closer would magnify the rounding of the values.
        let half_widths = [i, j, residual.max(1.0)];
        let unit: Vec<_> = (0..CUBIC)
            .map(|node| (node, 0.0))
            .chain(OFF_PLANE)
            .take(terms)
            .map(|(node, h)| ([PADUA[node][0], PADUA[node][1], h], node))
            .collect();
        let scales = monomials(half_widths);
        let weights = lagrange(unit.iter().map(|&(place, _)| monomials(place)).collect());
        let weights = weights.iter().map(|row| std::array::from_fn(|k| row[k] / scales[k]));
        let place = |&(at, node): &([f64; 3], _)| ([0, 1, 2].map(|k| at[k] * half_widths[k]), node);
        Self {
            places: unit.iter().map(place).collect(),
            weights: weights.collect(),
            half_widths: [i, j],
        }
    }

    /// Where the first nodes of the tile with this centre pixel are, without any terrain.
    pub fn points(&self, tiling: &Tiling, centre: [f64; 2]) -> [Point; CUBIC] {
        std::array::from_fn(|node| {
            let ([i, j, _], _) = self.places[node];
            tiling.point(centre, [i, j])
        })
    }

    /// The cubic that has these values at the first nodes.
    pub fn cubic(&self, values: [f64; CUBIC]) -> [f64; CUBIC] {
        std::array::from_fn(|k| (0..CUBIC).map(|node| self.weights[node][k] * values[node]).sum())
    }

    /// Bounds on a cubic over the tile.
    pub fn bounds(&self, cubic: &[f64; CUBIC]) -> [f64; 2] {
        let most = monomials([self.half_widths[0], self.half_widths[1], 0.0]);
        let swing: f64 = (1..CUBIC).map(|k| cubic[k].abs() * most[k]).sum();
        [cubic[0] - swing, cubic[0] + swing]
    }
}

/// From each node's monomials to the coefficients of the polynomial that is one there and zero at
/// the others, by Gauss and Jordan's elimination.
fn lagrange(nodes: Vec<[f64; CUBIC_3D]>) -> Vec<[f64; CUBIC_3D]> {
    let unit = |k: usize| std::array::from_fn(|m| f64::from(u8::from(m == k)));
    let mut basis: Vec<[f64; CUBIC_3D]> = (0..nodes.len()).map(unit).collect();
    for (k, node) in nodes.iter().enumerate() {
        let value = |c: &[f64; CUBIC_3D]| c.iter().zip(node).map(|(c, x)| c * x).sum::<f64>();
        let size = |m: usize| value(&basis[m]).abs();
        let pivot = (k..nodes.len()).fold(k, |best, m| if size(m) > size(best) { m } else { best });
        basis.swap(k, pivot);
        let one = basis[k].map(|c| c / value(&basis[k]));
        for other in &mut basis {
            let excess = value(other);
            *other = std::array::from_fn(|m| other[m] - excess * one[m]);
        }
        basis[k] = one;
    }
    basis
}

/// A cubic's value inside a kernel.
#[kernel(helper)]
pub fn cubic_at<B: Backend>(c: [F64<B>; CUBIC], [i, j]: [F32<B>; 2]) -> F64<B> {
    let (i, j) = (i.to_f64(), j.to_f64());
    let square = c[9].mul_add(j, c[8].mul_add(i, c[5]));
    let slope = square.mul_add(j, c[7].mul_add(i, c[4]).mul_add(i, c[2]));
    slope.mul_add(j, c[6].mul_add(i, c[3]).mul_add(i, c[1]).mul_add(i, c[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::pixels::PixelGrid;
    use crate::radar::collection::tests::arc;

    #[test]
    fn the_weights_recover_a_polynomial() -> crate::error::Result<()> {
        let grid = PixelGrid::new([0.0, 9.0, 0.0, 9.0], [100, 100], 0.0)?;
        let tiling = Tiling::new(&arc(10e3), &grid, 64, true);
        for terms in [CUBIC_AND_HEIGHT, CUBIC_3D] {
            let nodes = InterpolationNodes::new(&tiling, terms, 7.0);
            let truth: Vec<_> = (0..terms).map(|k| 1.0 / (k as f64 - 6.5)).collect();
            let value = |at| monomials(at).iter().zip(&truth).map(|(x, c)| x * c).sum::<f64>();
            for (k, truth) in truth.iter().enumerate() {
                let each = nodes.places.iter().zip(&nodes.weights);
                let found: f64 = each.map(|(&(at, _), weights)| value(at) * weights[k]).sum();
                assert!((found - truth).abs() < 1e-10, "term {k} of {terms}: {found}");
            }
        }
        Ok(())
    }
}
