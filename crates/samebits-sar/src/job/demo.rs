//! A scene that needs no data.

use super::input::Input;
use super::options::Options;
use super::steps::Job;
use crate::error::OptionError;
use crate::history::simulate;
use crate::simulate::scenario::Scenario;
use num_complex::Complex64;
use samebits::Device;
use samebits_focus::forward::scatterer::Scatterer;
use samebits_focus::settings::Settings;
use std::path::PathBuf;

/// Corner reflectors on a lawn, one metre apart.
const SIGN: [&str; 7] = [
    "                          #      #   #        ",
    "                          #          #        ",
    " ####  ###  ## #   ###    ####   #  ####  ####",
    "#         # # # # #   #   #   #  #   #   #    ",
    " ###   #### # # # #####   #   #  #   #    ### ",
    "    # #   # # # # #       #   #  #   #       #",
    "####   #### # # #  ####   ####   #    ## #### ",
];

impl Job<'static> {
    /// The job of `samebits sar demo`, whose echoes `device` simulates. It is too small to repay
    /// starting a GPU.
    pub fn demo(
        device: &Device,
        settings: Settings,
        outputs: Vec<PathBuf>,
    ) -> Result<Self, OptionError> {
        let scenario = Scenario { pulses: 384, samples: 192, look_deg: -60.0, ..<_>::default() };
        let history = simulate(device, scenario.collection()?, &scene())?;
        let mut options = Options { settings, outputs, ..Options::default() };
        (options.grid.extent, options.grid.spacing) = (Some([-26.0, 26.0, -8.0, 8.0]), Some(0.05));
        let mut job = Self::new(Input::Loaded(history.into()), &options)?;
        // No pulses were chosen, so the files tell of none.
        job.provenance.notes.clear();
        Ok(job)
    }
}

/// The sign, above a row of reflectors that each return half the amplitude of the one before.
fn scene() -> Vec<Scatterer> {
    let reflector = |x, y, amplitude| Scatterer::new([x, y, 0.0], Complex64::new(amplitude, 0.0));
    let letters = SIGN.iter().enumerate().flat_map(|(row, line)| {
        let place = move |(column, _)| reflector(column as f64 - 22.5, 5.0 - row as f64, 1.0);
        line.match_indices('#').map(place)
    });
    let scale = (0..6).map(|k| reflector(f64::from(5 * k) - 12.5, -5.0, 1.0 / f64::from(1 << k)));
    letters.chain(scale).collect()
}
