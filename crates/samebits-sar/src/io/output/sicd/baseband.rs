//! Takes the carrier out of the pixels.
//!
//! Only the plane wave `KCtr` goes, so the SCP keeps its phase, `KCtr + DeltaKCOA` is everywhere the
//! true spatial frequency, and a reader can restore the phase from standard fields alone.

use super::image_plane::ImagePlane;
use super::metadata::Metadata;
use num_complex::{Complex32, Complex64};
use samebits_focus::geometry::phase::phasor;

pub struct Baseband {
    plane: ImagePlane,
    /// Turns a metre.
    rates: [f64; 2],
    row_factors: Vec<Complex64>,
    column: usize,
}

impl Baseband {
    pub fn new(Metadata { plane, spectra, sign, .. }: &Metadata<'_>) -> Self {
        let rates = spectra.each_ref().map(|axis| f64::from(sign.value()) * axis.centre);
        let factor = |row| phasor(rates[0] * plane.place([row, 0])[0]);
        Self {
            plane: *plane,
            rates,
            row_factors: (0..plane.size[0]).map(factor).collect(),
            column: 0,
        }
    }

    pub fn next_column(&mut self, pixels: &[Complex32]) -> impl Iterator<Item = Complex32> {
        let column_factor = phasor(self.rates[1] * self.plane.place([0, self.column])[1]);
        self.column += 1;
        pixels.iter().zip(&self.row_factors).map(move |(pixel, row_factor)| {
            let pixel = Complex64::new(pixel.re.into(), pixel.im.into());
            let turned = pixel * (row_factor * column_factor);
            Complex32::new(turned.re as f32, turned.im as f32)
        })
    }
}
