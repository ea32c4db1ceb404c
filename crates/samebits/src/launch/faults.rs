//! Tests of failures that no real driver can be made to have.

use crate::device::driver::{BlockLimits, Driver, Failure, Function, Grid, Handle, Offset, Word};
use crate::{Backend, Device, Error, F32, Table, kernel};
use samebits_ir::Program;
use std::cell::Cell;

/// A CUDA driver without `f64`, which computes nothing and fails at this step.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Compile,
    Launch,
    Read,
}

thread_local!(static FREED: Cell<usize> = const { Cell::new(0) });

impl Driver for Fault {
    fn description(&self) -> String {
        "a mock".into()
    }
    fn has_f64(&self) -> bool {
        false
    }
    fn has_own_memory(&self) -> bool {
        true
    }
    fn is_cuda(&self) -> bool {
        true
    }
    fn shared_bytes(&self) -> usize {
        0
    }
    fn block_limits(&self) -> BlockLimits {
        BlockLimits { threads: 1, shared_bytes: 0, multiprocessors: 1, has_warps: false }
    }
    fn free_memory(&self) -> Result<usize, Failure> {
        Ok(0)
    }
    fn compile(&self, program: &Program) -> Result<Box<dyn Function>, Failure> {
        match self {
            Self::Compile => Err(Failure::Other(format!("compiled `{}`", program.name()))),
            _ => Ok(Box::new(*self)),
        }
    }
    fn synchronize(&self) -> Result<(), Failure> {
        Ok(())
    }
    fn allocate(&self, _: usize) -> Result<Handle, Failure> {
        Ok(0)
    }
    unsafe fn free(&self, _: Handle) {
        FREED.set(FREED.get() + 1);
    }
    unsafe fn clear(&self, _: Handle, _: usize) -> Result<(), Failure> {
        Ok(())
    }
    unsafe fn write(&self, _: Handle, _: &[u8]) -> Result<(), Failure> {
        Ok(())
    }
    unsafe fn read(&self, _: Handle, _: &mut [u8]) -> Result<(), Failure> {
        Err(Failure::Other("the kernel was stopped".into()))
    }
    unsafe fn copy(&self, _: Offset, _: Offset, _: usize) -> Result<(), Failure> {
        Ok(())
    }
}

impl Function for Fault {
    fn max_block(&self) -> usize {
        1
    }
    unsafe fn launch(&self, _: Grid, _: &mut [Word]) -> Result<(), Failure> {
        if *self == Self::Launch { Err(Failure::OutOfMemory) } else { Ok(()) }
    }
}

fn mock(fault: Fault) -> Device {
    Device::on_gpu("mock:0", fault)
}

#[kernel]
fn spread<B: Backend>(x: F32<B>) -> [F32<B>; 4] {
    [x; 4]
}

#[test]
fn a_kernel_that_needs_f64_is_refused_without_it() {
    #[kernel]
    fn third<B: Backend>(x: F32<B>) -> F32<B> {
        (x.to_f64() / 3.0).to_f32()
    }

    let error = third::launch(&mock(Fault::Compile), 1.0).collect().unwrap_err();
    assert!(matches!(error, Error::NeedsF64 { .. }));
    assert_eq!(error.to_string(), "kernel `third` needs f64, which device mock:0 lacks");
}

#[test]
fn single_precision_math_needs_no_f64() {
    #[kernel]
    fn single<B: Backend>(x: F32<B>) -> F32<B> {
        (x.sin() / x.phasor()).re + x.to_u32().to_real() + x.to_i32().to_real()
    }

    let error = single::launch(&mock(Fault::Compile), 1.0).collect().unwrap_err();
    assert!(matches!(error, Error::Driver { .. }));
    assert_eq!(error.to_string(), "device mock:0 failed: compiled `single`");
}

#[test]
fn a_kernel_that_fails_leaves_an_updated_array_alone() {
    #[kernel]
    fn double<B: Backend>(x: &mut F32<B>) {
        *x += *x;
    }

    // Long enough for its pages to be readied for the download.
    let mut x = vec![0.1; 1 << 21];
    let error = double::launch(&mock(Fault::Read), &mut x).run().unwrap_err();
    assert_eq!(error.to_string(), "device mock:0 failed: the kernel was stopped");
    assert!(x.iter().all(|&x| x == 0.1));
}

#[test]
fn a_launch_without_room_for_its_results_is_out_of_memory() {
    let error = spread::launch(&mock(Fault::Launch), &[1.0; 3]).collect().unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { bytes: 48, .. }), "{error}");
}

#[test]
fn borrowed_memory_must_be_aligned_for_the_widest_access() {
    let device = &mock(Fault::Read);
    let flat = |address| {
        // SAFETY: the mock touches no memory.
        let mut buffer = unsafe { device.borrow_cuda::<f32>(address, 4) }?;
        spread::launch(device, 1.0).write_flat(&mut buffer)
    };
    for (address, alignment) in [(0x102, 4), (0x108, 16)] {
        assert_eq!(
            flat(address).unwrap_err().to_string(),
            format!("device mock:0 failed: {address:#x} is not aligned to {alignment} bytes")
        );
    }
    flat(0x110).unwrap();
    // SAFETY: as above.
    unsafe { device.borrow_cuda::<[f32; 8]>(0x110, 1) }.unwrap();
}

/// CUDA waits for all launches before it frees memory.
#[test]
fn a_launch_with_an_empty_table_frees_nothing() {
    #[kernel]
    fn first<B: Backend>(table: Table<F32<B>>) -> F32<B> {
        table.at(0.into())
    }

    let device = &mock(Fault::Read);
    let (empty, mut result) = (device.buffer::<f32>(), device.buffer());
    first::launch(device, &empty).write(&mut result).unwrap();
    assert_eq!(FREED.get(), 0);
}
