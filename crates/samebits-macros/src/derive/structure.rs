//! A struct as the derives see it, and the mistakes that its text alone reveals.

use crate::generics::{backend_parameter, names, on_host};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, Ident, Member, Result, Type};
use syn::{WhereClause, parse_quote};

/// Which derive it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Value,
    Record,
    Arguments,
}

pub(super) struct Structure<'a> {
    pub item: &'a DeriveInput,
    pub backend: Ident,
    pub fields: Vec<Field<'a>>,
    /// Fields that it cannot have, each with its error. The rest is derived without them, so that the
    /// struct's uses add no errors of their own.
    pub mistakes: Vec<(Field<'a>, Error)>,
}

pub(super) struct Field<'a> {
    pub member: Member,
    pub declared: &'a syn::Field,
    /// Its type, through any check, and the same on the host back end.
    pub ty: TokenStream,
    pub on_host: TokenStream,
}

impl<'a> Structure<'a> {
    pub fn new(item: &'a DeriveInput, kind: Kind) -> Result<Self> {
        let name = &item.ident;
        let refuse = |message: String| Err(Error::new_spanned(name, message));
        let Data::Struct(data) = &item.data else {
            return refuse(format!(
                "only a struct can derive `{kind:?}`, since lanes may disagree; tell the cases \
                 apart by a `U32<B>` field"
            ));
        };
        let Some(backend) = backend_parameter(&item.generics) else {
            return refuse(format!(
                "a struct of lanes is generic over a back end: `struct {name}<B: Backend>`, with \
                 fields such as `F32<B>`"
            ));
        };
        if data.fields.is_empty() || item.generics.lifetimes().next().is_some() {
            return refuse(format!("to derive `{kind:?}`, `{name}` needs fields and no lifetimes"));
        }
        let (mut fields, mut mistakes) = (Vec::new(), Vec::new());
        for (member, declared) in data.fields.members().zip(&data.fields) {
            let ty = checked(item, kind, declared.ty.to_token_stream());
            let field = Field { member, declared, on_host: on_host(ty.clone(), &backend), ty };
            match advice(&declared.ty, kind) {
                Some(message) => mistakes.push((field, Error::new_spanned(&declared.ty, message))),
                None => fields.push(field),
            }
        }
        Ok(Self { item, backend, fields, mistakes })
    }

    /// The constant that fails, with advice, if the struct or a field lacks a trait.
    pub fn check(&self, kind: Kind) -> Option<TokenStream> {
        let (name, constant) = (&self.item.ident, check_name(self.item, kind)?);
        let (needed, advice) = match kind {
            Kind::Value => (quote!(VALUE), "a lane value; a struct needs `#[derive(Value)]`"),
            Kind::Record => (quote!(RECORD), "a record; a struct needs `#[derive(Record)]`"),
            Kind::Arguments => (
                quote!(PARAMETER),
                "a kernel's parameter; a struct needs `#[derive(Record)]` or `#[derive(Arguments)]`",
            ),
        };
        let fields = self.fields.iter().map(|Field { member, declared, .. }| {
            let message = format!("the field `{}` is not {advice}", member.to_token_stream());
            let ty = on_host(declared.ty.to_token_stream(), &self.backend);
            quote_spanned!(ty.span()=> assert!(<::samebits::__private::Probe<#ty>>::#needed, #message);)
        });
        let (own, copy) =
            (self.on(quote!(::samebits::Host)), format!("`{name}` needs `#[derive(Clone, Copy)]`"));
        let copy = quote_spanned!(name.span()=> assert!(<::samebits::__private::Probe<#own>>::COPY, #copy););
        let visibility = &self.item.vis;
        Some(quote! {
            #[doc(hidden)]
            #[allow(non_upper_case_globals, unused_imports, clippy::assertions_on_constants)]
            #visibility const #constant: bool = {
                use ::samebits::__private::Lacks as _;
                #(#fields)*
                #copy
                true
            };
        })
    }

    /// Its `where` clause, which also spares the errors that follow if it is not `Copy`.
    pub fn clause(&self, kind: Kind) -> WhereClause {
        let own = checked(self.item, kind, self.on(self.backend.to_token_stream()));
        let mut clause = self.item.generics.clone().make_where_clause().clone();
        clause.predicates.push(parse_quote!(#own: Copy));
        clause
    }

    /// What ends a literal that has a value for each of `fields`.
    pub fn rest(&self) -> Option<TokenStream> {
        (!self.mistakes.is_empty()).then(|| quote!(..::samebits::__private::mistaken()))
    }

    /// The struct's type on another back end.
    pub fn on(&self, other: TokenStream) -> TokenStream {
        let swap = |name: TokenStream| {
            if self.backend == name.to_string() { other.clone() } else { name }
        };
        let (name, arguments) = (&self.item.ident, names(&self.item.generics).map(swap));
        quote!(#name<#(#arguments),*>)
    }

    pub fn members(&self) -> Vec<&Member> {
        self.fields.iter().map(|field| &field.member).collect()
    }

    /// Declares a struct with the same kind of fields, named or numbered.
    pub fn twin(
        &self,
        head: TokenStream,
        clause: Option<&WhereClause>,
        fields: &[TokenStream],
    ) -> TokenStream {
        let visibility = &self.item.vis;
        match self.item.data {
            Data::Struct(DataStruct { fields: Fields::Unnamed(_), .. }) => {
                quote!(#visibility struct #head (#(#fields),*) #clause;)
            }
            _ => quote!(#visibility struct #head #clause { #(#fields),* }),
        }
    }
}

impl Field<'_> {
    /// Its declaration with another type.
    pub fn with_type(&self, ty: TokenStream) -> TokenStream {
        let syn::Field { attrs, vis, ident, colon_token, .. } = self.declared;
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        quote!(#(#docs)* #vis #ident #colon_token #ty)
    }
}

/// A constant cannot be generic, so only a struct that is generic over its back end alone has one.
fn check_name(item: &DeriveInput, kind: Kind) -> Option<Ident> {
    (item.generics.params.len() == 1)
        .then(|| format_ident!("__{}_is_{}", item.ident, format!("{kind:?}")))
}

fn checked(item: &DeriveInput, kind: Kind, ty: TokenStream) -> TokenStream {
    match check_name(item, kind) {
        Some(check) => quote!(::samebits::__private::Checked<#ty, #check>),
        None => ty,
    }
}

/// What to write for a type that is often tried as a field, and cannot be one.
fn advice(ty: &Type, kind: Kind) -> Option<String> {
    let name = match ty {
        Type::Array(array) if kind == Kind::Arguments => return advice(&array.elem, Kind::Record),
        Type::Array(array) => return advice(&array.elem, kind),
        Type::Path(path) => path.path.segments.last()?.ident.to_string(),
        Type::Tuple(_) if kind != Kind::Value => "tuple".into(),
        Type::Reference(_) => "reference".into(),
        _ => return None,
    };
    let instead = match (name.as_str(), kind) {
        ("u32" | "usize", Kind::Arguments) => "write `Uniform<B>` for a count, or `U32<B>`",
        ("f32" | "f64" | "u32" | "i32" | "u64" | "i64", _) => {
            &format!("write `{}<B>`", name.to_uppercase())
        }
        ("bool", Kind::Value) => "write `Mask<B>`",
        ("usize" | "isize" | "u8" | "i8" | "u16" | "i16" | "bool", _) => {
            "write `U32<B>` or `I32<B>`"
        }
        ("Mask", Kind::Record | Kind::Arguments) => {
            "hold a `U32<B>`, or derive `Value` for a loop's state that is never stored"
        }
        ("Compensated", Kind::Record | Kind::Arguments) => {
            "hold its `sum` and `error`, or derive `Value` for a loop's state that is never stored"
        }
        ("Table" | "Uniform" | "Index", Kind::Record | Kind::Value) => {
            "derive `Arguments` to group a kernel's parameters"
        }
        ("Vec" | "reference", Kind::Arguments) => {
            "write `Table<F32<B>>` or the like; a `&mut` array is a parameter of its own"
        }
        ("Vec" | "reference", _) => "hold an array such as `[F32<B>; 3]`",
        ("tuple", _) => "write an array, or a field for each part",
        _ => return None,
    };
    Some(format!("a struct that derives `{kind:?}` cannot hold this type; {instead}"))
}
