//! The `#[kernel]` attribute and the derives. Use them through the `samebits` crate, which documents
//! them.

mod body;
mod derive;
mod generics;
mod kinds;
mod launcher;
mod mistakes;

use generics::backend_parameter;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident, ItemFn, Result};

/// Marks a function that is generic over a back end as a kernel.
#[proc_macro_attribute]
pub fn kernel(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let function = syn::parse_macro_input!(item as ItemFn);
    expand(options.into(), function.clone())
        // Keeping the function spares the user a second error at each of its uses.
        .unwrap_or_else(|error| {
            let error = error.to_compile_error();
            quote!(#error #function)
        })
        .into()
}

/// Makes a struct of lane values a record.
#[proc_macro_derive(Record)]
pub fn record(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive::expand(syn::parse_macro_input!(item), derive::Kind::Record).into()
}

/// Makes a struct of lane values a loop's state.
#[proc_macro_derive(Value)]
pub fn value(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive::expand(syn::parse_macro_input!(item), derive::Kind::Value).into()
}

/// Makes a struct of parameters one parameter.
#[proc_macro_derive(Arguments)]
pub fn arguments(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive::expand(syn::parse_macro_input!(item), derive::Kind::Arguments).into()
}

fn expand(options: TokenStream, mut function: ItemFn) -> Result<TokenStream> {
    let (name, option) = (&function.sig.ident, options.to_string());
    // An attribute cannot see the `impl` block that declares a method's back end.
    let of_impl = (!option.is_empty()).then(|| Ident::new("B", name.span()));
    let backend = backend_parameter(&function.sig.generics).or(of_impl).ok_or_else(|| {
        let message = format!("a kernel is generic over a back end: `fn {name}<B: Backend>(..)`");
        Error::new_spanned(name, message)
    })?;
    let launcher = match option.as_str() {
        "" => launcher::generate(&function, &backend)?,
        "helper" | "inline" => TokenStream::new(),
        _ => {
            let message = "expected `#[kernel]`, `#[kernel(helper)]` or `#[kernel(inline)]`";
            return Err(Error::new_spanned(options, message));
        }
    };
    let mistakes = mistakes::find(&function, &backend).into_iter().map(Error::into_compile_error);
    body::enter_backend(&mut function, &backend, option == "inline");
    Ok(quote!(#(#mistakes)* #function #launcher))
}
