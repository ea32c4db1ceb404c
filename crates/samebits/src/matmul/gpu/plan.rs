//! Chooses how a GPU computes a product. No choice changes a bit.

use super::tiles::{Section, Tile};
use crate::Device;
use crate::matmul::order::{RUN, SECTION};
use crate::matmul::product::Product;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// Without one, each thread takes a run of one element.
    pub tile: Option<Tile>,
    /// The real terms that a block or a thread takes: a run or a section.
    pub span: usize,
    /// The bytes for the sums of such parts. A result that needs more is computed some strips at a time.
    pub room: usize,
}

const ROOM: usize = 128 << 20;

const fn tile(
    side: usize,
    share: [usize; 2],
    depth: usize,
    resident: usize,
    section: Section,
) -> Tile {
    Tile { size: [side; 2], share, depth, resident, section }
}

/// Each tile, and the multiply-adds that a multiprocessor makes with it in a cycle.
const SINGLE_TILES: [(Tile, f64); 3] = [
    (tile(128, [8, 16], 8, 2, Section::InSharedMemory), 90.0),
    (tile(64, [8, 4], 16, 4, Section::InRegisters), 83.0),
    (tile(32, [4, 4], 16, 10, Section::InRegisters), 65.0),
];
const DOUBLE_TILES: [(Tile, f64); 3] = [
    (tile(128, [8, 8], 16, 1, Section::InSharedMemory), 45.0),
    (tile(64, [4, 4], 8, 2, Section::InRegisters), 36.0),
    (tile(32, [4, 4], 8, 8, Section::InRegisters), 33.0),
];
/// The same without a tile.
const CHAIN_RATE: f64 = 8.0;
/// The cycles of a trip to memory, and of another launch.
const LATENCY: f64 = 900.0;
const LAUNCH: f64 = 5000.0;
/// What a multiprocessor moves to or from memory in a cycle.
const BYTES_PER_CYCLE: f64 = 10.0;

impl Plan {
    /// The quickest by a rough model of an H100. `size` is the bytes in a real.
    pub fn choose(device: &Device, product: &Product, size: usize) -> Self {
        let limits = device.block_limits().expect("this is a GPU");
        let (reals, terms) = ((product.len() * product.width) as f64, product.terms());
        let processors = limits.multiprocessors as f64;
        let parts_bytes = |span: usize| reals * (terms.div_ceil(span) * size) as f64;
        let combining = |span: usize| match terms.div_ceil(span) {
            0 | 1 => 0.0,
            _ => LAUNCH + 2.0 * parts_bytes(span) / (BYTES_PER_CYCLE * processors),
        };
        let chains = reals * (terms + 16) as f64 / (CHAIN_RATE * processors) + combining(RUN);
        let mut best = (chains, Self { tile: None, span: RUN, room: ROOM });
        let tiles = if size == 4 { &SINGLE_TILES[..] } else { &DOUBLE_TILES[..] };
        // OpenCL on a CPU takes many seconds to compile the largest, and gains nothing.
        let largest = if limits.has_warps || device.has_own_memory() { usize::MAX } else { 64 };
        for &(tile, rate) in tiles.iter().filter(|(tile, _)| terms > 0 && tile.size[0] <= largest) {
            for (span, section) in [(RUN, Section::Nowhere), (SECTION, tile.section)] {
                let tile = Tile { section, ..tile };
                let [rows, columns] = tile.size;
                let each = product.m.div_ceil(rows) * (product.n * product.width).div_ceil(columns);
                let blocks = (product.matrices() * each) as f64 * terms.div_ceil(span) as f64;
                let (rounds, stages) =
                    ((blocks / processors).ceil(), terms.min(span).div_ceil(tile.depth));
                let busy = rounds * (rows * columns * (stages * tile.depth + 16)) as f64 / rate;
                let waiting =
                    (rounds / tile.resident as f64).ceil() * (stages + 2) as f64 * LATENCY;
                let cycles = busy.max(waiting) + combining(span);
                let fits = tile.threads() <= limits.threads
                    && (span == SECTION || terms <= RUN || parts_bytes(RUN) <= ROOM as f64)
                    && tile.shared_bytes(size) <= limits.shared_bytes;
                if fits && cycles < best.0 {
                    best = (cycles, Self { tile: Some(tile), span, room: ROOM });
                }
            }
        }
        best.1
    }
}
