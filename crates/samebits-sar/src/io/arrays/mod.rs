//! Phase history as named arrays: in `.npz` and MAT files, GOTCHA's among them, or in memory.
//!
//! A container (`npz`, `mat5`, `mat73`, `view`) fills `variables`, by way of `conversion`. A layout
//! (`phase_history`, `gotcha`) makes pulses of them. `load` chooses both, and joins the files.

mod conversion;
mod gotcha;
mod load;
mod mat5;
mod mat73;
mod npz;
mod phase_history;
mod quiet_sink;
mod save;
mod variables;
mod view;

pub use load::load;
pub use view::ArrayView;
