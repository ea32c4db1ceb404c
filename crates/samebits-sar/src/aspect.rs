//! The angles at which a point on the Earth sees a radar, as CPHD defines them. All are in degrees.

use samebits::math::scalar;
use samebits_focus::choice::choice;
use samebits_focus::geometry::vector::{Point, add, cross, dot, length, scale, subtract, unit};
use samebits_geo::Geodetic;

choice! {
    /// Where the scene lies, as seen along the track.
    pub enum Side {
        /// The radar looks left.
        Left,
        /// The radar looks right.
        #[default]
        Right,
    }
}

/// An antenna's Earth-centred position and velocity.
pub type State = [Point; 2];

/// The direction from a point to an antenna, or midway between two, and how it turns.
#[derive(Clone, Copy)]
pub struct Bearing {
    /// East, north and up.
    toward: Point,
    rate: Point,
}

impl Bearing {
    pub fn new(point: Point, [antenna, velocity]: State) -> Self {
        let axes = Geodetic::from_ecf(point).axes();
        let [sight, velocity] =
            [subtract(antenna, point), velocity].map(|vector| axes.map(|axis| dot(axis, vector)));
        let toward = unit(sight);
        let across = subtract(velocity, scale(toward, dot(velocity, toward)));
        Self { toward, rate: scale(across, 1.0 / length(sight)) }
    }

    /// Its length is the cosine of half the angle between the two.
    pub fn bisector(self, other: Self) -> Self {
        Self { toward: midpoint(self.toward, other.toward), rate: midpoint(self.rate, other.rate) }
    }

    pub fn angle_to(self, other: Self) -> f64 {
        angle(self.toward, other.toward).to_degrees()
    }

    /// How that angle grows in a second.
    pub fn angle_rate(self, other: Self) -> f64 {
        let cosine_rate = dot(self.toward, other.rate) + dot(self.rate, other.toward);
        let sine = length(cross(self.toward, other.toward));
        if sine > 0.0 { (-cosine_rate / sine).to_degrees() } else { 0.0 }
    }

    pub fn grazing(self) -> f64 {
        90.0 - angle(self.toward, UP).to_degrees()
    }

    /// Clockwise from north.
    pub fn azimuth(self) -> f64 {
        compass(self.toward)
    }

    pub fn azimuth_rate(self) -> f64 {
        let [east, north, _] = self.toward;
        (-cross(self.toward, self.rate)[2] / (east * east + north * north)).to_degrees()
    }

    /// The slant plane's twist, slope and layover direction.
    pub fn slant_plane(self) -> [f64; 3] {
        let normal = cross(self.toward, self.rate);
        let normal = scale(unit(normal), 1f64.copysign(normal[2]));
        let twist = angle(normal, cross(UP, self.toward)).to_degrees() - 90.0;
        [twist, angle(normal, UP).to_degrees(), compass(scale(normal, -1.0))]
    }
}

const UP: Point = [0.0, 0.0, 1.0];

pub fn side(point: Point, [antenna, velocity]: State) -> Side {
    let on_left = dot(cross(antenna, velocity), subtract(point, antenna)) > 0.0;
    if on_left { Side::Left } else { Side::Right }
}

/// From the velocity to the line of sight. It is 90 degrees for an antenna at rest.
pub fn cone_angle(point: Point, [antenna, velocity]: State) -> f64 {
    if velocity == [0.0; 3] { 90.0 } else { angle(velocity, subtract(point, antenna)).to_degrees() }
}

/// Along the sphere through `point`, in metres.
pub fn ground_range(point: Point, antenna: Point) -> f64 {
    length(point) * angle(point, antenna)
}

pub fn midpoint(a: Point, b: Point) -> Point {
    scale(add(a, b), 0.5)
}

fn angle(a: Point, b: Point) -> f64 {
    scalar::atan2(length(cross(a, b)), dot(a, b))
}

fn compass([east, north, _]: Point) -> f64 {
    (scalar::atan2(east, north).to_degrees() + 360.0) % 360.0
}
