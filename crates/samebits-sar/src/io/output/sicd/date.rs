//! The collection's start, in the forms that SICD and NITF want.

/// A time in UTC.
pub struct Date<'a> {
    /// `YYYY-MM-DDThh:mm:ss`.
    whole: &'a str,
    /// Nothing, or a point and digits.
    fraction: &'a str,
}

impl<'a> Date<'a> {
    /// Reads ISO 8601's extended form, in UTC.
    pub fn parse(text: &'a str) -> Option<Self> {
        const FORM: &str = "0000-00-00T00:00:00";
        let text = text.trim();
        let bare = ["Z", "+00:00", "-00:00"].iter().find_map(|zone| text.strip_suffix(zone));
        let (whole, fraction) = bare.unwrap_or(text).split_at_checked(FORM.len())?;
        let digits = |text: &str| !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit());
        let formed = whole.replace(|c: char| c.is_ascii_digit(), "0") == FORM
            && (fraction.is_empty() || fraction.strip_prefix('.').is_some_and(digits));
        let numbers: Vec<_> = whole.split(['-', 'T', ':']).flat_map(str::parse).collect();
        (formed && exists(&numbers)).then_some(Self { whole, fraction })
    }

    pub fn exact(&self) -> String {
        format!("{}{}Z", self.whole, self.fraction)
    }

    pub fn to_the_second(&self) -> String {
        format!("{}Z", self.whole)
    }

    /// `YYYYMMDDhhmmss`.
    pub fn digits(&self) -> String {
        self.whole.replace(['-', 'T', ':'], "")
    }
}

/// Whether the calendar has this year, month, day, hour, minute and second.
fn exists(numbers: &[u16]) -> bool {
    let &[year @ 1..=9999, month @ 1..=12, day @ 1..=31, ..24, ..60, ..60] = numbers else {
        return false;
    };
    let leap = year.is_multiple_of(if year.is_multiple_of(100) { 400 } else { 4 });
    day <= match month {
        2 => 28 + u16::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_utc_is_read() {
        for zone in ["", "Z", "+00:00"] {
            let text = format!("2021-03-04T05:06:07.250{zone}");
            let date = Date::parse(&text).unwrap();
            assert_eq!(date.exact(), "2021-03-04T05:06:07.250Z");
            assert_eq!(date.digits(), "20210304050607");
        }
        for text in ["", "2021-13-04T05:06:07Z", "2021-03-04T05:06:07+02:00", "2021-03-04T05:06:é"]
        {
            assert!(Date::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn the_day_must_exist() {
        let exists = |day| Date::parse(&format!("{day}T23:59:59Z")).is_some();
        assert_eq!(["2024-02-29", "2000-02-29", "2025-12-31"].map(exists), [true; 3]);
        assert_eq!(
            ["2025-02-29", "2100-02-29", "2025-04-31", "0000-01-01"].map(exists),
            [false; 4]
        );
    }
}
