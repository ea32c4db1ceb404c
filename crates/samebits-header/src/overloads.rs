//! The C++ overloads. `c/types.h` has the templates that they stand on.

use crate::signature::{forward, head, parameters, result, stem, type_name};
use samebits_catalog::{Function, Kind, Precision, Tier};

/// A namespace `sb::TIER` for each tier, and C's complex functions for complex classes.
pub fn overloads(functions: &[&Function], tiers: &[Tier]) -> String {
    let lines = |each: fn(&Function, Tier) -> Vec<String>, tier| -> String {
        let having = functions.iter().filter(|function| function.has(tier, Precision::Single));
        let lines = having.flat_map(|function| each(function, tier));
        lines.map(|line| format!(" \\\n  {line}")).collect()
    };
    let macros = |tier| {
        let (members, globals) = (lines(members, tier), lines(globals, tier));
        format!("#define SB_MEMBERS(tier){members}\n#define SB_GLOBALS(tier, suffix){globals}\n")
    };
    let each_tier = |tier: &Tier| {
        format!(
            "namespace sb {{ namespace {tier} {{ SB_MEMBERS({tier}) }} }}\n\
             SB_GLOBALS({tier}, _{tier})\n"
        )
    };
    let undefine = "#undef SB_MEMBERS\n#undef SB_GLOBALS\n";
    // `Correct` has only some of the functions.
    let (correct, others): (Vec<_>, Vec<_>) = tiers.iter().partition(|&&t| t == Tier::Correct);
    let correct: String = correct.iter().map(|t| macros(*t) + &each_tier(t) + undefine).collect();
    let (macros, others) =
        (macros(Tier::Precise), others.iter().map(each_tier).collect::<String>());
    format!(
        "\n#ifdef __cplusplus\n\
         extern \"C++\" {{\n\
         {macros}\
         {others}\
         SB_GLOBALS(precise, )\n\
         {undefine}\
         {correct}\
         namespace sb {{ using namespace precise; }}\n\
         }}\n\
         #endif\n"
    )
}

fn takes_complex(function: &Function) -> bool {
    function.parameters[0].kind == Kind::Complex
}

fn members(function: &Function, tier: Tier) -> Vec<String> {
    let name = function.name;
    let call =
        |precision| forward(function, &format!("{}_##tier", stem(function, precision)), None);
    let plain =
        |precision| format!("{} {{ {} }}", head(function, precision, name), call(precision));
    if !takes_complex(function) {
        // As in `std`, only arguments that are all `float` give a `float`.
        let result = result(function, |kind| type_name(kind, Precision::Single));
        let parameters = parameters(function, |kind| if kind == Kind::Real { "T" } else { "int" });
        let single = format!(
            "template <class T> SB_FUNCTION detail::if_float<T, {result}> {name}({parameters}) {{ {} }}",
            call(Precision::Single)
        );
        let double = function.has(tier, Precision::Double).then(|| plain(Precision::Double));
        return double.into_iter().chain([single]).collect();
    }
    let short = name.strip_prefix('c').filter(|_| name != "conj");
    let generic = |alias| for_class(function, alias, &format!("tier::{name}"), false);
    let generic = [name].into_iter().chain(short).map(generic);
    [plain(Precision::Double), plain(Precision::Single)].into_iter().chain(generic).collect()
}

fn globals(function: &Function, _: Tier) -> Vec<String> {
    let overload = |precision| {
        let name = format!("{}##suffix", stem(function, precision));
        let callee = format!("sb::tier::{}", function.name);
        for_class(function, &name, &callee, precision == Precision::Single)
    };
    let precisions = [Precision::Single, Precision::Double].into_iter();
    precisions.filter(|_| takes_complex(function)).map(overload).collect()
}

/// A template that takes any complex class `Z`, and passes its parts to `callee`. A second complex
/// argument may be of another class `W` of the same precision, such as the result of `cis`.
fn for_class(function: &Function, name: &str, callee: &str, only_float: bool) -> String {
    let type_of = |complex| {
        move |kind| match kind {
            Kind::Complex => complex,
            Kind::Real => "T",
            _ => "int",
        }
    };
    let result = result(function, type_of("Z"));
    let result = if only_float { &format!("sb::detail::if_float<T, {result}>") } else { result };
    let parameters = parameters(function, type_of("const Z &"))
        .replace(", const Z", ", const W")
        .replace("& ", "&");
    format!(
        "template <class Z, class W = Z, class T = sb::detail::both_real<Z, W>> \
         SB_FUNCTION {result} {name}({parameters}) {{ {} }}",
        forward(function, callee, Some("sb::parts"))
    )
}
