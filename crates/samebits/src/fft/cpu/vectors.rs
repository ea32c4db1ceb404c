//! All that is compiled for each precision and instruction set.
//!
//! A *tile* holds one column of a stage in each lane: for each point, a vector of real parts and then one
//! of imaginary parts. So its passes need no shuffles, and stay in the first cache.

use super::view::{Lanes, Stream, copy_values};
use crate::backend::{MOST_LANES, Register, unrolled};
use crate::cpu::{CpuMachine, Host, Level, Vector};
use crate::fft::arithmetic::{self, Direction};
use crate::fft::butterfly::butterfly;
use crate::lanes::record;
use crate::{Complex, Float, Real};
use bytemuck::Zeroable;

type PassKernel = unsafe fn(*mut u8, &Butterflies, &mut [Stream; 2]);

/// The functions of one precision and level. Each says what its addresses must hold.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub lanes: usize,
    pub gather: unsafe fn(Lanes, [usize; 2], *mut u8),
    pub scatter: unsafe fn(*mut u8, &[u32], f64, (Lanes, usize)),
    /// By radix.
    pub pass: fn(usize) -> PassKernel,
    pub multiply: unsafe fn(&Products),
    pub ends: unsafe fn(Ends, [*mut u8; 2], [*mut u8; 2], f64),
}

impl Kernels {
    /// Panics if this processor lacks the level.
    pub fn of<T: Float>(level: Level) -> Self {
        assert_eq!(level.check(), Ok(()));
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => Self::on::<T, Vector<crate::cpu::Avx2>>(),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => Self::on::<T, Vector<crate::cpu::Avx512>>(),
            #[cfg(target_arch = "aarch64")]
            Level::Neon => Self::on::<T, Vector<crate::cpu::Neon>>(),
            _ => Self::on::<T, Host>(),
        }
    }

    fn on<T: Float, B: CpuMachine>() -> Self {
        Self {
            lanes: B::LANES,
            gather: gather::<T, B>,
            scatter: scatter::<T, B>,
            pass: |radix| match radix {
                16 => pass::<16, T, B>,
                9 => pass::<9, T, B>,
                8 => pass::<8, T, B>,
                7 => pass::<7, T, B>,
                5 => pass::<5, T, B>,
                4 => pass::<4, T, B>,
                3 => pass::<3, T, B>,
                2 => pass::<2, T, B>,
                _ => |_, _, _| (),
            },
            multiply: multiply::<T, B>,
            ends: ends::<T>,
        }
    }
}

/// Defines functions that are compiled with the instruction set of `B`, and whose bodies may do what
/// their safety sections allow.
macro_rules! entered {
    ($($(#[$meta:meta])* fn $name:ident<$(const $RADIX:ident,)? T, B>($($argument:tt)*) $body:block)*) => {$(
        $(#[$meta])*
        #[inline(never)]
        unsafe fn $name<$(const $RADIX: usize,)? T: Float, B: CpuMachine>($($argument)*) {
            // SAFETY: passed on to the caller.
            B::enter(#[inline(always)] move || unsafe { $body })
        }
    )*};
}

/// A pass over a tile of `[before][radix][after]` points. It leaves each result in an input's place.
pub struct Butterflies {
    pub before: usize,
    pub after: usize,
    pub direction: Direction,
    pub twiddles: Option<Twiddles>,
    /// The places of each stream that a butterfly prefetches, so that memory works while it does.
    pub prefetches: usize,
}

#[derive(Clone, Copy)]
pub struct Twiddles {
    /// The first lane's, for the first butterfly's second result.
    pub address: *mut u8,
    /// The bytes to those of the next butterfly, and of the next result.
    pub strides: [usize; 2],
    /// Whether each lane has the next twiddle, rather than the same.
    pub differ: bool,
}

/// The products of rows of `columns` values, along which the lanes run.
pub struct Products {
    pub rows: usize,
    pub columns: usize,
    pub from: Operand,
    /// The other input, if this is [`arithmetic::tangle`].
    pub mirror: Option<Operand>,
    pub factors: Operand,
    pub to: Operand,
    pub direction: Direction,
    pub scale: f64,
}

/// A first value, and the bytes to the next row and to the next column.
pub type Operand = (*mut u8, [isize; 2]);

/// Which of the functions of [`arithmetic`] for the ends of a spectrum.
#[derive(Clone, Copy)]
pub enum Ends {
    Tangle,
    Untangle,
    HalveFirst,
}

entered! {
    /// # Safety
    /// The tile must hold the pass's points, and the table a twiddle for each lane.
    fn pass<const RADIX, T, B>(tile: *mut u8, butterflies: &Butterflies, ahead: &mut [Stream; 2]) {
        let &Butterflies { before, after, direction, twiddles, prefetches } = butterflies;
        let (point, sign) = (point_bytes::<T, B>(), Real::<T, B>::from(direction.sign()));
        let stride = after * point;
        // The forward transform reads all inputs but the first backwards.
        let (origin, step) = match direction {
            Direction::Inverse => (0, stride as isize),
            Direction::Forward => (RADIX * stride, -(stride as isize)),
        };
        let (mut first, mut streams) = (tile, *ahead);
        for _ in 0..before {
            let mut twiddles = twiddles;
            for _ in 0..after {
                for _ in 0..prefetches {
                    streams[0].prefetch(point);
                    streams[1].prefetch(point);
                }
                let (mut x, mut from) = ([read::<T, B>(first); RADIX], first.wrapping_add(origin));
                unrolled!(for n in 1..RADIX {
                    from = from.wrapping_offset(step);
                    x[n] = read(from);
                });
                let (y, mut to) = (butterfly(x), first);
                write(to, y[0]);
                macro_rules! write_each {
                    (|$k:ident| $result:expr) => {
                        unrolled!(for $k in 1..RADIX {
                            to = to.wrapping_add(stride);
                            write(to, $result);
                        });
                    };
                }
                if let Some(Twiddles { address, strides, differ }) = &mut twiddles {
                    let mut next = address.wrapping_sub(strides[1]);
                    macro_rules! twiddled {
                        ($load:path) => {
                            write_each!(|k| {
                                next = next.wrapping_add(strides[1]);
                                y[k] * signed($load(next), sign)
                            });
                        };
                    }
                    if B::LANES > 1 && *differ {
                        twiddled!(record::load);
                    } else {
                        twiddled!(record::broadcast);
                    }
                    *address = address.wrapping_add(strides[0]);
                } else {
                    write_each!(|k| y[k]);
                }
                first = first.wrapping_add(point);
            }
            first = first.wrapping_add((RADIX - 1) * stride);
        }
        *ahead = streams;
    }

    /// Fills a tile with `points` values of each lane, `step` bytes apart.
    ///
    /// # Safety
    /// They must be readable, and the tile must hold them.
    fn gather<T, B>(from: Lanes, sizes: [usize; 2], tile: *mut u8) {
        let ([points, step], point) = (sizes, point_bytes::<T, B>());
        if transposes::<T, B>(from, points, step) {
            for first in (0..points).step_by(B::LANES / 2) {
                let first = first.min(points - B::LANES / 2);
                let to = (tile.add(first * point), point as isize / 2);
                transpose::<T, B>((from.address.add(first * step), from.stride), to);
            }
            return;
        }
        let (mut from, mut to, is_vector) = (from, tile, is_vector::<T, B>(from));
        for _ in 0..points {
            write::<T, B>(to, if is_vector { record::load(from.address) } else { load_apart(from) });
            (from, to) = (from.shifted(step as isize), to.wrapping_add(point));
        }
    }

    /// Stores a tile's points in `order`, scaled, the given number of bytes apart.
    ///
    /// # Safety
    /// The tile must hold them, and their places must be writable.
    fn scatter<T, B>(tile: *mut u8, order: &[u32], scale: f64, places: (Lanes, usize)) {
        let ((mut to, step), point) = (places, point_bytes::<T, B>());
        let scale = Real::<T, B>::from(scale);
        if transposes::<T, B>(to, order.len(), step) {
            let mut square = [Real::<T, B>::from(0.0); MOST_LANES];
            let square = square.as_mut_ptr().cast::<u8>();
            for first in (0..order.len()).step_by(B::LANES / 2) {
                let first = first.min(order.len() - B::LANES / 2);
                for (k, &place) in order[first..][..B::LANES / 2].iter().enumerate() {
                    let value = read::<T, B>(tile.add(place as usize * point)) * scale;
                    let value = Complex::new(value.re.canonical(), value.im.canonical());
                    write::<T, B>(square.add(k * point), value);
                }
                let rows = (to.address.add(first * step), to.stride);
                transpose::<T, B>((square, point as isize / 2), rows);
            }
            return;
        }
        for &place in order {
            store(to, read::<T, B>(tile.add(place as usize * point)) * scale);
            to = to.shifted(step as isize);
        }
    }

    /// Transposes a square of reals, whose side is the number of lanes. Strides are in bytes.
    ///
    /// # Safety
    /// Its rows must be readable at `from`, and writable at `to`.
    fn transpose<T, B>(from: (*mut u8, isize), to: (*mut u8, isize)) {
        let ((mut from, from_stride), (mut to, to_stride)) = (from, to);
        let mut rows = [Real::<T, B>::from(0.0); MOST_LANES];
        for row in &mut rows[..B::LANES] {
            *row = record::load(from);
            from = from.wrapping_offset(from_stride);
        }
        // Each round moves the lowest bit of an element's place in the square to the top.
        unrolled!(for round in 0..MOST_LANES {
            if 1 << round < B::LANES {
                let mut pairs = rows;
                for k in 0..B::LANES / 2 {
                    let pair = record::load::<Complex<T, B>>(pairs.as_mut_ptr().add(2 * k).cast());
                    (rows[k], rows[k + B::LANES / 2]) = (pair.re, pair.im);
                }
            }
        });
        for row in &rows[..B::LANES] {
            Register::<B>::store(to, 1, 0, [row.0]);
            to = to.wrapping_offset(to_stride);
        }
    }

    /// # Safety
    /// The inputs must be readable, and the output writable.
    fn multiply<T, B>(products: &Products) {
        let &Products { rows, columns, from, mirror, factors, to, direction, scale } = products;
        let [sign, weight, scale] = [direction.sign(), direction.weight(), scale];
        let (sign, weight, scale) = (Real::from(sign), Real::from(weight), Real::from(scale));
        let count = columns.min(B::LANES);
        for row in 0..rows as isize {
            for first in (0..columns).step_by(B::LANES) {
                // The last vector overlaps the one before it.
                let column = first.min(columns - count) as isize;
                let at = |(address, [down, stride]): Operand| {
                    let first = Lanes { address, stride, count };
                    first.shifted(row.wrapping_mul(down)).shifted(column.wrapping_mul(stride))
                };
                let (value, factor) = (load::<T, B>(at(from)), signed(load(at(factors)), sign));
                let product = match mirror {
                    Some(mirror) => arithmetic::tangle([value, load(at(mirror))], factor, weight),
                    None => value * factor,
                };
                store(at(to), product * scale);
            }
        }
    }
}

/// # Safety
/// The first and the last value of a line must be readable at `from`, and writable at `to`. The last is
/// touched only if the function has it.
unsafe fn ends<T: Float>(which: Ends, from: [*mut u8; 2], to: [*mut u8; 2], scale: f64) {
    // SAFETY: passed on to the caller.
    unsafe {
        let load = |k: usize| record::load::<Complex<T, Host>>(from[k]);
        let store = |k: usize, value: Complex<T, Host>| record::store(to[k], value * scale);
        match which {
            Ends::Tangle => store(0, arithmetic::tangle_ends([load(0), load(1)])),
            Ends::HalveFirst => store(0, arithmetic::halve_first(load(0))),
            Ends::Untangle => {
                let [first, last] = arithmetic::untangle_ends(load(0));
                store(0, first);
                store(1, last);
            }
        }
    }
}

const fn point_bytes<T: Float, B: CpuMachine>() -> usize {
    2 * B::LANES * size_of::<T>()
}

/// Whether whole squares of reals move at once.
#[inline(always)]
fn transposes<T: Float, B: CpuMachine>(lanes: Lanes, points: usize, step: usize) -> bool {
    B::LANES > 1 && lanes.count == B::LANES && step == 2 * size_of::<T>() && 2 * points >= B::LANES
}

#[inline(always)]
fn signed<T: Float, B: CpuMachine>(entry: Complex<T, B>, sign: Real<T, B>) -> Complex<T, B> {
    Complex::new(entry.re, entry.im * sign)
}

/// # Safety
/// `point` must be one of a tile.
#[inline(always)]
unsafe fn read<T: Float, B: CpuMachine>(point: *mut u8) -> Complex<T, B> {
    // SAFETY: passed on to the caller.
    unsafe {
        Complex { re: record::load(point), im: record::load(point.add(size_of::<Real<T, B>>())) }
    }
}

/// # Safety
/// As for [`read`].
#[inline(always)]
unsafe fn write<T: Float, B: CpuMachine>(point: *mut u8, value: Complex<T, B>) {
    // SAFETY: passed on to the caller.
    unsafe {
        Register::<B>::store(point, 1, 0, [value.re.0]);
        Register::<B>::store(point.add(size_of::<Real<T, B>>()), 1, 0, [value.im.0]);
    }
}

/// Whether each lane has a value, and they lie side by side.
#[inline(always)]
fn is_vector<T: Float, B: CpuMachine>(lanes: Lanes) -> bool {
    B::LANES == 1 || (lanes.count == B::LANES && lanes.stride == 2 * size_of::<T>() as isize)
}

type Spare<T> = [[T; 2]; MOST_LANES];

/// Lanes that have no value get any.
///
/// # Safety
/// The values must be readable.
#[inline(always)]
unsafe fn load<T: Float, B: CpuMachine>(from: Lanes) -> Complex<T, B> {
    // SAFETY: passed on to the caller. The reversed values fill the lanes.
    unsafe {
        if is_vector::<T, B>(from) {
            return record::load(from.address);
        }
        if from.stride == 0 {
            return record::broadcast(from.address);
        }
        if !is_vector::<T, B>(Lanes { stride: from.stride.wrapping_neg(), ..from }) {
            return load_apart(from);
        }
        let lowest = from.address.sub((B::LANES - 1) * 2 * size_of::<T>());
        let value = record::load::<Complex<T, B>>(lowest);
        Complex { re: reversed(value.re), im: reversed(value.im) }
    }
}

/// # Safety
/// As for [`load`].
#[inline(always)]
unsafe fn load_apart<T: Float, B: CpuMachine>(from: Lanes) -> Complex<T, B> {
    let (mut spare, size) = (Spare::<T>::zeroed(), 2 * size_of::<T>());
    let address = spare.as_mut_ptr().cast();
    // SAFETY: passed on to the caller. The spare values fill the lanes.
    unsafe {
        copy_values((from.address, from.stride), (address, size as isize), from.count, size);
        record::load(address)
    }
}

/// # Safety
/// The places must be writable.
#[inline(always)]
unsafe fn store<T: Float, B: CpuMachine>(to: Lanes, value: Complex<T, B>) {
    // SAFETY: passed on to the caller. The spare places hold all lanes.
    unsafe {
        if is_vector::<T, B>(to) {
            return record::store(to.address, value);
        }
        let (mut spare, size) = (Spare::<T>::zeroed(), 2 * size_of::<T>());
        let address = spare.as_mut_ptr().cast();
        record::store(address, value);
        copy_values((address, size as isize), (to.address, to.stride), to.count, size);
    }
}

/// The lanes in the other order. The optimiser makes this a shuffle.
#[inline(always)]
fn reversed<T: Float, B: CpuMachine>(value: Real<T, B>) -> Real<T, B> {
    let [mut before, mut after] = [[T::zeroed(); MOST_LANES]; 2];
    // SAFETY: both arrays hold all lanes.
    unsafe {
        Register::<B>::store(before.as_mut_ptr().cast(), 1, 0, [value.0]);
        for lane in 0..B::LANES {
            after[lane] = before[B::LANES - 1 - lane];
        }
        record::load(after.as_mut_ptr().cast())
    }
}
