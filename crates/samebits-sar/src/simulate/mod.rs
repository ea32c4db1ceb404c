//! Made-up radars and their data. The forward model itself is `samebits_focus::forward`.

pub mod collection;
pub mod overflight;
pub mod scenario;
mod trajectory;
