//! Seeded inputs, random and adversarial.

mod aimed;
mod landmarks;
mod numbers;
mod specials;
mod ties;

use crate::reference::Reference;
use crate::{Case, Subject};
use aimed::MAX_ORDER;
use anyhow::Result;
use fastrand::Rng;
use numbers::Numbers;
use samebits_catalog::{ErrorMetric, Kind};

pub use landmarks::closest_to_right_angles;
pub use specials::specials;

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
            (_, name @ ("pow" | "powr" | "pown")) if aimed => aimed::power(numbers, name),
            (_, "cmul" | "cdiv") if aimed => aimed::factors(numbers),
            (_, "cexp") if aimed => aimed::exponential(numbers),
            (_, "cpown") if aimed => aimed::whole_power(numbers),
            (_, "cpow") if aimed => aimed::complex_power(numbers),
            (_, "csinh" | "ccosh" | "ctanh") if aimed => aimed::hyperbolic(numbers),
            (_, "csin" | "ccos" | "ctan") if aimed => swapped(aimed::hyperbolic(numbers)),
            (_, "casin" | "cacos" | "cacosh" | "catanh") if aimed => aimed::cut(numbers),
            (_, "casinh" | "catan") if aimed => swapped(aimed::cut(numbers)),
            (_, "fmod" | "remainder") if aimed => aimed::multiple(numbers),
            (_, "ldexp") if aimed => aimed::scaling(numbers),
            (_, "logaddexp") if aimed => aimed::logarithms(numbers),
            (_, "jn") => aimed::order_and_argument(numbers),
            _ => self.independent(numbers),
        })
    }

    /// An input that is hard to round, or else any.
    pub fn near_tie(&self, rng: &mut Rng) -> Case {
        let numbers = &mut Numbers { rng, format: self.subject.format() };
        ties::near_tie(self.subject, numbers).unwrap_or_else(|| self.draw(rng))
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

fn swapped([x, y, ..]: Case) -> Case {
    [y, x, 0.0, 0.0]
}
