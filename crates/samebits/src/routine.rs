//! A program that is ready to run on a CPU: compiled by LLVM if the caller has it, or interpreted.

use crate::Result;
use crate::cpu::Level;
use samebits_ir::print::llvm::{self, Entry, Run};
use samebits_ir::{Interpreter, Parameter, Program};
use std::any::Any;
use std::ffi::c_void;

/// Turns LLVM IR into machine code.
///
/// # Safety
/// The code must do what the module says, with no instruction that `features` does not name.
pub unsafe trait Compiler: Sync {
    /// Compiles for this architecture's oldest processor with these of LLVM's `features`, and finds
    /// the function `entry`. `None` if there is no LLVM.
    fn compile(&self, module: &str, entry: &str, features: &str) -> Result<Option<MachineCode>>;
}

/// A function in memory.
pub struct MachineCode {
    /// Where it starts.
    pub address: usize,
    /// Keeps it there.
    pub owner: Box<dyn Any + Send + Sync>,
}

pub(crate) struct Routine {
    pub parameters: Vec<Parameter>,
    form: Form,
}

enum Form {
    Interpreted(Interpreter),
    Compiled { lanes: usize, code: MachineCode },
}

/// The 32-bit words in a level's vectors, and its features. Each fuses multiply-adds, for which LLVM
/// would otherwise call the platform's library.
fn target(level: Level) -> Option<(usize, &'static str)> {
    match level {
        Level::Avx2 => Some((8, "+avx2,+fma,+bmi,+bmi2")),
        Level::Avx512 => {
            Some((16, "+avx512f,+avx512vl,+avx512dq,+avx512bw,+avx512cd,+avx2,+fma,+bmi,+bmi2"))
        }
        Level::Neon => Some((4, "+neon")),
        Level::Scalar | Level::Sse2 => None,
    }
}

impl Routine {
    pub fn interpreted(program: &Program) -> Self {
        Self::of(program, Form::Interpreted(Interpreter::new(program)))
    }

    /// `level` must have passed [`Level::check`].
    pub fn new(program: &Program, level: Level, compiler: &dyn Compiler) -> Result<Self> {
        if let Some((words, features)) = target(level) {
            let lanes = llvm::lanes(program, words);
            let module = llvm::print(program, lanes);
            if let Some(code) = compiler.compile(&module, llvm::ENTRY, features)? {
                return Ok(Self::of(program, Form::Compiled { lanes, code }));
            }
        }
        Ok(Self::interpreted(program))
    }

    fn of(program: &Program, form: Form) -> Self {
        Self { parameters: program.parameters().into(), form }
    }

    /// It reads and writes whole vectors of this many elements.
    pub fn lanes(&self) -> usize {
        match self.form {
            Form::Interpreted(_) => 1,
            Form::Compiled { lanes, .. } => lanes,
        }
    }

    /// `place` is the row, the first column, the columns in a row, and the elements to run, which are
    /// not 0 and lie in that row. Long loops are left once `stop` says so.
    ///
    /// # Safety
    /// `arguments` must be those of the parameters, and cover whole vectors of these elements.
    pub unsafe fn run(&self, arguments: &[u64], place: [u32; 4], stop: &dyn Fn() -> bool) {
        unsafe extern "C" fn ask(stop: *const c_void) -> u32 {
            // SAFETY: this is the `context` below.
            unsafe { (*stop.cast::<&dyn Fn() -> bool>())().into() }
        }
        match &self.form {
            Form::Interpreted(interpreter) => {
                let [row, column, columns, len] = place.map(|number| number as usize);
                let first = row * columns + column;
                // SAFETY: passed on to the caller.
                unsafe { interpreter.run_until(arguments, columns, first..first + len, stop) };
            }
            Form::Compiled { code, .. } => {
                let (arguments, context) = (arguments.as_ptr(), (&raw const stop).cast());
                let address = std::ptr::with_exposed_provenance::<()>(code.address);
                // SAFETY: the compiler vouches for the function, and the caller for the rest.
                unsafe {
                    let entry = std::mem::transmute::<*const (), Entry>(address);
                    entry(&Run { arguments, stop: ask, context, place });
                }
            }
        }
    }
}
