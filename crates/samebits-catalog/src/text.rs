//! Elements as people read them.

use crate::Array;
use std::fmt::Debug;

impl Array {
    /// An element in the fewest digits that identify it, as in `0.1`, `-inf` or `1.0-2.5j`.
    ///
    /// # Panics
    /// If there is no such element.
    pub fn value_text(&self, index: usize) -> String {
        match self {
            Self::F32(values) => real(values[index]),
            Self::F64(values) => real(values[index]),
            Self::C32(values) => complex(values[index].re, values[index].im),
            Self::C64(values) => complex(values[index].re, values[index].im),
            Self::I32(values) => values[index].to_string(),
        }
    }

    /// An element's bits in hexadecimal. A space separates the parts of a complex number.
    ///
    /// # Panics
    /// If there is no such element.
    pub fn bits_text(&self, index: usize) -> String {
        let single = |x: f32| format!("{:#010x}", x.to_bits());
        let double = |x: f64| format!("{:#018x}", x.to_bits());
        match self {
            Self::F32(values) => single(values[index]),
            Self::F64(values) => double(values[index]),
            Self::C32(values) => [values[index].re, values[index].im].map(single).join(" "),
            Self::C64(values) => [values[index].re, values[index].im].map(double).join(" "),
            Self::I32(values) => format!("{:#010x}", values[index]),
        }
    }
}

fn real(x: impl Debug) -> String {
    format!("{x:?}").to_ascii_lowercase()
}

fn complex<T: Debug>(re: T, im: T) -> String {
    let (re, im) = (real(re), real(im));
    format!("{re}{}{im}j", if im.starts_with('-') { "" } else { "+" })
}
