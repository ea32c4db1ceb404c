//! Lets a GPU read and write arrays that are broadcast or strided, where they lie.
//!
//! With the axes counted from the innermost, let `q[0]` be the element and `q[k + 1] = q[k] / n[k]`.
//! Its record is `start + sum(q[k] * (stride[k] - n[k - 1] * stride[k - 1]))`. Each division is a
//! product and a shift, which is exact below 2^31 (Granlund and Montgomery).

use super::rewrite::Rewriter;
use crate::MAX_ELEMENTS;
use crate::op::{Binary, Op, Type, Unary, Var};
use crate::program::{Parameter, Part, Statement};

/// The words that a strided slot's [`Part::Field`]s hold. `axes` are extents above 1 and strides in
/// records, from the innermost on, and `start` is the first element's record.
pub fn stride_fields(start: usize, axes: impl Iterator<Item = (usize, isize)>) -> Vec<u32> {
    let (mut words, mut inner) = (vec![start as u32], None);
    for (extent, stride) in axes {
        let (extent, stride) = (extent as u32, stride as u32);
        let mut step = stride;
        if let Some((divisor, inner_stride)) = inner.replace((extent, stride)) {
            let shift = MAX_ELEMENTS.ilog2() + u32::next_power_of_two(divisor).ilog2();
            words.extend([(1u64 << shift).div_ceil(divisor.into()) as u32, shift]);
            step = step.wrapping_sub(divisor.wrapping_mul(inner_stride));
        }
        words.push(step);
    }
    words
}

/// `axes` has the number of axes of each slot, or 0 for one that is not strided.
pub fn stride(to: &mut Rewriter<'_>, statement: &Statement, axes: &[usize]) -> bool {
    let &Statement::Define(var) = statement else { return false };
    let Some(stream) = to.source.stream(var) else { return false };
    let Op::Parameter(number) = to.source.op(stream.array) else { return false };
    let slot = to.source.parameters[number].slot;
    if axes[slot] == 0 {
        return false;
    }
    let mut offsets = (0..).step_by(4);
    let mut field = |to: &mut Rewriter<'_>| {
        let part = Part::Field(offsets.next().expect("the range is endless"));
        let op = to.builder.parameter_op(Parameter { slot, part, ty: Type::W32 });
        to.define(Type::W32, op)
    };
    let (mut record, mut quotient) = (field(to), to.define(Type::W32, Op::Element));
    for axis in 0..axes[slot] {
        if axis > 0 {
            let reciprocal = [field(to), field(to)];
            quotient = divide(to, quotient, reciprocal);
        }
        let step = field(to);
        let distance = to.word(quotient, Binary::Mul, step);
        record = to.word(record, Binary::Add, distance);
    }
    let address = to.advance(to.get(stream.array), record, stream.size);
    to.set(var, address);
    true
}

fn divide(to: &mut Rewriter<'_>, dividend: Var, [multiplier, shift]: [Var; 2]) -> Var {
    let [a, b] = [dividend, multiplier].map(|x| to.define(Type::W64, Op::Unary(Unary::Convert, x)));
    let product = to.define(Type::W64, Op::Binary(Binary::Mul, a, b));
    let quotient = to.define(Type::W64, Op::Binary(Binary::Shr, product, shift));
    to.define(Type::W32, Op::Unary(Unary::Convert, quotient))
}
