//! The heights that errors are measured against where a function's own value passes through zero.

use crate::Case;
use anyhow::{Result, bail};
use samebits_catalog::{ErrorMetric, Function};
use std::f64::consts::FRAC_2_PI;

/// Keeps an envelope from underflowing to zero, which means that there is none.
const TINIEST: f64 = f64::from_bits(1);

/// An error is measured against the larger of this and the true value.
pub type Envelope = fn(&Case) -> f64;

/// `None` for a function that is measured against its value alone.
pub fn of(function: &Function) -> Result<Option<Envelope>> {
    Ok(Some(match (function.metric, function.name) {
        (ErrorMetric::LogGamma, _) => |&[x, ..]| if x < 0.0 { 1.0 } else { 0.0 },
        (ErrorMetric::LogSum, _) => |&[x, y, ..]| (-(x - y).abs()).exp().ln_1p(),
        (ErrorMetric::Envelope | ErrorMetric::OrderEnvelope, name) => match name {
            "j0" => |&[x, ..]| bessel(0.0, x),
            "j1" => |&[x, ..]| bessel(1.0, x),
            "jn" => |&[order, x, ..]| bessel(order.abs(), x),
            "sinc_disc" => |&[x, ..]| match bessel(1.0, x) {
                0.0 => 0.0,
                height => (2.0 * height / x.abs()).max(TINIEST),
            },
            "sinc_sphere" => {
                |&[x, ..]| if x.abs() >= 2.5 { (3.0 / x / x).max(TINIEST) } else { 0.0 }
            }
            _ => bail!("the oracle has no envelope for `{name}`"),
        },
        _ => return Ok(None),
    }))
}

/// Debye's amplitude from about the first maximum on, where it meets the function. Before that
/// nothing oscillates, and the function must keep its relative accuracy.
fn bessel(order: f64, x: f64) -> f64 {
    let x = x.abs();
    let start = if order <= 1.0 { 1.0 + 0.81 * order } else { order + 0.81 * order.cbrt() };
    if x >= start { (FRAC_2_PI / x / (1.0 - (order / x).powi(2)).sqrt()).sqrt() } else { 0.0 }
}
