//! Integer sums and counts are exact, or else refused.

use crate::support::Scalar;
use crate::{added, devices_for};
use fastrand::Rng;
use samebits::scatter::{Addend, bincount};
use samebits::{Error, Sink, Source};

fn check<V: Addend + Scalar + Into<i128> + TryFrom<i128> + PartialEq>(ends: [V; 2]) {
    let (rng, devices) = (&mut Rng::with_seed(1), devices_for::<V>());
    let of = |n: i128| V::try_from(n).ok();
    let mut specials = V::specials();
    specials.extend((0..100).map(|_| V::random(rng)));
    let mut pick = || *rng.choice(&specials).unwrap();
    let all: Vec<[V; 4]> = (0..5000).map(|_| [pick(), pick(), pick(), pick()]).collect();
    let total = |terms: &[V; 4]| of(terms.iter().map(|&n| n.into()).sum());
    let (fitting, mut others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|terms| total(terms).is_some());
    let run = |device, bins: &[[V; 4]], spread: usize| {
        let mut old = vec![ends[1]; bins.len() * spread];
        bins.iter().enumerate().for_each(|(k, terms)| old[k * spread] = terms[0]);
        let indices: Vec<_> = (0..3 * bins.len()).map(|k| (k / 3 * spread) as i32).collect();
        let values: Vec<_> = bins.iter().flat_map(|terms| terms[1..].to_vec()).collect();
        added(device, &old, 1, &indices, &values)
    };
    others.truncate(6);
    for (end, step) in ends.into_iter().zip([-1, 1]) {
        others.extend(of(step).zip(of(0)).map(|(step, zero)| [end, zero, step, zero]));
    }
    let expected: Vec<_> = fitting.iter().flat_map(total).collect();
    for device in &devices {
        for spread in [1, 20] {
            let found = run(device, &fitting, spread).unwrap();
            assert!(found.iter().step_by(spread).eq(&expected), "{device}");
            for &other in &others {
                let refused = run(device, &[fitting[0], other, fitting[1], other], spread);
                let is_named =
                    matches!(refused, Err(Error::BinOverflow { bin, .. }) if bin == spread);
                assert!(is_named, "{device}: {other:?} gives {refused:?}");
            }
        }
    }
}

#[test]
fn only_a_total_that_does_not_fit_is_refused() {
    check([i32::MIN, i32::MAX]);
    check([u32::MIN, u32::MAX]);
    check([i64::MIN, i64::MAX]);
    check([u64::MIN, u64::MAX]);
}

/// A GPU takes these bins in two passes.
#[test]
fn an_overflow_in_the_last_bin_leaves_the_first_alone() {
    let len = (1 << 21) + 2;
    let (indices, mut old) =
        ((0..len as u32 / 2).map(|k| 2 * k + 1).collect::<Vec<_>>(), vec![0i64; len]);
    let values = vec![1; len / 2];
    for device in devices_for::<i64>().iter().filter(|device| !device.is_cpu()) {
        let mut run = |last| {
            old[len - 1] = last;
            let mut target = device.upload(&old).unwrap();
            let (indices, values) = (Source::Slice(&indices), Source::Slice(&values));
            let outcome =
                samebits::scatter::add_at(device, Sink::Buffer(&mut target), indices, values);
            (outcome.is_ok(), target.to_vec().unwrap()[..len - 1].iter().sum::<i64>())
        };
        assert_eq!((run(i64::MAX), run(0)), ((false, 0), (true, len as i64 / 2 - 1)));
    }
}

#[test]
fn bincount_counts_and_weighs() {
    let rng = &mut Rng::with_seed(2);
    let indices: Vec<_> = (0..300_001).map(|_| rng.u64(..40) * rng.u64(..3)).collect();
    let mut expected = vec![0u64; 79];
    indices.iter().for_each(|&index| expected[index as usize] += 1);
    for device in &devices_for::<f32>() {
        let (mut counts, mut sums) = (vec![7; 200], device.upload(&[9.0f32]).unwrap());
        bincount(device, Source::Slice(&indices), Source::Value(1), 5, Sink::Vec(&mut counts))
            .unwrap();
        assert_eq!(counts, expected, "{device}");
        let (indices, weights) = (Source::Slice(&[2, 0, 2]), Source::Slice(&[0.5, 4.0, 1.0]));
        bincount(device, indices, weights, 4, Sink::Buffer(&mut sums)).unwrap();
        assert_eq!(sums.to_vec().unwrap(), [4.0, 0.0, 1.5, 0.0]);
        for min_len in [2, 0] {
            let none = Source::<i32>::Slice(&[]);
            bincount(device, none, Source::Value(1.0), min_len, Sink::Buffer(&mut sums)).unwrap();
            assert_eq!(sums.to_vec().unwrap(), vec![0.0; min_len]);
        }
    }
}
