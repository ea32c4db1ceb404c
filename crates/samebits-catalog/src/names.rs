//! The names that users give: `exp` stands for `cexp` too.

use crate::arithmetic::OF_REALS;
use crate::array::Kind;
use crate::error::Result;
use crate::function::Function;

/// The functions that one name stands for. They are the same unless both kinds exist.
pub struct Meanings {
    /// For arguments that are all real.
    pub real: &'static Function,
    /// For the others.
    pub complex: &'static Function,
}

/// The name of a complex function without the `c` that marks it as one.
pub fn short_name(function: &Function) -> Option<&'static str> {
    let marked = function.parameters[0].kind == Kind::Complex && function.name != "conj";
    function.name.strip_prefix('c').filter(|_| marked)
}

/// What a name, in any letter case, stands for.
pub fn meanings(name: &str) -> Result<Meanings> {
    let complex =
        Function::all().find(|f| short_name(f).is_some_and(|s| s.eq_ignore_ascii_case(name)));
    let real = Function::named(name).or_else(|unknown| complex.ok_or(unknown))?;
    let of_reals = OF_REALS.iter().find(|function| function.name.eq_ignore_ascii_case(name));
    Ok(Meanings { real: of_reals.unwrap_or(real), complex: complex.unwrap_or(real) })
}
