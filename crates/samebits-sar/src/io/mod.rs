//! Files in and out.

mod array;
mod array_form;
mod arrays;
pub(crate) mod cphd;
mod dem;
mod gotcha;
mod mat;
mod mat_hdf5;
pub mod npy_streams;
mod npz;
mod output;
mod quiet_sink;
mod recording;
mod save;
mod variables;
mod xml;

pub use output::{ImageWriter, Outputs};
pub use recording::{Autofocus, ReadOptions, Recording};

fn unreadable(error: std::io::Error) -> crate::Error {
    samebits_files::Error::unreadable(error).into()
}
