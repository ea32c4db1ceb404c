//! Inputs that have to be searched for.

use crate::Format;
use crate::double_word::scaled;
use crate::mpfr::{Big, MAX_BITS};
use crate::reference::Reference;
use std::sync::LazyLock;

/// Where a function changes its sign, and where it starts to overflow, underflow, saturate or be
/// undefined.
pub fn zeros_and_edges(reference: &Reference, format: Format) -> [Vec<f64>; 2] {
    let class = |x| {
        let y = format.round(reference.at(x)[0]).abs();
        [y.is_nan(), y.is_infinite(), y < format.least_normal(), y == 0.0, y == 1.0 || y == 2.0]
    };
    let moderate = (0..1600).map(|k| format.round(0.01 + f64::from(k) / 8.0));
    let exponents = format.lowest + 1 - format.digits..=format.highest;
    let everywhere = exponents.map(|exponent| format.round(scaled(1.37, exponent)));
    [
        changes(moderate.collect(), format, |x| reference.at(x)[0] < 0.0),
        changes(everywhere.chain([format.largest()]).collect(), format, class),
    ]
}

/// Bisects each gap of the grid, and of its negative, across which `class` changes.
fn changes<C: PartialEq>(grid: Vec<f64>, format: Format, class: impl Fn(f64) -> C) -> Vec<f64> {
    let mut found = Vec::new();
    for [mut from, end] in grid.windows(2).flat_map(|gap| [[gap[0], gap[1]], [-gap[0], -gap[1]]]) {
        // One gap may hold both ends of the subnormal results.
        for _ in 0..3 {
            let (first, mut to) = (class(from), end);
            if first == class(end) {
                break;
            }
            for _ in 0..=format.digits {
                let middle = format.round(from + (to - from) / 2.0);
                *(if class(middle) == first { &mut from } else { &mut to }) = middle;
            }
            found.push(to);
            from = to;
        }
    }
    found
}

/// In each binade, the numbers that come closest to a multiple of pi/2.
pub fn closest_to_right_angles(format: Format) -> &'static [f64] {
    static SINGLE: LazyLock<Vec<f64>> = LazyLock::new(|| search(Format::SINGLE));
    static DOUBLE: LazyLock<Vec<f64>> = LazyLock::new(|| search(Format::DOUBLE));
    if format == Format::SINGLE { &SINGLE } else { &DOUBLE }
}

/// The significands are the denominators of the continued fraction of one ULP in right angles.
fn search(Format { digits, highest, .. }: Format) -> Vec<f64> {
    let mut closest = Vec::new();
    for place in 1 - digits..=highest + 1 - digits {
        let reduced = Big::new(1.0, MAX_BITS).scaled(place + 1).tan().atan();
        let mut rest = reduced.abs() / Big::pi(MAX_BITS);
        let mut denominators = vec![0.0, 1.0];
        while let [.., older, newer] = denominators[..]
            && newer < scaled(1.0, digits)
        {
            let inverse = Big::new(1.0, MAX_BITS) / rest;
            rest = inverse - inverse.rint_floor();
            denominators.push(inverse.rint_floor().double_word().in_units(0) * newer + older);
        }
        closest.extend(denominators[1..].iter().rev().skip(1).take(2).map(|&q| scaled(q, place)));
    }
    closest
}
