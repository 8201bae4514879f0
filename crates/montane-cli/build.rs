//! Has the linker keep together the code that registers the builtins at start-up, which would otherwise map in pages
//! from all over the executable. lld, mold and gold do so when asked, and GNU ld always.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
