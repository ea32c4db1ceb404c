//! NumPy's description of a transform, and the transforms along single axes that it stands for.

use super::lengths::MAX_LEN;
use super::recipe::Kind;
use crate::{Axis, Error, Result, with_standard_floats};

/// Which direction is divided by the length, as in NumPy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Norm {
    /// The inverse transform.
    #[default]
    Backward,
    /// Both, by its square root.
    Ortho,
    /// The forward transform.
    Forward,
}

/// The axes of a dense, row-major array along which it is transformed.
#[derive(Clone, Copy, Debug)]
pub struct Transform<'a> {
    /// The input's shape.
    pub shape: &'a [usize],
    /// Each axis, with the length of its transform: NumPy's `n` or `s`. Lines are cut to that, or padded
    /// with zeros. By default it is their own, or `2 (len - 1)` where bins become reals.
    ///
    /// Of a real transform, only the last of these axes is real.
    pub axes: &'a [(usize, Option<usize>)],
    /// The scaling.
    pub norm: Norm,
}

/// The transform along one axis.
pub(super) struct Sweep {
    pub kind: Kind,
    pub len: usize,
    /// Its input's.
    pub axis: Axis,
    pub scale: f64,
}

impl Transform<'_> {
    /// The shape of the result.
    pub fn result_shape(&self, kind: Kind) -> Result<Vec<usize>> {
        Ok(self.sweeps(kind)?.1)
    }

    /// The sweeps in NumPy's order, and the shape that they leave.
    pub(super) fn sweeps(&self, kind: Kind) -> Result<(Vec<Sweep>, Vec<usize>)> {
        let others = match kind {
            Kind::Fft | Kind::Rfft => Kind::Fft,
            Kind::Ifft | Kind::Irfft => Kind::Ifft,
        };
        if self.axes.is_empty() && kind != others {
            return Err(Error::FftWithoutAxes);
        }
        let (mut sweeps, mut shape, count) = (Vec::new(), self.shape.to_vec(), self.axes.len());
        for turn in 0..count {
            let number = if kind == Kind::Irfft { turn } else { count - 1 - turn };
            let kind = if number + 1 == count { kind } else { others };
            let (index, len) = self.axes[number];
            let axis = Axis::of(&shape, index);
            let axis = axis.ok_or(Error::FftAxis { axis: index, axes: shape.len() })?;
            let len = len.unwrap_or(match kind {
                Kind::Irfft => self.shape[index].saturating_sub(1).saturating_mul(2),
                _ => self.shape[index],
            });
            if !(1..=MAX_LEN).contains(&len) {
                return Err(Error::FftLength { len, limit: MAX_LEN });
            }
            shape[index] = kind.packings(len)[1].elements(len);
            // Hiding the length keeps the arithmetic between the two changes of mode.
            let scale = with_standard_floats(|| {
                let len = std::hint::black_box(len as f64);
                std::hint::black_box(match (self.norm, others) {
                    (Norm::Ortho, _) => 1.0 / len.sqrt(),
                    (Norm::Backward, Kind::Ifft) | (Norm::Forward, Kind::Fft) => 1.0 / len,
                    _ => 1.0,
                })
            });
            sweeps.push(Sweep { kind, len, axis, scale });
        }
        match elements(&shape) {
            len if len > crate::MAX_LEN => {
                Err(Error::TooLong { kernel: "fft", argument: "out", len, limit: crate::MAX_LEN })
            }
            _ => Ok((sweeps, shape)),
        }
    }
}

/// Their number, or `usize::MAX` if there are more.
pub(super) fn elements(shape: &[usize]) -> usize {
    shape.iter().fold(1, |all, len| len.saturating_mul(all))
}
