//! A user's structs as records, as a loop's state, and as groups of parameters.

use crate::support::{LENGTHS, Scalar, assert_same, devices, devices_for};
use fastrand::Rng;
use samebits::prelude::*;
use samebits::{Argument, Error, Host, Result};

/// C leaves a gap after `mass`, and another at the end.
#[derive(Clone, Copy, Record)]
struct Particle<B: Backend> {
    mass: F32<B>,
    position: [F64<B>; 2],
    spin: C32<B>,
    serial: I64<B>,
    hits: U32<B>,
}

/// Sixteen bytes, of which a CPU must not take the halves for neighbouring records.
#[derive(Clone, Copy, Record)]
struct Tagged<B: Backend> {
    value: F64<B>,
    tag: Tag<B>,
}

#[derive(Clone, Copy, Record)]
struct Tag<B: Backend>(I32<B>, F32<B>);

#[derive(Clone, Copy, Record)]
struct Line<T: Float, const N: usize, B: Backend> {
    slope: Real<T, B>,
    offsets: [Real<T, B>; N],
}

fn particle(rng: &mut Rng) -> PlainParticle {
    let mut single = || f32::random(rng).stored();
    let (mass, spin) = (single(), samebits::num_complex::Complex::new(single(), single()));
    let position = [f64::random(rng).stored(), f64::random(rng).stored()];
    PlainParticle { mass, position, spin, serial: rng.i64(..), hits: rng.u32(..), ..<_>::default() }
}

#[test]
fn a_plain_struct_has_the_layout_of_c() {
    use std::mem::offset_of;
    let offsets = [offset_of!(PlainParticle, position), offset_of!(PlainParticle, hits)];
    assert_eq!((offsets, size_of::<PlainParticle>()), ([8, 40], 48));
    assert_eq!(size_of::<PlainLine<f64, 3>>(), 32);
}

/// Each field is also returned alone, so that a fault in a store cannot undo one in a load.
#[test]
fn mixed_fields_are_loaded_broadcast_gathered_and_stored() -> Result<()> {
    #[kernel]
    fn collide<B: Backend>(
        own: &mut Particle<B>,
        single: Particle<B>,
        table: Table<Particle<B>>,
        index: U32<B>,
    ) -> (Particle<B>, Tagged<B>, F64<B>) {
        let (other, before) = (table.get(index), *own);
        (own.position, own.hits) = ([other.position[1], single.position[0]], own.hits + other.hits);
        let tagged = Tagged { value: before.position[0], tag: Tag(other.hits.cast(), before.mass) };
        (Particle { spin: single.spin, ..other }, tagged, before.position[1])
    }

    let rng = &mut Rng::with_seed(1);
    let (table, single) = (Vec::from_iter((0..37).map(|_| particle(rng))), particle(rng));
    for len in LENGTHS {
        let each: Vec<_> = (0..len).map(|_| particle(rng)).collect();
        let indices: Vec<_> = (0..len).map(|_| rng.u32(..37)).collect();
        let expect = |(own, &index): (&PlainParticle, &u32)| {
            let other = table[index as usize];
            let (position, hits) =
                ([other.position[1], single.position[0]], own.hits.wrapping_add(other.hits));
            (
                PlainParticle { position, hits, ..*own },
                PlainParticle { spin: single.spin, ..other },
                PlainTagged { value: own.position[0], tag: PlainTag(other.hits as i32, own.mass) },
                own.position[1],
            )
        };
        let expected: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            each.iter().zip(&indices).map(expect).collect();
        for device in devices_for::<f64>() {
            let mut updated = each.clone();
            let found =
                collide::launch(device, &mut updated, single, &table, &indices).collect()?;
            assert_same(&updated, &expected.0, device);
            assert_same(&found.0, &expected.1, device);
            assert_same(&found.1, &expected.2, device);
            assert_same(&found.2, &expected.3, device);
        }
    }
    Ok(())
}

/// A GPU may send records of this size through shared memory if rows are whole blocks.
#[test]
fn arrays_of_mixed_structs_keep_their_places_and_one_nan() -> Result<()> {
    #[kernel]
    fn reverse<B: Backend>(_at: Index<B>, [a, b, c, d]: [Tagged<B>; 4]) -> [Tagged<B>; 4] {
        [d, c, b, a]
    }

    let tagged = |k: i32| PlainTagged { value: k.into(), tag: PlainTag(-k, 0.5 * k as f32) };
    let mut rows: Vec<_> = (0..512).map(|k| [0, 1, 2, 3].map(|m| tagged(4 * k + m))).collect();
    let mut expected: Vec<_> = rows.iter().map(|&[a, b, c, d]| [d, c, b, a]).collect();
    let nans = |double, single| PlainTagged { value: double, tag: PlainTag(-1, single) };
    rows[9][0] = nans(f64::from_bits(u64::MAX), f32::from_bits(u32::MAX));
    expected[9][3] = nans(f64::NAN.stored(), f32::NAN.stored());
    for device in devices_for::<f64>() {
        assert_same(&reverse::launch(device, [2, 256], &rows).collect()?, &expected, device);
    }
    Ok(())
}

#[test]
fn a_sum_goes_field_by_field() -> Result<()> {
    #[kernel]
    fn same<B: Backend>(tagged: Tagged<B>) -> Tagged<B> {
        tagged
    }

    let terms = [(1.0, 1e8), (2.0, 1.0), (4.0, -1e8)];
    let terms = terms.map(|(value, single)| PlainTagged { value, tag: PlainTag(-3, single) });
    let total = |single| PlainTagged { value: 7.0, tag: PlainTag(-9, single) };
    for device in devices_for::<f64>() {
        assert_eq!(same::launch(device, &terms).sum()?, total(0.0), "{device}");
        assert_eq!(same::launch(device, &terms).sum_compensated()?, total(1.0), "{device}");
    }
    Ok(())
}

#[test]
fn a_struct_is_carried_through_loops_and_branches() -> Result<()> {
    #[derive(Clone, Copy, Value)]
    struct Orbit<B: Backend> {
        line: Line<f32, 1, B>,
        steps: U32<B>,
        escaped: Mask<B>,
    }

    #[kernel]
    fn escape<B: Backend>(line: Line<f32, 1, B>, most: Uniform<B>) -> (Line<f32, 1, B>, U32<B>) {
        let start = Orbit { line, steps: 0.into(), escaped: false.into() };
        let end = most.fold(start, |orbit, _| {
            let Line { slope, offsets: [x] } = orbit.line;
            let line = Line { slope, offsets: [slope * x] };
            let next = Orbit { line, steps: orbit.steps + 1, escaped: (slope * x).gt(100.0) };
            orbit.escaped.select(orbit, next)
        });
        (end.escaped.rare(end.line, || Line { slope: 0.0.into(), ..end.line }), end.steps)
    }

    let line = |slope, x| PlainLine { slope, offsets: [x] };
    for device in devices() {
        let found =
            escape::launch(device, &[line(2.0, 1.0), line(0.5, 1024.0 / 8.0)], 9).collect()?;
        assert_eq!(found, (vec![line(0.0, 128.0), line(0.5, 0.25)], vec![7, 9]), "{device}");
    }
    assert_eq!(escape::call(line(3.0, 1.0), 2), (line(3.0, 9.0), 2));
    Ok(())
}

#[derive(Clone, Copy, Arguments)]
struct Matrix<T: Float, B: Backend> {
    values: Table<Real<T, B>>,
    columns: Uniform<B>,
}

#[derive(Clone, Copy, Arguments)]
struct Product<B: Backend> {
    at: Index<B>,
    matrix: Matrix<f32, B>,
    bias: F32<B>,
}

#[kernel]
fn multiply<B: Backend>(gain: F32<B>, product: Product<B>, vector: Table<F32<B>>) -> F32<B> {
    let Product { at, matrix: Matrix { values, columns }, bias } = product;
    let term = |k| values.get(at.element() * columns + k) * vector.at(k);
    gain * columns.fold(bias, |sum, k| sum + term(k))
}

#[test]
fn a_group_takes_the_usual_argument_in_each_field() -> Result<()> {
    fn two_columns(values: &Buffer<f32>) -> impl Argument<'_, Matrix<f32, Host>> + Copy {
        MatrixArgs { values, columns: 2 }
    }

    let (values, vector) = ([1.0, 2.0, 3.0, 4.0], [10.0, 1.0]);
    for device in devices() {
        let buffer = device.upload(&values)?;
        let matrix = two_columns(&buffer);
        let each = ProductArgs { at: 2, matrix, bias: &[100.0, 200.0] };
        assert_eq!(multiply::launch(device, 2.0, each, &vector).collect()?, [224.0, 468.0]);
        let shared = ProductArgs { at: 2, matrix, bias: 0.5 };
        assert_eq!(multiply::launch(device, 1.0, shared, &vector).collect()?, [12.5, 34.5]);

        let short = ProductArgs { at: 2, matrix, bias: &[0.0] };
        let error = multiply::launch(device, 1.0, short, &vector).collect().unwrap_err();
        assert!(matches!(error, Error::LengthMismatch { argument: "bias", .. }), "{error}");
    }
    let one =
        ProductArgs { at: 1, matrix: MatrixArgs { values: &values[..], columns: 2 }, bias: 1.0 };
    assert_eq!(multiply::call(1.0, one, &vector), 35.0);
    Ok(())
}
