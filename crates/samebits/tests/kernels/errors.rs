//! Each failure has its own variant and a message that says what to change.

use crate::launch::{affine, place};
use crate::support::{devices, gpus, is_compiled};
use samebits::prelude::*;
use samebits::{Error, MAX_LEN};
use std::cell::Cell;

macro_rules! assert_fails {
    ($result:expr, $Variant:ident, $($message:tt)+) => {
        let error = $result.unwrap_err();
        assert!(matches!(error, Error::$Variant { .. }), "{error:?}");
        assert_eq!(error.to_string(), format!($($message)+));
    };
}

#[test]
fn lengths_must_match() {
    for device in devices() {
        let mut out = [9; 4];
        assert_fails!(
            affine::launch(device, &[1, 2, 3, 4], &[1, 2]).write(&mut out),
            LengthMismatch,
            "kernel `affine` runs over 4 elements, but `factor` has 2"
        );
        assert_fails!(
            affine::launch(device, &[1, 2, 3], 1).write(&mut out),
            LengthMismatch,
            "kernel `affine` runs over 3 elements, but `output` has 4"
        );
        assert_fails!(
            device.zeros::<u32>(3).unwrap().read(&mut out),
            ReadLength,
            "a buffer of 3 elements cannot be read into a slice of 4"
        );
        assert_eq!(out, [9; 4]);
    }
}

#[test]
fn a_refused_launch_leaves_every_output_alone() {
    #[kernel]
    fn twice<B: Backend>(x: U32<B>) -> (U32<B>, U32<B>) {
        (x, x)
    }

    for device in devices() {
        let mut kept = vec![9];
        assert!(twice::launch(device, &[1, 2, 3]).write((&mut kept, &mut [0; 2])).is_err());
        assert_eq!(kept, [9]);
    }
}

#[test]
fn a_launch_has_a_longest_length() {
    for device in devices() {
        for (shape, len) in [([1, MAX_LEN + 1], MAX_LEN + 1), ([1 << 40; 2], usize::MAX)] {
            assert_fails!(
                place::launch(device, shape).collect(),
                TooLong,
                "kernel `place`: `at` has {len} elements, more than the limit of 2147483648"
            );
        }
    }
}

#[test]
fn a_buffer_belongs_to_its_device() {
    let cpu = &Device::open("cpu:scalar").unwrap();
    let shared = Device::open("cpu").unwrap().upload(&[1, 2]).unwrap();
    assert_eq!(affine::launch(cpu, &shared, 2).collect().unwrap(), [3, 5]);

    for gpu in gpus("buffers of another device") {
        let twin = &Device::open(gpu.name()).unwrap();
        for (device, owner) in [(cpu, gpu), (gpu, cpu), (gpu, twin)] {
            let mut buffer = owner.upload(&[1, 2]).unwrap();
            let (runs, owner) =
                (format!("kernel `affine` runs on {}", device.name()), owner.name());
            assert_fails!(
                affine::launch(device, &buffer, 2).collect(),
                WrongDevice,
                "{runs}, but `x` belongs to another device ({owner})"
            );
            assert_fails!(
                affine::launch(device, &[1, 2, 3], 2).write(&mut buffer),
                WrongDevice,
                "{runs}, but `output` belongs to another device ({owner})"
            );
            assert_eq!(buffer.to_vec().unwrap(), [1, 2]);
        }
    }
}

#[test]
fn running_out_of_memory_leaves_the_device_usable() {
    for device in devices() {
        let name = device.name();
        for len in [1 << 58, usize::MAX] {
            let bytes = 4 * len as u128;
            assert_fails!(
                device.zeros::<u32>(len),
                OutOfMemory,
                "{name} has no room for {bytes} more bytes"
            );
        }
        assert_eq!(affine::launch(device, 2, 3).collect().unwrap(), [7]);
    }
}

#[test]
fn a_value_cannot_escape_its_loop_or_branch() {
    #[kernel]
    fn smuggle<const LOOP: bool, B: Backend>(x: U32<B>) -> U32<B> {
        let hold = Cell::new(x);
        match LOOP {
            true => Uniform::from(2).fold(x, |x, _| hold.replace(x + 1)),
            false => x.eq(0).rare(x, || hold.replace(x + 1)),
        };
        hold.get()
    }

    #[kernel]
    fn hand_on<B: Backend>(x: U32<B>) -> U32<B> {
        let hold = Cell::new(x);
        Uniform::from(3).fold(x, |sum, _| sum + hold.replace(hold.get() + 1))
    }

    let message = "kernel `smuggle` uses a value outside the loop or rare branch that computed it";
    for device in devices().iter().filter(|device| !is_compiled(device)) {
        let handed_on = hand_on::launch(device, 1).collect();
        assert!(matches!(handed_on, Err(samebits::Error::EscapedValue { kernel: "hand_on" })));
        assert_fails!(smuggle::<true>::launch(device, 1).collect(), EscapedValue, "{message}");
        assert_fails!(smuggle::<false>::launch(device, 1).collect(), EscapedValue, "{message}");
    }
}

#[test]
fn unknown_devices_list_the_names() {
    for name in ["", "gpu", "cpu:", "cpu:avx3", "cuda:-1", "opencl:x", "auto:0"] {
        assert_fails!(
            Device::open(name),
            UnknownDevice,
            "`{name}` is not a device; use auto, cpu, cpu:scalar, cpu:sse2, cpu:avx2, cpu:avx512, \
             cpu:neon, cuda[:N] or opencl[:N]"
        );
    }
}

#[test]
fn missing_devices_say_why() {
    for info in samebits::devices().into_iter().filter(|info| !info.usable) {
        let (name, reason) = (info.name, info.detail);
        assert!(!reason.is_empty());
        assert_fails!(Device::open(&name), Unavailable, "device {name} is not available: {reason}");
    }
    for name in ["cuda:999", "opencl:999"] {
        let message = Device::open(name).unwrap_err().to_string();
        assert!(message.starts_with(&format!("device {name} is not available: ")), "{message}");
    }
}

#[test]
fn thread_counts_have_a_range() {
    for threads in [0, 1025] {
        assert_fails!(
            Device::request().name("cpu").threads(threads).open(),
            ThreadCount,
            "{threads} is not a number of threads from 1 to 1024"
        );
    }
}
