//! Random numbers that are the same on every device.
//!
//! They are counted, not stepped: element `k` depends on nothing but a seed, a stream's number and `k`.
//! A [`Generator`] gives arrays of them, and a [`Stream`] gives a kernel the same values.
//!
//! ```
//! use samebits::{Sink, prelude::*, random::{Generator, Stream}};
//!
//! #[kernel]
//! fn noise<B: Backend>(k: U64<B>, seed: U64<B>) -> F32<B> {
//!     Stream::new(seed, 0).normal(k)
//! }
//!
//! let mut normals = Vec::<f32>::new();
//! Generator::new(7).normal(&Device::auto()?, 1000, Sink::Vec(&mut normals))?;
//! assert_eq!(normals[123], noise::call(123, 7));
//! # Ok::<(), samebits::Error>(())
//! ```

mod fill;
mod generator;
mod philox;
mod stream;

pub use generator::Generator;
pub use philox::philox;
pub use stream::Stream;
