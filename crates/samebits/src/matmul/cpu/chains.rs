//! Sums of few elements, straight from the operands and without vectors.
//!
//! A run is a chain of dependent operations, so several are taken side by side: those of neighbouring
//! elements, or else consecutive runs of the same ones.

use super::piece::{Piece, add_run, broadcast};
use crate::cpu::{CpuMachine, Host, Level};
use crate::matmul::order::{RUN, add_product};
use crate::{Float, Real};

/// Enough to hide the latency of a multiply-add behind its two loads.
const CHAINS: usize = 4;
/// The processor overlaps chains of this many terms by itself.
const SHORT: usize = 32;
/// The elements that take each run in turn, when they share the cache lines of a strided operand.
const NEIGHBOURS: usize = 256;

/// One run of one element.
#[derive(Clone, Copy)]
struct Chain<T> {
    a: *const T,
    b: *const T,
    sum: *mut T,
    is_first: bool,
}

/// Takes some chains, their length and the strides of their terms.
type Kernel<T> = unsafe fn(&[Chain<T>], usize, [usize; 2]);

/// The kernels for one level and one width.
#[derive(Clone, Copy)]
pub struct Chains<T> {
    side_by_side: Kernel<T>,
    short: unsafe fn(&Piece<T>),
}

impl<T: Float> Chains<T> {
    /// `level` must have passed [`Level::check`].
    pub fn new(level: Level, width: usize) -> Self {
        fn on<T: Float, B: CpuMachine>(width: usize) -> Chains<T> {
            match width {
                1 => Chains { side_by_side: add_chains::<T, B, 1>, short: add_short::<T, B, 1> },
                _ => Chains { side_by_side: add_chains::<T, B, 2>, short: add_short::<T, B, 2> },
            }
        }
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => on::<T, crate::cpu::Scalar<crate::cpu::Avx2>>(width),
            _ => on::<T, Host>(width),
        }
    }

    /// # Safety
    /// The piece's terms must be readable, and its sums writable.
    pub unsafe fn run(self, piece: &Piece<T>) {
        let &Piece { a_strides, b_strides, columns, k, width, .. } = piece;
        if k * width <= SHORT {
            // SAFETY: passed on to the caller.
            return unsafe { (self.short)(piece) };
        }
        let strides = [a_strides.inner, b_strides.inner];
        let group = if strides == [width; 2] { CHAINS } else { NEIGHBOURS };
        let idle = Chain { a: piece.a, b: piece.b, sum: piece.sums, is_first: true };
        let (mut waiting, mut count, mut steps) = ([idle; CHAINS], 0, 0);
        // SAFETY: passed on to the caller. An element's runs are added in the order of their chains.
        let add =
            |chains: &[Chain<T>], steps| unsafe { (self.side_by_side)(chains, steps, strides) };
        let (run, mut left) = (RUN / width, piece.rows * columns);
        let (mut row, mut column) = (0, 0);
        while left > 0 {
            let (start, len) = ((row, column), group.min(left));
            for p in (0..k).step_by(run) {
                (row, column) = start;
                for _ in 0..len {
                    if count == CHAINS || count > 0 && steps != run.min(k - p) {
                        add(&waiting[..std::mem::take(&mut count)], steps);
                    }
                    waiting[count] = Chain {
                        a: piece.a.wrapping_add(row * a_strides.outer + p * strides[0]),
                        b: piece.b.wrapping_add(column * b_strides.outer + p * strides[1]),
                        sum: piece.sums.wrapping_add(row * piece.stride + column * width),
                        is_first: p == 0,
                    };
                    (count, steps) = (count + 1, run.min(k - p));
                    (row, column) =
                        if column + 1 == columns { (row + 1, 0) } else { (row, column + 1) };
                }
            }
            left -= len;
        }
        add(&waiting[..count], steps);
    }
}

/// # Safety
/// There must be 1 to [`CHAINS`] chains. Their terms must be readable, and their sums writable.
#[inline(never)]
unsafe fn add_chains<T: Float, B: CpuMachine, const WIDTH: usize>(
    chains: &[Chain<T>],
    steps: usize,
    [a_stride, b_stride]: [usize; 2],
) {
    B::enter(
        #[inline(always)]
        // SAFETY: passed on to the caller. The last chain stands in for those that are missing.
        || unsafe {
            let mut all = [chains[0]; CHAINS];
            for c in 1..CHAINS {
                all[c] = chains[c.min(chains.len() - 1)];
            }
            let mut runs = [[Real::<T, B>::from(0.0); WIDTH]; CHAINS];
            for p in 0..steps {
                for c in 0..CHAINS {
                    let a = all[c].a.add(p.wrapping_mul(a_stride));
                    let b = all[c].b.add(p.wrapping_mul(b_stride));
                    add_product(
                        &mut runs[c],
                        &broadcast::<T, B, WIDTH>(a),
                        &broadcast::<T, B, WIDTH>(b),
                    );
                }
            }
            for (chain, run) in chains.iter().zip(runs) {
                add_run(chain.sum, run, chain.is_first);
            }
        },
    )
}

/// # Safety
/// The piece is at most one run. Its terms must be readable, and its sums writable.
#[inline(never)]
unsafe fn add_short<T: Float, B: CpuMachine, const WIDTH: usize>(piece: &Piece<T>) {
    B::enter(
        #[inline(always)]
        // SAFETY: passed on to the caller.
        || unsafe {
            let &Piece { a_strides, b_strides, stride, rows, columns, k, .. } = piece;
            for row in 0..rows {
                let (mut top, mut sum) = (piece.b, piece.sums.add(row * stride));
                let left = piece.a.add(row * a_strides.outer);
                for _ in 0..columns {
                    let (mut run, mut a, mut b) = ([Real::<T, B>::from(0.0); WIDTH], left, top);
                    for _ in 0..k {
                        add_product(
                            &mut run,
                            &broadcast::<T, B, WIDTH>(a),
                            &broadcast::<T, B, WIDTH>(b),
                        );
                        (a, b) = (a.wrapping_add(a_strides.inner), b.wrapping_add(b_strides.inner));
                    }
                    add_run(sum, run, true);
                    (top, sum) = (top.wrapping_add(b_strides.outer), sum.add(WIDTH));
                }
            }
        },
    )
}
