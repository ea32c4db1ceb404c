//! The back end that computes nothing, and writes down what the kernel asks for.

use super::control;
use super::tape::{self, Approximations, build};
use crate::backend::{
    Carried, CountOp, FloatRegister, IntRegister, Machine, MaskRegister, Pairwise, Register, Value,
    Window,
};
use samebits_ir::{self as ir, Approximation, Binary, Op, Parameter, Part, Type, Unary, Var, View};
use std::cell::RefCell;
use std::marker::PhantomData;

#[inline(never)]
pub(crate) fn define(ty: Type, op: Op) -> Var {
    build(|builder| builder.define(ty, op))
}

#[derive(Clone, Copy)]
pub(crate) struct Tracer;

#[derive(Clone, Copy)]
pub(crate) enum Address {
    Pointer(Var),
    /// A slot's one record, whose fields are parameters of their own.
    Fields(usize),
}

impl Address {
    pub fn pointer(self) -> Var {
        match self {
            Self::Pointer(var) => var,
            Self::Fields(_) => unreachable!("a shared record is only ever broadcast"),
        }
    }
}

/// A variable that holds a `T`.
#[derive(Clone, Copy)]
pub(crate) struct Traced<T>(pub Var, PhantomData<T>);

pub(super) type Word = Traced<u32>;

pub(crate) trait Typed: Copy {
    const TYPE: Type;

    fn bits(self) -> u64;
}

macro_rules! typed {
    ($($t:ty: $Type:ident, $bits:expr;)*) => {$(
        impl Typed for $t {
            const TYPE: Type = Type::$Type;

            fn bits(self) -> u64 {
                $bits(self).into()
            }
        }
    )*};
}
typed! {
    f32: F32, f32::to_bits;
    f64: F64, f64::to_bits;
    u32: W32, u32::from;
    u64: W64, u64::from;
    bool: Mask, u64::from;
}

impl<T: Typed> Traced<T> {
    pub fn new(var: Var) -> Self {
        Self(var, PhantomData)
    }

    pub fn define(op: Op) -> Self {
        Self::new(define(T::TYPE, op))
    }

    pub fn parameter(slot: usize, part: Part) -> Self {
        Self::new(build(|builder| builder.parameter(Parameter { slot, part, ty: T::TYPE })))
    }

    #[inline(never)]
    fn unary<U: Typed>(self, op: Unary) -> Traced<U> {
        Traced::define(Op::Unary(op, self.0))
    }

    #[inline(never)]
    fn binary<U, V: Typed>(self, op: Binary, other: Traced<U>) -> Traced<V> {
        Traced::define(Op::Binary(op, self.0, other.0))
    }
}

macro_rules! conversions {
    ($($name:ident: $From:ty => $To:ty, $op:ident;)*) => {$(
        fn $name(x: Traced<$From>) -> Traced<$To> {
            x.unary(Unary::$op)
        }
    )*};
}

impl Machine for Tracer {
    const TRACES: bool = true;
    type F32 = Traced<f32>;
    type F64 = Traced<f64>;
    type W32 = Traced<u32>;
    type W64 = Traced<u64>;
    type Mask = Traced<bool>;
    type Count = Word;
    type Address = Address;
    type Places = Word;

    /// Each function and closure is then compiled once, and for size.
    #[cold]
    #[inline(never)]
    fn enter<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    conversions! {
        narrow: f64 => f32, Convert;
        widen: f32 => f64, Convert;
        low_word: u64 => u32, Convert;
        zero_extend: u32 => u64, Convert;
        i32_to_f32: u32 => f32, Convert;
        f32_to_i32: f32 => u32, Convert;
        f32_bits: f32 => u32, Bitcast;
        f64_bits: f64 => u64, Bitcast;
        bits_f32: u32 => f32, Bitcast;
        bits_f64: u64 => f64, Bitcast;
    }

    fn spread(count: Word) -> Word {
        count
    }

    /// A program has one lane, whose first column is its own.
    fn ascending(first: Word) -> Word {
        first
    }

    fn approximate(function: Approximation, x: Traced<f32>) -> Traced<f32> {
        x.unary(Unary::Approximate(function))
    }

    fn approximates(native_tier: bool) -> bool {
        match tape::with(|tape| tape.approximations) {
            Approximations::Never => false,
            Approximations::NativeTier => native_tier,
            Approximations::Always => true,
        }
    }

    fn count(value: u32) -> Word {
        Register::splat(value)
    }

    fn combine(op: CountOp, a: Word, b: Word) -> Word {
        let op = match op {
            CountOp::Add => Binary::Add,
            CountOp::Sub => Binary::Sub,
            CountOp::Mul => Binary::Mul,
            CountOp::Div => Binary::Div,
            CountOp::And => Binary::And,
            CountOp::Shl => Binary::Shl,
            CountOp::Shr => Binary::Shr,
            CountOp::Min => Binary::Min,
            CountOp::Max => Binary::Max,
        };
        a.binary(op, b)
    }

    fn no_places() -> Word {
        Self::count(0)
    }

    fn locate(index: Word, _: usize, places: &mut Word) {
        *places = index;
    }

    #[inline(never)]
    fn constants(bytes: &'static [u8]) -> Address {
        Address::Pointer(build(|builder| builder.constants(bytes)))
    }

    #[inline(never)]
    fn advance(address: Address, records: Word, size: usize) -> Address {
        let (address, records) = (address.pointer(), records.0);
        let ty = build(|builder| builder.type_of(address));
        Address::Pointer(define(ty, Op::Advance { address, records, size }))
    }

    unsafe fn load_count(address: Address) -> Word {
        load::<u32, 1>(address, 0)[0]
    }

    #[inline(never)]
    fn stage(windows: Vec<Window<Self>>) -> Vec<Window<Self>> {
        let describe = |window: &Window<Self>| ir::Window {
            source: View {
                address: window.address.pointer(),
                last: window.last.0,
                len: window.len.0,
            },
            size: window.size,
            most: window.most.0,
        };
        let described: Vec<_> = windows.iter().map(describe).collect();
        let copy = |(window, view): (Window<Self>, View)| {
            let [last, len] = [view.last, view.len].map(Traced::new);
            Window { address: Address::Pointer(view.address), last, len, ..window }
        };
        windows.into_iter().zip(build(|builder| builder.windows(&described))).map(copy).collect()
    }

    fn repeat<V: Value<Self>>(
        count: Word,
        unroll: u32,
        state: &mut V,
        step: impl Fn(&mut V, Word),
    ) {
        let results = control::repeat(count.0, unroll, &variables(*state), &|current, counter| {
            let mut state = with_variables(*state, current);
            step(&mut state, Traced::new(counter));
            variables(state)
        });
        *state = with_variables(*state, results);
    }

    fn repeat_while<V: Value<Self>>(
        mut state: V,
        active: impl Fn(V) -> Traced<bool>,
        step: impl Fn(V) -> V,
    ) -> V {
        Self::repeat(Self::count(u32::MAX), 1, &mut state, |state, _| {
            let done = active(*state).not();
            build(|builder| builder.break_if(done.0));
            *state = step(*state);
        });
        state
    }

    fn rare<V: Value<Self>>(mask: Traced<bool>, usual: V, unusual: impl Fn() -> V) -> V {
        with_variables(usual, control::branch(mask.0, &variables(usual), &|| variables(unusual())))
    }
}

/// Passes each register's variable through a function.
struct Rename<'a>(&'a dyn Fn(Var) -> Var);

impl Pairwise<Tracer> for Rename<'_> {
    fn apply<R: Carried<Tracer>>(&self, register: R, _: R) -> R {
        register.rename(self.0)
    }
}

/// Those of a value's registers, in order.
#[inline(never)]
pub(crate) fn variables<V: Value<Tracer>>(value: V) -> Vec<Var> {
    let found = RefCell::new(Vec::new());
    let note = |var| {
        found.borrow_mut().push(var);
        var
    };
    value.zip(value, &Rename(&note));
    found.into_inner()
}

/// A value of the same shape whose registers are `variables`.
#[inline(never)]
pub(crate) fn with_variables<V: Value<Tracer>>(shape: V, variables: Vec<Var>) -> V {
    let rest = RefCell::new(variables.into_iter());
    shape.zip(shape, &Rename(&|_| rest.borrow_mut().next().expect("one for each register")))
}

impl<T: Typed> Carried<Tracer> for Traced<T> {
    #[inline(never)]
    fn select(mask: Traced<bool>, yes: Self, no: Self) -> Self {
        Self::define(Op::Select { mask: mask.0, yes: yes.0, no: no.0 })
    }

    fn rename(self, new: &dyn Fn(Var) -> Var) -> Self {
        Self::new(new(self.0))
    }
}

macro_rules! unary {
    ($($name:ident $op:ident),*) => {$(
        fn $name(self) -> Self {
            self.unary(Unary::$op)
        }
    )*};
}

macro_rules! binary {
    ($Other:ty => $Result:ty: $($name:ident $op:ident),*) => {$(
        fn $name(self, other: $Other) -> $Result {
            self.binary(Binary::$op, other)
        }
    )*};
}

impl MaskRegister<Tracer> for Traced<bool> {
    binary!(Self => Self: and And, or Or, xor Xor);
    unary!(not Not);

    fn splat(value: bool) -> Self {
        Self::define(Op::Literal(value.bits()))
    }
}

#[inline(never)]
fn load<T: Typed, const W: usize>(address: Address, field: usize) -> [Traced<T>; W] {
    let (ty, offset) = (T::TYPE, field * T::TYPE.bytes());
    match address {
        Address::Fields(slot) => {
            std::array::from_fn(|k| Traced::parameter(slot, Part::Field(offset + k * ty.bytes())))
        }
        Address::Pointer(address) => {
            let values = build(|builder| builder.load(ty, W, address, offset));
            std::array::from_fn(|k| Traced::new(values[k]))
        }
    }
}

impl<T: Typed + bytemuck::Pod> Register<Tracer> for Traced<T> {
    type Scalar = T;

    binary!(Self => Self: add Add, sub Sub, mul Mul, div Div);
    binary!(Self => Traced<bool>: eq Eq, lt Lt);

    #[inline(never)]
    fn splat(value: T) -> Self {
        Self::define(Op::Literal(value.bits()))
    }

    unsafe fn broadcast<const W: usize>(address: Address, field: usize) -> [Self; W] {
        load(address, field)
    }

    unsafe fn load<const W: usize>(address: Address, _: usize, field: usize) -> [Self; W] {
        load(address, field)
    }

    unsafe fn gather<const W: usize>(
        address: Address,
        index: Word,
        width: usize,
        field: usize,
    ) -> [Self; W] {
        load(Tracer::advance(address, index, width * size_of::<T>()), field)
    }

    #[inline(never)]
    unsafe fn store<const W: usize>(address: Address, _: usize, field: usize, values: [Self; W]) {
        let values = values.map(|value| value.0);
        build(|builder| builder.store(&values, address.pointer(), field * size_of::<T>()));
    }
}

impl<T: Typed + bytemuck::Pod> FloatRegister<Tracer> for Traced<T> {
    unary!(neg Neg, abs Abs, sqrt Sqrt, floor Floor, ceil Ceil, trunc Trunc, round_ties_even Round);
    unary!(canonicalize Canonicalize);
    binary!(Self => Traced<bool>: le Le);

    #[inline(never)]
    fn fma(self, factor: Self, term: Self) -> Self {
        Self::define(Op::Fma(self.0, factor.0, term.0))
    }
}

impl<T: Typed + bytemuck::Pod> IntRegister<Tracer> for Traced<T> {
    binary!(Self => Self: and And, or Or, xor Xor, min Min);
    binary!(Self => Traced<bool>: lt_signed LtSigned);
    binary!(Word => Self: shl Shl, shr Shr, shr_signed ShrSigned);
    binary!(Word => Self: shl_all Shl, shr_all Shr, shr_signed_all ShrSigned);
}
