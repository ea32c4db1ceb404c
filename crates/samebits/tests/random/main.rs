//! Random numbers: Philox's known answers, the variates' statistics, and their bits on every device.

#![deny(unsafe_code)]
#![allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]

mod bits;
mod definition;
#[path = "../kernels/machine.rs"]
mod machine;
mod statistics;
#[path = "../kernels/support.rs"]
#[allow(dead_code)]
mod support;

use samebits::random::Generator;
use samebits::{Device, Element, Result, Sink};

type Draw<'a, E> = &'a dyn Fn(&mut Generator, &Device, usize, Sink<E>) -> Result<()>;

fn drawn<E: Element>(
    mut generator: Generator,
    device: &Device,
    len: usize,
    draw: Draw<E>,
) -> Vec<E> {
    let mut variates = Vec::new();
    draw(&mut generator, device, len, Sink::Vec(&mut variates)).unwrap();
    variates
}

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}
