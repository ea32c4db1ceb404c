//! Where Capella's files depart from the standard.

use super::xml::Element;
use crate::Sign;
use crate::model::surface::Surface;
use crate::model::vector::bounds;
use samebits_geo::Geodetic;

fn is_collector(root: Element) -> bool {
    root.text_at("CollectionID/CollectorName").to_ascii_lowercase().starts_with("capella")
}

/// They state +1, but their phase falls with the delay. Taken at their word, they image mirrored
/// about the SRP.
pub fn sign(root: Element) -> Option<Sign> {
    is_collector(root).then_some(Sign::Negative)
}

/// The box around the corner points, if the `stated` area counts the image grid's lines and samples
/// instead of metres.
pub fn area(root: Element, surface: &Surface, stated: [f64; 4]) -> Option<[f64; 4]> {
    let scene = root.find("SceneCoordinates").filter(|_| is_collector(root))?;
    let first = |path| scene.find("ImageGrid")?.find(path)?.number().ok();
    if [first("IAXExtent/FirstLine")?, first("IAYExtent/FirstSample")?] != [stated[0], stated[2]] {
        return None;
    }
    let height = Geodetic::from_ecf(surface.ecf([0.0; 3])).height;
    let place = |corner: Element| {
        let [latitude, longitude] = corner.numbers(["Lat", "Lon"]).ok()?;
        Some(surface.coordinates(Geodetic { latitude, longitude, height }.ecf()))
    };
    let corners = scene.find("ImageAreaCornerPoints")?.children("IACP");
    let corners: Vec<_> = corners.map(place).collect::<Option<_>>()?;
    let [[x0, x1], [y0, y1]] = [0, 1].map(|k| bounds(corners.iter().map(|corner| corner[k])));
    (x0 < x1 && y0 < y1).then_some([x0, x1, y0, y1])
}
