//! A vector's product with a matrix in which neighbouring sums have neighbouring terms. The matrix is
//! read once, a few of its lines at a time, and the runs' sums wait in the first-level cache.

use super::piece::{Elements, Piece, add_run, broadcast, load};
use crate::cpu::{CpuMachine, Level, Vector};
use crate::matmul::order::{RUN, add_product};
use crate::{Float, Real};
use std::mem::MaybeUninit;

/// The most sums in a piece.
pub const MOST_SUMS: usize = 1056;
/// No back end has fewer.
const FEWEST_LANES: usize = 4;
/// The lines that are read side by side.
const LINES: usize = 8;

/// Takes a piece of whole vectors, and whether its matrix is the left operand.
type Kernel<T> = unsafe fn(&Piece<T>, bool);

/// The kernel for one level and one width.
#[derive(Clone, Copy)]
pub struct Lines<T> {
    kernel: Kernel<T>,
    lanes: usize,
    matrix_is_left: bool,
}

impl<T: Float> Lines<T> {
    /// `None` for a level without vectors. `level` must have passed [`Level::check`].
    pub fn new(level: Level, width: usize, matrix_is_left: bool) -> Option<Self> {
        fn on<T: Float, B: CpuMachine>(width: usize) -> (Kernel<T>, usize) {
            (if width == 1 { add_lines::<T, B, 1> } else { add_lines::<T, B, 2> }, B::LANES)
        }
        let (kernel, lanes) = match level {
            // Memory bounds its speed, and so wider vectors would not repay their compilation.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => on::<T, Vector<crate::cpu::Avx2>>(width),
            #[cfg(target_arch = "aarch64")]
            Level::Neon => on::<T, Vector<crate::cpu::Neon>>(width),
            _ => return None,
        };
        Some(Self { kernel, lanes, matrix_is_left })
    }

    /// Gives the sums that it leaves, because they fill no vector.
    ///
    /// # Safety
    /// The piece's terms must be readable, and its sums writable. They are adjacent, and are one column
    /// if the matrix is on the left, or else one row.
    pub unsafe fn run(&self, piece: &Piece<T>) -> Option<Piece<T>> {
        let part = if self.matrix_is_left { Piece::rows } else { Piece::columns };
        let len = piece.rows * piece.columns;
        assert!(len <= MOST_SUMS && self.lanes >= FEWEST_LANES);
        let whole = len - len % self.lanes;
        // SAFETY: passed on to the caller.
        unsafe { (self.kernel)(&part(piece, 0, whole), self.matrix_is_left) };
        (whole < len).then(|| part(piece, whole, len))
    }
}

/// # Safety
/// As for [`Lines::run`]. The sums are whole vectors, and at most [`MOST_SUMS`].
#[inline(never)]
unsafe fn add_lines<T: Float, B: CpuMachine, const WIDTH: usize>(
    piece: &Piece<T>,
    matrix_is_left: bool,
) {
    let sides = [(piece.a, piece.a_strides.inner), (piece.b, piece.b_strides.inner)];
    let [(matrix, line), (vector, step)] =
        if matrix_is_left { sides } else { [sides[1], sides[0]] };
    let mut room = [MaybeUninit::<Elements<T, B, WIDTH>>::uninit(); MOST_SUMS / FEWEST_LANES];
    let room = &mut room[..piece.rows * piece.columns / B::LANES];
    B::enter(
        #[inline(always)]
        // SAFETY: passed on to the caller. Zero bytes are sums of +0.
        || unsafe {
            room.fill(MaybeUninit::zeroed());
            let (runs, mut first) = (room.assume_init_mut(), 0);
            while first < piece.k {
                let (x, v) = ((matrix.add(first * line), line), (vector.add(first * step), step));
                first += match piece.k - first >= LINES {
                    true => add_terms::<T, B, WIDTH, LINES>(runs, x, v, matrix_is_left),
                    false => add_terms::<T, B, WIDTH, 1>(runs, x, v, matrix_is_left),
                };
                if first % (RUN / WIDTH) == 0 || first == piece.k {
                    for (number, run) in runs.iter_mut().enumerate() {
                        let run = std::mem::replace(run, [Real::from(0.0); WIDTH]);
                        add_run(
                            piece.sums.add(number * B::LANES * WIDTH),
                            run,
                            first <= RUN / WIDTH,
                        );
                    }
                }
            }
        },
    )
}

/// Adds `COUNT` terms to each run, and gives that number. Each place comes with the stride of its terms.
///
/// # Safety
/// The terms must be readable.
#[inline(always)]
unsafe fn add_terms<T: Float, B: CpuMachine, const WIDTH: usize, const COUNT: usize>(
    runs: &mut [Elements<T, B, WIDTH>],
    (mut matrix, line): (*const T, usize),
    (vector, step): (*const T, usize),
    matrix_is_left: bool,
) -> usize {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut factors = [[Real::from(0.0); WIDTH]; COUNT];
        for p in 0..COUNT {
            factors[p] = broadcast::<T, B, WIDTH>(vector.add(p * step));
        }
        for waiting in runs {
            let mut run = *waiting;
            for p in 0..COUNT {
                let each = load::<T, B, WIDTH>(matrix.add(p.wrapping_mul(line)));
                match WIDTH == 1 || matrix_is_left {
                    true => add_product(&mut run, &each, &factors[p]),
                    false => add_product(&mut run, &factors[p], &each),
                }
            }
            (*waiting, matrix) = (run, matrix.add(B::LANES * WIDTH));
        }
    }
    COUNT
}
