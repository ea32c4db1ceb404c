//! The loop whose steps each read a few short windows of tables.

use super::{Record, Table, Uniform};
use crate::backend::{Backend, Value, Window};

/// A [`Table`], or a tuple of up to four.
#[diagnostic::on_unimplemented(message = "a step's windows are a `Table` or a tuple of up to four")]
pub trait Windows<B: Backend>: Sized {
    fn describe(self) -> Vec<Window<B>>;

    /// # Safety
    /// `windows` must hold the same records as those that [`describe`](Self::describe) gave.
    unsafe fn from_windows(windows: &[Window<B>]) -> Self;
}

impl<B: Backend, R: Record<Backend = B>> Windows<B> for Table<R> {
    fn describe(self) -> Vec<Window<B>> {
        vec![self.window()]
    }

    unsafe fn from_windows(windows: &[Window<B>]) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::from_window(&windows[0]) }
    }
}

macro_rules! tuples {
    ($(($($R:ident $k:tt),+))*) => {$(
        impl<B: Backend, $($R: Record<Backend = B>),+> Windows<B> for ($(Table<$R>,)+) {
            fn describe(self) -> Vec<Window<B>> {
                vec![$(self.$k.window()),+]
            }

            unsafe fn from_windows(windows: &[Window<B>]) -> Self {
                // SAFETY: passed on to the caller.
                unsafe { ($(Table::from_window(&windows[$k]),)+) }
            }
        }
    )*};
}
tuples! {
    (P 0, Q 1)
    (P 0, Q 1, R 2)
    (P 0, Q 1, R 2, S 3)
}

impl<B: Backend> Uniform<B> {
    /// [`repeat`](Self::repeat) for steps that read short slices of tables many times. `windows`
    /// gives a step's slices, as one [`Table`] or a tuple of up to four, and `step` receives them.
    ///
    /// A GPU copies the windows of several steps to shared memory, and a CPU reads them in place. The
    /// results are the same. A GPU stages them only if all of this holds, and otherwise takes
    /// `UNROLL` steps in each round:
    ///
    /// - The launch's rows have 64, 128 or a multiple of 256 columns.
    /// - The `len` of each window's last [`slice`](Table::slice) is a constant or one of the
    ///   kernel's own parameters, and two steps' windows fit: on an H100, 192 bytes for each of up to 256 columns.
    /// - The loop is not inside a rare branch or another staged loop.
    #[inline(always)]
    pub fn repeat_staged<const UNROLL: u32, V: Value<B>, W: Windows<B>>(
        self,
        state: &mut V,
        windows: impl Fn(Self) -> W,
        step: impl Fn(&mut V, Self, W),
    ) {
        self.repeat::<UNROLL, V>(
            state,
            #[inline(always)]
            |state, counter| {
                let mut windows = windows(counter);
                if const { B::TRACES } {
                    // SAFETY: the back end hands back windows with the same records.
                    windows = unsafe { W::from_windows(&B::stage(windows.describe())) };
                }
                step(state, counter, windows)
            },
        );
    }
}
