//! Compiles a kernel's body with its back end's instruction set.
//!
//! Vector instructions inline only into code that has their target features. Forcing everything
//! inline gives them that, but multiplies compile time. So each function and closure body enters
//! the back end on its own, and the optimiser decides what to inline.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, ExprGroup, Ident, Item, ItemFn, ReturnType, parse_quote};

/// An `inline` function becomes part of its caller, which has entered; only its closures enter.
pub(crate) fn enter_backend(function: &mut ItemFn, backend: &Ident, inline: bool) {
    Closures { backend }.visit_block_mut(&mut function.block);
    if !inline {
        let block = &function.block;
        let entered = enter(backend, &function.sig.output, &parse_quote!(#block));
        *function.block = parse_quote!({ #entered });
    }
    if !function.attrs.iter().any(|a| a.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline(always)]));
    }
}

fn enter(backend: &Ident, output: &ReturnType, body: &Expr) -> Expr {
    // A closure cannot declare `impl Trait` as its return type.
    let output = match output {
        ReturnType::Type(_, ty) if matches!(**ty, syn::Type::ImplTrait(_)) => &ReturnType::Default,
        output => output,
    };
    parse_quote!(::samebits::__private::enter::<#backend, _>(#[inline(always)] || #output #body))
}

struct Closures<'a> {
    backend: &'a Ident,
}

impl VisitMut for Closures<'_> {
    // The compiler ignores the invisible brackets of a `macro_rules` fragment that has passed
    // through here, so `$x * 2.0` would silently lose its precedence.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(ExprGroup { expr: inner, .. }) = expr
            && !matches!(**inner, Expr::Path(_) | Expr::Lit(_) | Expr::Block(_))
        {
            *expr = parse_quote!((#inner));
        }
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut ExprClosure) {
        visit_mut::visit_expr_closure_mut(self, closure);
        let entered = enter(self.backend, &closure.output, &closure.body);
        *closure.body = parse_quote!({ #entered });
    }

    // Nested items cannot name the back end.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}
