//! Reads at computed positions.

use super::record::{self, Address, Places};
use super::{F32, Index, Record, U32, Uniform};
use crate::backend::{Backend, MAX_TABLE_BYTES, MOST_LANES, Machine, Window, inlined};
use std::mem::MaybeUninit;

/// An array of records that a kernel reads at any position.
///
/// As a kernel's parameter it takes a slice or a [`Buffer`](crate::Buffer) of any length. No read
/// can leave it: a position outside reads the last record, and an empty table reads zeros. Short
/// records, such as `[F32<B>; 4]`, are fetched in one load.
#[derive(Clone, Copy)]
#[must_use = "this is a new value; nothing was changed in place"]
pub struct Table<R: Record> {
    /// Records `0..=last` are readable from here.
    address: Address<R>,
    last: Uniform<R::Backend>,
    len: Uniform<R::Backend>,
    /// The length that was asked for, which a launch may know when it cannot know `len`.
    most: Uniform<R::Backend>,
}

/// Adding this to a position rounds it, and leaves its whole part in the low bits.
const ROUNDER: f32 = ((1 << 23) + 2) as f32;
const LAST_POSITION: u32 = (1 << 23) - 4;

impl<R: Record> Table<R> {
    /// # Safety
    /// `len` records, and at least one, must be readable at `address` while the table exists. They
    /// span at most [`MAX_TABLE_BYTES`].
    #[inline(always)]
    pub(crate) unsafe fn new(address: Address<R>, len: Uniform<R::Backend>) -> Self {
        let last = len.max(1) - 1;
        Self { address, last, len, most: len }
    }

    #[inline(always)]
    pub(super) fn window(self) -> Window<R::Backend> {
        let Self { address, last, len, most } = self;
        Window { address, size: size_of::<R::Element>(), last: last.0, len: len.0, most: most.0 }
    }

    /// # Safety
    /// The window's records must be this type's, and readable while the table exists.
    pub(super) unsafe fn from_window(window: &Window<R::Backend>) -> Self {
        let [last, len, most] = [window.last, window.len, window.most].map(Uniform);
        Self { address: window.address, last, len, most }
    }

    /// A table that is part of the kernel.
    ///
    /// ```
    /// # use samebits::prelude::*;
    /// #[kernel]
    /// fn prime<B: Backend>(n: U32<B>) -> U32<B> {
    ///     Table::<U32<B>>::constant(&[2, 3, 5, 7]).get(n)
    /// }
    /// assert_eq!(prime::call(2), 5);
    /// ```
    #[inline(always)]
    pub fn constant<const N: usize>(records: &'static [R::Element; N]) -> Self {
        const {
            assert!(N > 0, "a constant table cannot be empty");
            assert!(N <= u32::MAX as usize);
            assert!(size_of::<[R::Element; N]>() as u64 <= MAX_TABLE_BYTES);
        }
        let address = R::Backend::constants(bytemuck::cast_slice(records));
        // SAFETY: the records are static, and their number was checked above.
        unsafe { Self::new(address, Uniform::from(N as u32)) }
    }

    /// The number of records.
    #[inline(always)]
    pub fn len(self) -> Uniform<R::Backend> {
        self.len
    }

    /// Each lane's record at its own `index`.
    #[inline(always)]
    pub fn get(self, index: U32<R::Backend>) -> R {
        let mut places = R::Backend::no_places();
        self.locate(index, &mut places);
        // SAFETY: the places are this table's.
        unsafe { record::gather(self.address, R::Backend::recall(&places)) }
    }

    /// `get(at.column() + offset)`, which a CPU reads as whole vectors, several times faster.
    #[inline(always)]
    pub fn along(self, at: Index<R::Backend>, offset: Uniform<R::Backend>) -> R {
        if const { R::Backend::TRACES } {
            return self.get(at.column() + offset);
        }
        let mut spare = MaybeUninit::<[R::Element; MOST_LANES]>::uninit();
        let (ends, size) = ([(at.first_column + offset).0, self.last.0], size_of::<R::Element>());
        // SAFETY: the records are this table's, and either they or the spare ones fill the lanes.
        unsafe {
            record::load(R::Backend::adjacent(self.address, ends, size, spare.as_mut_ptr().cast()))
        }
    }

    /// The record at `index` in every lane. Faster than [`get`](Self::get).
    #[inline(always)]
    pub fn at(self, index: Uniform<R::Backend>) -> R {
        // SAFETY: the address is that of a record.
        unsafe { record::broadcast(self.address_of(index)) }
    }

    /// The record nearest to `position`, and how far `position` lies beyond it, from -0.5 to 0.5.
    ///
    /// This is the fast way to interpolate. It reaches the first 8,388,604 records, which is as
    /// far as `f32` has fractions; positions below -0.5 and NaN count as outside.
    #[inline(always)]
    pub fn nearest(self, position: F32<R::Backend>) -> (R, F32<R::Backend>) {
        self.nearest_each([position])(0)
    }

    /// [`nearest`](Self::nearest) for several positions: gives a function from a position's number
    /// to its record and offset. A CPU is faster when it has found all the records before it reads one.
    #[inline(always)]
    pub fn nearest_each<const N: usize>(
        self,
        positions: [F32<R::Backend>; N],
    ) -> impl Fn(usize) -> (R, F32<R::Backend>) {
        let reachable = Self { last: self.last.min(LAST_POSITION), ..self };
        let mut places = [R::Backend::no_places(); N];
        for k in 0..N {
            // Whatever its bits, a NaN gives an index far above the last position.
            let index = (positions[k] + f64::from(ROUNDER)).raw_bits() - ROUNDER.to_bits();
            reachable.locate(index, &mut places[k]);
        }
        #[inline(always)]
        move |k| {
            let rounded = positions[k] + f64::from(ROUNDER) - f64::from(ROUNDER);
            // SAFETY: the places are this table's.
            let record = unsafe { record::gather(self.address, R::Backend::recall(&places[k])) };
            (record, positions[k] - rounded)
        }
    }

    /// The `len` records from `start` on, or as many of them as exist.
    ///
    /// If none does, the slice is empty and reads the record nearest to `start`.
    #[inline(always)]
    pub fn slice(self, start: Uniform<R::Backend>, len: Uniform<R::Backend>) -> Self {
        Self {
            address: self.address_of(start),
            last: (len.max(1) - 1).min(self.last - start.min(self.last)),
            len: len.min(self.len - start.min(self.len)),
            most: len,
        }
    }

    inlined! {
        fn locate(self, index: U32<R::Backend>, places: &mut Places<R>) -> () =
            R::Backend::locate(index.min(self.last).0, size_of::<R::Element>(), places);
        fn address_of(self, index: Uniform<R::Backend>) -> Address<R> =
            R::Backend::advance(self.address, index.min(self.last).0, size_of::<R::Element>());
    }
}

impl<B: Backend> Table<U32<B>> {
    /// The number at `index`, as a loop count or a place in another table.
    #[inline(always)]
    pub fn uniform_at(self, index: Uniform<B>) -> Uniform<B> {
        // SAFETY: the address is that of a record, and the records are `u32`.
        Uniform(unsafe { B::load_count(self.address_of(index)) })
    }
}
