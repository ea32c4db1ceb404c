//! `#[derive(Value)]`, and `#[derive(Record)]` with its plain struct.

use super::padding::gaps;
use super::structure::{Kind, Structure};
use crate::generics::without_backend;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Member, Type};

pub(super) fn value(structure: &Structure<'_>, kind: Kind) -> TokenStream {
    let Structure { item, backend, fields, .. } = structure;
    let (name, (declared, applied, _)) = (&item.ident, item.generics.split_for_impl());
    let clause = structure.clause(kind);
    let rest = structure.rest();
    let zips = fields.iter().map(|field| {
        let (member, ty) = (&field.member, &field.ty);
        quote!(#member: <#ty as ::samebits::Value<#backend>>::zip(self.#member, other.#member, op))
    });
    quote! {
        #[automatically_derived]
        impl #declared ::samebits::Value<#backend> for #name #applied #clause {
            #[inline(always)]
            fn zip(self, other: Self, op: &impl ::samebits::__private::Pairwise<#backend>) -> Self {
                Self { #(#zips,)* #rest }
            }
        }
    }
}

pub(super) fn record(structure: &Structure<'_>) -> TokenStream {
    let Structure { item, backend, fields, .. } = structure;
    let (name, (declared, applied, _)) = (&item.ident, item.generics.split_for_impl());
    let clause = structure.clause(Kind::Record);
    let private = quote!(::samebits::__private);
    let (plain, plain_struct) = plain(structure);
    let (members, on_other) = (structure.members(), structure.on(quote!(__Other)));
    let records: Vec<_> = fields
        .iter()
        .map(|field| &field.ty)
        .map(|ty| quote!(<#ty as ::samebits::Record>))
        .collect();
    let first = records.first().map_or(quote!(u32), |record| quote!(#record::Word));
    let (value, rest) = (value(structure, Kind::Record), structure.rest());
    // A byte that is in no field is in a gap, which is stored as zero.
    let within: Vec<_> = (members.iter().zip(&records))
        .map(|(member, record)| {
            quote! {
                let byte = byte.wrapping_sub(::core::mem::offset_of!(#plain, #member));
                let inside = byte < ::core::mem::size_of::<#record::Element>();
            }
        })
        .collect();
    quote! {
        #plain_struct
        #value

        impl #declared #private::Sealed for #name #applied #clause {}

        #[automatically_derived]
        impl #declared ::samebits::Record for #name #applied #clause {
            type Element = #plain;
            type Backend = #backend;
            type On<__Other: ::samebits::Backend> = #on_other;
            type Magnitude = Self;
            type Word = #first;
            const MIXED: bool = {
                let () = <#plain>::HAS_NO_GAP;
                let size = ::core::mem::size_of::<Self::Word>();
                false #(|| #records::MIXED || ::core::mem::size_of::<#records::Word>() != size)*
            };

            #[inline(always)]
            fn zero() -> Self {
                Self { #(#members: #records::zero(),)* #rest }
            }

            #[inline(always)]
            fn is_double(byte: usize) -> bool {
                false #(| { #within inside && #records::is_double(byte) })*
            }

            fn scalar(byte: usize) -> ::core::option::Option<#private::ScalarType> {
                #({ #within if inside { return #records::scalar(byte) } })*
                ::core::option::Option::None
            }

            #[inline(always)]
            fn word<__Word: #private::Word>(&self, byte: usize) -> __Word::Lanes<#backend> {
                #({ #within if inside { return #records::word::<__Word>(&self.#members, byte) } })*
                <::samebits::U32<#backend> as ::samebits::Record>::word::<__Word>(&0.into(), 0)
            }

            #[inline(always)]
            fn set_word<__Word: #private::Word>(&mut self, byte: usize, word: __Word::Lanes<#backend>) {
                #({ #within if inside { #records::set_word::<__Word>(&mut self.#members, byte, word) } })*
            }
        }
    }
}

/// The type of a record's element, and its definition.
fn plain(structure: &Structure<'_>) -> (TokenStream, TokenStream) {
    let Structure { item, backend, fields, .. } = structure;
    let (name, generics) = (&item.ident, without_backend(&item.generics, backend));
    let (plain, (declared, applied, clause)) =
        (format_ident!("Plain{name}"), generics.split_for_impl());
    let (mut declarations, mut types) = (Vec::new(), Vec::new());
    for (field, gap) in fields.iter().zip(gaps(fields.iter().map(|field| &field.declared.ty))) {
        let lanes = &field.on_host;
        let ty = quote_spanned!(lanes.span()=> <#lanes as ::samebits::Record>::Element);
        declarations.push(field.with_type(ty.clone()));
        types.push(ty);
        if let (true, Member::Named(before)) = (gap, &field.member) {
            let (gap, visibility) = (format_ident!("_gap_after_{before}"), &item.vis);
            declarations.push(quote!(#[doc(hidden)] #visibility #gap: u32));
            types.push(quote!(u32));
        }
    }
    // A plain number is what its lanes would have become.
    let numbers = structure.mistakes.iter().filter(|(field, _)| is_number(&field.declared.ty));
    for (field, _) in numbers {
        declarations.push(field.with_type(field.declared.ty.to_token_stream()));
    }
    let definition = structure.twin(quote!(#plain #declared), clause, &declarations);
    let doc = format!("One lane of [`{name}`], as it is in memory.");
    let gap = format!(
        "`{name}` would have a gap in memory; put its 64-bit fields first, and add a spare `U32<B>` \
         if its 32-bit numbers are odd in count"
    );
    let mistaken = !structure.mistakes.is_empty();
    let check = quote_spanned! {name.span()=>
        ::core::assert!(#mistaken || size_of::<Self>() == 0 #(+ size_of::<#types>())*, #gap)
    };
    // A generic struct is checked when it is used.
    let now = generics.params.is_empty().then(|| quote!(const _: () = #plain::HAS_NO_GAP;));
    let tokens = quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C)]
        #[allow(dead_code)]
        #definition

        impl #declared #plain #applied #clause {
            #[allow(clippy::identity_op, clippy::nonminimal_bool)]
            const HAS_NO_GAP: () = #check;
        }
        #now

        // Its fields are plain data, and `HAS_NO_GAP` shows that they fill it.
        unsafe impl #declared ::samebits::__private::Zeroable for #plain #applied #clause {}
        unsafe impl #declared ::samebits::__private::Pod for #plain #applied #clause {}

        #[automatically_derived]
        impl #declared ::core::default::Default for #plain #applied #clause {
            fn default() -> Self {
                ::samebits::__private::Zeroable::zeroed()
            }
        }
    };
    (quote!(#plain #applied), tokens)
}

fn is_number(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => is_number(&array.elem),
        Type::Path(path) => path.path.get_ident().is_some(),
        _ => false,
    }
}
