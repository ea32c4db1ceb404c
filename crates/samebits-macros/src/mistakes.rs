//! Finds common mistakes in a kernel's body, and says what to write instead.
//!
//! Most are type errors too, of which rustc can say only that the types differ. The rest would
//! compile, and give results that depend on the device or the platform.

use crate::kinds::{Kind, Scope, last_two};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{
    BinOp, Block, Error, Expr, ExprBinary, ExprCall, ExprClosure, ExprMethodCall, Ident, Item,
    ItemFn, Lit, Local, Macro, Pat, PatIdent, PatType, Token,
};

const BRANCH: &str = "lanes may disagree, so they cannot steer a branch or an early `return`; \
    write `mask.select(yes, no)`, or `mask.rare(usual, || unusual)`";
const WHILE: &str = "lanes cannot steer a `while`; write \
    `Mask::repeat_while(state, |state| condition, |state| next)`";
const FOR: &str = "`for` needs constant bounds in a kernel; write \
    `count.fold(state, |state, k| ..)` with a `Uniform` count, such as `table.len()`";
const CAST: &str = "`as` does not convert lanes; write `to_f32()`, `to_f64()`, `to_i32()`, \
    `to_u32()` or `cast()`, or `F32::from(0.5)` for a constant";
const INDEX: &str = "`[..]` takes only plain arrays and positions in a kernel; read a `Table` \
    with `table.get(position)`, or with `table.at(k)` if `k` is a `Uniform`";
const INSPECT: &str = "a kernel cannot print or assert on lanes; return the value, and look at it \
    with `name::call(..)`";
const CELL: &str = "a GPU runs a closure only to record it, so a number in a cell would differ \
    between devices; keep it in the loop's state, or compute it from the counter";

/// The standard library leaves their rounding to the platform. They take one number, and two.
const UNSPECIFIED: [&str; 2] = [
    "sin cos tan sin_cos asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp_m1 ln ln_1p \
     log2 log10 cbrt",
    "atan2 log powf powi hypot",
];

pub(crate) fn find(function: &ItemFn, backend: &Ident) -> Vec<Error> {
    let mut finder = Finder { scope: Scope { backend, names: Vec::new() }, found: Vec::new() };
    function.sig.inputs.iter().for_each(|input| finder.visit_fn_arg(input));
    finder.visit_block(&function.block);
    finder.found
}

struct Finder<'a> {
    scope: Scope<'a>,
    found: Vec<Error>,
}

impl Finder<'_> {
    fn report(&mut self, place: impl ToTokens, message: &str) {
        self.found.push(Error::new_spanned(place, message));
    }

    /// Whether this is a mask, or a comparison that is meant to be one.
    fn is_mask(&self, condition: &Expr) -> bool {
        matches!(condition, Expr::Binary(binary) if self.operator(binary).is_some())
            || self.scope.is_lanes(condition)
    }

    fn operator(&self, binary: &ExprBinary) -> Option<String> {
        let instead = match binary.op {
            BinOp::Lt(_) => "a.lt(b)",
            BinOp::Le(_) => "a.le(b)",
            BinOp::Gt(_) => "a.gt(b)",
            BinOp::Ge(_) => "a.ge(b)",
            BinOp::Eq(_) => "a.eq(b)",
            BinOp::Ne(_) => "a.ne(b)",
            BinOp::And(_) => "a & b",
            BinOp::Or(_) => "a | b",
            _ => return None,
        };
        let kinds = [&binary.left, &binary.right].map(|side| self.scope.kind(side));
        let hint = match kinds {
            [Some(Kind::Lanes), _] | [_, Some(Kind::Lanes)] => "",
            [Some(Kind::Uniform), _] | [_, Some(Kind::Uniform)] => {
                ", with `U32::from(k)` for a `Uniform`"
            }
            _ => return None,
        };
        let op = binary.op.to_token_stream();
        Some(format!("`{op}` gives one `bool`, but lanes need a mask; write `{instead}`{hint}"))
    }

    fn check_float_function(&mut self, name: &str, numbers: usize, place: impl ToTokens) {
        let names = UNSPECIFIED.get(numbers.wrapping_sub(1));
        if names.is_some_and(|names| names.split(' ').any(|unspecified| unspecified == name)) {
            let message = format!(
                "the standard library's `{name}` differs between platforms; use a function of \
                 `samebits::math::scalar` on a plain number, or a method on lanes"
            );
            self.report(place, &message);
        }
    }

    /// Declares the names in `pattern`, all as `kind` unless it states a type.
    fn bind(&mut self, pattern: &Pat, kind: Option<Kind>) {
        let first = self.scope.names.len();
        self.visit_pat(pattern);
        if !matches!(pattern, Pat::Type(_)) {
            self.scope.names[first..].iter_mut().for_each(|name| name.1 = kind);
        }
    }

    fn closure(&mut self, closure: &ExprClosure, kinds: &[Kind]) {
        let outer = self.scope.names.len();
        for (position, input) in closure.inputs.iter().enumerate() {
            self.bind(input, kinds.get(position).copied());
        }
        self.visit_expr(&closure.body);
        self.scope.names.truncate(outer);
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let scope = &self.scope;
        let is_table = |expr| scope.kind(expr) == Some(Kind::Table);
        match expr {
            Expr::If(branch) if self.is_mask(&branch.cond) => self.report(&branch.cond, BRANCH),
            Expr::While(repeat) if self.is_mask(&repeat.cond) => self.report(&repeat.cond, WHILE),
            Expr::Match(choice) if choice.arms.len() > 1 && self.is_mask(&choice.expr) => {
                self.report(&choice.expr, BRANCH);
            }
            Expr::ForLoop(repeat) if is_table(&repeat.expr) => self.report(&repeat.expr, FOR),
            Expr::Range(range) if range.end.iter().any(|end| scope.is_lanes(end)) => {
                self.report(range, FOR);
            }
            Expr::Cast(cast) if scope.is_lanes(&cast.expr) || scope.is_lanes(expr) => {
                self.report(cast, CAST);
            }
            Expr::Index(index) if is_table(&index.expr) || scope.is_lanes(&index.index) => {
                self.report(index, INDEX);
            }
            Expr::Binary(binary) => {
                if let Some(message) = self.operator(binary) {
                    self.report(binary, &message);
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_expr_call(&mut self, call: &ExprCall) {
        let is_plain = |value| matches!(self.scope.kind(value), Some(Kind::Float | Kind::Constant));
        if let Some([ty, function]) = last_two(&call.func) {
            match (ty.as_str(), function.as_str()) {
                ("Cell" | "RefCell", "new") if call.args.iter().all(is_plain) => {
                    self.report(call, CELL);
                }
                ("f32" | "f64", name) => {
                    self.check_float_function(name, call.args.len(), &call.func)
                }
                _ => {}
            }
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        let (receiver, method) = (self.scope.kind(&call.receiver), call.method.to_string());
        // A constant may be of the user's own type, with a method of the same name for lanes.
        if matches!(receiver, Some(Kind::Float | Kind::Constant))
            && !call.args.iter().any(|argument| self.scope.is_lanes(argument))
        {
            self.check_float_function(&method, 1 + call.args.len(), &call.method);
        }
        let loops = receiver == Some(Kind::Uniform) && (method == "fold" || method == "repeat");
        self.visit_expr(&call.receiver);
        for argument in &call.args {
            match argument {
                Expr::Closure(step) if loops => self.closure(step, &[Kind::Lanes, Kind::Uniform]),
                _ => self.visit_expr(argument),
            }
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        let inspects = ["print", "println", "eprint", "eprintln", "dbg", "assert", "assert_eq"];
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let shows_lanes = |argument: &Expr| match argument {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) => (format.value().split('{'))
                .filter_map(|field| syn::parse_str(&field[..field.find(['}', ':'])?]).ok())
                .any(|name| self.scope.is_lanes(&name) && !format.value().contains("{{")),
            _ => self.is_mask(argument),
        };
        if inspects.iter().any(|name| call.path.is_ident(name))
            && arguments.is_ok_and(|arguments| arguments.iter().any(shows_lanes))
        {
            self.report(call, INSPECT);
        }
    }

    fn visit_block(&mut self, block: &Block) {
        let outer = self.scope.names.len();
        visit::visit_block(self, block);
        self.scope.names.truncate(outer);
    }

    fn visit_expr_closure(&mut self, closure: &ExprClosure) {
        self.closure(closure, &[]);
    }

    fn visit_local(&mut self, local: &Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        let kind = local.init.as_ref().and_then(|init| self.scope.kind(&init.expr));
        self.bind(&local.pat, kind.filter(|_| matches!(local.pat, Pat::Ident(_))));
    }

    fn visit_pat_type(&mut self, typed: &PatType) {
        self.bind(&typed.pat, self.scope.kind_of_type(&typed.ty));
    }

    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        self.scope.names.push((pattern.ident.clone(), None));
        visit::visit_pat_ident(self, pattern);
    }

    // Nested items are not part of the kernel.
    fn visit_item(&mut self, _: &Item) {}
}
