//! SLEEF and libmvec, whose functions take and give one vector register, and the scalar CORE-MATH.

use super::workload::{Line, Workload, is_real};
use anyhow::{Result, bail};
use libloading::Library;
use samebits::Device;
use samebits_catalog::Precision;

#[derive(Clone, Copy, Debug)]
pub enum Maker {
    Sleef,
    Libmvec,
    CoreMath,
}

/// A library's functions for the vectors that one of our devices uses.
pub struct VectorLibrary {
    library: Library,
    maker: Maker,
    width: Width,
}

/// One function of a library, for workloads like the one that it was found for.
pub struct Routine<'a> {
    address: libloading::Symbol<'a, *const ()>,
    map: Map,
}

/// Passes vectors of `arguments` to the function at an address, and stores what it gives.
type Map = unsafe fn(*const (), arguments: &[&[Line]], results: &mut [Line]);

/// An instruction set that this processor has.
#[derive(Clone, Copy)]
struct Width {
    bytes: usize,
    sleef_suffix: &'static str,
    abi_letter: char,
    map: Map,
}

macro_rules! map {
    ($Vector:ty $(, $features:literal)?) => {{
        /// # Safety
        /// The processor must have the features, and the function must take one such vector for
        /// each of `arguments`. Vectors of `f32` and `f64` travel in the same registers.
        $(#[target_feature(enable = $features)])?
        #[allow(improper_ctypes_definitions, reason = "the System V ABI defines vectors")]
        unsafe fn map(address: *const (), arguments: &[&[Line]], results: &mut [Line]) {
            use std::mem::transmute;
            type Unary = extern "C" fn($Vector) -> $Vector;
            type Binary = extern "C" fn($Vector, $Vector) -> $Vector;
            let count = size_of_val(results) / size_of::<$Vector>();
            assert!(arguments.iter().all(|lines| lines.len() == results.len()));
            let to = results.as_mut_ptr().cast::<$Vector>();
            let from = |argument: usize| arguments[argument].as_ptr().cast::<$Vector>();
            // SAFETY: each array holds `count` aligned vectors. The caller vouches for the rest.
            unsafe {
                if arguments.len() == 1 {
                    let (function, x) = (transmute::<*const (), Unary>(address), from(0));
                    (0..count).for_each(|i| *to.add(i) = function(*x.add(i)));
                } else {
                    let (function, x, y) =
                        (transmute::<*const (), Binary>(address), from(0), from(1));
                    (0..count).for_each(|i| *to.add(i) = function(*x.add(i), *y.add(i)));
                }
            }
        }
        map
    }};
}

impl Width {
    fn of(device: &Device) -> Result<Self> {
        match device.name() {
            #[cfg(target_arch = "x86_64")]
            "cpu:avx2" => {
                let map = map!(std::arch::x86_64::__m256, "avx2,fma");
                Ok(Self { bytes: 32, sleef_suffix: "avx2", abi_letter: 'd', map })
            }
            #[cfg(target_arch = "x86_64")]
            "cpu:avx512" => {
                let map = map!(std::arch::x86_64::__m512, "avx512f");
                Ok(Self { bytes: 64, sleef_suffix: "avx512f", abi_letter: 'e', map })
            }
            _ => bail!("it is compared only on AVX2 and AVX-512"),
        }
    }
}

impl VectorLibrary {
    pub fn open(maker: Maker, path: &str, device: &Device) -> Result<Self> {
        let width = Width::of(device)?;
        // SAFETY: the user names a math library, whose initialisers do no harm.
        Ok(Self { library: unsafe { Library::new(path) }?, maker, width })
    }

    pub fn find(&self, workload: &Workload) -> Option<Routine<'_>> {
        let (name, arguments) = (workload.function.name, workload.arguments.len());
        if !is_real(workload.function) || arguments > 2 {
            return None;
        }
        let Width { bytes, sleef_suffix, abi_letter, .. } = self.width;
        let (lanes, letter, suffix) = match workload.precision {
            Precision::Single => (bytes / 4, 'f', "f"),
            Precision::Double => (bytes / 8, 'd', ""),
        };
        let symbols = match self.maker {
            // Where SLEEF has no function of 1.0 ULP, it has one of 0.5 or 1.5, or an exact one.
            Maker::Sleef => ["u10", "u05", "u15", ""]
                .map(|bound| format!("Sleef_{name}{letter}{lanes}_{bound}{sleef_suffix}"))
                .to_vec(),
            Maker::Libmvec => {
                vec![format!("_ZGV{abi_letter}N{lanes}{}_{name}{suffix}", "v".repeat(arguments))]
            }
            Maker::CoreMath => vec![format!("cr_{name}{suffix}")],
        };
        let map = match (self.maker, workload.precision) {
            (Maker::CoreMath, Precision::Single) => map!(f32),
            (Maker::CoreMath, Precision::Double) => map!(f64),
            _ => self.width.map,
        };
        // SAFETY: any symbol is an address.
        let address = symbols.iter().find_map(|symbol| unsafe { self.library.get(symbol) }.ok())?;
        Some(Routine { address, map })
    }
}

impl Routine<'_> {
    /// # Safety
    /// `workload` must be of the function that this was found for.
    pub unsafe fn evaluate(&self, workload: &mut Workload) {
        let arguments: Vec<_> = workload.arguments.iter().map(|column| &column.lines[..]).collect();
        // SAFETY: the device of this width opened, and C's function of this name takes as many
        // arguments as ours.
        unsafe { (self.map)(*self.address, &arguments, &mut workload.results[0].lines) }
    }
}
