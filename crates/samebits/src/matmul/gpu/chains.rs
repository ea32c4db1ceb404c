//! The program for thin and tiny matrices: each thread sums one run of one element, straight from the
//! operands. A strip is one row.

use super::problem::{Count, Form, Number, Operand, Problem, Word};
use crate::matmul::order::add_product;
use crate::trace::Block;
use crate::{Float, Uniform};

pub const THREADS: usize = 128;
/// What a thread asks for from each operand before it waits.
const STEP_BYTES: usize = 64;

pub fn program<T: Float>(block: &Block, form: Form) {
    let problem = Problem::<T>::new(block, form);
    let Problem { m, n, k, elements, span, .. } = problem;
    let thread = block.number() * block.threads() as u32 + block.thread();
    block.when(thread.lt(elements * problem.parts), || {
        let (part, element) = (thread / elements, problem.first_strip * n + thread % elements);
        let (row, column) = (element / n, element % n);
        let (starts, outers) = (problem.starts(row / m), [row % m, column]);
        let first = part * span;
        // Threads that meet at no barrier may differ in their counts.
        let len: Count = Uniform((k - first).min(span).0);
        let mut sum = vec![Number::<T>::from(0.0); form.width];
        let add = |sum: &mut [Number<T>], done: Count, count: usize| {
            let [a, b] = [0, 1].map(|side| {
                let operand = problem.operands[side];
                let term =
                    starts[side] + outers[side] * operand.outer + (first + done) * operand.inner;
                load_terms(operand, term, count, form.width)
            });
            a.chunks(form.width)
                .zip(b.chunks(form.width))
                .for_each(|(a, b)| add_product(sum, a, b));
        };
        let step = STEP_BYTES / (form.size * form.width);
        let (steps, rest) = (len / step as u32, len & (step as u32 - 1));
        block.repeat(steps, &mut sum, |sum, number| add(sum, number * step as u32, step));
        block.repeat(rest, &mut sum, |sum, number| add(sum, len - rest + number, 1));
        let section: Vec<_> = sum.iter().map(|&run| run + 0.0).collect();
        problem.sum(part, element).store_run(&section);
    });
}

/// The reals of `count` consecutive terms.
fn load_terms<T: Float>(
    operand: Operand<T>,
    first: Word,
    count: usize,
    width: usize,
) -> Vec<Number<T>> {
    let Operand { layout, elements, inner, .. } = operand;
    let vector = if layout.is_along_terms { layout.vector.min(count) } else { 1 };
    let place = |p: usize| match layout.is_along_terms {
        true => elements.at(first).plus(p * width),
        false => elements.at(first + inner * p as u32),
    };
    (0..count).step_by(vector).flat_map(|p| place(p).load_run(vector * width)).collect()
}
