//! What several of the refusals advise.

/// Ends a refusal that no other grid would mend.
pub const OTHER_FORMATS: &str = "a .tif or a .npy can hold the image";
