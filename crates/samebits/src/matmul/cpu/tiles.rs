//! Sums of tiles that stay in vector registers for a whole run.
//!
//! A run's terms of the right operand are packed into panels, which stay in the second-level cache
//! while the rows of the left operand pass them. Packing also makes a complex product a real one.

use super::piece::{Piece, add_run, broadcast, load};
use crate::backend::MOST_LANES;
use crate::cpu::{CpuMachine, Host, Level, Vector, prefetch};
use crate::matmul::order::RUN;
use crate::{Float, Real};
use std::cell::Cell;

/// Of a tile. Its sums then take three quarters of the vector registers.
const ROWS: usize = 6;
/// The rows of a transposed left operand that are packed at a time.
pub const STRIP: usize = 8 * ROWS;
/// The reals from one of those to the next. A power of two would crowd a few of the cache's sets.
const PACKED_ROW: usize = RUN + 16;
const LINE_BYTES: usize = 64;

/// One run of one tile.
struct Tile<T> {
    /// Each row's first term. The last row stands in for those that are missing.
    a: [*const T; ROWS],
    /// For each term, a real for each of the tile's columns.
    panel: *const T,
    terms: usize,
    sums: *mut T,
    stride: usize,
    rows: usize,
    is_first: bool,
}

#[derive(Clone, Copy)]
struct Kernel<T> {
    columns: usize,
    add: unsafe fn(&Tile<T>),
}

/// The kernels for one level.
#[derive(Clone, Copy)]
pub struct Tiles<T> {
    wide: Kernel<T>,
    /// For the columns that are left.
    narrow: Kernel<T>,
    /// The most real columns in a piece.
    pub columns: usize,
}

impl<T: Float> Tiles<T> {
    /// `None` for a level without vectors. `level` must have passed [`Level::check`].
    pub fn new(level: Level) -> Option<Self> {
        Some(match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => Self::on::<Vector<crate::cpu::Avx512>, 4, 2>(512 << 10),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => Self::on::<Vector<crate::cpu::Avx2>, 2, 1>(192 << 10),
            #[cfg(target_arch = "aarch64")]
            Level::Neon => Self::on::<Vector<crate::cpu::Neon>, 4, 2>(256 << 10),
            _ => return None,
        })
    }

    /// A row of a wide tile is `SINGLES` values of `f32` lanes, or `DOUBLES` of `f64`.
    fn on<B: CpuMachine, const SINGLES: usize, const DOUBLES: usize>(panel_bytes: usize) -> Self {
        let wide = if const { T::SINGLE } {
            Kernel { columns: SINGLES * B::LANES, add: add_tile::<T, B, SINGLES> }
        } else {
            Kernel { columns: DOUBLES * B::LANES, add: add_tile::<T, B, DOUBLES> }
        };
        let narrow = Kernel { columns: B::LANES, add: add_tile::<T, B, 1> };
        Self { wide, narrow, columns: panel_bytes / (RUN * size_of::<T>()) }
    }

    /// The first of each panel's real columns, and its kernel.
    fn panels(&self, columns: usize) -> impl Iterator<Item = (usize, Kernel<T>)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let kernel = if next + self.wide.columns <= columns { self.wide } else { self.narrow };
            let first = next;
            next += kernel.columns;
            (first < columns).then_some((first, kernel))
        })
    }

    /// # Safety
    /// The piece's terms must be readable, and its sums writable.
    pub unsafe fn run(&self, piece: &Piece<T>) {
        thread_local!(static ROOM: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
        let (width, run) = (piece.width, RUN / piece.width);
        let panels_len = RUN * (piece.columns * width).next_multiple_of(MOST_LANES);
        // A thread that is ending may have lost its own.
        let mut room = ROOM.try_with(Cell::take).unwrap_or_default();
        let bytes = (panels_len + STRIP * PACKED_ROW) * size_of::<T>() + LINE_BYTES;
        room.resize(bytes.max(room.len()), 0);
        let start = room.as_mut_ptr();
        // SAFETY: passed on to the caller. The room holds the panels and a strip.
        unsafe {
            let panels = start.add(start.align_offset(LINE_BYTES)).cast::<T>();
            for p in (0..piece.k).step_by(run) {
                let piece = piece.terms(p, run);
                self.pack_panels(&piece, panels);
                for row in (0..piece.rows).step_by(STRIP) {
                    let mut strip = piece.rows(row, STRIP);
                    if strip.a_strides.inner != width {
                        pack_strip(&mut strip, panels.add(panels_len));
                    }
                    self.add_strip(&strip, panels, p == 0);
                }
            }
        }
        let _ = ROOM.try_with(|own| own.set(room));
    }

    /// Packs one run of the right operand. An element `b` of a complex one gives `b` and, as the next
    /// term, `i b`. Columns beyond the piece are zero.
    ///
    /// # Safety
    /// The run's terms must be readable, and its panels writable.
    unsafe fn pack_panels(&self, run: &Piece<T>, panels: *mut T) {
        /// Terms that are read together. Their cache lines last until the next column needs them.
        const TERMS: usize = 8;
        let &Piece { b_strides: strides, k, width, .. } = run;
        for p in (0..k).step_by(TERMS) {
            let count = TERMS.min(k - p);
            for (first, Kernel { columns, .. }) in self.panels(run.columns * width) {
                let present = columns.min(run.columns * width - first);
                // SAFETY: passed on to the caller.
                unsafe {
                    let from =
                        run.b.add((first >> (width - 1)) * strides.outer + p * strides.inner);
                    let to = panels.add((first * k + p * columns) * width);
                    if present < columns {
                        to.write_bytes(0, count * width * columns);
                    }
                    if width == 2 {
                        expand(
                            (from, [strides.inner, strides.outer]),
                            (to, columns),
                            [count, present / 2],
                        );
                    } else if strides.outer == 1 {
                        for p in 0..count {
                            copy_line(from.add(p * strides.inner), to.add(p * columns), present);
                        }
                    } else {
                        transpose((from, strides.outer), (to, columns), [present, count]);
                    }
                }
            }
        }
    }

    /// Adds one run to the sums of a strip whose terms are adjacent.
    ///
    /// # Safety
    /// The run's terms and panels must be readable, and its sums writable.
    unsafe fn add_strip(&self, run: &Piece<T>, panels: *const T, is_first: bool) {
        let (terms, columns) = (run.k * run.width, run.columns * run.width);
        for row in (0..run.rows).step_by(ROWS) {
            let (rows, stride) = (ROWS.min(run.rows - row), run.stride);
            let mut a = [run.a; ROWS];
            for i in 0..ROWS {
                a[i] = run.a.wrapping_add((row + i.min(rows - 1)) * run.a_strides.outer);
            }
            for (first, kernel) in self.panels(columns) {
                // SAFETY: passed on to the caller. A tile that would pass the last column is a narrow
                // one, and works on a copy.
                unsafe {
                    let (panel, sums) =
                        (panels.add(first * terms), run.sums.add(row * stride + first));
                    let tile = Tile { a, panel, terms, sums, stride, rows, is_first };
                    let present = columns - first;
                    if present >= kernel.columns {
                        (kernel.add)(&tile);
                        continue;
                    }
                    let mut copy = [T::zeroed(); ROWS * MOST_LANES];
                    let copy = copy.as_mut_ptr();
                    for i in (0..rows).filter(|_| !is_first) {
                        copy_line(sums.add(i * stride), copy.add(i * MOST_LANES), present);
                    }
                    (kernel.add)(&Tile { sums: copy, stride: MOST_LANES, ..tile });
                    for i in 0..rows {
                        copy_line(copy.add(i * MOST_LANES), sums.add(i * stride), present);
                    }
                }
            }
        }
    }
}

/// Moves one run of a strip of a transposed left operand to `room`, where its terms are adjacent.
///
/// # Safety
/// The run's terms must be readable, and [`STRIP`] packed rows writable.
unsafe fn pack_strip<T: Float>(strip: &mut Piece<T>, room: *mut T) {
    let (stride, size) = (strip.a_strides.inner, [strip.k, strip.rows]);
    // SAFETY: passed on to the caller.
    unsafe {
        match strip.width {
            1 => transpose((strip.a, stride), (room, PACKED_ROW), size),
            _ => transpose::<[T; 2]>(
                (strip.a.cast(), stride / 2),
                (room.cast(), PACKED_ROW / 2),
                size,
            ),
        }
    }
    (strip.a, strip.a_strides.outer, strip.a_strides.inner) = (room, PACKED_ROW, strip.width);
}

/// Copies a few reals, for which a call of `memcpy` would take longer.
///
/// # Safety
/// They must be readable, and writable somewhere else.
#[inline(always)]
unsafe fn copy_line<T>(from: *const T, to: *mut T, len: usize) {
    // SAFETY: passed on to the caller. The two ends overlap in the middle.
    let ends = |each: usize| unsafe {
        to.copy_from_nonoverlapping(from, each);
        to.add(len - each).copy_from_nonoverlapping(from.add(len - each), each);
    };
    match len {
        1 => ends(1),
        2..4 => ends(2),
        4..8 => ends(4),
        8..=16 => ends(8),
        // SAFETY: passed on to the caller.
        _ => unsafe { to.copy_from_nonoverlapping(from, len) },
    }
}

/// Copies the transpose of a matrix of this size. Each place comes with the stride of its rows.
///
/// # Safety
/// The matrix must be readable, and its transpose writable.
#[inline(never)]
unsafe fn transpose<E>(
    (from, from_stride): (*const E, usize),
    (to, to_stride): (*mut E, usize),
    [rows, columns]: [usize; 2],
) {
    // SAFETY: passed on to the caller.
    let read = |i: usize, j: usize| unsafe { from.add(i.wrapping_mul(from_stride)).add(j).read() };
    let place = |i: usize, j: usize| to.wrapping_add(j.wrapping_mul(to_stride)).wrapping_add(i);
    // Four rows at a time wait for their memory together.
    for i in (0..rows - rows % 4).step_by(4) {
        for j in 0..columns {
            let four = [read(i, j), read(i + 1, j), read(i + 2, j), read(i + 3, j)];
            // SAFETY: passed on to the caller.
            unsafe { place(i, j).cast::<[E; 4]>().write(four) };
        }
    }
    for i in rows - rows % 4..rows {
        // SAFETY: passed on to the caller.
        (0..columns).for_each(|j| unsafe { place(i, j).write(read(i, j)) });
    }
}

/// Turns each row of complex numbers into two of reals: the numbers, and their products with `i`.
///
/// # Safety
/// The matrix must be readable, and twice its rows writable. Strides count reals.
#[inline(never)]
unsafe fn expand<T: Float>(
    (from, [row_stride, column_stride]): (*const T, [usize; 2]),
    (to, to_stride): (*mut T, usize),
    [rows, columns]: [usize; 2],
) {
    for p in 0..rows {
        // SAFETY: passed on to the caller.
        unsafe {
            let (from, plain) =
                (from.add(p * row_stride), to.add(2 * p * to_stride).cast::<[T; 2]>());
            let turned = plain.cast::<T>().add(to_stride).cast::<[T; 2]>();
            for j in 0..columns {
                let [re, im] = from.add(j.wrapping_mul(column_stride)).cast::<[T; 2]>().read();
                plain.add(j).write([re, im]);
                turned.add(j).write([negated(im), re]);
            }
        }
    }
}

#[inline(always)]
fn negated<T: Float>(x: T) -> T {
    let negated = -Real::<T, Host>::splat(x);
    // SAFETY: the host's one lane is a plain `T`.
    unsafe { std::mem::transmute_copy(&negated) }
}

/// # Safety
/// The tile has `N` values of lanes in each row. Its terms must be readable, and its sums writable.
#[inline(never)]
unsafe fn add_tile<T: Float, B: CpuMachine, const N: usize>(tile: &Tile<T>) {
    B::enter(
        #[inline(always)]
        // SAFETY: passed on to the caller.
        || unsafe {
            let &Tile { a, mut panel, terms, sums, stride, rows, is_first } = tile;
            for i in 0..rows {
                for column in (0..N * B::LANES).step_by(LINE_BYTES / size_of::<T>()) {
                    prefetch(sums.add(i * stride + column));
                }
            }
            let mut runs = [[Real::<T, B>::from(0.0); N]; ROWS];
            for p in 0..terms {
                let mut b = [Real::<T, B>::from(0.0); N];
                for j in 0..N {
                    [b[j]] = load(panel);
                    panel = panel.add(B::LANES);
                }
                for i in 0..ROWS {
                    let [a] = broadcast::<T, B, 1>(a[i].add(p));
                    for j in 0..N {
                        runs[i][j] = a.mul_add(b[j], runs[i][j]);
                    }
                }
            }
            for i in 0..ROWS {
                if i < rows {
                    for j in 0..N {
                        add_run(sums.add(i * stride + j * B::LANES), [runs[i][j]], is_first);
                    }
                }
            }
        },
    )
}
