//! Plans that only large products, or only some GPUs, would be given.

use super::plan::Plan;
use super::schedule::multiply_by;
use super::tiles::{Section, Tile};
use crate::Device;
use crate::matmul::cpu;
use crate::matmul::order::{RUN, SECTION};
use crate::matmul::product::Product;

#[test]
fn every_plan_has_the_bits_of_a_cpu() {
    let (a_shape, b_shape) = ([2, 1, 36, 4400], [2, 4400, 12]);
    let product = Product::new([&a_shape, &b_shape], [false; 2], 1);
    let mut rng = fastrand::Rng::with_seed(1);
    let [a, b] =
        [2 * 36 * 4400, 2 * 4400 * 12].map(|len| Vec::from_iter((0..len).map(|_| rng.f32() - 0.5)));
    let mut expected = vec![0.0; product.len()];
    cpu::multiply(&Device::open("cpu").unwrap(), &product, [&a, &b], &mut expected);

    let tile =
        |section| Some(Tile { size: [32; 2], share: [4; 2], depth: 8, resident: 0, section });
    let plans = [
        (None, RUN),
        (tile(Section::Nowhere), RUN),
        (tile(Section::InRegisters), SECTION),
        (tile(Section::InSharedMemory), SECTION),
    ];
    // The integration tests say when there is no GPU.
    for device in ["cuda", "opencl"].into_iter().flat_map(Device::open) {
        let operands = [&a, &b].map(|elements| device.upload(elements).unwrap());
        for (tile, span) in plans {
            for room in [1, 10_000, usize::MAX] {
                let (plan, mut out) = (Plan { tile, span, room }, device.buffer());
                multiply_by::<f32, f32>(&device, &product, plan, operands.each_ref(), &mut out)
                    .unwrap();
                assert!(out.to_vec().unwrap() == expected, "{device}: {plan:?}");
            }
        }
    }
}
