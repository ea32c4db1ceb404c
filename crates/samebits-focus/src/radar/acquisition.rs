//! Who measured a collection, when and how.

/// What a file says of its own origin. None of it shapes the pixels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Acquisition {
    /// The platform that received.
    pub collector: String,
    /// The platform that transmitted, if it is named apart.
    pub illuminator: Option<String>,
    /// The collection's own name.
    pub name: String,
    /// `SPOTLIGHT`, `STRIPMAP` or `DYNAMIC STRIPMAP`.
    pub mode: String,
    /// Whether the transmitter and the receiver are different radars.
    pub bistatic: bool,
    /// The security marking.
    pub classification: String,
    /// The UTC time from which all others count, in ISO 8601.
    pub start: String,
    /// The channel that was read.
    pub channel: String,
    /// Its polarizations, transmitted and received.
    pub polarization: [String; 2],
    /// Where the file was not taken at its word, in phrases for its user.
    pub corrections: Vec<String>,
}
