//! Special values, in all their combinations.

use crate::double_word::scaled;
use crate::{Case, Format, Subject};
use samebits_catalog::Kind;

/// The most telling come first.
pub fn magnitudes(format: Format) -> [f64; 18] {
    let signalling = f64::from_bits(0x7ff4 << 48);
    let (largest, least_normal) = (format.largest(), format.least_normal());
    let last_odd = scaled(1.0, format.digits) - 1.0;
    [
        0.0,
        1.0,
        f64::INFINITY,
        f64::NAN,
        format.tiniest(),
        largest,
        signalling,
        0.5,
        2.0,
        3.0,
        2.5,
        format.step(1.0, -1),
        format.step(1.0, 1),
        least_normal,
        format.step(least_normal, -1),
        last_odd,
        last_odd + 1.0,
        format.round(largest.sqrt()),
    ]
}

/// Every combination of special arguments. Functions of many arguments get fewer values for each.
pub fn specials(subject: Subject) -> Vec<Case> {
    let count = if subject.slots().count() > 2 { 6 } else { usize::MAX };
    let mut cases = vec![Case::default()];
    for (slot, (kind, _)) in subject.slots().enumerate() {
        let magnitudes = match kind {
            Kind::Integer => vec![0.0, 1.0, 2.0, 3.0, 99.0, 16_777_217.0, 2_147_483_648.0],
            _ => magnitudes(subject.format()).into_iter().take(count).collect(),
        };
        let with = |mut case: Case, value| {
            case[slot] = value;
            case
        };
        let values = || magnitudes.iter().flat_map(|&x| [x, -x]);
        cases = cases.iter().flat_map(|&case| values().map(move |x| with(case, x))).collect();
    }
    cases.into_iter().map(|case| super::admitted(subject, case)).collect()
}
