//! Tests of programs for blocks, on each GPU.

use super::argument::{reads, updates, writes};
use crate::device::{Blocks, Slot};
use crate::trace::{Block, Tracer};
use crate::{Device, F32, F64, U32};
use std::cell::Cell;
use std::io::Write;

fn gpus() -> Vec<Device> {
    let gpus: Vec<_> = ["cuda", "opencl"].iter().flat_map(|name| Device::open(name)).collect();
    if gpus.is_empty() {
        // Unlike `eprintln!`, this is not captured.
        std::io::stderr().write_all(b"skipped: there is no CUDA or OpenCL device\n").unwrap();
    }
    gpus
}

#[test]
fn threads_share_memory_in_a_loop() {
    const THREADS: usize = 64;
    let (count, rounds) = (3, 5);
    let traces = Cell::new(0);
    // In each round the block reverses its values, and each adds a multiple of another.
    let body = |block: &Block| {
        traces.set(traces.get() + 1);
        let (thread, shared) = (block.thread(), block.shared::<F64<Tracer>>(THREADS));
        let element = block.number() * THREADS as u32 + thread;
        let pair = block.array::<F64<Tracer>>(0).at(element * 2).load_run(2);
        let mut state = [pair[0] - pair[1]];
        block.repeat(block.count(2), &mut state, |state, _| {
            shared.at(thread).store(state[0]);
            block.barrier();
            let own = shared.at(THREADS as u32 - 1 - thread).load();
            let other = shared.at((THREADS as u32 - 1 - thread) ^ 5).load();
            block.barrier();
            state[0] = own + other * block.value::<F64<Tracer>>(3);
        });
        block.when(thread.ne(7), || block.array(1).at(element).store(state[0]));
    };
    let input: Vec<f64> = (0..2 * count * THREADS).map(|k| (k * k % 1009) as f64).collect();
    let mut expected: Vec<_> = input.chunks(2).map(|pair| pair[0] - pair[1]).collect();
    for _ in 0..rounds {
        expected.chunks_mut(THREADS).for_each(<[f64]>::reverse);
        expected = (0..expected.len()).map(|k| expected[k] + expected[k ^ 5] * 3.0).collect();
    }
    expected.chunks_mut(THREADS).for_each(|block| block[7] = -1.0);
    for device in gpus().iter().filter(|device| device.has_f64()) {
        traces.set(0);
        for _ in 0..2 {
            let mut output = vec![-1.0; count * THREADS];
            let factor = Slot::Shared(3f64.to_ne_bytes().into());
            let slots = &mut [reads(&input), updates(&mut output), Slot::Count(rounds), factor];
            let blocks = Blocks { name: "mix", count, threads: THREADS, resident: 0 };
            // SAFETY: each thread reads its own pair and writes its own element.
            unsafe { device.run_blocks(blocks, &(), slots, &body) }.unwrap();
            assert_eq!(output, expected, "{device}");
        }
        assert_eq!(traces.get(), 1);
    }
}

#[test]
fn a_block_can_share_all_that_its_limits_allow_and_no_more() {
    for device in gpus() {
        let most = device.block_limits().unwrap().shared_bytes / 4;
        let run = |len: usize| {
            let mut output = device.scratch::<u32>(32)?;
            let blocks = Blocks { name: "far", count: 1, threads: 32, resident: 1 };
            let body = |block: &Block| {
                let (thread, far) =
                    (block.thread(), block.shared::<F32<Tracer>>(len).plus(len - 32));
                far.cast().at(thread).store(thread);
                block.barrier();
                block.array(0).at(thread).store(far.cast::<U32<Tracer>>().at(thread ^ 31).load());
            };
            // SAFETY: each thread writes its own element of both arrays.
            unsafe { device.run_blocks(blocks, &len, &mut [writes(&mut *output)], &body) }?;
            output.to_vec()
        };
        assert_eq!(run(most).unwrap(), Vec::from_iter((0..32).rev()), "{device}");
        assert!(run(most + 1).unwrap_err().to_string().contains("that share"));
    }
}
