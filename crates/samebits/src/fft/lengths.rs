//! How each length is transformed, and the memory that it takes. These choices decide the bits.

use crate::Float;
use std::cmp::Reverse;
use std::iter::successors;

/// The longest row.
pub const MAX_LEN: usize = 1 << 28;

/// The radix of each pass, or `None` if `len` has a prime factor above 7.
pub(super) fn radices(len: usize) -> Option<Vec<usize>> {
    if len <= 1 {
        return Some(vec![1]);
    }
    // As few passes as radix 16 allows, and as even.
    let bits = len.trailing_zeros();
    let passes = bits.div_ceil(4);
    let mut radices: Vec<_> = (0..passes).map(|pass| 1 << ((bits + pass) / passes)).collect();
    let mut rest = len >> bits;
    for radix in [9, 7, 5, 3] {
        while rest.is_multiple_of(radix) {
            radices.push(radix);
            rest /= radix;
        }
    }
    // Later passes are vectorised over the product of the earlier radices, so 16 and 8 go first.
    radices.sort_by_key(|radix| Reverse((radix.is_multiple_of(8), *radix)));
    (rest == 1).then_some(radices)
}

/// The quickest length to pad a convolution of `at_least` to.
///
/// Of the multiples of 16 up to the next power of two, it is the one whose passes move the fewest
/// elements. A number above twice [`MAX_LEN`] comes back as it is.
pub fn fast_len(at_least: usize) -> usize {
    if at_least > 2 * MAX_LEN {
        return at_least;
    }
    let most = at_least.next_power_of_two().max(16);
    let mut lengths = vec![16];
    for prime in [2, 3, 5, 7] {
        let multiples = |len| successors(Some(len), |len| Some(len * prime).filter(|&n| n <= most));
        lengths = lengths.into_iter().flat_map(multiples).collect();
    }
    let cost = |&len: &usize| (len * radices(len).map_or(0, |radices| radices.len()), len);
    lengths.into_iter().filter(|&len| len >= at_least).min_by_key(cost).unwrap_or(most)
}

/// The length of Bluestein's convolution, if rows of `len` need it.
pub(super) fn convolution_len(len: usize) -> Option<usize> {
    radices(len).is_none().then(|| fast_len(len.saturating_mul(2) - 1))
}

/// The most scratch memory that an [`Fft`](super::Fft) of `len` takes for each row of a batch,
/// besides the rows and their transforms. On a CPU, each thread also takes up to 256 KiB.
pub fn bytes_per_row<T: Float>(len: usize) -> usize {
    let buffers = radices(len).map_or(2, |radices| (radices.len() - 1).min(2));
    convolution_len(len).unwrap_or(len).saturating_mul(buffers * 2 * size_of::<T>())
}

/// The most memory that the tables of an [`Fft`](super::Fft) of `len` take on its device.
pub fn table_bytes<T: Float>(len: usize) -> usize {
    // The twiddles of all passes number one less than the length. Bluestein adds a filter and a chirp.
    let tables =
        convolution_len(len).map_or(len, |long| long.saturating_mul(2).saturating_add(len));
    tables.saturating_mul(2 * size_of::<T>())
}
