//! Counted loops and rare branches.

use crate::support::{agreed, devices, is_compiled};
use samebits::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering};

#[test]
fn state_may_be_permuted_and_hold_masks() {
    #[kernel]
    fn shuffle<B: Backend>(x: U32<B>, count: Uniform<B>) -> [U32<B>; 5] {
        let start = ([x, x + 1, x + 2], (x & 1).eq(0), Mask::from(false));
        let ([a, b, c], p, q) = count.fold(start, |([a, b, c], p, q), counter| {
            ([b, p.select(c + counter, c), a], q ^ a.lt(b), p)
        });
        [a, b, c, p.select(1, 0), q.select(1, 0)]
    }

    let inputs: Vec<u32> = (0..40).collect();
    for count in [0, 1, 2, 3, 50] {
        let found = agreed::<u32, _, _>(&inputs, |d, x| shuffle::launch(d, x, count).collect());
        for (&x, found) in inputs.iter().zip(found) {
            let (mut a, mut b, mut c, mut p, mut q) = (x, x + 1, x + 2, x % 2 == 0, false);
            for counter in 0..count {
                (a, b, c, p, q) = (b, if p { c + counter } else { c }, a, q ^ (a < b), p);
            }
            assert_eq!(found, [a, b, c, p.into(), q.into()], "{x}, {count}");
        }
    }
}

#[test]
fn loops_nest_and_take_their_counts_from_tables() {
    #[kernel]
    fn ragged<B: Backend>(at: Index<B>, counts: Table<U32<B>>) -> U32<B> {
        counts.uniform_at(at.row()).fold(at.column(), |hash, outer| {
            outer.fold(hash + 1, |hash, inner| hash * 3 + outer * inner)
        })
    }

    let counts = [3, 0, 1, 6];
    let truth = |k: u32| {
        (0..counts[k as usize / 19]).fold(k % 19, |hash, outer| {
            (0..outer).fold(hash + 1, |hash, inner| hash * 3 + outer * inner)
        })
    };
    for device in devices() {
        let found = ragged::launch(device, [4, 19], &counts).collect().unwrap();
        assert_eq!(found, (0..4 * 19).map(truth).collect::<Vec<_>>(), "{device}");
    }
}

#[test]
fn an_unrolled_loop_takes_every_step_once_and_in_order() {
    #[kernel]
    fn hashed<B: Backend>(at: Index<B>, state: &mut [U32<B>; 2]) {
        at.row().repeat::<4, _>(state, |[a, b], step| (*a, *b) = (*b * 31 + step, *a));
    }

    let truth = |k: u32| (0..k / 3).fold([k, 7], |[a, b], step| [b * 31 + step, a]);
    for device in devices() {
        let mut state: Vec<_> = (0..33).map(|k| [k, 7]).collect();
        hashed::launch(device, [11, 3], &mut state).run().unwrap();
        assert_eq!(state, (0..33).map(truth).collect::<Vec<_>>(), "{device}");
    }
}

#[test]
fn rare_branches_nest_and_equal_a_select() {
    #[kernel]
    fn branch<B: Backend>(x: U32<B>, count: Uniform<B>) -> [U32<B>; 2] {
        let usual = [x, x + 1];
        (x % 5).eq(0).rare(usual, || {
            (x % 3).eq(0).rare([usual[1], usual[0]], || count.fold(usual, |[a, b], _| [b, a + b]))
        })
    }

    let inputs: Vec<u32> = (0..100).chain([1; 40]).chain([15; 40]).collect();
    let found = agreed::<u32, _, _>(&inputs, |d, x| branch::launch(d, x, 2).collect());
    for (&x, found) in inputs.iter().zip(found) {
        let truth = match (x % 5, x % 3) {
            (0, 0) => [2 * x + 1, 3 * x + 2],
            (0, _) => [x + 1, x],
            _ => [x, x + 1],
        };
        assert_eq!(found, truth, "{x}");
    }
}

#[test]
fn a_cpu_skips_a_branch_that_no_element_needs() {
    static TAKEN: AtomicU32 = AtomicU32::new(0);

    #[kernel]
    fn guarded<B: Backend>(x: U32<B>) -> U32<B> {
        x.eq(0).rare(x, || {
            TAKEN.fetch_add(1, Ordering::Relaxed);
            x + 7
        })
    }

    for device in devices().iter().filter(|device| is_compiled(device)) {
        let mut x = [1; 67];
        assert_eq!(guarded::launch(device, &x).collect().unwrap(), x);
        assert_eq!(TAKEN.load(Ordering::Relaxed), 0, "{device}");
        x[20] = 0;
        assert_eq!(guarded::launch(device, &x).collect().unwrap()[19..22], [1, 7, 1]);
        assert_eq!(TAKEN.swap(0, Ordering::Relaxed), 1, "{device}");
    }
}

#[test]
fn no_device_enters_a_branch_that_no_element_needs() {
    #[kernel]
    fn guarded<B: Backend>(x: U32<B>, count: Uniform<B>) -> U32<B> {
        x.eq(0).rare(x, || count.fold(x, |x, _| count.fold(x, |x, k| x * x + k)))
    }

    // The branch would take 2^64 steps.
    for device in devices() {
        assert_eq!(guarded::launch(device, &[1; 300], u32::MAX).collect().unwrap(), [1; 300]);
    }
}
