//! What the functions are called on the command line.

use samebits_catalog::{Function, Parameter, short_name};

/// As in `pow(x, y)`.
pub fn signature(function: &Function) -> String {
    let names: Vec<_> = function.parameters.iter().map(|Parameter { name, .. }| *name).collect();
    format!("{}({})", function.name, names.join(", "))
}

/// A line for each function.
pub fn list() -> String {
    let line = |function: &Function| {
        let also = short_name(function).map(|name| format!(" Also called {name}."));
        let summary = function.summary.replace('`', "");
        format!("{:<20} {summary}{}", signature(function), also.unwrap_or_default())
    };
    Function::all().map(line).collect::<Vec<_>>().join("\n")
}
