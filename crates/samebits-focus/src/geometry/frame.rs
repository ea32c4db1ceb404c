//! Cartesian axes placed in space.

use super::vector::{Point, add, dot, scale, subtract};

/// An origin, and three unit axes at right angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub origin: Point,
    pub axes: [Point; 3],
}

impl Frame {
    pub const IDENTITY: Self =
        Self { origin: [0.0; 3], axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] };

    /// The coordinates of an outer point in this frame.
    pub fn local(&self, point: Point) -> Point {
        self.local_direction(subtract(point, self.origin))
    }

    pub fn local_direction(&self, direction: Point) -> Point {
        self.axes.map(|axis| dot(axis, direction))
    }

    /// The outer point that has these coordinates in this frame.
    pub fn outer(&self, point: Point) -> Point {
        add(self.origin, self.outer_direction(point))
    }

    pub fn outer_direction(&self, direction: Point) -> Point {
        let [x, y, z] = [0, 1, 2].map(|k| scale(self.axes[k], direction[k]));
        add(add(x, y), z)
    }
}
