//! Types, and the operations that compute one value.
//!
//! Reals round to nearest and keep subnormals. Words wrap, and are unsigned unless an operation says
//! otherwise. Only the bits of a NaN may differ between devices.

/// A variable of a [`Program`](crate::Program). They are numbered in the order of their definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub(crate) u32);

impl Var {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::fmt::Display for Var {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "v{}", self.0)
    }
}

/// What a variable holds in each element: a real, a word of 32 or 64 bits, a truth or an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Type {
    F32,
    F64,
    W32,
    W64,
    Mask,
    Address(Memory),
}

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// An array that nothing writes during the launch.
    ReadOnly,
    /// An array of which each element reads and writes only its own record, unless the program has a
    /// [`BlockSize`](crate::BlockSize).
    Writable,
    /// One of the program's constant tables.
    Constant,
    /// The memory that the threads of a GPU's block share.
    Shared,
}

impl Type {
    /// Its size in a GPU's registers, and for a number also in memory.
    pub fn bytes(self) -> usize {
        match self {
            Self::F32 | Self::W32 | Self::Mask | Self::Address(Memory::Shared) => 4,
            Self::F64 | Self::W64 | Self::Address(_) => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The word that holds the bits of a real.
    pub(crate) fn word(self) -> Self {
        if self.bytes() == 4 { Self::W32 } else { Self::W64 }
    }

    pub(crate) fn is_nan(self, bits: u64) -> bool {
        match self {
            Self::F32 => f32::from_bits(bits as u32).is_nan(),
            Self::F64 => f64::from_bits(bits).is_nan(),
            _ => false,
        }
    }

    /// The bits of a real's positive quiet NaN.
    pub(crate) fn canonical_nan(self) -> u64 {
        if self == Self::F32 { 0x7fc0_0000 } else { 0x7ff8 << 48 }
    }
}

/// An `f32` function that GPUs have an instruction for. Its bits differ between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Approximation {
    Sin,
    Cos,
    Exp2,
    Log2,
    Sqrt,
    Rsqrt,
    Reciprocal,
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Unary {
    Copy,
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest whole number, with ties to even.
    Round,
    /// Of a mask.
    Not,
    /// The same bits as another type.
    Bitcast,
    /// Between the two reals, between the two words, or between `i32` and `f32`. An `f32` is
    /// truncated, and gives any value if it does not fit.
    Convert,
    /// Replaces every NaN by the positive quiet one.
    Canonicalize,
    Approximate(Approximation),
}

/// An operation on two values of one type. A shift is by a `W32` below the width, and the divisor of
/// a word is not zero. `Min` and `Max` take only words, and `Le` only reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Min,
    Max,
    Shl,
    Shr,
    ShrSigned,
    Eq,
    Lt,
    Le,
    LtSigned,
}

/// Where a variable's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Op {
    /// A value of the variable's type, given by its bits. A mask is 0 or 1.
    Literal(u64),
    /// The value of the program's parameter of this number.
    Parameter(usize),
    /// The address of the program's constant table of this number.
    Constants(usize),
    /// The start of shared memory.
    Shared,
    Row,
    Column,
    /// The number of elements in a row.
    Columns,
    /// `row * columns + column`.
    Element,
    Unary(Unary, Var),
    Binary(Binary, Var, Var),
    /// `a * b + c`, rounded once.
    Fma(Var, Var, Var),
    Select {
        mask: Var,
        yes: Var,
        no: Var,
    },
    /// `address + records * size`, in bytes.
    Advance {
        address: Var,
        records: Var,
        size: usize,
    },
    /// A loop defines it, and it runs through `0..count`.
    Counter {
        count: Var,
    },
    /// A load, a block or a window defines it.
    Result,
}

impl Op {
    #[inline]
    pub(crate) fn map_operands(self, mut new: impl FnMut(Var) -> Var) -> Self {
        match self {
            Self::Unary(op, a) => Self::Unary(op, new(a)),
            Self::Binary(op, a, b) => Self::Binary(op, new(a), new(b)),
            Self::Fma(a, b, c) => Self::Fma(new(a), new(b), new(c)),
            Self::Select { mask, yes, no } => {
                Self::Select { mask: new(mask), yes: new(yes), no: new(no) }
            }
            Self::Advance { address, records, size } => {
                Self::Advance { address: new(address), records: new(records), size }
            }
            leaf => leaf,
        }
    }

    #[inline]
    pub(crate) fn operands(self) -> impl Iterator<Item = Var> {
        let (mut operands, mut count) = ([Var(0); 3], 0);
        self.map_operands(|var| {
            operands[count] = var;
            count += 1;
            var
        });
        operands.into_iter().take(count)
    }
}
