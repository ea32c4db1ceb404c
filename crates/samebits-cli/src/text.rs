//! Numbers and options as the command prints them.

use samebits_files::rounded;
use samebits_sar::Resolution;
use samebits_sar::job::Message;

/// With its options as they are typed: `--dem-offset`, or `--grid utm`.
pub fn spelled(message: &Message) -> String {
    message.spelled(|name, value| {
        let name = name.to_string().replace('_', "-");
        value.map_or_else(|| format!("`--{name}`"), |value| format!("`--{name} {value}`"))
    })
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
