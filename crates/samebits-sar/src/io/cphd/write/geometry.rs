//! The XML's `ReferenceGeometry`, which follows from one vector.

use crate::aspect::Side;
use crate::aspect::{self, Bearing, State};
use crate::io::cphd::pvp::Pvp;
use crate::io::xml_writer::Xml;
use samebits_focus::geometry::vector::{Point, distance};
use samebits_focus::radar::beam::Dwell;

pub fn reference_geometry(xml: &mut Xml, dwell: &Dwell, is_bistatic: bool, vector: &Pvp) {
    let (point, place) = (vector.reference, dwell.surface.coordinates(vector.reference));
    let [centre, length] = dwell.at([place[0], place[1]]);
    xml.group("SRP", |xml| {
        xml.point("ECF", point);
        xml.point("IAC", place);
    });
    xml.number("ReferenceTime", vector.time());
    xml.number("SRPCODTime", centre);
    xml.number("SRPDwellTime", length);
    match is_bistatic {
        true => xml.group("Bistatic", |xml| bistatic(xml, vector)),
        false => xml.group("Monostatic", |xml| monostatic(xml, vector)),
    }
}

fn monostatic(xml: &mut Xml, vector: &Pvp) {
    let state = [vector.positions, vector.velocities].map(|[tx, rx]| aspect::midpoint(tx, rx));
    xml.point("ARPPos", state[0]);
    xml.point("ARPVel", state[1]);
    platform(xml, vector.reference, state);
    slant_plane(xml, Bearing::new(vector.reference, state));
}

fn bistatic(xml: &mut Xml, vector: &Pvp) {
    let states = [0, 1].map(|k| [vector.positions[k], vector.velocities[k]]);
    let [tx, rx] = states.map(|state| Bearing::new(vector.reference, state));
    let between = tx.bisector(rx);
    xml.number("AzimuthAngle", between.azimuth());
    xml.number("AzimuthAngleRate", between.azimuth_rate());
    xml.number("BistaticAngle", tx.angle_to(rx));
    xml.number("BistaticAngleRate", tx.angle_rate(rx));
    xml.number("GrazeAngle", between.grazing());
    slant_plane(xml, between);
    for (k, name) in ["TxPlatform", "RcvPlatform"].into_iter().enumerate() {
        xml.group(name, |xml| {
            xml.number("Time", vector.times[k]);
            xml.point("Pos", vector.positions[k]);
            xml.point("Vel", vector.velocities[k]);
            platform(xml, vector.reference, states[k]);
        });
    }
}

fn platform(xml: &mut Xml, point: Point, state: State) {
    let bearing = Bearing::new(point, state);
    xml.value("SideOfTrack", if aspect::side(point, state) == Side::Left { "L" } else { "R" });
    xml.number("SlantRange", distance(point, state[0]));
    xml.number("GroundRange", aspect::ground_range(point, state[0]));
    xml.number("DopplerConeAngle", aspect::cone_angle(point, state));
    xml.number("GrazeAngle", bearing.grazing());
    xml.number("IncidenceAngle", 90.0 - bearing.grazing());
    xml.number("AzimuthAngle", bearing.azimuth());
}

fn slant_plane(xml: &mut Xml, bearing: Bearing) {
    xml.numbers(["TwistAngle", "SlopeAngle", "LayoverAngle"], bearing.slant_plane());
}
