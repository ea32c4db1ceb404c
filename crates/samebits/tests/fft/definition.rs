//! The transform as its defining sum, in integers. Its error is some 500 times below that of `f64`.

use num_bigint::BigInt;
use samebits::num_complex::Complex;

/// The bits after the point while the roots are computed.
const LONG: u32 = 128;
/// The same in a root and in an input, and in their sum of products.
const SHORT: u32 = 62;
const SUM: u32 = 96;

/// `exp(2 pi i n / len)` for each `n`.
pub struct Definition(Vec<[i64; 2]>);

impl Definition {
    pub fn new(len: usize) -> Self {
        let one = || BigInt::from(1) << LONG;
        let atan_of_inverse = |x: i32| -> BigInt {
            let term = |k: u32| one() / BigInt::from(x).pow(2 * k + 1) / (2 * k + 1);
            (0..32).map(|k| if k % 2 == 0 { term(k) } else { -term(k) }).sum()
        };
        // Machin's formula for pi, and the series of the exponential.
        let angle: BigInt = (atan_of_inverse(5) * 32 - atan_of_inverse(239) * 8) / len;
        let (mut step, mut term) = ([BigInt::ZERO, BigInt::ZERO], one());
        for k in 0..80 {
            step[k % 2] += if k % 4 < 2 { term.clone() } else { -&term };
            term = ((term * &angle) >> LONG) / (k + 1);
        }
        let ([cos, sin], mut root) = (step, [one(), BigInt::ZERO]);
        let next = |_| {
            let short = root.each_ref().map(|part| (part >> (LONG - SHORT)).try_into().unwrap());
            let [re, im] = &root;
            root = [(re * &cos - im * &sin) >> LONG, (re * &sin + im * &cos) >> LONG];
            short
        };
        Self((0..len).map(next).collect())
    }

    /// `found` less the sum of `row[n] exp(2 pi i n k / len)`. The row's parts are below 1.
    pub fn error(&self, row: &[Complex<f64>], k: usize, found: Complex<f64>) -> Complex<f64> {
        let scale = |bits: u32| (1u128 << bits) as f64;
        let mut error = [found.re, found.im].map(|part| (part * scale(SUM)) as i128);
        let fixed = |part: f64| i128::from((part * scale(SHORT)) as i64);
        let mut power = 0;
        for x in row {
            let (re, im) = (fixed(x.re), fixed(x.im));
            let (cos, sin) = (i128::from(self.0[power][0]), i128::from(self.0[power][1]));
            error[0] -= (re * cos - im * sin) >> (2 * SHORT - SUM);
            error[1] -= (re * sin + im * cos) >> (2 * SHORT - SUM);
            power += k;
            power -= if power >= row.len() { row.len() } else { 0 };
        }
        Complex::new(error[0] as f64, error[1] as f64) / scale(SUM)
    }
}
