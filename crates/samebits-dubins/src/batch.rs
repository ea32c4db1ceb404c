//! Distances and paths, for one pair of poses or for batches.

use crate::error::{check_finite, check_radius};
use crate::{Error, Path, Pose, Precision, Result};
use samebits::Device;

/// The length of the shortest path from `start` to `goal` that turns no tighter than `radius`.
///
/// It is NaN if a pose is not finite, or if they are more than 1e150 turning radii apart (1e18 in
/// `f32`).
pub fn distance<T: Precision>(start: Pose<T>, goal: Pose<T>, radius: T) -> Result<T> {
    check_radius(radius)?;
    Ok(T::length(start, goal, radius))
}

/// The snapping tolerance of this pair of poses, in the units of their coordinates.
///
/// A goal this close to the end of a much shorter path gets that path. Every path ends within twice
/// this distance of its goal.
pub fn tolerance<T: Precision>(start: Pose<T>, goal: Pose<T>, radius: T) -> Result<T> {
    check_radius(radius)?;
    Ok(T::tolerance(start, goal, radius))
}

/// The number of results for batches of these lengths. They pair up element by element, or else a
/// batch of one serves every element of the other.
#[doc(hidden)]
pub fn batch_len(first: usize, second: usize) -> Result<usize> {
    match (first, second) {
        (1, len) | (len, 1) => Ok(len),
        _ if first == second => Ok(first),
        _ => Err(Error::Unpaired { first, second }),
    }
}

/// Writes the [`distance`] of each pair to `out`. Batches pair up element by element, or else a
/// batch of one serves every element of the other.
pub fn distances<T: Precision>(
    device: &Device,
    starts: &[Pose<T>],
    goals: &[Pose<T>],
    radius: T,
    out: &mut [T],
) -> Result<()> {
    check_radius(radius)?;
    check_room(out.len(), batch_len(starts.len(), goals.len())?)?;
    Ok(T::lengths(device, (starts, goals), radius, out)?)
}

/// The [shortest path](Path::shortest) of each pair. Poses pair up as in [`distances`].
pub fn paths<T: Precision>(
    device: &Device,
    starts: &[Pose<T>],
    goals: &[Pose<T>],
    radius: T,
) -> Result<Vec<Path<T>>> {
    check_radius(radius)?;
    let mut paths = bytemuck::zeroed_vec(batch_len(starts.len(), goals.len())?);
    T::paths(device, (starts, goals), radius, bytemuck::cast_slice_mut(&mut paths))?;
    check_solved(&paths, starts, goals)?;
    Ok(paths)
}

/// Writes the pose [at](Path::at) each distance along each path to `out`. Paths and distances pair
/// up as in [`distances`].
pub fn poses_along<T: Precision>(
    device: &Device,
    paths: &[Path<T>],
    along: &[T],
    out: &mut [Pose<T>],
) -> Result<()> {
    check_room(out.len(), batch_len(paths.len(), along.len())?)?;
    Ok(T::poses(device, bytemuck::cast_slice(paths), along, out)?)
}

fn check_room(len: usize, expected: usize) -> Result<()> {
    if len == expected { Ok(()) } else { Err(Error::OutputLength { len, expected }) }
}

/// Explains the first path that has no length.
pub(crate) fn check_solved<T: Precision>(
    paths: &[Path<T>],
    starts: &[Pose<T>],
    goals: &[Pose<T>],
) -> Result<()> {
    let Some(position) = paths.iter().position(|path| path.length().into().is_nan()) else {
        return Ok(());
    };
    for (what, poses) in [("start", starts), ("goal", goals)] {
        let position = position.min(poses.len() - 1);
        check_finite(what, position, poses[position])?;
    }
    Err(Error::TooFarApart { position, limit: T::LIMIT })
}
