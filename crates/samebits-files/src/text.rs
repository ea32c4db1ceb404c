//! A file's own text in messages: short, and unable to steer a terminal.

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
