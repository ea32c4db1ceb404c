//! From C's pointers and integers to Rust's values, with the checks that can be made.
//!
//! Each function is safe to call if its pointer is null, misaligned, or valid for what it returns.

use crate::status::{Failure, Result};
use bytemuck::Zeroable;
use std::ffi::{CStr, c_char, c_int};
use std::path::PathBuf;

/// Checks that `count` elements of this size and alignment could lie at `address`.
pub(crate) fn check_span(
    name: &str,
    address: usize,
    count: usize,
    [size, alignment]: [usize; 2],
) -> Result {
    let fits =
        |bytes: usize| isize::try_from(bytes).is_ok() && address.checked_add(bytes).is_some();
    let fault = match address {
        _ if count == 0 => return Ok(()),
        0 => "is NULL".into(),
        _ if !address.is_multiple_of(alignment) => format!("is not aligned to {alignment} bytes"),
        _ if count.checked_mul(size).is_some_and(fits) => return Ok(()),
        _ => format!("cannot hold {count} elements"),
    };
    Err(Failure::argument(format!("`{name}` {fault}")))
}

pub(crate) fn check<T>(name: &str, pointer: *const T, count: usize) -> Result {
    check_span(name, pointer.addr(), count, [size_of::<T>(), align_of::<T>()])
}

pub(crate) unsafe fn slice<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    check(name, pointer, count)?;
    // SAFETY: passed on to the caller.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } })
}

pub(crate) unsafe fn one<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: passed on to the caller.
    Ok(&unsafe { slice(name, pointer, 1) }?[0])
}

/// Nothing if the pointer is null.
pub(crate) unsafe fn optional<'a, T>(
    name: &str,
    pointer: *const T,
    count: usize,
) -> Result<Option<&'a [T]>> {
    // SAFETY: passed on to the caller.
    (!pointer.is_null()).then(|| unsafe { slice(name, pointer, count) }).transpose()
}

/// Nothing if the pointer is null.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a CStr> {
    // SAFETY: passed on to the caller.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) })
}

pub(crate) unsafe fn path(name: &str, pointer: *const c_char) -> Result<PathBuf> {
    // SAFETY: passed on to the caller.
    let text = unsafe { text(pointer) };
    let text = text.ok_or_else(|| Failure::argument(format!("`{name}` is NULL")))?;
    #[cfg(unix)]
    return Ok(
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(text.to_bytes()).into()
    );
    #[cfg(not(unix))]
    Ok(text.to_str().map_err(|_| Failure::argument(format!("`{name}` is not UTF-8")))?.into())
}

/// Hands C a new object through `place`, or a null pointer if `make` fails.
pub(crate) unsafe fn create<T>(
    name: &str,
    place: *mut *mut T,
    make: impl FnOnce() -> Result<T>,
) -> Result {
    check(name, place, 1)?;
    // SAFETY: passed on to the caller.
    unsafe {
        place.write(std::ptr::null_mut());
        place.write(Box::into_raw(Box::new(make()?)));
    }
    Ok(())
}

/// Frees what [`create`] made.
pub(crate) unsafe fn destroy<T>(object: *mut T) {
    if !object.is_null() {
        crate::status::guarded(|| {
            // SAFETY: passed on to the caller.
            drop(unsafe { Box::from_raw(object) });
            Ok(())
        });
    }
}

/// A struct without padding that starts with its own size, and in which zero is each default.
pub(crate) trait Growing: Zeroable {
    /// Its size in the first release: the end of what was then its last field.
    const FIRST_SIZE: usize;
}

/// A struct from a program that may be older or newer than the library. Null gives the defaults.
pub(crate) unsafe fn growing<T: Growing>(name: &str, pointer: *const T) -> Result<T> {
    let mut known = T::zeroed();
    if pointer.is_null() {
        return Ok(known);
    }
    // SAFETY: the struct starts with its size.
    let size = *unsafe { one(name, pointer.cast::<usize>()) }?;
    if !(T::FIRST_SIZE..=4096).contains(&size) {
        let cause = format!("`{name}->struct_size` is {size}, but must be the struct's `sizeof`");
        return Err(Failure::argument(cause));
    }
    // SAFETY: it has that many bytes.
    let bytes = unsafe { slice(name, pointer.cast::<u8>(), size) }?;
    let (shared, newer) = bytes.split_at(size.min(size_of::<T>()));
    if newer.iter().any(|&byte| byte != 0) {
        let cause = format!("`{name}` sets a field that this version of the library lacks");
        return Err(Failure::argument(cause));
    }
    // SAFETY: they fit, and are the first fields of a `T`.
    unsafe { (&raw mut known).cast::<u8>().copy_from(shared.as_ptr(), shared.len()) };
    Ok(known)
}

/// The choice that a constant stands for.
pub(crate) fn choice<T: Copy>(name: &str, value: c_int, choices: &[(c_int, T)]) -> Result<T> {
    let chosen = choices.iter().find(|&&(constant, _)| constant == value);
    let refuse =
        || Failure::argument(format!("`{name}` is {value}, which is none of its constants"));
    chosen.map(|&(_, choice)| choice).ok_or_else(refuse)
}

/// Checks a field that stands in for padding, so that a later version can use it.
pub(crate) fn reserved(value: c_int) -> Result {
    (value == 0)
        .then_some(())
        .ok_or_else(|| Failure::argument(format!("`reserved` is {value}, not 0")))
}
