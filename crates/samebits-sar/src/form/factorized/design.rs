//! Chooses the track, the sizes of block and the spacing of nodes, from the geometry and the quality.

use super::blocks::Blocks;
use super::filter::Filter;
use super::lattice::Lattice;
use super::probe::Prober;
use super::route::{Route, margin, routes};
use super::track::Track;
use crate::form::earth::{Scene, Station};
use crate::form::plan::Plan;
use crate::form::weights::across_pulses;
use crate::model::factoring::{Factoring, Limit};
use crate::{Collection, Grid, Quality, Result, SPEED_OF_LIGHT, Settings};
use samebits::Device;
use std::ops::Range;

/// No hierarchy beats the exact kernel on fewer pulses.
const FEWEST_PULSES: usize = 64;
/// The share of the exact kernel's work above which factorizing is not worth its error.
const WORTHWHILE: f64 = 0.75;

/// What a quality allows.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The relative error of a pixel. Of that, each filter may have a fifth, the track's roughness
    /// two fifths, and the profiles and the last stage's series a quarter each.
    pub total: f64,
    /// The widest [`Filter::band`] that keeps to its share.
    pub band: f64,
    /// The fewest bins for each sample that keep a pulse's profile to its share at the band's edge.
    oversampling: f64,
    /// The exact kernel's work for each pixel and pulse.
    exact_work: f64,
}

impl Tolerance {
    pub fn of(quality: Quality) -> Self {
        let (total, band, oversampling, exact_work) = match quality {
            Quality::Draft => (7.9e-3, 0.345, 2.4, 0.65),
            Quality::Standard => (1e-3, 0.3, 3.5, 1.0),
            Quality::High => (1.78e-4, 0.25, 5.0, 1.35),
        };
        Self { total, band, oversampling, exact_work }
    }
}

/// One stage, as its [`Step`](super::route::Step) has it.
pub struct Level {
    pub blocks: Blocks,
    pub spacing: f64,
    /// The samples in a row.
    pub len: usize,
}

pub struct Design {
    /// For the pulses' profiles, and for adding nodes to tiles.
    pub plan: Plan,
    pub filter: Filter,
    pub lattice: Lattice,
    /// The pulses on the track.
    pub pulses: Range<usize>,
    pub stations: Vec<Station>,
    pub track: Track,
    pub tiles: Blocks,
    /// From the largest blocks to the smallest.
    pub levels: Vec<Level>,
    pub factoring: Factoring,
}

/// What the search for a track looks at.
struct Search<'a> {
    cpu: &'a Device,
    collection: &'a Collection,
    plan: &'a Plan,
    tolerance: Tolerance,
    filter: &'a Filter,
    lattice: &'a Lattice,
    /// The pulses on the track, and the number of the first.
    stations: &'a [Station],
    first: usize,
    /// The tiles, and ever larger blocks.
    sizes: &'a [Blocks],
    /// The pulses that light some part of a tile, on average.
    lit: f64,
}

/// A track and its route, and whether the track's roughness ruled out a better one.
type Choice<'a> = (Track, Route<'a>, bool);

impl Design {
    /// The design, or why the exact kernel should run instead.
    pub fn new(
        device: &Device,
        collection: &Collection,
        grid: &Grid,
        settings: Settings,
    ) -> Result<std::result::Result<Self, Limit>> {
        let tolerance = Tolerance::of(settings.quality);
        let mut plan =
            Plan::for_nodes(collection, grid, tolerance.oversampling, 0.25 * tolerance.total);
        let (pulses, _) = across_pulses(collection, settings.window, plan.own_dwell)?;
        if pulses.len() < FEWEST_PULSES {
            return Ok(Err(Limit::Gain));
        }
        if !plan.is_series() {
            return Ok(Err(Limit::Nearness));
        }
        let scene = Scene::of(device, collection, &plan, settings.window)?;
        // A piece's second derivative, which undoes dispersion, is some 4% off.
        let finely = 0.04 * plan.needs.dispersion > 0.25 * tolerance.total;
        let band = if finely { 0.5 * tolerance.band } else { tolerance.band };
        let lattice = Lattice::new(collection, pulses.clone(), band, scene.clone());
        let stations: Vec<_> = pulses.clone().map(|k| lattice.station(collection, k)).collect();
        let (tiles, lit) = Blocks::tiles(&plan, scene.as_deref(), pulses.clone());
        let sizes: Vec<_> = std::iter::successors(Some(tiles.clone()), Blocks::larger).collect();
        let filter = Filter::new(tolerance.band);
        let search = Search {
            cpu: &if device.is_cpu() { device.clone() } else { Device::open("cpu")? },
            collection,
            plan: &plan,
            tolerance,
            filter: &filter,
            lattice: &lattice,
            stations: &stations,
            first: pulses.start,
            sizes: &sizes,
            lit,
        };
        let (track, Route { steps, .. }, limited) = match search.best()? {
            Ok(choice) => choice,
            Err(limit) => return Ok(Err(limit)),
        };

        let stages = steps.len();
        let levels = steps.iter().enumerate().map(|(stage, step)| Level {
            blocks: step.blocks.clone(),
            spacing: step.spacing,
            len: step.row_len(stages - stage),
        });
        let levels = levels.collect();
        plan.guard = Some(2.0 * margin(stages) * SPEED_OF_LIGHT / lattice.rate);
        let factoring = Factoring { stages, limit: limited.then_some(Limit::Track) };
        Ok(Ok(Self { plan, filter, lattice, pulses, stations, track, tiles, levels, factoring }))
    }
}

impl<'a> Search<'a> {
    /// A stiff track leaves the fewest nodes, and a supple one may follow what a stiff one cannot.
    fn best(&self) -> Result<std::result::Result<Choice<'a>, Limit>> {
        const INTERVALS: [usize; 5] = [2, 8, 32, 128, 512];
        let (tiling, total) = (&self.plan.tiling, self.tolerance.total);
        let pixels = (tiling.count() * tiling.side * tiling.side) as f64;
        let mut least = WORTHWHILE * self.tolerance.exact_work * self.lit * pixels;
        let mut best = Err(Limit::Track);
        let intervals = INTERVALS.into_iter().filter(|count| 8 * count <= self.stations.len());
        for track in intervals.map_while(|count| self.track(count)) {
            let prober = self.prober(&track);
            let mut routes = routes(&prober, self.sizes, 0.25 * total, [pixels, self.lit])?;
            routes.retain(|(_, route)| route.work < least);
            if routes.is_empty() {
                return Ok(if track.intervals == INTERVALS[0] { Err(Limit::Gain) } else { best });
            }
            for (rank, (probes, route)) in routes.into_iter().enumerate() {
                if prober.follows(&probes, 0.4 * total)? {
                    (least, best) = (route.work, Ok((track, route, rank > 0)));
                    break;
                }
            }
            if let Ok((_, _, false)) = best {
                break;
            }
        }
        Ok(best)
    }

    fn track(&self, intervals: usize) -> Option<Track> {
        let (grid, earth) = (&self.plan.tiling.grid, self.collection.earth());
        let (centre, moving) = (grid.centre(), earth.filter(|_| self.plan.own_dwell));
        let aim = |k: usize| moving.map_or(centre, |earth| earth.vectors[self.first + k].reference);
        Track::fit(self.stations, intervals, self.lattice, grid.frame(), aim)
    }

    fn prober<'b>(&'b self, track: &'b Track) -> Prober<'b> {
        let Self { cpu, lattice, filter, stations, first, .. } = *self;
        let windowed = self.plan.own_dwell;
        let prober = Prober { cpu, lattice, filter, track, stations, first, dwell: 1.0, windowed };
        let dwells = self.sizes[0].live().map(|tile| prober.span(tile));
        Prober { dwell: dwells.map(|[first, last]| last - first).fold(1.0, f64::min), ..prober }
    }
}
