//! The memory that a plan takes, as the allocator sees it.

use crate::support::{along, noise, run};
use samebits::Device;
use samebits::fft::{Fft, Kind, Planner, bytes_per_row, table_bytes};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Steps, and the alignment of buffers.
const OVERHEAD: isize = 8192;
/// What a thread may take, however short the rows.
const THREAD: isize = (256 << 10) + OVERHEAD;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

#[global_allocator]
static COUNTING: Counting = Counting;

struct Counting;

#[expect(unsafe_code)]
// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(HELD.get()));
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(address, layout) }
    }
}

#[test]
fn a_plan_takes_what_it_says() {
    let device = Device::request().name("cpu").threads(1).open().unwrap();
    for len in [16, 256, 4096, 9288, 44_100, 1 << 18] {
        let rows = device.upload(&noise::<f64>(len)).unwrap();
        let mut out = device.zeros(len).unwrap();
        // A device that interprets keeps its programs.
        Fft::<f64>::new(&device, len).unwrap();

        let before = HELD.get();
        let fft = Fft::new(&device, len).unwrap();
        let tables = HELD.get() - before;
        assert!((tables - table_bytes::<f64>(len) as isize).abs() <= OVERHEAD, "{len}: {tables}");
        PEAK.set(0);
        fft.forward(&rows, &mut out).unwrap();
        assert_eq!(HELD.get(), before + tables);
        assert!(PEAK.get() - HELD.get() <= bytes_per_row::<f64>(len) as isize + THREAD, "{len}");
    }
}

#[test]
fn a_planner_forgets_old_plans() {
    let planner = Planner::new(&Device::request().name("cpu").threads(1).open().unwrap());
    let held_after = |lens: std::ops::Range<usize>| {
        lens.for_each(|len| _ = run(&planner, Kind::Rfft, &[1f32], along(&[1], &[(0, Some(len))])));
        HELD.get()
    };
    let before = held_after(1..2);
    let (long, short) = (held_after(1000..1064) - before, held_after(1..65) - before);
    assert!(short < long / 4, "{long} bytes, and then {short}");
}
