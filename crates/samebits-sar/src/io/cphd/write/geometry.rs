//! The XML's `ReferenceGeometry`, which follows from one vector.

use super::tree::{group, number, tag, xyz};
use crate::Side;
use crate::io::cphd::vectors::Parameters;
use crate::model::aspect::{self, Bearing, State};
use crate::model::earth::Earth;
use crate::model::vector::{Point, distance};

pub fn reference_geometry(earth: &Earth, vector: &Parameters) -> String {
    let (point, place) = (vector.reference, earth.surface.coordinates(vector.reference));
    let [centre, length] = earth.dwell.at([place[0], place[1]]);
    let geometry = if earth.acquisition.bistatic { bistatic(vector) } else { monostatic(vector) };
    group(
        "ReferenceGeometry",
        [
            group("SRP", [xyz("ECF", point), xyz("IAC", place)]),
            number("ReferenceTime", vector.time()),
            number("SRPCODTime", centre),
            number("SRPDwellTime", length),
            geometry,
        ],
    )
}

fn monostatic(vector: &Parameters) -> String {
    let state = [vector.positions, vector.velocities].map(|[tx, rx]| aspect::midpoint(tx, rx));
    group(
        "Monostatic",
        [
            xyz("ARPPos", state[0]),
            xyz("ARPVel", state[1]),
            platform(vector.reference, state),
            slant_plane(Bearing::new(vector.reference, state)),
        ],
    )
}

fn bistatic(vector: &Parameters) -> String {
    let states = [0, 1].map(|k| [vector.positions[k], vector.velocities[k]]);
    let [tx, rx] = states.map(|state| Bearing::new(vector.reference, state));
    let antenna = |name, k: usize| {
        let ([position, velocity], view) = (states[k], platform(vector.reference, states[k]));
        group(
            name,
            [number("Time", vector.times[k]), xyz("Pos", position), xyz("Vel", velocity), view],
        )
    };
    let between = tx.bisector(rx);
    group(
        "Bistatic",
        [
            number("AzimuthAngle", between.azimuth()),
            number("AzimuthAngleRate", between.azimuth_rate()),
            number("BistaticAngle", tx.angle_to(rx)),
            number("BistaticAngleRate", tx.angle_rate(rx)),
            number("GrazeAngle", between.grazing()),
            slant_plane(between),
            antenna("TxPlatform", 0),
            antenna("RcvPlatform", 1),
        ],
    )
}

fn platform(point: Point, state: State) -> String {
    let bearing = Bearing::new(point, state);
    [
        tag("SideOfTrack", if aspect::side(point, state) == Side::Left { "L" } else { "R" }),
        number("SlantRange", distance(point, state[0])),
        number("GroundRange", aspect::ground_range(point, state[0])),
        number("DopplerConeAngle", aspect::cone_angle(point, state)),
        number("GrazeAngle", bearing.grazing()),
        number("IncidenceAngle", 90.0 - bearing.grazing()),
        number("AzimuthAngle", bearing.azimuth()),
    ]
    .concat()
}

fn slant_plane(bearing: Bearing) -> String {
    let [twist, slope, layover] = bearing.slant_plane();
    number("TwistAngle", twist) + &number("SlopeAngle", slope) + &number("LayoverAngle", layover)
}
