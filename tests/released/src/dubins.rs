//! What the examples leave out of `samebits-dubins`.

use crate::implement;
use samebits::{Buffer, Device};
use samebits_dubins::*;
use std::fmt::{Debug, Display};
use std::num::NonZero;
use std::ops::Range;

implement!(Direction, Neighbor<f32>, Path<f32>, Path<f64> => Copy + Debug + PartialEq + Send + Sync);
implement!(Word => Copy + Debug + Display + Eq + std::hash::Hash);
implement!(Index<f32>, Index<f64> => Clone + Debug + Send + Sync);
implement!(Error => std::error::Error + From<samebits::Error> + Send + Sync + 'static);

fn batches<T: Precision>(device: &Device, pose: Pose<T>, x: T) -> Result<()> {
    let _: [T; 2] = [distance(pose, pose, x)?, tolerance(pose, pose, x)?];
    let found: Vec<Path<T>> = paths(device, &[pose], &[pose], x)?;
    let path = found[0];
    let _: [[T; 3]; 3] = [path.start(), path.segments(), path.at(x)];
    let _: [T; 2] = [path.length(), path.radius()];
    let (Word::Lsl | Word::Rsr | Word::Lsr | Word::Rsl | Word::Lrl | Word::Rlr) = path.word();
    poses_along(device, &found, &[x], &mut [pose])
}

fn kernel(device: &Device, poses: &Buffer<Pose<f32>>) -> samebits::Result<Vec<f32>> {
    shortest_length::<f32>::launch(device, poses, poses, 1.0).collect()
}

fn index<T: Precision>(pose: Pose<T>, x: T, n: NonZero<usize>, way: Direction) -> Result<()> {
    let (Direction::From | Direction::To) = way;
    let mut index = Index::new(x)?.with_threads(n);
    let _: Range<usize> = index.add(&[pose])?;
    let _: (T, &[Pose<T>]) = (index.radius(), index.poses());
    let _: (usize, bool) = (index.len(), index.is_empty());
    let _: Vec<Neighbor<T>> = index.within(pose, x, way)?;
    let _: Vec<Neighbor<T>> = index.nearest_each(&[pose], n.get(), way)?;
    let _: Vec<Vec<Neighbor<T>>> = index.within_each(&[pose], x, way)?;
    _ = Neighbor { distance: x, id: n.get() };
    Ok(())
}
