//! PTX for the CUDA driver.
//!
//! Every float operation names its rounding (`.rn`), which forbids the assembler to fuse it, and
//! none has `.ftz`, so subnormals are kept.

mod instruction;
mod loops;
mod rounds;

pub use rounds::Rounds;

use super::{LOWERED, REGISTERS, register_budget, words};
use crate::MAX_THREADS;
use crate::op::Var;
use crate::program::{Block, Carried, Control, Program, Statement};
use instruction::{atomic, define, storage, transferred};
use loops::Loop;

/// A program as PTX.
pub struct Ptx {
    /// A module with a kernel named [`Program::entry`].
    pub text: String,
    /// How its launches must divide a row.
    pub rounds: Rounds,
}

/// Prints for compute capability 5.0 and later.
pub fn print(program: &Program) -> Ptx {
    let mut lines = vec![".version 6.0\n.target sm_50\n.address_size 64".to_string()];
    for (number, bytes) in program.constants.iter().enumerate() {
        let (len, words) = (bytes.len() / 4, words(bytes));
        lines.push(format!(".global .align 16 .b32 constants{number}[{len}] = {{{words}}};"));
    }
    if program.shared_bytes > 0 {
        // The launch gives its size, since an array of fixed size cannot pass 48 KiB.
        lines.push(".extern .shared .align 16 .b8 staged[];".into());
    }
    let parameters: String = (program.parameters.iter().enumerate())
        .map(|(number, parameter)| format!(", .param .{} p{number}", storage(parameter.ty)))
        .collect();
    let (threads, resident) = match program.block_size {
        Some(size) => (size.threads, Some(size.resident).filter(|&blocks| blocks > 0)),
        None => {
            (MAX_THREADS, register_budget(program).map(|each| REGISTERS / (each * MAX_THREADS)))
        }
    };
    lines.push(format!(
        ".visible .entry {}(.param .b32 rows, .param .b32 columns{parameters})\n\
         .maxntid {threads}, 1, 1\n{}{{",
        program.entry(),
        resident.map_or(String::new(), |blocks| format!(".minnctapersm {blocks}\n"))
    ));
    for (number, variable) in program.variables.iter().enumerate() {
        lines.push(format!(".reg .{} %{};", storage(variable.ty), Var(number as u32)));
    }
    let rounds = Rounds::of(program);
    lines.push(match program.block_size {
        Some(_) => BLOCK_PROLOGUE.into(),
        None => prologue(&rounds),
    });
    lines.push(rounds.open());
    let mut printer = Printer { program, labels: 0 };
    lines.extend(program.body.iter().map(|statement| printer.statement(statement, 0)));
    lines.extend([rounds.close(), "ret;\n}\n".into()]);
    Ptx { text: lines.join("\n"), rounds }
}

struct Printer<'a> {
    program: &'a Program,
    /// The number of blocks so far.
    labels: usize,
}

impl Printer<'_> {
    /// `label` is the number of the block around it.
    fn statement(&mut self, statement: &Statement, label: usize) -> String {
        match statement {
            Statement::Define(var) => define(self.program, *var),
            Statement::Load(transfer) => {
                let (form, values, place) = transferred(self.program, transfer);
                format!("ld{form} {values}, {place};")
            }
            Statement::Store(transfer) => {
                let (form, values, place) = transferred(self.program, transfer);
                format!("st{form} {place}, {values};")
            }
            Statement::Block(block) => self.block(block),
            Statement::Break(mask) => format!("@%{mask} bra end{label};"),
            Statement::Atomic(update) => atomic(self.program, update),
            Statement::Barrier => "bar.sync 0;".into(),
            Statement::Windows(_) => unreachable!("{LOWERED}"),
        }
    }

    fn block(&mut self, block: &Block) -> String {
        self.labels += 1;
        let (program, label) = (self.program, self.labels);
        let each = |line: fn(&str, &Carried) -> String| -> String {
            let line = |carried: &Carried| line(storage(program.type_of(carried.var)), carried);
            block.carried.iter().map(line).collect()
        };
        let start = each(|ty, Carried { var, initial, .. }| {
            format!(".reg .{ty} %next_{var};\nmov.{ty} %{var}, %{initial};\n")
        });
        // A step may hand its state back in another order.
        let update =
            each(|ty, Carried { var, next, .. }| format!("mov.{ty} %next_{var}, %{next};\n"))
                + &each(|ty, Carried { var, .. }| format!("mov.{ty} %{var}, %next_{var};\n"));
        let mut body = |skips: &dyn Fn(&Statement) -> bool| -> String {
            let statements = block.body.iter().filter(|statement| !skips(statement));
            statements.map(|each| self.statement(each, label) + "\n").collect::<String>() + &update
        };
        match block.control {
            Control::If(mask) => {
                format!("{start}@!%{mask} bra end{label};\n{}end{label}:", body(&|_| false))
            }
            Control::Loop { counter, count, .. } => {
                let printed = Loop::new(program, block, label, counter, count);
                start + &printed.around(&body(&|statement| printed.keeps(statement)))
            }
        }
    }
}

const BLOCK_PROLOGUE: &str = "\
.reg .b32 %row, %column, %columns, %whole;
.reg .pred %test, %other;
ld.param.b32 %columns, [columns];
mov.b32 %row, %ctaid.x;
mov.b32 %column, %tid.x;";

/// Finds the thread's row and first column, and ends the threads that lie outside the launch.
fn prologue(rounds: &Rounds) -> String {
    let widen = rounds.widen();
    format!(
        "\
.reg .b32 %row, %column, %rows, %columns, %a, %b, %c, %whole;
.reg .pred %test, %other;
ld.param.b32 %rows, [rows];
ld.param.b32 %columns, [columns];
mov.b32 %a, %ctaid.z;
mov.b32 %b, %nctaid.y;
mov.b32 %c, %ctaid.y;
mad.lo.u32 %row, %a, %b, %c;
mov.b32 %a, %ctaid.x;
mov.b32 %b, %ntid.x;
{widen}mov.b32 %c, %tid.x;
mad.lo.u32 %column, %a, %b, %c;
setp.ge.u32 %test, %row, %rows;
setp.ge.or.u32 %test, %column, %columns, %test;
@%test ret;"
    )
}
