//! What the scalar and the vector back ends share.

use crate::backend::{CountOp, Machine};

/// A back end that runs on this processor, and so counts and addresses with plain values.
pub trait CpuMachine: Machine<Count = u32, Address = *mut u8> {
    const LANES: usize;
}

#[inline(always)]
pub fn combine(op: CountOp, a: u32, b: u32) -> u32 {
    match op {
        CountOp::Add => a.wrapping_add(b),
        CountOp::Sub => a.wrapping_sub(b),
        CountOp::Mul => a.wrapping_mul(b),
        CountOp::Div => a / b,
        CountOp::And => a & b,
        CountOp::Shl => a.wrapping_shl(b),
        CountOp::Shr => a.wrapping_shr(b),
        CountOp::Min => a.min(b),
        CountOp::Max => a.max(b),
    }
}

/// A load that folds into a broadcast, and so costs no arithmetic.
#[inline(always)]
pub fn hidden<T: bytemuck::Pod>(value: &'static u64) -> T {
    // SAFETY: reads through a reference. Both architectures put the low word first.
    unsafe { std::ptr::read_volatile(&bytemuck::cast_slice(std::slice::from_ref(value))[0]) }
}

/// The positive quiet NaN of `f32` or `f64`. It is hidden because LLVM takes one constant NaN to be
/// as good as another: it drops a select between a NaN and the square root of a negative number.
#[inline(always)]
pub fn hidden_nan<T: bytemuck::Pod>() -> T {
    hidden(if size_of::<T>() == 4 { &0x7fc0_0000 } else { &0x7ff8_0000_0000_0000 })
}

/// # Safety
/// As for [`Machine::adjacent`].
#[cold]
#[inline(never)]
pub unsafe fn copy_clamped(
    records: *const u8,
    first: u32,
    last: u32,
    size: usize,
    lanes: usize,
    spare: *mut u8,
) -> *mut u8 {
    for lane in 0..lanes {
        let record = first.wrapping_add(lane as u32).min(last) as usize;
        // SAFETY: passed on to the caller.
        unsafe {
            spare.add(lane * size).copy_from_nonoverlapping(records.add(record * size), size)
        };
    }
    spare
}

/// The part of [`Machine`] that all CPU back ends share.
macro_rules! counts_and_addresses {
    () => {
        const TRACES: bool = false;
        type Count = u32;
        type Address = *mut u8;

        inlined! {
            fn count(value: u32) -> u32 = value;
            fn combine(op: $crate::backend::CountOp, a: u32, b: u32) -> u32 =
                super::common::combine(op, a, b);
            fn spread(count: u32) -> Self::W32 = Register::<Self>::splat(count);
            fn constants(bytes: &'static [u8]) -> *mut u8 = bytes.as_ptr().cast_mut();
            fn advance(address: *mut u8, records: u32, size: usize) -> *mut u8 =
                address.wrapping_add(records as usize * size);
        }

        #[inline(always)]
        unsafe fn adjacent(
            records: *mut u8,
            [first, last]: [u32; 2],
            size: usize,
            spare: *mut u8,
        ) -> *mut u8 {
            const { assert!(Self::LANES <= $crate::backend::MOST_LANES) };
            if u64::from(first) + Self::LANES as u64 <= u64::from(last) + 1 {
                return Self::advance(records, first, size);
            }
            // SAFETY: passed on to the caller.
            unsafe { super::common::copy_clamped(records, first, last, size, Self::LANES, spare) }
        }

        #[inline(always)]
        fn interior(axes: [$crate::backend::GridAxis<u32>; 3], ends: [u32; 2]) -> bool {
            super::edges::interior(axes, ends, Self::LANES as u32)
        }

        #[inline(always)]
        unsafe fn neighbours(
            table: (*mut u8, u32),
            axes: [$crate::backend::GridAxis<u32>; 3],
            edges: [$crate::backend::Edge; 3],
            size: usize,
            spare: *mut u8,
        ) -> *mut u8 {
            // SAFETY: passed on to the caller.
            unsafe { super::edges::neighbours(table, axes, edges, [size, Self::LANES], spare) }
        }

        #[inline(always)]
        unsafe fn load_count(address: *mut u8) -> u32 {
            // SAFETY: passed on to the caller.
            unsafe { address.cast::<u32>().read_unaligned() }
        }

        #[inline(always)]
        fn repeat<V: Value<Self>>(count: u32, _: u32, state: &mut V, step: impl Fn(&mut V, u32)) {
            for counter in 0..count {
                step(state, counter);
            }
        }
    };
}
pub(super) use counts_and_addresses;

/// Keeps a rare branch out of the loop around it.
#[cold]
#[inline(never)]
pub fn outline<M: Machine, R>(body: impl FnOnce() -> R) -> R {
    M::enter(body)
}

/// Asks for the cache line at any address to be brought to the second level.
#[inline(always)]
pub fn prefetch<T>(_place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_place.cast());
    }
}
