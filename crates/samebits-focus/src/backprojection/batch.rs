//! What an accumulator adds to a slab.

use super::illumination::Illumination;
use super::subimage::SubimageTables;
use crate::profiles::batch::ProfileBatch;

pub struct Batch<'a, const TERMS: usize> {
    pub profiles: ProfileBatch<'a, TERMS>,
    pub illumination: Illumination<'a>,
    /// It is there if each subimage has profiles of its own.
    pub subimages: Option<SubimageTables<'a>>,
}
