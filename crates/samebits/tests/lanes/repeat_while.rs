//! Loops that each lane leaves on its own.

use crate::support::{LENGTHS, devices, is_compiled};
use samebits::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static STEPS: AtomicU32 = AtomicU32::new(0);

/// The steps in which `n` reaches 1, which 0 never does.
#[kernel(helper)]
fn collatz<B: Backend>(n: U32<B>) -> U32<B> {
    let step = |(n, steps): (U32<B>, U32<B>)| {
        assert!(STEPS.fetch_add(1, Relaxed) < 10_000_000, "a lane that does not count keeps going");
        ((n & 1).eq(0).select(n / 2, 3 * n + 1), steps + 1)
    };
    Mask::repeat_while((n, U32::from(0)), |(n, _)| n.ne(1), step).1
}

/// Only lanes that a GPU would not run ask for the steps of 0.
#[kernel]
fn nested<B: Backend>(at: Index<B>) -> [U32<B>; 3] {
    let few = at.column() % 7;
    let step = |(n, sum): (U32<B>, U32<B>)| (n - 1, sum + collatz(n));
    [
        collatz(at.columns() - at.column()),
        few.ne(0).rare(U32::from(99), || collatz(few)),
        Mask::repeat_while((few, U32::from(0)), |(n, _)| n.ne(0), step).1,
    ]
}

#[test]
fn only_lanes_that_count_keep_a_loop_going() {
    let next = |&n: &u32| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    let steps = |n: u32| std::iter::successors(Some(n), next).count() as u32 - 1;
    for len in LENGTHS {
        let of = |k: u32| {
            let few = k % 7;
            [
                steps(len as u32 - k),
                if few == 0 { 99 } else { steps(few) },
                (1..=few).map(steps).sum(),
            ]
        };
        let expected: Vec<_> = (0..len as u32).map(of).collect();
        for device in devices() {
            assert_eq!(nested::launch(device, len).collect().unwrap(), expected, "{device}");
        }
    }
    assert!(STEPS.load(Relaxed) > 1000 || !devices().iter().any(is_compiled));
}
