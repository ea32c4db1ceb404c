//! The definitions of the library's functions.

use crate::signature::{forward, head, name, outputs, stem, type_name};
use samebits_catalog::{Function, Kind, Precision, Result, Tier};
use samebits_ir::print::c::{self, Shared};

/// Each function in both precisions. The names of what they share start with `prefix`.
pub fn definitions(
    functions: &[&Function],
    tiers: &[Tier],
    prefix: &'static str,
) -> Result<String> {
    let mut shared = Shared::new(prefix);
    // A tier comes after any that may serve it. `Correct` uses `double` in both precisions.
    let (correct, others): (Vec<_>, Vec<_>) = tiers.iter().partition(|&&t| t == Tier::Correct);
    let mut all = |precision, tiers: &[Tier]| -> Result<String> {
        let having = functions.iter().filter(|f| tiers.iter().any(|&t| f.has(t, precision)));
        having.map(|function| family(function, precision, tiers, &mut shared)).collect()
    };
    let single = all(Precision::Single, &others)?;
    let double = all(Precision::Double, &others)?
        + &all(Precision::Single, &correct)?
        + &all(Precision::Double, &correct)?;
    Ok(format!("{single}\n#ifdef SB_HAS_DOUBLE\n{double}#endif\n"))
}

/// One function in each tier.
fn family(
    function: &Function,
    precision: Precision,
    tiers: &[Tier],
    shared: &mut Shared,
) -> Result<String> {
    let named = |tier| name(function, precision, tier);
    let serving = |tier| function.body(tier, precision).expect("the function has the tier");
    let call = |tier| forward(function, &named(serving(tier)), None);
    let mut text = format!("\n// {}\n", function.summary.replace('`', ""));
    for &tier in tiers {
        let has_body = function.has_body(tier, precision);
        if has_body {
            let mut body = body(function, precision, tier, shared)?;
            if tier == Tier::Native {
                body = format!(
                    "#ifdef SB_DEVICE_CODE\n{body}#else\n  {}\n#endif\n",
                    call(Tier::Rough)
                );
            }
            text += &format!("{} {{\n{body}}}\n", head(function, precision, &named(tier)));
        }
        if !has_body || tier == Tier::Precise {
            let alias = format!("{}_{tier}", stem(function, precision));
            text += &format!("{} {{ {} }}\n", head(function, precision, &alias), call(tier));
        }
    }
    Ok(match std::mem::take(&mut shared.pending) {
        needed if needed.is_empty() => text,
        needed => format!("\n{needed}{text}"),
    })
}

fn body(
    function: &Function,
    precision: Precision,
    tier: Tier,
    shared: &mut Shared,
) -> Result<String> {
    let argument = |slot: usize, part: usize| match function.parameters[slot] {
        parameter if parameter.kind == Kind::Complex => {
            format!("{}.{}", parameter.name, ["re", "im"][part])
        }
        parameter => parameter.name.into(),
    };
    let program = function.__program(tier, precision)?;
    let (mut lines, terms) = c::print(&program, &argument, shared);
    let mut terms = terms.into_iter();
    let mut next = || terms.next().expect("every part of a result is stored");
    for (k, &kind) in function.results.iter().enumerate() {
        let value = match kind {
            Kind::Real => next().text,
            Kind::Complex => {
                let (ty, re, im) = (type_name(kind, precision), next().text, next().text);
                lines += &format!("  {ty} r{k} = {{{re}, {im}}};\n");
                format!("r{k}")
            }
            _ => format!("(int){}", next()),
        };
        lines += &match outputs(function).get(k) {
            Some(pointer) => format!("  *{pointer} = {value};\n"),
            None => format!("  return {value};\n"),
        };
    }
    Ok(lines)
}
