//! Large copies between ordinary memory and a CUDA device.
//!
//! The driver's own copy of pageable memory runs on one thread, at a fifth of the bus's speed, and waits
//! for the kernels before it. An upload therefore goes through a ring of page-locked chunks, and returns
//! while those kernels still run. A download locks its destination, which nothing else can be using.

use super::driver::Handle;
use cudarc::driver::{DriverError, result, sys};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

const CHUNK: usize = 4 << 20;
const RING: usize = 4;
/// What one thread copies at a time.
const PIECE: usize = 512 << 10;
/// Of the base pages that x86-64 and AArch64 have.
const LARGEST_PAGE: usize = 64 << 10;

type Result<T> = std::result::Result<T, DriverError>;

/// Every method needs the device's context to be current.
#[derive(Default)]
pub(super) struct Uploads(Mutex<Option<Ring>>);

struct Ring {
    chunks: Vec<Chunk>,
    /// Rayon's global pool may be busy, or gone after a fork.
    threads: rayon::ThreadPool,
}

struct Chunk {
    start: *mut u8,
    /// Marks the end of the last copy that was queued for it.
    copied: sys::CUevent,
}

// SAFETY: the memory and the event may be used from any thread.
unsafe impl Send for Chunk {}

impl Chunk {
    fn new() -> Result<Self> {
        let copied = result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
        // SAFETY: the new memory is ours, and so is the event if there is none.
        unsafe {
            let start = result::malloc_host(CHUNK, 0).inspect_err(|_| {
                let _ = result::event::destroy(copied);
            })?;
            start.cast::<u8>().write_bytes(0, CHUNK);
            Ok(Self { start: start.cast(), copied })
        }
    }

    /// Its first `len` bytes, once no copy uses them.
    fn bytes(&mut self, len: usize) -> Result<&mut [u8]> {
        // SAFETY: the event and the memory are this chunk's own.
        unsafe {
            result::event::synchronize(self.copied)?;
            Ok(&mut std::slice::from_raw_parts_mut(self.start, CHUNK)[..len])
        }
    }

    fn mark(&mut self) -> Result<()> {
        // SAFETY: the event is this chunk's own, and the default stream always exists.
        unsafe { result::event::record(self.copied, result::stream::null()) }
    }
}

impl Ring {
    fn new() -> Option<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(cores.min(CHUNK / PIECE));
        Some(Self { chunks: Vec::new(), threads: threads.build().ok()? })
    }

    /// # Safety
    /// `memory` must hold at least `bytes`.
    unsafe fn write(&mut self, memory: Handle, bytes: &[u8]) -> Result<()> {
        for (number, part) in bytes.chunks(CHUNK).enumerate() {
            let chunk = &mut self.chunks[number % RING];
            let (to, pinned) = (memory + (number * CHUNK) as u64, chunk.bytes(part.len())?);
            let pieces = pinned.par_chunks_mut(PIECE).zip(part.par_chunks(PIECE));
            self.threads.install(|| pieces.for_each(|(to, from)| to.copy_from_slice(from)));
            // SAFETY: passed on to the caller. The chunk is not touched until the mark has passed.
            unsafe { result::memcpy_htod_async(to, pinned, result::stream::null()) }?;
            chunk.mark()?;
        }
        Ok(())
    }
}

impl Uploads {
    /// # Safety
    /// `memory` must hold at least `bytes`.
    pub unsafe fn write(&self, memory: Handle, bytes: &[u8]) -> Result<()> {
        // Another thread may have the ring, and memory that can be locked may run out.
        let through_ring = || {
            let mut ring = (bytes.len() >= CHUNK).then(|| self.0.try_lock().ok())??;
            *ring = ring.take().or_else(Ring::new);
            let ring = ring.as_mut()?;
            while ring.chunks.len() < bytes.len().div_ceil(CHUNK).min(RING) {
                ring.chunks.push(Chunk::new().ok()?);
            }
            // SAFETY: passed on to the caller.
            Some(unsafe { ring.write(memory, bytes) })
        };
        // SAFETY: passed on to the caller.
        through_ring().unwrap_or_else(|| unsafe { result::memcpy_htod_sync(memory, bytes) })
    }

    pub fn release(&self) -> Result<()> {
        let ring = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        for mut chunk in ring.into_iter().flat_map(|ring| ring.chunks) {
            chunk.bytes(0)?;
            // SAFETY: both are the chunk's own, and no copy uses them.
            unsafe {
                result::event::destroy(chunk.copied)?;
                result::free_host(chunk.start.cast())?;
            }
        }
        Ok(())
    }
}

/// # Safety
/// `memory` must hold at least `bytes`, and the device's context must be current.
pub(super) unsafe fn download(memory: Handle, bytes: &mut [u8]) -> Result<()> {
    let read = |part: &mut [u8], first: usize| match part.is_empty() {
        true => Ok(()),
        // SAFETY: passed on to the caller.
        false => unsafe { result::memcpy_dtoh_sync(part, memory + first as u64) },
    };
    if bytes.len() < CHUNK {
        return read(bytes, 0);
    }
    // Only whole pages are locked, since the others may hold someone else's data.
    let (head, rest) = bytes.split_at_mut(bytes.as_ptr().align_offset(LARGEST_PAGE));
    let (pages, tail) = rest.split_at_mut(rest.len() / LARGEST_PAGE * LARGEST_PAGE);
    let (start, firsts) = (pages.as_mut_ptr().cast(), [head.len(), head.len() + pages.len()]);
    // SAFETY: the pages are borrowed until they are unlocked below.
    let locked = unsafe { sys::cuMemHostRegister_v2(start, pages.len(), 0) }.result().is_ok();
    let outcome = read(pages, firsts[0]);
    if locked {
        // SAFETY: they were locked above.
        unsafe { sys::cuMemHostUnregister(start) }.result()?;
    }
    outcome.and_then(|()| read(head, 0)).and_then(|()| read(tail, firsts[1]))
}
