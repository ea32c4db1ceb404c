//! Readies host memory for a large download.

const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;

/// Overwrites a byte in each page, so that fresh memory is mapped while the GPU is still at work.
/// Mapping it during the copy can take longer than the kernel did.
pub(super) fn touch(bytes: &mut [u8]) {
    if bytes.len() < 2 * HUGE_PAGE {
        return;
    }
    #[cfg(target_os = "linux")]
    {
        let skipped = bytes.as_ptr().align_offset(HUGE_PAGE);
        let whole = &mut bytes[skipped..];
        let len = whole.len() / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range is ours, and the advice changes no contents. It may be refused.
        unsafe { libc::madvise(whole.as_mut_ptr().cast(), len, libc::MADV_HUGEPAGE) };
    }
    bytes.iter_mut().step_by(PAGE).for_each(|byte| *byte = 0);
}
