//! The type that shares a kernel's name and launches it: `name::launch(..)` and `name::call(..)`.

use crate::generics::{nested, on_host, without_backend};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, ItemFn, Pat, Result, ReturnType, Type};

/// One parameter of the kernel function.
struct Parameter {
    name: Ident,
    /// Its type on the host back end, which describes it to the launch machinery.
    ty: TokenStream,
    /// How to hand it to the function, given a `&mut` to its value.
    pass: TokenStream,
}

pub(crate) fn generate(function: &ItemFn, backend: &Ident) -> Result<TokenStream> {
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let private = quote!(::samebits::__private);
    let parameters = (function.sig.inputs.iter().enumerate())
        .map(|(position, input)| parameter(position, input, backend))
        .collect::<Result<Vec<_>>>()?;
    let output = match &function.sig.output {
        ReturnType::Default => {
            check_effect(function)?;
            quote!(())
        }
        ReturnType::Type(_, ty) => on_host(ty.to_token_stream(), backend),
    };

    if let Some(lifetime) = function.sig.generics.lifetimes().next() {
        let message = "a launched kernel has no lifetimes; use `#[kernel(helper)]`";
        return Err(Error::new_spanned(lifetime, message));
    }
    let generics = without_backend(&function.sig.generics, backend);
    let (declared, applied, clause) = generics.split_for_impl();
    let markers = generics.type_params().map(|parameter| &parameter.ident);
    let turbofish = crate::generics::names(&function.sig.generics);

    let names: Vec<_> = parameters.iter().map(|p| &p.name).collect();
    let slots: Vec<_> = (names.iter().map(|name| (name, name.to_string())))
        .map(|(name, label)| quote!(#private::given(#label, #name)))
        .collect();
    let types: Vec<_> = parameters.iter().map(|p| &p.ty).collect();
    let passes = parameters.iter().map(|p| &p.pass);
    let (type_list, name_list, slot_list) = (nested(&types), nested(&names), nested(&slots));
    let label = name.to_string();
    let doc = format!("Launches the kernel [`{name}()`].");
    let conditions: Vec<_> =
        (function.attrs.iter()).filter(|attribute| attribute.path().is_ident("cfg")).collect();

    Ok(quote! {
        #(#conditions)*
        #[doc = #doc]
        #[allow(non_camel_case_types, dead_code)]
        #visibility struct #name #declared #clause {
            marker: ::core::marker::PhantomData<(#(#markers,)*)>,
        }

        #(#conditions)*
        impl #declared #private::Kernel for #name #applied #clause {
            const NAME: &'static str = #label;
            type Parameters = #type_list;
            type Output = #output;

            #[inline(always)]
            fn run<#backend: ::samebits::Backend>(
                arguments: &mut <Self::Parameters as #private::Parameters>::On<#backend>,
            ) -> <Self::Output as #private::Output>::On<#backend> {
                let #name_list = arguments;
                #name::<#(#turbofish),*>(#(#passes),*)
            }
        }

        #(#conditions)*
        #[allow(dead_code, clippy::too_many_arguments)]
        impl #declared #name #applied #clause {
            /// Prepares to run the kernel on `device`, once for each element.
            #visibility fn launch<'launch>(
                device: &'launch ::samebits::Device,
                #(#names: impl ::samebits::Argument<'launch, #types>),*
            ) -> ::samebits::Launch<'launch, Self> {
                #private::launch::<Self>(device, #slot_list)
            }

            /// Runs the kernel once, on plain values, on the calling thread.
            #[inline]
            #visibility fn call<'call>(
                #(#names: <#types as #private::Parameters>::Plain<'call>),*
            ) -> <#output as #private::Output>::Plain {
                #private::call::<Self>(#name_list)
            }
        }
    })
}

fn parameter(position: usize, input: &FnArg, backend: &Ident) -> Result<Parameter> {
    let only_helpers = |what: &str| {
        let message = format!("{what} cannot be passed at launch; use `#[kernel(helper)]`");
        Error::new_spanned(input, message)
    };
    let FnArg::Typed(input) = input else {
        return Err(only_helpers("`self`"));
    };
    let mut name = match &*input.pat {
        Pat::Ident(pattern) => pattern.ident.clone(),
        _ => format_ident!("argument_{}", position + 1),
    };
    // Hygienic, so that a parameter may share the kernel's name.
    name.set_span(name.span().resolved_at(Span::mixed_site()));
    if let Some(message) = advice(&input.ty) {
        return Err(Error::new_spanned(&input.ty, message));
    }
    let (ty, pass) = match &*input.ty {
        Type::Reference(reference) if reference.mutability.is_some() => {
            let ty = on_host(reference.elem.to_token_stream(), backend);
            let ty = quote_spanned!(reference.span()=> ::samebits::__private::Updated<#ty>);
            (ty, quote!(#name))
        }
        Type::Reference(_) => return Err(only_helpers("a shared reference")),
        Type::ImplTrait(_) => return Err(only_helpers("`impl Trait`")),
        ty => (on_host(ty.to_token_stream(), backend), quote!(*#name)),
    };
    Ok(Parameter { name, ty, pass })
}

/// A `&mut` array is accepted for `mut x: F32<B>` too, and would silently stay as it was.
fn check_effect(function: &ItemFn) -> Result<()> {
    let inputs = function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) => Some(input),
        FnArg::Receiver(_) => None,
    });
    let updates = inputs.clone().any(|input| matches!(*input.ty, Type::Reference(_)));
    let mut copies = inputs.filter(|i| matches!(&*i.pat, Pat::Ident(p) if p.mutability.is_some()));
    match copies.next() {
        Some(copy) if !updates => {
            let message = "this is a copy, so the kernel has no effect; write `x: &mut F32<B>` or \
                           the like to update an array in place";
            Err(Error::new_spanned(copy, message))
        }
        _ => Ok(()),
    }
}

/// What to write for a type that is often tried as a parameter, and cannot be one.
fn advice(ty: &Type) -> Option<String> {
    let (target, reference) = match ty {
        Type::Reference(reference) => (&*reference.elem, Some(reference)),
        _ => (ty, None),
    };
    let name = match target {
        Type::Slice(_) => "Vec".into(),
        Type::Path(path) => path.path.segments.last()?.ident.to_string(),
        _ => return None,
    };
    let mutable = reference.is_some_and(|reference| reference.mutability.is_some());
    let instead = match name.as_str() {
        "Vec" | "Table" if mutable => {
            "return each element's own outputs, or take `&mut F32<B>` or the like"
        }
        "Vec" => {
            "take `F32<B>` or the like for each element's own value, or `Table<F32<B>>` for all"
        }
        "Table" if reference.is_some() => "take the `Table` by value",
        "u32" | "usize" => {
            "take `Uniform<B>` for a count, or `U32<B>` for each element's own value"
        }
        "bool" => "take a `U32<B>` and compare it, or make it a `const` generic parameter",
        "f32" | "f64" | "i32" | "u64" | "i64" => {
            &format!("take `{}<B>`, which accepts an array or one value", name.to_uppercase())
        }
        _ => return None,
    };
    Some(format!("only a `#[kernel(helper)]` can take this type; {instead}"))
}
