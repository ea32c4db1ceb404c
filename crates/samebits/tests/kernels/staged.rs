//! A staged loop reads what plain slices do.

use crate::support::{assert_same, devices};
use samebits::prelude::*;
use std::cell::Cell;

/// Each step reads three windows, of records that move 4, 16 and 8 bytes at a time.
#[kernel]
fn windowed<B: Backend>(
    at: Index<B>,
    steps: Uniform<B>,
    len: Uniform<B>,
    starts: Table<U32<B>>,
    triples: Table<[U32<B>; 3]>,
    octets: Table<[U32<B>; 8]>,
    longs: Table<U64<B>>,
) -> U32<B> {
    let windows = |step| {
        let start = starts.uniform_at(at.row() + step);
        (triples.slice(start, len), octets.slice(start, 5.into()), longs.slice(step, 1.into()))
    };
    let mut hash = U32::from(0);
    steps.repeat_staged::<2, _, _>(&mut hash, windows, |hash, step, (triples, octets, longs)| {
        let (near, far) = (at.column() + step - 2, at.column() * 7);
        let words = [
            triples.get(near)[2],
            triples.slice(3.into(), 1000.into()).get(far)[0],
            triples.len().into(),
            octets.get(near)[7],
            longs.get(near).cast(),
        ];
        *hash = words.into_iter().fold(*hash, |hash, word| hash * 31 + word);
    });
    hash
}

/// The records of a slice, or else the one that an empty slice reads.
fn slice<T>(table: &[T], start: u32, len: u32) -> &[T] {
    let start = (start as usize).min(table.len() - 1);
    &table[start..table.len().min(start + len.max(1) as usize)]
}

fn read<T: Copy>(records: &[T], index: u32) -> T {
    records[(index as usize).min(records.len() - 1)]
}

#[test]
fn windows_of_any_length_read_as_slices_do() {
    let mut rng = fastrand::Rng::with_seed(1);
    let triples: Vec<[u32; 3]> = (0..3000).map(|_| std::array::from_fn(|_| rng.u32(..))).collect();
    let octets: Vec<[u32; 8]> = (0..2000).map(|_| std::array::from_fn(|_| rng.u32(..))).collect();
    let longs: Vec<u64> = (0..20).map(|_| rng.u64(..)).collect();
    let mut starts = vec![0, 2999, 3000, u32::MAX, 1997];
    starts.extend((0..40).map(|_| rng.u32(..3000)));
    let truth = |row: u32, column: u32, steps: u32, len: u32| {
        (0..steps).fold(0u32, |hash, step| {
            let (start, near) = (read(&starts, row + step), (column + step).wrapping_sub(2));
            let window = slice(&triples, start, len);
            let words = [
                read(window, near)[2],
                read(slice(window, 3, 1000), column * 7)[0],
                len.min(3000u32.saturating_sub(start)),
                read(slice(&octets, start, 5), near)[7],
                read(&longs, step) as u32,
            ];
            words.into_iter().fold(hash, |hash, word| hash.wrapping_mul(31).wrapping_add(word))
        })
    };
    // These stage many steps at a time, few with several rounds of copying, and none.
    for len in [0, 1, 200, 1900, 4000, u32::MAX] {
        for (columns, steps) in [(512, 37), (256, 16), (256, 1), (256, 0), (64, 21), (300, 5)] {
            let expected: Vec<_> =
                (0..3 * columns).map(|k| truth(k / columns, k % columns, steps, len)).collect();
            for device in devices() {
                let size = [3, columns as usize];
                let launch =
                    windowed::launch(device, size, steps, len, &starts, &triples, &octets, &longs);
                assert_same(&launch.collect().unwrap(), &expected, (device, len, columns, steps));
            }
        }
    }
}

#[test]
fn a_loop_that_not_all_threads_reach_reads_in_place() {
    #[kernel(helper)]
    fn total<B: Backend>(table: Table<U32<B>>, each: impl Fn(U32<B>) -> U32<B>) -> U32<B> {
        let (mut sum, window) = (U32::from(0), |k| table.slice(k, 1.into()));
        table.len().repeat_staged::<1, _, _>(&mut sum, window, |sum, _, window| {
            *sum += each(window.at(0.into()));
        });
        sum
    }

    #[kernel]
    fn nested<B: Backend>(at: Index<B>, table: Table<U32<B>>) -> U32<B> {
        let squared = total(table, |x| x * total(table, |y| y));
        (at.column() % 3).eq(0).rare(squared, || total(table, |x| x + at.column()))
    }

    let table: Vec<u32> = (1..=20).collect();
    let expected: Vec<_> =
        (0..256).map(|k| if k % 3 == 0 { 210 + 20 * k } else { 44_100 }).collect();
    for device in devices() {
        assert_same(&nested::launch(device, 256, &table).collect().unwrap(), &expected, device);
    }
}

#[test]
fn a_window_that_grows_when_asked_again_stays_in_its_own_memory() {
    #[kernel]
    fn fickle<B: Backend>(at: Index<B>, ones: Table<U32<B>>, twos: Table<U32<B>>) -> [U32<B>; 2] {
        let (len, longer) = (Cell::new(Uniform::from(1)), Uniform::from(64));
        let first = Uniform::from(0);
        let windows = |_| (ones.slice(first, len.replace(longer)), twos.slice(first, 4.into()));
        let mut sums = [U32::from(0); 2];
        Uniform::from(3).repeat_staged::<1, _, _>(&mut sums, windows, |sums, _, (ones, twos)| {
            *sums = [sums[0] + ones.get(at.column()), sums[1] + twos.get(at.column())];
        });
        sums
    }

    // However long a slice of either table is, it holds only that table's number.
    for device in devices() {
        let sums = fickle::launch(device, 256, &[1; 64], &[2; 4]).collect().unwrap();
        assert_same(&sums, &[[3, 6]; 256], device);
    }
}
