//! The values that kernels compute with. Each holds one number for every lane of its back end.

mod compensated;
mod complex;
mod convert;
mod division;
mod index;
mod int;
mod mask;
mod neighbour;
pub(crate) mod operand;
mod real;
pub(crate) mod record;
mod staged;
mod table;
mod uniform;
pub(crate) mod word;

pub use compensated::Compensated;
pub(crate) use compensated::two_sum;
pub use complex::{C32, C64, Complex};
pub use index::{Index, Index3};
pub use int::{I32, I64, Int, Integer, U32, U64};
pub use mask::Mask;
pub use neighbour::{Boundary, Neighbours, Offset};
pub use operand::Operand;
pub(crate) use real::FloatType;
pub use real::{F32, F64, Float, Real};
pub use record::{Element, Record};
pub use table::Table;
pub use uniform::Uniform;
