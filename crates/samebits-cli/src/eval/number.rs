//! Real and complex numbers as people and C programs write them.

use num_bigint::BigUint;
use samebits_catalog::Precision;

/// A number, rounded once to each precision.
pub struct Number {
    pub re: Real,
    pub im: Option<Real>,
}

#[derive(Clone, Copy)]
pub struct Real(f32, f64);

impl Real {
    pub fn in_precision(self, precision: Precision) -> f64 {
        match precision {
            Precision::Single => self.0.into(),
            Precision::Double => self.1,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (sign, magnitude) = text.split_at(text.starts_with(['+', '-']).into());
        let decimal = match magnitude.strip_prefix("0x") {
            Some(hex) => format!("{sign}{}", hex_as_decimal(hex)?),
            None => text.into(),
        };
        Some(Self(decimal.parse().ok()?, decimal.parse().ok()?))
    }
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        // Python prints complex numbers in parentheses.
        let text = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(&text);
        let Some(parts) = text.strip_suffix(['i', 'j']) else {
            return Some(Self { re: Real::parse(text)?, im: None });
        };
        // A sign may also belong to an exponent, so each is tried as the start of the second part.
        let signs = parts.match_indices(['+', '-']).map(|(at, _)| at);
        signs.chain([0]).map(|at| parts.split_at(at)).find_map(|(re, im)| {
            let im = if matches!(im, "+" | "-") { &format!("{im}1") } else { im };
            let re = if re.is_empty() { "0" } else { re };
            Some(Self { re: Real::parse(re)?, im: Some(Real::parse(im)?) })
        })
    }
}

/// Whether a word is a negative number, or a failed attempt at one.
pub fn looks_negative(word: &str) -> bool {
    let numeric = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    word.strip_prefix('-').is_some_and(|rest| numeric(rest) || Number::parse(word).is_some())
}

/// The exact value of a hexadecimal float such as `1.8p3`, for the standard library to round.
fn hex_as_decimal(text: &str) -> Option<String> {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    if !digits.chars().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let mantissa = BigUint::parse_bytes(digits.as_bytes(), 16)?;
    // Beyond this, any mantissa overflows or underflows.
    let limit = 4 * digits.len() as i64 + 1100;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    Some(match exponent.clamp(-limit, limit) {
        up @ 0.. => (mantissa << up).to_string(),
        down => format!("{}e{down}", mantissa * BigUint::from(5u8).pow(-down as u32)),
    })
}
