//! What a back end implements: a few kinds of register and the operations on them.
//!
//! Every operation here has one result that all hardware agrees on, NaN bits aside. Anything on
//! which hardware disagrees is built from these in `lanes`, once for all back ends.

use samebits_ir::{Approximation, Var};

/// A way to run kernels: a CPU instruction set, or the tracer that records them as programs.
///
/// A kernel is generic over it, and never names one. It is sealed, and the items that it inherits
/// are not part of the public interface.
pub trait Backend: Machine {}

impl<M: Machine> Backend for M {}

/// The sealed half of [`Backend`]. All registers of a machine have the same number of lanes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a back end",
    note = "declare one as in `fn name<B: Backend>(x: F32<B>)`"
)]
pub trait Machine: Copy {
    /// Whether kernels are traced for a GPU or the interpreter, rather than run.
    const TRACES: bool;
    type F32: FloatRegister<Self, Scalar = f32>;
    type F64: FloatRegister<Self, Scalar = f64>;
    type W32: IntRegister<Self, Scalar = u32>;
    type W64: IntRegister<Self, Scalar = u64>;
    type Mask: MaskRegister<Self>;
    /// A `u32` that is the same in every lane.
    type Count: Copy;
    /// A place in memory that is the same in every lane.
    type Address: Copy;
    /// Each lane's record number, in the form in which a gather takes it.
    type Places: Copy;

    /// Runs `body` with this machine's target features on.
    fn enter<R>(body: impl FnOnce() -> R) -> R;

    fn narrow(x: Self::F64) -> Self::F32;
    fn widen(x: Self::F32) -> Self::F64;
    fn low_word(x: Self::W64) -> Self::W32;
    fn zero_extend(x: Self::W32) -> Self::W64;
    fn f32_bits(x: Self::F32) -> Self::W32;
    fn f64_bits(x: Self::F64) -> Self::W64;
    fn bits_f32(x: Self::W32) -> Self::F32;
    fn bits_f64(x: Self::W64) -> Self::F64;
    /// The nearest `f32` to an `i32`.
    fn i32_to_f32(x: Self::W32) -> Self::F32;
    /// Rounds towards zero. Lanes that do not fit an `i32` get any value.
    fn f32_to_i32(x: Self::F32) -> Self::W32;

    /// The low and the high word of the whole product.
    #[inline(always)]
    fn mul_wide(a: Self::W32, b: Self::W32) -> [Self::W32; 2] {
        let product = Self::zero_extend(a).mul(Self::zero_extend(b));
        [Self::low_word(product), Self::low_word(product.shr_all(Self::count(32)))]
    }

    /// The GPU's own approximation, which differs between devices. Only a tracer has one.
    fn approximate(_: Approximation, _: Self::F32) -> Self::F32 {
        unreachable!("only a GPU approximates")
    }
    /// Whether a tier is to take those approximations.
    fn approximates(_native_tier: bool) -> bool {
        false
    }

    fn count(value: u32) -> Self::Count;
    fn combine(op: CountOp, a: Self::Count, b: Self::Count) -> Self::Count;
    /// `count` in every lane.
    fn spread(count: Self::Count) -> Self::W32;
    /// `first`, `first + 1` and so on across the lanes.
    fn ascending(first: Self::Count) -> Self::W32;

    fn no_places() -> Self::Places;
    /// Sets `places` to the records `index`, which have `size` bytes each.
    fn locate(index: Self::W32, size: usize, places: &mut Self::Places);
    /// A copy of `places` in registers, for all the fields of a record to share.
    #[inline(always)]
    fn recall(places: &Self::Places) -> Self::Places {
        *places
    }

    fn constants(bytes: &'static [u8]) -> Self::Address;
    /// The address `records` records of `size` bytes further on.
    fn advance(address: Self::Address, records: Self::Count, size: usize) -> Self::Address;
    /// Where records `first`, `first + 1` and so on lie side by side, one for each lane. If any is
    /// past `last`, they are copied to `spare` with that one in its place. A tracer gathers instead.
    ///
    /// # Safety
    /// Records `0..=last` of `size` bytes must be readable, and `spare` must hold [`MOST_LANES`].
    unsafe fn adjacent(
        _records: Self::Address,
        [_first, _last]: [Self::Count; 2],
        _size: usize,
        _spare: *mut u8,
    ) -> Self::Address {
        unreachable!("only a CPU has lanes side by side")
    }
    /// Whether no lane's neighbour is over an edge, and the records from `first` on are at most `last`.
    fn interior(_axes: [GridAxis<Self::Count>; 3], [_first, _last]: [Self::Count; 2]) -> bool {
        unreachable!("only a CPU has lanes side by side")
    }
    /// [`adjacent`](Self::adjacent) for the neighbours of a grid's elements, given its planes, rows and
    /// columns.
    ///
    /// # Safety
    /// As there.
    unsafe fn neighbours(
        (_records, _last): (Self::Address, Self::Count),
        _axes: [GridAxis<Self::Count>; 3],
        _edges: [Edge; 3],
        _size: usize,
        _spare: *mut u8,
    ) -> Self::Address {
        unreachable!("only a CPU has lanes side by side")
    }
    /// # Safety
    /// `address` must point at a `u32`.
    unsafe fn load_count(address: Self::Address) -> Self::Count;

    /// Lets `step` change `state` for each of `0..count`. A GPU takes `unroll` steps at a time.
    fn repeat<V: Value<Self>>(
        count: Self::Count,
        unroll: u32,
        state: &mut V,
        step: impl Fn(&mut V, Self::Count),
    );
    /// Windows with the same records as those of a loop's step. A GPU may keep them in shared memory.
    fn stage(windows: Vec<Window<Self>>) -> Vec<Window<Self>> {
        windows
    }
    /// Passes each lane's state through `step` while `active` is set for it, at most `u32::MAX` times.
    fn repeat_while<V: Value<Self>>(
        state: V,
        active: impl Fn(V) -> Self::Mask,
        step: impl Fn(V) -> V,
    ) -> V;
    /// `select(mask, unusual(), usual)`, skipping `unusual` where it can.
    fn rare<V: Value<Self>>(mask: Self::Mask, usual: V, unusual: impl Fn() -> V) -> V;
}

/// No back end has more.
pub const MOST_LANES: usize = 16;

/// A table without its type. Records `0..=last` are readable, and `last` is below `most` or zero.
pub struct Window<B: Machine> {
    pub address: B::Address,
    /// The bytes in a record.
    pub size: usize,
    pub last: B::Count,
    pub len: B::Count,
    pub most: B::Count,
}

/// The way from the first lane's element to its neighbour, along one axis.
#[derive(Clone, Copy)]
pub struct GridAxis<Count> {
    pub place: Count,
    /// An `i32`.
    pub step: Count,
    pub len: Count,
}

/// The rules of [`Boundary`](crate::Boundary) that lead back into the axis.
#[derive(Clone, Copy)]
pub enum Edge {
    Clamp,
    Wrap,
    Mirror,
    Reflect,
}

/// Arithmetic on counts. It wraps; divisors are not zero, and shifts are below 32.
#[derive(Clone, Copy, Debug)]
pub enum CountOp {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Shl,
    Shr,
    Min,
    Max,
}

/// A register that can be chosen by a mask and carried through a loop or a branch.
pub trait Carried<B: Machine>: Copy {
    fn select(mask: B::Mask, yes: Self, no: Self) -> Self;

    /// The register whose variable is `new` of this one's. Only a tracer has variables.
    fn rename(self, _new: &dyn Fn(Var) -> Var) -> Self {
        self
    }
}

pub trait MaskRegister<B: Machine>: Carried<B> {
    fn splat(value: bool) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn not(self) -> Self;
}

/// A register of numbers. Integers wrap, and compare as unsigned.
///
/// Memory holds records of `width` scalars. Each access moves the `W` scalars from `field` on,
/// where `W` is 1, 2 or 4, divides `width` and `field`, and spans at most 16 bytes.
pub trait Register<B: Machine>: Carried<B> {
    type Scalar: bytemuck::Pod;

    fn splat(value: Self::Scalar) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    /// An integer divisor is not zero.
    fn div(self, other: Self) -> Self;
    fn eq(self, other: Self) -> B::Mask;
    fn lt(self, other: Self) -> B::Mask;

    /// Every lane reads the record at `address`.
    ///
    /// # Safety
    /// That record must be readable.
    unsafe fn broadcast<const W: usize>(address: B::Address, field: usize) -> [Self; W];

    /// Lane `i` reads record `i`.
    ///
    /// # Safety
    /// One record for each lane must be readable.
    unsafe fn load<const W: usize>(address: B::Address, width: usize, field: usize) -> [Self; W];

    /// Lane `i` reads record `places[i]`.
    ///
    /// # Safety
    /// Those records must be readable, and lie within [`MAX_TABLE_BYTES`] of `address`.
    unsafe fn gather<const W: usize>(
        address: B::Address,
        places: B::Places,
        width: usize,
        field: usize,
    ) -> [Self; W];

    /// Lane `i` writes record `i`.
    ///
    /// # Safety
    /// One record for each lane must be writable.
    unsafe fn store<const W: usize>(
        address: B::Address,
        width: usize,
        field: usize,
        values: [Self; W],
    );
}

/// Lets a CPU hold a record's offset in 32 bits, counted in units of eight bytes.
pub const MAX_TABLE_BYTES: u64 = 1 << 35;

pub trait FloatRegister<B: Machine>: Register<B> {
    /// `self * factor + term`, rounded once.
    fn fma(self, factor: Self, term: Self) -> Self;
    fn le(self, other: Self) -> B::Mask;
    fn neg(self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    fn round_ties_even(self) -> Self;
    /// Replaces every NaN by the positive quiet one.
    fn canonicalize(self) -> Self;

    inlined! {
        fn at_most(self, limit: Self) -> Self = Self::select(limit.lt(self), limit, self);
        fn at_least(self, limit: Self) -> Self = Self::select(self.lt(limit), limit, self);
    }
}

/// Shifts are by less than the register's width.
pub trait IntRegister<B: Machine>: Register<B> {
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn lt_signed(self, other: Self) -> B::Mask;
    fn shl(self, by: B::W32) -> Self;
    fn shr(self, by: B::W32) -> Self;
    fn shr_signed(self, by: B::W32) -> Self;
    fn shl_all(self, by: B::Count) -> Self;
    fn shr_all(self, by: B::Count) -> Self;
    fn shr_signed_all(self, by: B::Count) -> Self;
}

/// Anything that a mask can choose between, and that a loop or a rare branch can carry: numbers,
/// masks, complex numbers, compensated sums, arrays and tuples of these, and structs that
/// [derive](macro@crate::Value) it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be selected by a mask or carried through a loop",
    note = "use lane values, such as `F32::from(0.0)`, arrays and tuples of them, or a struct with `#[derive(Value)]`"
)]
pub trait Value<B: Machine>: Copy {
    /// Applies `op` to each pair of matching registers.
    #[doc(hidden)]
    fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self;
}

/// An operation on two registers of any one kind.
pub trait Pairwise<B: Machine> {
    /// Its result.
    fn apply<R: Carried<B>>(&self, a: R, b: R) -> R;
}

/// Takes the first register where the mask is set, and the second elsewhere.
pub struct Select<B: Machine>(pub B::Mask);

impl<B: Machine> Pairwise<B> for Select<B> {
    #[inline(always)]
    fn apply<R: Carried<B>>(&self, yes: R, no: R) -> R {
        R::select(self.0, yes, no)
    }
}

/// Defines small functions that must always be inlined: `name(arguments) -> Type = body;`.
macro_rules! inlined {
    ($(
        $(#[$meta:meta])*
        $vis:vis fn $name:ident $(<$($generic:ident: $bound:path),+>)? ($($argument:tt)*)
            -> $result:ty = $body:expr;
    )*) => {$(
        $(#[$meta])*
        #[inline(always)]
        $vis fn $name $(<$($generic: $bound),+>)? ($($argument)*) -> $result {
            $body
        }
    )*};
}
pub(crate) use inlined;

/// A loop over constants up to 16, written out. The optimiser would leave a long one rolled, and the
/// arrays that it indexes in memory.
macro_rules! unrolled {
    (for $k:ident in $start:literal..$end:ident $body:block) => {
        const { assert!($end <= 16) };
        $crate::backend::unrolled!(@ $k $start $end $body 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    };
    (@ $k:ident $start:literal $end:ident $body:block $($number:literal)*) => {$(
        if const { matches!($number, $start..) && $number < $end } {
            let $k: usize = $number;
            $body
        }
    )*};
}
pub(crate) use unrolled;
