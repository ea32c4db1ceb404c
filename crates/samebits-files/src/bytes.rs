//! Sizes as people read and write them.

use std::fmt;

/// A size such as `500M`, where K, M, G and T are powers of 1024.
pub fn parse_bytes(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text.trim());
    let bytes = bytes.ok().and_then(|bytes| usize::try_from(bytes).ok());
    bytes.ok_or("expected a size such as 500M or 2G")
}

/// A number of bytes that prints in binary units, such as `1.5 GiB`.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = self.0.max(1).ilog2() as usize / 10;
        let unit = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power];
        write!(f, "{:.*} {unit}", power.min(1), self.0 as f64 / (1u64 << (10 * power)) as f64)
    }
}
