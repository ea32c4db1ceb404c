//! LLVM IR over vectors, for a CPU that fuses multiply-adds itself. It needs LLVM 20 or later.
//!
//! No instruction has a fast-math flag, so LLVM neither fuses nor reorders real arithmetic. Nothing
//! is undefined or poison in any lane, whether it is active or not: `instruction.rs` guards shifts,
//! divisions and conversions, and `memory.rs` addresses.
//!
//! A uniform value is a scalar. A branch runs if any active lane takes it, and a loop until none is
//! left in it. State lives in stack slots, which LLVM turns into registers.

mod instruction;
mod memory;

use super::list;
use crate::op::{Op, Type, Var};
use crate::passes;
use crate::program::{Block, Control, Parameter, Program, Statement, walk};
use std::collections::BTreeSet;
use std::ffi::c_void;

/// The name of the module's one function, which is an [`Entry`].
pub const ENTRY: &str = "kernel";
/// The steps of loops between two calls of [`Run::stop`].
const STEPS_A_POLL: u32 = 1 << 14;
/// A loop of up to this many steps, with no other in it, is soon over.
const BRIEF: u64 = 256;
/// A program with more variables takes seconds to compile, and twice as long with two vectors.
const LONG: usize = 10_000;

/// Runs some elements of one row. Each array with a record for each element must be readable, or
/// writable, up to the end of the last vector.
pub type Entry = unsafe extern "C" fn(&Run);

/// What an [`Entry`] is to do.
#[repr(C)]
pub struct Run {
    /// The bits of each of the program's parameters.
    pub arguments: *const u64,
    /// Loops call this now and then with `context`, and the run is abandoned if it is not zero.
    pub stop: unsafe extern "C" fn(*const c_void) -> u32,
    /// What `stop` is given.
    pub context: *const c_void,
    /// The row, the first column, the columns in a row, and the elements to run, which are not 0.
    pub place: [u32; 4],
}

/// The lanes for `program`, on a processor whose vectors hold `words` of 32 bits. Two vectors at a
/// time hide the latency of a chain of operations, and doubles already take two.
pub fn lanes(program: &Program, words: usize) -> usize {
    let is_wide = |ty| ty == Type::F64;
    let has_wide = program.variables.iter().any(|each| !each.uniform && is_wide(each.ty));
    if has_wide || program.variables.len() > LONG { words } else { 2 * words }
}

/// A module with the function [`ENTRY`].
///
/// # Panics
/// If the program uses what only a GPU has.
pub fn print(program: &Program, lanes: usize) -> String {
    let (parameters, program) = (&program.parameters, &passes::for_llvm(program));
    let mut printer = Printer {
        program,
        parameters,
        lanes,
        setup: String::new(),
        code: String::new(),
        declarations: BTreeSet::new(),
        values: vec![Held::Nowhere; program.variables.len()],
        active: Value::default(),
        depth: 0,
        names: 0,
    };
    let remaining = printer.spread(Value::new("i32", "%remaining"));
    printer.active = printer.compare("icmp ult", &printer.ascending(), &remaining);
    printer.statements(&program.body, None);

    let Printer { setup, code, declarations, .. } = printer;
    let table = |(number, bytes): (usize, &std::sync::Arc<[u8]>)| {
        let escaped: String = bytes.iter().map(|byte| format!("\\{byte:02x}")).collect();
        let len = bytes.len();
        format!("@constants{number} = private constant [{len} x i8] c\"{escaped}\", align 64\n")
    };
    let constants: String = program.constants.iter().enumerate().map(table).collect();
    let fields = [
        ("arguments", "ptr", 0),
        ("stop", "ptr", 8),
        ("context", "ptr", 16),
        ("row", "i32", 24),
        ("first", "i32", 28),
        ("columns", "i32", 32),
        ("len", "i32", 36),
    ];
    let fields = fields.map(|(name, ty, offset)| {
        format!(
            "%{name}.at = getelementptr i8, ptr %run, i64 {offset}\n\
             %{name} = load {ty}, ptr %{name}.at\n"
        )
    });
    format!(
        "{constants}{declarations}\
         define void @{ENTRY}(ptr %run) #0 {{\n\
         start:\n{fields}\
         %fuel = alloca i32\nstore i32 {STEPS_A_POLL}, ptr %fuel\n\
         %row.start = mul i32 %row, %columns\n\
         {setup}br label %vector\n\
         vector:\n\
         %done = phi i32 [0, %start], [%after, %next]\n\
         %remaining = sub i32 %len, %done\n\
         %column = add i32 %first, %done\n\
         %element = add i32 %row.start, %column\n\
         {code}br label %next\n\
         next:\n\
         %after = add i32 %done, {lanes}\n\
         %more = icmp ult i32 %after, %len\n\
         br i1 %more, label %vector, label %end\n\
         end:\nret void\n}}\n\
         attributes #0 = {{ nounwind \"no-builtins\" \"probe-stack\"=\"inline-asm\" \
         \"prefer-vector-width\"=\"512\" }}\n\
         !0 = !{{!\"branch_weights\", i32 1, i32 2000}}\n",
        declarations = String::from_iter(declarations),
        fields = fields.concat(),
    )
}

/// An operand. It prints with its type.
#[derive(Clone, Default)]
struct Value {
    /// The type of one lane.
    scalar: &'static str,
    /// `None` for a scalar.
    lanes: Option<usize>,
    name: String,
}

impl Value {
    fn new(scalar: &'static str, name: impl ToString) -> Self {
        Self { scalar, lanes: None, name: name.to_string() }
    }

    /// A constant in each of as many lanes as this has.
    fn constant(&self, scalar: &'static str, text: impl std::fmt::Display) -> Self {
        let name = self.lanes.map_or(text.to_string(), |_| format!("splat ({scalar} {text})"));
        Self { scalar, lanes: self.lanes, name }
    }

    fn ty(&self) -> String {
        type_name(self.scalar, self.lanes)
    }

    /// Its type, as the names of intrinsics have it.
    fn suffix(&self) -> String {
        let scalar = match self.scalar {
            "float" => "f32",
            "double" => "f64",
            "ptr" => "p0",
            word => word,
        };
        self.lanes.map_or(scalar.into(), |lanes| format!("v{lanes}{scalar}"))
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.ty(), self.name)
    }
}

fn type_name(scalar: &str, lanes: Option<usize>) -> String {
    lanes.map_or(scalar.into(), |lanes| format!("<{lanes} x {scalar}>"))
}

fn scalar_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::F64 => "double",
        Type::W32 => "i32",
        Type::W64 => "i64",
        Type::Mask => "i1",
        Type::Address(_) => "ptr",
    }
}

/// Where a variable is.
#[derive(Clone)]
enum Held {
    Nowhere,
    As(Value),
    In(Cell),
}

/// A stack slot, with the type of what it holds.
#[derive(Clone)]
struct Cell(Value);

struct Printer<'a> {
    program: &'a Program,
    /// In the order of the arguments.
    parameters: &'a [Parameter],
    lanes: usize,
    /// What runs once, before the first vector.
    setup: String,
    code: String,
    declarations: BTreeSet<String>,
    values: Vec<Held>,
    /// The lanes that have an element, and are in every open block.
    active: Value,
    /// The number of open blocks.
    depth: usize,
    names: usize,
}

impl Printer<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("t{}", self.names)
    }

    fn line(&mut self, line: String) {
        self.code += &line;
        self.code.push('\n');
    }

    /// Writes an instruction that gives a value of this type.
    fn emit(&mut self, scalar: &'static str, lanes: Option<usize>, instruction: String) -> Value {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {instruction}"));
        Value { scalar, lanes, name }
    }

    /// Calls an intrinsic whose result has the type of `like`.
    fn call(&mut self, name: &str, like: &Value, arguments: &[&Value]) -> Value {
        let (ty, types) = (like.ty(), list(arguments.iter().map(|argument| argument.ty())));
        self.declarations.insert(format!("declare {ty} @llvm.{name}({types})\n"));
        self.emit(like.scalar, like.lanes, format!("call {ty} @llvm.{name}({})", list(arguments)))
    }

    fn cell(&mut self, initial: &Value) -> Cell {
        let name = format!("%{}", self.name());
        self.setup += &format!("{name} = alloca {}\n", initial.ty());
        let cell = Cell(Value { name, ..initial.clone() });
        self.write(&cell, initial);
        cell
    }

    fn read(&mut self, Cell(cell): &Cell) -> Value {
        self.emit(cell.scalar, cell.lanes, format!("load {}, ptr {}", cell.ty(), cell.name))
    }

    fn write(&mut self, Cell(cell): &Cell, value: &Value) {
        self.line(format!("store {value}, ptr {}", cell.name));
    }

    /// A scalar if the variable is uniform.
    fn get(&mut self, var: Var) -> Value {
        match self.values[var.index()].clone() {
            Held::As(value) => value,
            Held::In(cell) => self.read(&cell),
            Held::Nowhere => unreachable!("a variable is defined before it is read"),
        }
    }

    fn set(&mut self, var: Var, value: Value) {
        self.values[var.index()] = Held::As(value);
    }

    fn vector(&mut self, var: Var) -> Value {
        let value = self.get(var);
        self.spread(value)
    }

    fn spread(&mut self, value: Value) -> Value {
        let (scalar, lanes) = (value.scalar, Some(self.lanes));
        if value.lanes.is_some() {
            return value;
        }
        if !value.name.starts_with(['%', '@']) {
            return Value { lanes, ..value.clone() }.constant(scalar, value.name);
        }
        let (ty, numbers) = (type_name(scalar, lanes), type_name("i32", lanes));
        let first = self.emit(scalar, lanes, format!("insertelement {ty} poison, {value}, i32 0"));
        let shuffle = format!("shufflevector {first}, {ty} poison, {numbers} zeroinitializer");
        self.emit(scalar, lanes, shuffle)
    }

    /// The number of each lane.
    fn ascending(&self) -> Value {
        numbers(0..self.lanes)
    }

    /// Whether any lane of a mask is set.
    fn any(&mut self, mask: &Value) -> Value {
        let name = format!("vector.reduce.or.{}", mask.suffix());
        self.call(&name, &Value::new("i1", ""), &[mask])
    }

    /// Goes on if `condition` holds, and otherwise to `label`.
    fn unless(&mut self, condition: &Value, label: &str, weights: &str) {
        let next = self.name();
        self.line(format!("br {condition}, label %{next}, label %{label}{weights}\n{next}:"));
    }

    fn label(&mut self, label: &str) {
        self.line(format!("br label %{label}\n{label}:"));
    }

    /// The values of one of two ways to compute them. `write` is told whether `condition` holds.
    fn either(
        &mut self,
        condition: &Value,
        write: &mut dyn FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let (otherwise, after) = (self.name(), self.name());
        self.unless(condition, &otherwise, "");
        let cells: Vec<_> = write(self, true).iter().map(|value| self.cell(value)).collect();
        self.line(format!("br label %{after}\n{otherwise}:"));
        for (cell, value) in cells.iter().zip(write(self, false)) {
            self.write(cell, &value);
        }
        self.label(&after);
        cells.iter().map(|cell| self.read(cell)).collect()
    }

    /// `exit` is the label after the loop whose body they are.
    fn statements(&mut self, statements: &[Statement], exit: Option<&str>) {
        for statement in statements {
            match statement {
                &Statement::Define(var) => self.define(var),
                Statement::Load(transfer) => self.load(transfer),
                Statement::Store(transfer) => self.store(transfer),
                Statement::Block(block) => self.block(block),
                &Statement::Break(mask) => {
                    let leaving = self.vector(mask);
                    let staying = self.apply("xor", &leaving, &leaving.constant("i1", true));
                    self.active = self.apply("and", &self.active.clone(), &staying);
                    let any = self.any(&self.active.clone());
                    self.unless(&any, exit.expect("only a loop is left"), "");
                }
                _ => panic!("a CPU cannot run {statement:?}"),
            }
        }
    }

    /// What depends on no element is computed once.
    fn define(&mut self, var: Var) {
        let program = self.program;
        let is_early = matches!(program.op(var), Op::Parameter(_));
        if is_early {
            std::mem::swap(&mut self.code, &mut self.setup);
        }
        let value = self.operation(var);
        self.set(var, value);
        if is_early {
            std::mem::swap(&mut self.code, &mut self.setup);
        }
    }

    fn block(&mut self, block: &Block) {
        let (mut state, mut results) = (Vec::new(), Vec::new());
        for carried in &block.carried {
            let initial = self.vector(carried.initial);
            state.push(self.cell(&initial));
            results.push(self.cell(&initial));
        }
        self.hold(block, &state);
        let (outer, exit) = (self.active.clone(), self.name());
        self.depth += 1;
        match block.control {
            Control::If(mask) => {
                let mask = self.vector(mask);
                self.active = self.apply("and", &outer, &mask);
                let any = self.any(&self.active.clone());
                self.unless(&any, &exit, ", !prof !0");
                self.statements(&block.body, None);
                self.update(block, [&state, &results], true);
                self.label(&exit);
            }
            Control::Loop { counter, count, .. } => {
                let (head, count) = (self.name(), self.get(count));
                assert!(count.lanes.is_none(), "a loop's count is uniform");
                let (steps, active) = (self.cell(&Value::new("i32", 0)), self.cell(&outer));
                self.label(&head);
                let step = self.read(&steps);
                let goes_on = self.compare("icmp ult", &step, &count);
                self.unless(&goes_on, &exit, "");
                self.active = self.read(&active);
                self.set(counter, step.clone());
                self.statements(&block.body, Some(&exit));
                self.update(block, [&state, &results], block.breaks().next().is_some());
                self.write(&active, &self.active.clone());
                let step = self.apply("add", &step, &Value::new("i32", 1));
                self.write(&steps, &step);
                if !is_brief(self.program, block) {
                    self.poll(&head);
                }
                self.line(format!("br label %{head}\n{exit}:"));
            }
        }
        self.depth -= 1;
        self.active = outer;
        self.hold(block, &results);
    }

    fn hold(&mut self, block: &Block, cells: &[Cell]) {
        for (carried, cell) in block.carried.iter().zip(cells) {
            self.values[carried.var.index()] = Held::In(cell.clone());
        }
    }

    /// Gives a block its next state, and its results in all lanes or only the active ones. Lanes that
    /// have left a loop go on computing, so that no step waits for the mask of the one before.
    fn update(&mut self, block: &Block, [state, results]: [&[Cell]; 2], only_active: bool) {
        // A step may hand its state back in another order.
        let next: Vec<_> = block.carried.iter().map(|carried| self.vector(carried.next)).collect();
        for ((cell, result), mut next) in state.iter().zip(results).zip(next) {
            self.write(cell, &next);
            if only_active {
                let old = self.read(result);
                next = self.select(&self.active.clone(), &next, &old);
            }
            self.write(result, &next);
        }
    }

    /// Counts a step, and after many asks whether to stop. The loop goes on at `head`.
    fn poll(&mut self, head: &str) {
        let fuel = Cell(Value::new("i32", "%fuel"));
        let left = self.read(&fuel);
        let left = self.apply("sub", &left, &Value::new("i32", 1));
        self.write(&fuel, &left);
        let is_due = self.compare("icmp eq", &left, &Value::new("i32", 0));
        self.unless(&is_due, head, ", !prof !0");
        self.write(&fuel, &Value::new("i32", STEPS_A_POLL));
        let stop = self.emit("i32", None, "call i32 %stop(ptr %context) cold".into());
        let goes_on = self.compare("icmp eq", &stop, &Value::new("i32", 0));
        self.unless(&goes_on, "end", "");
    }
}

/// A constant vector of `i32`.
fn numbers(numbers: impl Iterator<Item = usize>) -> Value {
    let each: Vec<_> = numbers.map(|number| format!("i32 {number}")).collect();
    Value { scalar: "i32", lanes: Some(each.len()), name: format!("<{}>", list(&each)) }
}

fn is_brief(program: &Program, block: &Block) -> bool {
    let is_loop = |statement: &Statement| {
        matches!(statement, Statement::Block(Block { control: Control::Loop { .. }, .. }))
    };
    let is_short = program.literal(block.condition()).is_some_and(|count| count <= BRIEF);
    is_short && !walk(&block.body).any(is_loop)
}
