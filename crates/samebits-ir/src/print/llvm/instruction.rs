//! One operation as LLVM's instructions.

use super::{Printer, Value, scalar_name, type_name};
use crate::op::{Binary, Op, Type, Unary, Var};

impl Printer<'_> {
    pub(super) fn operation(&mut self, var: Var) -> Value {
        let program = self.program;
        let (ty, op) = (program.type_of(var), program.op(var));
        let (scalar, uniform) = (scalar_name(ty), program.is_uniform(var));
        let mut get = |var| if uniform { self.get(var) } else { self.vector(var) };
        let operands: Vec<_> = op.operands().map(&mut get).collect();
        match (op, &operands[..]) {
            (Op::Literal(bits), _) if ty.is_float() => {
                Value::new(scalar, format!("bitcast (i{} {bits} to {scalar})", 8 * ty.bytes()))
            }
            (Op::Literal(bits), _) => Value::new(scalar, bits),
            (Op::Parameter(number), _) => {
                let wanted = program.parameters[number];
                let position = self.parameters.iter().position(|known| *known == wanted);
                let position = position.expect("no pass adds a parameter");
                let at = format!("getelementptr i64, ptr %arguments, i64 {position}");
                let at = self.emit("ptr", None, at);
                self.emit(scalar, None, format!("load {scalar}, {at}"))
            }
            (Op::Constants(number), _) => Value::new("ptr", format!("@constants{number}")),
            (Op::Row, _) => Value::new("i32", "%row"),
            (Op::Columns, _) => Value::new("i32", "%columns"),
            (Op::Column, _) => self.counted_from(Value::new("i32", "%column")),
            (Op::Element, _) => self.counted_from(Value::new("i32", "%element")),
            (Op::Unary(op, from), [a]) => self.unary(op, [ty, program.type_of(from)], a),
            (Op::Binary(op, left, right), [a, b]) => match program.type_of(left) {
                ty if ty.is_float() => self.of_reals(op, a, b),
                ty => self.of_words(op, ty, [a, b], program.literal(right).is_some()),
            },
            (Op::Fma(..), [a, b, c]) => self.intrinsic("fma", &[a, b, c]),
            (Op::Select { .. }, [mask, yes, no]) => self.select(mask, yes, no),
            (Op::Advance { size, .. }, [address, records]) => {
                let records = self.convert("zext", records, "i64");
                self.advance(address, &records, size)
            }
            _ => panic!("a CPU cannot run {op:?}"),
        }
    }

    /// `first`, `first + 1` and so on.
    pub(super) fn counted_from(&mut self, first: Value) -> Value {
        let first = self.spread(first);
        self.apply("add", &first, &self.ascending())
    }

    /// An address may wrap, since it is not `inbounds`.
    pub(super) fn advance(&mut self, address: &Value, records: &Value, size: usize) -> Value {
        let lanes = address.lanes.or(records.lanes);
        self.emit("ptr", lanes, format!("getelementptr [{size} x i8], {address}, {records}"))
    }

    pub(super) fn apply(&mut self, name: &str, a: &Value, b: &Value) -> Value {
        self.emit(a.scalar, a.lanes, format!("{name} {a}, {}", b.name))
    }

    pub(super) fn compare(&mut self, name: &str, a: &Value, b: &Value) -> Value {
        Value { scalar: "i1", ..self.apply(name, a, b) }
    }

    pub(super) fn select(&mut self, mask: &Value, yes: &Value, no: &Value) -> Value {
        self.emit(yes.scalar, yes.lanes, format!("select {mask}, {yes}, {no}"))
    }

    pub(super) fn convert(&mut self, name: &str, a: &Value, to: &'static str) -> Value {
        match a.scalar == to {
            true => a.clone(),
            false => self.emit(to, a.lanes, format!("{name} {a} to {}", type_name(to, a.lanes))),
        }
    }

    /// One whose operands and result have one type.
    fn intrinsic(&mut self, name: &str, operands: &[&Value]) -> Value {
        self.call(&format!("{name}.{}", operands[0].suffix()), operands[0], operands)
    }

    fn unary(&mut self, op: Unary, [to, from]: [Type; 2], a: &Value) -> Value {
        let scalar = scalar_name(to);
        match op {
            Unary::Copy => a.clone(),
            Unary::Neg => self.emit(scalar, a.lanes, format!("fneg {a}")),
            Unary::Abs => self.intrinsic("fabs", &[a]),
            Unary::Sqrt => self.intrinsic("sqrt", &[a]),
            Unary::Floor => self.intrinsic("floor", &[a]),
            Unary::Ceil => self.intrinsic("ceil", &[a]),
            Unary::Trunc => self.intrinsic("trunc", &[a]),
            Unary::Round => self.intrinsic("roundeven", &[a]),
            Unary::Not => self.apply("xor", a, &a.constant("i1", true)),
            Unary::Bitcast => self.convert("bitcast", a, scalar),
            Unary::Convert => match (to, from) {
                (Type::F32, Type::F64) => self.convert("fptrunc", a, scalar),
                (Type::F64, Type::F32) => self.convert("fpext", a, scalar),
                (Type::W32, Type::W64) => self.convert("trunc", a, scalar),
                (Type::W64, Type::W32) => self.convert("zext", a, scalar),
                (Type::F32 | Type::F64, _) => self.convert("sitofp", a, scalar),
                _ => {
                    // What does not fit would be poison, which spreads even to a branch.
                    let whole = self.convert("fptosi", a, scalar);
                    self.emit(scalar, a.lanes, format!("freeze {whole}"))
                }
            },
            Unary::Canonicalize | Unary::Approximate(_) => panic!("LLVM is not given {op:?}"),
        }
    }

    fn of_reals(&mut self, op: Binary, a: &Value, b: &Value) -> Value {
        match op {
            Binary::Add => self.apply("fadd", a, b),
            Binary::Sub => self.apply("fsub", a, b),
            Binary::Mul => self.apply("fmul", a, b),
            Binary::Div => self.apply("fdiv", a, b),
            Binary::Eq => self.compare("fcmp oeq", a, b),
            Binary::Lt => self.compare("fcmp olt", a, b),
            Binary::Le => self.compare("fcmp ole", a, b),
            _ => panic!("there is no {op:?} of reals"),
        }
    }

    /// `is_known` says whether `b` is a literal.
    fn of_words(&mut self, op: Binary, ty: Type, [a, b]: [&Value; 2], is_known: bool) -> Value {
        match op {
            Binary::Add => self.apply("add", a, b),
            Binary::Sub => self.apply("sub", a, b),
            Binary::Mul => self.apply("mul", a, b),
            Binary::Div => self.divide(a, b, is_known),
            Binary::And => self.apply("and", a, b),
            Binary::Or => self.apply("or", a, b),
            Binary::Xor => self.apply("xor", a, b),
            Binary::Min => self.intrinsic("umin", &[a, b]),
            Binary::Max => self.intrinsic("umax", &[a, b]),
            Binary::Shl => self.shift("shl", ty, a, b),
            Binary::Shr => self.shift("lshr", ty, a, b),
            Binary::ShrSigned => self.shift("ashr", ty, a, b),
            Binary::Eq => self.compare("icmp eq", a, b),
            Binary::Lt => self.compare("icmp ult", a, b),
            Binary::LtSigned => self.compare("icmp slt", a, b),
            Binary::Le => panic!("there is no {op:?} of words"),
        }
    }

    /// A shift by the width or more would be poison.
    fn shift(&mut self, name: &str, ty: Type, a: &Value, by: &Value) -> Value {
        let by = self.apply("and", by, &by.constant("i32", 8 * ty.bytes() - 1));
        let by = self.convert("zext", &by, a.scalar);
        self.apply(name, a, &by)
    }

    /// A divisor of zero in a lane that is not active would still trap.
    fn divide(&mut self, a: &Value, b: &Value, is_known: bool) -> Value {
        let b = self.intrinsic("umax", &[b, &b.constant(b.scalar, 1)]);
        if is_known || a.lanes.is_none() {
            return self.apply("udiv", a, &b);
        }
        if a.scalar == "i32" {
            return self.divide_short(a, &b);
        }
        // Most long words are indices, which are short.
        let (either, short) = (self.apply("or", a, &b), a.constant("i64", u32::MAX));
        let is_long = self.compare("icmp ugt", &either, &short);
        let is_long = self.any(&is_long);
        let mut quotient = self.either(&is_long, &mut |this, is_long| {
            if is_long {
                return vec![this.apply("udiv", a, &b)];
            }
            let [a, b] = [a, &b].map(|word| this.convert("trunc", word, "i32"));
            let quotient = this.divide_short(&a, &b);
            vec![this.convert("zext", &quotient, "i64")]
        });
        quotient.remove(0)
    }

    /// No vector unit divides words. A quotient that is not whole lies at least 2^-32 of itself from
    /// the next, so rounding it to 53 bits cannot change its whole part.
    fn divide_short(&mut self, a: &Value, b: &Value) -> Value {
        let [a, b] = [a, b].map(|word| self.convert("uitofp", word, "double"));
        let quotient = self.apply("fdiv", &a, &b);
        self.convert("fptoui", &quotient, "i32")
    }
}
