//! The XML block of a simulation.

use super::geometry::reference_geometry;
use super::tree::{group, number, numbers, polynomial, tag, xyz};
use super::{RELEASE, record_bytes};
use crate::io::cphd::samples::SampleFormat;
use crate::io::cphd::scene::corners;
use crate::io::cphd::vectors::{Parameters, REQUIRED, float_format};
use crate::model::earth::Earth;
use crate::model::survey::Survey;
use crate::model::synthesis::SIGN;
use crate::{Acquisition, Scenario};
use samebits_geo::Geodetic;

/// `three` are the first, middle and last vectors.
pub fn xml(
    survey: &Survey,
    earth: &Earth,
    three: &[Parameters; 3],
    format: SampleFormat,
) -> String {
    let scenario = &survey.overflight.scenario;
    group(
        r#"CPHD xmlns="http://api.nsgreg.nga.mil/schema/cphd/1.1.0""#,
        [
            collection(&earth.acquisition),
            global(earth, three),
            scene(earth, survey.spacing()),
            data(&earth.acquisition.channel, scenario, format),
            channel(&earth.acquisition, scenario.pulses / 2, three),
            parameters(format),
            dwell(earth),
            reference_geometry(earth, &three[1]),
        ],
    )
}

fn collection(acquisition: &Acquisition) -> String {
    let illuminator = acquisition.illuminator.as_ref().map(|name| tag("IlluminatorName", name));
    group(
        "CollectionID",
        [
            tag("CollectorName", &acquisition.collector),
            illuminator.unwrap_or_default(),
            tag("CoreName", &acquisition.name),
            tag("CollectType", if acquisition.bistatic { "BISTATIC" } else { "MONOSTATIC" }),
            tag("RadarMode", tag("ModeType", &acquisition.mode)),
            tag("Classification", &acquisition.classification),
            tag("ReleaseInfo", RELEASE),
        ],
    )
}

fn global(earth: &Earth, [first, _, last]: &[Parameters; 3]) -> String {
    let start = tag("CollectionStart", &earth.acquisition.start);
    let air =
        group("TropoParameters", [number("N0", earth.refractivity), tag("RefHeight", "ZERO")]);
    group(
        "Global",
        [
            tag("DomainType", "FX"),
            tag("SGN", format_args!("{:+}", SIGN.value())),
            group(
                "Timeline",
                [start, number("TxTime1", first.times[0]), number("TxTime2", last.times[0])],
            ),
            numbers("FxBand", ["FxMin", "FxMax"], first.band),
            numbers("TOASwath", ["TOAMin", "TOAMax"], first.delays),
            if earth.refractivity > 0.0 { air } else { String::new() },
        ],
    )
}

fn scene(earth: &Earth, spacing: f64) -> String {
    let ([x0, x1, y0, y1], [east, north, _]) = (earth.area, earth.frame.axes);
    let Geodetic { latitude, longitude, height } = earth.geodetic([0.0; 3]);
    let place = numbers("LLH", ["Lat", "Lon", "HAE"], [latitude, longitude, height]);
    let corner = |(k, at)| numbers(&format!(r#"IACP index="{k}""#), ["Lat", "Lon"], at);
    let area = [numbers("X1Y1", ["X", "Y"], [x0, y0]), numbers("X2Y2", ["X", "Y"], [x1, y1])];
    // The area is centred on the scene centre, which is a pixel.
    let steps = |reach: f64| (reach / spacing).ceil();
    let extent = |name, pixel: &str, reach: f64| {
        let step = number(&format!("{pixel}Spacing"), reach / steps(reach));
        let count = tag(&format!("Num{pixel}s"), 2.0 * steps(reach) + 1.0);
        group(name, [step, tag(&format!("First{pixel}"), 0), count])
    };
    let centre = numbers("IARPLocation", ["Line", "Sample"], [x1, y1].map(steps));
    group(
        "SceneCoordinates",
        [
            tag("EarthModel", "WGS_84"),
            group("IARP", [xyz("ECF", earth.frame.origin), place]),
            tag("ReferenceSurface", group("Planar", [xyz("uIAX", east), xyz("uIAY", north)])),
            group("ImageArea", area),
            group("ImageAreaCornerPoints", (1..).zip(corners(earth)).map(corner)),
            group(
                "ImageGrid",
                [centre, extent("IAXExtent", "Line", x1), extent("IAYExtent", "Sample", y1)],
            ),
        ],
    )
}

fn data(identifier: &str, scenario: &Scenario, format: SampleFormat) -> String {
    let arrays = [
        tag("Identifier", identifier),
        tag("NumVectors", scenario.pulses),
        tag("NumSamples", scenario.samples),
        tag("SignalArrayByteOffset", 0),
        tag("PVPArrayByteOffset", 0),
    ];
    group(
        "Data",
        [
            tag("SignalArrayFormat", format.to_string().to_uppercase()),
            tag("NumBytesPVP", record_bytes(format)),
            tag("NumCPHDChannels", 1),
            group("Channel", arrays),
            tag("NumSupportArrays", 0),
        ],
    )
}

fn channel(acquisition: &Acquisition, middle: usize, [first, _, last]: &[Parameters; 3]) -> String {
    let Acquisition { channel, polarization: [sent, received], .. } = acquisition;
    let ([low, high], [early, late]) = (first.band, first.delays);
    let fixed = |suffix: &str| {
        let flags = [("FX", true), ("TOA", true), ("SRP", first.reference == last.reference)];
        flags.map(|(name, flag)| tag(&format!("{name}Fixed{suffix}"), flag)).concat()
    };
    let parameters = [
        tag("Identifier", channel),
        tag("RefVectorIndex", middle),
        fixed(""),
        group("Polarization", [tag("TxPol", sent), tag("RcvPol", received)]),
        number("FxC", 0.5 * (low + high)),
        number("FxBW", high - low),
        number("TOASaved", late - early),
        group("DwellTimes", [tag("CODId", "centre"), tag("DwellId", "length")]),
    ];
    group("Channel", [tag("RefChId", channel), fixed("CPHD"), group("Parameters", parameters)])
}

fn parameters(format: SampleFormat) -> String {
    let mut offset = 0;
    let mut place = |(name, words): (&str, usize)| {
        let format = tag("Format", float_format(words));
        let element = group(name, [tag("Offset", offset), tag("Size", words), format]);
        offset += words;
        element
    };
    let mut elements = Vec::from(REQUIRED.map(&mut place));
    if format != SampleFormat::Cf8 {
        // The schema lists it after the positions and velocities, wherever it is stored.
        let after = REQUIRED.iter().rposition(|&(_, words)| words == 3).unwrap_or(0);
        elements.insert(after + 1, place(("AmpSF", 1)));
    }
    group("PVP", elements)
}

fn dwell(earth: &Earth) -> String {
    let centre = polynomial("CODTimePoly", &earth.dwell.centre);
    let length = polynomial("DwellTimePoly", &earth.dwell.length);
    group(
        "Dwell",
        [
            tag("NumCODTimes", 1),
            group("CODTime", [tag("Identifier", "centre"), centre]),
            tag("NumDwellTimes", 1),
            group("DwellTime", [tag("Identifier", "length"), length]),
        ],
    )
}
