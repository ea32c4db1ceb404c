//! Results that the standards name, written out here so that they do not rest on the judge.
//! The samples try every combination of special values against the judge as well.

use crate::support::{BOTH, assert_none, case, cpu, judge, number, same, subject};
use samebits_catalog::Tier;

/// C's Annex F; OpenCL for `powr` and `pown`; C23 for `sinpi`, `cospi` and `rsqrt`; SciPy for
/// the special functions that C lacks.
const REAL: &str = "
    sin: 0 > 0; -0 > -0; inf > nan; nan > nan
    cos: 0 > 1; -0 > 1; -inf > nan
    sincos: -0 > -0 1; inf > nan nan
    tan: 0 > 0; -0 > -0; inf > nan
    sinpi: -0 > -0; 1 > 0; 2 > 0; -1 > -0; -2 > -0; 1e30 > 0; -1e30 > -0; inf > nan
    cospi: -0 > 1; 0.5 > 0; -0.5 > 0; 1.5 > 0; -2.5 > 0; inf > nan
    asin: -0 > -0; 1.5 > nan; -inf > nan
    acos: 1 > 0; -1.5 > nan; inf > nan
    atan: -0 > -0; inf > pi/2; -inf > -pi/2
    atan2: 0 0 > 0; -0 0 > -0; 0 -0 > pi; -0 -0 > -pi; -0 -1 > -pi; -0 1 > -0; 1 0 > pi/2; -1 -0 > -pi/2
    atan2: 1 -inf > pi; -1 inf > -0; -inf 1 > -pi/2; inf inf > pi/4; -inf -inf > -3pi/4; nan inf > nan
    exp: 0 > 1; -0 > 1; -inf > 0; inf > inf; 1000 > inf; nan > nan
    exp2: -0 > 1; -inf > 0; inf > inf
    exp10: -0 > 1; -inf > 0; inf > inf; 400 > inf; -400 > 0
    expm1: 0 > 0; -0 > -0; -inf > -1; inf > inf
    log: 0 > -inf; -0 > -inf; 1 > 0; -1 > nan; inf > inf; -inf > nan
    log2: -0 > -inf; 1 > 0; -1 > nan; inf > inf
    log10: -0 > -inf; 1 > 0; -1 > nan; inf > inf
    log1p: -0 > -0; -1 > -inf; -2 > nan; inf > inf
    pow: -0 -3 > -inf; -0 -2 > inf; 0 -inf > inf; -0 3 > -0; -0 2.5 > 0; -1 inf > 1; -1 -inf > 1
    pow: 1 nan > 1; 1 7.5 > 1; nan 0 > 1; inf -0 > 1; -2 0.5 > nan; 0.5 -inf > inf; -2 -inf > 0; -0.5 inf > 0
    pow: 2 inf > inf; -inf -3 > -0; -inf -2 > 0; -inf 3 > -inf; -inf 0.5 > inf; inf -1 > 0; nan 1 > nan
    powr: 2 -0 > 1; -0 -3 > inf; 0 -inf > inf; -0 3 > 0; 1 7.5 > 1; -1 2 > nan; -2 0 > nan; 0 0 > nan
    powr: inf 0 > nan; 1 inf > nan; 1 nan > nan; nan 0 > nan
    pown: nan 0 > 1; inf 0 > 1; 0 0 > 1; -0 -3 > -inf; -0 -2 > inf; -0 2 > 0; -0 3 > -0; -inf 16777217 > -inf
    sqrt: -0 > -0; -1 > nan; inf > inf
    rsqrt: 0 > inf; -0 > -inf; -1 > nan; inf > 0
    cbrt: -0 > -0; -inf > -inf
    hypot: -inf nan > inf; nan inf > inf; -3 -0 > 3; -0 -0 > 0; nan 1 > nan
    sinh: -0 > -0; -inf > -inf
    cosh: -0 > 1; -inf > inf
    tanh: -0 > -0; inf > 1; -inf > -1
    asinh: -0 > -0; -inf > -inf; nan > nan
    acosh: 1 > 0; 0.5 > nan; -2 > nan; -inf > nan; inf > inf
    atanh: -0 > -0; 1 > inf; -1 > -inf; 2 > nan; -inf > nan
    erf: -0 > -0; inf > 1; -inf > -1
    erfc: -inf > 2; inf > 0
    tgamma: 0 > inf; -0 > -inf; -1 > nan; -1e30 > nan; -inf > nan; inf > inf
    lgamma: 1 > 0; 2 > 0; -0 > inf; -3 > inf; -inf > inf; inf > inf
    expit: -inf > 0; -0 > 0.5; inf > 1; nan > nan
    logaddexp: -inf -inf > -inf; inf inf > inf; inf -inf > inf; -inf 3 > 3; -0 -inf > 0; nan inf > nan; 1 nan > nan
    erfinv: -0 > -0; 1 > inf; -1 > -inf; 1.5 > nan; inf > nan
    ndtr: -inf > 0; -0 > 0.5; inf > 1
    ndtri: 0 > -inf; -0 > -inf; 0.5 > 0; 1 > inf; -0.5 > nan; 2 > nan
    digamma: 0 > -inf; -0 > inf; -1 > nan; -1e30 > nan; -inf > nan; inf > inf
    i0: -0 > 1; -inf > inf; 800 > inf
    i1: -0 > -0; -inf > -inf; 800 > inf
    rint: -0.5 > -0; 1.5 > 2; 2.5 > 2; -inf > -inf
    fmod: -0 2 > -0; -4 2 > -0; -5 3 > -2; 5 -3 > 2; 3 -inf > 3; inf 1 > nan; 1 0 > nan; 0x1p100 3 > 1
    remainder: -4 2 > -0; 5 3 > -1; 5 2 > 1; 7 2 > -1; 3 inf > 3; inf 1 > nan; 1 -0 > nan; 0x1p101 3 > -1
    nextafter: 0 -0 > -0; -0 0 > 0; inf inf > inf; nan 1 > nan; 1 nan > nan
    ldexp: -0 5000 > -0; inf -5000 > inf; 3 -1 > 1.5; -1 2147483647 > -inf; -1 -2147483648 > -0
    frexp: -0 > -0 0; -inf > -inf 0; nan > nan 0; 1 > 0.5 1; -0x3p-140 > -0.75 -138
    trunc: -0.5 > -0; -inf > -inf
    floor: -0 > -0; 0.5 > 0; -0.5 > -1
    ceil: -0.5 > -0; 0.5 > 1
    round: -0.25 > -0; 0.5 > 1; -2.5 > -3
    copysign: -1 -nan > 1; 1 -0 > -1
    fmin: nan 1 > 1; 1 nan > 1; 0 -0 > -0; -0 0 > -0
    fmax: nan 1 > 1; 1 nan > 1; 0 -0 > 0; -0 0 > 0
    signbit: -0 > 1; -nan > 0
";

/// C's Annex G. A `?` leaves the sign open.
const COMPLEX: &str = "
    csqrt: -0 0 > 0 0; 0 -0 > 0 -0; nan inf > inf inf; -inf -inf > inf -inf; 1 nan > nan nan
    csqrt: -inf 1 > 0 inf; inf -1 > inf -0; -inf nan > nan ?inf; inf nan > inf nan; nan 0 > nan nan
    cexp: -0 0 > 1 0; 0 -0 > 1 -0; 1 inf > nan nan; 1 nan > nan nan; inf 0 > inf 0; -inf 2 > -0 0
    cexp: inf 4 > -inf -inf; -inf inf > ?0 ?0; inf inf > ?inf nan; -inf nan > ?0 ?0; inf nan > ?inf nan
    cexp: nan -0 > nan -0; nan 1 > nan nan
    clog: -0 0 > -inf pi; 0 -0 > -inf -0; 1 inf > inf pi/2; 1 nan > nan nan; -inf -1 > inf -pi; inf 1 > inf 0
    clog: -inf inf > inf 3pi/4; inf inf > inf pi/4; -inf nan > inf nan; nan inf > inf nan; 1 -0 > 0 -0
    cabs: nan -inf > inf; -0 -0 > 0
    carg: -0 -0 > -pi; 0 -0 > -0; -inf inf > 3pi/4
    cdiv: 1 1 inf nan > ?0 ?0; 1 1 -inf inf > ?0 ?0; 1 1 0 0 > ?inf ?inf; 0 0 0 0 > nan nan
    cmul: inf nan 1 1 > inf inf; inf 0 0 0 > nan nan
    cpown: nan inf 0 > 1 ?0; 0 0 0 > 1 ?0
    cpow: nan inf 0 0 > 1 ?0; 0 0 0 0 > 1 ?0; 0 0 2 1 > ?0 ?0; 0 0 -1 0 > inf 0; inf 0 -2 0 > ?0 ?0
    cpow: -4 0 0.5 0 > 0 2; -4 -0 0.5 0 > 0 -2; 0 1 2 0 > -1 0; 2 0 nan 0 > nan nan
    csinh: -0 0 > -0 0; 0 inf > ?0 nan; 1 inf > nan nan; inf -0 > inf -0; inf 2 > -inf inf; inf inf > ?inf nan
    csinh: inf nan > ?inf nan; nan -0 > nan -0; nan 1 > nan nan
    ccosh: -0 0 > 1 -0; 0 inf > nan ?0; 1 nan > nan nan; -inf 0 > inf -0; inf 4 > -inf -inf; inf inf > ?inf nan
    ccosh: -inf nan > inf nan; nan 0 > nan ?0
    ctanh: -0 -0 > -0 -0; 0 inf > 0 nan; 1 inf > nan nan; inf 2 > 1 -0; -inf inf > -1 ?0; inf nan > 1 ?0; nan -0 > nan -0
    csin: 0 -0 > 0 -0; inf 0 > nan ?0; -0 inf > -0 inf
    ccos: 0 0 > 1 -0; 0 inf > inf -0
    ctan: -0 0 > -0 0; 2 inf > -0 1
    casinh: -0 0 > -0 0; 1 inf > inf pi/2; inf -1 > inf -0; inf inf > inf pi/4; -inf nan > -inf nan; nan -0 > nan -0
    casinh: nan inf > ?inf nan; 1 nan > nan nan; -0 1 > -0 pi/2
    cacos: -0 0 > pi/2 -0; 0 nan > pi/2 nan; 1 inf > pi/2 -inf; -inf 1 > pi -inf; inf -1 > 0 inf; -inf inf > 3pi/4 -inf
    cacos: inf nan > nan ?inf; nan inf > nan -inf; 1 0 > 0 -0; -1 -0 > pi 0
    cacosh: -0 -0 > 0 -pi/2; 0 nan > nan ?pi/2; -inf 1 > inf pi; inf inf > inf pi/4; -inf nan > inf nan; nan inf > inf nan
    catanh: -0 0 > -0 0; 0 nan > 0 nan; 1 0 > inf 0; -1 -0 > -inf -0; 2 inf > 0 pi/2; -inf 1 > -0 pi/2; inf nan > 0 nan
    catanh: nan -inf > ?0 -pi/2; nan 1 > nan nan
    casin: 0 nan > 0 nan; -1 0 > -pi/2 0
    catan: 0 1 > 0 inf; inf 0 > pi/2 0
    cis: -0 > 1 -0; inf > nan nan
    phasor: 0.25 > ?0 1; -0.5 > -1 ?0; 0.75 > ?0 -1; 1e30 > 1 ?0; inf > nan nan
";

fn check(table: &str, tiers: &[Tier]) {
    let lines = table.lines().filter_map(|line| line.trim().split_once(':'));
    let rows = lines.flat_map(|(name, rows)| rows.split(';').map(move |row| (name, row)));
    let mut complaints = Vec::new();
    for ((name, row), precision) in rows.flat_map(|row| BOTH.map(|precision| (row, precision))) {
        let Some(subject) = subject(name, precision) else { continue };
        let (input, expected) = row.split_once('>').unwrap();
        let (case, judge) = (case(subject, input), judge(name, precision));
        let meets = |(word, found): (&str, f64)| match word.strip_prefix('?') {
            Some(word) => same(subject.format().round(number(word)), found.abs()),
            None => same(subject.format().round(number(word)), found),
        };
        for &tier in tiers.iter().filter(|&&tier| subject.function.has(tier, precision)) {
            let found = subject.evaluate(&cpu()[0], tier, &[case]).unwrap()[0];
            if !expected.split_whitespace().zip(found).all(meets) {
                complaints.push(format!("{tier} {subject}:{row}, but gave {found:?}"));
            }
            let verdict = |judge: &samebits_oracle::Judge| {
                judge.complaint(tier, &judge.judge(tier, case, found))
            };
            complaints.extend(judge.as_ref().and_then(verdict));
        }
    }
    assert_none(complaints);
}

#[test]
fn real_functions_follow_annex_f_in_every_bounded_tier() {
    check(REAL, &[Tier::Correct, Tier::Precise, Tier::Fast, Tier::Rough]);
}

#[test]
fn precise_complex_functions_follow_annex_g() {
    check(COMPLEX, &[Tier::Precise]);
}
