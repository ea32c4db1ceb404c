//! The precise tier beside NumPy or SciPy, for functions that no vector library has.

use super::Math;
use super::table::ratio;
use super::workload::Workload;
use samebits_catalog::Precision;
use serde_json::json;

/// Those that are timed if none is named.
pub const USUAL: [&str; 2] = ["cdiv", "csqrt"];

/// The peer's name for a function, and what is asked of their ratio.
fn peer(name: &str) -> Option<(&str, &str)> {
    Some(match name {
        "cdiv" => ("divide", "3x in f32"),
        "csqrt" => ("sqrt", "10x in f32"),
        "expit" | "logaddexp" | "erfinv" | "ndtr" | "ndtri" | "i0" | "i1" | "digamma" => {
            (name, "5x")
        }
        "ldexp" | "frexp" => (name, "none"),
        "cpow" | "csin" | "ccos" | "ctan" | "csinh" | "ccosh" | "ctanh" | "casin" | "cacos"
        | "catan" | "casinh" | "cacosh" | "catanh" => (&name[1..], "5x"),
        _ => return None,
    })
}

/// Prints a line for each workload that has a peer, given our nanoseconds an element.
pub fn compare<'a>(options: &Math, ours: impl Iterator<Item = (&'a Workload, Option<f64>)>) {
    let rows: Vec<_> = ours.filter_map(|row| Some((row, peer(row.0.function.name)?))).collect();
    if rows.is_empty() {
        return;
    }
    let call = |&((workload, _), (ufunc, _)): &((&Workload, _), (&str, _))| {
        let precision: Precision = workload.precision;
        let parameters = workload.function.parameters.iter();
        let arguments = parameters.map(|p| json!([p.kind.dtype(precision).to_string(), p.typical]));
        json!({"ufunc": ufunc, "arguments": arguments.collect::<Vec<_>>(), "len": workload.len})
    };
    let job = json!({"calls": rows.iter().map(call).collect::<Vec<_>>(), "rounds": options.rounds});
    let times = options.ask("NumPy and SciPy", include_str!("numpy_peer.py"), job);
    for (k, ((workload, ours), (_, target))) in rows.into_iter().enumerate() {
        let theirs = times[k].as_f64();
        if let (Some(theirs), Some(speedup)) = (theirs, ratio(theirs, ours)) {
            let what = format!("{} beside Python", workload.function.name);
            println!("{what:<24} {speedup:.2}x, against {theirs:.3} ns     target: {target}");
        }
    }
}
