//! Photons that enter a slab, scatter, and are reflected, transmitted or absorbed.
//!
//! Each photon has a random stream of its own, and a loop that lasts as long as it does.

mod common;

use samebits::prelude::*;
use samebits::random::Stream;

const PHOTONS: usize = 1 << 18;
/// In mean free paths.
const THICKNESS: f64 = 2.0;
/// The chance that a collision scatters a photon, and does not absorb it.
const ALBEDO: f64 = 0.9;

#[derive(Clone, Copy, Value)]
struct Photon<B: Backend> {
    depth: F32<B>,
    collisions: U64<B>,
    is_absorbed: Mask<B>,
}

/// Gives the bin of the photon's fate, and its share of the light.
#[kernel]
fn follow<B: Backend>(at: Index<B>, seed: U64<B>) -> (U32<B>, F32<B>) {
    let stream = Stream::new(seed, at.element().cast::<u64>());
    let photon = Mask::repeat_while(
        Photon { depth: stream.exponential(0), collisions: 0.into(), is_absorbed: false.into() },
        |photon| photon.depth.ge(0.0) & photon.depth.lt(THICKNESS) & !photon.is_absorbed,
        |photon| {
            let k = photon.collisions + 1;
            let cosine = 2.0 * stream.uniform::<f32>(2 * k) - 1.0;
            let is_absorbed = stream.uniform::<f32>(2 * k + 1).ge(ALBEDO);
            Photon {
                depth: photon.depth + cosine * stream.exponential(k),
                collisions: k,
                is_absorbed,
            }
        },
    );
    let way_out: U32<B> = photon.depth.lt(0.0).select(0, 1);
    (photon.is_absorbed.select(2, way_out), F32::from(1.0 / PHOTONS as f64))
}

fn simulate(device: &Device) -> samebits::Result<Vec<f32>> {
    let mut shares = vec![0.0; 3];
    follow::launch(device, PHOTONS, 2026).add_at(&mut shares)?;
    Ok(shares)
}

fn summary(shares: &[f32]) -> String {
    format!("reflected {:.4}, transmitted {:.4}, absorbed {:.4}", shares[0], shares[1], shares[2])
}

fn main() -> samebits::Result<()> {
    common::on_every_device(simulate, summary).map(drop)
}

/// Solves the transport equation by iterating over discrete depths and directions.
#[test]
#[allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]
fn the_shares_are_those_of_the_transport_equation() {
    const CELLS: usize = 200;
    const COSINES: usize = 50;
    let width = THICKNESS / CELLS as f64;
    let beyond = |distance: f64| {
        let cosines = (0..COSINES).map(|k| (k as f64 + 0.5) / COSINES as f64);
        cosines.map(|cosine| (-distance / cosine).exp()).sum::<f64>() / (2 * COSINES) as f64
    };
    // The share of a cell's scattered light that passes `k` more cells on one side.
    let passes: Vec<_> = (0..CELLS).map(|k| beyond((k as f64 + 0.5) * width)).collect();
    let reaches = |k: usize| if k == 0 { 1.0 - 2.0 * passes[0] } else { passes[k - 1] - passes[k] };
    let direct = |k: usize| (-(k as f64) * width).exp();
    let mut collisions: Vec<_> = (0..CELLS).map(|k| direct(k) - direct(k + 1)).collect();
    let mut expected = [0.0, direct(CELLS)];
    for _ in 0..60 {
        let spread = |share: &dyn Fn(usize) -> f64| {
            (0..CELLS).map(|k| ALBEDO * collisions[k] * share(k)).sum::<f64>()
        };
        expected[0] += spread(&|k| passes[k]);
        expected[1] += spread(&|k| passes[CELLS - 1 - k]);
        collisions = (0..CELLS).map(|to| spread(&|k| reaches(k.abs_diff(to)))).collect();
    }
    let shares = common::on_every_device(simulate, summary).unwrap();
    for (share, expected) in shares.into_iter().zip(expected) {
        assert!((f64::from(share) - expected).abs() < 0.004, "{share}, not {expected}");
    }
}
