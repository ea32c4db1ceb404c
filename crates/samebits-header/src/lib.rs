//! The math library as one header for C, C++, OpenCL C and CUDA.
//!
//! Each function is printed from the program that a GPU would run. The files in `c/` are the parts
//! that are written by hand.
//!
//! It serves only the other samebits crates, and may change in any release.

mod constants;
mod functions;
mod overloads;
mod sasmodels;
mod signature;

use samebits_catalog::{Function, Result, Tier};
use strum::VariantArray;

/// Which file to print.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Flavor {
    /// The whole library, and a portability layer for kernels.
    #[default]
    Plain,
    /// A replacement for sasmodels' `kernel_header.c`.
    Sasmodels,
    /// A replacement for sasmodels' `sas_Si.c`.
    SasmodelsSi,
    /// A replacement for sasmodels' `sas_JN.c`.
    SasmodelsJn,
}

/// The text of a file. It is the same on every machine.
pub fn text(flavor: Flavor) -> Result<String> {
    let body = samebits::with_standard_floats(|| match flavor {
        Flavor::Plain => plain(),
        Flavor::Sasmodels => sasmodels::kernel_header(),
        Flavor::SasmodelsSi => sasmodels::sine_integral(),
        Flavor::SasmodelsJn => sasmodels::bessel(),
    })?;
    let (version, licence) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"));
    Ok(format!(
        "// Written by `samebits header --flavor {flavor}`, version {version}. Do not edit.\n\
         // SPDX-License-Identifier: {licence}\n\n{body}"
    ))
}

fn plain() -> Result<String> {
    let functions: Vec<_> = Function::all().collect();
    let parts = [
        include_str!("c/usage.h"),
        &base(),
        &constants::plain(),
        include_str!("c/kernels.h"),
        &functions::definitions(&functions, Tier::VARIANTS, "sb")?,
        &overloads::overloads(&functions, Tier::VARIANTS),
    ];
    Ok(guarded("SB_HEADER_H", &parts))
}

/// What every printed function needs.
fn base() -> String {
    let parts = [
        include_str!("c/platform.h"),
        include_str!("c/types.h"),
        include_str!("c/device.h"),
        "#ifndef SB_DEVICE_CODE",
        include_str!("c/host.h"),
        include_str!("c/fma.h"),
        "#endif",
    ];
    guarded("SB_BASE_H", &parts)
}

fn guarded(guard: &str, parts: &[&str]) -> String {
    format!("#ifndef {guard}\n#define {guard}\n\n{}\n#endif // {guard}\n", parts.join("\n"))
}
