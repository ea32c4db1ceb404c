//! Finds an item's back end parameter, and rewrites types and generics for another.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{GenericParam, Generics, Ident, TypeParamBound, WherePredicate};

/// The type parameter that is bound by `Backend`, in the parameter list or the `where` clause.
pub(crate) fn backend_parameter(generics: &Generics) -> Option<Ident> {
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

/// `(a, (b, ()))`: a list of any length that traits can walk.
pub(crate) fn nested(items: &[impl ToTokens]) -> TokenStream {
    (items.iter().rev()).fold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// Replaces the back end parameter by the host back end.
pub(crate) fn on_host(tokens: TokenStream, backend: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == *backend => {
            quote_spanned!(ident.span()=> ::samebits::Host)
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), on_host(group.stream(), backend));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}

pub(crate) fn without_backend(generics: &Generics, backend: &Ident) -> Generics {
    let mut generics = generics.clone();
    generics.params = (generics.params.into_iter())
        .filter(|p| !matches!(p, GenericParam::Type(p) if p.ident == *backend))
        .collect();
    if let Some(clause) = &mut generics.where_clause {
        clause.predicates = (clause.predicates.iter())
            .filter(|predicate| bounds_on(predicate, backend).is_none())
            .cloned()
            .collect();
    }
    generics
}

/// The names of the parameters, as the arguments of a type or a turbofish.
pub(crate) fn names(generics: &Generics) -> impl Iterator<Item = TokenStream> {
    generics.params.iter().map(|parameter| match parameter {
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
    })
}
