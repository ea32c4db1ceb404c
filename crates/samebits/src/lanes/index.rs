//! A lane's place in the launch.

use super::{Int, U32, Uniform};
use crate::backend::{Backend, inlined};

/// Which element a lane is computing.
///
/// As a kernel's parameter it takes the launch's size: a `usize`, or `[rows, columns]`. Elements
/// are stored row by row. Lanes that run together always share their row, so the row is a
/// [`Uniform`], and whatever is looked up with it is loaded once for all of them.
#[derive(Clone, Copy)]
pub struct Index<B: Backend> {
    pub(crate) row: Uniform<B>,
    pub(crate) first_column: Uniform<B>,
    pub(crate) columns: Uniform<B>,
}

impl<B: Backend> Index<B> {
    inlined! {
        /// The element's number, counted through all rows.
        pub fn element(self) -> U32<B> = self.row * self.columns + self.column();
        /// The element's row; zero in a launch of one dimension.
        pub fn row(self) -> Uniform<B> = self.row;
        /// The element's place in its row.
        pub fn column(self) -> U32<B> = Int(B::ascending(self.first_column.0));
        /// The number of elements in a row.
        pub fn columns(self) -> Uniform<B> = self.columns;
    }
}

/// Which element of a grid of up to three dimensions a lane is computing.
///
/// As a kernel's parameter it takes `[planes, rows, columns]`, or `[rows, columns]` or a `usize` for a
/// single plane or row. It knows the whole shape, so it can find [neighbours](super::Table::neighbours).
#[derive(Clone, Copy)]
pub struct Index3<B: Backend> {
    pub(crate) flat: Index<B>,
    pub(crate) plane: Uniform<B>,
    pub(crate) row: Uniform<B>,
    pub(crate) planes: Uniform<B>,
    pub(crate) rows: Uniform<B>,
}

impl<B: Backend> Index3<B> {
    inlined! {
        /// The element's number, counted through all planes and rows.
        pub fn element(self) -> U32<B> = self.flat.element();
        /// The element's plane.
        pub fn plane(self) -> Uniform<B> = self.plane;
        /// The element's row in its plane.
        pub fn row(self) -> Uniform<B> = self.row;
        /// The element's place in its row.
        pub fn column(self) -> U32<B> = self.flat.column();
        /// The number of planes.
        pub fn planes(self) -> Uniform<B> = self.planes;
        /// The number of rows in a plane.
        pub fn rows(self) -> Uniform<B> = self.rows;
        /// The number of elements in a row.
        pub fn columns(self) -> Uniform<B> = self.flat.columns;
        /// The same element, with the rows counted through all planes.
        pub fn flat(self) -> Index<B> = self.flat;
    }
}
