//! Numbers as people read them.

use samebits_sar::Resolution;

/// `value` to `digits` significant digits, without trailing zeros.
pub fn rounded(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match rounded.abs() {
        0.0 => "0".into(),
        1e-6..1e12 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// `1 pulse`, or `2 pulses`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An array's shape as NumPy prints it.
pub fn shape_text(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

/// A frequency or a number of bytes, with its SI prefix.
pub fn scaled(value: f64, digits: usize, unit: &str) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) =
        prefixes.into_iter().find(|&(scale, _)| value >= scale).unwrap_or((1.0, ""));
    format!("{} {prefix}{unit}", rounded(value / scale, digits))
}

/// In range and across it. A single pulse has none across.
pub fn resolution(widths: Resolution) -> String {
    match [widths.range, widths.cross_range].map(f64::is_finite) {
        [true, true] => lengths([widths.range, widths.cross_range]),
        [true, false] => format!("{} m in range only", rounded(widths.range, 3)),
        [false, true] => format!("{} m in cross-range only", rounded(widths.cross_range, 3)),
        [false, false] => "none".into(),
    }
}

/// Two lengths, as `0.3 x 0.25 m`.
pub fn lengths(metres: [f64; 2]) -> String {
    format!("{} x {} m", rounded(metres[0], 3), rounded(metres[1], 3))
}
