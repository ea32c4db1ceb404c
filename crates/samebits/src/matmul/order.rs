//! The order in which every device adds up an element's terms.
//!
//! ```text
//! run      r = +0;  r = fma(a[p], b[p], r)  for RUN consecutive p
//! section  s = +0;  s = s + r               for RUNS consecutive runs
//! element  neighbouring sections in pairs, then those pairs in pairs; one without a partner moves up
//! ```
//!
//! Each part of a complex element is such a real sum, with two terms for each `p`:
//!
//! ```text
//! re:  a.re b.re,  a.im (-b.im)        im:  a.re b.im,  a.im b.re
//! ```
//!
//! No section is -0, so terms, runs and sections of zero at the end change no bit. Tiles rely on that.

use crate::{Backend, Float, Real};

/// The real terms in a run.
pub const RUN: usize = 256;
/// The runs in a section.
pub const RUNS: usize = 16;
/// The real terms in a section.
pub const SECTION: usize = RUN * RUNS;

/// Adds the product of two elements to a run. Each has one real, or a real and an imaginary part.
#[inline(always)]
pub fn add_product<T: Float, B: Backend>(
    run: &mut [Real<T, B>],
    a: &[Real<T, B>],
    b: &[Real<T, B>],
) {
    run[0] = a[0].mul_add(b[0], run[0]);
    if let [re, im] = run {
        *re = a[1].mul_add(-b[1], *re);
        *im = a[1].mul_add(b[0], a[0].mul_add(b[1], *im));
    }
}
