//! A hint to the caches.

/// Starts to bring the line at `address`, which may be anywhere, into the second cache.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: every processor of the architecture has the instruction, which cannot fault.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}
