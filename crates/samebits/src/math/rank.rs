//! The order of the tiers, and whose body serves each of them for a function.

#![allow(missing_docs, reason = "only the table's macros name these")]

/// A tier as a value. The more accurate comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Correct,
    Precise,
    Fast,
    Rough,
    Native,
}

impl Rank {
    pub const ALL: [Self; 5] =
        [Self::Correct, Self::Precise, Self::Fast, Self::Rough, Self::Native];
}

/// What a row of the table says about tiers. Precisions are given by their size in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Bodies {
    pub exact: bool,
    pub skipped: &'static [Rank],
    pub native: &'static [usize],
    pub correct: &'static [usize],
}

macro_rules! contains {
    ($list:expr, $item:expr) => {{
        let mut k = 0;
        while k < $list.len() && $list[k] as usize != $item as usize {
            k += 1;
        }
        k < $list.len()
    }};
}

impl Bodies {
    /// Whether the function has this tier. Only `Correct` can be missing.
    pub const fn has(&self, rank: Rank, size: usize) -> bool {
        self.exact || self.is_own(rank, size) || !matches!(rank, Rank::Correct)
    }

    /// The first tier from `rank` towards `Precise` that has a body of its own.
    pub const fn serving(&self, rank: Rank, size: usize) -> Rank {
        match rank {
            _ if self.is_own(rank, size) => rank,
            Rank::Correct => Rank::Precise,
            _ => self.serving(Rank::ALL[rank as usize - 1], size),
        }
    }

    const fn is_own(&self, rank: Rank, size: usize) -> bool {
        match rank {
            Rank::Correct => contains!(self.correct, size),
            Rank::Precise => true,
            Rank::Fast | Rank::Rough => !self.exact && !contains!(self.skipped, rank),
            Rank::Native => contains!(self.native, size),
        }
    }
}
