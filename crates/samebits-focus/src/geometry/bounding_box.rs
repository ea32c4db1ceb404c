//! A box around part of a grid.

use super::frame::Frame;
use super::vector::{Point, distance};

/// A box whose sides run along a frame's axes. It is flat around a level grid.
#[derive(Clone, Copy, Debug)]
pub struct BoundingBox {
    pub frame: Frame,
    pub low: Point,
    pub high: Point,
}

impl BoundingBox {
    /// The level rectangle `[x0, x1, y0, y1]`.
    pub fn level([x0, x1, y0, y1]: [f64; 4], height: f64) -> Self {
        Self { frame: Frame::IDENTITY, low: [x0, y0, height], high: [x1, y1, height] }
    }

    pub fn corners(self) -> impl Iterator<Item = Point> {
        let count = if self.low[2] == self.high[2] { 4 } else { 8 };
        let end = move |corner: usize, k: usize| [self.low, self.high][corner >> k & 1][k];
        (0..count).map(move |corner| self.frame.outer([0, 1, 2].map(|k| end(corner, k))))
    }

    pub fn centre(self) -> Point {
        self.frame.outer([0, 1, 2].map(|axis| 0.5 * (self.low[axis] + self.high[axis])))
    }

    /// The distance from `point` to the nearest point of the box.
    pub fn distance(self, point: Point) -> f64 {
        let point = self.frame.local(point);
        distance(point, [0, 1, 2].map(|axis| point[axis].max(self.low[axis]).min(self.high[axis])))
    }

    /// How far along one of its axes the farthest point of the box is from `point`.
    pub fn farthest(self, point: Point, axis: usize) -> f64 {
        let at = self.frame.local(point)[axis];
        (self.low[axis] - at).abs().max((self.high[axis] - at).abs())
    }
}
