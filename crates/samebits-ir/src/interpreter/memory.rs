//! The steps that load and store. Memory may have any alignment.

use super::arithmetic::{canonical_f32, canonical_f64};
use super::frame::{CHUNK, Frame, Register, Step};
use crate::op::Type;
use bytemuck::Pod;
use std::ptr::with_exposed_provenance_mut;

const SIZES: &str = "a transfer has 1, 2 or 4 scalars, and at most 16 bytes";

/// Each lane's scalars start at `base + index * size + offset`.
#[derive(Clone, Copy)]
pub struct Access {
    pub base: Register,
    pub index: Index,
    pub size: usize,
    pub offset: usize,
}

/// The first two need a uniform base, and the lanes of a batch that no block has packed.
#[derive(Clone, Copy)]
pub enum Index {
    /// The lane's element.
    Element,
    /// `min(column + shift, last)`, of two uniform registers.
    Along {
        shift: Option<Register>,
        last: Register,
    },
    In(Register),
    Zero,
}

impl Access {
    #[inline(always)]
    fn address(self, base: u64, index: u32) -> *mut u8 {
        let bytes = (index as usize).wrapping_mul(self.size).wrapping_add(self.offset);
        with_exposed_provenance_mut((base as usize).wrapping_add(bytes))
    }

    /// The address of the first lane, if the batch's records lie side by side.
    fn contiguous(self, frame: &Frame<'_>) -> Option<*mut u8> {
        let first = match self.index {
            Index::Element => frame.element(),
            Index::Along { shift, last } => {
                let first = frame.column.wrapping_add(shift.map_or(0, |shift| frame.scalar(shift)));
                let after = first as usize + frame.len();
                (after <= frame.scalar::<u32>(last) as usize + 1).then_some(first)?
            }
            Index::In(_) | Index::Zero => return None,
        };
        Some(self.address(frame.scalar(self.base), first))
    }

    /// The same, if the lanes of `values` also lie there as they do in their register.
    fn dense(self, frame: &Frame<'_>, values: &[Register]) -> Option<*mut u8> {
        let fills = matches!(values, [value] if !value.uniform && value.width == self.size);
        self.contiguous(frame).filter(|_| fills)
    }

    /// Calls `visit` with each of the first `len` lanes and its address.
    #[inline(always)]
    fn each(self, frame: &Frame<'_>, len: usize, visit: impl Fn(usize, *mut u8)) {
        let base = frame.lanes(self.base);
        macro_rules! visit_all {
            (|$lane:ident| $address:expr) => {
                for $lane in 0..len {
                    visit($lane, $address);
                }
            };
        }
        match (self.contiguous(frame), self.index) {
            (Some(start), _) => visit_all!(|lane| start.wrapping_add(lane.wrapping_mul(self.size))),
            (_, Index::Along { shift, last }) => {
                let first = frame.column.wrapping_add(shift.map_or(0, |shift| frame.scalar(shift)));
                let index = |lane| first.wrapping_add(lane as u32).min(frame.scalar(last));
                visit_all!(|lane| self.address(base.get(lane), index(lane)));
            }
            (_, Index::In(index)) => {
                let index = frame.lanes(index);
                visit_all!(|lane| self.address(base.get(lane), index.get(lane)));
            }
            _ => visit_all!(|lane| self.address(base.get(lane), 0)),
        }
    }
}

pub fn load(access: Access, values: &[Register]) -> Step {
    match (values[0].width, values) {
        (4, &[a]) if access.size == 1 => gather_narrow::<u8>(access, a),
        (4, &[a]) if access.size == 2 => gather_narrow::<u16>(access, a),
        (4, &[a]) => gather::<u32, 1>(access, [a]),
        (4, &[a, b]) => gather::<u32, 2>(access, [a, b]),
        (4, &[a, b, c, d]) => gather::<u32, 4>(access, [a, b, c, d]),
        (8, &[a]) => gather::<u64, 1>(access, [a]),
        (8, &[a, b]) => gather::<u64, 2>(access, [a, b]),
        _ => panic!("{SIZES}"),
    }
}

/// If `reals` names their type, the values are made canonical on the way.
pub fn store(access: Access, values: &[Register], reals: Option<Type>) -> Step {
    fn sized<T: Pod, R: Pod>(
        access: Access,
        values: &[Register],
        stored: impl Fn(T) -> R + Copy + Send + Sync + 'static,
    ) -> Step {
        match *values {
            [a] => scatter(access, [a], stored),
            [a, b] => scatter(access, [a, b], stored),
            [a, b, c, d] => scatter(access, [a, b, c, d], stored),
            _ => panic!("{SIZES}"),
        }
    }
    match (reals.map(Type::canonical_nan), values[0].width) {
        (Some(nan), 4) => sized(access, values, canonical_f32(nan)),
        (Some(nan), _) => sized(access, values, canonical_f64(nan)),
        (None, 4) if access.size == 1 => scatter(access, [values[0]], |word: u32| word as u8),
        (None, 4) if access.size == 2 => scatter(access, [values[0]], |word: u32| word as u16),
        (None, 4) => sized(access, values, |word: u32| word),
        (None, _) => sized(access, values, |word: u64| word),
    }
}

fn gather<T: Pod, const N: usize>(access: Access, values: [Register; N]) -> Step {
    // SAFETY: the caller of `run` vouches for each lane's address.
    let read = |address: *mut u8| unsafe { address.cast::<[T; N]>().read_unaligned() };
    if values[0].uniform {
        return Box::new(move |frame| {
            access.each(frame, 1, |_, address| {
                let scalars = read(address);
                for k in 0..N {
                    frame.fill(values[k], || [scalars[k]; CHUNK]);
                }
            });
        });
    }
    Box::new(move |frame| {
        if let Some(start) = access.dense(frame, &values) {
            let (lanes, bytes) = (frame.lanes::<u8>(values[0]).first, frame.len() * access.size);
            // SAFETY: the register holds the batch, and the caller of `run` vouches for the array.
            return unsafe { lanes.copy_from_nonoverlapping(start, bytes) };
        }
        let values = frame.all_lanes::<T, N>(values);
        access.each(frame, frame.len(), |lane, address| {
            let scalars = read(address);
            for k in 0..N {
                values[k].set(lane, scalars[k]);
            }
        });
    })
}

fn gather_narrow<T: Pod + Into<u32>>(access: Access, value: Register) -> Step {
    Box::new(move |frame| {
        let (lanes, len) = (frame.lanes::<u32>(value), if value.uniform { 1 } else { frame.len() });
        access.each(frame, len, |lane, address| {
            // SAFETY: the caller of `run` vouches for each lane's address.
            let word = unsafe { address.cast::<T>().read_unaligned() }.into();
            match value.uniform {
                true => frame.fill(value, || [word; CHUNK]),
                false => lanes.set(lane, word),
            }
        });
    })
}

fn scatter<T: Pod, R: Pod, const N: usize>(
    access: Access,
    values: [Register; N],
    stored: impl Fn(T) -> R + Copy + Send + Sync + 'static,
) -> Step {
    Box::new(move |frame| {
        let (lanes, stored) = (frame.all_lanes::<T, N>(values), stored);
        if let Some(start) = access.dense(frame, &values) {
            for lane in 0..frame.len() {
                // SAFETY: the register holds the batch, and the caller of `run` vouches for the array.
                unsafe {
                    start.cast::<R>().add(lane).write_unaligned(stored(*lanes[0].first.add(lane)))
                };
            }
            return;
        }
        access.each(frame, frame.len(), |lane, address| {
            let mut scalars = [R::zeroed(); N];
            for k in 0..N {
                scalars[k] = stored(lanes[k].get(lane));
            }
            // SAFETY: the caller of `run` vouches for each lane's address.
            unsafe { address.cast::<[R; N]>().write_unaligned(scalars) };
        });
    })
}
