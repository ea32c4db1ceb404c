//! Text for messages: numbers as people read them, and a file's own words made short and unable to
//! steer a terminal.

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

/// A value from a file, in backticks.
pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 80))
}

/// A longer text, such as a parser's message that may quote the file.
pub fn excerpt(text: impl ToString) -> String {
    shortened(&text.to_string(), 200)
}

fn shortened(text: &str, most: usize) -> String {
    let mut characters = text.chars().map(|c| match c {
        // These break a line, or change its direction.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    });
    let shown: String = characters.by_ref().take(most).collect();
    shown + characters.next().map_or("", |_| "...")
}
