//! One function in one precision: its inputs, and what a device makes of them.

use super::{Example, inputs, near_ties};
use crate::{Array, Function, Precision, Result, Tier};
use samebits::Device;
use xxhash_rust::xxh64::xxh64;

pub struct Case {
    pub function: &'static Function,
    pub precision: Precision,
    arguments: Vec<Array>,
}

/// One array for each of a function's results.
pub struct Results(Vec<Array>);

impl Case {
    pub fn both(function: &'static Function) -> [Self; 2] {
        [Precision::Single, Precision::Double].map(|precision| Self {
            function,
            precision,
            arguments: inputs::generate(function.parameters, precision),
        })
    }

    /// The tiers that give the same bits everywhere, and last `Correct` if it has code of its own.
    pub fn tiers(&self) -> impl Iterator<Item = Tier> {
        let correct = self.function.has_body(Tier::Correct, self.precision);
        [Tier::Precise, Tier::Fast, Tier::Rough].into_iter().chain(correct.then_some(Tier::Correct))
    }

    fn arguments(&self, tier: Tier) -> Vec<Array> {
        let mut arguments = self.arguments.clone();
        if tier == Tier::Correct {
            near_ties::insert(self.function, &mut arguments);
        }
        arguments
    }

    pub fn evaluate(&self, device: &Device, tier: Tier) -> Result<Results> {
        let arguments = self.arguments(tier);
        let inputs: Vec<_> = arguments.iter().map(Array::input).collect();
        self.function.evaluate(device, tier, &inputs).map(Results)
    }

    /// The first element of `found` that is wrong, if a CPU device gives the results of `hash`.
    pub fn example(&self, tier: Tier, found: &Results, hash: u64) -> Option<Example> {
        let expected = ["cpu", "cpu:scalar"].into_iter().find_map(|name| {
            let results = self.evaluate(&Device::open(name).ok()?, tier).ok()?;
            (results.hash() == hash).then_some(results)
        })?;
        let index =
            (0..inputs::LEN).find(|&index| !found.bytes(index).eq(expected.bytes(index)))?;
        let describe = |arrays: &[Array]| {
            let each =
                |array: &Array| format!("{} ({})", array.value_text(index), array.bits_text(index));
            arrays.iter().map(each).collect::<Vec<_>>().join(", ")
        };
        let [arguments, found, expected] =
            [&self.arguments(tier), &found.0, &expected.0].map(|a| describe(a));
        Some(Example { arguments, found, expected })
    }
}

impl Results {
    /// Every supported processor is little-endian, so the bytes in memory will do.
    pub fn hash(&self) -> u64 {
        self.0.iter().fold(0, |hash, array| xxh64(array.bytes(), hash))
    }

    /// Those of one element of each array.
    fn bytes(&self, index: usize) -> impl Iterator<Item = &[u8]> {
        self.0.iter().flat_map(move |a| a.bytes().chunks(a.bytes().len() / a.len()).nth(index))
    }
}
