//! The tiers, as values.

use samebits::__private::Rank;

/// A trade between accuracy and speed, the more accurate first. [`samebits::Tier`] describes each.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Tier {
    /// [`samebits::Correct`].
    Correct,
    /// [`samebits::Precise`].
    #[default]
    Precise,
    /// [`samebits::Fast`].
    Fast,
    /// [`samebits::Rough`].
    Rough,
    /// [`samebits::Native`].
    Native,
}

impl Tier {
    /// Every tier, in order.
    pub const ALL: [Self; 5] =
        [Self::Correct, Self::Precise, Self::Fast, Self::Rough, Self::Native];

    pub(crate) fn rank(self) -> Rank {
        Rank::ALL[self as usize]
    }
}
