//! Chooses how a CPU computes a product. No choice changes a bit.

use super::chains::Chains;
use super::lines::{Lines, MOST_SUMS};
use super::piece::Piece;
use super::tiles::{STRIP, Tiles};
use crate::Float;
use crate::cpu::Level;
use crate::matmul::product::Product;

#[derive(Clone, Copy)]
pub enum Method<T> {
    Tiles(Tiles<T>),
    /// Chains take the sums that fill no vector.
    Lines(Lines<T>, Chains<T>),
    Chains(Chains<T>),
}

impl<T: Float> Method<T> {
    /// `level` must have passed [`Level::check`].
    pub fn choose(level: Level, product: &Product) -> Self {
        let &Product { m, n, k, width, a, b, .. } = product;
        let chains = Chains::new(level, width);
        let matrix = if n == 1 { a } else { b };
        if m.min(n) == 1 && m.max(n) >= 8 && !matrix.is_along_terms() {
            return Lines::new(level, width, n == 1)
                .map_or(Self::Chains(chains), |lines| Self::Lines(lines, chains));
        }
        let cycles = |method: &Self| method.cycles(m, n * width, k * width);
        let tiles = Tiles::new(level).map(Self::Tiles).filter(|_| m.min(n) > 1);
        tiles
            .filter(|tiles| cycles(tiles) < cycles(&Self::Chains(chains)))
            .unwrap_or(Self::Chains(chains))
    }

    /// Roughly how long some sums take. Columns and terms count reals.
    #[inline]
    pub fn cycles(&self, rows: usize, columns: usize, terms: usize) -> usize {
        let product = |sums: usize, each: usize| sums.saturating_mul(each);
        match self {
            Self::Tiles(_) => {
                product((rows.div_ceil(6) + 2) * columns.div_ceil(16), 4 * terms + 80)
            }
            Self::Lines(..) => product(rows * columns, terms / 4 + 1),
            Self::Chains(_) => product(rows * columns, terms + 4),
        }
    }

    /// The most strips, and the most columns of this width, in a piece. Its sections' sums take memory in
    /// proportion.
    pub fn largest_piece(&self, width: usize) -> (usize, usize) {
        match self {
            Self::Tiles(tiles) => (22, tiles.columns / width),
            Self::Lines(..) => (MOST_SUMS / STRIP, MOST_SUMS),
            Self::Chains(_) => (1, 64),
        }
    }

    /// # Safety
    /// The piece must be of the product that this was chosen for. Its terms must be readable, and its
    /// sums writable.
    #[inline]
    pub unsafe fn run(&self, piece: &Piece<T>) {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Self::Tiles(tiles) => tiles.run(piece),
                Self::Lines(lines, chains) => {
                    lines.run(piece).iter().for_each(|rest| chains.run(rest))
                }
                Self::Chains(chains) => chains.run(piece),
            }
        }
    }
}
