//! Kernels as data: a [`Builder`] makes a [`Program`], [`passes`] rewrite it without changing a bit
//! of its results, and then it is [printed](mod@print) for a compiler or run by the [`Interpreter`].
//!
//! ```
//! use samebits_ir::{Binary, Builder, Interpreter, Memory, Op, Parameter, Part, Type};
//!
//! // Each element stores the square of its number.
//! let mut builder = Builder::new("squares");
//! let ty = Type::Address(Memory::Writable);
//! let array = builder.parameter(Parameter { slot: 0, part: Part::Address, ty });
//! let element = builder.define(Type::W32, Op::Element);
//! let square = builder.define(Type::W32, Op::Binary(Binary::Mul, element, element));
//! let address = builder.define(ty, Op::Advance { address: array, records: element, size: 4 });
//! builder.store(&[square], address, 0);
//! let program = builder.finish().expect("there is no block to escape from");
//!
//! let mut squares = [0u32; 4];
//! // SAFETY: the array has a word for each of the four elements.
//! unsafe { Interpreter::new(&program).run(&[squares.as_mut_ptr() as u64], 4, 0..4) };
//! assert_eq!(squares, [0, 1, 4, 9]);
//! ```
//!
//! Folding and interpreting use the thread's own arithmetic, which must round to nearest and keep
//! subnormal numbers.
//!
//! This crate serves only the other samebits crates, and may change in any release.

mod atomic;
mod builder;
mod interpreter;
mod op;
pub mod passes;
pub mod print;
mod program;

pub use atomic::Atomic;
pub use builder::Builder;
pub use interpreter::Interpreter;
pub use op::{Approximation, Binary, Memory, Op, Type, Unary, Var};
pub use program::{BlockSize, Parameter, Part, Program, View, Window};

/// The most elements in one launch.
pub const MAX_ELEMENTS: usize = 1 << 31;
/// The most threads in a GPU's block, unless the program has a [`BlockSize`].
pub const MAX_THREADS: usize = 256;
