//! Runs an example on every device, and compares their bits.

use samebits::{Device, Result};

/// Prints what `summary` says of each device's numbers, and their hash. Gives the numbers.
///
/// # Panics
/// If two devices differ in any bit.
pub fn on_every_device(
    simulate: fn(&Device) -> Result<Vec<f32>>,
    summary: fn(&[f32]) -> String,
) -> Result<Vec<f32>> {
    let mut first = None;
    for info in samebits::devices().into_iter().filter(|info| info.usable) {
        let numbers = simulate(&Device::open(&info.name)?)?;
        let hash = fnv1a(&numbers);
        println!("{:12} {hash:016x}  {}", info.name, summary(&numbers));
        assert_eq!(hash, first.get_or_insert((hash, numbers)).0, "{} differs", info.name);
    }
    Ok(first.expect("there is a CPU").1)
}

fn fnv1a(numbers: &[f32]) -> u64 {
    let bytes = numbers.iter().flat_map(|x| x.to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
