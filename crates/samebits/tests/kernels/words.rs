//! OpenCL keeps constant tables and a block's shared memory as 32-bit words, whatever they hold.

use crate::support::{assert_same, devices_for};
use samebits::prelude::*;

const FACTORS: [f64; 2] = [0.1, -1e100];

/// Its window is staged, and its result is wide enough to be exchanged.
#[kernel]
fn products<B: Backend>(at: Index<B>, table: Table<[F64<B>; 2]>) -> [F64<B>; 8] {
    let mut product = Table::<F64<B>>::constant(&FACTORS).get(at.column() & 1);
    let window = |step| table.slice(step, 1.into());
    table.len().repeat_staged::<1, _, _>(&mut product, window, |product, _, window| {
        let [a, b] = window.get(at.column());
        *product = *product * a / b;
    });
    std::array::from_fn(|k| product * k as f64)
}

#[test]
fn doubles_keep_both_halves() {
    let table = [[1.3, 0.7], [-2.9, 1e-7]];
    let row = |column: usize| {
        let product = table.iter().fold(FACTORS[column % 2], |product, [a, b]| product * a / b);
        std::array::from_fn(|k| product * k as f64)
    };
    let truth: Vec<[f64; 8]> = (0..64).map(row).collect();
    for device in devices_for::<f64>() {
        assert_same(&products::launch(device, 64, &table).collect().unwrap(), &truth, device);
    }
}
