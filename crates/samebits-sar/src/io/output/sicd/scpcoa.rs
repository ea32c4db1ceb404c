//! The radar as seen from the SCP at the centre of its aperture: SICD's `SCPCOA`.

use super::position::{PlatformState, Position};
use crate::aspect::Bearing;
use samebits_focus::geometry::vector::{Point, distance};
use samebits_focus::radar::pulse::SPEED_OF_LIGHT;

pub struct ScpCoa {
    pub scp: Point,
    pub arp: PlatformState,
    /// The transmitter as it sends and the receiver as it hears, if they are different radars.
    pub pair: Option<[PlatformState; 2]>,
}

impl ScpCoa {
    /// `time` is when the pulse passes the SCP.
    pub fn new(position: &Position, scp: Point, time: f64) -> Self {
        let pair = position.pair.as_ref().map(|[tx, rx]| {
            let flights = [tx, rx].map(|track| distance(track.at(time).position, scp));
            [tx.at(time - flights[0] / SPEED_OF_LIGHT), rx.at(time + flights[1] / SPEED_OF_LIGHT)]
        });
        Self { scp, arp: position.arp.at(time), pair }
    }

    pub fn bearing(&self, of: PlatformState) -> Bearing {
        Bearing::new(self.scp, [of.position, of.velocity])
    }
}
