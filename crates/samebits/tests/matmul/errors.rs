//! What is refused, and the forms that arguments can take.

use crate::machine::devices;
use samebits::matmul::{Matrices, matmul, product_shape};
use samebits::{Device, Error, Sink, Source};

#[test]
fn shapes_broadcast_as_in_numpy() {
    assert_eq!(product_shape(&[7, 1, 2, 3], &[5, 3, 4]).unwrap(), [7, 5, 2, 4]);
    assert_eq!(product_shape(&[1, 2, 0], &[0, 0, 4]).unwrap(), [0, 2, 4]);
    let mistakes: [(&[usize], &[usize], &str); 4] = [
        (&[3], &[3, 3], "two axes"),
        (&[2, 3], &[4, 2], "as many columns"),
        (&[2, 3, 3], &[3, 3, 3], "batch axis"),
        (&[0, 3, 3], &[2, 3, 3], "batch axis"),
    ];
    for (a, b, reason) in mistakes {
        let message = product_shape(a, b).unwrap_err().to_string();
        assert!(
            message.contains(&format!("{a:?} and {b:?}")) && message.contains(reason),
            "{message}"
        );
    }
}

#[test]
fn a_refusal_leaves_the_result_as_it_was() {
    let six = Matrices::new(Source::Slice(&[1.0f32; 6]), &[2, 3]);
    let [tall, wide] =
        [&[1 << 20, 1], &[1, 1 << 20]].map(|shape| Matrices::new(Source::Value(1.0), shape));
    let vast = Matrices::new(Source::Value(1.0), &[3, usize::MAX, 0]);
    let short = Matrices::new(Source::Slice(&[1.0; 5]), &[3, 2]);
    let cpu = Device::open("cpu").unwrap().upload(&[1.0; 6]).unwrap();
    for device in devices() {
        let mut out = device.upload(&[7.0]).unwrap();
        let mut refusal = |a, b| matmul(device, a, b, Sink::Buffer(&mut out)).unwrap_err();
        assert!(matches!(refusal(six, six), Error::MatrixShapes { .. }));
        assert!(matches!(
            refusal(six, short),
            Error::MatrixLength { argument: "b", len: 5, expected: 6 }
        ));
        assert!(matches!(refusal(tall, wide), Error::TooLong { argument: "out", .. }));
        assert!(matches!(refusal(vast, vast.transposed()), Error::TooLong { argument: "out", .. }));
        if !device.is_cpu() {
            let elsewhere = Matrices::new(Source::Buffer(&cpu), &[3, 2]);
            assert!(matches!(refusal(six, elsewhere), Error::WrongDevice { argument: "b", .. }));
        }
        assert_eq!(out.to_vec().unwrap(), [7.0]);

        let mut out = [7.0; 5];
        let error = matmul(device, six, six.transposed(), Sink::Slice(&mut out)).unwrap_err();
        assert!(matches!(error, Error::MatrixLength { argument: "out", len: 5, expected: 4 }));
        assert_eq!(out, [7.0; 5]);
    }
}

#[test]
fn a_value_fills_its_shape_and_results_go_to_host_memory() {
    let a = Matrices::new(Source::Slice(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]), &[2, 3]);
    let twos = Matrices::new(Source::Value(2.0), &[3, 1]);
    for device in devices() {
        let (mut vec, mut slice) = (vec![7.0; 9], [7.0; 2]);
        matmul(device, a, twos, Sink::Vec(&mut vec)).unwrap();
        matmul(device, a, twos, Sink::Slice(&mut slice)).unwrap();
        assert_eq!((&vec[..], slice), (&[12.0, 30.0][..], [12.0, 30.0]));
    }
}

/// Such parts of buffers are aligned for one element, but not for a GPU's wide loads and stores.
#[test]
fn arrays_may_start_at_any_element() {
    const SIDE: usize = 256;
    let len = SIDE * SIDE;
    let elements = Vec::from_iter((0..=len).map(|k| (k % 61) as f32));
    let at = |i: usize, j: usize| elements[1 + i * SIDE + j];
    let sum = |k: usize| (0..SIDE).map(|p| at(k / SIDE, p) * at(p, k % SIDE)).sum::<f32>();
    let expected = Vec::from_iter([elements[0]].into_iter().chain((0..len).map(sum)));
    for device in devices().iter().filter(|device| !device.name().starts_with("cpu:s")) {
        let [buffer, mut out] = [(); 2].map(|()| device.upload(&elements).unwrap());
        let part = buffer.slice(1..).unwrap();
        let square = Matrices::new(part.source(), &[SIDE, SIDE]);
        matmul(device, square, square, out.slice_mut(1..).unwrap().sink()).unwrap();
        assert!(out.to_vec().unwrap() == expected, "{device}");
    }
}
