//! The radar as seen from the SCP at the centre of its aperture: SICD's `SCPCOA`, in degrees.

use super::tracks::{State, Tracks};
use crate::SPEED_OF_LIGHT;
use crate::model::earth::Earth;
use crate::model::vector::{Point, add, cross, distance, dot, length, scale, subtract, unit};
use samebits::math::scalar::atan2;
use std::f64::consts::PI;

/// One platform.
pub struct View {
    pub state: State,
    pub looks_left: bool,
    pub slant_range: f64,
    pub ground_range: f64,
    pub doppler_cone: f64,
    pub graze: f64,
    pub azimuth: f64,
}

pub struct Geometry {
    pub arp: View,
    pub slant_normal: Point,
    pub twist: f64,
    pub slope: f64,
    pub layover: f64,
    pub bistatic: Option<Bistatic>,
}

pub struct Bistatic {
    pub angle: f64,
    /// A second.
    pub angle_rate: f64,
    /// The transmitter and the receiver.
    pub views: [View; 2],
}

impl View {
    fn new(state: State, scp: Point) -> Self {
        let sight = subtract(scp, state.position);
        let [east, north, up] = Earth::frame_at(scp).local(state.position);
        Self {
            state,
            looks_left: dot(cross(state.position, state.velocity), sight) > 0.0,
            slant_range: length(sight),
            ground_range: length(scp) * radians_between(state.position, scp),
            doppler_cone: degrees(radians_between(state.velocity, sight)),
            graze: degrees(atan2(up, length([east, north, 0.0]))),
            azimuth: bearing(east, north),
        }
    }
}

impl Geometry {
    pub fn new(tracks: &Tracks, scp: Point, time: f64) -> Self {
        let (arp, ground) = (View::new(tracks.arp.at(time), scp), Earth::frame_at(scp));
        let (sight, up) = (subtract(scp, arp.state.position), ground.axes[2]);
        let look = if arp.looks_left { 1.0 } else { -1.0 };
        let slant_normal = unit(scale(cross(arp.state.velocity, sight), look));
        let [east, north, _] = ground.local_direction(slant_normal);
        let across = unit(cross(sight, up));
        let bistatic = tracks.pair.as_ref().map(|pair| {
            // `time` is when the pulse passes the SCP.
            let views = [(0, -1.0), (1, 1.0)].map(|(k, sense): (usize, f64)| {
                let flight = distance(pair[k].at(time).position, scp) / SPEED_OF_LIGHT;
                View::new(pair[k].at(time + sense * flight), scp)
            });
            Bistatic::new(views, scp)
        });
        Self {
            arp,
            slant_normal,
            twist: degrees(radians_between(across, slant_normal)) - 90.0,
            slope: degrees(radians_between(up, slant_normal)),
            layover: bearing(-east, -north),
            bistatic,
        }
    }
}

impl Bistatic {
    fn new(views: [View; 2], scp: Point) -> Self {
        let [(tx, tx_rate), (rx, rx_rate)] = views.each_ref().map(|view| {
            let (towards, velocity) =
                (unit(subtract(view.state.position, scp)), view.state.velocity);
            let across = add(velocity, scale(towards, -dot(velocity, towards)));
            (towards, scale(across, 1.0 / view.slant_range))
        });
        let (sine, cosine_rate) = (length(cross(tx, rx)), dot(tx_rate, rx) + dot(tx, rx_rate));
        let angle_rate = if sine > 1e-9 { degrees(-cosine_rate / sine) } else { 0.0 };
        Self { angle: degrees(radians_between(tx, rx)), angle_rate, views }
    }
}

fn radians_between(a: Point, b: Point) -> f64 {
    atan2(length(cross(a, b)), dot(a, b))
}

/// Clockwise from north.
fn bearing(east: f64, north: f64) -> f64 {
    degrees(atan2(east, north)).rem_euclid(360.0)
}

fn degrees(radians: f64) -> f64 {
    radians * (180.0 / PI)
}
