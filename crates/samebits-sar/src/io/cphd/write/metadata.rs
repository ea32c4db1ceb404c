//! The XML block of a simulation.

use super::geometry::reference_geometry;
use crate::io::cphd::pvp::{Pvp, REQUIRED, WORDS, float_format};
use crate::io::cphd::samples::SampleFormat;
use crate::io::cphd::scene::corners;
use crate::io::xml_writer::Xml;
use crate::simulate::collection::CollectionSimulator;
use crate::simulate::collection::SIGN;
use crate::simulate::scenario::Scenario;
use samebits_focus::radar::acquisition::Acquisition;
use samebits_focus::radar::beam::Dwell;
use samebits_focus::radar::georeference::Georeference;

pub const RELEASE: &str = "UNRESTRICTED";

/// Integers need `AmpSF`, which comes last.
pub fn record_bytes(format: SampleFormat) -> usize {
    8 * (WORDS + usize::from(format != SampleFormat::Cf8))
}

/// `three` are the first, middle and last vectors.
pub fn xml(simulator: &CollectionSimulator, three: &[Pvp; 3], format: SampleFormat) -> String {
    let (scenario, acquisition) = (&simulator.overflight.scenario, &simulator.acquisition());
    let (earth, times) = (&simulator.georeference(), &simulator.dwell());
    Xml::document("CPHD", "http://api.nsgreg.nga.mil/schema/cphd/1.1.0", |xml| {
        xml.group("CollectionID", |xml| collection(xml, acquisition));
        xml.group("Global", |xml| global(xml, acquisition, earth, three));
        xml.group("SceneCoordinates", |xml| scene(xml, earth, simulator.spacing()));
        xml.group("Data", |xml| data(xml, &acquisition.channel, scenario, format));
        xml.group("Channel", |xml| channel(xml, acquisition, scenario.pulses / 2, three));
        xml.group("PVP", |xml| parameters(xml, format));
        xml.group("Dwell", |xml| dwell(xml, times));
        xml.group("ReferenceGeometry", |xml| {
            reference_geometry(xml, times, acquisition.bistatic, &three[1])
        });
    })
}

fn collection(xml: &mut Xml, acquisition: &Acquisition) {
    xml.value("CollectorName", &acquisition.collector);
    if let Some(name) = &acquisition.illuminator {
        xml.value("IlluminatorName", name);
    }
    xml.value("CoreName", &acquisition.name);
    xml.value("CollectType", if acquisition.bistatic { "BISTATIC" } else { "MONOSTATIC" });
    xml.group("RadarMode", |xml| xml.value("ModeType", &acquisition.mode));
    xml.value("Classification", &acquisition.classification);
    xml.value("ReleaseInfo", RELEASE);
}

fn global(
    xml: &mut Xml,
    acquisition: &Acquisition,
    earth: &Georeference,
    [first, _, last]: &[Pvp; 3],
) {
    xml.value("DomainType", "FX");
    xml.value("SGN", format_args!("{:+}", SIGN.value()));
    xml.group("Timeline", |xml| {
        xml.value("CollectionStart", &acquisition.start);
        xml.numbers(["TxTime1", "TxTime2"], [first.times[0], last.times[0]]);
    });
    xml.group("FxBand", |xml| xml.numbers(["FxMin", "FxMax"], first.band));
    xml.group("TOASwath", |xml| xml.numbers(["TOAMin", "TOAMax"], first.delays));
    if earth.refractivity > 0.0 {
        xml.group("TropoParameters", |xml| {
            xml.number("N0", earth.refractivity);
            xml.value("RefHeight", "ZERO");
        });
    }
}

fn scene(xml: &mut Xml, earth: &Georeference, spacing: f64) {
    let ([x0, x1, y0, y1], [east, north, _]) = (earth.area, earth.frame.axes);
    xml.value("EarthModel", "WGS_84");
    xml.place("IARP", earth.frame.origin);
    xml.group("ReferenceSurface", |xml| {
        xml.group("Planar", |xml| {
            xml.point("uIAX", east);
            xml.point("uIAY", north);
        });
    });
    xml.group("ImageArea", |xml| {
        xml.group("X1Y1", |xml| xml.numbers(["X", "Y"], [x0, y0]));
        xml.group("X2Y2", |xml| xml.numbers(["X", "Y"], [x1, y1]));
    });
    xml.group("ImageAreaCornerPoints", |xml| {
        for (index, at) in (1..).zip(corners(earth)) {
            xml.group_with("IACP", &[("index", &index)], |xml| xml.numbers(["Lat", "Lon"], at));
        }
    });
    // The area is centred on the scene centre, which is a pixel.
    let steps = |reach: f64| (reach / spacing).ceil();
    xml.group("ImageGrid", |xml| {
        xml.group("IARPLocation", |xml| xml.numbers(["Line", "Sample"], [x1, y1].map(steps)));
        for (name, pixel, reach) in [("IAXExtent", "Line", x1), ("IAYExtent", "Sample", y1)] {
            xml.group(name, |xml| {
                xml.number(&format!("{pixel}Spacing"), reach / steps(reach));
                xml.value(&format!("First{pixel}"), 0);
                xml.value(&format!("Num{pixel}s"), 2.0 * steps(reach) + 1.0);
            });
        }
    });
}

fn data(xml: &mut Xml, identifier: &str, scenario: &Scenario, format: SampleFormat) {
    xml.value("SignalArrayFormat", format.to_string().to_uppercase());
    xml.value("NumBytesPVP", record_bytes(format));
    xml.value("NumCPHDChannels", 1);
    xml.group("Channel", |xml| {
        xml.value("Identifier", identifier);
        xml.value("NumVectors", scenario.pulses);
        xml.value("NumSamples", scenario.samples);
        xml.value("SignalArrayByteOffset", 0);
        xml.value("PVPArrayByteOffset", 0);
    });
    xml.value("NumSupportArrays", 0);
}

fn channel(xml: &mut Xml, acquisition: &Acquisition, middle: usize, [first, _, last]: &[Pvp; 3]) {
    let Acquisition { channel, polarization: [sent, received], .. } = acquisition;
    let ([low, high], [early, late]) = (first.band, first.delays);
    let fixed = |xml: &mut Xml, suffix: &str| {
        for (name, flag) in
            [("FX", true), ("TOA", true), ("SRP", first.reference == last.reference)]
        {
            xml.value(&format!("{name}Fixed{suffix}"), flag);
        }
    };
    xml.value("RefChId", channel);
    fixed(xml, "CPHD");
    xml.group("Parameters", |xml| {
        xml.value("Identifier", channel);
        xml.value("RefVectorIndex", middle);
        fixed(xml, "");
        xml.group("Polarization", |xml| {
            xml.value("TxPol", sent);
            xml.value("RcvPol", received);
        });
        xml.numbers(["FxC", "FxBW", "TOASaved"], [0.5 * (low + high), high - low, late - early]);
        xml.group("DwellTimes", |xml| {
            xml.value("CODId", "centre");
            xml.value("DwellId", "length");
        });
    });
}

fn parameters(xml: &mut Xml, format: SampleFormat) {
    let mut offset = 0;
    let mut place = |(name, words): (&'static str, usize)| {
        offset += words;
        (name, offset - words, words)
    };
    let mut listed = Vec::from(REQUIRED.map(&mut place));
    if format != SampleFormat::Cf8 {
        // The schema lists it after the positions and velocities, wherever it is stored.
        let after = REQUIRED.iter().rposition(|&(_, words)| words == 3).unwrap_or(0);
        listed.insert(after + 1, place(("AmpSF", 1)));
    }
    for (name, offset, words) in listed {
        xml.group(name, |xml| {
            xml.value("Offset", offset);
            xml.value("Size", words);
            xml.value("Format", float_format(words));
        });
    }
}

fn dwell(xml: &mut Xml, dwell: &Dwell) {
    for (name, identifier, polynomial) in
        [("CODTime", "centre", &dwell.centre), ("DwellTime", "length", &dwell.length)]
    {
        xml.value(&format!("Num{name}s"), 1);
        xml.group(name, |xml| {
            xml.value("Identifier", identifier);
            xml.polynomial(&format!("{name}Poly"), polynomial);
        });
    }
}
