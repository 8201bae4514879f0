//! Has the linker keep together the code that registers the builtins at start-up, which would otherwise map in pages
//! from all over the executable. lld, mold and gold do so when asked, and GNU ld always.
//!
//! On Windows it links the C runtime in, since a worker has no `PATH` to find that by.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
    }
    static_vcruntime::metabuild();
    println!("cargo::rerun-if-changed=build.rs");
}
