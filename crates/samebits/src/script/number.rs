//! Lane values whose type is known only at run time.

use crate::trace::{Traced, Tracer, variables, with_variables};
use crate::{I32, Mask, Record, U32};
use samebits_ir::{Type, Var};

macro_rules! numbers {
    ($($Number:ident $name:literal $size:literal $Type:ident,)*) => {
        /// The type of a [`Variable`]. A truth value is stored as a byte that is 1 or 0.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Number {
            $(#[doc = $name] $Number,)*
        }

        impl Number {
            /// The type that has this name in NumPy.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$Number),)*
                    _ => None,
                }
            }

            /// Its name in NumPy.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$Number => $name,)*
                }
            }

            /// Its bytes in memory.
            pub fn size(self) -> usize {
                match self {
                    $(Self::$Number => $size,)*
                }
            }

            /// The type in which each of its parts is loaded and stored.
            pub(super) fn word(self) -> Type {
                match self {
                    $(Self::$Number => Type::$Type,)*
                }
            }
        }
    };
}
numbers! {
    Bool "bool" 1 W32,
    I8 "int8" 1 W32,
    U8 "uint8" 1 W32,
    I16 "int16" 2 W32,
    U16 "uint16" 2 W32,
    I32 "int32" 4 W32,
    U32 "uint32" 4 W32,
    I64 "int64" 8 W64,
    U64 "uint64" 8 W64,
    F32 "float32" 4 F32,
    F64 "float64" 8 F64,
    C32 "complex64" 8 F32,
    C64 "complex128" 16 F64,
}

impl Number {
    /// The number of its parts.
    pub(super) fn parts(self) -> usize {
        if matches!(self, Self::C32 | Self::C64) { 2 } else { 1 }
    }

    /// The type of the lanes that hold it.
    pub(super) fn lanes(self) -> Self {
        match self {
            Self::I8 | Self::I16 => Self::I32,
            Self::U8 | Self::U16 => Self::U32,
            wide => wide,
        }
    }
}

/// A value of a [`Script`](super::Script).
#[derive(Clone, Debug)]
pub struct Variable {
    pub(super) number: Number,
    pub(super) parts: Vec<Var>,
}

impl Variable {
    /// Its type.
    pub fn number(&self) -> Number {
        self.number
    }

    /// The value of words as they are loaded: a narrow integer's are its low bits, and any but zero
    /// is true.
    pub(super) fn of_words(number: Number, parts: Vec<Var>) -> Self {
        let words = Self { number, parts };
        let spare = 32u32.saturating_sub(8 * number.size() as u32);
        let parts = match number {
            Number::Bool => variables(words.lanes::<U32<Tracer>>().ne(0)),
            Number::I8 | Number::I16 => variables(words.lanes::<I32<Tracer>>() << spare >> spare),
            Number::U8 | Number::U16 => {
                variables(words.lanes::<U32<Tracer>>() & (u32::MAX >> spare))
            }
            _ => words.parts,
        };
        Self { number, parts }
    }

    pub(super) fn of_mask(mask: Mask<Tracer>) -> Self {
        Self { number: Number::Bool, parts: variables(mask) }
    }

    /// `R` must be the lanes of its type.
    pub(super) fn lanes<R: Record<Backend = Tracer>>(&self) -> R {
        with_variables(R::zero(), self.parts.clone())
    }

    pub(super) fn mask(&self) -> Option<Mask<Tracer>> {
        (self.number == Number::Bool).then(|| Mask(Traced::new(self.parts[0])))
    }

    /// A truth value as a `u32` that is 1 or 0, and any other as it is.
    pub(super) fn numeric(&self) -> Self {
        let word = |mask: Mask<Tracer>| variables(mask.select::<U32<Tracer>>(1, 0));
        self.mask().map_or(self.clone(), |mask| Self { number: Number::U32, parts: word(mask) })
    }
}
