//! `#[derive(Arguments)]`, and the struct that holds a group's arguments at a launch.

use super::structure::Structure;
use crate::generics::{nested, without_backend};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

pub(super) fn group(structure: &Structure<'_>) -> TokenStream {
    let Structure { item, backend, fields, mistakes } = structure;
    let (name, generics) = (&item.ident, without_backend(&item.generics, backend));
    let (declared, _, clause) = generics.split_for_impl();
    let private = quote!(::samebits::__private);
    let (on_host, on_other) =
        (structure.on(quote!(::samebits::Host)), structure.on(quote!(__Other)));
    let (args, members) = (format_ident!("{name}Args"), structure.members());

    // Each field of `NameArgs` has a type parameter, and so takes whatever a launch would.
    let all = fields.iter().chain(mistakes.iter().map(|(field, _)| field));
    let (every, declarations): (Vec<_>, Vec<_>) = (0_usize..)
        .map(|k| format_ident!("__A{k}"))
        .zip(all)
        .map(|(ty, field)| (ty.clone(), field.with_type(quote!(#ty))))
        .unzip();
    let ((given, unknown), rest) = (every.split_at(fields.len()), structure.rest());
    let numbers = unknown.iter().map(|_| quote!(u32));
    let definition = structure.twin(quote!(#args<#(#every),*>), None, &declarations);
    let doc = format!("What a launch or a `call` takes for [`{name}`].");

    let types: Vec<_> = fields.iter().map(|field| &field.on_host).collect();
    let parameters: Vec<_> = types.iter().map(|ty| quote!(<#ty as #private::Parameters>)).collect();
    let (list, own) = (nested(&types), generics.params.iter());
    let locals: Vec<_> = (0..fields.len()).map(|k| format_ident!("field_{k}")).collect();
    let each = || members.iter().zip(&parameters);
    let bound = each().map(|(member, ty)| quote!(#ty::bind_plain(&mut plain.#member, place)));
    let named = members.iter().zip(&types).map(|(member, ty)| {
        let label = member.to_token_stream().to_string();
        quote!(#private::given::<#ty>(#label, self.#member))
    });
    let (pattern, bound, named) =
        (nested(&locals), nested(&bound.collect::<Vec<_>>()), nested(&named.collect::<Vec<_>>()));

    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug)]
        #[allow(dead_code)]
        #definition

        // Both hand the slots to the list of the fields' types.
        unsafe impl #declared #private::Group for #on_host #clause {
            type Fields = #list;
        }

        #[automatically_derived]
        unsafe impl #declared #private::Parameters for #on_host #clause {
            const COUNT: usize = 0 #(+ #parameters::COUNT)*;
            const INDICES: usize = 0 #(+ #parameters::INDICES)*;
            type On<__Other: ::samebits::Backend> = #on_other;
            type Plain<'call> = #args<#(#parameters::Plain<'call>,)* #(#numbers),*>;
            type List<__Item: Copy> = <#list as #private::Parameters>::List<__Item>;

            #[inline(always)]
            fn list<__Item: Copy>(first: usize, item: &impl Fn(usize) -> __Item) -> Self::List<__Item> {
                <#list as #private::Parameters>::list(first, item)
            }

            #[inline(always)]
            fn bind_plain(
                plain: &mut Self::Plain<'_>,
                place: &mut [u32; 2],
            ) -> Self::List<#private::BindingOn<::samebits::Host>> {
                #bound
            }

            #[inline(always)]
            unsafe fn fetch<__Other: ::samebits::Backend>(
                bindings: Self::List<#private::BindingOn<__Other>>,
                at: #private::Position<__Other>,
            ) -> #on_other {
                let #pattern = unsafe { <#list as #private::Parameters>::fetch(bindings, at) };
                #name { #(#members: #locals,)* #rest }
            }
        }

        #[automatically_derived]
        impl<'launch, #(#own,)* #(#given: ::samebits::Argument<'launch, #types>,)* #(#unknown),*>
            #private::IntoSlot<'launch, #on_host> for #args<#(#every),*> #clause
        {
            fn into_slot(self) -> #private::Given<'launch, #on_host> {
                #private::Given::group(#named)
            }
        }
    }
}
