//! Seeded inputs, random and adversarial.

mod landmarks;
mod numbers;
mod specials;

use crate::double_word::scaled;
use crate::reference::Reference;
use crate::{Case, Subject};
use anyhow::Result;
use fastrand::Rng;
use numbers::Numbers;
use samebits_catalog::{ErrorMetric, Kind};
use std::f64::consts::{LN_2, TAU};

pub use landmarks::closest_to_right_angles;
pub use specials::specials;

/// The highest order for which a Bessel function has a bound.
const MAX_ORDER: f64 = 100.0;

/// Draws the inputs of one function.
pub struct Inputs {
    subject: Subject,
    /// These three are only for functions of one argument.
    reference: Option<Reference>,
    zeros: Vec<f64>,
    edges: Vec<f64>,
}

impl Inputs {
    pub fn new(subject: Subject) -> Result<Self> {
        let reference = subject.is_unary().then(|| Reference::new(subject)).transpose()?;
        let find = |reference| landmarks::zeros_and_edges(reference, subject.format());
        let [zeros, edges] = reference.as_ref().map(find).unwrap_or_default();
        Ok(Self { subject, reference, zeros, edges })
    }

    /// Uniform over the range in which the function is typically used.
    pub fn typical(&self, rng: &mut Rng) -> Case {
        let mut numbers = Numbers { rng, format: self.subject.format() };
        let mut case = Case::default();
        for (x, (kind, [low, high])) in case.iter_mut().zip(self.subject.slots()) {
            *x = match kind {
                Kind::Integer => numbers.rng.i32(low..=high).into(),
                _ => numbers.uniform(low.into(), high.into()),
            };
        }
        self.admitted(case)
    }

    pub fn draw(&self, rng: &mut Rng) -> Case {
        if rng.u8(..4) == 0 {
            return self.typical(rng);
        }
        let numbers = &mut Numbers { rng, format: self.subject.format() };
        let aimed = numbers.rng.u8(..3) > 0;
        self.admitted(match (&self.reference, self.subject.function.name) {
            (Some(reference), _) => [self.single(reference, numbers), 0.0, 0.0, 0.0],
            (_, name @ ("pow" | "powr" | "pown")) if aimed => power(numbers, name),
            (_, "cmul" | "cdiv") if aimed => factors(numbers),
            (_, "cexp") if aimed => exponential(numbers),
            (_, "cpown") if aimed => complex_power(numbers),
            (_, "jn") => order_and_argument(numbers),
            _ => self.independent(numbers),
        })
    }

    /// An input close to `case`, for climbing to a larger error.
    pub fn near(&self, case: &Case, rng: &mut Rng) -> Case {
        let (format, mut case) = (self.subject.format(), *case);
        for (x, (kind, _)) in case.iter_mut().zip(self.subject.slots()) {
            if kind != Kind::Integer && x.is_finite() {
                let reach = 1 << rng.i64(4..format.digits - 2);
                *x = format.step(*x, rng.i64(-reach..=reach));
            }
        }
        case
    }

    fn admitted(&self, case: Case) -> Case {
        admitted(self.subject, case)
    }

    fn single(&self, reference: &Reference, numbers: &mut Numbers) -> f64 {
        let landmarks = match numbers.rng.u8(..12) {
            0 => &self.zeros[..],
            1 => &self.edges[..],
            _ => &[],
        };
        if let Some(&landmark) = numbers.rng.choice(landmarks) {
            return numbers.near(landmark);
        }
        // Mostly pass over inputs whose results overflow, underflow or are undefined.
        loop {
            let x = numbers.any();
            let y = numbers.format.round(reference.at(x)[0]);
            if y.is_finite() && y != 0.0 || numbers.rng.u8(..6) == 0 {
                return x;
            }
        }
    }

    fn independent(&self, numbers: &mut Numbers) -> Case {
        let ([a, b], [c, d]) = (numbers.pair(), numbers.pair());
        let mut case = [a, b, c, d];
        for (x, (kind, _)) in case.iter_mut().zip(self.subject.slots()) {
            if kind == Kind::Integer {
                *x = numbers.integer();
            }
        }
        case
    }
}

/// The nearest case that the function takes and has a bound for.
fn admitted(subject: Subject, mut case: Case) -> Case {
    if subject.function.metric == ErrorMetric::OrderEnvelope {
        case[0] = case[0].clamp(-MAX_ORDER, MAX_ORDER);
    }
    subject.case(&case)
}

/// A base, often close to 1, and the exponent that brings the power to a chosen size.
fn power(numbers: &mut Numbers, name: &str) -> Case {
    let size = numbers.log2_of_result();
    if name == "pown" {
        let n = numbers.integer();
        return [(size / n).exp2() * numbers.sign(), n, 0.0, 0.0];
    }
    let x = match numbers.rng.u8(..3) {
        0 => numbers.near(1.0),
        1 => numbers.uniform(0.5, 2.0),
        _ => numbers.any().abs(),
    };
    match size / x.log2() {
        y if name == "pow" && numbers.rng.u8(..4) == 0 => [-x, y.round(), 0.0, 0.0],
        y => [x, y, 0.0, 0.0],
    }
}

/// Two complex numbers for which a part of the product or the quotient cancels, or whose product
/// or quotient has a chosen size.
fn factors(numbers: &mut Numbers) -> Case {
    let ([a, b], [mut c, mut d]) = (numbers.pair(), numbers.pair());
    if numbers.rng.bool() {
        let ratio = if numbers.rng.bool() { a / b } else { b / a };
        d = numbers.near(c * ratio) * numbers.sign();
    }
    if numbers.rng.bool() {
        let size = |re: f64, im: f64| re.abs().max(im.abs()).log2().clamp(-2e3, 2e3);
        let wanted = (numbers.log2_of_result() - size(a, b)) * numbers.sign();
        [c, d] = [c, d].map(|part| scaled(part, (wanted - size(c, d)) as i64));
    }
    [a, b, c, d]
}

/// A modulus of any size, even one that overflows while a part does not.
fn exponential(numbers: &mut Numbers) -> Case {
    let angle = numbers.any();
    let lift = match numbers.rng.u8(..4) {
        0 => -angle.sin().abs().min(angle.cos().abs()).log2(),
        _ => 0.0,
    };
    [(numbers.log2_of_result() + lift) * LN_2, angle, 0.0, 0.0]
}

fn complex_power(numbers: &mut Numbers) -> Case {
    let n = numbers.integer();
    let modulus = (numbers.log2_of_result() / n).exp2();
    let (sin, cos) = numbers.uniform(0.0, TAU).sin_cos();
    [modulus * cos, modulus * sin, n, 0.0]
}

/// Methods change, and recurrences are least stable, where the argument is near the order.
fn order_and_argument(numbers: &mut Numbers) -> Case {
    let highest = if numbers.rng.u8(..4) == 0 { 8.0 } else { MAX_ORDER };
    let order = numbers.uniform(-highest - 0.5, highest + 0.5).round();
    let x = match numbers.rng.u8(..6) {
        0 => numbers.near(order),
        1 => order * numbers.uniform(0.8, 1.3),
        2 => order * numbers.uniform(0.0, 4.0),
        3 => order * order * numbers.uniform(0.0, 2.0),
        _ => numbers.any(),
    };
    [order, x * numbers.sign(), 0.0, 0.0]
}
