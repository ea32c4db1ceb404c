//! The instruction sets, and the little that `fearless_simd` does not hide about each.

use crate::backend::inlined;
use fearless_simd::prelude::*;

#[cfg(target_arch = "aarch64")]
pub use fearless_simd::Neon;
#[cfg(target_arch = "x86_64")]
pub use fearless_simd::{Avx2, Avx512, Sse2};

/// The instruction set that every processor of this architecture has.
#[cfg(target_arch = "x86_64")]
pub type Baseline = Sse2;
/// The instruction set that every processor of this architecture has.
#[cfg(target_arch = "aarch64")]
pub type Baseline = Neon;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("samebits runs on x86-64 and AArch64");

/// A way to run on a CPU, chosen at run time. `Scalar` and `Sse2` are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Scalar,
    Sse2,
    Avx2,
    Avx512,
    Neon,
}

impl Level {
    /// Fastest first.
    pub const ALL: [Level; 5] = [Self::Avx512, Self::Avx2, Self::Sse2, Self::Neon, Self::Scalar];

    pub fn best() -> Level {
        let mut usable = Self::ALL.into_iter().filter(|level| level.check().is_ok());
        usable.next().unwrap_or(Self::Scalar)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse2 => "sse2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        }
    }

    /// Why this processor cannot run the level, if it cannot.
    #[inline]
    pub fn check(self) -> Result<(), &'static str> {
        match self {
            Self::Scalar => Ok(()),
            #[cfg(target_arch = "x86_64")]
            Self::Sse2 => Ok(()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => (fearless_simd::Level::new().as_avx2().map(drop))
                .ok_or("this processor lacks AVX2 or FMA"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => (fearless_simd::Level::new().as_avx512().map(drop))
                .ok_or("this processor lacks the AVX-512 of Ice Lake or Zen 4"),
            #[cfg(target_arch = "x86_64")]
            Self::Neon => Err("this is not an Arm processor"),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => Ok(()),
            #[cfg(target_arch = "aarch64")]
            _ => Err("this is not an x86-64 processor"),
        }
    }
}

/// Room for the 32-bit lanes of any vector.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Spilled(pub [u32; 16]);

/// An instruction set whose token needs no passing around.
///
/// That is sound because no other crate can name a back end above [`Baseline`], and `compiled`
/// runs one only after [`Level::check`].
pub trait InstructionSet: Simd {
    /// Whether the processor fuses multiply-adds itself.
    const FUSES: bool;

    fn get() -> Self;

    /// Stores `words`, which are about to be loaded one by one.
    #[inline(always)]
    fn spill(words: Self::u32s, to: &mut Spilled) {
        words.store_slice(&mut to.0[..Self::u32s::LEN]);
    }

    /// Lane `i` of vector `k` is float `k` of the four at `quad(i)`.
    ///
    /// # Safety
    /// Sixteen bytes must be readable at each `quad(i)`.
    unsafe fn gather_quads(quad: impl Fn(usize) -> *const f32) -> [Self::f32s; 4];

    /// The inverse of [`gather_quads`](Self::gather_quads).
    ///
    /// # Safety
    /// Sixteen bytes must be writable at each `quad(i)`.
    #[inline(always)]
    unsafe fn scatter_quads(quad: impl Fn(usize) -> *mut f32, [a, b, c, d]: [Self::f32s; 4]) {
        let ((ac0, ac1), (bd0, bd1)) = (a.interleave(c), b.interleave(d));
        let ((v0, v1), (v2, v3)) = (ac0.interleave(bd0), ac1.interleave(bd1));
        let vectors = [v0, v1, v2, v3];
        let per_vector = Self::f32s::LEN / 4;
        for lane in 0..Self::f32s::LEN {
            let floats = &vectors[lane / per_vector].as_slice()[lane % per_vector * 4..][..4];
            // SAFETY: passed on to the caller.
            unsafe { quad(lane).cast::<u8>().copy_from_nonoverlapping(floats.as_ptr().cast(), 16) };
        }
    }
}

/// # Safety
/// Sixteen bytes must be readable at `quad`.
#[inline(always)]
unsafe fn load_quad<S: InstructionSet>(quad: *const f32) -> fearless_simd::f32x4<S> {
    // SAFETY: passed on to the caller.
    unsafe { quad.cast::<[f32; 4]>().read_unaligned() }.simd_into(S::get())
}

/// Splits four vectors of consecutive quads into one vector for each of a quad's floats.
#[inline(always)]
fn split_quads<S: Simd>([v0, v1, v2, v3]: [S::f32s; 4]) -> [S::f32s; 4] {
    let ((even0, odd0), (even1, odd1)) = (v0.deinterleave(v1), v2.deinterleave(v3));
    let ((a, c), (b, d)) = (even0.deinterleave(even1), odd0.deinterleave(odd1));
    [a, b, c, d]
}

macro_rules! token {
    () => {
        inlined! {
            // SAFETY: see the trait.
            fn get() -> Self = unsafe { Self::assume_supported() };
        }
    };
}

impl InstructionSet for Baseline {
    const FUSES: bool = cfg!(target_arch = "aarch64");
    token!();

    #[inline(always)]
    unsafe fn gather_quads(quad: impl Fn(usize) -> *const f32) -> [Self::f32s; 4] {
        let [a, b, c, d] = [quad(0), quad(1), quad(2), quad(3)];
        // SAFETY: passed on to the caller.
        split_quads::<Self>(unsafe { [load_quad(a), load_quad(b), load_quad(c), load_quad(d)] })
    }
}

#[cfg(target_arch = "x86_64")]
impl InstructionSet for Avx2 {
    const FUSES: bool = true;
    token!();

    /// AVX2 shuffles cheaply only within each half, so lanes `i` and `i + 4` are loaded together.
    #[inline(always)]
    unsafe fn gather_quads(quad: impl Fn(usize) -> *const f32) -> [Self::f32s; 4] {
        use std::arch::x86_64::*;
        // SAFETY: AVX2 is present (see the trait), and the caller vouches for the addresses.
        unsafe {
            let v0 = _mm256_loadu2_m128(quad(4), quad(0));
            let v1 = _mm256_loadu2_m128(quad(5), quad(1));
            let v2 = _mm256_loadu2_m128(quad(6), quad(2));
            let v3 = _mm256_loadu2_m128(quad(7), quad(3));
            let (low0, high0) = (_mm256_unpacklo_ps(v0, v1), _mm256_unpackhi_ps(v0, v1));
            let (low1, high1) = (_mm256_unpacklo_ps(v2, v3), _mm256_unpackhi_ps(v2, v3));
            [
                _mm256_shuffle_ps::<0x44>(low0, low1).simd_into(Self::get()),
                _mm256_shuffle_ps::<0xee>(low0, low1).simd_into(Self::get()),
                _mm256_shuffle_ps::<0x44>(high0, high1).simd_into(Self::get()),
                _mm256_shuffle_ps::<0xee>(high0, high1).simd_into(Self::get()),
            ]
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl InstructionSet for Avx512 {
    const FUSES: bool = true;
    token!();

    /// Intel's processors are slow to forward the upper half of a 64-byte store to a load.
    #[inline(always)]
    fn spill(words: Self::u32s, to: &mut Spilled) {
        let halves = to.0.as_mut_ptr().cast::<std::arch::x86_64::__m256i>();
        let (low, high) = words.split();
        // SAFETY: `to` is two aligned halves. Being volatile, the stores are not merged again.
        unsafe {
            halves.write_volatile(low.into());
            halves.add(1).write_volatile(high.into());
        }
    }

    #[inline(always)]
    unsafe fn gather_quads(quad: impl Fn(usize) -> *const f32) -> [Self::f32s; 4] {
        let mut vectors = [Self::f32s::splat(Self::get(), 0.0); 4];
        for (vector, lane) in vectors.iter_mut().zip([0, 4, 8, 12]) {
            // SAFETY: passed on to the caller.
            *vector = unsafe {
                let low = load_quad::<Self>(quad(lane)).combine(load_quad(quad(lane + 1)));
                let high = load_quad::<Self>(quad(lane + 2)).combine(load_quad(quad(lane + 3)));
                low.combine(high)
            };
        }
        split_quads::<Self>(vectors)
    }
}
