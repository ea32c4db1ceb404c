//! The index of a grid, and the rules at its edges.

use crate::support::devices;
use samebits::Error;
use samebits::prelude::*;

#[kernel]
fn place<B: Backend>(at: Index3<B>) -> [U32<B>; 7] {
    let [a, b, c, d, e] =
        [at.plane(), at.row(), at.planes(), at.rows(), at.columns()].map(U32::from);
    [a, b, at.column(), c, d, e, at.element()]
}

#[test]
fn an_index_knows_its_place_and_the_shape() {
    let of = |k: u32| [k / 95, k / 19 % 5, k % 19, 3, 5, 19, k];
    let expected: Vec<_> = (0..3 * 5 * 19).map(of).collect();
    for device in devices() {
        assert_eq!(place::launch(device, [3, 5, 19]).collect().unwrap(), expected, "{device}");
        assert_eq!(place::launch(device, [5, 19]).collect().unwrap()[40], [0, 2, 2, 1, 5, 19, 40]);
        assert_eq!(place::launch(device, 19).collect().unwrap()[4], [0, 0, 4, 1, 1, 19, 4]);
        assert!(place::launch(device, [usize::MAX, 7, 0]).collect().unwrap().is_empty());
        let refused = place::launch(device, [1 << 40, 1 << 40, 2]).collect();
        assert!(matches!(refused, Err(Error::TooLong { argument: "at", .. })));
    }
}

const OUTSIDE: u32 = u32::MAX;

#[kernel]
fn around<B: Backend>(
    at: Index3<B>,
    grid: Table<U32<B>>,
    plane: Uniform<B>,
    row: Uniform<B>,
    column: Uniform<B>,
) -> [U32<B>; 7] {
    use Boundary::*;
    let (offset, constant) = ([plane, row, column], Constant(OUTSIDE.into()));
    let [a, b, c, d, e] =
        [Clamp, Wrap, Mirror, Reflect, constant].map(|rule| grid.neighbours(at, rule).get(offset));
    [
        a,
        b,
        c,
        d,
        e,
        grid.neighbours(at, [constant, Wrap]).get([row, column]),
        grid.neighbours(at, Mirror).get([-2]),
    ]
}

/// The place that each rule gives, from one period of the padded axis written out.
fn padded(rule: usize, place: i64, len: usize) -> Option<usize> {
    let period: Vec<_> = match rule {
        0 => return Some(place.clamp(0, len as i64 - 1) as usize),
        1 => (0..len).collect(),
        2 => (0..len).chain((1..len - 1).rev()).collect(),
        3 => (0..len).chain((0..len).rev()).collect(),
        _ => return usize::try_from(place).ok().filter(|&place| place < len),
    };
    Some(period[place.rem_euclid(period.len() as i64) as usize])
}

#[test]
fn neighbours_follow_their_rule_at_any_distance() {
    let offsets = [
        [0, 0, 0],
        [0, 0, 1],
        [0, -1, 0],
        [1, 1, -1],
        [-4, 7, -40],
        [i32::MIN, i32::MAX, i32::MIN],
    ];
    for shape @ [planes, rows, columns] in [[1, 1, 1], [2, 1, 2], [3, 4, 5], [3, 3, 67]] {
        let grid: Vec<_> = (0..(planes * rows * columns) as u32).collect();
        for offset @ [plane, row, column] in offsets {
            let of = |&k: &u32| {
                let at = [
                    k as usize / (rows * columns),
                    k as usize / columns % rows,
                    k as usize % columns,
                ];
                let read = |offset: [i32; 3], rules: [usize; 3]| {
                    let along = |axis: usize| {
                        padded(rules[axis], at[axis] as i64 + i64::from(offset[axis]), shape[axis])
                    };
                    let element =
                        (0..3).try_fold(0, |k, axis| Some(k * shape[axis] + along(axis)?));
                    element.map_or(OUTSIDE, |k| k as u32)
                };
                std::array::from_fn::<_, 7, _>(|k| match k {
                    5 => read([0, row, column], [0, 4, 1]),
                    6 => read([0, 0, -2], [2; 3]),
                    rule => read(offset, [rule; 3]),
                })
            };
            let expected: Vec<_> = grid.iter().map(of).collect();
            for device in devices() {
                let found =
                    around::launch(device, shape, &grid, plane as u32, row as u32, column as u32);
                assert_eq!(found.collect().unwrap(), expected, "{device} {shape:?} {offset:?}");
            }
        }
    }
}

#[test]
fn a_table_of_another_shape_is_still_read_within_itself() {
    for device in devices() {
        for len in [0, 1, 17, 100] {
            let all = [vec![7; len], vec![8; 300]].concat();
            let found = around::launch(device, [2, 3, 50], &all[..len], 0, 1, 1).collect().unwrap();
            assert!(!found.as_flattened().contains(&8), "{device}");
        }
    }
}
