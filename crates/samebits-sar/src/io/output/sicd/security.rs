//! NITF's security class for a marking in free text.

/// From the highest class down, with the words that name each.
const CLASSES: [(char, &[&str]); 5] = [
    ('T', &["TOP SECRET", "TOPSECRET", "TS"]),
    ('S', &["SECRET"]),
    ('C', &["CONFIDENTIAL"]),
    ('R', &["RESTRICTED"]),
    ('U', &["UNCLASSIFIED", "UNCLASS", "CUI", "UNRESTRICTED", "PUBLIC", "PROPRIETARY", "NONE"]),
];

/// The highest class that the marking names before its caveats, which follow `//`. There is none if
/// it names no known class, because a guess could release what must not be.
pub fn class(marking: &str) -> Option<char> {
    let marking = marking.to_ascii_uppercase();
    let Some(level) = marking.split("//").map(str::trim).find(|part| !part.is_empty()) else {
        return Some('U');
    };
    let words: Vec<_> =
        level.split(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty()).collect();
    let (phrase, spaced) = (words.join(" "), format!(" {} ", words.join(" ")));
    let named = |(letter, names): &(char, &[&str])| {
        phrase.chars().eq([*letter])
            || names.iter().any(|name| spaced.contains(&format!(" {name} ")))
    };
    CLASSES.into_iter().find(named).map(|(letter, _)| letter)
}

#[cfg(test)]
mod tests {
    #[test]
    fn markings_have_their_classes() {
        for (marking, class) in [
            ("Unclassified - https://example.org/secret", Some('U')),
            ("UNCLASSIFIED//COMPANY CONFIDENTIAL", Some('U')),
            ("UNRESTRICTED", Some('U')),
            ("", Some('U')),
            ("//NATO RESTRICTED", Some('R')),
            ("S//REL", Some('S')),
            ("Top-Secret//SI", Some('T')),
            ("GEHEIM", None),
        ] {
            assert_eq!(super::class(marking), class, "{marking}");
        }
    }
}
