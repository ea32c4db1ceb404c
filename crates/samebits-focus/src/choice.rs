//! Options that take one of a few names.

use crate::error::Error;

/// Declares an enum that prints as its variant's name in lower case, and is parsed in any case.
#[macro_export]
#[doc(hidden)]
macro_rules! __choice {
    ($(#[$attribute:meta])* pub enum $Name:ident $variants:tt) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[derive(strum::Display, strum::EnumString, strum::VariantNames)]
        #[strum(serialize_all = "lowercase", ascii_case_insensitive)]
        #[strum(parse_err_ty = $crate::error::Error, parse_err_fn = $crate::choice::unknown::<$Name>)]
        pub enum $Name $variants
    };
}
pub use __choice as choice;

pub fn unknown<T: strum::VariantNames>(name: &str) -> Error {
    Error::Data(format!("`{name}` is not one of {}", T::VARIANTS.join(", ")))
}
