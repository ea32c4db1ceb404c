//! The phase history of point targets, with a warning if they alias.

use super::remark::Remark;
use crate::error::Result;
use crate::grid::pixels::Grid;
use crate::history::{PhaseHistory, simulate};
use crate::message::OptionName::Samples;
use crate::message::message;
use crate::simulate::scenario::Scenario;
use samebits::Device;
use samebits_focus::forward::scatterer::Scatterer;

/// What `samebits sar simulate` does for an `.npz`.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The radar and its track.
    pub scenario: Scenario,
    /// What it sees.
    pub targets: Vec<Scatterer>,
}

impl Simulation {
    /// Roughly the arithmetic, by which `auto` chooses a device.
    pub fn operations(&self) -> f64 {
        const OPERATIONS_AN_ECHO: f64 = 200.0;
        let Scenario { pulses, samples, .. } = self.scenario;
        OPERATIONS_AN_ECHO * pulses as f64 * samples as f64 * self.targets.len() as f64
    }

    /// The echoes, and a warning of the first target that lies outside the swath.
    pub fn run(&self, device: &Device) -> Result<(PhaseHistory, Option<Remark>)> {
        let history = simulate(device, self.scenario.collection()?, &self.targets)?;
        let outside = |&[x, y, z]: &[f64; 3]| {
            let at = Grid::new([x, x, y, y], [1, 1], z);
            at.is_ok_and(|at| history.collection().share_outside_swath(&at) > 0.0)
        };
        let warning = self.targets.iter().map(|target| target.position).find(outside);
        let warning = warning.map(|[x, y, z]| {
            let cause = format!(
                "the target at {x},{y},{z} lies outside the unambiguous range swath, and will \
                 image at a false range; more "
            );
            Remark::Warning(message![cause, Samples, " widen the swath"])
        });
        Ok((history, warning))
    }
}
