//! Lets each CUDA thread of a long, simple launch take several elements.
//!
//! With one element each, too few loads are in flight to use the memory's bandwidth. A thread
//! therefore prefetches all its elements, and then runs the kernel's one copy of code on each.

use crate::MAX_THREADS;
use crate::op::Op;
use crate::program::{Block, Control, Program, Statement, Stream, walk};

/// The bytes that a thread reads in all its rounds. On an H100, two thirds of this starve a long
/// function, and twice as many cost a tenth of the bandwidth.
const THREAD_BYTES: usize = 24;
/// A shorter row would leave too few blocks to fill the GPU.
const LONG_ROW: usize = 1 << 23;
/// A thread that reads more than this for one element has enough in flight already.
const FEW_BYTES: usize = 16;

/// A parameter that is a stream of records of this size, which the kernel reads.
#[derive(PartialEq)]
struct Input {
    parameter: usize,
    size: usize,
}

/// How a program's threads divide a row.
pub struct Rounds(Vec<Input>);

impl Rounds {
    /// A program with a loop of its own has enough work for each load, and takes one round.
    pub(super) fn of(program: &Program) -> Self {
        if program.block_size.is_some() || has_usual_loop(program) {
            return Self(Vec::new());
        }
        let mut inputs = Vec::new();
        for statement in walk(&program.body) {
            if let Statement::Load(load) = statement
                && let Some(Stream { array, size }) = program.stream(load.address)
                && let Op::Parameter(parameter) = program.op(array)
                && !inputs.contains(&Input { parameter, size })
            {
                inputs.push(Input { parameter, size });
            }
        }
        let bytes: usize = inputs.iter().map(|input| input.size).sum();
        Self(if bytes <= FEW_BYTES { inputs } else { Vec::new() })
    }

    /// In a long row.
    fn most(&self) -> usize {
        THREAD_BYTES.div_ceil(self.0.iter().map(|input| input.size).sum::<usize>().max(1))
    }

    /// The elements that a thread takes from a row of this length.
    pub fn count(&self, columns: usize) -> usize {
        if self.0.is_empty() || columns < LONG_ROW { 1 } else { self.most() }
    }

    /// PTX that turns the block's width in `%b` into the number of columns that it covers.
    pub(super) fn widen(&self) -> String {
        self.if_any(format!(
            "setp.ge.u32 %other, %columns, {LONG_ROW};\n@%other mul.lo.u32 %b, %b, {};\n",
            self.most()
        ))
    }

    /// PTX that prefetches a thread's later elements, if all exist, and opens the loop over them.
    pub(super) fn open(&self) -> String {
        let reach = (self.most() - 1) * MAX_THREADS;
        let mut text = format!(
            ".reg .b32 %last;\n.reg .b64 %ahead;\n\
             selp.b32 %last, {reach}, 0, %other;\nadd.u32 %last, %last, %column;\n\
             setp.lt.and.u32 %other, %last, %columns, %other;\n\
             sub.u32 %a, %columns, 1;\nmin.u32 %last, %last, %a;\n\
             @!%other bra round;\nmad.lo.u32 %a, %row, %columns, %column;\n"
        );
        for Input { parameter, size } in &self.0 {
            text += &format!(
                "ld.param.b64 %ahead, [p{parameter}];\ncvta.to.global.u64 %ahead, %ahead;\n\
                 mad.wide.u32 %ahead, %a, {size}, %ahead;\n"
            );
            for round in 1..self.most() {
                text += &format!("prefetch.global.L2 [%ahead+{}];\n", round * MAX_THREADS * size);
            }
        }
        self.if_any(text + "round:")
    }

    pub(super) fn close(&self) -> String {
        self.if_any(format!(
            "add.u32 %column, %column, {MAX_THREADS};\nsetp.le.u32 %test, %column, %last;\n\
             @%test bra round;"
        ))
    }

    fn if_any(&self, text: String) -> String {
        if self.0.is_empty() { String::new() } else { text }
    }
}

/// Whether it has a loop, apart from those of a fixed length in rare branches.
fn has_usual_loop(program: &Program) -> bool {
    let count = |statement: &Statement| match statement {
        Statement::Block(Block { control: Control::Loop { count, .. }, .. }) => Some(*count),
        _ => None,
    };
    program.body.iter().any(|statement| count(statement).is_some())
        || walk(&program.body).filter_map(count).any(|count| program.literal(count).is_none())
}
