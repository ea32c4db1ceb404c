//! The operations of the lane types, by name.

use super::number::{Number, Variable};
use crate::random::Stream;
use crate::trace::{Tracer, define, variables};
use crate::{Complex, Float, Int, Integer, Mask, Real, U32, U64};
use samebits_ir::{Op, Unary, Var};

/// The operation `name`, whose result is a `number`. `None` if the operands do not suit it.
pub fn apply(name: &str, number: Number, operands: &[Variable]) -> Option<Variable> {
    let result = |parts| Some(Variable { number, parts });
    match (name, operands) {
        ("cast", [x]) => Some(Variable::of_words(number, cast(&x.numeric(), number.lanes())?)),
        ("view", [x]) if x.number.size() == number.size() && number.size() >= 4 => {
            let single = x.number.parts() + number.parts() == 2 && x.number.word() != number.word();
            single.then(|| Variable { number, parts: vec![view(x, number)] })
        }
        ("select", [mask, yes, no]) if [yes.number, no.number] == [number; 2] => {
            let mask = mask.mask()?.0.0;
            let ty = if number == Number::Bool { samebits_ir::Type::Mask } else { number.word() };
            let pairs = yes.parts.iter().zip(&no.parts);
            result(pairs.map(|(&yes, &no)| define(ty, Op::Select { mask, yes, no })).collect())
        }
        ("real" | "imag", [z]) if Some(z.number) == complex_of(number) => {
            result(vec![z.parts[usize::from(name == "imag")]])
        }
        ("complex", [re, im]) if [re, im].map(|x| complex_of(x.number)) == [Some(number); 2] => {
            result(vec![re.parts[0], im.parts[0]])
        }
        ("uniform" | "normal" | "exponential" | "integer", [seed, stream, k, bounds @ ..]) => {
            result(random(name, number, [seed, stream, k], bounds)?)
        }
        ("eq" | "lt" | "le", [a, b]) if a.number == b.number && number == Number::Bool => {
            compare(name, &a.numeric(), &b.numeric()).map(Variable::of_mask)
        }
        _ if operands.iter().any(|operand| operand.number != number) => None,
        _ if number == Number::Bool => logic(name, operands).map(Variable::of_mask),
        _ => Some(Variable::of_words(number, arithmetic(name, number, operands)?)),
    }
}

fn complex_of(real: Number) -> Option<Number> {
    match real {
        Number::F32 => Some(Number::C32),
        Number::F64 => Some(Number::C64),
        _ => None,
    }
}

/// Evaluates the body for the kind of `$number`, with `$T` as its scalar.
macro_rules! by_type {
    ($number:expr, $T:ident, integer => $integer:expr, real => $real:expr) => {
        by_type!(@ $number, $T, I32 i32 $integer, U32 u32 $integer, I64 i64 $integer,
            U64 u64 $integer, F32 f32 $real, F64 f64 $real)
    };
    (@ $number:expr, $T:ident, $($Number:ident $t:ident $body:expr),*) => {
        match $number.lanes() {
            $(Number::$Number => {
                type $T = $t;
                $body
            })*
            _ => return None,
        }
    };
}

/// As Rust's `as`. It is never to a truth value, nor to or from a complex number.
fn cast(x: &Variable, to: Number) -> Option<Vec<Var>> {
    Some(by_type!(x.number, T,
        integer => {
            let x = x.lanes::<Int<T, Tracer>>();
            by_type!(to, U, integer => variables(x.cast::<U>()), real => variables(x.to_real::<U>()))
        },
        real => {
            let x = x.lanes::<Real<T, Tracer>>();
            match to {
                Number::I32 => variables(x.to_i32()),
                Number::U32 => variables(x.to_u32()),
                Number::I64 => variables(x.to_i64()),
                Number::U64 => variables(x.to_u64()),
                Number::F32 => variables(x.to_f32()),
                Number::F64 => variables(x.to_f64()),
                _ => return None,
            }
        }
    ))
}

/// The bits of a real as an integer, or the reverse.
fn view(x: &Variable, to: Number) -> Var {
    match x.number {
        Number::F32 => x.lanes::<Real<f32, Tracer>>().to_bits().0.0,
        Number::F64 => x.lanes::<Real<f64, Tracer>>().to_bits().0.0,
        _ => define(to.word(), Op::Unary(Unary::Bitcast, x.parts[0])),
    }
}

fn compare(name: &str, a: &Variable, b: &Variable) -> Option<Mask<Tracer>> {
    macro_rules! compare {
        ($Lanes:ty) => {{
            let [a, b] = [a, b].map(Variable::lanes::<$Lanes>);
            match name {
                "eq" => a.eq(b),
                "lt" => a.lt(b),
                _ => a.le(b),
            }
        }};
    }
    Some(
        by_type!(a.number, T, integer => compare!(Int<T, Tracer>), real => compare!(Real<T, Tracer>)),
    )
}

fn logic(name: &str, operands: &[Variable]) -> Option<Mask<Tracer>> {
    let masks = operands.iter().map(Variable::mask).collect::<Option<Vec<_>>>()?;
    Some(match (name, &masks[..]) {
        ("not", &[a]) => !a,
        ("and", &[a, b]) => a & b,
        ("or", &[a, b]) => a | b,
        ("xor", &[a, b]) => a ^ b,
        _ => return None,
    })
}

fn arithmetic(name: &str, number: Number, operands: &[Variable]) -> Option<Vec<Var>> {
    match number {
        Number::C32 => complex::<f32>(name, operands),
        Number::C64 => complex::<f64>(name, operands),
        _ => {
            by_type!(number, T, integer => integer::<T>(name, operands), real => real::<T>(name, operands))
        }
    }
}

fn real<T: Float>(name: &str, operands: &[Variable]) -> Option<Vec<Var>> {
    let operands: Vec<Real<T, Tracer>> = operands.iter().map(Variable::lanes).collect();
    Some(variables(match (name, &operands[..]) {
        ("neg", &[a]) => -a,
        ("add", &[a, b]) => a + b,
        ("sub", &[a, b]) => a - b,
        ("mul", &[a, b]) => a * b,
        ("div", &[a, b]) => a / b,
        ("fma", &[a, b, c]) => a.mul_add(b, c),
        _ => return None,
    }))
}

fn complex<T: Float>(name: &str, operands: &[Variable]) -> Option<Vec<Var>> {
    let operands: Vec<Complex<T, Tracer>> = operands.iter().map(Variable::lanes).collect();
    Some(variables(match (name, &operands[..]) {
        ("neg", &[a]) => -a,
        ("add", &[a, b]) => a + b,
        ("sub", &[a, b]) => a - b,
        ("mul", &[a, b]) => a * b,
        ("div", &[a, b]) => a / b,
        ("fma", &[a, b, c]) => a.mul_add(b, c),
        _ => return None,
    }))
}

fn integer<T: Integer>(name: &str, operands: &[Variable]) -> Option<Vec<Var>> {
    let operands: Vec<Int<T, Tracer>> = operands.iter().map(Variable::lanes).collect();
    Some(variables(match (name, &operands[..]) {
        ("neg", &[a]) => -a,
        ("not", &[a]) => !a,
        ("add", &[a, b]) => a + b,
        ("sub", &[a, b]) => a - b,
        ("mul", &[a, b]) => a * b,
        ("div_floor", &[a, b]) => div_floor(a, b),
        ("and", &[a, b]) => a & b,
        ("or", &[a, b]) => a | b,
        ("xor", &[a, b]) => a ^ b,
        ("shl", &[a, b]) => a << b.cast::<u32>(),
        ("shr", &[a, b]) => a >> b.cast::<u32>(),
        _ => return None,
    }))
}

/// Python's integers have 64 bits but are mostly small, and 32 bits divide several times faster.
fn div_floor<T: Integer>(a: Int<T, Tracer>, b: Int<T, Tracer>) -> Int<T, Tracer> {
    if size_of::<T>() == 4 {
        return a.div_floor(b);
    }
    let small: U32<Tracer> = a.cast::<u32>() / b.cast::<u32>();
    ((a | b).cast::<u64>() >> 32).ne(0).rare(small.cast(), || a.div_floor(b))
}

fn random(
    name: &str,
    number: Number,
    place: [&Variable; 3],
    bounds: &[Variable],
) -> Option<Vec<Var>> {
    let is_place = place.iter().all(|word| word.number == Number::U64);
    (is_place && bounds.iter().all(|bound| bound.number == number)).then_some(())?;
    let [seed, stream, k] = place.map(Variable::lanes::<U64<Tracer>>);
    let stream = Stream::new(seed, stream);
    Some(by_type!(number, T,
        integer => match (name, bounds) {
            ("integer", [low, high]) => {
                let [low, high] = [low, high].map(Variable::lanes::<Int<T, Tracer>>);
                variables(stream.integer(k, low, high))
            }
            _ => return None,
        },
        real => variables(match name {
            "uniform" => stream.uniform::<T>(k),
            "normal" => stream.normal::<T>(k),
            "exponential" => stream.exponential::<T>(k),
            _ => return None,
        })
    ))
}
