//! Minima, maxima and their positions, against a search in sequence.

use crate::support::*;
use fastrand::Rng;
use samebits::reduce::{self, Nan, Ordered};
use std::fmt::Debug;

fn search<E: PartialOrd>(line: &[E], largest: bool, nan: Nan) -> usize {
    let is_nan = |k: &usize| line[*k].partial_cmp(&line[*k]).is_none();
    let beats =
        |k: usize, best: usize| if largest { line[k] > line[best] } else { line[k] < line[best] };
    let first_nan = (0..line.len()).find(is_nan).filter(|_| nan == Nan::Propagate);
    let numbers = (0..line.len()).filter(|k| !is_nan(k));
    first_nan.or(numbers.reduce(|best, k| if beats(k, best) { k } else { best })).unwrap_or(0)
}

/// Most elements are `usual` ones, with many ties. A line has about one that is `rare`.
fn check<E: Ordered + PartialOrd + Debug>(shapes: usize, usual: &[E], rare: &[E]) {
    let rng = &mut Rng::with_seed(6);
    for (number, axis) in SHAPES.into_iter().enumerate().take(shapes) {
        let mut x: Vec<E> = (0..axis.elements()).map(|_| *rng.choice(usual).unwrap()).collect();
        for _ in 0..axis.lines() + 2 {
            x[rng.usize(..axis.elements())] = *rng.choice(rare).unwrap();
        }
        for (largest, nan) in
            [(false, Nan::Propagate), (true, Nan::Skip), (true, Nan::Propagate), (false, Nan::Skip)]
        {
            let positions = per_line(&x, axis, |line| search(line, largest, nan) as i64);
            let values = per_line(&x, axis, |line| line[search(line, largest, nan)]);
            for device in devices_for(number, 0) {
                let (found, place) = match largest {
                    true => (
                        written(|out| reduce::max(device, &x, axis, nan, out)),
                        written(|out| reduce::argmax(device, &x, axis, nan, out)),
                    ),
                    false => (
                        written(|out| reduce::min(device, &x, axis, nan, out)),
                        written(|out| reduce::argmin(device, &x, axis, nan, out)),
                    ),
                };
                assert_bits(&place, &positions, (device, axis, largest, nan));
                assert_bits(&found, &values, (device, axis, largest, nan));
            }
        }
    }
}

#[test]
fn the_first_extreme_real_is_found() {
    let (nan, infinity) = (canonical(f32::NAN), f32::INFINITY);
    check(5, &[0.0, -0.0], &[nan, infinity, -infinity, 1e-45, -1e-45]);
    check(3, &[nan], &[infinity, -infinity, 1.0]);
    check(3, &[f64::INFINITY], &[f64::MAX, f64::NEG_INFINITY]);
}

#[test]
fn the_first_extreme_integer_is_found() {
    check(3, &[-1, 0, 1], &[i32::MIN, i32::MAX]);
    check(1, &[u32::MAX], &[1 << 31, 0]);
    check(1, &[i64::MIN], &[i64::MAX, -1]);
    check(2, &[1 << 63, (1 << 63) - 1], &[u64::MAX, 0]);
}
