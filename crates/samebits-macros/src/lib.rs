//! The `#[kernel]` attribute. Use it through the `samebits` crate, which documents it.

mod body;
mod kinds;
mod launcher;
mod mistakes;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Generics, Ident, ItemFn, Result, TypeParamBound, WherePredicate};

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

/// The type parameter that is bound by `Backend`, in the parameter list or the `where` clause.
fn backend_parameter(generics: &Generics) -> Option<Ident> {
    let is_backend = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            let name = bound.path.segments.last();
            name.is_some_and(|segment| segment.ident == "Backend")
        }
        _ => false,
    };
    generics
        .type_params()
        .find(|parameter| {
            let clauses = generics.where_clause.iter().flat_map(|w| &w.predicates);
            let later = clauses.filter_map(|clause| bounds_on(clause, &parameter.ident));
            parameter.bounds.iter().chain(later.flatten()).any(is_backend)
        })
        .map(|parameter| parameter.ident.clone())
}

/// The bounds of a `where` predicate, if it is about the type parameter `name`.
fn bounds_on<'a>(
    predicate: &'a WherePredicate,
    name: &Ident,
) -> Option<impl Iterator<Item = &'a TypeParamBound> + use<'a>> {
    match predicate {
        WherePredicate::Type(predicate) => match &predicate.bounded_ty {
            syn::Type::Path(ty) if ty.path.is_ident(name) => Some(predicate.bounds.iter()),
            _ => None,
        },
        _ => None,
    }
}
