//! The scalars of a record as memory sees them. Neighbours of one size move in one access, whatever
//! their types.

use crate::backend::{Backend, Register, inlined};

/// `f32`, `f64`, `u32` or `u64`. Every conversion keeps the bits, and so is between words of one size.
pub trait Word: bytemuck::Pod {
    /// The register that holds one for each lane.
    type Lanes<B: Backend>: Register<B>;

    /// The same bits as a `W`.
    fn reinterpret<W: Word, B: Backend>(x: Self::Lanes<B>) -> W::Lanes<B>;

    inlined! {
        #[doc(hidden)] fn of_f32<B: Backend>(_: B::F32) -> Self::Lanes<B> = unreachable!();
        #[doc(hidden)] fn of_u32<B: Backend>(_: B::W32) -> Self::Lanes<B> = unreachable!();
        #[doc(hidden)] fn of_f64<B: Backend>(_: B::F64) -> Self::Lanes<B> = unreachable!();
        #[doc(hidden)] fn of_u64<B: Backend>(_: B::W64) -> Self::Lanes<B> = unreachable!();
    }
}

macro_rules! words {
    ($($t:ty: $Own:ident $of_own:ident, $Other:ident $of_other:ident = $cast:ident;)*) => {$(
        impl Word for $t {
            type Lanes<B: Backend> = B::$Own;

            inlined! {
                fn reinterpret<W: Word, B: Backend>(x: B::$Own) -> W::Lanes<B> = W::$of_own(x);
                fn $of_own<B: Backend>(x: B::$Own) -> B::$Own = x;
                fn $of_other<B: Backend>(x: B::$Other) -> B::$Own = B::$cast(x);
            }
        }
    )*};
}
words! {
    f32: F32 of_f32, W32 of_u32 = bits_f32;
    u32: W32 of_u32, F32 of_f32 = f32_bits;
    f64: F64 of_f64, W64 of_u64 = bits_f64;
    u64: W64 of_u64, F64 of_f64 = f64_bits;
}
