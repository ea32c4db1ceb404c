//! A kernel's signature as types, and how one vector of elements is loaded, run and stored.
//!
//! `#[kernel]` states the signature once, on the host back end. `On<B>` maps it to any other, so
//! the arguments that a launch accepts always match what every back end reads.

use crate::backend::{Backend, Machine, inlined};
use crate::cpu::Host;
use crate::lanes::record::{self, Record};
use crate::{Index, Index3, Table, Uniform};
use bytemuck::Zeroable;
use std::marker::PhantomData;

/// A function that `#[kernel]` has made launchable.
pub trait Kernel: 'static {
    /// Its name in messages.
    const NAME: &'static str;
    /// Its parameters, nested as `(first, (second, ()))`.
    type Parameters: Parameters;
    /// What it returns.
    type Output: Output;

    /// The function itself.
    fn run<B: Backend>(
        arguments: &mut <Self::Parameters as Parameters>::On<B>,
    ) -> <Self::Output as Output>::On<B>;
}

/// A slot as a running kernel sees it. Each kind of parameter uses only some of the fields.
#[derive(Clone, Copy)]
pub struct Binding<Address, Count> {
    pub address: Address,
    pub count: Count,
    /// Whether one record serves all elements.
    pub shared: bool,
}

/// A slot on the back end `B`.
pub type BindingOn<B> = Binding<<B as Machine>::Address, <B as Machine>::Count>;
type HostBinding = BindingOn<Host>;

impl HostBinding {
    inlined! {
        fn count(count: u32) -> Self = Self { address: std::ptr::null_mut(), count, shared: false };
        fn value<E: Sized>(value: *mut E) -> Self = Self { address: value.cast(), ..Self::count(0) };
    }
}

/// The elements that one run of the kernel function computes.
#[derive(Clone, Copy)]
pub struct Position<B: Backend> {
    pub(crate) index: Index<B>,
    /// Where the first lane's records are, counted from each binding's address.
    pub(crate) record: B::Count,
}

impl<B: Backend> Position<B> {
    inlined! {
        fn address<R: Record>(self, binding: BindingOn<B>) -> B::Address =
            B::advance(binding.address, self.record, size_of::<R::Element>());
    }
}

/// The bindings of all of `K`'s slots.
pub(crate) struct Bindings<K: Kernel, B: Backend> {
    pub inputs: <K::Parameters as Parameters>::List<BindingOn<B>>,
    pub outputs: <K::Output as Output>::List<BindingOn<B>>,
}

impl<K: Kernel, B: Backend> Bindings<K, B> {
    /// Slots are numbered through the parameters, then the outputs.
    #[inline(always)]
    pub fn new(bind: impl Fn(usize) -> BindingOn<B>) -> Self {
        Self {
            inputs: K::Parameters::list(0, &bind),
            outputs: K::Output::list(K::Parameters::COUNT, &bind),
        }
    }
}

/// # Safety
/// Each binding must be of its parameter's or output's kind. A table's must cover its records, and
/// a record's must cover one for each lane from `at.record` on, or one if it is shared.
#[inline(always)]
pub(crate) unsafe fn run_element<K: Kernel, B: Backend>(
    bindings: &Bindings<K, B>,
    at: Position<B>,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut arguments = K::Parameters::fetch(bindings.inputs, at);
        let output = K::run::<B>(&mut arguments);
        K::Parameters::write_back(arguments, bindings.inputs, at);
        K::Output::store(output, bindings.outputs, at);
    }
}

/// A `&mut` parameter.
pub struct Updated<R>(PhantomData<R>);

pub trait Sealed {}

impl<R: Record> Sealed for R {}
impl<R: Record> Sealed for Updated<R> {}
impl<R: Record> Sealed for Table<R> {}
impl Sealed for Uniform<Host> {}
impl Sealed for Index<Host> {}
impl Sealed for () {}

/// A parameter that takes one slot.
pub trait Parameter: Sealed {
    /// Whether it gives the launch its shape.
    const IS_INDEX: bool = false;
    /// The type on the back end `B`.
    type On<B: Backend>;
    /// What `call` takes for it.
    type Plain<'a>;

    /// Binds `call`'s argument. An index goes to `place`, as its column and the number of columns.
    fn bind_one(plain: &mut Self::Plain<'_>, place: &mut [u32; 2]) -> HostBinding;

    /// # Safety
    /// As for `run_element`.
    unsafe fn fetch_one<B: Backend>(binding: BindingOn<B>, at: Position<B>) -> Self::On<B>;

    /// # Safety
    /// As for `run_element`.
    #[inline(always)]
    unsafe fn write_one<B: Backend>(_value: Self::On<B>, _: BindingOn<B>, _: Position<B>) {}
}

impl<R: Record> Parameter for R {
    type On<B: Backend> = R::On<B>;
    type Plain<'a> = R::Element;

    inlined! {
        fn bind_one(plain: &mut R::Element, _: &mut [u32; 2]) -> HostBinding = Binding::value(plain);
    }

    #[inline(always)]
    unsafe fn fetch_one<B: Backend>(binding: BindingOn<B>, at: Position<B>) -> R::On<B> {
        // SAFETY: passed on to the caller.
        unsafe {
            match binding.shared {
                true => record::broadcast(binding.address),
                false => record::load(at.address::<R>(binding)),
            }
        }
    }
}

impl<R: Record> Parameter for Updated<R> {
    type On<B: Backend> = R::On<B>;
    type Plain<'a> = &'a mut R::Element;

    inlined! {
        fn bind_one(plain: &mut Self::Plain<'_>, _: &mut [u32; 2]) -> HostBinding =
            Binding::value::<R::Element>(*plain);
    }

    #[inline(always)]
    unsafe fn fetch_one<B: Backend>(binding: BindingOn<B>, at: Position<B>) -> R::On<B> {
        // SAFETY: passed on to the caller.
        unsafe { record::load(at.address::<R>(binding)) }
    }

    #[inline(always)]
    unsafe fn write_one<B: Backend>(value: R::On<B>, binding: BindingOn<B>, at: Position<B>) {
        // SAFETY: passed on to the caller.
        unsafe { record::store(at.address::<R>(binding), value) }
    }
}

impl<R: Record> Parameter for Table<R> {
    type On<B: Backend> = Table<R::On<B>>;
    type Plain<'a> = &'a [R::Element];

    #[inline(always)]
    fn bind_one(plain: &mut Self::Plain<'_>, _: &mut [u32; 2]) -> HostBinding {
        // A CPU reads records at any alignment.
        static ZEROS: [u8; 4096] = [0; 4096];
        const { assert!(size_of::<R::Element>() <= 4096, "`call` reads records of up to 4 KiB") };
        let first = if plain.is_empty() { ZEROS.as_ptr().cast() } else { plain.as_ptr() };
        // One lane needs no limit on bytes, and no index reaches past `u32::MAX`.
        let count = u32::try_from(plain.len()).unwrap_or(u32::MAX);
        Binding { count, ..Binding::value(first.cast_mut()) }
    }

    #[inline(always)]
    unsafe fn fetch_one<B: Backend>(binding: BindingOn<B>, _: Position<B>) -> Self::On<B> {
        // SAFETY: passed on to the caller. The table cannot outlive the run: its type names `B`,
        // which a kernel does not know to be `'static`.
        unsafe { Table::new(binding.address, Uniform(binding.count)) }
    }
}

impl Parameter for Uniform<Host> {
    type On<B: Backend> = Uniform<B>;
    type Plain<'a> = u32;

    inlined! {
        fn bind_one(plain: &mut u32, _: &mut [u32; 2]) -> HostBinding = Binding::count(*plain);
    }

    #[inline(always)]
    unsafe fn fetch_one<B: Backend>(binding: BindingOn<B>, _: Position<B>) -> Uniform<B> {
        Uniform(binding.count)
    }
}

impl Parameter for Index<Host> {
    const IS_INDEX: bool = true;
    type On<B: Backend> = Index<B>;
    /// The number of the element, which `call` makes the last of a single row.
    type Plain<'a> = u32;

    #[inline(always)]
    fn bind_one(plain: &mut u32, place: &mut [u32; 2]) -> HostBinding {
        *place = [*plain, plain.wrapping_add(1)];
        Binding::count(0)
    }

    #[inline(always)]
    unsafe fn fetch_one<B: Backend>(_: BindingOn<B>, at: Position<B>) -> Index<B> {
        at.index
    }
}

/// A `Parameter`, a [`Group`] or a list of these. Its items mirror `Parameter`'s.
///
/// # Safety
/// `fetch` and `write_back` must use each binding only as that of its own parameter.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot be launched with a parameter of type `{Self}`",
    note = "use lane types such as `F32<B>`, arrays of them, `Table`, `Uniform<B>` or `Index<B>`",
    note = "a struct needs `#[derive(Record)]`, or `#[derive(Arguments)]` if it holds tables or counts",
    note = "mark a function that only other kernels call with `#[kernel(helper)]`"
)]
#[expect(missing_docs, clippy::missing_safety_doc)]
pub unsafe trait Parameters {
    /// The number of slots.
    const COUNT: usize;
    const INDICES: usize;
    type On<B: Backend>;
    type Plain<'a>;
    /// One `T` for each slot.
    type List<T: Copy>: Copy;

    fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> Self::List<T>;
    fn bind_plain(plain: &mut Self::Plain<'_>, place: &mut [u32; 2]) -> Self::List<HostBinding>;
    unsafe fn fetch<B: Backend>(bindings: Self::List<BindingOn<B>>, at: Position<B>)
    -> Self::On<B>;
    #[inline(always)]
    unsafe fn write_back<B: Backend>(_: Self::On<B>, _: Self::List<BindingOn<B>>, _: Position<B>) {}
}

/// A struct that derives [`Arguments`](crate::Arguments).
///
/// # Safety
/// Its [`Parameters`] must have the slots of `Fields`.
pub unsafe trait Group {
    /// The types of its fields, as a list.
    type Fields: Parameters;
}

#[diagnostic::do_not_recommend]
// SAFETY: its one binding is its own.
unsafe impl<P: Parameter> Parameters for P {
    const COUNT: usize = 1;
    const INDICES: usize = P::IS_INDEX as usize;
    type On<B: Backend> = P::On<B>;
    type Plain<'a> = P::Plain<'a>;
    type List<T: Copy> = T;

    inlined! {
        fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> T = item(first);
        fn bind_plain(plain: &mut P::Plain<'_>, place: &mut [u32; 2]) -> HostBinding =
            P::bind_one(plain, place);
    }

    #[inline(always)]
    unsafe fn fetch<B: Backend>(binding: BindingOn<B>, at: Position<B>) -> P::On<B> {
        // SAFETY: passed on to the caller.
        unsafe { P::fetch_one(binding, at) }
    }

    #[inline(always)]
    unsafe fn write_back<B: Backend>(value: P::On<B>, binding: BindingOn<B>, at: Position<B>) {
        // SAFETY: passed on to the caller.
        unsafe { P::write_one(value, binding, at) }
    }
}

// SAFETY: its bindings are its own: a shape, and two counts.
unsafe impl Parameters for Index3<Host> {
    const COUNT: usize = 3;
    const INDICES: usize = 1;
    type On<B: Backend> = Index3<B>;
    /// As for an [`Index`].
    type Plain<'a> = u32;
    type List<T: Copy> = [T; 3];

    inlined! {
        fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> [T; 3] =
            [item(first), item(first + 1), item(first + 2)];
        fn bind_plain(plain: &mut u32, place: &mut [u32; 2]) -> [HostBinding; 3] =
            [Index::bind_one(plain, place), Binding::count(1), Binding::count(1)];
    }

    #[inline(always)]
    unsafe fn fetch<B: Backend>(
        [_, planes, rows]: [BindingOn<B>; 3],
        at: Position<B>,
    ) -> Index3<B> {
        let (flat, planes, rows) = (at.index, Uniform(planes.count), Uniform(rows.count));
        Index3 { flat, plane: flat.row / rows, row: flat.row % rows, planes, rows }
    }
}

// SAFETY: it has no bindings.
unsafe impl Parameters for () {
    const COUNT: usize = 0;
    const INDICES: usize = 0;
    type On<B: Backend> = ();
    type Plain<'a> = ();
    type List<T: Copy> = ();

    fn list<T: Copy>(_: usize, _: &impl Fn(usize) -> T) {}
    #[inline(always)]
    fn bind_plain((): &mut (), _: &mut [u32; 2]) {}
    #[inline(always)]
    unsafe fn fetch<B: Backend>((): (), _: Position<B>) {}
}

// SAFETY: each half gets its own bindings.
unsafe impl<P: Parameters, L: Parameters> Parameters for (P, L) {
    const COUNT: usize = P::COUNT + L::COUNT;
    const INDICES: usize = P::INDICES + L::INDICES;
    type On<B: Backend> = (P::On<B>, L::On<B>);
    type Plain<'a> = (P::Plain<'a>, L::Plain<'a>);
    type List<T: Copy> = (P::List<T>, L::List<T>);

    inlined! {
        fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> Self::List<T> =
            (P::list(first, item), L::list(first + P::COUNT, item));
        fn bind_plain(plain: &mut Self::Plain<'_>, place: &mut [u32; 2]) -> Self::List<HostBinding> =
            (P::bind_plain(&mut plain.0, place), L::bind_plain(&mut plain.1, place));
    }

    #[inline(always)]
    unsafe fn fetch<B: Backend>(
        (first, rest): Self::List<BindingOn<B>>,
        at: Position<B>,
    ) -> Self::On<B> {
        // SAFETY: passed on to the caller.
        unsafe { (P::fetch(first, at), L::fetch(rest, at)) }
    }

    #[inline(always)]
    unsafe fn write_back<B: Backend>(
        values: Self::On<B>,
        (first, rest): Self::List<BindingOn<B>>,
        at: Position<B>,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            P::write_back(values.0, first, at);
            L::write_back(values.1, rest, at);
        }
    }
}

/// What a kernel returns: nothing, a record, or a tuple of records.
#[diagnostic::on_unimplemented(
    message = "a launched kernel cannot return `{Self}`",
    note = "return lane types such as `F32<B>`, arrays of them, or a tuple of up to four of these",
    note = "return a mask as numbers, as in `mask.select(1, 0)`",
    note = "mark a function that only other kernels call with `#[kernel(helper)]`"
)]
#[expect(missing_docs, clippy::missing_safety_doc, reason = "it mirrors `Parameters`")]
pub trait Output: Sealed {
    type On<B: Backend>;
    type Plain;
    type List<T: Copy>: Copy;

    fn zeroed() -> Self::Plain;
    fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> Self::List<T>;
    fn bind_plain(plain: &mut Self::Plain) -> Self::List<HostBinding>;
    unsafe fn store<B: Backend>(value: Self::On<B>, to: Self::List<BindingOn<B>>, at: Position<B>);
}

impl<R: Record> Output for R {
    type On<B: Backend> = R::On<B>;
    type Plain = R::Element;
    type List<T: Copy> = T;

    inlined! {
        fn zeroed() -> R::Element = Zeroable::zeroed();
        fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> T = item(first);
        fn bind_plain(plain: &mut R::Element) -> HostBinding = Binding::value(plain);
    }

    #[inline(always)]
    unsafe fn store<B: Backend>(value: R::On<B>, to: BindingOn<B>, at: Position<B>) {
        // SAFETY: passed on to the caller.
        unsafe { record::store(at.address::<R>(to), value) }
    }
}

impl Output for () {
    type On<B: Backend> = ();
    type Plain = ();
    type List<T: Copy> = ();

    #[inline(always)]
    fn zeroed() {}
    fn list<T: Copy>(_: usize, _: &impl Fn(usize) -> T) {}
    #[inline(always)]
    fn bind_plain((): &mut ()) {}
    unsafe fn store<B: Backend>((): (), (): (), _: Position<B>) {}
}

macro_rules! tuple_outputs {
    ($($count:literal: ($($R:ident $k:tt),+))*) => {$(
        impl<$($R: Record),+> Sealed for ($($R,)+) {}

        impl<$($R: Record),+> Output for ($($R,)+) {
            type On<B: Backend> = ($($R::On<B>,)+);
            type Plain = ($($R::Element,)+);
            type List<T: Copy> = [T; $count];

            inlined! {
                fn zeroed() -> Self::Plain = ($(<$R as Output>::zeroed(),)+);
                fn list<T: Copy>(first: usize, item: &impl Fn(usize) -> T) -> [T; $count] =
                    [$(item(first + $k)),+];
                fn bind_plain(plain: &mut Self::Plain) -> [HostBinding; $count] =
                    [$(Binding::value(&mut plain.$k)),+];
            }

            #[inline(always)]
            unsafe fn store<B: Backend>(
                value: Self::On<B>,
                to: [BindingOn<B>; $count],
                at: Position<B>,
            ) {
                // SAFETY: passed on to the caller.
                unsafe { $(<$R as Output>::store(value.$k, to[$k], at);)+ }
            }
        }
    )*};
}
tuple_outputs! {
    2: (R0 0, R1 1)
    3: (R0 0, R1 1, R2 2)
    4: (R0 0, R1 1, R2 2, R3 3)
}
