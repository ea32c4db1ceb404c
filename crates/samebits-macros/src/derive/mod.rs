//! The derives, which make a user's struct a value, a record or a group of parameters.

mod arguments;
mod padding;
mod record;
mod structure;

use proc_macro2::TokenStream;
use quote::quote;
pub(crate) use structure::Kind;
use structure::Structure;

pub(crate) fn expand(item: syn::DeriveInput, kind: Kind) -> TokenStream {
    let structure = match Structure::new(&item, kind) {
        Ok(structure) => structure,
        Err(error) => return error.to_compile_error(),
    };
    let errors = structure.mistakes.iter().map(|(_, error)| error.to_compile_error());
    let derived = match kind {
        Kind::Value => record::value(&structure, kind),
        Kind::Record => record::record(&structure),
        Kind::Arguments => arguments::group(&structure),
    };
    let check = structure.check(kind);
    quote!(#(#errors)* #check #derived)
}
