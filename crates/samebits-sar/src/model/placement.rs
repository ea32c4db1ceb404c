//! Where on the Earth a grid's coordinates lead.

use super::Collection;
use super::earth::Earth;
use super::frame::Frame;
use super::surface::Surface;
use super::vector::{Point, add, bounds, cross, dot, scale, subtract, unit};
use crate::choice::choice;
use crate::error::{OptionError, require};
use crate::message::{Message, OptionName, message};
use crate::{Error, Result};
use samebits_geo::{Dem, Geodetic, Utm};
use std::sync::Arc;

/// A reference plane that strays farther than this from a level surface, in metres, would misplace
/// a map.
const MOST_STRAY: f64 = 5.0;
const MOST_REACH: f64 = 1e6;

choice! {
    /// What a grid's x and y are. On the Earth, all count in metres from the scene centre.
    #[non_exhaustive]
    pub enum Axes {
        /// The data's own axes. For CPHD these are the image area's, IAX and IAY.
        #[default]
        Data,
        /// Easting and northing, in the UTM zone of the scene centre.
        Utm,
        /// SICD's rows and columns on a ground plane: away from the radar, and to the left of that.
        Sicd,
    }
}

impl Axes {
    /// The option that asks for these axes, for a message.
    pub(crate) fn option(self) -> Message {
        OptionName::Grid.choice(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Map {
    Surface(Surface),
    Utm {
        zone: Utm,
        /// The scene centre's easting and northing.
        origin: [f64; 2],
        /// The pixels lie on this plane, or else at the scene centre's height.
        plane: Option<Frame>,
    },
}

/// Heights above the ellipsoid.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    pub dem: Dem,
    pub offset: f64,
    /// The lowest and the highest, with the offset.
    pub range: [f64; 2],
}

impl Terrain {
    pub fn new(dem: Dem, offset: f64) -> Self {
        let range = bounds(dem.heights().iter().map(|&height| f64::from(height) + offset));
        Self { dem, offset, range }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub earth: Arc<Earth>,
    pub axes: Axes,
    pub map: Map,
    pub centre: Geodetic,
    pub terrain: Option<Arc<Terrain>>,
}

impl Placement {
    pub fn new(
        collection: &Collection,
        earth: &Arc<Earth>,
        axes: Axes,
    ) -> Result<Self, OptionError> {
        let centre = earth.geodetic([0.0; 3]);
        let map = match axes {
            Axes::Data => Map::Surface(earth.surface),
            Axes::Utm => {
                let zone = Utm::containing(centre).ok_or_else(|| {
                    let cause = format!(
                        "UTM does not reach the scene's latitude of {:.2} degrees; use ",
                        centre.latitude
                    );
                    let [sicd, data] = [Axes::Sicd, Axes::Data].map(Axes::option);
                    OptionError::new(Error::Grid, message![cause, sicd, " with a .nitf, or ", data])
                })?;
                Map::Utm { zone, origin: zone.project(centre), plane: level_plane(earth) }
            }
            Axes::Sicd => Map::Surface(ground_plane(collection, earth)?),
        };
        Ok(Self { earth: earth.clone(), axes, map, centre, terrain: None })
    }

    /// Beyond this, maps fold over and the ground curves out of any radar's sight.
    pub fn check_reach(&self, extent: [f64; 4], height: f64) -> Result<()> {
        require!(
            extent.iter().chain([&height]).all(|metres| metres.abs() <= MOST_REACH),
            Grid,
            "the extent {extent:?} at height {height} is not within {} km of the scene centre, \
             from which it is measured",
            MOST_REACH / 1e3
        );
        Ok(())
    }

    /// The local position of grid coordinates, without any terrain.
    pub fn point(&self, [x, y, z]: Point) -> Point {
        self.earth.frame.local(match self.map {
            Map::Surface(surface) => surface.ecf([x, y, z]),
            Map::Utm { zone, origin, plane } => {
                let place = zone.unproject([origin[0] + x, origin[1] + y], self.centre.height + z);
                let (ecf, up) = (place.ecf(), place.axes()[2]);
                plane.map_or(ecf, |plane| {
                    add(ecf, scale(up, (z - plane.local(ecf)[2]) / dot(up, plane.axes[2])))
                })
            }
        })
    }

    /// The point of the terrain that is straight above or below a local one.
    pub fn on_terrain(&self, point: Point) -> Point {
        let Some(terrain) = &self.terrain else { return point };
        let place = self.earth.geodetic(point);
        let height = terrain.dem.height(terrain.dem.cell(place)) + terrain.offset;
        self.earth.frame.local(Geodetic { height, ..place }.ecf())
    }

    /// Points along the edge of the image area, in this grid's x and y.
    pub fn area_outline(&self) -> impl Iterator<Item = [f64; 2]> {
        outline(self.earth.area).map(|[x, y]| match self.map {
            Map::Surface(surface) if surface == self.earth.surface => [x, y],
            Map::Surface(surface) => {
                let [x, y, _] = surface.coordinates(self.earth.surface.ecf([x, y, 0.0]));
                [x, y]
            }
            Map::Utm { zone, origin, .. } => {
                let map = zone.project(Geodetic::from_ecf(self.earth.surface.ecf([x, y, 0.0])));
                [map[0] - origin[0], map[1] - origin[1]]
            }
        })
    }
}

/// Points along the edge of a rectangle, its corners among them.
pub fn outline([x0, x1, y0, y1]: [f64; 4]) -> impl Iterator<Item = [f64; 2]> {
    const STEPS: u32 = 16;
    (0..=STEPS).flat_map(move |step| {
        let share = f64::from(step) / f64::from(STEPS);
        let (x, y) = (x0 + share * (x1 - x0), y0 + share * (y1 - y0));
        [[x, y0], [x, y1], [x0, y], [x1, y]]
    })
}

/// The reference surface, if it is a plane that is near enough to level over the image area.
fn level_plane(earth: &Earth) -> Option<Frame> {
    let Surface::Plane(plane) = earth.surface else { return None };
    let height = |[x, y]: [f64; 2]| Geodetic::from_ecf(plane.outer([x, y, 0.0])).height;
    let level = |point| (height(point) - height([0.0; 2])).abs() <= MOST_STRAY;
    outline(earth.area).all(level).then_some(plane)
}

/// The plane through the scene centre whose x runs along the ground range there.
fn ground_plane(collection: &Collection, earth: &Earth) -> Result<Surface, OptionError> {
    let (up, lit) = (level_plane(earth).unwrap_or(earth.frame).axes[2], collection.lit([0.0; 3]));
    let number = lit.start + lit.len() / 2;
    // Pulses chosen from elsewhere in a strip look at their own reference point in the same way.
    let unlit = earth.pulses_within(earth.dwell_at([0.0; 3])).is_empty();
    let point = if unlit { earth.vectors[number].reference } else { [0.0; 3] };
    let away = earth.frame.outer_direction(collection.pulses()[number].gradient(point));
    let along = subtract(away, scale(up, dot(away, up)));
    require!(
        dot(along, along) > 1e-12,
        Grid,
        ["the radar looks straight down, so ", Axes::Sicd.option(), " has no range direction"]
    );
    Ok(Surface::plane(earth.frame.origin, unit(along), cross(up, unit(along))))
}
