//! An image's magnitude in decibels, as a grey PNG with y upward.

use crate::Image;
use std::io::{self, Write};

/// White is the power that this share of the pixels exceeds.
const SATURATED: f64 = 0.0005;
/// If that is 50 dB above the median, there are only points and their sidelobes: white is the peak.
const NO_CLUTTER: f64 = 1e5;
/// Black is this far below the median power, where clutter or noise sets the median...
const BELOW_MEDIAN: f64 = 4.0;
/// ...but always between 25 and 40 dB below white.
const POWER_RANGE: [f64; 2] = [316.0, 1e4];

pub fn write(sink: impl Write, image: &Image) -> io::Result<()> {
    let [width, height] = image.grid().size();
    let mut encoder = png::Encoder::new(sink, width as u32, height as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    let steps = grey_steps(image);
    let grey = |pixel| steps.partition_point(|&step| step < power(pixel)) as u8;
    for row in image.pixels().chunks(width).rev() {
        rows.write_all(&row.iter().map(grey).collect::<Vec<_>>())?;
    }
    rows.finish()?;
    Ok(writer.finish()?)
}

fn power(pixel: &num_complex::Complex32) -> f64 {
    num_complex::Complex64::new(pixel.re.into(), pixel.im.into()).norm_sqr()
}

/// The powers at which the grey level rises, evenly spaced in decibels.
fn grey_steps(image: &Image) -> [f64; 255] {
    // An odd stride does not keep to the same columns of an image whose width is a power of two.
    let stride = (image.pixels().len() >> 22) | 1;
    let mut powers: Vec<_> = image.pixels().iter().step_by(stride).map(power).collect();
    // Pixels outside every swath say nothing about the scene.
    powers.retain(|&power| power > 0.0);
    let Some(last) = powers.len().checked_sub(1) else { return [0.0; 255] };
    let mut ranked = |rank: usize| *powers.select_nth_unstable_by(rank, f64::total_cmp).1;
    let (white, median) = (ranked(last - (last as f64 * SATURATED) as usize), ranked(last / 2));
    let white = if white > NO_CLUTTER * median { ranked(last) } else { white };
    let range = (white / median * BELOW_MEDIAN).clamp(POWER_RANGE[0], POWER_RANGE[1]);

    // Eight square roots are a 256th root, and the same on every platform.
    let ratio = (0..8).fold(range, |root, _| root.sqrt());
    let mut step = white / range;
    std::array::from_fn(|_| {
        step *= ratio;
        step
    })
}
