//! Builds XML from its parts. Nothing is escaped, since all the text is our own.

use crate::model::dwell::Polynomial;
use crate::model::vector::Point;
use std::fmt::Display;

/// `name` may go on with attributes.
pub fn tag(name: &str, content: impl Display) -> String {
    format!("<{name}>{content}</{}>", name.split(' ').next().unwrap_or(name))
}

pub fn group(name: &str, children: impl IntoIterator<Item = String>) -> String {
    tag(name, String::from_iter(children))
}

/// In the fewest digits that give the same number back.
pub fn number(name: &str, value: f64) -> String {
    tag(name, format_args!("{value:?}"))
}

pub fn numbers<const N: usize>(name: &str, names: [&str; N], values: [f64; N]) -> String {
    group(name, names.into_iter().zip(values).map(|(name, value)| number(name, value)))
}

pub fn xyz(name: &str, point: Point) -> String {
    numbers(name, ["X", "Y", "Z"], point)
}

pub fn polynomial(name: &str, Polynomial(rows): &Polynomial) -> String {
    let terms = rows.iter().enumerate().flat_map(|(m, row)| {
        let term =
            move |(n, &value)| number(&format!(r#"Coef exponent1="{m}" exponent2="{n}""#), value);
        row.iter().enumerate().map(term)
    });
    group(&format!(r#"{name} order1="{}" order2="{}""#, rows.len() - 1, rows[0].len() - 1), terms)
}
