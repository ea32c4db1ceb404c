//! Moves fields between records in memory and one vector of lanes.

use super::instruction_set::InstructionSet;
use fearless_simd::prelude::*;

/// Whether `W` scalars of `V` are four 32-bit words, which move as one.
const fn is_quad<S: Simd, V: SimdBase<S>, const W: usize>() -> bool {
    W == 4 && size_of::<V::Element>() == 4
}

/// Lane `i` reads `W` scalars at `record(i)`.
///
/// # Safety
/// They must be readable.
#[inline(always)]
pub unsafe fn gather<S, V, const W: usize>(record: impl Fn(usize) -> *const V::Element) -> [V; W]
where
    S: InstructionSet,
    V: SimdBase<S, ByteVector = S::u8s>,
{
    let mut fields = [V::splat(S::get(), V::Element::default()); W];
    if const { is_quad::<S, V, W>() } {
        // SAFETY: passed on to the caller.
        let quads = unsafe {
            S::gather_quads(
                #[inline(always)]
                |lane| record(lane).cast(),
            )
        };
        for k in 0..W {
            fields[k] = quads[k].bitcast();
        }
    } else if const { W == 2 && size_of::<V::Element>() == 4 } {
        // SAFETY: passed on to the caller.
        let (low, high) = unsafe {
            (gather_pairs::<S, V>(&record, 0), gather_pairs::<S, V>(&record, V::LEN / 2))
        };
        (fields[0], fields[W - 1]) = V::deinterleave(low, high);
    } else {
        for (k, field) in fields.iter_mut().enumerate() {
            // SAFETY: passed on to the caller.
            *field = V::from_fn(
                S::get(),
                #[inline(always)]
                |lane| unsafe { record(lane).add(k).read_unaligned() },
            );
        }
    }
    fields
}

/// The eight bytes at `record(first)`, `record(first + 1)` and so on, until a vector is full.
///
/// # Safety
/// They must be readable.
#[inline(always)]
unsafe fn gather_pairs<S, V>(record: &impl Fn(usize) -> *const V::Element, first: usize) -> V
where
    S: InstructionSet,
    V: SimdBase<S, ByteVector = S::u8s>,
{
    // SAFETY: passed on to the caller.
    let pairs = S::f64s::from_fn(
        S::get(),
        #[inline(always)]
        |lane| unsafe { record(first + lane).cast::<f64>().read_unaligned() },
    );
    pairs.bitcast()
}

/// Lane `i` reads `W` scalars at `first + i * width`.
///
/// # Safety
/// They must be readable.
#[inline(always)]
pub unsafe fn load<S, V, const W: usize>(first: *const V::Element, width: usize) -> [V; W]
where
    S: InstructionSet,
    V: SimdBase<S, ByteVector = S::u8s>,
{
    let vectors = first.cast::<V::Array>();
    // SAFETY: passed on to the caller. Records of one or two scalars fill one or two vectors.
    unsafe {
        if width > 2 || width > W {
            return gather::<S, V, W>(
                #[inline(always)]
                |lane| first.add(lane * width),
            );
        }
        let mut fields = [V::load_array(S::get(), vectors.read_unaligned()); W];
        if W == 2 {
            let high = V::load_array(S::get(), vectors.add(1).read_unaligned());
            (fields[0], fields[W - 1]) = fields[0].deinterleave(high);
        }
        fields
    }
}

/// Lane `i` writes `W` scalars at `first + i * width`.
///
/// # Safety
/// They must be writable.
#[inline(always)]
pub unsafe fn store<S, V, const W: usize>(first: *mut V::Element, width: usize, fields: [V; W])
where
    S: InstructionSet,
    V: SimdBase<S, ByteVector = S::u8s>,
{
    let vectors = first.cast::<V::Array>();
    // SAFETY: passed on to the caller. Records of one or two scalars fill one or two vectors.
    unsafe {
        if width == 1 {
            vectors.write_unaligned(fields[0].to_array());
        } else if width == 2 && W == 2 {
            let (low, high) = fields[0].interleave(fields[W - 1]);
            vectors.write_unaligned(low.to_array());
            vectors.add(1).write_unaligned(high.to_array());
        } else if const { is_quad::<S, V, W>() } {
            let mut quads = [fields[0].bitcast(); 4];
            for k in 1..W {
                quads[k] = fields[k].bitcast();
            }
            S::scatter_quads(
                #[inline(always)]
                |lane| first.add(lane * width).cast(),
                quads,
            );
        } else {
            for lane in 0..V::LEN {
                for (k, field) in fields.iter().enumerate() {
                    first.add(lane * width + k).write_unaligned(field[lane]);
                }
            }
        }
    }
}
