//! Finds the gaps that C's layout leaves between 32-bit and 64-bit fields.
//!
//! Plain data have no uninitialised bytes, so each gap needs a field. A macro sees only names, and
//! finds the gaps among the built-in lane types. The compiler checks the rest.

use syn::{Expr, ExprLit, Lit, Type};

/// For each field, whether a gap of four bytes follows it.
pub(super) fn gaps<'a>(types: impl ExactSizeIterator<Item = &'a Type>) -> Vec<bool> {
    let mut gaps = vec![false; types.len()];
    let Some(layouts) = types.map(layout).collect::<Option<Vec<_>>>() else { return gaps };
    let mut words = 0;
    for (k, own) in layouts.iter().enumerate() {
        words += own.words;
        // In an array, the last field is followed by the whole of the next record.
        let next = layouts.get(k + 1).map_or(&layouts[..], std::slice::from_ref);
        gaps[k] = words % 2 == 1 && next.iter().any(|next| next.double);
        words += usize::from(gaps[k]);
    }
    gaps
}

struct Layout {
    /// Its size, in words of four bytes.
    words: usize,
    /// Whether it starts at a multiple of eight bytes.
    double: bool,
}

fn layout(ty: &Type) -> Option<Layout> {
    let (words, double) = match ty {
        Type::Array(array) => {
            let item = layout(&array.elem)?;
            let len = match &array.len {
                Expr::Lit(ExprLit { lit: Lit::Int(len), .. }) => len.base10_parse().ok()?,
                // Only the parity counts.
                _ => (item.words % 2 == 0).then_some(1)?,
            };
            (len * item.words, item.double)
        }
        Type::Path(path) => match path.path.segments.last()?.ident.to_string().as_str() {
            "F32" | "U32" | "I32" => (1, false),
            "C32" => (2, false),
            "F64" | "U64" | "I64" => (2, true),
            "C64" => (4, true),
            _ => return None,
        },
        _ => return None,
    };
    Some(Layout { words, double })
}
