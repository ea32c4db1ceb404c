//! Points and directions in space, in metres.

use samebits::prelude::*;

pub type Point = [f64; 3];

pub fn distance(a: Point, b: Point) -> f64 {
    let [x, y, z] = [0, 1, 2].map(|axis| a[axis] - b[axis]);
    (x * x + y * y + z * z).sqrt()
}

/// The distance inside a kernel.
#[kernel(helper)]
pub fn lane_distance<B: Backend>(a: [F64<B>; 3], b: [F64<B>; 3]) -> F64<B> {
    let [x, y, z] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    x.mul_add(x, y.mul_add(y, z * z)).sqrt()
}

/// A level rectangle with sides along x and y.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub low: [f64; 2],
    pub high: [f64; 2],
    pub height: f64,
}

impl Patch {
    pub fn corners(self) -> [Point; 4] {
        let ([x0, y0], [x1, y1], z) = (self.low, self.high, self.height);
        [[x0, y0, z], [x1, y0, z], [x0, y1, z], [x1, y1, z]]
    }

    pub fn centre(self) -> Point {
        let [x, y] = [0, 1].map(|axis| 0.5 * (self.low[axis] + self.high[axis]));
        [x, y, self.height]
    }

    /// The distance from `point` to the nearest point of the patch.
    pub fn distance(self, point: Point) -> f64 {
        let [x, y] = [0, 1].map(|axis| point[axis].clamp(self.low[axis], self.high[axis]));
        distance(point, [x, y, self.height])
    }
}

/// The least and the greatest of some numbers.
pub fn bounds(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}
