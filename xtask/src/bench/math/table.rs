//! Columns of figures, any of which may be missing.

/// The figures side by side, each `width` wide.
pub fn cells(
    figures: impl IntoIterator<Item = Option<f64>>,
    width: usize,
    digits: usize,
) -> String {
    let cell = |figure| match figure {
        Some(large @ 1e5..) => format!(" {large:>width$.1e}"),
        Some(figure) => format!(" {figure:>width$.digits$}"),
        None => format!(" {:>width$}", "-"),
    };
    figures.into_iter().map(cell).collect()
}

/// The headings of such columns.
pub fn headings(names: &[&str], width: usize) -> String {
    names.iter().map(|name| format!(" {name:>width$}")).collect()
}

pub fn ratio(numerator: Option<f64>, denominator: Option<f64>) -> Option<f64> {
    Some(numerator? / denominator?)
}

/// Prints the geometric mean and the worst of the functions' ratios, if there are any.
#[expect(clippy::disallowed_methods, reason = "a summary needs no particular bits")]
pub fn summarise(
    what: &str,
    target: &str,
    ratios: impl Iterator<Item = (&'static str, Option<f64>)>,
) {
    let ratios: Vec<_> = ratios.filter_map(|(name, ratio)| Some((name, ratio?))).collect();
    let Some((name, worst)) = ratios.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
    let mean =
        (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("{what:<24} mean {mean:.2}x, worst {worst:.2}x {name:<8} target: {target}");
}
