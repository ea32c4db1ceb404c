//! The two precisions. Their kernels are compiled here, once, rather than in each crate that calls.

use crate::Pose;
use crate::drive::drive;
use crate::frame::{snapping_distance, wrapped_heading};
use crate::path::Packed;
use crate::solve::{shortest_length, shortest_path};
use samebits::{Device, Float, Result};

/// `f32` or `f64`.
pub trait Precision: Float + Into<f64> + Compiled {}

impl Precision for f32 {}
impl Precision for f64 {}

/// The sealed half of [`Precision`], and no part of the public interface.
#[doc(hidden)]
pub trait Compiled: Sized {
    /// The unit of the snapping tolerance.
    const GRAIN: f64;
    /// The most turning radii between two poses. Its square does not overflow.
    const LIMIT: f64;

    fn narrow(value: f64) -> Self;
    fn wrapped(heading: Self) -> Self;
    fn tolerance(start: Pose<Self>, goal: Pose<Self>, radius: Self) -> Self;
    fn length(start: Pose<Self>, goal: Pose<Self>, radius: Self) -> Self;
    fn path(start: Pose<Self>, goal: Pose<Self>, radius: Self) -> Packed<Self>;
    fn pose(path: Packed<Self>, along: Self) -> Pose<Self>;
    fn lengths(on: &Device, ends: Ends<Self>, radius: Self, out: &mut [Self]) -> Result<()>;
    fn paths(on: &Device, ends: Ends<Self>, radius: Self, out: &mut [Packed<Self>]) -> Result<()>;
    fn poses(on: &Device, of: &[Packed<Self>], at: &[Self], out: &mut [Pose<Self>]) -> Result<()>;
}

/// Starts and goals.
type Ends<'a, T> = (&'a [Pose<T>], &'a [Pose<T>]);

/// Launches a kernel on two batches. A batch of one serves every element of the other.
macro_rules! launch_paired {
    ($kernel:ty, $device:expr, $batches:expr $(, $more:expr)?) => {
        match $batches {
            (&[one], many) => <$kernel>::launch($device, one, many $(, $more)?),
            (many, &[one]) => <$kernel>::launch($device, many, one $(, $more)?),
            (first, second) => <$kernel>::launch($device, first, second $(, $more)?),
        }
    };
}

macro_rules! compiled {
    ($T:ty, $grain:expr, $limit:expr) => {
        impl Compiled for $T {
            const GRAIN: f64 = $grain;
            const LIMIT: f64 = $limit;

            #[inline]
            fn narrow(value: f64) -> $T {
                value as $T
            }

            #[inline(never)]
            fn wrapped(heading: $T) -> $T {
                wrapped_heading::<$T>::call(heading)
            }

            #[inline(never)]
            fn tolerance(start: Pose<$T>, goal: Pose<$T>, radius: $T) -> $T {
                snapping_distance::<$T>::call(start, goal, radius)
            }

            #[inline(never)]
            fn length(start: Pose<$T>, goal: Pose<$T>, radius: $T) -> $T {
                shortest_length::<$T>::call(start, goal, radius)
            }

            #[inline(never)]
            fn path(start: Pose<$T>, goal: Pose<$T>, radius: $T) -> Packed<$T> {
                shortest_path::<$T>::call(start, goal, radius)
            }

            #[inline(never)]
            fn pose(path: Packed<$T>, along: $T) -> Pose<$T> {
                drive::<$T>::call(path, along)
            }

            fn lengths(on: &Device, ends: Ends<$T>, radius: $T, out: &mut [$T]) -> Result<()> {
                launch_paired!(shortest_length::<$T>, on, ends, radius).write(out)
            }

            fn paths(
                on: &Device,
                ends: Ends<$T>,
                radius: $T,
                out: &mut [Packed<$T>],
            ) -> Result<()> {
                launch_paired!(shortest_path::<$T>, on, ends, radius).write(out)
            }

            fn poses(
                on: &Device,
                of: &[Packed<$T>],
                at: &[$T],
                out: &mut [Pose<$T>],
            ) -> Result<()> {
                launch_paired!(drive::<$T>, on, (of, at)).write(out)
            }
        }
    };
}
compiled!(f32, 2.0 * f32::EPSILON as f64, 1e18);
compiled!(f64, 64.0 * f64::EPSILON, 1e150);
