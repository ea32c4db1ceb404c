//! The interpreter's registers, and the batch of elements that they hold.

use bytemuck::Pod;
use std::cell::Cell;

/// The most elements that a step runs over. A math function's registers then fit the first cache.
pub const BATCH: usize = 512;
/// Arithmetic takes this many lanes at a time. Lanes past the batch's end hold any bits.
pub const CHUNK: usize = 8;

pub type Chunk<T> = [T; CHUNK];

/// Unlike `std::array::from_fn`, this is always inlined, and so becomes vector instructions.
#[inline(always)]
pub fn chunk<T>(lane: impl Fn(usize) -> T) -> Chunk<T> {
    [lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)]
}

/// Runs one statement over a batch.
pub type Step = Box<dyn Fn(&Frame<'_>) + Send + Sync>;

pub fn run_all(steps: &[Step], frame: &Frame<'_>) {
    steps.iter().for_each(|step| step(frame));
}

/// The unit of the registers' memory.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(Chunk<u64>);

impl Line {
    pub const ZERO: Self = Self([0; CHUNK]);
}

/// The place of a value. A mask is a word of zeros or ones, and an address is a `u64`.
#[derive(Clone, Copy, PartialEq)]
pub struct Register {
    pub offset: usize,
    /// The bytes in a lane.
    pub width: usize,
    /// If so, it has one chunk, which stands for all.
    pub uniform: bool,
}

impl Register {
    /// For an operand that an operation lacks, and reads as `()`.
    pub const NONE: Self = Self { offset: 0, width: 0, uniform: true };

    pub fn bytes(self) -> usize {
        if self.uniform { size_of::<Line>() } else { BATCH * self.width }
    }
}

/// Tells loops when to give up.
pub struct Stop<'a> {
    ask: &'a dyn Fn() -> bool,
    /// The steps until it asks again, or 0 once the answer was yes.
    steps: Cell<u32>,
}

impl<'a> Stop<'a> {
    const STEPS: u32 = 64;

    pub fn new(ask: &'a dyn Fn() -> bool) -> Self {
        Self { ask, steps: Cell::new(Self::STEPS) }
    }

    /// Counts a step of a loop, and says whether to leave it instead.
    pub fn is_due(&self) -> bool {
        self.steps.set(match self.steps.get() {
            1 if !(self.ask)() => Self::STEPS,
            steps => steps.saturating_sub(1),
        });
        self.has_come()
    }

    pub fn has_come(&self) -> bool {
        self.steps.get() == 0
    }
}

/// One batch of elements.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    registers: *mut u8,
    pub arguments: &'a [u64],
    pub stop: &'a Stop<'a>,
    pub row: u32,
    /// That of the first lane. In a packed batch the others are not consecutive.
    pub column: u32,
    pub columns: u32,
    len: usize,
}

impl<'a> Frame<'a> {
    /// # Safety
    /// `len` must be from 1 to [`BATCH`]. Steps must use only registers that lie in `registers`, with
    /// types of their width, and must load and store only where they may.
    pub unsafe fn new(
        registers: &'a mut [Line],
        arguments: &'a [u64],
        stop: &'a Stop<'a>,
        [row, column, columns]: [u32; 3],
        len: usize,
    ) -> Self {
        Self {
            registers: registers.as_mut_ptr().cast(),
            arguments,
            stop,
            row,
            column,
            columns,
            len,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The same registers with only their first `len` lanes.
    pub fn shortened(&self, len: usize) -> Self {
        Self { len: len.min(self.len), ..*self }
    }

    /// The number of the first lane's element.
    pub fn element(&self) -> u32 {
        self.row * self.columns + self.column
    }

    #[inline(always)]
    pub fn lanes<T: Pod>(&self, register: Register) -> Lanes<T> {
        let first = self.registers.wrapping_add(register.offset).cast();
        Lanes { first, mask: if register.uniform { 0 } else { BATCH - 1 } }
    }

    #[inline(always)]
    pub fn all_lanes<T: Pod, const N: usize>(&self, registers: [Register; N]) -> [Lanes<T>; N] {
        let mut all = [self.lanes(registers[0]); N];
        for k in 1..N {
            all[k] = self.lanes(registers[k]);
        }
        all
    }

    /// The value of a uniform register.
    #[inline(always)]
    pub fn scalar<T: Pod>(&self, register: Register) -> T {
        self.lanes(register).get(0)
    }

    /// Writes each chunk of `out` in turn.
    #[inline(always)]
    pub fn fill<T: Pod>(&self, out: Register, mut chunk: impl FnMut() -> Chunk<T>) {
        let (first, len) = (self.lanes::<T>(out).first, if out.uniform { 1 } else { self.len });
        for k in 0..len.div_ceil(CHUNK) {
            // SAFETY: the register is whole chunks, and lies in the frame.
            unsafe { first.cast::<Chunk<T>>().add(k).write(chunk()) };
        }
    }

    /// Writes `operation` of each chunk of the operands to `out`.
    #[inline(always)]
    pub fn map<A: Pod, B: Pod, C: Pod, R: Pod>(
        &self,
        out: Register,
        [a, b, c]: [Register; 3],
        operation: impl Fn(Chunk<A>, Chunk<B>, Chunk<C>) -> Chunk<R>,
    ) {
        let (mut a, mut b, mut c) = (self.lanes(a), self.lanes(b), self.lanes(c));
        // SAFETY: `fill` asks for at most a batch's chunks.
        self.fill(out, || unsafe { operation(a.take(), b.take(), c.take()) });
    }

    /// Whether any lane of a mask is set.
    pub fn any(&self, mask: Register) -> bool {
        let len = if mask.uniform { 1 } else { self.len };
        // SAFETY: the register has that many lanes, and nothing writes them meanwhile.
        let lanes = unsafe { std::slice::from_raw_parts(self.lanes::<u32>(mask).first, len) };
        lanes.iter().fold(0, |any, lane| any | lane) != 0
    }
}

/// A register of a frame. Masking keeps any lane's number within it, so access needs no other check.
#[derive(Clone, Copy)]
pub struct Lanes<T> {
    pub first: *mut T,
    mask: usize,
}

impl<T: Pod> Lanes<T> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> T {
        // SAFETY: the lane lies in the register, which lies in the frame (see `Frame::new`).
        unsafe { self.first.add(lane & self.mask).read() }
    }

    #[inline(always)]
    pub fn set(self, lane: usize, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.first.add(lane & self.mask).write(value) }
    }

    /// Reads the first chunk and moves on, unless it stands for all.
    ///
    /// # Safety
    /// It must be called at most once for each chunk of a batch, and no other method after it.
    #[inline(always)]
    unsafe fn take(&mut self) -> Chunk<T> {
        let chunk = self.first.cast::<Chunk<T>>();
        self.first = self.first.wrapping_add(self.mask & CHUNK);
        // SAFETY: as for `get`, since a register is whole chunks.
        unsafe { chunk.read() }
    }
}
