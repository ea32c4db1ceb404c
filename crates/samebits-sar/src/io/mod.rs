//! Files in and out.

mod array;
mod array_form;
mod array_view;
mod arrays;
pub(crate) mod cphd;
pub(crate) mod dem;
mod gotcha;
mod mat;
mod mat_hdf5;
mod npz;
mod output;
mod quiet_sink;
pub(crate) mod recording;
mod save;
mod variables;
mod xml;

pub use array_view::ArrayView;
pub use output::{ImageWriter, Outputs};
pub use recording::{Autofocus, ReadOptions, Recording};

fn unreadable(error: std::io::Error) -> crate::Error {
    samebits_files::Error::unreadable(error).into()
}
