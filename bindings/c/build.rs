//! Gives the shared library the name under which it is installed, and keeps it loaded after
//! `dlclose`, since its threads outlive any call.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libsamebits.so.0,-z,nodelete");
    }
}
